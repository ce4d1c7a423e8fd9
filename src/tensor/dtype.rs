//! Element types.

use std::fmt;
use std::str::FromStr;

use ascend_ops_dtype as leaf;
use half::{bf16, f16};

use super::CollectFallibly;
use crate::{Error, sys};

macro_rules! declare {
    ($($(#[$doc:meta])* $variant:ident = $row:expr;)*) => {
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

            /// The same dtype, as the crates below this one have it.
            #[doc(hidden)]
            #[inline]
            pub const fn to_leaf(self) -> leaf::DType {
                match self { $(Self::$variant => leaf::DType::$variant,)* }
            }

            #[doc(hidden)]
            #[inline]
            pub const fn from_leaf(dtype: leaf::DType) -> Self {
                match dtype { $(leaf::DType::$variant => Self::$variant,)* }
            }
        }
    };
}

leaf::for_all_dtypes!(declare);

impl DType {
    /// The width of one element.
    #[inline]
    pub const fn bits(self) -> usize {
        self.to_leaf().bits()
    }

    /// The name that it prints as.
    pub const fn name(self) -> &'static str {
        self.to_leaf().name()
    }

    /// CANN's code for it.
    #[inline]
    pub const fn to_acl(self) -> sys::aclDataType {
        self.to_leaf().to_acl()
    }

    /// The dtype with this code of CANN's, if there is one.
    #[inline]
    pub const fn from_acl(code: sys::aclDataType) -> Option<Self> {
        match leaf::DType::from_acl(code) {
            Some(dtype) => Some(Self::from_leaf(dtype)),
            None => None,
        }
    }

    /// Whether it is a real floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.to_leaf().is_float()
    }

    #[inline]
    pub(crate) const fn is_complex(self) -> bool {
        self.to_leaf().is_complex()
    }

    /// The bytes that `count` packed elements take, or `usize::MAX` if that overflows.
    #[inline]
    pub const fn bytes_for(self, count: usize) -> usize {
        self.to_leaf().bytes_for(count)
    }

    /// How many whole elements fit in `bytes`.
    #[inline]
    pub(crate) const fn count_in(self, bytes: usize) -> usize {
        self.to_leaf().count_in(bytes)
    }

    /// The value of element `index` of packed `bytes`; of a complex number, the real part.
    ///
    /// # Panics
    ///
    /// If `bytes` does not hold that element.
    #[inline]
    pub fn decode(self, bytes: &[u8], index: usize) -> f64 {
        self.to_leaf().decode(bytes, index)
    }

    /// Stores `value` as element `index` of packed `bytes`, rounding once, with ties to even.
    ///
    /// Integers and 8-bit floats saturate, and NaN becomes 0 in an integer.
    ///
    /// # Panics
    ///
    /// If `bytes` does not hold that element.
    #[inline]
    pub fn encode(self, value: f64, bytes: &mut [u8], index: usize) {
        self.to_leaf().encode(value, bytes, index);
    }
}

#[doc(hidden)]
impl From<leaf::DType> for DType {
    #[inline]
    fn from(dtype: leaf::DType) -> Self {
        Self::from_leaf(dtype)
    }
}

#[doc(hidden)]
impl From<DType> for leaf::DType {
    #[inline]
    fn from(dtype: DType) -> Self {
        dtype.to_leaf()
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
        let dtype = leaf::DType::from_any_name(name).map(Self::from_leaf);
        dtype.ok_or_else(|| Error::UnknownDType { name: name.into() })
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
