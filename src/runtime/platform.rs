//! A chip and a release of CANN, which together decide what an entry point takes.

use std::fmt;

use crate::{Chip, Error, Result};

/// The first two numbers of a CANN release.
type Version = (u8, u8);

/// Counts for a CANN whose release is not known.
const NEWEST: Version = (u8::MAX, 0);

/// What a call runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    /// The chip's family.
    pub chip: Chip,
    cann: Version,
}

impl Platform {
    /// The chip with the newest CANN.
    pub(crate) fn new(chip: Chip) -> Self {
        Self { chip, cann: NEWEST }
    }

    /// The chip with one release of CANN.
    #[inline]
    pub fn with_release(chip: Chip, major: u8, minor: u8) -> Self {
        Self {
            chip,
            cann: (major, minor),
        }
    }

    /// What an NPU counts as. The user can name the family of a chip that is not known, and overrule
    /// the release: one that was built from source may report an older number.
    pub(crate) fn of_npu(soc_name: &str, release: Option<&str>) -> Result<Self> {
        let chip = match Chip::from_soc_name(soc_name) {
            Some(chip) => Some(chip),
            None => variable("ASCEND_OPS_CHIP", "A2, A3, 950, 310P, 310B or 910", family)?,
        };
        let told = variable("ASCEND_OPS_CANN", "a release such as 9.1", version)?;
        Ok(Self {
            chip: chip.unwrap_or(Chip::Unknown),
            cann: told.or(release.and_then(version)).unwrap_or(NEWEST),
        })
    }

    pub(crate) fn knows_release(&self) -> bool {
        self.cann != NEWEST
    }

    #[inline]
    pub(crate) fn is_among(&self, list: &[Platforms]) -> bool {
        list.iter().any(|platforms| platforms.contains(*self))
    }

    /// As [`is_among`](Self::is_among), but a release that is not known could be any.
    #[inline]
    pub(crate) fn may_be_among(&self, list: &[Platforms]) -> bool {
        let has_chip = |platforms: &Platforms| platforms.chip.is_none_or(|chip| chip == self.chip);
        self.is_among(list) || (!self.knows_release() && list.iter().any(has_chip))
    }
}

/// `None` if the variable is not set, or is blank.
fn variable<T>(
    name: &'static str,
    expected: &'static str,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let value = std::env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(None),
        value => parse(value)
            .map(Some)
            .ok_or_else(|| Error::InvalidVariable {
                name,
                value: value.into(),
                expected,
            }),
    }
}

fn family(name: &str) -> Option<Chip> {
    use Chip::{A2, A3, Ascend310B, Ascend310P, Ascend910, Ascend950};
    [A2, A3, Ascend950, Ascend310P, Ascend310B, Ascend910]
        .into_iter()
        .find(|chip| chip.to_string().eq_ignore_ascii_case(name))
}

/// Of a release as CANN reports it: `8.1.RC1`, `9.1.0` or `9.2.0.beta2`.
fn version(release: &str) -> Option<Version> {
    // This beta still has the operators of 9.1.
    if ["9.2.0.beta1", "9.2.0-beta.1"].contains(&release) {
        return Some((9, 1));
    }
    let mut numbers = release.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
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

/// The platforms that a spec names with words such as `950 since 9.0 before 9.2`.
#[derive(Clone, Copy, Debug)]
pub struct Platforms {
    chip: Option<Chip>,
    since: Version,
    before: Version,
}

impl Platforms {
    /// Every chip, with every release.
    pub const ALL: Self = Self {
        chip: None,
        since: (0, 0),
        before: (u8::MAX, u8::MAX),
    };

    /// Only this chip.
    pub const fn on(mut self, chip: Chip) -> Self {
        self.chip = Some(chip);
        self
    }

    /// Only this release and later ones.
    pub const fn since(mut self, major: u8, minor: u8) -> Self {
        self.since = (major, minor);
        self
    }

    /// Only the releases before this one.
    pub const fn before(mut self, major: u8, minor: u8) -> Self {
        self.before = (major, minor);
        self
    }

    #[inline]
    pub(crate) fn contains(&self, platform: Platform) -> bool {
        self.chip.is_none_or(|chip| chip == platform.chip)
            && (self.since..self.before).contains(&platform.cann)
    }

    /// Whether it holds whatever the release is.
    pub(crate) fn spans_releases(&self) -> bool {
        self.since == Self::ALL.since && self.before == Self::ALL.before
    }
}

impl fmt::Display for Platforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chip {
            Some(chip) => write!(f, "{chip}")?,
            None => f.write_str("any chip")?,
        }
        if self.since != Self::ALL.since {
            write!(f, " since {}.{}", self.since.0, self.since.1)?;
        }
        if self.before != Self::ALL.before {
            write!(f, " before {}.{}", self.before.0, self.before.1)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_counts_by_its_first_two_numbers() {
        let range = [Platforms::ALL.since(8, 5).before(9, 2)];
        for (release, expected) in [
            (Some("8.1.RC1"), false),
            (Some("8.3.RC1.alpha002"), false),
            (Some("8.5.0"), true),
            (Some("9.1.0"), true),
            (Some("9.2.0.beta1"), true),
            (Some("9.2.0.beta2"), false),
            (Some("9.10.0"), false),
            (Some("nightly"), false),
            (None, false),
        ] {
            let platform = Platform::of_npu("Ascend910B3", release).unwrap();
            assert_eq!(platform.is_among(&range), expected, "{release:?}");
        }
        assert!(Platform::new(Chip::A2).may_be_among(&range));
        assert!(!Platform::new(Chip::A2).may_be_among(&[range[0].on(Chip::A3)]));
        assert!(!Platform::with_release(Chip::A2, 9, 2).may_be_among(&range));
        assert!(Platform::new(Chip::A2).is_among(&[Platforms::ALL.since(9, 2)]));
    }
}
