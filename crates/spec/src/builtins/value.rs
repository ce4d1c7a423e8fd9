//! The value of an expression.

use std::fmt;

use super::{Cause, Evaluated, List, Operand, wrong_type};
use crate::model::{DType, Expr, Kind, Literal};

/// A value whose tensors are `T`.
pub enum Val<'a, T> {
    None,
    Tensor(&'a T),
    Tensors(&'a [T]),
    Int(i64),
    Float(f64),
    /// A scalar's real and imaginary parts. Only the emulator passes one.
    Complex(f64, f64),
    Bool(bool),
    Str(&'a str),
    DType(DType),
    Ints(List<'a>),
    Floats(&'a [f64]),
    Bools(&'a [bool]),
    /// A list of dtypes or of texts, or a fill, which is evaluated where it is used.
    Deferred(&'static Expr),
}

// Derived, it would ask the same of `T`.
impl<T> Clone for Val<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        match *self {
            Self::None => Self::None,
            Self::Tensor(tensor) => Self::Tensor(tensor),
            Self::Tensors(tensors) => Self::Tensors(tensors),
            Self::Int(value) => Self::Int(value),
            Self::Float(value) => Self::Float(value),
            Self::Complex(real, imaginary) => Self::Complex(real, imaginary),
            Self::Bool(value) => Self::Bool(value),
            Self::Str(text) => Self::Str(text),
            Self::DType(dtype) => Self::DType(dtype),
            Self::Ints(ref list) => Self::Ints(list.clone()),
            Self::Floats(list) => Self::Floats(list),
            Self::Bools(list) => Self::Bools(list),
            Self::Deferred(expr) => Self::Deferred(expr),
        }
    }
}

/// Unwraps a value whose type the checker has settled.
macro_rules! accessors {
    ($($method:ident: $variant:ident -> $type:ty;)*) => {$(
        #[inline]
        pub fn $method(&self) -> $type {
            match self {
                Self::$variant(value) => Clone::clone(value),
                _ => unreachable!("expressions are checked for their types"),
            }
        }
    )*};
}

impl<'a, T: Operand> Val<'a, T> {
    accessors! {
        tensor: Tensor -> &'a T;
        tensors: Tensors -> &'a [T];
        int: Int -> i64;
        float: Float -> f64;
        bool: Bool -> bool;
        dtype: DType -> DType;
        ints: Ints -> List<'a>;
    }

    #[inline]
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// The tensor, or those of the list. None if it is absent.
    #[inline]
    pub fn each(&self) -> &'a [T] {
        match *self {
            Self::Tensor(tensor) => std::slice::from_ref(tensor),
            Self::Tensors(tensors) => tensors,
            _ => &[],
        }
    }

    #[inline]
    pub fn list_length(&self) -> Option<usize> {
        match self {
            Self::Tensors(list) => Some(list.len()),
            Self::Ints(list) => Some(list.len()),
            Self::Floats(list) => Some(list.len()),
            Self::Bools(list) => Some(list.len()),
            _ => None,
        }
    }

    /// This argument as one of `kind`, if it can serve as that.
    #[inline]
    pub fn as_kind(&self, kind: Kind) -> Option<Self> {
        match (kind, self) {
            (Kind::Float, Self::Int(value)) => Some(Self::Float(*value as f64)),
            // An empty list does not show its type.
            (Kind::Floats, Self::Ints(list)) if list.is_empty() => Some(Self::Floats(&[])),
            (Kind::Bools, Self::Ints(list)) if list.is_empty() => Some(Self::Bools(&[])),
            (Kind::Tensor, Self::Tensor(_))
            | (Kind::Tensors, Self::Tensors(_))
            | (Kind::Int | Kind::Scalar, Self::Int(_))
            | (Kind::Float | Kind::Scalar, Self::Float(_))
            | (Kind::Bool | Kind::Scalar, Self::Bool(_))
            | (Kind::Scalar, Self::Complex(..))
            | (Kind::Str, Self::Str(_))
            | (Kind::DType, Self::DType(_))
            | (Kind::Ints | Kind::Scalars, Self::Ints(_))
            | (Kind::Floats | Kind::Scalars, Self::Floats(_))
            | (Kind::Bools | Kind::Scalars, Self::Bools(_)) => Some(self.clone()),
            _ => None,
        }
    }

    /// Checks the length of a list. An empty one counts as absent where that is allowed.
    #[inline]
    pub fn is_sized(&self, length: usize, optional: bool, name: &'static str) -> Evaluated<bool> {
        match self.list_length() {
            Some(0) => Ok(!optional),
            Some(actual) if actual != length => Err(wrong_type(
                self.clone(),
                name,
                &format!("a list of {length}"),
            )),
            _ => Ok(true),
        }
    }

    /// Refuses an option that we lack, unless it has its `default`.
    #[inline]
    pub fn expect_default(self, default: Self, argument: &'static str) -> Evaluated<()> {
        let is_default = match (&self, &default) {
            (Self::Int(value), Self::Float(default)) => *value as f64 == *default,
            _ => self == default,
        };
        if is_default {
            return Ok(());
        }
        let default = default.to_string();
        Err(Cause::UnsupportedOption { argument, default }.into())
    }

    /// An owned copy, unless no literal can spell it.
    pub fn to_literal(&self) -> Option<Literal> {
        Some(match *self {
            Self::None => Literal::None,
            Self::Int(value) => Literal::Int(value),
            Self::Float(value) => Literal::Float(value),
            Self::Bool(value) => Literal::Bool(value),
            Self::Str(text) => Literal::Str(text.into()),
            Self::DType(dtype) => Literal::DType(dtype),
            Self::Ints(ref list) => Literal::Ints(list.to_vec()),
            Self::Floats(list) => Literal::Floats(list.into()),
            Self::Bools(list) => Literal::Bools(list.into()),
            Self::Tensor(_) | Self::Tensors(_) | Self::Complex(..) | Self::Deferred(_) => {
                return None;
            }
        })
    }
}

/// No tensor equals another.
impl<T> PartialEq for Val<'_, T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::DType(a), Self::DType(b)) => a == b,
            (Self::Ints(a), Self::Ints(b)) => a == b,
            (Self::Floats(a), Self::Floats(b)) => a == b,
            (Self::Bools(a), Self::Bools(b)) => a == b,
            _ => false,
        }
    }
}

/// Attributes print as a spec would write them, and a tensor as its dtype and shape.
impl<T: Operand> fmt::Display for Val<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Tensor(tensor) => write!(f, "{}{:?}", tensor.dtype(), tensor.sizes()),
            Self::Tensors(tensors) => write!(f, "{} tensors", tensors.len()),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(real, imaginary) => write!(f, "{real:?}{imaginary:+?}j"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Str(value) => f.write_str(value),
            Self::DType(value) => write!(f, "{value}"),
            Self::Ints(values) => write!(f, "{:?}", &values[..]),
            Self::Floats(values) => write!(f, "{values:?}"),
            Self::Bools(values) => write!(f, "{values:?}"),
            Self::Deferred(expr) => write!(f, "a {}", expr.ty),
        }
    }
}

impl<'a, T> From<&'a Literal> for Val<'a, T> {
    #[inline]
    fn from(literal: &'a Literal) -> Self {
        match literal {
            Literal::None => Self::None,
            Literal::Int(value) => Self::Int(*value),
            Literal::Float(value) => Self::Float(*value),
            Literal::Bool(value) => Self::Bool(*value),
            Literal::Str(text) => Self::Str(text),
            Literal::DType(dtype) => Self::DType(*dtype),
            Literal::Ints(list) => Self::Ints(List::Borrowed(list)),
            Literal::Floats(list) => Self::Floats(list),
            Literal::Bools(list) => Self::Bools(list),
        }
    }
}

macro_rules! values_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl<'a, T: Operand> From<$type> for Val<'a, T> {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

values_from!(Tensor(&'a T), Tensors(&'a [T]), Str(&'a str), DType(DType));
values_from!(Int(i64), Float(f64), Bool(bool));
values_from!(Ints(List<'a>), Floats(&'a [f64]), Bools(&'a [bool]));

impl<'a, T> From<&'a [i64]> for Val<'a, T> {
    #[inline]
    fn from(list: &'a [i64]) -> Self {
        Self::Ints(List::Borrowed(list))
    }
}

impl<'a, T, V: Into<Val<'a, T>>> From<Option<V>> for Val<'a, T> {
    #[inline]
    fn from(value: Option<V>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
