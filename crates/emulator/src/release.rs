//! The CANN releases that are emulated.

use std::ffi::CStr;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A CANN release. It decides which symbols exist, what they accept and which version is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Release {
    /// CANN 8.1.RC1.
    V8_1,
    /// CANN 8.5.
    V8_5,
    /// CANN 9.0.
    V9_0,
    /// CANN 9.1.
    V9_1,
    /// CANN 9.2.
    #[default]
    V9_2,
}

impl Release {
    /// Every release that can be played, oldest first.
    pub const ALL: &[Self] = &[Self::V8_1, Self::V8_5, Self::V9_0, Self::V9_1, Self::V9_2];

    /// The first of these that has what came with `version`, such as `8.3.RC1`.
    /// The latest stands for every later one too.
    pub(crate) fn first_after(version: &str) -> Self {
        let wanted = major_and_minor(version);
        let mut releases = Self::ALL.iter().copied();
        releases
            .find(|release| wanted <= release.numbers())
            .unwrap_or_default()
    }

    /// The major and the minor version.
    pub(crate) fn numbers(self) -> [u32; 2] {
        match self {
            Self::V8_1 => [8, 1],
            Self::V8_5 => [8, 5],
            Self::V9_0 => [9, 0],
            Self::V9_1 => [9, 1],
            Self::V9_2 => [9, 2],
        }
    }

    pub(crate) fn version(self) -> &'static CStr {
        match self {
            Self::V8_1 => c"8.1.RC1",
            Self::V8_5 => c"8.5.0",
            Self::V9_0 => c"9.0.0",
            Self::V9_1 => c"9.1.0",
            Self::V9_2 => c"9.2.0",
        }
    }
}

fn major_and_minor(version: &str) -> [u32; 2] {
    let mut parts = version.split('.');
    std::array::from_fn(|_| parts.next().and_then(|part| part.parse().ok()).unwrap_or(0))
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor] = self.numbers();
        write!(f, "{major}.{minor}")
    }
}

/// Takes `9.2`, or a full version of it such as `9.2.1` or `8.1.RC1`.
impl FromStr for Release {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let names = |release: &Self| {
            let rest = text.trim().strip_prefix(&release.to_string());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let found = Self::ALL.iter().copied().find(names);
        found.ok_or_else(|| Error::UnknownRelease(text.into()))
    }
}
