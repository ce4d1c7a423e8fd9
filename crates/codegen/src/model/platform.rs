//! Chips, releases of CANN, and the sets of them that a spec can name.

use std::fmt;

/// Named like the variants of `ascend_ops::Chip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    A2,
    A3,
    Ascend950,
    Ascend310P,
    Ascend310B,
    Ascend910,
    /// No spec can name it: it stands for the chips to come.
    Unknown,
}

pub const CHIPS: &[(&str, Chip)] = &[
    ("A2", Chip::A2),
    ("A3", Chip::A3),
    ("950", Chip::Ascend950),
    ("310P", Chip::Ascend310P),
    ("310B", Chip::Ascend310B),
    ("910", Chip::Ascend910),
];

/// The first two numbers of a CANN release.
pub type Version = (u8, u8);

/// A chip, a range of releases, or both, as in `950 since 9.0 before 9.2`. The default is all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Platforms {
    pub chip: Option<Chip>,
    pub since: Option<Version>,
    pub before: Option<Version>,
}

impl Platforms {
    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Platforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chip = CHIPS.iter().find(|(_, chip)| Some(*chip) == self.chip);
        let mut words: Vec<String> = chip.iter().map(|(name, _)| name.to_string()).collect();
        for (word, bound) in [("since", self.since), ("before", self.before)] {
            words.extend(bound.map(|(major, minor)| format!("{word} {major}.{minor}")));
        }
        if words.is_empty() {
            return f.write_str("any chip");
        }
        f.write_str(&words.join(" "))
    }
}
