//! Reads the keys that name a function in Rust or in Python.

use super::lookup::find;
use super::scope::identifier;
use crate::error::Checked;
use crate::model::{Function, FunctionBody, Kind, Python, Scope};
use crate::yaml::{Key, Node};

/// `path`, or `{function: path, transposed: [argument]}`.
pub(super) fn cpu_kernel(node: &Node, scope: &mut Scope) -> Checked<String> {
    if !node.is_map() {
        return rust_path(node);
    }
    let fields = node.fields(&["function", "transposed"])?;
    for node in fields.list("transposed")? {
        let position = find(scope, node.text()?, node.at, |param| {
            param.holds_tensors() && !param.mutated && !param.strided
        })?;
        scope.params[position].transposed = true;
    }
    rust_path(fields.require("function")?)
}

/// A Rust path, `file.py:function` or a Python expression.
pub(super) fn reference_function(node: &Node) -> Checked<String> {
    let text = node.text()?.trim();
    match Python::parse(text) {
        Some(_) => Ok(text.to_owned()),
        None => rust_path(node).map_err(|_| {
            node.at.fault(format!(
                "expected `file.py:function`, or else the path of a Rust function, such as \
                 `crate::reference::forward`, found `{text}`"
            ))
        }),
    }
}

pub(super) fn rust_path(node: &Node) -> Checked<String> {
    let path = node.text()?;
    let is_name = |part: &str| {
        let part = part.trim();
        let part = part.strip_prefix("r#").unwrap_or(part);
        part.trim_start_matches('_')
            .starts_with(char::is_alphanumeric)
            && !part.starts_with(char::is_numeric)
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    if path
        .strip_prefix("::")
        .unwrap_or(path)
        .split("::")
        .all(is_name)
    {
        return Ok(path.to_owned());
    }
    Err(node.at.fault(format!(
        "expected the path of a Rust function, such as `crate::reference::forward`, found `{path}`"
    )))
}

/// An entry under `functions`.
pub(super) fn named_function(key: &Key, node: &Node) -> Checked<Function> {
    const KINDS: &[(&str, Kind)] = &[
        ("int", Kind::Int),
        ("float", Kind::Float),
        ("bool", Kind::Bool),
        ("int[]", Kind::Ints),
        ("values", Kind::Tensor),
    ];
    let fields = node.fields(&["rust", "takes", "gives"])?;
    let takes = fields
        .list("takes")?
        .iter()
        .map(|node| node.choice(KINDS))
        .collect::<Checked<Vec<_>>>()?;
    Ok(Function {
        name: identifier(&key.name, key.at)?,
        reads_values: takes.contains(&Kind::Tensor),
        takes,
        gives: fields.require("gives")?.choice(&KINDS[..4])?,
        body: FunctionBody::Named(rust_path(fields.require("rust")?)?),
    })
}
