//! Reads a spec's `backward`, and links it to the backward operator's spec.

use super::lookup::find;
use super::types::setting;
use crate::error::{Checked, one_of};
use crate::model::{Backward, ExprKind, Param, Source, Spec};
use crate::syntax::expression;
use crate::yaml::Node;

const KEYS: &[&str] = &["op", "saving", "args", "only_for", "gives"];

pub(crate) fn backward(node: &Node, spec: &Spec) -> Checked<Backward> {
    let fields = node.fields(KEYS)?;
    let op = fields.require("op")?;
    let mut backward = Backward {
        op: op.text()?.to_owned(),
        at: op.at,
        saving: vec![],
        renamed: vec![],
        only_for: vec![],
        gives: vec![],
        module: String::new(),
        sources: vec![],
        gradients: vec![],
    };
    for (key, value) in fields.map("saving")? {
        let position = find(&spec.scope, &key.name, key.at, |param| !param.is_tensor())?;
        backward
            .saving
            .push((position, setting(value, spec.scope.params[position].ty)?));
    }
    for (key, value) in fields.map("args")? {
        let source = match &expression(value)?.form {
            // The position is known once the specs are linked.
            ExprKind::Name(name) => {
                named_source(spec, name).or((name == "default").then_some(Source::Default(0)))
            }
            ExprKind::Unresolved(function, args) if function == "grad" => match args.as_slice() {
                [output] => output
                    .name()
                    .and_then(|name| spec.output_position(name))
                    .map(Source::Gradient),
                _ => None,
            },
            _ => None,
        };
        let source = source.ok_or_else(|| {
            value.at.fault(
                "expected an argument, an output or `grad(output)` of this operator, or `default`",
            )
        })?;
        backward.renamed.push((key.name.clone(), key.at, source));
    }
    let tensor = |name, at| find(&spec.scope, name, at, Param::holds_tensors);
    for (key, value) in fields.map("only_for")? {
        let served = value.list()?.iter().map(|of| tensor(of.text()?, of.at));
        let served = served.collect::<Checked<_>>()?;
        backward
            .only_for
            .push((tensor(&key.name, key.at)?, key.at, served));
    }
    for (key, value) in fields.require("gives")?.map()? {
        backward.gives.push((
            find(&spec.scope, &key.name, key.at, Param::holds_tensors)?,
            value.text()?.to_owned(),
            value.at,
        ));
    }
    Ok(backward)
}

fn named_source(forward: &Spec, name: &str) -> Option<Source> {
    forward
        .scope
        .position(name)
        .map(Source::Arg)
        .or_else(|| forward.output_position(name).map(Source::Output))
}

/// `written`, with the backward operator's arguments and outputs resolved among `specs`.
pub(crate) fn link(written: &Backward, forward: &Spec, specs: &[Spec]) -> Checked<Backward> {
    let target = specs.iter().find(|spec| spec.id() == written.op);
    let target = target.ok_or_else(|| {
        written.at.fault(format!(
            "expected an operator in the same folder, found `{}`; to load both at run time, name the folder",
            written.op
        ))
    })?;
    let mut linked = Backward {
        module: target.module.clone(),
        ..written.clone()
    };
    for (name, at, _) in &written.renamed {
        find(&target.scope, name, *at, |_| true)?;
    }
    for (position, param) in target.scope.params.iter().enumerate() {
        let renamed = written
            .renamed
            .iter()
            .find(|(name, ..)| *name == param.name)
            .map(|(.., source)| match source {
                Source::Default(_) => Source::Default(position),
                other => *other,
            });
        let source = renamed
            .or_else(|| named_source(forward, &param.name))
            .filter(|source| match source {
                Source::Default(_) => param.default.is_some(),
                Source::Arg(arg) => forward.scope.params[*arg].ty.kind == param.ty.kind,
                Source::Output(output) | Source::Gradient(output) => {
                    forward.outputs[*output].kind() == param.ty.kind
                }
            });
        let missing = || {
            written.at.fault(format!(
                "expected `args` to give the {} `{}` of `{}`",
                param.ty, param.name, written.op
            ))
        };
        linked.sources.push(source.ok_or_else(missing)?);
    }
    for (arg, at, _) in &written.only_for {
        let mut takers = target.scope.params.iter().zip(&linked.sources);
        if takers.any(|(param, &source)| source == Source::Arg(*arg) && !param.ty.optional) {
            let op = &written.op;
            return Err(at.fault(format!("expected an argument that `{op}` can do without")));
        }
    }
    for (arg, name, at) in &written.gives {
        let kind = forward.scope.params[*arg].ty.kind;
        let Some(output) = target.output_position(name) else {
            let names = one_of(target.outputs.iter().map(|output| &output.name));
            return Err(at.fault(format!("expected {names}, found `{name}`")));
        };
        if target.outputs[output].kind() != kind {
            let expected = kind.described();
            let found = target.outputs[output].kind().described();
            return Err(at.fault(format!(
                "expected {expected}, as the argument is, but `{name}` is {found}"
            )));
        }
        linked.gradients.push((*arg, output));
    }
    Ok(linked)
}
