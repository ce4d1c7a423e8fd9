//! The collectives that combine the ranks' elements.

use super::Communicator;
use super::elements::reduced;
use crate::runtime::Buffer::{Read, Written};
use crate::sharding::Reduction;
use crate::{Result, Tensor};

/// # Reductions
///
/// `Avg` takes floats, and is a sum and then a division. A `bool` has `All`, `Min` and `Max`.
impl Communicator {
    /// The elementwise reduction of every rank's `x`.
    pub fn all_reduce(&self, x: &Tensor, reduction: Reduction) -> Result<Tensor> {
        let (dtype, op) = reduced("all_reduce", x.dtype(), reduction)?;
        let count = x.numel() as u64;
        let x = self.input(x)?;
        // SAFETY: both have `count` elements.
        let y = self.output(x.dtype(), x.shape(), |y| unsafe {
            hccl!(
                self,
                [x = Read(&x), y = Written(y)],
                HcclAllReduce(x, y, count, dtype, op)
            )
        })?;
        self.finished(y, reduction)
    }

    /// As [`all_reduce`](Self::all_reduce), but only the rank `root` gets the result.
    pub fn reduce(&self, x: &Tensor, reduction: Reduction, root: usize) -> Result<Option<Tensor>> {
        let (dtype, op) = reduced("reduce", x.dtype(), reduction)?;
        let to = self.peer("reduce", root)?;
        let count = x.numel() as u64;
        let x = self.input(x)?;
        // HCCL wants an output on every rank.
        // SAFETY: both have `count` elements.
        let y = self.output(x.dtype(), x.shape(), |y| unsafe {
            hccl!(
                self,
                [x = Read(&x), y = Written(y)],
                HcclReduce(x, y, count, dtype, op, to)
            )
        })?;
        (self.rank == root)
            .then(|| self.finished(y, reduction))
            .transpose()
    }

    /// From `[size, ...]`, the reduction of every rank's `parts[rank]`.
    pub fn reduce_scatter(&self, parts: &Tensor, reduction: Reduction) -> Result<Tensor> {
        let (dtype, op) = reduced("reduce_scatter", parts.dtype(), reduction)?;
        let shape = self.part_shape("reduce_scatter", parts)?;
        let x = self.input(parts)?;
        let count = (parts.numel() / self.size) as u64;
        // SAFETY: the output has `count` elements, and the input as many for each rank.
        let y = self.output(x.dtype(), shape, |y| unsafe {
            hccl!(
                self,
                [x = Read(&x), y = Written(y)],
                HcclReduceScatter(x, y, count, dtype, op)
            )
        })?;
        self.finished(y, reduction)
    }

    fn finished(&self, y: Tensor, reduction: Reduction) -> Result<Tensor> {
        match reduction {
            Reduction::Avg => self.device.scope(|| y / self.size as f64),
            _ => Ok(y),
        }
    }
}
