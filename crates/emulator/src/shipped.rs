//! The aclnn functions that each release of CANN ships, from `shipped.txt`.
//!
//! Clients choose their road by looking names up. So a drop-in exports even those that no spec serves,
//! and they fail by name.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use crate::release::Release;

pub(crate) const TEXT: &str = include_str!("../shipped.txt");
const MARKS: [&str; 3] = ["helper", "probed", "unverified"];

/// An operator, or a helper of one.
pub(crate) struct Shipped {
    pub name: &'static str,
    /// `None` for a helper, which is one C function.
    pub phase_one_name: Option<String>,
    pub since: Release,
    /// The address of the stubs that refuse it, once they are asked for.
    pub stubs: OnceLock<Option<usize>>,
}

impl Shipped {
    /// The first phase, if it has one, and the second.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.phase_one_name
            .as_deref()
            .into_iter()
            .chain([self.name])
    }
}

static BY_NAME: LazyLock<BTreeMap<&str, Shipped>> = LazyLock::new(|| {
    let mut since = Release::V8_1;
    let mut all = BTreeMap::new();
    for line in TEXT.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["#", ..] => {}
            ["since", release] => since = release.parse().expect(line),
            [name, ref marks @ ..] => {
                assert!(marks.iter().all(|mark| MARKS.contains(mark)), "{line}");
                let shipped = Shipped {
                    name,
                    phase_one_name: (!marks.contains(&"helper"))
                        .then(|| format!("{name}GetWorkspaceSize")),
                    since,
                    stubs: OnceLock::new(),
                };
                assert!(all.insert(name, shipped).is_none(), "{name} is there twice");
            }
        }
    }
    all
});

pub(crate) fn all() -> impl Iterator<Item = &'static Shipped> {
    BY_NAME.values()
}

/// The one that has a C function of this name, as either phase.
pub(crate) fn named(function: &str) -> Option<&'static Shipped> {
    let name = function.strip_suffix("GetWorkspaceSize");
    let shipped = BY_NAME.get(name.unwrap_or(function))?;
    shipped
        .functions()
        .any(|known| known == function)
        .then_some(shipped)
}
