//! Reads the spec of one operator, key by key.

use std::path::Path;

use super::functions::{cpu_kernel, named_function, rust_path};
use super::scope::{self, Level, dimension, identifier};
use super::types::Names;
use super::{arguments, backward, bounded, elementwise, entry, inverse, outputs, samples, split};
use crate::error::Checked;
use crate::model::{Kind, Spec, Type};
use crate::yaml::{Fields, Node};

const KEYS: &[&str] = &[
    "format",
    "name",
    "overload",
    "rust",
    "doc",
    "imported",
    "functions",
    "types",
    "args",
    "keywords",
    "lacks",
    "let",
    "require",
    "outputs",
    "idle",
    "split",
    "split_together",
    "reference",
    "cpu",
    "composed",
    "backward",
    "derivative",
    "aclnn",
    "samples",
    // A file that has it is a family, and never comes here.
    "elementwise",
    // Nor does one that has this.
    "emulate",
    // These are expanded first.
    "extends",
    "renames",
];

/// `root` is what `source` parses to, but for the places of its nodes.
pub(crate) fn from_tree(file: &Path, source: &str, root: &Node) -> Checked<Spec> {
    let format = super::format(root)?;
    let fields = root.fields(KEYS)?;
    let mut functions = crate::builtins::functions();
    for (key, node) in fields.map("functions")? {
        // In front, so that a built-in added later never changes what a stored spec means.
        functions.insert(0, named_function(key, node)?);
    }
    let mut names = Names {
        types: Default::default(),
        functions: &functions,
    };
    let types = fields.map("types")?;
    let params = arguments::params(&fields)?;
    let mut scope = scope::scope(&fields, types, params, Level::Public, &mut names)?;
    let cpu = fields.read("cpu", |node| cpu_kernel(node, &mut scope))?;
    for param in &scope.params {
        if let Some(per) = &param.per {
            dimension(per, param.at, &scope)?;
        }
    }

    let name_node = fields.require("name")?;
    let name = name_node.text()?;
    // PyTorch's private operators start with `_`.
    identifier(name.trim_start_matches('_'), name_node.at)?;
    let word = |node: &Node| identifier(node.text()?, node.at);
    let overload = fields.read("overload", word)?.unwrap_or_default();
    let module = fields.read("rust", word)?;
    let module = module.unwrap_or_else(|| default_module(name, &overload));
    let mut spec = Spec {
        file: file.to_owned(),
        source: source.to_owned(),
        format,
        name: name.to_owned(),
        name_at: name_node.at,
        module: module.to_lowercase(),
        overload,
        doc: fields.require("doc")?.text()?.trim().to_owned(),
        imported: fields.flag("imported")?,
        outputs: outputs::outputs(&fields, &scope, &names)?,
        samples: fields
            .read("samples", |node| samples::samples(node, &scope, &names))?
            .unwrap_or_default(),
        functions: functions[..fields.map("functions")?.len()].to_vec(),
        scope,
        cpu,
        composed: fields.read("composed", rust_path)?,
        derivative: fields.text("derivative")?,
        ..Spec::default()
    };
    outputs::finish(&fields, &mut spec, &names)?;
    spec.reference = fields.read("reference", |node| {
        elementwise::reference(node, &mut spec, &names)
    })?;
    spec.idle = fields.read("idle", |node| names.read_metadata(node, Kind::Bool, &spec))?;
    split::read(&fields, &mut spec, &names)?;
    bounded::check_operator(&fields, &spec)?;
    spec.backward = fields.read("backward", |node| backward::backward(node, &spec))?;
    read_entry_points(&fields, &mut spec, names)?;
    if spec.entries.is_empty() && spec.reference.is_none() {
        let message = "expected an entry point under `aclnn`, or a `reference`";
        return Err(root.at.fault(message));
    }
    Ok(spec)
}

/// The Rust module of a spec that names none.
fn default_module(name: &str, overload: &str) -> String {
    let stem = name
        .strip_prefix("npu_")
        .filter(|stem| stem.starts_with(char::is_alphabetic))
        .unwrap_or(name);
    if overload.is_empty() {
        stem.to_owned()
    } else {
        format!("{stem}_{overload}")
    }
}

/// They may name the outputs too.
fn read_entry_points(fields: &Fields<'_>, spec: &mut Spec, mut names: Names<'_>) -> Checked<()> {
    for output in &spec.outputs {
        let ty = Type {
            kind: output.kind(),
            optional: output.may_be_absent(),
        };
        names.types.insert(output.name.clone(), ty);
    }
    for node in fields.list("aclnn")? {
        let mut entry = entry::entry(node, spec, &names)?;
        let mut faults = inverse::invert(&mut entry, spec, node)?;
        faults.extend(entry::unguarded_elements(&entry, spec));
        for fault in faults {
            if spec.format > 1 {
                return Err(fault);
            }
            spec.warnings.push((fault.at, fault.message));
        }
        spec.entries.push(entry);
    }
    Ok(())
}
