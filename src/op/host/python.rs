//! Has the worker compute an operator whose reference is in Python.

use std::iter;

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{self, View, ViewMut};
use ascend_ops_worker::{self as worker, Argument, Call, Client, Code, Role, Slot};

use super::frame::Frame;
use super::tensors::{Output, Strided, Written};
use crate::cpu::cpu;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Compare, OpErrorKind, Operator, Value};
use crate::{DType, Result, Shape, Tensor};

/// A tensor that a call writes: the position of its output, its dtype and its shape.
type Target<'a> = (usize, DType, &'a [usize]);

/// The kernel of each such operator.
pub(crate) fn compute(frame: Frame<'_>) -> Result<()> {
    frame.op.named(exchange(frame))
}

/// Refuses a call if its reference does, or gives other shapes, whatever the tensors hold.
pub(crate) fn dry_run(op: &Operator, args: &[Value<'_>], written: &[Value<'_>]) -> Checked<()> {
    let outputs = written.iter().enumerate();
    let targets = outputs.flat_map(|(position, output)| {
        (output.tensors().iter()).map(move |tensor| (position, tensor.dtype(), tensor.shape()))
    });
    let mut call = describe(op, args, &Vec::from_iter(targets))?;
    call.is_dry_run = true;
    Client::with(&call, |client| client.run(&call))??;
    Ok(())
}

fn exchange(mut frame: Frame<'_>) -> Checked<()> {
    let op = frame.op;
    let cpu = cpu(frame.parallel)?;
    let outputs = std::mem::take(&mut frame.outputs).into_iter();
    let outputs = outputs.filter_map(|(position, written)| Some((position, written?)));
    let outputs: Vec<_> = outputs.collect();
    let targets = outputs.iter();
    let targets = targets.map(|(position, written)| (*position, written.dtype(), written.shape()));
    let call = describe(op, frame.args, &Vec::from_iter(targets))?;
    Client::with(&call, |client| {
        for (position, argument) in call.arguments.iter().enumerate() {
            let slots = match argument {
                Argument::Tensor(slot) => std::slice::from_ref(slot),
                Argument::Tensors(slots) => slots,
                _ => continue,
            };
            let read = frame.inputs_of(position).iter().map(|input| input.tensor);
            let changed = outputs
                .iter()
                .filter_map(|(output, written)| match written {
                    Written::InPlace(it) if op.outputs[*output].in_place == Some(position) => {
                        Some(it.as_read())
                    }
                    _ => None,
                });
            for (input, slot) in read.chain(changed).zip(slots) {
                pack(cpu, input, slot, client.memory())?;
            }
        }
        let shapes = client.run(&call)?;
        let slots = (call.outputs.iter()).flat_map(|output| output.slots.iter().flatten());
        for (((position, target), slot), shape) in iter::zip(outputs, slots).zip(shapes) {
            let result = &client.memory()[slot.bytes.clone()];
            if op.outputs[position].bounded.is_none() {
                if shape.is_some() {
                    unpack(cpu, slot.dtype.into(), result, target)?;
                }
                continue;
            }
            let found = Shape::new(shape.as_deref().unwrap_or(slot.shape))?;
            let target = narrowed(op, position, target, &found)?;
            if shape.is_some() {
                let result = &result[..slot.dtype.bytes_for(found.numel())];
                unpack(cpu, slot.dtype.into(), result, target)?;
            }
            if let Some(report) = frame.reports[position].take() {
                *report = Some(found);
            }
        }
        Ok(())
    })?
}

fn describe<'a>(op: &'a Operator, args: &[Value<'a>], targets: &[Target<'a>]) -> Checked<Call<'a>> {
    let spec = op.model();
    let python = op.code.model.python.as_ref();
    let reference = python.expect("only an operator that has one comes here");
    let write_only = spec.emulated.as_ref().map_or(&[][..], |it| &it.write_only);
    let mut call = Call::new(reference);
    for (position, &arg) in args.iter().enumerate() {
        let output = (op.outputs.iter()).position(|output| output.in_place == Some(position));
        let is_off = |output| targets.iter().all(|target| target.0 != output);
        let argument = match output {
            Some(output) if write_only.contains(&position) => Argument::Output(output),
            Some(output) if arg.tensor().is_some() && is_off(output) => Argument::None,
            _ => argument(&mut call, arg),
        };
        call.arguments.push(argument);
    }
    for (position, output) in op.outputs.iter().enumerate() {
        let own = || targets.iter().filter(|target| target.0 == position);
        let is_quantised = output.compare == Compare::Quantised;
        let role = match (output.in_place, own().next()) {
            (Some(arg), _) if !write_only.contains(&arg) => Role::Changed(arg),
            (None, Some(&(_, dtype, _))) if !is_quantised => Role::Declared(in_torch(dtype).into()),
            _ => Role::Cast,
        };
        // Torch would round an f64 twice on its way to 16 bits.
        let is_exact = matches!(reference.code, Code::Function(_));
        let slots = own().map(|&(_, dtype, shape)| {
            let is_rounded_here = is_quantised || (is_exact && dtype.is_float());
            let dtype = if is_rounded_here {
                DType::F64
            } else {
                in_torch(dtype)
            };
            call.slot(dtype.into(), shape)
        });
        let slots: Vec<_> = slots.collect();
        call.outputs.push(worker::Output {
            name: output.name,
            role,
            is_list: output.is_list,
            is_bounded: output.bounded.is_some(),
            slots: (output.is_list || !slots.is_empty()).then_some(slots),
        });
    }
    if let Some(rule) = &spec.elementwise {
        let common = op.interpret(args)?.eval(&rule.dtype)?.dtype();
        call.common = Some(op.context_to_infer(args).widened(common));
    }
    Ok(call)
}

fn argument<'a>(call: &mut Call<'a>, arg: Value<'a>) -> Argument<'a> {
    let mut slot = |tensor: &'a Tensor| call.slot(in_torch(tensor.dtype()).into(), tensor.shape());
    match arg {
        Value::None => Argument::None,
        Value::Tensor(tensor) => Argument::Tensor(slot(tensor)),
        Value::Tensors(tensors) => Argument::Tensors(tensors.iter().map(slot).collect()),
        Value::Int(value) => Argument::Int(value),
        Value::Float(value) => Argument::Float(value),
        Value::Complex(real, imaginary) => Argument::Complex(real, imaginary),
        Value::Bool(value) => Argument::Bool(value),
        Value::Str(text) => Argument::Str(text),
        Value::DType(dtype) => Argument::DType(dtype.into()),
        Value::Ints(list) => Argument::Ints(list),
        Value::Floats(list) => Argument::Floats(list),
        Value::Bools(list) => Argument::Bools(list),
    }
}

/// Torch cannot compute with four bits.
fn in_torch(dtype: DType) -> DType {
    match dtype {
        DType::Int4 => DType::I8,
        _ => dtype,
    }
}

fn pack(cpu: Cpu<'_>, input: Strided<'_>, slot: &Slot<'_>, memory: &mut [u8]) -> Result<()> {
    let bytes = &mut memory[slot.bytes.clone()];
    if bytes.is_empty() {
        return Ok(());
    }
    let from = View::new(input.dtype.into(), slot.shape, input.strides(), input.bytes)?;
    Ok(loops::cast(
        cpu,
        from,
        ViewMut::packed(slot.dtype, slot.shape, bytes)?,
    )?)
}

fn unpack(cpu: Cpu<'_>, dtype: DType, result: &[u8], target: Written<'_>) -> Result<()> {
    let own = target.dtype();
    let shape = target.shape();
    let to = match target {
        _ if result.is_empty() => return Ok(()),
        // As a reference in Rust does, which also keeps the unrounded values for a golden file.
        Written::New(mut output) if dtype != own => {
            (0..output.numel()).for_each(|index| output.set(index, dtype.decode(result, index)));
            return Ok(());
        }
        Written::InPlace(target) if dtype != own => {
            for (index, offset) in target.layout.relative_offsets().enumerate() {
                own.encode(dtype.decode(result, index), target.bytes, offset);
            }
            return Ok(());
        }
        Written::New(output) => ViewMut::packed(own.into(), shape, output.bytes)?,
        Written::InPlace(it) => ViewMut::new(own.into(), shape, it.strides(), it.bytes)?,
    };
    Ok(loops::copy(
        cpu,
        View::packed(own.into(), shape, result)?,
        to,
    )?)
}

/// The start of a bounded output, as a packed tensor of the shape that the reference found.
fn narrowed<'a, 'b: 'a>(
    op: &Operator,
    position: usize,
    target: Written<'b>,
    found: &'a Shape,
) -> Checked<Written<'a>> {
    let dtype = target.dtype();
    let bound = target.shape();
    let (bytes, may_be_found) = match target {
        Written::New(output) => (output.bytes, found.get(1..) == bound.get(1..)),
        Written::InPlace(target) => (target.bytes, true),
    };
    let bytes = bytes.get_mut(..dtype.bytes_for(found.numel()));
    let bytes = bytes.filter(|_| may_be_found).ok_or_else(|| {
        let name = op.outputs[position].name;
        worker::Error::Failed(format!(
            "its reference returned shape {found} for `{name}`, which has room for {bound:?}"
        ))
    })?;
    Ok(Written::New(Output {
        dtype,
        shape: found,
        bytes,
        unrounded: None,
    }))
}

impl From<worker::Error> for Refusal {
    #[cold]
    fn from(error: worker::Error) -> Self {
        match error {
            worker::Error::Unavailable(message) => OpErrorKind::NoPython { message }.into(),
            worker::Error::Failed(message) => OpErrorKind::ReferenceFailed { message }.into(),
            worker::Error::Refused(message) => Self::rule(message),
        }
    }
}
