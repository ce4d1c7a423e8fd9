//! Element types.

use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};

use super::CollectFallibly;
use crate::{Error, sys};

macro_rules! dtypes {
    ($($(#[$doc:meta])* $variant:ident: $bits:literal, $acl:ident, $name:literal $(| $alias:literal)*;)*) => {
        /// The type of a tensor's elements.
        ///
        /// It prints as `bf16`, `i8` and so on, and also parses from PyTorch's and NumPy's names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum DType {
            $($(#[$doc])* $variant,)*
        }

        impl DType {
            /// Every dtype.
            pub const ALL: &[DType] = &[$(Self::$variant),*];

            /// The width of one element.
            #[inline]
            pub const fn bits(self) -> usize {
                const BITS: &[u8] = &[$($bits),*];
                BITS[self as usize] as usize
            }

            /// The name that it prints as.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// CANN's code for it.
            #[inline]
            pub const fn to_acl(self) -> sys::aclDataType {
                const CODES: &[sys::aclDataType] = &[$(sys::$acl),*];
                CODES[self as usize]
            }

            /// The dtype with this code of CANN's, if there is one.
            #[inline]
            pub const fn from_acl(code: sys::aclDataType) -> Option<Self> {
                match code { $(sys::$acl => Some(Self::$variant),)* _ => None }
            }

            fn from_lowercase(name: &str) -> Option<Self> {
                match name { $($name $(| $alias)* => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

dtypes! {
    /// One byte, zero for false.
    Bool: 8, ACL_BOOL, "bool";
    /// Unsigned 8-bit integer.
    U8: 8, ACL_UINT8, "u8" | "uint8";
    /// Signed 8-bit integer.
    I8: 8, ACL_INT8, "i8" | "int8";
    /// Signed 16-bit integer.
    I16: 16, ACL_INT16, "i16" | "int16" | "short";
    /// Unsigned 16-bit integer.
    U16: 16, ACL_UINT16, "u16" | "uint16";
    /// Signed 32-bit integer.
    I32: 32, ACL_INT32, "i32" | "int32";
    /// Unsigned 32-bit integer.
    U32: 32, ACL_UINT32, "u32" | "uint32";
    /// Signed 64-bit integer.
    I64: 64, ACL_INT64, "i64" | "int64" | "long";
    /// Unsigned 64-bit integer.
    U64: 64, ACL_UINT64, "u64" | "uint64";
    /// IEEE half precision.
    F16: 16, ACL_FLOAT16, "f16" | "float16" | "fp16" | "half";
    /// The upper half of an `f32`.
    BF16: 16, ACL_BF16, "bf16" | "bfloat16";
    /// IEEE single precision.
    F32: 32, ACL_FLOAT, "f32" | "float32" | "fp32";
    /// IEEE double precision.
    F64: 64, ACL_DOUBLE, "f64" | "float64" | "fp64" | "double";
    /// Signed 4-bit integer, two to a byte, with the even index in the low bits.
    Int4: 4, ACL_INT4, "int4" | "i4" | "quint4x2";
    /// 8-bit float with four exponent bits and no infinity.
    F8E4M3: 8, ACL_FLOAT8_E4M3FN, "f8e4m3" | "f8_e4m3" | "float8_e4m3fn";
    /// 8-bit float with five exponent bits.
    F8E5M2: 8, ACL_FLOAT8_E5M2, "f8e5m2" | "f8_e5m2" | "float8_e5m2";
    /// Two `f32`, the real part first.
    Complex64: 64, ACL_COMPLEX64, "c64" | "complex64";
    /// Two `f64`, the real part first.
    Complex128: 128, ACL_COMPLEX128, "c128" | "complex128";
}

impl DType {
    /// Whether it is a real floating-point type.
    pub const fn is_float(self) -> bool {
        use DType::*;
        matches!(self, F16 | BF16 | F32 | F64 | F8E4M3 | F8E5M2)
    }

    /// The bytes that `count` packed elements take, or `usize::MAX` if that overflows.
    #[inline]
    pub const fn bytes_for(self, count: usize) -> usize {
        match self {
            Self::Int4 => count.div_ceil(2),
            _ => count.saturating_mul(self.bits() / 8),
        }
    }

    /// How many whole elements fit in `bytes`.
    #[inline]
    pub(crate) const fn count_in(self, bytes: usize) -> usize {
        match self {
            Self::Int4 => bytes.saturating_mul(2),
            _ => bytes >> (self.bits() / 8).trailing_zeros(),
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let lowercase = name.trim().to_ascii_lowercase();
        let bare = lowercase.strip_prefix("torch.").unwrap_or(&lowercase);
        Self::from_lowercase(bare).ok_or_else(|| Error::UnknownDType { name: name.into() })
    }
}

/// A Rust type that is a tensor element: `bool`, the integers, `f32`, `f64`, [`struct@f16`] and
/// [`bf16`].
pub trait Element: sealed::Bytes {
    /// The matching dtype.
    const DTYPE: DType;
}

pub(super) mod sealed {
    pub trait Bytes: bytemuck::NoUninit {
        fn collect(bytes: &[u8]) -> crate::Result<Vec<Self>>;
    }
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl sealed::Bytes for $type {
            fn collect(bytes: &[u8]) -> crate::Result<Vec<Self>> {
                let values = bytes.as_chunks().0.iter();
                values.map(|&value| Self::from_ne_bytes(value)).collect_or_fail()
            }
        }
    )*};
}

elements!(u8 => U8, i8 => I8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64);
elements!(u64 => U64, f16 => F16, bf16 => BF16, f32 => F32, f64 => F64);

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

impl sealed::Bytes for bool {
    fn collect(bytes: &[u8]) -> crate::Result<Vec<Self>> {
        bytes.iter().map(|&byte| byte != 0).collect_or_fail()
    }
}
