//! One element of any real dtype. Integers stay exact, which they would not in an `f64`.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use crate::DType;
use crate::narrow::{E5M2, Overflow};

/// The exact value of an element. Arithmetic on two integers wraps, and any other is in `f64`.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// An integer or a bool.
    Int(i128),
    /// A float of any width.
    Float(f64),
}

use Number::{Float, Int};

impl Number {
    /// Element `index` of packed `bytes`; of a complex number, the real part.
    #[inline]
    pub fn load(dtype: impl Into<DType>, bytes: &[u8], index: usize) -> Self {
        let dtype = dtype.into();
        match dtype {
            DType::I64 => Int(i64::from_le_bytes(bytes.as_chunks().0[index]).into()),
            DType::U64 => Int(u64::from_le_bytes(bytes.as_chunks().0[index]).into()),
            _ if dtype.is_float() || dtype.is_complex() => Float(dtype.decode(bytes, index)),
            _ => Int((dtype.decode(bytes, index) as i64).into()),
        }
    }

    /// Stores it as element `index` of packed `bytes`. To whole bytes of integer it converts as
    /// PyTorch does, towards zero and wrapping around. So it does to f8e5m2, which overflows to
    /// infinity. To the rest it converts as [`DType::encode`] does.
    #[inline]
    pub fn store(self, dtype: impl Into<DType>, bytes: &mut [u8], index: usize) {
        let dtype = dtype.into();
        if dtype == DType::F8E5M2 {
            bytes[index] = E5M2.format.encode(self.float(), Overflow::AsTorch) as u8;
            return;
        }
        if !dtype.is_integer() || dtype == DType::Int4 {
            return dtype.encode(self.float(), bytes, index);
        }
        let width = dtype.bytes_for(1);
        bytes[index * width..][..width].copy_from_slice(&self.int().to_le_bytes()[..width]);
    }

    /// What is left of it once stored as `dtype`.
    pub fn cast(self, dtype: impl Into<DType>) -> Self {
        let dtype = dtype.into();
        let mut bytes = [0; 16];
        self.store(dtype, &mut bytes, 0);
        Self::load(dtype, &bytes, 0)
    }

    /// The nearest `f64`.
    #[inline]
    pub fn float(self) -> f64 {
        match self {
            Int(value) => value as f64,
            Float(value) => value,
        }
    }

    /// Rounded towards zero.
    #[inline]
    pub fn int(self) -> i128 {
        match self {
            Int(value) => value,
            Float(value) => value as i128,
        }
    }

    /// Whether it is not zero.
    pub fn is_true(self) -> bool {
        self != Int(0)
    }

    /// Whether it is NaN.
    pub fn is_nan(self) -> bool {
        matches!(self, Float(value) if value.is_nan())
    }

    /// The greater of the two, or NaN if either is.
    pub fn max(self, other: Self) -> Self {
        if other > self || other.is_nan() {
            other
        } else {
            self
        }
    }

    /// The lesser of the two, or NaN if either is.
    pub fn min(self, other: Self) -> Self {
        if other < self || other.is_nan() {
            other
        } else {
            self
        }
    }

    /// Its magnitude.
    pub fn abs(self) -> Self {
        match self {
            Int(value) => Int(value.abs()),
            Float(value) => Float(value.abs()),
        }
    }

    /// Applies a rounding function, which leaves an integer as it is.
    pub fn rounded(self, round: fn(f64) -> f64) -> Self {
        if let Float(value) = self {
            Float(round(value))
        } else {
            self
        }
    }

    /// Applies `ints` if both are integers, and else `floats`.
    #[inline]
    pub fn combine(
        self,
        other: Self,
        ints: fn(i128, i128) -> i128,
        floats: fn(f64, f64) -> f64,
    ) -> Self {
        match (self, other) {
            (Int(left), Int(right)) => Int(ints(left, right)),
            _ => Float(floats(self.float(), other.float())),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Int(value) => write!(f, "{value}"),
            Float(value) => write!(f, "{value:?}"),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Int(left), Int(right)) => Some(left.cmp(right)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

macro_rules! arithmetic {
    ($($trait:ident::$method:ident = $wrapping:ident),*) => {$(
        impl $trait for Number {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.combine(other, i128::$wrapping, f64::$method)
            }
        }
    )*};
}

arithmetic!(
    Add::add = wrapping_add,
    Sub::sub = wrapping_sub,
    Mul::mul = wrapping_mul
);

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        self * Int(-1)
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Int(value.into())
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Int(value as i128)
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Float(value)
    }
}
