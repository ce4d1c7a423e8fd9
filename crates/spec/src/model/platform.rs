//! Chips, releases of CANN, and the sets of them that a spec can name.

use std::fmt;

use super::Chip;

pub const CHIPS: &[(&str, Chip)] = &[
    ("A2", Chip::A2),
    ("A3", Chip::A3),
    ("950", Chip::Ascend950),
    ("310P", Chip::Ascend310P),
    ("310B", Chip::Ascend310B),
    ("910", Chip::Ascend910),
];

/// The chips that a spec can name, and any other.
pub const ANY_CHIP: [Chip; CHIPS.len() + 1] = {
    let mut chips = [Chip::Unknown; CHIPS.len() + 1];
    let mut index = 0;
    while index < CHIPS.len() {
        chips[index] = CHIPS[index].1;
        index += 1;
    }
    chips
};

/// The first two numbers of a CANN release.
pub type Version = (u8, u8);

/// Counts for a CANN whose release is not known.
const NEWEST: Version = (u8::MAX, 0);

/// What a call runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    pub chip: Chip,
    pub cann: Version,
}

impl Platform {
    /// The chip with the newest CANN.
    pub fn new(chip: Chip) -> Self {
        Self { chip, cann: NEWEST }
    }

    #[inline]
    pub fn with_release(chip: Chip, major: u8, minor: u8) -> Self {
        Self {
            chip,
            cann: (major, minor),
        }
    }

    #[inline]
    pub fn knows_release(&self) -> bool {
        self.cann != NEWEST
    }

    #[inline]
    pub fn is_among(&self, list: &[Platforms]) -> bool {
        list.iter().any(|platforms| platforms.contains(*self))
    }

    /// As [`is_among`](Self::is_among), but a release that is not known could be any.
    #[inline]
    pub fn may_be_among(&self, list: &[Platforms]) -> bool {
        let has_chip = |platforms: &Platforms| platforms.chip.is_none_or(|chip| chip == self.chip);
        self.is_among(list) || (!self.knows_release() && list.iter().any(has_chip))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {}", self.chip)?;
        if self.knows_release() {
            write!(f, " with CANN {}.{}", self.cann.0, self.cann.1)?;
        }
        Ok(())
    }
}

/// A chip, a range of releases, or both, as in `950 since 9.0 before 9.2`. The default is all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Platforms {
    pub chip: Option<Chip>,
    pub since: Option<Version>,
    pub before: Option<Version>,
}

impl Platforms {
    #[inline]
    pub fn is_all(&self) -> bool {
        self.chip.is_none() && self.spans_releases()
    }

    /// Whether it holds whatever the release is.
    #[inline]
    pub fn spans_releases(&self) -> bool {
        self.since.is_none() && self.before.is_none()
    }

    #[inline]
    pub fn contains(&self, platform: Platform) -> bool {
        self.chip.is_none_or(|chip| chip == platform.chip)
            && self.since.is_none_or(|since| since <= platform.cann)
            && self.before.is_none_or(|before| platform.cann < before)
    }
}

impl fmt::Display for Platforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chip {
            Some(chip) => write!(f, "{chip}")?,
            None => f.write_str("any chip")?,
        }
        for (word, bound) in [("since", self.since), ("before", self.before)] {
            if let Some((major, minor)) = bound {
                write!(f, " {word} {major}.{minor}")?;
            }
        }
        Ok(())
    }
}
