//! The operators that are compiled in.

use crate::entry_point::EntryPoint;

pub(crate) fn entry_points() -> impl Iterator<Item = &'static EntryPoint> {
    let fused = ascend_ops::for_each_entry_point!(crate::package);
    let core = ascend_ops::for_each_core_entry_point!(crate::package);
    fused.0.iter().chain(core.0).copied()
}
