//! Arguments as the Rust types that a spec gives them.

use super::{Checked, List, Refusal};
use crate::op::{OpErrorKind, Value};
use crate::runtime::Scalar;
use crate::{DType, Tensor};

pub trait FromValue<'a>: Sized {
    /// For a message: "must be …".
    const NAME: &'static str;

    fn from_value(value: Value<'a>) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty, $name:literal { $($pattern:pat => $result:expr),* })*) => {$(
        impl<'a> FromValue<'a> for $type {
            const NAME: &'static str = $name;

            #[inline]
            fn from_value(value: Value<'a>) -> Option<Self> {
                match value {
                    $($pattern => Some($result),)*
                    _ => None,
                }
            }
        }
    )*};
}

// An empty list does not show its type, so any serves.
from_value! {
    &'a Tensor, "a tensor" { Value::Tensor(tensor) => tensor }
    &'a [Tensor], "a list of tensors" { Value::Tensors(list) => list }
    i64, "an integer" { Value::Int(value) => value }
    f64, "a number" { Value::Float(value) => value, Value::Int(value) => value as f64 }
    bool, "true or false" { Value::Bool(value) => value }
    Scalar, "a number" { Value::Int(value) => Scalar::Int(value), Value::Float(value) => Scalar::Float(value), Value::Bool(value) => Scalar::Bool(value) }
    &'a str, "text" { Value::Str(text) => text }
    DType, "a dtype" { Value::DType(dtype) => dtype }
    &'a [i64], "a list of integers" { Value::Ints(list) => list }
    List<'a>, "a list of integers" { Value::Ints(list) => List::Borrowed(list) }
    &'a [f64], "a list of floats" { Value::Floats(list) => list, Value::Ints([]) => &[] }
    &'a [bool], "a list of true and false" { Value::Bools(list) => list, Value::Ints([]) => &[] }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    const NAME: &'static str = T::NAME;

    #[inline]
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value {
            Value::None => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }
}

#[inline]
pub fn argument<'a, T: FromValue<'a>>(value: Value<'a>, name: &'static str) -> Checked<T> {
    T::from_value(value).ok_or_else(|| wrong_type(value, name, T::NAME))
}

#[cold]
fn wrong_type(value: Value<'_>, argument: &'static str, expected: &str) -> Refusal {
    match value {
        Value::None => OpErrorKind::Missing { argument }.into(),
        _ => OpErrorKind::WrongType {
            argument,
            expected: expected.into(),
            actual: value.to_string(),
        }
        .into(),
    }
}

/// Checks the length of a list. An empty one counts as absent where that is allowed.
#[inline]
pub fn sized<'a>(
    value: Value<'a>,
    length: usize,
    optional: bool,
    name: &'static str,
) -> Checked<Value<'a>> {
    match value.list_length() {
        Some(0) if optional => Ok(Value::None),
        Some(actual) if actual != 0 && actual != length => {
            Err(wrong_type(value, name, &format!("a list of {length}")))
        }
        _ => Ok(value),
    }
}

#[inline]
pub fn lacks(value: Value<'_>, default: Value<'_>, argument: &'static str) -> Checked<()> {
    if value.is_constant(default) {
        return Ok(());
    }
    Err(OpErrorKind::UnsupportedOption {
        argument,
        default: default.to_string(),
    }
    .into())
}

#[inline]
pub fn given<T>(value: Option<T>, argument: &'static str) -> Checked<T> {
    value.ok_or_else(|| OpErrorKind::Missing { argument }.into())
}
