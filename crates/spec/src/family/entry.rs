//! The C entry point of a form. It takes the arguments in their order, then the output.

use super::foreach;
use super::form::{Argument, Form, Role};
use crate::error::Checked;
use crate::tree::{Map, list, text};
use crate::yaml::{Body, Key, Node};

/// `own` is the function's name, or keys that go over those which the family shares.
pub(super) fn entry(form: &Form<'_>, own: &Node) -> Checked<Node> {
    let mut written = Map::new(own.at);
    let is_foreach = form.takes_lists() && form.family.block.get("foreach").is_some();
    let shared = if is_foreach { "foreach" } else { "aclnn" };
    written.extend(form.family.block.map(shared)?);
    if own.is_map() {
        written.extend(own.map()?);
    } else {
        written.set("name", own.clone());
    }
    let written = Node::from(written);
    let fields = written.any_fields()?;

    let mut entry = Map::new(own.at);
    entry.set("name", fields.require("name")?.clone());
    entry.set_text("inherit", "true");
    // A form that works in place has no `out` to convert.
    let converts_out = |key: &Key| ["casts", "reshapes"].contains(&key.name.as_str());
    let is_kept = |key: &Key| key.name != "types" && !(form.is_in_place() && converts_out(key));
    entry.extend(written.map()?.iter().filter(|(key, _)| is_kept(key)));
    entry.set_map("types", types(form, fields.map("types")?));
    if let Some(strided) = fields.get("strided") {
        entry.set("strided", with_output(strided, form.output()));
    }
    if form.is_in_place() {
        // So that one rule serves all forms.
        let mut lets = Map::new(own.at);
        lets.set_text("out", form.output());
        lets.extend(fields.map("let")?);
        entry.set_map("let", lets);
    }

    let mut params = Map::new(own.at);
    let mut scalars = Vec::new();
    for arg in form.args.iter().filter(|arg| !arg.lacked) {
        let mut declared = c_type(form, arg)?;
        if is_foreach && declared == "scalar" {
            declared = foreach::scalar(arg.name());
            scalars.push(arg.name());
        }
        params.insert(arg.key, text(own.at, declared));
    }
    if is_foreach {
        let rules = [&foreach::rules(form, &scalars), fields.list("require")?].concat();
        entry.set("require", list(own.at, rules));
    }
    let is_lacked = |name: &str| form.args.iter().any(|arg| arg.lacked && arg.name() == name);
    let others = fields.map("params")?.iter();
    params.extend(others.filter(|(key, _)| !is_lacked(&key.name)));
    if !form.is_in_place() && !params.has("out") {
        params.set_text("out", any_tensor(form));
    }
    entry.set_map("params", params);
    Ok(entry.into())
}

/// The limits on dtypes, without those on operands that are numbers in this form.
fn types(form: &Form<'_>, written: &[(Key, Node)]) -> Map {
    let is_number = |name: &str| {
        form.is_only_of_scalars(name)
            || form
                .args
                .iter()
                .any(|arg| arg.is_scalar() && arg.name() == name)
    };
    let mut types = Map::new(form.at);
    for (key, choices) in written {
        let names = key.alternatives().filter(|name| !is_number(name));
        let names = names.map(|name| if name == "out" { form.output() } else { name });
        let mut name = names.collect::<Vec<_>>().join("|");
        if name.is_empty() {
            continue;
        }
        // `out` may have become a key that is there already, and both limits count.
        if types.has(&name) {
            name = format!("{name}|{}", form.output());
        }
        types.insert(&Key { at: key.at, name }, choices.clone());
    }
    types
}

fn any_tensor(form: &Form<'_>) -> &'static str {
    if form.takes_lists() {
        "tensor[]"
    } else {
        "tensor"
    }
}

fn c_type(form: &Form<'_>, arg: &Argument<'_>) -> Checked<String> {
    Ok(match arg.role {
        Role::Tensor(_) => any_tensor(form).to_owned(),
        Role::Scalar(_) => "scalar".to_owned(),
        Role::Scalars(_) => "scalar[]".to_owned(),
        Role::Attribute => {
            let declaration = crate::syntax::declaration(arg.declared)?;
            let word = match declaration.word.as_str() {
                "int" | "size" => "int64",
                "size[]" => "int[]",
                "float" => "double",
                word => word,
            };
            format!("{word}{}", if declaration.optional { "?" } else { "" })
        }
    })
}

/// A list of parameters, or such lists by platform, with `output` in place of `out`.
fn with_output(node: &Node, output: &str) -> Node {
    match &node.body {
        Body::Text(name) if name == "out" => text(node.at, output),
        Body::List(names) => list(node.at, names.iter().map(|name| with_output(name, output))),
        Body::Map(lists) => {
            let mut by_platform = Map::new(node.at);
            for (platform, names) in lists {
                by_platform.insert(platform, with_output(names, output));
            }
            by_platform.into()
        }
        _ => node.clone(),
    }
}
