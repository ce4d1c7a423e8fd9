//! Hands a call of an elementwise operator to the elementwise loop.

use ascend_ops_kernels::loops::{self, Function};
use smallvec::SmallVec;

use super::Viewable;
use crate::Result;
use crate::cpu::cpu;
use crate::op::Operand;
use crate::op::generated::Elementwise;

impl Elementwise<'_> {
    /// `function` gets the tensors and scalars that are given, in their order, then the constants.
    pub(super) fn map(self, function: &Function<'_>) -> Result<()> {
        let cpu = cpu(self.parallel())?;
        let dtype = self.dtype.into();
        self.for_each_output(&|operands, out| {
            let mut given = SmallVec::<[_; 4]>::new();
            for operand in operands {
                given.push(match *operand {
                    Operand::Absent => continue,
                    Operand::Scalar(number) => number.into(),
                    Operand::Tensor(tensor) => tensor.view()?.into(),
                    Operand::Output => loops::Operand::Output,
                });
            }
            Ok(loops::map(cpu, function, dtype, &given, out.view()?)?)
        })
    }
}
