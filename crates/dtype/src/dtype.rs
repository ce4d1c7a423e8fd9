//! The element types that a tensor can have.

use std::fmt;

use crate::table::DTYPES;
use crate::{Class, Info, Torch};

macro_rules! declare {
    ($($(#[$doc:meta])* $variant:ident = $row:expr;)*) => {
        /// The type of a tensor's elements. `ascend_ops::DType` has the same variants.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum DType {
            $($(#[$doc])* $variant,)*
        }

        impl DType {
            /// Every dtype.
            pub const ALL: &[DType] = &[$(Self::$variant),*];

            /// The name of its variant, for generated code.
            pub const fn variant(self) -> &'static str {
                match self { $(Self::$variant => stringify!($variant),)* }
            }
        }
    };
}

crate::for_all_dtypes!(declare);

/// What a launch reads of the table, packed into a few cache lines.
struct Columns {
    bits: [u8; DTYPES.len()],
    acl: [u8; DTYPES.len()],
    by_acl: [Option<DType>; 64],
    by_torch: [Option<DType>; 64],
}

const COLUMNS: &Columns = &{
    let mut columns = Columns {
        bits: [0; _],
        acl: [0; _],
        by_acl: [None; _],
        by_torch: [None; _],
    };
    let mut index = 0;
    while index < DTYPES.len() {
        let dtype = DType::ALL[index];
        let acl = dtype.info().acl.expect("CANN has every dtype").code;
        columns.bits[index] = dtype.info().bits;
        columns.acl[index] = acl as u8;
        columns.by_acl[acl as usize] = Some(dtype);
        columns.by_torch[dtype.torch().code as usize] = Some(dtype);
        index += 1;
    }
    columns
};

#[inline]
const fn look_up(column: &[Option<DType>], code: i32) -> Option<DType> {
    if (code as usize) < column.len() {
        column[code as usize]
    } else {
        None
    }
}

impl DType {
    /// Its row of the table.
    #[inline]
    pub const fn info(self) -> &'static Info {
        &DTYPES[self as usize]
    }

    /// The name that it prints as, and that specs use.
    pub const fn name(self) -> &'static str {
        self.info().name
    }

    /// The dtype with exactly this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::find(|info| info.name == name)
    }

    /// The dtype that a user means: by our name, PyTorch's, safetensors' or an alias, in any case.
    pub fn from_any_name(name: &str) -> Option<Self> {
        let lowercase = name.trim().to_ascii_lowercase();
        let bare = lowercase.strip_prefix("torch.").unwrap_or(&lowercase);
        Self::find(|info| {
            info.name == bare
                || info.aliases.contains(&bare)
                || info.torch.is_some_and(|torch| torch.name == bare)
                || (info.safetensors).is_some_and(|name| name.eq_ignore_ascii_case(bare))
        })
    }

    /// The first dtype whose row passes `test`.
    pub fn find(test: impl Fn(&Info) -> bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|dtype| test(dtype.info()))
    }

    /// The width of one element.
    #[inline]
    pub const fn bits(self) -> usize {
        COLUMNS.bits[self as usize] as usize
    }

    /// The kind of number.
    #[inline]
    pub const fn class(self) -> Class {
        self.info().class
    }

    /// Whether it is a real floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.class(), Class::Float)
    }

    /// Whether it is an integer type, which `bool` is not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    /// Whether it is a complex type.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self.class(), Class::Complex)
    }

    /// Its `aclDataType`.
    #[inline]
    pub const fn to_acl(self) -> i32 {
        COLUMNS.acl[self as usize] as i32
    }

    /// The dtype with this `aclDataType`.
    #[inline]
    pub const fn from_acl(code: i32) -> Option<Self> {
        look_up(&COLUMNS.by_acl, code)
    }

    /// What PyTorch calls it. For int4 that is `quint4x2`, which serves as a name only.
    #[inline]
    pub const fn torch(self) -> Torch {
        self.info().torch.expect("PyTorch names every dtype")
    }

    /// The dtype with this `c10::ScalarType`.
    #[inline]
    pub const fn from_torch(code: i32) -> Option<Self> {
        look_up(&COLUMNS.by_torch, code)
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
    pub const fn count_in(self, bytes: usize) -> usize {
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
