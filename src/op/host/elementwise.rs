//! Applies a function of one element of each argument to whole tensors.

use std::iter;

use super::frame::{Frame, Mutated, Output, Strided, Written};
use crate::op::error::{Checked, Refusal};
use crate::op::{Kind, Number, Value};
use crate::{DType, Layout, Result};

/// Gets a number for each argument that is a tensor or a scalar, and is given.
type Function<'a> = &'a dyn Fn(&[Option<Number>]) -> Number;

/// Computes the one output of a spec whose `reference` is `elementwise`.
pub fn elementwise(frame: Frame<'_>, function: Function<'_>) -> Result<()> {
    frame.op.named(compute(frame, function))
}

fn compute(mut frame: Frame<'_>, function: Function<'_>) -> Checked<()> {
    let op = frame.op;
    let args = frame.args;
    let spec = op.model();
    let rule = (spec.elementwise.as_ref()).expect("only such a spec generates this call");
    let mut call = op.interpret(args)?;
    let cx = op.context_to_infer(args);
    let dtype = cx.widened(call.eval(&rule.dtype)?.dtype()).into();
    let scalar_dtype = cx.widened(call.eval(&rule.scalar_dtype)?.dtype());

    let scalar = |(param, arg): (&crate::op::Param, &Value<'_>)| match *arg {
        _ if param.kind != Kind::Scalar => None,
        Value::Int(value) => Some(Number::Int(value.into()).cast(scalar_dtype)),
        Value::Float(value) => Some(Number::Float(value).cast(scalar_dtype)),
        Value::Bool(value) => Some(Number::from(value).cast(scalar_dtype)),
        _ => None,
    };
    let mut each = EachElement {
        function,
        dtype,
        numbers: op.args.iter().zip(args).map(scalar).collect(),
    };
    let targets = std::mem::take(&mut frame.outputs);
    let targets = targets.into_iter().filter_map(|(_, target)| target);
    for (index, target) in targets.enumerate() {
        let shape = match &target {
            Written::New(output) => output.shape(),
            Written::InPlace(mutated) => mutated.shape(),
        };
        let sources = sources(&frame, index, shape)?;
        match (target, op.outputs[0].in_place) {
            (Written::New(output), _) => each.fill(output, sources),
            (Written::InPlace(mutated), position) => {
                let position = position.expect("an output that is changed in place is an argument");
                each.update(mutated, position, sources)?;
            }
        }
    }
    Ok(())
}

/// A tensor argument, broadcast to the output's shape.
struct BroadcastInput<'a> {
    position: usize,
    tensor: Strided<'a>,
    broadcast: Layout,
}

/// What tensor `index` of the output is computed from: that one of each list, and each lone tensor.
fn sources<'a>(
    frame: &Frame<'a>,
    index: usize,
    shape: &[usize],
) -> Checked<Vec<BroadcastInput<'a>>> {
    let mut sources = Vec::new();
    for (position, (param, arg)) in frame.op.args.iter().zip(frame.args).enumerate() {
        let tensor = match arg {
            _ if param.mutated => continue,
            Value::Tensor(_) => frame.inputs_of(position).first(),
            Value::Tensors(_) => frame.inputs_of(position).get(index),
            _ => continue,
        };
        // A spec's own rules may not have ruled these out.
        let refusal = |problem: String| Refusal::rule(format!("`{}` {problem}", param.name));
        let &(_, tensor, _) =
            tensor.ok_or_else(|| refusal(format!("has no entry at index {index}")))?;
        let strides = broadcast_strides(&tensor, shape)
            .ok_or_else(|| refusal(format!("must broadcast to {shape:?}, got {arg}")))?;
        sources.push(BroadcastInput {
            position,
            tensor,
            broadcast: Layout::new(shape, &strides, 0)?,
        });
    }
    Ok(sources)
}

fn broadcast_strides(tensor: &Strided<'_>, shape: &[usize]) -> Option<Vec<usize>> {
    let added = shape.len().checked_sub(tensor.shape().len())?;
    let own = iter::zip(tensor.shape(), tensor.strides()).zip(&shape[added..]);
    let own = own.map(|((&size, &stride), &wanted)| match size {
        1 => Some(0),
        _ => (size == wanted).then_some(stride),
    });
    iter::repeat_n(Some(0), added).chain(own).collect()
}

struct EachElement<'a> {
    function: Function<'a>,
    /// What the elements of tensors are converted to.
    dtype: DType,
    /// One for each argument.
    numbers: Vec<Option<Number>>,
}

impl EachElement<'_> {
    fn fill(&mut self, mut output: Output<'_>, sources: Vec<BroadcastInput<'_>>) {
        let mut next = reader(sources, self.dtype);
        for index in 0..output.numel() {
            next(&mut self.numbers);
            let result = (self.function)(&self.numbers);
            if output.dtype.is_float() {
                // This also keeps the unrounded value, for a golden file.
                output.set(index, result.float());
            } else {
                result.store(output.dtype, output.bytes, index);
            }
        }
    }

    fn update(
        &mut self,
        target: Mutated<'_>,
        position: usize,
        sources: Vec<BroadcastInput<'_>>,
    ) -> Checked<()> {
        let mut next = reader(sources, self.dtype);
        for offset in Layout::new(target.shape(), target.strides(), 0)?.offsets() {
            next(&mut self.numbers);
            let own = Number::load(target.dtype, target.bytes, offset);
            self.numbers[position] = Some(own.cast(self.dtype));
            (self.function)(&self.numbers).store(target.dtype, target.bytes, offset);
        }
        Ok(())
    }
}

/// A function that puts the next element of each source, as `dtype`, in the place of its argument.
fn reader(sources: Vec<BroadcastInput<'_>>, dtype: DType) -> impl FnMut(&mut [Option<Number>]) {
    let mut offsets: Vec<_> = (sources.iter().map(|source| source.broadcast.offsets())).collect();
    move |numbers| {
        for (source, offsets) in sources.iter().zip(&mut offsets) {
            let load = |offset| Number::load(source.tensor.dtype, source.tensor.bytes, offset);
            numbers[source.position] = offsets.next().map(|offset| load(offset).cast(dtype));
        }
    }
}
