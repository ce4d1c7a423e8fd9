//! Families of Ascend chips.

use std::fmt;

/// A family of Ascend chips, whose members have the same operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Chip {
    /// Atlas A2: `Ascend910B1` to `Ascend910B4`.
    A2,
    /// Atlas A3: `Ascend910_93…`.
    A3,
    /// `Ascend950…`.
    Ascend950,
    /// The Atlas inference series: `Ascend310P…`.
    Ascend310P,
    /// Atlas 200I and 500 A2: `Ascend310B…`.
    Ascend310B,
    /// The first generation of 910, which includes `Ascend910B` with no digit.
    Ascend910,
    /// An NPU whose SoC name this library does not know. `ASCEND_OPS_CHIP` can give it a family.
    Unknown,
}

impl Chip {
    /// The family of a SoC name such as `Ascend910B3`, in any letter case.
    pub fn from_soc_name(name: &str) -> Option<Self> {
        let lowercase = name.trim().to_ascii_lowercase();
        match lowercase.strip_prefix("ascend")?.as_bytes() {
            [b'9', b'1', b'0', b'b', b'0'..=b'9', ..] => Some(Self::A2),
            model if model.starts_with(b"910_93") => Some(Self::A3),
            model if model.starts_with(b"950") => Some(Self::Ascend950),
            model if model.starts_with(b"310p") => Some(Self::Ascend310P),
            model if model.starts_with(b"310b") => Some(Self::Ascend310B),
            b"910a" | b"910b" | b"910proa" | b"910prob" | b"910premiuma" => Some(Self::Ascend910),
            _ => None,
        }
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::A2 => "A2",
            Self::A3 => "A3",
            Self::Ascend950 => "950",
            Self::Ascend310P => "310P",
            Self::Ascend310B => "310B",
            Self::Ascend910 => "910",
            Self::Unknown => "unknown",
        })
    }
}
