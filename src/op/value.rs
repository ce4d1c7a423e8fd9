//! An argument of any type.

use std::fmt;

use ascend_ops_dtype::Number;

use crate::op::describe::model::Val;
use crate::runtime::{Scalar, Scalars};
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
    /// A scalar's real and imaginary parts, which only a reference in Python can take.
    #[doc(hidden)]
    Complex(f64, f64),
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
}

/// Attributes print as a spec would write them, and a tensor as its dtype and shape.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Val::from(*self).fmt(f)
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

impl<'a> From<Scalars<'a>> for Value<'a> {
    #[inline]
    fn from(scalars: Scalars<'a>) -> Self {
        match scalars {
            Scalars::Ints(list) => Self::Ints(list),
            Scalars::Floats(list) => Self::Floats(list),
            Scalars::Bools(list) => Self::Bools(list),
        }
    }
}

impl From<Scalar> for Number {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(value) => Self::Int(value.into()),
            Scalar::Float(value) => Self::Float(value),
            Scalar::Bool(value) => value.into(),
        }
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
