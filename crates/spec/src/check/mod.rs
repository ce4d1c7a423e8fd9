//! From a YAML tree to a checked [`Spec`](crate::model::Spec). Most files here read one key.

mod arguments;
mod backward;
mod binding;
mod bounded;
mod dtypes;
mod elementwise;
pub(crate) mod emulated;
mod entry;
mod functions;
mod inherited;
mod inverse;
mod link;
mod lookup;
mod operator;
mod outputs;
mod platforms;
mod samples;
mod schedule;
mod scope;
mod split;
mod types;

pub use link::link;
pub(crate) use operator::from_tree;

use crate::error::{Checked, Location};
use crate::yaml::Node;

/// The newest version of the language. A spec that names none has the first.
const FORMAT: u32 = 2;
/// Some 200 times the largest spec of ours.
const MAX_BYTES: u64 = 1 << 20;

pub(crate) fn ensure_small(bytes: u64) -> Checked<()> {
    if bytes > MAX_BYTES {
        return Err(Location { line: 1, column: 1 }.fault("expected a spec of at most 1 MiB"));
    }
    Ok(())
}

/// The version that a file is written in. It is read before any other key, since a later format may
/// have other keys.
pub(crate) fn format(root: &Node) -> Checked<u32> {
    let Some((_, node)) = root.map()?.iter().find(|(key, _)| key.name == "format") else {
        return Ok(1);
    };
    match node.parsed("a version number")? {
        format @ 1..=FORMAT => Ok(format),
        _ => Err(node.at.fault(format!(
            "expected format 1 or {FORMAT}; a later one needs a later ascend-ops"
        ))),
    }
}
