//! From YAML to a checked [`Spec`].

mod backward;
mod binding;
mod bounded;
mod dtypes;
mod elementwise;
pub(crate) mod emulated;
mod entry;
mod inherited;
mod inverse;
mod outputs;
mod platforms;
mod samples;
mod schedule;
mod scope;
mod split;
mod types;

use std::path::Path;

use self::scope::{Level, declared, dimension, identifier, type_word};
use self::types::{Names, constant};
use crate::Error;
use crate::error::{At, Checked};
use crate::model::{
    Function, FunctionBody, Kind, Literal, Param, Python, Samples, Scope, Spec, Type,
};
use crate::syntax::expression;
use crate::yaml::{self, Fields, Key, Node};

/// The newest version of the language. A spec that names none has the first.
const FORMAT: u32 = 2;
/// Some 200 times the largest spec of ours.
const MAX_BYTES: u64 = 1 << 20;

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

pub(crate) const ARGUMENT_KEYS: &[&str] = &["is", "doc", "per", "strided", "mixed"];

const TYPES: &[(&str, Kind)] = &[
    ("tensor", Kind::Tensor),
    ("tensor[]", Kind::Tensors),
    ("int", Kind::Int),
    ("size", Kind::Int),
    ("float", Kind::Float),
    ("bool", Kind::Bool),
    ("scalar", Kind::Scalar),
    ("str", Kind::Str),
    ("dtype", Kind::DType),
    ("int[]", Kind::Ints),
    ("size[]", Kind::Ints),
    ("float[]", Kind::Floats),
    ("bool[]", Kind::Bools),
    ("scalar[]", Kind::Scalars),
];

/// Parses and checks one spec. Its `backward` is linked by [`link`].
pub fn parse(file: &Path, source: &str) -> Result<Spec, Error> {
    spec(file, source).map_err(|fault| fault.in_file(file))
}

/// Checks what specs say about one another.
pub fn link(specs: &mut [Spec]) -> Result<(), Error> {
    let mut taken = std::collections::BTreeMap::new();
    for spec in specs.iter() {
        for name in [
            format!("operator `{}`", spec.id()),
            format!("Rust module `{}`", spec.module),
        ] {
            if let Some(other) = taken.insert(name.clone(), &spec.file) {
                let message = format!(
                    "expected a new name, but {} has the {name} too",
                    other.display()
                );
                return Err(spec.name_at.fault(message).in_file(&spec.file));
            }
        }
    }
    entry::ensure_one_prototype(specs)?;
    for index in 0..specs.len() {
        let spec = &specs[index];
        let linked = spec
            .backward
            .as_ref()
            .map(|written| backward::link(written, spec, specs))
            .transpose();
        specs[index].backward = linked.map_err(|fault| fault.in_file(&spec.file))?;
    }
    Ok(())
}

pub(crate) fn ensure_small(bytes: u64) -> Checked<()> {
    if bytes > MAX_BYTES {
        return Err(At { line: 1, column: 1 }.fault("expected a spec of at most 1 MiB"));
    }
    Ok(())
}

fn spec(file: &Path, source: &str) -> Checked<Spec> {
    ensure_small(source.len() as u64)?;
    from_file(file, source, &yaml::parse(source)?)
}

/// `root` is what `source` parses to. It may extend another spec.
pub(crate) fn from_file(file: &Path, source: &str, root: &Node) -> Checked<Spec> {
    match crate::extends::expand(file, root)? {
        Some((root, source)) => from_tree(file, &source, &root),
        None => from_tree(file, source, root),
    }
}

pub(crate) fn format(root: &Node) -> Checked<u32> {
    Ok(
        match root.map()?.iter().find(|(key, _)| key.name == "format") {
            None => 1,
            Some((_, node)) => match node.parsed("a version number")? {
                format @ 1..=FORMAT => format,
                _ => {
                    return Err(node.at.fault(format!(
                        "expected format 1 or {FORMAT}; a later one needs a later ascend-ops"
                    )));
                }
            },
        },
    )
}

/// `root` is what `source` parses to, but for the places of its nodes.
pub(crate) fn from_tree(file: &Path, source: &str, root: &Node) -> Checked<Spec> {
    // Before the keys are looked at: a later format may have others.
    let format = format(root)?;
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
    let mut scope = scope::scope(&fields, types, params(&fields)?, Level::Public, &mut names)?;
    let cpu = fields.read("cpu", |node| cpu_kernel(node, &mut scope))?;
    for param in &scope.params {
        param
            .per
            .as_ref()
            .map(|per| dimension(per, param.at, &scope))
            .transpose()?;
    }

    let name_node = fields.require("name")?;
    let word = |node: &Node| identifier(node.text()?, node.at);
    // PyTorch's private operators start with `_`.
    let name = name_node.text()?.to_owned();
    identifier(name.trim_start_matches('_'), name_node.at)?;
    let overload = fields.read("overload", word)?.unwrap_or_default();
    let stem = name
        .strip_prefix("npu_")
        .filter(|stem| stem.starts_with(char::is_alphabetic))
        .unwrap_or(&name);
    let module = if overload.is_empty() {
        stem.to_owned()
    } else {
        format!("{stem}_{overload}")
    };
    let mut spec = Spec {
        file: file.to_owned(),
        source: source.to_owned(),
        format,
        warnings: vec![],
        name_at: name_node.at,
        module: fields.read("rust", word)?.unwrap_or(module).to_lowercase(),
        name,
        overload,
        doc: fields.require("doc")?.text()?.trim().to_owned(),
        imported: fields.flag("imported")?,
        outputs: outputs::outputs(&fields, &scope, &names)?,
        int_outputs: vec![],
        samples: fields
            .read("samples", |node| samples::samples(node, &scope, &names))?
            .unwrap_or_else(Samples::default),
        functions: functions[..fields.map("functions")?.len()].to_vec(),
        scope,
        idle: None,
        split: vec![],
        split_together: vec![],
        entries: vec![],
        reference: None,
        elementwise: None,
        cpu,
        composed: fields.read("composed", rust_path)?,
        backward: None,
        derivative: fields.text("derivative")?,
        emulated: None,
    };
    outputs::finish(&fields, &mut spec, &names)?;
    spec.reference = fields.read("reference", |node| {
        elementwise::reference(node, &mut spec, &names)
    })?;
    spec.idle = fields.read("idle", |node| {
        binding::from_metadata(names.check_as(&expression(node)?, Kind::Bool)?, &spec)
    })?;
    split::read(&fields, &mut spec, &names)?;
    bounded::check_operator(&fields, &spec)?;
    spec.backward = fields.read("backward", |node| backward::backward(node, &spec))?;
    for output in &spec.outputs {
        names.types.insert(
            output.name.clone(),
            Type {
                kind: output.kind(),
                optional: output.may_be_absent(),
            },
        );
    }
    for node in fields.list("aclnn")? {
        let mut entry = entry::entry(node, &spec, &names)?;
        let mut faults = inverse::invert(&mut entry, &spec, node)?;
        faults.extend(entry::unguarded_elements(&entry, &spec));
        for fault in faults {
            if spec.format > 1 {
                return Err(fault);
            }
            spec.warnings.push((fault.at, fault.message));
        }
        spec.entries.push(entry);
    }
    if spec.entries.is_empty() && spec.reference.is_none() {
        return Err(root
            .at
            .fault("expected an entry point under `aclnn`, or a `reference`"));
    }
    Ok(spec)
}

fn params(fields: &Fields<'_>) -> Checked<Vec<Param>> {
    let positional = fields
        .require("args")?
        .map()?
        .iter()
        .map(|entry| (entry, false));
    let mut params: Vec<Param> = Vec::new();
    for ((key, node), keyword_only) in
        positional.chain(fields.map("keywords")?.iter().map(|entry| (entry, true)))
    {
        let (declaration, details) = declared(node, ARGUMENT_KEYS)?;
        let mut param = scope::param(key, &declaration, type_word(&declaration, TYPES)?)?;
        if param.mutated && (param.ty.optional || !param.holds_tensors()) {
            return Err(declaration.at.fault(
                "expected `mut` only on a tensor that is not optional, or on a list of them",
            ));
        }
        param.keyword_only = keyword_only;
        param.doc = details.text("doc")?.unwrap_or_default();
        param.strided = details.flag("strided")?;
        if param.strided && (param.mutated || !param.holds_tensors()) {
            return Err(key
                .at
                .fault("expected `strided` only on tensors that are read"));
        }
        param.mixed = details.flag("mixed")?;
        if param.mixed && (param.ty.kind != Kind::Tensors || param.mutated) {
            return Err(key
                .at
                .fault("expected `mixed` only on a list of tensors that is read"));
        }
        param.per = details.text("per")?;
        param.default = match &declaration.value {
            Some(value) => Some(constant(value, param.ty)?),
            None => (keyword_only && param.ty.optional).then_some(Literal::None),
        };
        if !keyword_only
            && param.default.is_none()
            && params.last().is_some_and(|last| last.default.is_some())
        {
            return Err(key
                .at
                .fault("expected a default, since the argument before has one"));
        }
        params.push(param);
    }
    for node in fields.list("lacks")? {
        let name = node.text()?;
        let param = params
            .iter_mut()
            .find(|param| param.name == name && param.default.is_some());
        param
            .ok_or_else(|| {
                node.at.fault(format!(
                    "expected an argument that has a default, found `{name}`"
                ))
            })?
            .lacked = true;
    }
    Ok(params)
}

/// `path`, or `{function: path, transposed: [argument]}`.
fn cpu_kernel(node: &Node, scope: &mut Scope) -> Checked<String> {
    if !node.is_map() {
        return rust_path(node);
    }
    let fields = node.fields(&["function", "transposed"])?;
    for node in fields.list("transposed")? {
        let position = samples::find(scope, node.text()?, node.at, |param| {
            param.holds_tensors() && !param.mutated && !param.strided
        })?;
        scope.params[position].transposed = true;
    }
    rust_path(fields.require("function")?)
}

/// A Rust path, `file.py:function` or a Python expression.
fn reference_function(node: &Node) -> Checked<String> {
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

fn rust_path(node: &Node) -> Checked<String> {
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

fn named_function(key: &Key, node: &Node) -> Checked<Function> {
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
