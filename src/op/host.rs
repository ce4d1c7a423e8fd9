//! A checked call on the host: its tensors as plain slices, copied only where they are strided or
//! unaligned.

use std::ops::{Deref, Range};
use std::slice;

use super::error::Checked;
use super::frame::Written;
use super::launch::zero;
use super::{
    Frame, Input, Kernel, Mutated, OpErrorKind, Operator, Output, OutputState, Plan, Value,
};
use crate::tensor::{HostAccess, catch_shortage};
use crate::{DType, Device, DeviceKind, Error, Parallel, Result, Tensor};

/// A kernel, and whether it reads the arguments marked `transposed` as they lie.
#[derive(Clone, Copy)]
pub(super) struct Chosen(Kernel, bool);

/// The caller's tensor, or a packed stand-in. The box keeps lists of these small.
enum Staged<'a> {
    Direct(&'a Tensor),
    Copy(Box<Tensor>),
}

impl Deref for Staged<'_> {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        match self {
            Self::Direct(tensor) => tensor,
            Self::Copy(tensor) => tensor,
        }
    }
}

impl Operator {
    pub(super) fn kernel_for(&self, device: &Device) -> Checked<Chosen> {
        let tuned = self.code.cpu.filter(|_| device.kind() == DeviceKind::Cpu);
        let tuned = tuned.map(|kernel| Chosen(kernel, self.code.reads_transposed));
        let chosen = tuned.or(self.code.reference.map(|kernel| Chosen(kernel, false)));
        chosen.ok_or_else(|| {
            OpErrorKind::NoKernel {
                device: device.to_string(),
            }
            .into()
        })
    }

    /// `unrounded` is empty, or has an element for each output.
    pub(super) fn run_on_host(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
        unrounded: &mut [Option<Vec<f64>>],
    ) -> Checked<()> {
        let kernel = self.kernel_for(device)?;
        zero(device, slots, plan, |state| {
            state == OutputState::Masked || (plan.is_idle() && state == OutputState::Live)
        })?;
        if plan.is_idle() {
            return Ok(());
        }
        let written = slots.iter().zip(plan.outputs());
        let written: Vec<_> = written
            .map(|(slot, planned)| slot.tensor().filter(|_| planned.state.is_written()))
            .collect();
        Ok(self.compute(kernel, device.parallel(), args, &written, unrounded)?)
    }

    /// Runs `kernel` on host tensors. `written` has `None` for an output that is switched off.
    pub(super) fn compute(
        &self,
        Chosen(kernel, reads_transposed): Chosen,
        parallel: &dyn Parallel,
        args: &[Value<'_>],
        written: &[Option<&Tensor>],
        unrounded: &mut [Option<Vec<f64>>],
    ) -> Result<()> {
        let mut inputs = Vec::with_capacity(args.len());
        for (position, (param, arg)) in self
            .args
            .iter()
            .zip(args)
            .enumerate()
            .filter(|(_, (param, _))| !param.mutated)
        {
            for tensor in arg.tensors() {
                let aligned = tensor.is_aligned();
                let transposed =
                    reads_transposed && param.transposed && aligned && lies_transposed(tensor);
                let packed = if transposed || (aligned && is_packed(tensor)) {
                    Staged::Direct(tensor)
                } else {
                    Staged::Copy(tensor.to(&Device::cpu())?.into())
                };
                inputs.push((position, transposed, packed));
            }
        }
        let mut outputs: Vec<Option<Staged<'_>>> = Vec::with_capacity(written.len());
        for (spec, &tensor) in self.outputs.iter().zip(written) {
            let others = inputs
                .iter()
                .map(|(.., input)| input)
                .chain(outputs.iter().flatten());
            let writable = tensor.map(|tensor| {
                writable(
                    tensor,
                    spec.in_place.is_some(),
                    others.map(|other| &**other),
                )
            });
            outputs.push(writable.transpose()?);
        }

        let access = HostAccess::lock(
            inputs.iter().map(|(.., input)| &**input),
            outputs.iter().flatten().map(|output| &**output),
        );
        let mut frame = Frame {
            op: self,
            args,
            inputs: Vec::with_capacity(inputs.len()),
            outputs: Vec::with_capacity(outputs.len()),
            parallel,
        };
        for (position, transposed, tensor) in &inputs {
            let span = span(tensor)?;
            // SAFETY: the span is locked for reading, and `writable` keeps every output out of it.
            let bytes =
                unsafe { slice::from_raw_parts(span.start, span.end.addr() - span.start.addr()) };
            frame.inputs.push((
                *position,
                Input {
                    dtype: tensor.dtype(),
                    shape: tensor.shape(),
                    bytes,
                    transposed: *transposed,
                },
            ));
        }
        let mut unrounded = unrounded.iter_mut();
        for (spec, tensor) in self.outputs.iter().zip(&outputs) {
            let unrounded = unrounded.next().and_then(Option::as_mut);
            let Some(tensor) = tensor else {
                frame.outputs.push(None);
                continue;
            };
            let (dtype, span) = (tensor.dtype(), span(tensor)?);
            // SAFETY: the span is locked for writing, and `writable` keeps it clear of all others.
            let bytes = unsafe {
                slice::from_raw_parts_mut(span.start, span.end.addr() - span.start.addr())
            };
            frame.outputs.push(Some(match spec.in_place {
                Some(_) => Written::InPlace(Mutated {
                    dtype,
                    layout: tensor.layout(),
                    bytes,
                }),
                None => Written::New(Output {
                    dtype,
                    shape: tensor.shape(),
                    bytes,
                    unrounded,
                }),
            }));
        }
        // The locks are held while the kernel waits for its threads: see `Parallel::run`.
        catch_shortage(|| kernel(frame))?;
        drop(access);

        for (target, output) in written.iter().zip(&outputs) {
            if let (Some(target), Some(Staged::Copy(staged))) = (target, output) {
                Tensor::clone(target).copy_from(staged)?;
            }
        }
        Ok(())
    }
}

fn is_packed(tensor: &Tensor) -> bool {
    tensor.packed_range().is_some()
}

pub(super) fn lies_transposed(tensor: &Tensor) -> bool {
    let rank = tensor.shape().len();
    rank >= 2
        && !is_packed(tensor)
        && tensor
            .transpose(rank - 2, rank - 1)
            .is_ok_and(|swapped| is_packed(&swapped))
}

/// `tensor` if a kernel can write it where it lies, or else a stand-in to be copied back.
fn writable<'a, 'b>(
    tensor: &'a Tensor,
    in_place: bool,
    others: impl Iterator<Item = &'b Tensor>,
) -> Result<Staged<'a>> {
    let mut direct = is_packed(tensor) || (in_place && tensor.dtype() != DType::Int4);
    direct &= tensor.is_aligned();
    // Strided tensors can interleave with others, and two slices must not.
    let own = span(tensor)?;
    for other in others {
        let other = span(other)?;
        direct &= other.end <= own.start || own.end <= other.start;
    }
    Ok(match (direct, in_place) {
        (true, _) => Staged::Direct(tensor),
        (false, true) => Staged::Copy(tensor.to(&Device::cpu())?.into()),
        (false, false) => {
            Staged::Copy(Tensor::zeros(&Device::cpu(), tensor.dtype(), tensor.shape())?.into())
        }
    })
}

/// From a host tensor's first byte to just past its last.
fn span(tensor: &Tensor) -> Result<Range<*mut u8>> {
    let Some(base) = tensor.host_base() else {
        return Err(Error::NoData);
    };
    let bytes = tensor.span();
    Ok(base.wrapping_add(bytes.start)..base.wrapping_add(bytes.end))
}
