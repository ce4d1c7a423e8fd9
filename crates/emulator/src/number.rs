//! One element of any real dtype. Integers stay exact, which they would not in an `f64`.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use ascend_ops::DType;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    /// An integer or a bool.
    Int(i128),
    Float(f64),
}

use Number::{Float, Int};

impl Number {
    pub fn holds(dtype: DType) -> bool {
        !matches!(dtype, DType::Complex64 | DType::Complex128)
    }

    #[inline]
    pub fn load(dtype: DType, bytes: &[u8], index: usize) -> Self {
        match dtype {
            DType::I64 => Int(i64::from_le_bytes(bytes.as_chunks().0[index]).into()),
            DType::U64 => Int(u64::from_le_bytes(bytes.as_chunks().0[index]).into()),
            _ if dtype.is_float() => Float(dtype.decode(bytes, index)),
            _ => Int((dtype.decode(bytes, index) as i64).into()),
        }
    }

    /// Converts as PyTorch does: towards zero, wrapping around, and to true unless zero.
    #[inline]
    pub fn store(self, dtype: DType, bytes: &mut [u8], index: usize) {
        if dtype.is_float() || matches!(dtype, DType::Bool | DType::Int4) {
            return dtype.encode(self.float(), bytes, index);
        }
        let width = dtype.bytes_for(1);
        bytes[index * width..][..width].copy_from_slice(&self.int().to_le_bytes()[..width]);
    }

    pub fn cast(self, dtype: DType) -> Self {
        let mut bytes = [0; 8];
        self.store(dtype, &mut bytes, 0);
        Self::load(dtype, &bytes, 0)
    }

    #[inline]
    pub fn float(self) -> f64 {
        match self {
            Int(value) => value as f64,
            Float(value) => value,
        }
    }

    #[inline]
    pub fn int(self) -> i128 {
        match self {
            Int(value) => value,
            Float(value) => value as i128,
        }
    }

    pub fn is_true(self) -> bool {
        self != Int(0)
    }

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
