//! The four types that operators compute in.
//!
//! They are not Rust's own, whose integers would panic on overflow, and whose `exp` and the like
//! would be chosen before the ones that vectorise.

use std::fmt::Debug;
use std::hint::select_unpredictable;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Sub};

use bytemuck::{Pod, Zeroable};

use super::{DType, Scalar};
use crate::error::{Result, invalid};
use crate::simd::math;

/// Names a [`Number`] type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wide {
    /// For floats of up to 32 bits.
    F32,
    /// For f64.
    F64,
    /// For bool, and integers other than u64.
    I64,
    /// For u64.
    U64,
}

impl Wide {
    /// The type that `dtype` is computed in. Complex dtypes have none.
    pub fn of(dtype: DType) -> Result<Self> {
        Ok(match dtype {
            DType::F64 => Self::F64,
            DType::U64 => Self::U64,
            _ if dtype.is_complex() => {
                return invalid("dtype", format!("must be real, got {dtype}"));
            }
            _ if dtype.is_float() => Self::F32,
            _ => Self::I64,
        })
    }

    pub(super) fn dtype(self) -> DType {
        [DType::F32, DType::F64, DType::I64, DType::U64][self as usize]
    }
}

/// Evaluates `$body` with `$t` as the type that a [`Wide`] names.
#[doc(hidden)]
#[macro_export]
macro_rules! with_number {
    ($wide:expr, |$t:ident| $body:expr) => {
        $crate::with_number!(@ $wide, $t, $body, F32 F64 I64 U64)
    };
    (@ $wide:expr, $t:ident, $body:expr, $($name:ident)*) => {
        match $wide {
            $($crate::loops::Wide::$name => {
                type $t = $crate::loops::$name;
                $body
            })*
        }
    };
}

/// A float, or an integer whose arithmetic wraps around.
pub trait Number:
    Pod
    + Debug
    + Send
    + Sync
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// Its name.
    const WIDE: Wide;
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least value: of a float, minus infinity.
    const LOWEST: Self;
    /// The greatest value: of a float, infinity.
    const HIGHEST: Self;

    /// Converts as `as` does.
    fn from_f64(value: f64) -> Self;
    /// Converts as `as` does.
    fn from_i64(value: i64) -> Self;
    /// Converts as `as` does.
    fn to_f64(self) -> f64;
    /// Converts as `as` does.
    fn to_i64(self) -> i64;
    /// The magnitude.
    fn abs(self) -> Self;

    /// Converts as [`cast`](super::cast) does.
    fn from_scalar(value: Scalar) -> Self {
        let mut number = Self::ZERO;
        value.store(Self::WIDE.dtype(), bytemuck::bytes_of_mut(&mut number), 0);
        number
    }

    /// Whether it is NaN.
    #[inline(always)]
    #[expect(clippy::eq_op, reason = "only NaN differs from itself")]
    fn is_nan(self) -> bool {
        self != self
    }

    /// Whether it is not zero.
    #[inline(always)]
    fn is_true(self) -> bool {
        self != Self::ZERO
    }

    /// The greater of the two, or NaN if either is.
    #[inline(always)]
    fn maximum(self, other: Self) -> Self {
        select_unpredictable((other > self) | other.is_nan(), other, self)
    }

    /// The lesser of the two, or NaN if either is.
    #[inline(always)]
    fn minimum(self, other: Self) -> Self {
        select_unpredictable((other < self) | other.is_nan(), other, self)
    }
}

/// [`I64`] or [`U64`].
pub trait Integer:
    Number
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// The quotient, rounded towards zero, and its remainder. `None` if `divisor` is 0.
    fn div_rem(self, divisor: Self) -> Option<(Self, Self)>;
    /// A `count` that is negative or above 63 shifts every bit out.
    fn shift_left(self, count: Self) -> Self;
    /// Keeps the sign. A `count` that is negative or above 63 shifts every bit out.
    fn shift_right(self, count: Self) -> Self;
}

macro_rules! float_trait {
    ($($(#[$doc:meta])* $name:ident($($other:ident)?) = $single:expr, $double:expr;)*) => {
        /// [`F32`] or [`F64`]. An `f64` on the right of an operator is first rounded to the type.
        pub trait Float:
            Number + Div<Output = Self> + Rem<Output = Self>
            + Add<f64, Output = Self> + Sub<f64, Output = Self>
            + Mul<f64, Output = Self> + Div<f64, Output = Self>
        {
            $($(#[$doc])* fn $name(self $(, $other: Self)?) -> Self;)*

            /// Whether it is neither infinite nor NaN.
            #[inline(always)]
            fn is_finite(self) -> bool {
                self.abs() < Self::HIGHEST
            }
        }

        impl Float for F32 {$(
            #[inline(always)]
            fn $name(self $(, $other: Self)?) -> Self {
                Self($single(self.0 $(, $other.0)?))
            }
        )*}

        impl Float for F64 {$(
            #[inline(always)]
            fn $name(self $(, $other: Self)?) -> Self {
                Self($double(self.0 $(, $other.0)?))
            }
        )*}
    };
}

float_trait! {
    /// The exponential function.
    exp() = math::exp, f64::exp;
    /// `exp(self) - 1`.
    exp_m1() = math::exp_m1, f64::exp_m1;
    /// The natural logarithm.
    ln() = math::ln, f64::ln;
    /// `ln(1 + self)`.
    ln_1p() = math::ln_1p, f64::ln_1p;
    /// The hyperbolic tangent.
    tanh() = math::tanh, f64::tanh;
    /// `1 / (1 + exp(-self))`.
    sigmoid() = math::sigmoid, sigmoid;
    /// The error function.
    erf() = math::erf, libm::erf;
    /// The square root.
    sqrt() = f32::sqrt, f64::sqrt;
    /// Rounded down.
    floor() = f32::floor, f64::floor;
    /// Rounded up.
    ceil() = f32::ceil, f64::ceil;
    /// Rounded towards zero.
    trunc() = f32::trunc, f64::trunc;
    /// Rounded to the nearest whole number, with ties to even.
    round_ties_even() = f32::round_ties_even, f64::round_ties_even;
    /// With the sign of another.
    copysign(sign) = f32::copysign, f64::copysign;
    /// The sine. It does not vectorise.
    sin() = f32::sin, f64::sin;
    /// The cosine. It does not vectorise.
    cos() = f32::cos, f64::cos;
    /// The tangent. It does not vectorise.
    tan() = f32::tan, f64::tan;
    /// The inverse sine. It does not vectorise.
    asin() = f32::asin, f64::asin;
    /// The inverse cosine. It does not vectorise.
    acos() = f32::acos, f64::acos;
    /// The inverse tangent. It does not vectorise.
    atan() = f32::atan, f64::atan;
    /// The hyperbolic sine. It does not vectorise.
    sinh() = f32::sinh, f64::sinh;
    /// The hyperbolic cosine. It does not vectorise.
    cosh() = f32::cosh, f64::cosh;
    /// The logarithm to base 2, exact at its powers. It does not vectorise.
    log2() = f32::log2, f64::log2;
    /// The logarithm to base 10. It does not vectorise.
    log10() = f32::log10, f64::log10;
    /// `1 - erf(self)`. It does not vectorise.
    erfc() = libm::erfcf, libm::erfc;
    /// A power. It does not vectorise.
    powf(exponent) = f32::powf, f64::powf;
}

fn sigmoid(x: f64) -> f64 {
    let decay = (-x.abs()).exp();
    (if x < 0.0 { decay } else { 1.0 }) / (1.0 + decay)
}

macro_rules! operators {
    ($type:ident: $($trait:ident::$method:ident = $inner:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$inner(other.0))
            }
        }
    )*};
}

macro_rules! operators_with_f64 {
    ($type:ident: $($trait:ident::$method:ident),*) => {$(
        impl $trait<f64> for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::from_f64(other))
            }
        }
    )*};
}

macro_rules! number {
    ($type:ident($inner:ident), $lowest:ident..$highest:ident, $neg:ident, $abs:expr $(, $derive:ident)*) => {
        #[doc = concat!("The [`Number`] that holds one `", stringify!($inner), "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Pod, Zeroable $(, $derive)*)]
        #[repr(transparent)]
        pub struct $type(pub $inner);

        impl Number for $type {
            const WIDE: Wide = Wide::$type;
            const ZERO: Self = Self(0 as $inner);
            const ONE: Self = Self(1 as $inner);
            const LOWEST: Self = Self($inner::$lowest);
            const HIGHEST: Self = Self($inner::$highest);

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                Self(value as $inner)
            }

            #[inline(always)]
            fn from_i64(value: i64) -> Self {
                Self(value as $inner)
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.0 as f64
            }

            #[inline(always)]
            fn to_i64(self) -> i64 {
                self.0 as i64
            }

            #[inline(always)]
            fn abs(self) -> Self {
                Self($abs(self.0))
            }
        }

        impl Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0.$neg())
            }
        }
    };
}

macro_rules! float {
    ($type:ident($inner:ident)) => {
        number!($type($inner), NEG_INFINITY..INFINITY, neg, $inner::abs);
        operators!($type: Add::add = add, Sub::sub = sub, Mul::mul = mul, Div::div = div, Rem::rem = rem);
        operators_with_f64!($type: Add::add, Sub::sub, Mul::mul, Div::div);
    };
}

macro_rules! integer {
    ($type:ident($inner:ident), $abs:expr) => {
        number!($type($inner), MIN..MAX, wrapping_neg, $abs, Eq, Ord);
        operators!($type: Add::add = wrapping_add, Sub::sub = wrapping_sub, Mul::mul = wrapping_mul);
        operators!($type: BitAnd::bitand = bitand, BitOr::bitor = bitor, BitXor::bitxor = bitxor);

        impl Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl Integer for $type {
            #[inline(always)]
            fn div_rem(self, Self(divisor): Self) -> Option<(Self, Self)> {
                (divisor != 0).then(|| (Self(self.0.wrapping_div(divisor)), Self(self.0.wrapping_rem(divisor))))
            }

            #[inline(always)]
            fn shift_left(self, count: Self) -> Self {
                Self(self.0.unbounded_shl((count.0 as u64).min(64) as u32))
            }

            #[inline(always)]
            fn shift_right(self, count: Self) -> Self {
                Self(self.0.unbounded_shr((count.0 as u64).min(64) as u32))
            }
        }
    };
}

float!(F32(f32));
float!(F64(f64));
integer!(I64(i64), i64::wrapping_abs);
integer!(U64(u64), std::convert::identity);
