//! Reads a spec's `samples`.

use std::collections::BTreeMap;

use super::types::{Names, constant};
use crate::error::{At, Checked, one_of};
use crate::model::{
    Expr, Kind, Literal, Param, Refusal, Samples, Scope, Settings, Step, Type, names_in,
};
use crate::syntax::expression;
use crate::yaml::{Body, Node};

pub(crate) const KEYS: &[&str] = &["sizes", "vary", "fill", "refused"];

pub(crate) fn samples(node: &Node, scope: &Scope, names: &Names<'_>) -> Checked<Samples> {
    let fields = node.fields(KEYS)?;
    let mut samples = Samples::default();
    for (key, node) in fields.map("fill")? {
        samples.fills.push((
            find(scope, &key.name, key.at, Param::is_tensor)?,
            names.check_as(&expression(node)?, Kind::Fill)?,
        ));
    }
    ensure_drawable(scope, &samples, node.at)?;

    let dims = scope.dimensions();
    let attributes = scope
        .params
        .iter()
        .filter(|param| !param.is_tensor())
        .map(|param| param.name.as_str());
    let settable: BTreeMap<_, _> = dims
        .iter()
        .copied()
        .chain(attributes)
        .map(|name| (name, names.types[name]))
        .collect();

    for (key, node) in fields.map("vary")? {
        let position = find(scope, &key.name, key.at, |param| !param.is_tensor())?;
        let values = node
            .list()?
            .iter()
            .map(|value| setting(value, scope.params[position].ty))
            .collect::<Checked<Vec<_>>>()?;
        if values.is_empty() {
            return Err(node.at.fault("expected at least one value"));
        }
        samples.vary.push((position, values));
    }
    let unvaried = scope.params.iter().enumerate().filter(|(i, param)| {
        !param.is_tensor()
            && param.default.is_none()
            && !samples.vary.iter().any(|(varied, _)| varied == i)
    });
    let needed: Vec<_> = dims
        .iter()
        .copied()
        .chain(unvaried.map(|(_, param)| param.name.as_str()))
        .collect();
    for node in fields.require("sizes")?.list()? {
        let size = settings(node, &settable)?;
        if let Some(missing) = needed
            .iter()
            .find(|name| !size.iter().any(|(given, _)| given == *name))
        {
            return Err(node.at.fault(format!("expected a value for `{missing}`")));
        }
        samples.sizes.push(size);
    }
    for node in fields.list("refused")? {
        let refusal = node.fields(&["set", "give", "says"])?;
        let optional = |node: &Node| {
            find(scope, node.text()?, node.at, |param| {
                param.is_tensor() && param.ty.optional
            })
        };
        samples.refused.push(Refusal {
            set: refusal
                .read("set", |node| settings(node, &settable))?
                .unwrap_or_default(),
            give: refusal
                .list("give")?
                .iter()
                .map(optional)
                .collect::<Checked<_>>()?,
            says: refusal.require("says")?.text()?.to_owned(),
        });
    }
    Ok(samples)
}

/// The position of the parameter called `name`, among those that `fit`.
pub(crate) fn find(
    scope: &Scope,
    name: &str,
    at: At,
    fit: impl Fn(&Param) -> bool,
) -> Checked<usize> {
    scope
        .position(name)
        .filter(|&position| fit(&scope.params[position]))
        .ok_or_else(|| {
            let choices = scope
                .params
                .iter()
                .filter(|param| fit(param))
                .map(|param| &param.name);
            at.fault(format!("expected {}, found `{name}`", one_of(choices)))
        })
}

pub(crate) fn setting(node: &Node, ty: Type) -> Checked<Literal> {
    match &node.body {
        Body::Text(text) if ty.kind == Kind::Str => Ok(Literal::Str(text.clone())),
        _ => constant(&expression(node)?, ty),
    }
}

fn settings(node: &Node, settable: &BTreeMap<&str, Type>) -> Checked<Settings> {
    let fields = node
        .map()?
        .iter()
        .map(|(key, value)| match settable.get(key.name.as_str()) {
            Some(ty) => Ok((key.name.clone(), setting(value, *ty)?)),
            None => Err(key.at.fault(format!(
                "expected {}, found `{}`",
                one_of(settable.keys()),
                key.name
            ))),
        });
    fields.collect()
}

/// What drawing a sample evaluates: every pattern and fill.
pub(crate) fn drawn<'a>(scope: &'a Scope, samples: &'a Samples) -> Vec<&'a Expr> {
    let patterns = scope
        .params
        .iter()
        .filter_map(|param| param.pattern.as_ref());
    let exprs = patterns.flat_map(|pattern| {
        pattern
            .shapes
            .iter()
            .flat_map(|shape| shape.sizes())
            .chain([&pattern.dtype])
    });
    exprs
        .chain(samples.fills.iter().map(|(_, fill)| fill))
        .collect()
}

/// Sample tensors are made from sizes and attributes, so their shapes cannot depend on other tensors.
fn ensure_drawable(scope: &Scope, samples: &Samples, at: At) -> Checked<()> {
    let is_tensor = |param: &&Param| matches!(param.ty.kind, Kind::Tensor | Kind::Tensors);
    if let Some(param) = scope
        .params
        .iter()
        .filter(is_tensor)
        .find(|param| param.pattern.is_none() && !param.lacked)
    {
        return Err(at.fault(format!(
            "expected `{}` to have a dtype and a shape to draw samples from",
            param.name
        )));
    }
    let mut exprs = drawn(scope, samples);
    for step in scope.steps_for(exprs.clone(), true) {
        match step {
            Step::Let { value, .. } => exprs.push(value),
            Step::BindType { choices, .. } => {
                exprs.extend(choices.iter().map(|choice| &choice.dtype))
            }
            _ => {}
        }
    }
    for expr in exprs {
        if let Some(param) = scope
            .params
            .iter()
            .filter(is_tensor)
            .find(|param| names_in([expr]).contains(param.name.as_str()))
        {
            return Err(expr.at.fault(format!("expected named dimensions rather than the tensor `{}`, so that samples can be drawn", param.name)));
        }
    }
    Ok(())
}
