//! A call's arguments, owned, on their way from torch or Python to the library.

use std::ops::Range;

use ascend_ops::Tensor;
use ascend_ops::op::{Kind, Param, Value};
use smallvec::SmallVec;

use crate::dtype;
use crate::error::Result;

/// Holds one item per argument without the heap, for any of our own operators.
pub(crate) type ArgVec<T> = SmallVec<[T; 16]>;

/// One argument. Tensors stand in a list of their own, to which this refers.
pub(crate) enum Argument {
    None,
    Tensor(usize),
    Tensors(Range<usize>),
    /// An integer, or a dtype's number.
    Int(i64),
    Ints(SmallVec<[i64; 2]>),
    Float(f64),
    Floats(SmallVec<[f64; 2]>),
    Bool(bool),
    Bools(SmallVec<[bool; 8]>),
    Str(SmallVec<[u8; 16]>),
}

impl Argument {
    /// The positions of its tensors.
    #[inline]
    pub(crate) fn tensors(&self) -> Range<usize> {
        match self {
            Self::Tensor(position) => *position..position + 1,
            Self::Tensors(positions) => positions.clone(),
            _ => 0..0,
        }
    }
}

/// Appends the arguments to `values`, as the library takes them.
#[inline]
pub(crate) fn borrow<'a>(
    params: &[Param],
    arguments: &'a [Argument],
    tensors: &'a [Tensor],
    values: &mut ArgVec<Value<'a>>,
) -> Result<()> {
    for (param, argument) in params.iter().zip(arguments) {
        values.push(match argument {
            Argument::None => Value::None,
            Argument::Tensor(position) => Value::Tensor(&tensors[*position]),
            Argument::Tensors(positions) => Value::Tensors(&tensors[positions.clone()]),
            Argument::Int(number) if param.kind == Kind::DType => {
                let dtype = dtype::from_argument(*number);
                Value::DType(dtype.map_err(|error| error.in_argument(param.name))?)
            }
            Argument::Int(value) => Value::Int(*value),
            Argument::Ints(items) => Value::Ints(items),
            Argument::Float(value) => Value::Float(*value),
            Argument::Floats(items) => Value::Floats(items),
            Argument::Bool(value) => Value::Bool(*value),
            Argument::Bools(items) => Value::Bools(items),
            Argument::Str(text) => Value::Str(str::from_utf8(text).unwrap_or("\u{fffd}")),
        });
    }
    Ok(())
}
