//! Reads a spec's `outputs`.

use super::bounded;
use super::lookup::find;
use super::schedule::check_shapes;
use super::scope::{chips, declared, dimension, identifier};
use super::types::{Names, constant, from_metadata};
use crate::error::Checked;
use crate::model::{
    ALL_SLICES, Compare, ExprKind, IntOutput, Kind, Literal, Origin, Output, OutputMask, Param,
    Pattern, Place, Repeats, Scope, Spec, Ties, Tolerance, Type, Unwritten,
};
use crate::syntax::{expression, guarded};
use crate::yaml::{Fields, Key, Node};

/// The library keeps the shapes of a call's outputs on the stack.
pub(super) const MAX_OUTPUTS: usize = 16;

const KEYS: &[&str] = &[
    "is",
    "when",
    "else",
    "doc",
    "compare",
    "tolerance",
    "unwritten",
    "summed",
    "per",
    "repeats",
    "added",
    "may_alias",
    "written",
    "bounded",
    "ties",
];
const IN_PLACE_KEYS: &[&str] = &["doc", "compare", "tolerance", "returned", "may_alias"];

const COMPARISONS: &[(&str, Compare)] = &[
    ("float", Compare::Float),
    ("exact", Compare::Exact),
    ("quantised", Compare::Quantised),
    ("scale", Compare::Scale),
    ("opaque", Compare::Opaque),
];

/// Arguments that are changed in place come first, whether `outputs` lists them or not.
pub(crate) fn outputs(spec: &Fields<'_>, scope: &Scope, names: &Names<'_>) -> Checked<Vec<Output>> {
    let written = spec.map("outputs")?;
    let mut outputs = Vec::new();
    for (position, param) in scope
        .params
        .iter()
        .enumerate()
        .filter(|(_, param)| param.mutated)
    {
        let node = written.iter().find(|(key, _)| key.name == param.name);
        let fields = node.map_or(Ok(Fields::none(param.at)), |(_, node)| {
            node.fields(IN_PLACE_KEYS)
        })?;
        outputs.push(with_details(
            param.name.clone(),
            param.declared.clone(),
            Origin::InPlace(position),
            &fields,
            scope,
        )?);
    }
    let mut follows_int = false;
    for (key, node) in written {
        let namesake = scope.position(&key.name).map(|arg| &scope.params[arg]);
        if namesake.is_some_and(|param| param.mutated) {
            continue;
        }
        if namesake.is_some_and(Param::holds_tensors) {
            return Err(key.at.fault(format!(
                "expected a new name, or `mut` on the argument `{}` if it is changed in place",
                key.name
            )));
        }
        if names.types.contains_key(&key.name) {
            return Err(key
                .at
                .fault(format!("expected a new name, found `{}` again", key.name)));
        }
        if declared(node, KEYS)?.0.word == "int" {
            follows_int = true;
            continue;
        }
        let output = new_output(key, node, scope, names, &outputs)?;
        if follows_int {
            return Err(key
                .at
                .fault("expected tensors before the results that are ints"));
        }
        if !output.added && outputs.last().is_some_and(|last| last.added) {
            return Err(key
                .at
                .fault("expected `added`, since the output before has it"));
        }
        outputs.push(output);
    }
    if !(1..=MAX_OUTPUTS).contains(&outputs.len()) {
        return Err(spec
            .require("outputs")?
            .at
            .fault(format!("expected 1 to {MAX_OUTPUTS} outputs")));
    }
    Ok(outputs)
}

fn new_output(
    key: &Key,
    node: &Node,
    scope: &Scope,
    names: &Names<'_>,
    earlier: &[Output],
) -> Checked<Output> {
    let (declaration, fields) = declared(node, KEYS)?;
    let plain = !declaration.optional && !declaration.mutated && declaration.value.is_none();
    let is_settled = |pattern: &Pattern| pattern.shapes.len() == 1 || pattern.is_guarded();
    let Some(mut pattern) = declaration
        .pattern
        .filter(|pattern| plain && is_settled(pattern))
    else {
        return Err(declaration
            .at
            .fault("expected one dtype and one shape, such as `T[*rows, D]`"));
    };
    if !declaration.has_fallback {
        return Err(declaration
            .at
            .fault("expected a last shape with no `if`, so that every call has one"));
    }
    pattern.dtype = names.check_as(&pattern.dtype, Kind::DType)?;
    check_shapes(names, &mut pattern)?;
    let origin = Origin::New {
        pattern,
        mask: mask(&fields, names)?,
    };
    let mut output = with_details(
        identifier(&key.name, key.at)?,
        declaration.text,
        origin,
        &fields,
        scope,
    )?;
    let slices = |node| guarded(node, Literal::Int(ALL_SLICES));
    if let Some(mut written) = fields.read("written", slices)? {
        if let Some(each) = output.each() {
            written.count_with(&each.counter);
        }
        output.written = Some(names.check_as(&written, Kind::Int)?);
    }
    output.bounded = bounded::read(&fields, &output, earlier)?;
    if output.is_list && (output.mask().is_some() || output.bounded.is_some()) {
        return Err(key
            .at
            .fault("expected neither `when` nor `bounded` on a list; its length may be 0"));
    }
    if output.added && !output.may_be_absent() {
        return Err(key.at.fault(
    "expected `when` and `else: none` on an added output, which earlier callers do not pass",
));
    }
    Ok(output)
}

/// Reads what needs the tensors among the outputs to be known.
pub(crate) fn finish(fields: &Fields<'_>, spec: &mut Spec, names: &Names<'_>) -> Checked<()> {
    for (key, node) in fields.map("outputs")? {
        match spec.output_position(&key.name) {
            Some(position) if node.is_map() => {
                spec.outputs[position].ties = node
                    .any_fields()?
                    .read("ties", |node| ties(node, spec, names))?;
            }
            Some(_) => {}
            None => spec.int_outputs.push(int_output(key, node, spec, names)?),
        }
    }
    Ok(())
}

fn int_output(key: &Key, node: &Node, spec: &Spec, names: &Names<'_>) -> Checked<IntOutput> {
    let (declaration, fields) = declared(node, &["is", "doc"])?;
    let value = declaration
        .value
        .filter(|_| !declaration.optional && !declaration.mutated);
    let value = value.ok_or_else(|| {
        declaration
            .at
            .fault("expected an int with its value, such as `int = B * N`")
    })?;
    Ok(IntOutput {
        name: identifier(&key.name, key.at)?,
        doc: fields.text("doc")?.unwrap_or_default(),
        value: from_metadata(names.check_as(&value, Kind::Int)?, spec)?,
    })
}

fn ties(node: &Node, spec: &Spec, names: &Names<'_>) -> Checked<Ties> {
    let fields = node.fields(&["in", "axis"])?;
    let scores = fields.require("in")?;
    let output = spec.output_position(scores.text()?);
    let scores = match output.filter(|&output| !spec.outputs[output].is_list) {
        Some(output) => Place::Output(output),
        None => Place::Arg(find(
            &spec.scope,
            scores.text()?,
            scores.at,
            Param::is_tensor,
        )?),
    };
    let axis = names.read_metadata(fields.require("axis")?, Kind::Int, spec)?;
    Ok(Ties { scores, axis })
}

fn mask(fields: &Fields<'_>, names: &Names<'_>) -> Checked<Option<OutputMask>> {
    if fields.get("when").is_none() && fields.get("else").is_none() {
        return Ok(None);
    }
    let when = names.read(fields.require("when")?, Kind::Bool)?;
    let otherwise = expression(fields.require("else")?)?;
    let shape_or_none = Type {
        kind: Kind::Ints,
        optional: true,
    };
    let otherwise = match constant(&otherwise, shape_or_none) {
        Ok(Literal::Ints(sizes)) if sizes.iter().all(|size| matches!(size, 0 | 1)) => Some(sizes),
        _ if matches!(otherwise.form, ExprKind::Literal(Literal::None)) => None,
        _ => {
            return Err(otherwise
                .at
                .fault("expected `none`, or a placeholder's shape such as `[]` or `[0]`"));
        }
    };
    Ok(Some(OutputMask { when, otherwise }))
}

/// An output, with the keys that new ones and those changed in place have in common.
fn with_details(
    name: String,
    declared: String,
    origin: Origin,
    fields: &Fields<'_>,
    scope: &Scope,
) -> Checked<Output> {
    let is_list = match &origin {
        Origin::New { pattern, .. } => pattern.each.is_some(),
        Origin::InPlace(arg) => !scope.params[*arg].is_tensor(),
    };
    let is_alike =
        |param: &Param| param.holds_tensors() && !param.mutated && param.is_tensor() != is_list;
    let alias = |node: &Node| {
        if !scope.params.iter().any(is_alike) {
            let kind = if is_list { "list" } else { "single tensor" };
            let message = format!(
                "expected no `may_alias`, since no argument that is read is a {kind} like `{name}`"
            );
            return Err(node.at.fault(message));
        }
        find(scope, node.text()?, node.at, is_alike)
    };
    let may_alias = fields.list("may_alias")?.iter().map(alias);
    let may_alias = may_alias.collect::<Checked<_>>()?;
    Ok(Output {
        name,
        declared,
        doc: fields.text("doc")?.unwrap_or_default(),
        is_list,
        origin,
        returned: fields.get("returned").is_none() || fields.flag("returned")?,
        added: fields.flag("added")?,
        may_alias,
        written: None,
        bounded: None,
        ties: None,
        compare: fields
            .read("compare", |node| node.choice(COMPARISONS))?
            .unwrap_or(Compare::Float),
        tolerance: fields.read("tolerance", tolerance)?.unwrap_or_default(),
        unwritten: fields
            .list("unwritten")?
            .iter()
            .map(unwritten)
            .collect::<Checked<_>>()?,
        summed: fields.flag("summed")?,
        per: fields.read("per", |node| dimension(node.text()?, node.at, scope))?,
        repeats: fields.read("repeats", |node| repeats(node, scope))?,
    })
}

fn repeats(node: &Node, scope: &Scope) -> Checked<Repeats> {
    let fields = node.fields(&["of", "axis", "by", "size"])?;
    let argument = |node: &Node, kinds: &[Kind]| {
        find(scope, node.text()?, node.at, |param| {
            kinds.contains(&param.ty.kind)
        })
    };
    Ok(Repeats {
        of: fields.read("of", |node| argument(node, &[Kind::Tensor]))?,
        axis: fields.read("axis", |node| argument(node, &[Kind::Int]))?,
        by: argument(fields.require("by")?, &[Kind::Tensor, Kind::Int])?,
        size: fields.read("size", |node| argument(node, &[Kind::Int]))?,
    })
}

fn tolerance(node: &Node) -> Checked<Tolerance> {
    let fields = node.fields(&["cpu", "hardware", "floor"])?;
    let relative = |node: &Node| match node.parsed("a relative error")? {
        error if (0.0..1.0).contains(&error) => Ok(error),
        error => Err(node.at.fault(format!(
            "expected a relative error from 0 up to 1, found {error}"
        ))),
    };
    Ok(Tolerance {
        cpu: fields.read("cpu", relative)?,
        hardware: fields.read("hardware", relative)?,
        whole_tensor_floor: fields
            .read("floor", |node| {
                node.choice(&[("row", false), ("tensor", true)])
            })?
            .unwrap_or(false),
    })
}

fn unwritten(node: &Node) -> Checked<Unwritten> {
    let fields = node.fields(&["on", "from", "step"])?;
    let step = fields.read("step", |node| {
        node.parsed::<std::num::NonZeroUsize>("a step of at least 1")
    })?;
    Ok(Unwritten {
        chips: chips(fields.require("on")?.list()?)?.into(),
        start: fields.require("from")?.parsed("an index")?,
        step: step.map_or(1, usize::from),
    })
}
