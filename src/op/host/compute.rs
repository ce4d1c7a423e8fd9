//! A checked call on the host: its tensors as plain slices, copied only where they are strided or
//! unaligned.

use std::ops::{Deref, Range};
use std::slice;

use super::frame::Written;
use crate::op::call::forms::Slots;
use crate::op::error::Checked;
use crate::op::npu::launch::zero;
use crate::op::{
    Frame, Kernel, Mutated, OpErrorKind, Operator, Output, OutputState, Plan, Strided, Value,
};
use crate::tensor::{HostAccess, catch_shortage};
use crate::{DType, Device, DeviceKind, Error, Parallel, Result, Tensor};

/// A kernel, and whether it reads the arguments marked `transposed` as they lie.
#[derive(Clone, Copy)]
pub(crate) struct Chosen(Kernel, bool);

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
    pub(crate) fn kernel_for(&self, device: &Device) -> Checked<Chosen> {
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

    /// `unrounded` is empty, or has for each output a list, perhaps empty, for each of its tensors.
    pub(crate) fn run_on_host(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
        unrounded: &mut [Vec<Vec<f64>>],
    ) -> Checked<()> {
        let kernel = self.kernel_for(device)?;
        zero(device, slots, plan, |state| {
            state == OutputState::Masked || (plan.is_idle() && state == OutputState::Live)
        })?;
        if plan.is_idle() {
            return Ok(());
        }
        let mut written: Slots<'_> = slots.iter().copied().collect();
        for planned in plan
            .outputs()
            .iter()
            .filter(|planned| !planned.state.is_written())
        {
            written[planned.position] = Value::None;
        }
        // Worked out first: the kernel may change what it depends on.
        let tails = self.unwritten_tails(args, &written)?;
        self.compute(kernel, device.parallel(), args, &written, unrounded)?;
        Ok(tails.iter().try_for_each(|tail| tail.fill_zero(device))?)
    }

    /// How many slices of the first axis the call writes in one tensor of an output, if not all.
    pub(crate) fn written_slices(
        &self,
        args: &[Value<'_>],
        position: usize,
        index: usize,
    ) -> Checked<Option<usize>> {
        if !self.outputs[position].partly_written {
            return Ok(None);
        }
        Ok(self
            .interpret(args)?
            .written(&self.model().outputs[position], index)?)
    }

    /// The part of each output that lies beyond what the call writes.
    pub(crate) fn unwritten_tails(
        &self,
        args: &[Value<'_>],
        outputs: &[Value<'_>],
    ) -> Checked<Vec<Tensor>> {
        let mut tails = Vec::new();
        for position in (0..outputs.len()).filter(|&position| self.outputs[position].partly_written)
        {
            let (mut call, output) = (self.interpret(args)?, &self.model().outputs[position]);
            for (index, tensor) in outputs[position].tensors().iter().enumerate() {
                let length = tensor.shape().first().copied().unwrap_or(0);
                if let Some(written) = call
                    .written(output, index)?
                    .filter(|&written| written < length)
                {
                    tails.push(tensor.narrow(0, written, length - written)?);
                }
            }
        }
        Ok(tails)
    }

    /// Runs `kernel` on host tensors. `written` has none for an output that is switched off.
    pub(crate) fn compute(
        &self,
        Chosen(kernel, reads_transposed): Chosen,
        parallel: &dyn Parallel,
        args: &[Value<'_>],
        written: &[Value<'_>],
        unrounded: &mut [Vec<Vec<f64>>],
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
                let as_it_lies = param.strided && aligned && tensor.dtype() != DType::Int4;
                let packed = if transposed || as_it_lies || (aligned && is_packed(tensor)) {
                    Staged::Direct(tensor)
                } else {
                    Staged::Copy(tensor.to(&Device::cpu())?.into())
                };
                inputs.push((position, transposed, packed));
            }
        }
        let mut outputs: Vec<(usize, &Tensor, Staged<'_>)> = Vec::with_capacity(written.len());
        for (position, (spec, output)) in self.outputs.iter().zip(written).enumerate() {
            for tensor in output.tensors() {
                let others = inputs.iter().map(|(.., input)| &**input);
                let others = others.chain(outputs.iter().map(|(.., output)| &**output));
                let staged = writable(tensor, spec.in_place.is_some(), others)?;
                outputs.push((position, tensor, staged));
            }
        }

        let access = HostAccess::lock(
            inputs.iter().map(|(.., input)| &**input),
            outputs.iter().map(|(.., output)| &**output),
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
            let (dtype, layout) = (tensor.dtype(), tensor.layout());
            let input = Strided {
                dtype,
                layout,
                bytes,
            };
            frame.inputs.push((*position, input, *transposed));
        }
        let mut unrounded: Vec<_> = unrounded.iter_mut().map(|lists| lists.iter_mut()).collect();
        for (position, _, tensor) in &outputs {
            let unrounded = unrounded.get_mut(*position).and_then(Iterator::next);
            let (dtype, span) = (tensor.dtype(), span(tensor)?);
            // SAFETY: the span is locked for writing, and `writable` keeps it clear of all others.
            let bytes = unsafe {
                slice::from_raw_parts_mut(span.start, span.end.addr() - span.start.addr())
            };
            let output = match self.outputs[*position].in_place {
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
            };
            frame.outputs.push((*position, Some(output)));
        }
        // The locks are held while the kernel waits for its threads: see `Parallel::run`.
        catch_shortage(|| kernel(frame))?;
        drop(access);

        for (_, target, output) in &outputs {
            if let Staged::Copy(staged) = output {
                Tensor::clone(target).copy_from(staged)?;
            }
        }
        Ok(())
    }
}

fn is_packed(tensor: &Tensor) -> bool {
    tensor.packed_range().is_some()
}

pub(crate) fn lies_transposed(tensor: &Tensor) -> bool {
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
