//! Reads a file of C functions for the emulator: each is its prototype, its rules and a reference.

use std::path::Path;

use super::entry::{self, C_TYPES, PARAM_KEYS};
use super::lookup::position_of;
use super::scope::{declared, param, type_word};
use super::types::Names;
use super::{format, inverse, outputs, platforms};
use crate::error::{Checked, one_of};
use crate::extends::{merge, rename};
use crate::model::{Bound, Emulated, LAYOUTS, Layouts, Param, Platforms, Python, Scope, Spec};
use crate::tree::{Map, text};
use crate::yaml::{Fields, Key, Node};

/// Each may grow as large as the file, however short it is itself.
const MAX_FUNCTIONS: usize = 128;

/// These mean what they do under `aclnn`.
const ENTRY_KEYS: &[&str] = &[
    "source",
    "since",
    "custom_package",
    "chips",
    "refuses_empty",
    "types",
    "params",
    "let",
    "require",
    "strided",
    "idle",
    "formats",
];

const OWN_KEYS: &[&str] = &[
    "reference",
    "layouts",
    "dry_run",
    "fallback",
    "in_place",
    "extends",
];

/// What a function does with a parameter. A word before its type says so.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Changed,
    Written,
    /// Written, with a shape that the kernel finds within the one that it is given.
    Bounded,
}

const ACCESSES: [(&str, Access); 3] = [
    ("mut ", Access::Changed),
    ("out ", Access::Written),
    ("found ", Access::Bounded),
];

/// `root` is a file that has the key `emulate`.
pub(crate) fn specs(file: &Path, root: &Node) -> Checked<Vec<Spec>> {
    if format(root)? < 2 {
        return Err(root.at.fault("expected `format: 2` beside `emulate`"));
    }
    let fields = root.fields(&["format", "doc", "emulate"])?;
    let doc = fields.require("doc")?.text()?.trim();
    let written = fields.require("emulate")?;
    if !(1..=MAX_FUNCTIONS).contains(&written.map()?.len()) {
        return Err(written
            .at
            .fault(format!("expected 1 to {MAX_FUNCTIONS} functions")));
    }
    let mut functions: Vec<(Key, Node)> = Vec::new();
    for (name, node) in written.map()? {
        let own = node.fields(&[ENTRY_KEYS, OWN_KEYS].concat())?;
        let base = own.read("extends", |base| earlier(base, &functions))?;
        let merged = match base {
            Some(base) => merge(base, node)?,
            None => node.clone(),
        };
        let mut whole = Map::copy_of(&merged)?;
        // It names one function, so another that extends this one does not get it.
        whole.remove("in_place");
        let whole = Node::from(whole);
        let in_place = own.read("in_place", |name| in_place(name, &whole))?;
        functions.push((name.clone(), whole));
        functions.extend(in_place);
    }
    let specs = functions.iter().map(|(name, node)| {
        function(file, doc, name, node).map_err(|fault| fault.within(&format!("`{}`", name.name)))
    });
    specs.collect()
}

fn earlier<'a>(name: &Node, functions: &'a [(Key, Node)]) -> Checked<&'a Node> {
    let wanted = name.text()?;
    let found = functions.iter().find(|(key, _)| key.name == wanted);
    found.map(|(_, node)| node).ok_or_else(|| {
        let names = one_of(functions.iter().map(|(key, _)| &key.name));
        name.at.fault(format!("expected {names}, found `{wanted}`"))
    })
}

/// The function called `name`, which is like `function` but has its first parameter as its output.
fn in_place(name: &Node, function: &Node) -> Checked<(Key, Node)> {
    let written = function.any_fields()?.require("params")?;
    let mut outputs = Vec::new();
    for (key, node) in written.map()? {
        if split_access(node)?.0 != Access::Read {
            outputs.push(key.name.as_str());
        }
    }
    let (first, declared, out) = match (written.map()?, &outputs[..]) {
        ([(first, declared), ..], &[out]) if first.name != out => (first, declared, out),
        _ => {
            let message = "expected `in_place` only with one output, which does not come first";
            return Err(name.at.fault(message));
        }
    };
    let mut params = Map::copy_of(written)?;
    params.remove(out);
    let changed = format!("mut {}", declared.text()?);
    params.insert(first, text(declared.at, changed));
    let mut copy = Map::copy_of(function)?;
    copy.set("params", params.into());
    let mut copy = Node::from(copy);
    rename(&mut copy, &[(out, &first.name)]);
    let key = Key {
        at: name.at,
        name: name.text()?.to_owned(),
    };
    Ok((key, copy))
}

/// A parameter's access, and the parameter without that word.
fn split_access(node: &Node) -> Checked<(Access, Node)> {
    if node.is_map() {
        let (access, declared) = split_access(node.any_fields()?.require("is")?)?;
        let mut details = Map::copy_of(node)?;
        details.set("is", declared);
        return Ok((access, details.into()));
    }
    let written = node.text()?;
    let marked = ACCESSES.iter().find_map(|&(word, access)| {
        let rest = written.strip_prefix(word)?;
        Some((access, text(node.at.plus(word.len()), rest)))
    });
    Ok(marked.unwrap_or((Access::Read, node.clone())))
}

fn function(file: &Path, doc: &str, name: &Key, node: &Node) -> Checked<Spec> {
    let fields = node.any_fields()?;
    let written = fields.require("params")?;
    let mut c_params = Map::new(written.at);
    let mut args = Vec::new();
    for (key, node) in written.map()? {
        let (access, node) = split_access(node)?;
        args.extend(argument(key, &node, access)?.map(|param| (param, access)));
        c_params.insert(key, node);
    }
    let (params, accesses): (Vec<_>, Vec<_>) = args.into_iter().unzip();
    let of_outputs = || accesses.iter().filter(|&&access| access != Access::Read);
    if !(1..=outputs::MAX_OUTPUTS).contains(&of_outputs().count()) {
        return Err(written.at.fault(format!(
            "expected 1 to {} parameters with `out`, `mut` or `found`",
            outputs::MAX_OUTPUTS
        )));
    }

    let builtins = crate::builtins::functions();
    let names = Names {
        types: params
            .iter()
            .map(|param| (param.name.clone(), param.ty))
            .collect(),
        functions: &builtins,
    };
    let scope = Scope {
        params,
        steps: vec![],
    };
    let mut outputs = outputs::outputs(&Fields::none(name.at), &scope, &names)?;
    for (position, &access) in of_outputs().enumerate() {
        outputs[position].bounded = (access == Access::Bounded).then_some(position);
    }
    let is_write_only = |&arg: &usize| matches!(accesses[arg], Access::Written | Access::Bounded);
    let mut emulated = Emulated {
        fallback: fields.flag("fallback")?,
        dry_run: fields.get("dry_run").is_none() || fields.flag("dry_run")?,
        write_only: (0..accesses.len()).filter(is_write_only).collect(),
        layouts: vec![],
    };
    let mut spec = Spec {
        file: file.to_owned(),
        format: 2,
        name: name.name.clone(),
        name_at: name.at,
        module: name.name.clone(),
        doc: doc.to_owned(),
        // No rule of the operator's guards a launch.
        imported: true,
        scope,
        outputs,
        reference: Some(reference(fields.require("reference")?)?),
        emulated: Some(emulated.clone()),
        ..Spec::default()
    };

    let mut as_entry = Map::new(node.at);
    as_entry.extend(
        node.map()?
            .iter()
            .filter(|(key, _)| ENTRY_KEYS.contains(&&*key.name)),
    );
    as_entry.set("name", text(name.at, &name.name));
    as_entry.set("params", c_params.into());
    let as_entry = Node::from(as_entry);
    let mut entry = entry::entry(&as_entry, &spec, &names)?;
    if let Some(fault) = inverse::invert(&mut entry, &spec, &as_entry)?.pop() {
        return Err(fault);
    }
    let of_outputs: Vec<_> = of_outputs().collect();
    for binding in &mut entry.bindings {
        let Bound::Output(output, _) = binding.value else {
            continue;
        };
        match of_outputs[output] {
            Access::Written if fields.get("strided").is_some() => {}
            Access::Bounded => binding.strided.clear(),
            _ => binding.strided.push(Platforms::default()),
        }
    }
    emulated.layouts = layouts(fields.map("layouts")?, &entry.scope.params)?;
    spec.emulated = Some(emulated);
    spec.entries.push(entry);
    Ok(spec)
}

/// What the operator takes for a C parameter: nothing for a constant.
fn argument(key: &Key, node: &Node, access: Access) -> Checked<Option<Param>> {
    let (declaration, _) = declared(node, PARAM_KEYS)?;
    let (_, kind) = type_word(&declaration, C_TYPES)?;
    let param = param(key, &declaration, kind)?;
    let can_have_it = match access {
        Access::Read => true,
        Access::Bounded => param.is_tensor() && declaration.value.is_none(),
        _ => param.holds_tensors() && declaration.value.is_none(),
    };
    if !can_have_it {
        return Err(declaration.at.fault(
            "expected `found` only on a tensor, and `out` or `mut` only on that or a list of them",
        ));
    }
    Ok(declaration.value.is_none().then_some(Param {
        pattern: None,
        length: None,
        mutated: access != Access::Read,
        strided: access == Access::Read && kind.holds_tensors(),
        ..param
    }))
}

/// Here a text that names no function is an expression, even if it has no parenthesis.
fn reference(node: &Node) -> Checked<String> {
    let written = node.text()?.trim();
    Ok(match Python::parse(written) {
        Some(_) => written.to_owned(),
        None => format!("({written})"),
    })
}

/// `{input|out: [NCHW, NHWC]}`, or with such lists by platform.
fn layouts(written: &[(Key, Node)], params: &[Param]) -> Checked<Vec<Layouts>> {
    let mut layouts = Vec::new();
    for (key, node) in written {
        for (on, list) in platforms::keyed(node)? {
            let formats = list.list()?.iter().map(|format| format.choice(LAYOUTS));
            let formats: Vec<_> = formats.collect::<Checked<_>>()?;
            for name in key.alternatives() {
                layouts.push(Layouts {
                    param: position_of(name, key.at, params)?,
                    on,
                    formats: formats.clone(),
                });
            }
        }
    }
    Ok(layouts)
}
