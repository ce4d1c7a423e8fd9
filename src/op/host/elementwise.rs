//! A call of an elementwise operator, as the operands of each tensor that it writes.

use std::iter;

use smallvec::SmallVec;

use super::frame::Frame;
use super::tensors::{Strided, Written};
use crate::op::describe::model::value_of;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Kind, Number, Param, Value};
use crate::{DType, Parallel, Result};

/// A checked call of an operator whose `reference` is `elementwise`.
pub struct Elementwise<'a> {
    frame: Frame<'a>,
    /// What the elements of tensors are converted to.
    pub(crate) dtype: DType,
    scalar_dtype: DType,
    constants: Vec<Number>,
}

/// What gives a function one of its numbers.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    /// An optional argument that is not given.
    Absent,
    Scalar(Number),
    /// It broadcasts to the output's shape.
    Tensor(Strided<'a>),
    /// The argument that is changed in place.
    Output,
}

impl<'a> Elementwise<'a> {
    /// Works out the dtypes and the constants.
    pub fn new(frame: Frame<'a>) -> Result<Self> {
        frame.op.named(Self::interpret(frame))
    }

    fn interpret(frame: Frame<'a>) -> Checked<Self> {
        let Frame { op, args, .. } = frame;
        let rule = (op.model().elementwise.as_ref()).expect("only such a spec generates this call");
        let mut call = op.interpret(args)?;
        let cx = op.context_to_infer(args);
        let dtype = cx.widened(call.eval(&rule.dtype)?.dtype()).into();
        let scalar_dtype = cx.widened(call.eval(&rule.scalar_dtype)?.dtype()).into();
        let mut constants = Vec::new();
        for constant in &rule.constants {
            let literal = call.eval(constant)?.to_literal();
            constants.extend(literal.and_then(|literal| number(value_of(&literal), 0)));
        }
        Ok(Self {
            frame,
            dtype,
            scalar_dtype,
            constants,
        })
    }

    pub(crate) fn parallel(&self) -> &'a dyn Parallel {
        self.frame.parallel
    }

    /// The argument of this name, if it is given.
    pub(crate) fn argument(&self, name: &str) -> Option<Value<'a>> {
        let value = self.frame.args[self.frame.op.position(name)?];
        (!matches!(value, Value::None)).then_some(value)
    }

    /// Gives `compute` each tensor of the output, after an operand for each argument that holds
    /// tensors or scalars, and for each constant.
    pub(crate) fn for_each_output(
        mut self,
        compute: &dyn Fn(&[Operand<'a>], Written<'a>) -> Result<()>,
    ) -> Result<()> {
        let targets = std::mem::take(&mut self.frame.outputs);
        let targets = targets.into_iter().filter_map(|(_, target)| target);
        for (index, target) in targets.enumerate() {
            let operands = self.frame.op.named(self.operands(index, target.shape()))?;
            compute(&operands, target)?;
        }
        Ok(())
    }

    /// For tensor `index` of the output: that entry of each list, and each lone tensor and scalar.
    fn operands(&self, index: usize, shape: &[usize]) -> Checked<SmallVec<[Operand<'a>; 8]>> {
        let frame = &self.frame;
        let scalar = |number: Number| Operand::Scalar(number.cast(self.scalar_dtype));
        let tensor = |position, index: usize| {
            let input = frame.inputs_of(position).get(index);
            input.map(|input| Operand::Tensor(input.tensor))
        };
        let mut operands = SmallVec::new();
        for (position, (param, &arg)) in iter::zip(frame.op.args, frame.args).enumerate() {
            let operand = match (param.kind, arg) {
                _ if !is_operand(param) => continue,
                _ if param.mutated => Some(Operand::Output),
                (_, Value::None) => Some(Operand::Absent),
                (Kind::Tensor, _) => tensor(position, 0),
                (Kind::Tensors, _) => tensor(position, index),
                _ => number(arg, index).map(scalar),
            };
            // A spec's own rules may not have ruled these out.
            let refusal = |problem: String| Refusal::rule(format!("`{}` {problem}", param.name));
            match operand {
                None => return Err(refusal(format!("has no entry at index {index}"))),
                Some(Operand::Tensor(tensor)) if !broadcasts(tensor.shape(), shape) => {
                    return Err(refusal(format!("must broadcast to {shape:?}, got {arg}")));
                }
                Some(operand) => operands.push(operand),
            }
        }
        operands.extend(self.constants.iter().copied().map(scalar));
        Ok(operands)
    }
}

fn is_operand(param: &Param) -> bool {
    param.kind.holds_tensors() || matches!(param.kind, Kind::Scalar | Kind::Scalars)
}

/// A scalar, or the one at `index` of a list.
fn number(value: Value<'_>, index: usize) -> Option<Number> {
    match value {
        Value::Int(value) => Some(Number::Int(value.into())),
        Value::Float(value) => Some(value.into()),
        Value::Bool(value) => Some(value.into()),
        Value::Ints(list) => list.get(index).map(|&value| Number::Int(value.into())),
        Value::Floats(list) => list.get(index).map(|&value| value.into()),
        Value::Bools(list) => list.get(index).map(|&value| value.into()),
        _ => None,
    }
}

fn broadcasts(own: &[usize], shape: &[usize]) -> bool {
    let mut pairs = iter::zip(own.iter().rev(), shape.iter().rev());
    own.len() <= shape.len() && pairs.all(|(size, wanted)| *size == 1 || size == wanted)
}
