//! From the text of a file to its specs. The file is one operator, a family, or functions to emulate.

use std::path::Path;

use crate::check::{emulated, ensure_small, from_tree};
use crate::error::{Checked, Error};
use crate::model::Spec;
use crate::yaml::{self, Node};
use crate::{extends, family};

/// Parses and checks the spec of one operator. Its `backward` is resolved by [`link`](crate::link).
pub fn parse(file: &Path, source: &str) -> Result<Spec, Error> {
    let spec = tree_of(source).and_then(|root| operator(file, source, &root));
    spec.map_err(|fault| fault.in_file(file))
}

/// Parses and checks the text of a file: one spec, each form of a family, or each function under `emulate`.
pub fn parse_file(file: &Path, source: &str) -> Result<Vec<Spec>, Error> {
    specs(file, source).map_err(|fault| fault.in_file(file))
}

fn tree_of(source: &str) -> Checked<Node> {
    ensure_small(source.len() as u64)?;
    yaml::parse(source)
}

fn specs(file: &Path, source: &str) -> Checked<Vec<Spec>> {
    let root = tree_of(source)?;
    let fields = root.any_fields()?;
    if fields.get("emulate").is_some() {
        emulated::specs(file, &root)
    } else if let Some(block) = fields.get("elementwise") {
        family::specs(file, &root, block)
    } else {
        Ok(vec![operator(file, source, &root)?])
    }
}

/// `root` is what `source` parses to. It may extend another spec.
fn operator(file: &Path, source: &str, root: &Node) -> Checked<Spec> {
    match extends::expand(file, root)? {
        Some((root, source)) => from_tree(file, &source, &root),
        None => from_tree(file, source, root),
    }
}
