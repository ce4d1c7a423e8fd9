//! Applies a reference that is a function of one element of each argument to whole tensors.

use super::elementwise::{Elementwise, Operand};
use super::frame::Frame;
use super::tensors::Written;
use crate::op::Number;
use crate::{DType, Result};

/// Gets a number for each operand that is given.
type Function<'a> = &'a dyn Fn(&[Option<Number>]) -> Number;

/// Computes the one output of a spec whose `reference` is `elementwise`.
pub fn elementwise(frame: Frame<'_>, function: Function<'_>) -> Result<()> {
    let call = Elementwise::new(frame)?;
    let dtype = call.dtype;
    call.for_each_output(&|operands, target| {
        let mut next = reader(operands, dtype, target.shape())?;
        let mut numbers = vec![None; operands.len()];
        match target {
            Written::New(mut output) => {
                for index in 0..output.numel() {
                    next(&mut numbers, None);
                    let result = function(&numbers);
                    if output.dtype.is_float() && output.dtype != DType::F8E5M2 {
                        // This also keeps the unrounded value, for a golden file. It would
                        // saturate an f8e5m2.
                        output.set(index, result.float());
                    } else {
                        result.store(output.dtype, output.bytes, index);
                    }
                }
            }
            Written::InPlace(target) => {
                for offset in target.layout.relative_offsets() {
                    next(
                        &mut numbers,
                        Some(Number::load(target.dtype, target.bytes, offset)),
                    );
                    function(&numbers).store(target.dtype, target.bytes, offset);
                }
            }
        }
        Ok(())
    })
}

/// A function that gives the next number of each operand. It gets the output's own element.
fn reader<'a>(
    operands: &'a [Operand<'a>],
    dtype: DType,
    shape: &[usize],
) -> Result<impl FnMut(&mut [Option<Number>], Option<Number>) + use<'a>> {
    let offsets = operands.iter().map(|operand| match operand {
        Operand::Tensor(tensor) => Ok(Some(tensor.layout.expand(shape)?.relative_offsets())),
        _ => Ok(None),
    });
    let mut offsets: Vec<_> = offsets.collect::<Result<_>>()?;
    Ok(move |numbers: &mut [Option<Number>], own: Option<Number>| {
        for ((number, operand), offsets) in numbers.iter_mut().zip(operands).zip(&mut offsets) {
            *number = match operand {
                Operand::Absent => None,
                Operand::Scalar(scalar) => Some(*scalar),
                Operand::Output => own.map(|own| own.cast(dtype)),
                Operand::Tensor(tensor) => (offsets.as_mut().and_then(Iterator::next))
                    .map(|offset| Number::load(tensor.dtype, tensor.bytes, offset).cast(dtype)),
            };
        }
    })
}
