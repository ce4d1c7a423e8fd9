//! An argument of any type.

use std::fmt;

use crate::runtime::Scalar;
use crate::{DType, Tensor};

/// One argument of a call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An optional argument that is not given.
    None,
    /// A tensor.
    Tensor(&'a Tensor),
    /// A list of tensors.
    Tensors(&'a [Tensor]),
    /// An integer, which also serves where a float or a scalar is wanted.
    Int(i64),
    /// A float.
    Float(f64),
    /// A flag.
    Bool(bool),
    /// Text.
    Str(&'a str),
    /// A dtype.
    DType(DType),
    /// A list of integers.
    Ints(&'a [i64]),
    /// A list of floats.
    Floats(&'a [f64]),
    /// A list of flags.
    Bools(&'a [bool]),
}

impl<'a> Value<'a> {
    /// The tensor, if this is one.
    #[inline]
    pub fn tensor(self) -> Option<&'a Tensor> {
        match self {
            Self::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }

    /// Every tensor that this holds.
    #[inline]
    pub fn tensors(self) -> &'a [Tensor] {
        match self {
            Self::Tensor(tensor) => std::slice::from_ref(tensor),
            Self::Tensors(tensors) => tensors,
            _ => &[],
        }
    }

    #[inline]
    pub(super) fn list_length(self) -> Option<usize> {
        match self {
            Self::Tensors(list) => Some(list.len()),
            Self::Ints(list) => Some(list.len()),
            Self::Floats(list) => Some(list.len()),
            Self::Bools(list) => Some(list.len()),
            _ => None,
        }
    }

    /// Whether this is the constant `other`.
    pub(super) fn is_constant(self, other: Value<'_>) -> bool {
        match (self, other) {
            (Self::None, Value::None) => true,
            (Self::Int(a), Value::Int(b)) => a == b,
            (Self::Int(a), Value::Float(b)) => a as f64 == b,
            (Self::Float(a), Value::Float(b)) => a == b,
            (Self::Bool(a), Value::Bool(b)) => a == b,
            (Self::Str(a), Value::Str(b)) => a == b,
            (Self::DType(a), Value::DType(b)) => a == b,
            (Self::Ints(a), Value::Ints(b)) => a == b,
            (Self::Floats(a), Value::Floats(b)) => a == b,
            (Self::Bools(a), Value::Bools(b)) => a == b,
            _ => false,
        }
    }
}

/// Attributes print as a spec would write them, and a tensor as its dtype and shape.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Tensor(tensor) => write!(f, "{}{:?}", tensor.dtype(), tensor.shape()),
            Self::Tensors(tensors) => write!(f, "{} tensors", tensors.len()),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Str(value) => f.write_str(value),
            Self::DType(value) => write!(f, "{value}"),
            Self::Ints(values) => write!(f, "{values:?}"),
            Self::Floats(values) => write!(f, "{values:?}"),
            Self::Bools(values) => write!(f, "{values:?}"),
        }
    }
}

macro_rules! values_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl<'a> From<$type> for Value<'a> {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

values_from!(
    Tensor(&'a Tensor),
    Tensors(&'a [Tensor]),
    Int(i64),
    Float(f64),
    Bool(bool)
);
values_from!(
    Str(&'a str),
    DType(DType),
    Ints(&'a [i64]),
    Floats(&'a [f64]),
    Bools(&'a [bool])
);

impl From<Scalar> for Value<'_> {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(value) => Self::Int(value),
            Scalar::Float(value) => Self::Float(value),
            Scalar::Bool(value) => Self::Bool(value),
        }
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
