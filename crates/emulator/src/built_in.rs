//! The operators that are compiled in.

use crate::aten;
use crate::entry_point::EntryPoint;

pub(crate) fn entry_points() -> impl Iterator<Item = &'static EntryPoint> {
    let from_specs = ascend_ops::for_each_entry_point!(crate::package);
    from_specs.0.iter().chain(aten::ENTRIES).copied()
}
