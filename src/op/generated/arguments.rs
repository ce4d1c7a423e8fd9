//! Arguments as the Rust types that a spec gives them.

use ascend_ops_spec::builtins::{Evaluated, wrong_type};
use ascend_ops_spec::model::{self, Kind};

use super::Val;
use crate::op::{Param, Value};
use crate::runtime::{Scalar, Scalars};
use crate::{DType, Tensor};

pub trait FromValue<'a>: Sized {
    const KIND: Kind;

    fn from_value(value: Value<'a>) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty, $kind:ident { $($pattern:pat => $result:expr),* })*) => {$(
        impl<'a> FromValue<'a> for $type {
            const KIND: Kind = Kind::$kind;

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
    &'a Tensor, Tensor { Value::Tensor(tensor) => tensor }
    &'a [Tensor], Tensors { Value::Tensors(list) => list }
    i64, Int { Value::Int(value) => value }
    f64, Float { Value::Float(value) => value, Value::Int(value) => value as f64 }
    bool, Bool { Value::Bool(value) => value }
    Scalar, Scalar { Value::Int(value) => Scalar::Int(value), Value::Float(value) => Scalar::Float(value), Value::Bool(value) => Scalar::Bool(value) }
    Scalars<'a>, Scalars { Value::Ints(list) => Scalars::Ints(list), Value::Floats(list) => Scalars::Floats(list), Value::Bools(list) => Scalars::Bools(list) }
    &'a str, Str { Value::Str(text) => text }
    DType, DType { Value::DType(dtype) => dtype }
    model::DType, DType { Value::DType(dtype) => dtype.into() }
    &'a [i64], Ints { Value::Ints(list) => list }
    &'a [f64], Floats { Value::Floats(list) => list, Value::Ints([]) => &[] }
    &'a [bool], Bools { Value::Bools(list) => list, Value::Ints([]) => &[] }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    const KIND: Kind = T::KIND;

    #[inline]
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value {
            Value::None => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }
}

#[inline]
pub fn argument<'a, T: FromValue<'a>>(value: Value<'a>, name: &'static str) -> Evaluated<T> {
    T::from_value(value).ok_or_else(|| wrong_type(Val::from(value), name, T::KIND.described()))
}

/// Checks the length of a list. An empty one counts as absent where that is allowed.
#[inline]
pub fn sized<'a>(
    value: Value<'a>,
    length: usize,
    optional: bool,
    name: &'static str,
) -> Evaluated<Value<'a>> {
    let is_given = Val::from(value).is_sized(length, optional, name)?;
    Ok(if is_given { value } else { Value::None })
}

/// None in place of an empty list.
#[inline]
pub fn unless_empty(value: Value<'_>) -> Value<'_> {
    match value {
        Value::Tensors([]) | Value::Ints([]) | Value::Floats([]) | Value::Bools([]) => Value::None,
        _ => value,
    }
}

/// Refuses an option that we lack, unless it has its default.
#[inline]
pub fn lacks(value: Value<'_>, param: &Param) -> Evaluated<()> {
    let default = param.default.unwrap_or(Value::None);
    Val::from(value).expect_default(default.into(), param.name)
}
