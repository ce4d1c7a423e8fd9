//! The chip and the release of CANN that an NPU counts as, and what the environment asks of it.

pub(crate) use ascend_ops_spec::model::Platform;
use ascend_ops_spec::model::{CHIPS, Version};

use crate::op::Composition;
use crate::{Chip, Error, Result};

/// The user can name the family of a chip that is not known, and overrule the release: one that was
/// built from source may report an older number.
pub(crate) fn of_npu(soc_name: &str, release: Option<&str>) -> Result<Platform> {
    let chip = match Chip::from_soc_name(soc_name) {
        Some(chip) => Some(chip),
        None => variable("ASCEND_OPS_CHIP", "A2, A3, 950, 310P, 310B or 910", family)?,
    };
    let chip = chip.unwrap_or(Chip::Unknown);
    let told = variable("ASCEND_OPS_CANN", "a release such as 9.1", version)?;
    Ok(match told.or(release.and_then(version)) {
        Some((major, minor)) => Platform::with_release(chip, major, minor),
        None => Platform::new(chip),
    })
}

pub(crate) fn composition() -> Result<Composition> {
    let parse = |word: &str| match word.to_ascii_lowercase().as_str() {
        "never" => Some(Composition::Never),
        "missing" => Some(Composition::Missing),
        "always" => Some(Composition::Always),
        _ => None,
    };
    Ok(variable("ASCEND_OPS_COMPOSE", "never, missing or always", parse)?.unwrap_or_default())
}

pub(crate) fn reuses_executors() -> Result<bool> {
    let parse = |word: &str| match word.to_ascii_lowercase().as_str() {
        "reuse" => Some(true),
        "fresh" => Some(false),
        _ => None,
    };
    Ok(variable("ASCEND_OPS_EXECUTORS", "reuse or fresh", parse)?.unwrap_or(true))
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
    let known = CHIPS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    known.map(|(_, chip)| *chip)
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

#[cfg(test)]
mod tests {
    use ascend_ops_spec::model::Platforms;

    use super::*;

    #[test]
    fn a_release_counts_by_its_first_two_numbers() {
        let range = [Platforms {
            chip: None,
            since: Some((8, 5)),
            before: Some((9, 2)),
        }];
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
            let platform = of_npu("Ascend910B3", release).unwrap();
            assert_eq!(platform.is_among(&range), expected, "{release:?}");
        }
        assert!(Platform::new(Chip::A2).may_be_among(&range));
        let on_a3 = Platforms {
            chip: Some(Chip::A3),
            ..range[0]
        };
        assert!(!Platform::new(Chip::A2).may_be_among(&[on_a3]));
        assert!(!Platform::with_release(Chip::A2, 9, 2).may_be_among(&range));
        let newest = Platforms {
            since: Some((9, 2)),
            ..Platforms::default()
        };
        assert!(Platform::new(Chip::A2).is_among(&[newest]));
    }
}
