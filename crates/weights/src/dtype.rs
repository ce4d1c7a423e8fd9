//! Element types, and their values one at a time.

use std::fmt;
use std::str::FromStr;

pub(crate) use ascend_ops_dtype::Number;
use ascend_ops_dtype::narrow::{self, Float8, Overflow};
use ascend_ops_dtype::{self as table, Class, Info};
use half::{bf16, f16};

use crate::Error;

macro_rules! dtypes {
    ($($(#[$doc:meta])* $variant:ident = $info:expr,)*) => {
        /// An element type that can be compared. Complex and sub-byte types cannot.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $($(#[$doc])* $variant,)*
        }

        impl DType {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn info(self) -> &'static Info {
                const ROWS: &[&Info] = &[$($info),*];
                ROWS[self as usize]
            }
        }
    };
}

dtypes! {
    /// One byte, zero for false.
    Bool = table::DType::Bool.info(),
    /// Unsigned 8-bit integer.
    U8 = table::DType::U8.info(),
    /// Signed 8-bit integer.
    I8 = table::DType::I8.info(),
    /// Unsigned 16-bit integer.
    U16 = table::DType::U16.info(),
    /// Signed 16-bit integer.
    I16 = table::DType::I16.info(),
    /// Unsigned 32-bit integer.
    U32 = table::DType::U32.info(),
    /// Signed 32-bit integer.
    I32 = table::DType::I32.info(),
    /// Unsigned 64-bit integer.
    U64 = table::DType::U64.info(),
    /// Signed 64-bit integer.
    I64 = table::DType::I64.info(),
    /// PyTorch's `float8_e4m3fn`.
    F8E4M3 = table::DType::F8E4M3.info(),
    /// PyTorch's `float8_e4m3fnuz`.
    F8E4M3Fnuz = &Info::F8E4M3FNUZ,
    /// PyTorch's `float8_e5m2`.
    F8E5M2 = table::DType::F8E5M2.info(),
    /// PyTorch's `float8_e5m2fnuz`.
    F8E5M2Fnuz = &Info::F8E5M2FNUZ,
    /// PyTorch's `float8_e8m0fnu`: a power of two.
    F8E8M0 = &Info::F8E8M0,
    /// IEEE half precision.
    F16 = table::DType::F16.info(),
    /// The upper half of an `f32`.
    BF16 = table::DType::BF16.info(),
    /// IEEE single precision.
    F32 = table::DType::F32.info(),
    /// IEEE double precision.
    F64 = table::DType::F64.info(),
}

impl FromStr for DType {
    type Err = Error;

    /// Takes safetensors' names and PyTorch's, in any letter case.
    fn from_str(name: &str) -> Result<Self, Error> {
        let lower = name.to_ascii_lowercase();
        let bare = lower.strip_prefix("torch.").unwrap_or(&lower);
        let is_named = |dtype: &&Self| {
            dtype.safetensors_name().eq_ignore_ascii_case(bare)
                || dtype.info().torch.is_some_and(|torch| torch.name == bare)
        };
        Self::ALL.iter().find(is_named).copied().ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(Self::to_string).collect();
            let known = known.join(", ");
            Error::Input(format!("the dtype {name:?} is not one of {known}"))
        })
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.safetensors_name().to_ascii_lowercase())
    }
}

impl DType {
    /// The bytes of one element.
    pub fn size(self) -> usize {
        usize::from(self.info().bits / 8)
    }

    fn safetensors_name(self) -> &'static str {
        let name = self.info().safetensors;
        name.expect("safetensors has every type that is compared")
    }

    pub(crate) fn is_float(self) -> bool {
        self.info().class == Class::Float
    }

    pub(crate) fn float8(self) -> Option<&'static Float8> {
        match self {
            Self::F8E4M3 => Some(&narrow::E4M3),
            Self::F8E4M3Fnuz => Some(&narrow::E4M3_FNUZ),
            Self::F8E5M2 => Some(&narrow::E5M2),
            Self::F8E5M2Fnuz => Some(&narrow::E5M2_FNUZ),
            Self::F8E8M0 => Some(&narrow::E8M0),
            _ => None,
        }
    }

    /// Reads one little-endian element.
    pub(crate) fn read(self, bytes: &[u8]) -> Number {
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if let Some(format) = self.float8() {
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
        if let Some(format) = self.float8() {
            return Number::Float(format.round(single.into(), Overflow::AsTorch));
        }
        let unused = 128 - 8 * self.size();
        match self {
            Self::F16 => Number::Float(f16::from_f32(single).into()),
            Self::BF16 => Number::Float(bf16::from_f32(single).into()),
            Self::F32 => Number::Float(single.into()),
            Self::F64 => Number::Float(number.float()),
            Self::Bool => Number::Int((number.float() != 0.0).into()),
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
            Self::Shift(term) => Self::Shift(input.cast(Number::Float(term)).float()),
            other => other,
        }
    }

    /// Like PyTorch, this computes in f32 for every type but f64, and rounds to the input's type.
    pub fn apply(self, number: Number, input: DType) -> Number {
        let value = number.float();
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
