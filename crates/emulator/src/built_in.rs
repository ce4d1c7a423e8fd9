//! The operators that every emulator has.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::entry_point::EntryPoint;
use crate::long_tail;

static BY_NAME: LazyLock<HashMap<&str, &EntryPoint>> = LazyLock::new(|| {
    let fused = ascend_ops::for_each_entry_point!(crate::package);
    let core = ascend_ops::for_each_core_entry_point!(crate::package);
    let interpreted = long_tail::entry_points()
        .iter()
        .filter(|it| !it.is_fallback());
    let all = interpreted.chain(core.0).chain(fused.0);
    all.map(|&entry| (entry.name, entry)).collect()
});

pub(crate) fn all() -> impl Iterator<Item = &'static EntryPoint> {
    BY_NAME.values().copied()
}

/// The entry point that has a C function of this name, as either phase.
pub(crate) fn named(function: &str) -> Option<&'static EntryPoint> {
    let name = function.strip_suffix("GetWorkspaceSize");
    BY_NAME.get(name.unwrap_or(function)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This also loads each file, with only what is embedded.
    #[test]
    fn each_function_of_the_long_tail_has_the_prototype_of_its_name() {
        for entry in long_tail::entry_points() {
            let first = named(entry.name).expect(entry.name);
            assert!(first.spec.is_like(&entry.spec), "{entry:?}");
        }
    }

    /// A stand-in that only fails would break the calls for which torch_npu had another road.
    #[test]
    fn each_name_that_torch_npu_would_go_round_has_a_spec() {
        let lines = crate::shipped::TEXT
            .lines()
            .filter(|line| !line.starts_with('#'));
        let probed: Vec<_> = lines.filter_map(|it| it.split_once(" probed")).collect();
        assert!(!probed.is_empty());
        for (name, _) in probed {
            assert!(named(name).is_some(), "{name}");
        }
    }
}
