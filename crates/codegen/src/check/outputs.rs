//! Reads a spec's `outputs`.

use super::samples::find;
use super::schedule::check_shape;
use super::scope::{chips, declared, dimension, identifier};
use super::types::{Names, constant};
use crate::error::Checked;
use crate::model::{
    Compare, Form, Kind, Literal, Origin, Output, OutputMask, Pattern, Repeats, Scope, Tolerance,
    Type, Unwritten,
};
use crate::syntax::expression;
use crate::yaml::{Fields, Key, Node};

/// The library keeps the shapes of a call's outputs on the stack.
const MAX_OUTPUTS: usize = 16;

pub(crate) const KEYS: &[&str] = &[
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
];
const IN_PLACE_KEYS: &[&str] = &["doc", "compare", "tolerance"];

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
        outputs.push(described(
            param.name.clone(),
            param.declared.clone(),
            Origin::InPlace(position),
            &fields,
            scope,
        )?);
    }
    for (key, node) in written {
        if !scope
            .position(&key.name)
            .is_some_and(|position| scope.params[position].mutated)
        {
            outputs.push(new_output(key, node, scope, names)?);
        }
    }
    if !(1..=MAX_OUTPUTS).contains(&outputs.len()) {
        return Err(spec
            .require("outputs")?
            .at
            .fault(format!("expected 1 to {MAX_OUTPUTS} outputs")));
    }
    Ok(outputs)
}

fn new_output(key: &Key, node: &Node, scope: &Scope, names: &Names<'_>) -> Checked<Output> {
    if names.types.contains_key(&key.name) {
        return Err(key
            .at
            .fault(format!("expected a new name, found `{}` again", key.name)));
    }
    let (declaration, fields) = declared(node, KEYS)?;
    let plain = !declaration.optional && !declaration.mutated && declaration.value.is_none();
    let Some(Pattern { dtype, mut shapes }) = declaration
        .pattern
        .filter(|pattern| plain && pattern.shapes.len() == 1)
    else {
        return Err(declaration
            .at
            .fault("expected one dtype and one shape, such as `T[*rows, D]`"));
    };
    let mut shape = shapes.remove(0);
    check_shape(names, &mut shape)?;
    let origin = Origin::New {
        dtype: names.check_as(&dtype, Kind::DType)?,
        shape,
        mask: mask(&fields, names)?,
    };
    described(
        identifier(&key.name, key.at)?,
        declaration.text,
        origin,
        &fields,
        scope,
    )
}

fn mask(fields: &Fields<'_>, names: &Names<'_>) -> Checked<Option<OutputMask>> {
    if fields.get("when").is_none() && fields.get("else").is_none() {
        return Ok(None);
    }
    let when = names.check_as(&expression(fields.require("when")?)?, Kind::Bool)?;
    let otherwise = expression(fields.require("else")?)?;
    let otherwise = match constant(
        &otherwise,
        Type {
            kind: Kind::Ints,
            optional: true,
        },
    ) {
        Ok(Literal::Ints(sizes)) if sizes.iter().all(|size| matches!(size, 0 | 1)) => Some(sizes),
        _ if matches!(otherwise.form, Form::Literal(Literal::None)) => None,
        _ => {
            return Err(otherwise
                .at
                .fault("expected `none`, or a placeholder's shape such as `[]` or `[0]`"));
        }
    };
    Ok(Some(OutputMask { when, otherwise }))
}

fn described(
    name: String,
    declared: String,
    origin: Origin,
    fields: &Fields<'_>,
    scope: &Scope,
) -> Checked<Output> {
    Ok(Output {
        name,
        declared,
        doc: fields.text("doc")?.unwrap_or_default(),
        origin,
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
        chips: chips(fields.require("on")?.list()?)?,
        start: fields.require("from")?.parsed("an index")?,
        step: step.map_or(1, usize::from),
    })
}
