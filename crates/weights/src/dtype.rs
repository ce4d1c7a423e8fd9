//! Element types, and their values one at a time.

use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};

use crate::Error;
use crate::minifloat::{self, Minifloat};

/// An element type that can be compared. Complex and sub-byte types cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F8E4M3,
    F8E4M3Fnuz,
    F8E5M2,
    F8E5M2Fnuz,
    F8E8M0,
    F16,
    BF16,
    F32,
    F64,
}

/// Each type with its size, its name in safetensors and its name in PyTorch.
const TYPES: [(DType, usize, &str, &str); 18] = [
    (DType::Bool, 1, "bool", "bool"),
    (DType::U8, 1, "u8", "uint8"),
    (DType::I8, 1, "i8", "int8"),
    (DType::U16, 2, "u16", "uint16"),
    (DType::I16, 2, "i16", "int16"),
    (DType::U32, 4, "u32", "uint32"),
    (DType::I32, 4, "i32", "int32"),
    (DType::U64, 8, "u64", "uint64"),
    (DType::I64, 8, "i64", "int64"),
    (DType::F8E4M3, 1, "f8_e4m3", "float8_e4m3fn"),
    (DType::F8E4M3Fnuz, 1, "f8_e4m3fnuz", "float8_e4m3fnuz"),
    (DType::F8E5M2, 1, "f8_e5m2", "float8_e5m2"),
    (DType::F8E5M2Fnuz, 1, "f8_e5m2fnuz", "float8_e5m2fnuz"),
    (DType::F8E8M0, 1, "f8_e8m0", "float8_e8m0fnu"),
    (DType::F16, 2, "f16", "float16"),
    (DType::BF16, 2, "bf16", "bfloat16"),
    (DType::F32, 4, "f32", "float32"),
    (DType::F64, 8, "f64", "float64"),
];

impl FromStr for DType {
    type Err = Error;

    /// Takes safetensors' names and PyTorch's, in any letter case.
    fn from_str(name: &str) -> Result<Self, Error> {
        let lower = name.to_ascii_lowercase();
        let bare = lower.strip_prefix("torch.").unwrap_or(&lower);
        let found = TYPES
            .iter()
            .find(|entry| entry.2 == bare || entry.3 == bare);
        found.map(|entry| entry.0).ok_or_else(|| {
            let known = TYPES.map(|entry| entry.2).join(", ");
            Error::Input(format!("the dtype {name:?} is not one of {known}"))
        })
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(TYPES[*self as usize].2)
    }
}

/// The exact value of an element.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Equality in which the two zeros differ, and NaN differs from everything.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits() && !a.is_nan(),
            (Self::Int(int), Self::Float(float)) | (Self::Float(float), Self::Int(int)) => {
                (int as f64).to_bits() == float.to_bits() && float as i128 == int
            }
        }
    }

    pub fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.abs_diff(b) as f64,
            _ => (self.to_f64() - other.to_f64()).abs().min(f64::MAX),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Float(value) => write!(formatter, "{value:?}"),
        }
    }
}

impl DType {
    /// The bytes of one element.
    pub fn size(self) -> usize {
        TYPES[self as usize].1
    }

    pub(crate) fn is_float(self) -> bool {
        self as usize >= Self::F8E4M3 as usize
    }

    pub(crate) fn minifloat(self) -> Option<&'static Minifloat> {
        match self {
            Self::F8E4M3 => Some(&minifloat::E4M3),
            Self::F8E4M3Fnuz => Some(&minifloat::E4M3_FNUZ),
            Self::F8E5M2 => Some(&minifloat::E5M2),
            Self::F8E5M2Fnuz => Some(&minifloat::E5M2_FNUZ),
            Self::F8E8M0 => Some(&minifloat::E8M0),
            _ => None,
        }
    }

    /// Reads one little-endian element.
    pub(crate) fn read(self, bytes: &[u8]) -> Number {
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if let Some(format) = self.minifloat() {
            return Number::Float(format.decode(bits as u8).into());
        }
        match self {
            Self::F16 => Number::Float(f16::from_bits(bits as u16).into()),
            Self::BF16 => Number::Float(bf16::from_bits(bits as u16).into()),
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
            _ => self.cast(Number::Int(bits.into())),
        }
    }

    /// Converts as PyTorch does: floats round to even by way of f32, and integers wrap around.
    pub(crate) fn cast(self, number: Number) -> Number {
        let (whole, single) = match number {
            Number::Int(value) => (value, value as f32),
            Number::Float(value) => (value as i128, value as f32),
        };
        if let Some(format) = self.minifloat() {
            return Number::Float(format.round(single).into());
        }
        let unused = 128 - 8 * self.size();
        match self {
            Self::F16 => Number::Float(f16::from_f32(single).into()),
            Self::BF16 => Number::Float(bf16::from_f32(single).into()),
            Self::F32 => Number::Float(single.into()),
            Self::F64 => Number::Float(number.to_f64()),
            Self::Bool => Number::Int((number.to_f64() != 0.0).into()),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Number::Int(whole << unused >> unused),
            _ => Number::Int(whole & (u128::MAX >> unused) as i128),
        }
    }
}

/// One elementwise step of a conversion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ValueOp {
    Cast(DType),
    Scale(f64),
    Shift(f64),
}

impl ValueOp {
    pub fn result_type(self, input: DType) -> DType {
        match self {
            Self::Cast(dtype) => dtype,
            Self::Scale(_) | Self::Shift(_) => input,
        }
    }

    /// On the CPU, PyTorch rounds a term to the tensor's type before adding it, but not a factor.
    pub fn for_type(self, input: DType) -> Self {
        match self {
            Self::Shift(term) => Self::Shift(input.cast(Number::Float(term)).to_f64()),
            other => other,
        }
    }

    /// Like PyTorch, this computes in f32 for every type but f64, and rounds to the input's type.
    pub fn apply(self, number: Number, input: DType) -> Number {
        let value = number.to_f64();
        let result = match self {
            Self::Cast(dtype) => return dtype.cast(number),
            Self::Scale(factor) if input == DType::F64 => value * factor,
            Self::Shift(term) if input == DType::F64 => value + term,
            Self::Scale(factor) => (value as f32 * factor as f32).into(),
            Self::Shift(term) => (value as f32 + term as f32).into(),
        };
        input.cast(Number::Float(result))
    }
}
