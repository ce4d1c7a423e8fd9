//! The spec of a form: its arguments, its rules for shapes and dtypes, and its output.

use super::form::{Argument, Form, Role};
use super::{Promotion, entry, samples};
use crate::error::Checked;
use crate::tree::{Map, list, rule, text};
use crate::yaml::Node;

pub(super) fn spec(form: &Form<'_>) -> Checked<Node> {
    let root = form.family.root;
    let mut spec = Map::new(form.at);
    spec.set("format", root.require("format")?.clone());
    spec.set_text("name", form.name);
    if let Some(overload) = form.overload {
        spec.set_text("overload", overload);
    }
    match form.details.get("rust") {
        Some(module) => spec.set("rust", module.clone()),
        None => spec.set_text("rust", module(form)),
    }
    spec.set("doc", root.require("doc")?.clone());
    if let Some(functions) = root.get("functions") {
        spec.set("functions", functions.clone());
    }
    let mut types = Map::new(form.at);
    let variables = root.map("types")?.iter();
    types.extend(variables.filter(|(key, _)| !form.is_only_of_scalars(&key.name)));
    spec.set_map("types", types);
    for (key, keyword_only) in [("args", false), ("keywords", true)] {
        let mut args = Map::new(form.at);
        for arg in form
            .args
            .iter()
            .filter(|arg| arg.keyword_only == keyword_only)
        {
            args.insert(arg.key, argument(form, arg)?);
        }
        spec.set_map(key, args);
    }
    if let Some(lacks) = form.details.get("lacks") {
        spec.set("lacks", lacks.clone());
    }
    spec.set_map("let", lets(form)?);
    let rules = [&rules(form), root.list("require")?].concat();
    if !rules.is_empty() {
        spec.set("require", list(form.at, rules));
    }
    spec.set_map("outputs", outputs(form)?);
    spec.set_map("reference", reference(form)?);
    if let Some(aclnn) = form.aclnn {
        spec.set("aclnn", list(form.at, [entry::entry(form, aclnn)?]));
    }
    spec.set_map("samples", samples::samples(form)?);
    Ok(spec.into())
}

/// `_foreach_add_.List` is `foreach_add_list_in_place`.
fn module(form: &Form<'_>) -> String {
    let stem = form.name.trim_matches('_');
    let stem = stem.strip_prefix("npu_").unwrap_or(stem);
    let words = [
        Some(stem),
        form.overload,
        form.is_in_place().then_some("in_place"),
    ];
    let words: Vec<_> = words.into_iter().flatten().collect();
    words.join("_").to_lowercase()
}

fn argument(form: &Form<'_>, arg: &Argument<'_>) -> Checked<Node> {
    let is_changed = arg.name() == form.output();
    let declared = match arg.role {
        Role::Attribute => return Ok(arg.node.clone()),
        Role::Scalar(_) => "scalar".to_owned(),
        Role::Scalars(_) => "scalar[]".to_owned(),
        Role::Tensor(dtype) if is_changed => format!("mut {}", form.pattern(dtype, Some(arg))),
        Role::Tensor(dtype) => form.pattern(dtype, Some(arg)),
    };
    let mut details = Map::new(arg.node.at);
    if arg.node.is_map() {
        arg.node.fields(&["is", "doc"])?;
        details.extend(arg.node.map()?);
    }
    details.set("is", text(arg.declared.at, declared));
    if !arg.is_scalar() && !is_changed {
        details.set_text("strided", "true");
    }
    Ok(details.into())
}

fn lets(form: &Form<'_>) -> Checked<Map> {
    let index = if form.takes_lists() { "[0]" } else { "" };
    let tensors = form.tensors().map(|arg| format!("{}{index}", arg.name()));
    let tensors: Vec<_> = tensors.collect();
    let mut lets = Map::new(form.at);
    lets.set_text("first", &tensors[0]);
    if form.broadcasts() {
        let shapes = form.tensors().map(Argument::sizes);
        let sizes = shapes.reduce(|left, right| format!("broadcast({left}, {right})"));
        lets.set_text("sizes", sizes.unwrap_or_default());
    }
    let mut dtype = dtype_of_tensors(form, &tensors);
    for scalar in form.args.iter().filter(|arg| arg.is_scalar()) {
        // A number counts only if it is of a higher category than the operands before it.
        let before = format!("dtype_before_{}", scalar.name());
        let with = format!("result_type(first, {})", scalar.name());
        lets.set_text(&before, dtype);
        dtype = format!(
            "if {before} == bool or is_integer({before}) and is_float({with}) then {with} else {before}"
        );
    }
    lets.set_text("promoted", dtype);
    let common = match form.family.promotion {
        Promotion::IntToFloat => "if is_float(promoted) then promoted else f32",
        _ => "promoted",
    };
    lets.set_text("common", common);
    lets.extend(form.family.root.map("let")?);
    Ok(lets)
}

/// It names every dtype variable, so that a wrong dtype is refused before any is promoted.
fn dtype_of_tensors(form: &Form<'_>, tensors: &[String]) -> String {
    let dtypes: Vec<_> = form.tensors().filter_map(Argument::dtype).collect();
    let first = dtypes[0];
    let others = dtypes.iter().filter(|dtype| **dtype != first);
    let alike: Vec<_> = others.map(|dtype| format!("{first} == {dtype}")).collect();
    if alike.is_empty() {
        return first.to_owned();
    }
    format!(
        "if {} then {first} else result_type({})",
        alike.join(" and "),
        tensors.join(", ")
    )
}

fn rules(form: &Form<'_>) -> Vec<Node> {
    let mut rules = Vec::new();
    let mut require = |that, message| rules.push(rule(form.at, that, message).into());
    for list in form.tensors().filter(|_| form.takes_lists()) {
        let name = list.name();
        require(
            format!("len({name}) > 0"),
            format!("`{name}` must have at least one tensor"),
        );
    }
    for list in form.args.iter().filter(|arg| arg.is_scalar_list()) {
        let name = list.name();
        require(
            format!("len({name}) == count"),
            format!(
                "`{name}` must have a number for each of {{count}} tensors, got {{len({name})}}"
            ),
        );
    }
    let changed = form.output();
    if form.is_in_place() && form.broadcasts() {
        let own = form.args[0].sizes();
        require(
            format!("sizes == {own}"),
            format!("`{changed}` must have the result's shape {{sizes}}, got {{{own}}}"),
        );
    }
    if form.is_in_place() && form.family.promotion != Promotion::AlwaysBool {
        require(
            "can_cast(common, dtype(first))".to_owned(),
            format!(
                "`{changed}` has dtype {{dtype(first)}}, and cannot hold a result of {{common}}"
            ),
        );
    }
    rules
}

fn outputs(form: &Form<'_>) -> Checked<Map> {
    let gives_bool = form.family.promotion == Promotion::AlwaysBool;
    let mut output = Map::new(form.at);
    if !form.is_in_place() {
        let dtype = if gives_bool { "(bool)" } else { "common" };
        output.set_text("is", form.pattern(dtype, None));
    }
    let read = form.tensors().filter(|arg| arg.name() != form.output());
    let read: Vec<_> = read.map(|arg| text(form.at, arg.name())).collect();
    if !read.is_empty() {
        output.set("may_alias", list(form.at, read));
    }
    if gives_bool {
        output.set_text("compare", "exact");
    }
    if let Some(written) = form.family.root.get("outputs") {
        let out = written.fields(&["out"])?.require("out")?;
        out.fields(&["doc", "compare", "tolerance"])?;
        output.extend(out.map()?);
    }
    let mut outputs = Map::new(form.at);
    outputs.set_map(form.output(), output);
    Ok(outputs)
}

fn reference(form: &Form<'_>) -> Checked<Map> {
    let mut reference = Map::new(form.at);
    let function = form.family.block.require("function")?;
    reference.set("elementwise", function.clone());
    reference.set_text("dtype", "common");
    // An f16 of 0.1 equals the number 0.1, but a product with 100000 need not overflow.
    let scalar_dtype = match form.family.promotion {
        Promotion::AlwaysBool => "common",
        _ => "if is_float(common) and common != f64 then f32 else common",
    };
    reference.set_text("scalar_dtype", scalar_dtype);
    for key in ["constants", "cpu"] {
        if let Some(node) = form.family.block.get(key) {
            reference.set(key, node.clone());
        }
    }
    Ok(reference)
}
