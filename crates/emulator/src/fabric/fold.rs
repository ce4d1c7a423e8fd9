//! The arithmetic of a reduction.

use ascend_ops_kernels::loops::{self, DType, View, ViewMut};
use ascend_ops_kernels::{Cpu, Result, Serial};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reduction {
    Sum,
    Product,
    Max,
    Min,
}

#[derive(Clone, Copy)]
pub(crate) struct Fold {
    pub reduction: Reduction,
    pub dtype: DType,
}

impl Fold {
    /// Combines the start of each of the `rows`, from the first to the last, rounding at each step.
    /// The rows are overwritten.
    pub(super) fn run(self, rows: &mut [u8], row_len: usize, out: &mut [u8]) -> Result<()> {
        let fold = match self.reduction {
            Reduction::Sum => &loops::SUM,
            Reduction::Product => &loops::PRODUCT,
            Reduction::Max => &loops::MAX,
            Reduction::Min => &loops::MIN,
        };
        let cpu = Cpu::new(&Serial)?;
        let width = self.dtype.bytes_for(1);
        let len = out.len();
        let count = out.len() / width;
        if rows.len() == row_len {
            out.copy_from_slice(&rows[..len]);
        }
        for start in (0..rows.len() - row_len).step_by(row_len) {
            if start > 0 {
                rows[start..start + len].copy_from_slice(out);
            }
            let pair = View::new(
                self.dtype,
                &[2, count],
                &[row_len / width, 1],
                &rows[start..],
            )?;
            let total = ViewMut::packed(self.dtype, &[count], &mut *out)?;
            loops::Reduction::new(fold, self.dtype, &[0]).run(cpu, pair, &[], total)?;
        }
        Ok(())
    }
}
