//! The calls that move equal parts between ranks.

use super::Communicator;
use super::elements::moved;
use crate::runtime::Buffer::{Read, Written};
use crate::{Error, Result, Tensor};

/// # Moving data
///
/// Every dtype travels. A part of int4 must be whole bytes.
impl Communicator {
    /// Overwrites `x` with that of the rank `root`.
    pub fn broadcast(&self, x: &mut Tensor, root: usize) -> Result<()> {
        let from = self.peer("broadcast", root)?;
        let (count, dtype) = moved("broadcast", x.dtype(), x.numel())?;
        // SAFETY: the tensor has `count` elements.
        self.in_place("broadcast", x, |x| unsafe {
            hccl!(self, [x = Written(x)], HcclBroadcast(x, count, dtype, from))
        })
    }

    /// Every rank's `x`, as `[size, ...]`.
    pub fn all_gather(&self, x: &Tensor) -> Result<Tensor> {
        let (count, dtype) = moved("all_gather", x.dtype(), x.numel())?;
        let shape = [&[self.size], x.shape()].concat();
        let x = self.input(x)?;
        // SAFETY: the input has `count` elements, and the output as many for each rank.
        self.output(x.dtype(), &shape, |y| unsafe {
            hccl!(
                self,
                [x = Read(&x), y = Written(y)],
                HcclAllGather(x, y, count, dtype)
            )
        })
    }

    /// From the `[size, ...]` of the rank `root`, `parts[rank]`. On the other ranks `parts` only
    /// gives the dtype and the shape, and may be a [meta](Tensor::meta) tensor.
    pub fn scatter(&self, parts: &Tensor, root: usize) -> Result<Tensor> {
        let from = self.peer("scatter", root)?;
        let shape = self.part_shape("scatter", parts)?;
        let (count, dtype) = moved("scatter", parts.dtype(), parts.numel() / self.size)?;
        let source = (self.rank == root).then(|| self.input(parts)).transpose()?;
        self.output(parts.dtype(), shape, |y| {
            let x = source.as_ref().unwrap_or(y);
            // SAFETY: the output has `count` elements. The input is read only at the root, where it
            // has as many for each rank.
            unsafe {
                hccl!(
                    self,
                    [x = Read(x), y = Written(y)],
                    HcclScatter(x, y, count, dtype, from)
                )
            }
        })
    }

    /// From `[size, ...]`, every rank's `parts[rank]`, in the same shape.
    pub fn all_to_all(&self, parts: &Tensor) -> Result<Tensor> {
        self.part_shape("all_to_all", parts)?;
        let (count, dtype) = moved("all_to_all", parts.dtype(), parts.numel() / self.size)?;
        let x = self.input(parts)?;
        // SAFETY: both have `count` elements for each rank.
        self.output(x.dtype(), x.shape(), |y| unsafe {
            hccl!(
                self,
                [x = Read(&x), y = Written(y)],
                HcclAlltoAll(x, count, dtype, y, count, dtype)
            )
        })
    }

    /// Sends `x` to another rank. The stream goes on only once that has [received](Self::receive) it,
    /// so two ranks must not both send first.
    pub fn send(&self, x: &Tensor, to: usize) -> Result<()> {
        let to = self.other("send", to)?;
        let (count, dtype) = moved("send", x.dtype(), x.numel())?;
        let x = self.input(x)?;
        if count == 0 {
            return Ok(());
        }
        // SAFETY: the tensor has `count` elements.
        unsafe { hccl!(self, [x = Read(&x)], HcclSend(x, count, dtype, to)) }
    }

    /// Overwrites `x` with what another rank [sends](Self::send).
    pub fn receive(&self, x: &mut Tensor, from: usize) -> Result<()> {
        let from = self.other("receive", from)?;
        let (count, dtype) = moved("receive", x.dtype(), x.numel())?;
        // SAFETY: the tensor has `count` elements.
        self.in_place("receive", x, |x| unsafe {
            hccl!(self, [x = Written(x)], HcclRecv(x, count, dtype, from))
        })
    }

    fn other(&self, operation: &'static str, rank: usize) -> Result<u32> {
        if rank == self.rank {
            let reason = format!("rank {rank} cannot be its own peer");
            return Err(Error::collective(operation, reason));
        }
        self.peer(operation, rank)
    }
}
