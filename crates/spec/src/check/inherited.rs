//! Reads where an entry point departs from the operator that it inherits from: the dtypes that it
//! takes, and the outputs that it converts.

use std::collections::BTreeSet;

use super::dtypes;
use super::lookup::position_of;
use super::scope::Level;
use super::types::Names;
use crate::error::{Checked, Location};
use crate::model::{
    Binding, Bound, Cast, DTypeLimit, EntryPoint, Expr, ExprKind, Kind, Origin, Param, Reshape,
    Spec, Step, names_in,
};
use crate::yaml::{Body, Fields, Key, Node};

/// They mean nothing without `inherit`.
pub(super) const KEYS: [&str; 3] = ["casts", "reshapes", "idle"];

/// Whether an entry under `types` narrows what has a name already, rather than defining a variable.
pub(super) fn is_limit(
    key: &Key,
    fields: &Fields<'_>,
    params: &[Param],
    public: &Names<'_>,
) -> bool {
    let lets = fields.map("let").unwrap_or_default();
    key.alternatives().any(|name| {
        public.types.contains_key(name)
            || params.iter().any(|param| param.name == name)
            || lets.iter().any(|(key, _)| key.name == name)
    })
}

/// `names` are the entry point's own, and those that it inherits.
pub(super) fn dtype_limits(
    written: &[(Key, Node)],
    entry: &EntryPoint,
    spec: &Spec,
    names: &Names<'_>,
) -> Checked<Vec<DTypeLimit>> {
    let mut limits = Vec::new();
    for (key, node) in written {
        let defines = |name: &str| names.types.contains_key(name);
        let mut choices = dtypes::choices(node, Level::Entry, &defines)?;
        for choice in &mut choices {
            choice.dtype = names.check_as(&choice.dtype, Kind::DType)?;
        }
        for name in key
            .alternatives()
            .flat_map(|name| subjects(name, entry, spec))
        {
            let subject = names.check(&Expr::new(key.at, ExprKind::Name(name.into())))?;
            if !matches!(subject.ty.kind, Kind::Tensor | Kind::Tensors | Kind::DType) {
                return Err(key.at.fault(format!(
                    "expected a tensor, a list of them or a dtype, but `{name}` is {}",
                    subject.ty
                )));
            }
            limits.push(DTypeLimit {
                subject,
                operands: operands(name, entry, spec),
                choices: choices.clone(),
            });
        }
    }
    Ok(limits)
}

/// The arguments that the `let` called `name` depends on, the C function's first.
fn operands(name: &str, entry: &EntryPoint, spec: &Spec) -> Vec<String> {
    let scopes = [&entry.scope, &spec.scope];
    if scopes.iter().any(|scope| scope.position(name).is_some()) {
        return vec![];
    }
    let mut wanted = BTreeSet::from([name]);
    for scope in scopes {
        for step in scope.steps.iter().rev() {
            match step {
                _ if !step.defines().any(|name| wanted.contains(name)) => {}
                Step::Let { value, .. } => wanted.extend(names_in([value])),
                Step::BindType { param, .. } => wanted.extend([&*scope.params[*param].name]),
                _ => {}
            }
        }
    }
    let params = scopes.iter().flat_map(|scope| &scope.params);
    let names = params.map(|param| param.name.clone());
    names.filter(|name| wanted.remove(name.as_str())).collect()
}

/// A dtype variable of the operator stands for the C parameters that have it.
fn subjects<'a>(name: &'a str, entry: &'a EntryPoint, spec: &Spec) -> Vec<&'a str> {
    if !matches!(spec.scope.definition(name), Some(Step::BindType { .. })) {
        return vec![name];
    }
    let has_it = |binding: &Binding| {
        let arg = match binding.value {
            Bound::Arg(arg, _) => arg,
            Bound::Output(output, _) => match spec.outputs[output].origin {
                Origin::InPlace(arg) => arg,
                Origin::New { .. } => return false,
            },
            _ => return false,
        };
        let pattern = spec.scope.params[arg].pattern.as_ref();
        pattern.is_some_and(|pattern| pattern.dtype.name() == Some(name))
    };
    let params = entry.scope.params.iter().zip(&entry.bindings);
    let params = params.filter(|(_, binding)| has_it(binding));
    params.map(|(param, _)| param.name.as_str()).collect()
}

/// Reads `casts` and `reshapes`.
pub(super) fn mark_conversions(
    fields: &Fields<'_>,
    entry: &mut EntryPoint,
    spec: &Spec,
) -> Checked<()> {
    let casts = [("checked", Cast::Checked), ("any", Cast::Any)];
    for (position, cast) in by_output(fields.get("casts"), &casts, entry, spec)? {
        entry.bindings[position].cast = Some(cast);
    }
    let reshapes = [("single", Reshape::Single), ("any", Reshape::Any)];
    for (position, reshape) in by_output(fields.get("reshapes"), &reshapes, entry, spec)? {
        entry.bindings[position].reshape = Some(reshape);
    }
    Ok(())
}

/// `{out: word}`, or `[out]` for the first of the `words`.
fn by_output<T: Copy>(
    node: Option<&Node>,
    words: &[(&str, T)],
    entry: &EntryPoint,
    spec: &Spec,
) -> Checked<Vec<(usize, T)>> {
    let new_output = |name: &str, at: Location| {
        let position = position_of(name, at, &entry.scope.params)?;
        match entry.bindings[position].value {
            Bound::Output(output, _)
                if matches!(spec.outputs[output].origin, Origin::New { .. }) =>
            {
                Ok(position)
            }
            _ => Err(at.fault("expected an output that is not changed in place")),
        }
    };
    let Some(node) = node else {
        return Ok(vec![]);
    };
    match &node.body {
        Body::Map(outputs) => outputs
            .iter()
            .map(|(key, word)| Ok((new_output(&key.name, key.at)?, word.choice(words)?)))
            .collect(),
        _ => node
            .list()?
            .iter()
            .map(|name| Ok((new_output(name.text()?, name.at)?, words[0].1)))
            .collect(),
    }
}
