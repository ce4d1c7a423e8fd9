//! Reads a spec's `samples`.

use std::collections::BTreeMap;

use super::lookup::find;
use super::types::{Names, setting};
use crate::error::{Checked, Location, one_of};
use crate::model::{
    Expr, ExprKind, Kind, Literal, Mode, Param, Pattern, RefusedSample, Samples, Scope, Settings,
    Step, Type,
};
use crate::yaml::Node;

const KEYS: &[&str] = &["sizes", "modes", "vary", "fill", "refused"];

pub(crate) fn samples(node: &Node, scope: &Scope, names: &Names<'_>) -> Checked<Samples> {
    let fields = node.fields(KEYS)?;
    let mut samples = Samples::default();
    for (key, node) in fields.map("fill")? {
        samples.fills.push((
            find(scope, &key.name, key.at, Param::holds_tensors)?,
            names.read(node, Kind::Fill)?,
        ));
    }
    ensure_drawable(scope, &samples, node.at)?;

    let dims = scope
        .dimensions()
        .into_iter()
        .map(|name| (name, names.types[name]));
    let params = scope.params.iter().filter_map(|param| {
        let name = param.name.as_str();
        if param.holds_tensors() {
            // Whether it is passed.
            param.ty.optional.then_some((name, Kind::Bool.into()))
        } else {
            Some((name, param.ty))
        }
    });
    let variables = scope.steps.iter().filter_map(|step| match step {
        Step::BindType { name, .. } => Some((name.as_str(), Kind::DType.into())),
        _ => None,
    });
    let settable: BTreeMap<_, _> = dims.chain(params).chain(variables).collect();

    for (key, node) in fields.map("vary")? {
        let position = find(scope, &key.name, key.at, |param| !param.holds_tensors())?;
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
        !param.holds_tensors()
            && param.default.is_none()
            && !samples.vary.iter().any(|(varied, _)| varied == i)
    });
    let unvaried: Vec<_> = unvaried.map(|(_, param)| param.name.as_str()).collect();
    let mut add_sizes = |sizes: &[Node], set: &Settings| {
        let start = samples.sizes.len();
        for node in sizes {
            let size = [set.clone(), settings(node, &settable)?].concat();
            if let Some(missing) = always_bound(scope, &size)
                .chain(unvaried.iter().copied())
                .find(|name| !size.iter().any(|(given, _)| given == name))
            {
                return Err(node.at.fault(format!("expected a value for `{missing}`")));
            }
            samples.sizes.push(size);
        }
        Ok(start..samples.sizes.len())
    };
    match fields.map("modes")? {
        [] => {
            add_sizes(fields.require("sizes")?.list()?, &vec![])?;
        }
        modes => {
            add_sizes(fields.list("sizes")?, &vec![])?;
            for (key, node) in modes {
                let mode = node.fields(&["set", "sizes"])?;
                let set = settings(mode.require("set")?, &settable)?;
                let sizes = add_sizes(mode.require("sizes")?.list()?, &set)?;
                if sizes.is_empty() {
                    return Err(node.at.fault("expected at least one size"));
                }
                let name = key.name.clone();
                samples.modes.push(Mode { name, set, sizes });
            }
        }
    }
    for node in fields.list("refused")? {
        let refusal = node.fields(&["mode", "set", "give", "says"])?;
        let modes: Vec<_> = samples
            .modes
            .iter()
            .map(|mode| (mode.name.as_str(), mode.sizes.start))
            .collect();
        let mode = refusal.read("mode", |node| node.choice(&modes))?;
        let set = refusal.read("set", |node| settings(node, &settable))?;
        let optional = |node: &Node| {
            find(scope, node.text()?, node.at, |param| {
                param.holds_tensors() && param.ty.optional
            })
        };
        samples.refused.push(RefusedSample {
            base: mode.unwrap_or(0),
            set: set.unwrap_or_default(),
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

/// The dimensions that `size` must give: not those of a tensor that it leaves out. Those of a
/// guarded shape are needed only where it counts.
fn always_bound<'a>(scope: &'a Scope, size: &Settings) -> impl Iterator<Item = &'a str> {
    let is_passed = |param: &Param| {
        let setting = size.iter().rfind(|(name, _)| *name == param.name);
        !matches!(setting, Some((_, Literal::Bool(false))))
    };
    let is_needed = move |step: &&Step| match step {
        Step::BindDims { param, .. } => {
            let param = &scope.params[*param];
            is_passed(param) && !param.pattern.as_ref().is_some_and(Pattern::is_guarded)
        }
        Step::BindLength { param, .. } => is_passed(&scope.params[*param]),
        _ => false,
    };
    scope.steps.iter().filter(is_needed).flat_map(Step::defines)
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
fn drawn<'a>(scope: &'a Scope, samples: &'a Samples) -> Vec<&'a Expr> {
    let patterns = scope
        .params
        .iter()
        .filter_map(|param| param.pattern.as_ref());
    let exprs = patterns.flat_map(|pattern| pattern.shape_exprs().chain([&pattern.dtype]));
    exprs
        .chain(samples.fills.iter().map(|(_, fill)| fill))
        .collect()
}

/// Sample tensors are made from sizes and attributes, so their shapes cannot depend on other tensors.
fn ensure_drawable(scope: &Scope, samples: &Samples, at: Location) -> Checked<()> {
    if let Some(param) = scope
        .params
        .iter()
        .filter(|param| param.holds_tensors())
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
    match exprs.into_iter().find_map(tensor_in) {
        Some((at, name)) => Err(at.fault(format!(
    "expected named dimensions rather than the tensor `{name}`, so that samples can be drawn"
))),
        None => Ok(()),
    }
}

/// A tensor of which `expr` asks more than whether it is given.
fn tensor_in(expr: &Expr) -> Option<(Location, &str)> {
    match &expr.form {
        ExprKind::Name(name) if expr.ty.kind.holds_tensors() => Some((expr.at, name)),
        ExprKind::Given(inner) if inner.name().is_some() => None,
        _ => expr.children().into_iter().find_map(tensor_in),
    }
}
