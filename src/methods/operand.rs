//! What may stand beside a tensor in arithmetic.

use crate::Tensor;
use crate::runtime::Scalar;

/// A tensor, a reference to one, or a number. As in PyTorch, a number changes the result's dtype
/// only if it is a float beside integers, or an integer beside bools.
pub trait Operand: Sealed {}

pub trait Sealed {
    fn kind(&self) -> Kind<'_>;
}

pub enum Kind<'a> {
    Tensor(&'a Tensor),
    Number(Scalar),
}

impl Operand for Tensor {}

impl Sealed for Tensor {
    fn kind(&self) -> Kind<'_> {
        Kind::Tensor(self)
    }
}

impl<T: Operand> Operand for &T {}

impl<T: Operand> Sealed for &T {
    fn kind(&self) -> Kind<'_> {
        (**self).kind()
    }
}

macro_rules! numbers {
    ($($number:ty => $variant:ident),*) => {$(
        impl From<$number> for Scalar {
            fn from(value: $number) -> Self {
                Self::$variant(value.into())
            }
        }

        impl Operand for $number {}

        impl Sealed for $number {
            fn kind(&self) -> Kind<'_> {
                Kind::Number((*self).into())
            }
        }
    )*};
}

numbers!(f64 => Float, f32 => Float, i64 => Int, i32 => Int, bool => Bool);
