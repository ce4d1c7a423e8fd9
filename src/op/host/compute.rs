//! A checked call on the host: its tensors as plain slices, copied only where they are strided,
//! tiled or unaligned.

use std::ops::{Deref, Range};
use std::slice;

use smallvec::SmallVec;

use super::frame::FrameInput;
use super::spans::Spans;
use super::tensors::Written;
use crate::op::call::bounded::OutputSizes;
use crate::op::call::checked::Slots;
use crate::op::refusal::Checked;

use crate::op::{
    CheckedCall, Frame, Kernel, Mutated, OpErrorKind, Operator, Output, OutputState, Strided, Value,
};
use crate::tensor::{HostAccess, catch_out_of_memory};
use crate::{DType, Device, DeviceKind, Error, Parallel, Result, Tensor};

#[derive(Clone, Copy)]
pub(crate) struct HostKernel {
    function: Kernel,
    /// Whether it reads the arguments marked `transposed` as they lie.
    reads_transposed: bool,
}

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
    pub(crate) fn kernel_for(&self, device: &Device) -> Checked<HostKernel> {
        let tuned = self.code.cpu.filter(|_| device.kind() == DeviceKind::Cpu);
        let kernel = tuned.or(self.code.reference).map(|function| HostKernel {
            function,
            reads_transposed: tuned.is_some() && self.code.reads_transposed,
        });
        kernel.ok_or_else(|| {
            OpErrorKind::NoKernel {
                device: device.to_string(),
            }
            .into()
        })
    }

    /// `unrounded` is empty, or has for each output a list, perhaps empty, for each of its tensors.
    pub(crate) fn run_on_host(
        &self,
        call: &CheckedCall<'_>,
        unrounded: &mut [Vec<Vec<f64>>],
    ) -> Checked<OutputSizes> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            ..
        } = *call;
        let kernel = self.kernel_for(device)?;
        call.zero_outputs(|state| {
            state == OutputState::Masked || (plan.is_idle() && state == OutputState::Live)
        })?;
        if plan.is_idle() {
            return Ok(self.sizes_when_idle(plan));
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
        let found = self.compute(kernel, device.parallel(), args, &written, unrounded)?;
        tails.iter().try_for_each(|tail| tail.fill_zero(device))?;
        Ok(found)
    }

    /// For each of the `count` tensors of an output: how many slices of its first axis the call
    /// writes, if not all.
    pub(crate) fn written_slices(
        &self,
        args: &[Value<'_>],
        position: usize,
        count: usize,
    ) -> Checked<Vec<Option<usize>>> {
        if !self.outputs[position].partly_written {
            return Ok(vec![None; count]);
        }
        let mut call = self.interpret(args)?;
        let output = &self.model().outputs[position];
        let each = (0..count).map(|index| Ok(call.written(output, index)?));
        each.collect()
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
            let tensors = outputs[position].tensors();
            let written = self.written_slices(args, position, tensors.len())?;
            for (tensor, written) in tensors.iter().zip(written) {
                let length = tensor.shape().first().copied().unwrap_or(0);
                if let Some(written) = written.filter(|&written| written < length) {
                    tails.push(tensor.narrow(0, written, length - written)?);
                }
            }
        }
        Ok(tails)
    }

    /// Runs `kernel` on host tensors. `written` has none for an output that is switched off.
    pub(crate) fn compute(
        &self,
        kernel: HostKernel,
        parallel: &dyn Parallel,
        args: &[Value<'_>],
        written: &[Value<'_>],
        unrounded: &mut [Vec<Vec<f64>>],
    ) -> Checked<OutputSizes> {
        let inputs = self.stage_inputs(kernel, args)?;
        let read = inputs.iter().map(|(.., input)| input.addresses());
        let outputs = self.stage_outputs(written, &read.collect())?;

        let access = HostAccess::lock(
            inputs.iter().map(|(.., input)| &**input),
            outputs.iter().map(|(.., output)| &**output),
        );
        let mut reports = self.blank_reports();
        let mut frame = Frame {
            op: self,
            args,
            inputs: Vec::with_capacity(inputs.len()),
            outputs: Vec::with_capacity(outputs.len()),
            reports: reports.iter_mut().map(Some).collect(),
            parallel,
        };
        for (position, transposed, tensor) in &inputs {
            let span = span(tensor)?;
            // SAFETY: the span is locked for reading, and `stage_outputs` keeps every output out of it.
            let bytes =
                unsafe { slice::from_raw_parts(span.start, span.end.addr() - span.start.addr()) };
            let dtype = tensor.dtype();
            let layout = tensor.layout();
            let input = Strided {
                dtype,
                layout,
                bytes,
            };
            frame.inputs.push(FrameInput {
                position: *position,
                tensor: input,
                is_transposed: *transposed,
            });
        }
        let mut unrounded: Vec<_> = unrounded.iter_mut().map(|lists| lists.iter_mut()).collect();
        for (position, _, tensor) in &outputs {
            let unrounded = unrounded.get_mut(*position).and_then(Iterator::next);
            let dtype = tensor.dtype();
            let span = span(tensor)?;
            // SAFETY: the span is locked for writing, and `stage_outputs` keeps it clear of all others.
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
        catch_out_of_memory(|| (kernel.function)(frame))?;
        drop(access);

        for (_, target, output) in &outputs {
            if let Staged::Copy(staged) = output {
                Tensor::clone(target).copy_from(staged)?;
            }
        }
        self.reported(&reports, written)
    }

    /// For each tensor that the kernel reads: the position of its argument, whether it is read
    /// transposed, and the tensor itself where that can be, or else a packed copy.
    fn stage_inputs<'a>(
        &self,
        kernel: HostKernel,
        args: &[Value<'a>],
    ) -> Result<Vec<(usize, bool, Staged<'a>)>> {
        let mut inputs = Vec::with_capacity(args.len());
        for (position, (param, arg)) in self.args.iter().zip(args).enumerate() {
            if param.mutated {
                continue;
            }
            for tensor in arg.tensors() {
                let is_readable = tensor.is_aligned() && !tensor.is_nz();
                let is_transposed = kernel.reads_transposed
                    && param.transposed
                    && is_readable
                    && tensor.lies_transposed();
                let takes_strides = param.strided && tensor.dtype() != DType::Int4;
                let staged =
                    if is_transposed || (is_readable && (takes_strides || tensor.is_packed())) {
                        Staged::Direct(tensor)
                    } else {
                        Staged::Copy(tensor.to(&Device::cpu())?.into())
                    };
                inputs.push((position, is_transposed, staged));
            }
        }
        Ok(inputs)
    }

    /// Each tensor of `written`, between the position of its output and what the kernel is to write:
    /// the tensor itself where that can be, or else a stand-in to be copied back.
    fn stage_outputs<'a>(
        &self,
        written: &[Value<'a>],
        read: &Spans,
    ) -> Result<Vec<(usize, &'a Tensor, Staged<'a>)>> {
        let mut outputs = Vec::with_capacity(written.len());
        for (position, output) in written.iter().enumerate() {
            let own = output.tensors().iter();
            outputs.extend(own.map(|tensor| (position, tensor, Staged::Direct(tensor))));
        }
        // Strided tensors can interleave with others, and two slices must not.
        let mut by_address: SmallVec<[_; 16]> = outputs.iter_mut().collect();
        by_address.sort_unstable_by_key(|(_, tensor, _)| tensor.addresses().start);
        let mut written_up_to = 0;
        for (position, tensor, staged) in by_address {
            tensor.require_writable()?;
            let in_place = self.outputs[*position].in_place.is_some();
            let own = tensor.addresses();
            let is_clear = written_up_to <= own.start && !read.meet(&own);
            let has_layout = tensor.is_packed() || (in_place && tensor.dtype() != DType::Int4);
            if is_clear && has_layout && tensor.is_aligned() {
                written_up_to = own.end;
            } else if in_place {
                *staged = Staged::Copy(tensor.to(&Device::cpu())?.into());
            } else {
                let zeros = Tensor::zeros(&Device::cpu(), tensor.dtype(), tensor.shape())?;
                *staged = Staged::Copy(zeros.into());
            }
        }
        Ok(outputs)
    }
}

/// From a host tensor's first byte to just past its last.
fn span(tensor: &Tensor) -> Result<Range<*mut u8>> {
    let Some(base) = tensor.host_base() else {
        return Err(Error::NoData);
    };
    let bytes = tensor.span();
    Ok(base.wrapping_add(bytes.start)..base.wrapping_add(bytes.end))
}
