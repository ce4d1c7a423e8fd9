//! The way back from C arguments to the operator's, which the emulator takes to compute a call.

use crate::error::{Checked, Fault, one_of};
use crate::model::{
    BinaryOp, Bound, EntryPoint, Expr, ExprKind, FunctionBody, Inverse, Item, Kind, Literal,
    Origin, Output, Spec, Step,
};
use crate::yaml::Node;

/// Fills in the entry's inverses. Gives a fault for each binding that has none.
pub(super) fn invert(entry: &mut EntryPoint, spec: &Spec, node: &Node) -> Checked<Vec<Fault>> {
    for (_, when) in entry.when.iter().filter(|(on, _)| on.is_all()) {
        find_pinned(when, spec, &mut entry.pinned);
    }
    let mut known = vec![false; spec.scope.params.len()];
    let mut written = vec![false; spec.outputs.len()];
    for (arg, _) in &entry.pinned {
        known[*arg] = true;
    }
    for binding in &entry.bindings {
        match binding.value {
            Bound::Arg(arg, _) | Bound::Mapped(arg, _) => known[arg] = true,
            Bound::Output(output, _) => {
                written[output] = true;
                if let Origin::InPlace(arg) = spec.outputs[output].origin {
                    known[arg] = true;
                }
            }
            Bound::Constant(_) | Bound::Computed(_) => {}
        }
    }
    for binding in &mut entry.bindings {
        if let Bound::Computed(expr) = &binding.value
            && let Some((arg, inverse)) = inverse_of(expr, spec)
            && !known[arg]
        {
            known[arg] = true;
            binding.inverse = inverse(arg);
        }
    }

    if entry.inherits {
        entry.shown_dtypes = shown_dtypes(spec, &known);
        entry.shown_sizes = shown_sizes(spec, &known);
        let dtypes = entry.shown_dtypes.iter().map(|shown| shown.0);
        for arg in dtypes.chain(entry.shown_sizes.iter().map(|shown| shown.0)) {
            known[arg] |= spec.scope.params[arg].default.is_none();
        }
    }

    let is_computed = spec.reference.is_some() || spec.cpu.is_some();
    // An older C function may lack an output that was added later.
    let outputs = spec.outputs.iter().zip(written);
    let outputs =
        outputs.filter(|(output, written)| !written && !output.added && !is_always_empty(output));
    let args = spec.scope.params.iter().zip(&known);
    let args = args.filter(|(param, known)| is_computed && param.default.is_none() && !**known);
    let unbound: Vec<_> = outputs
        .map(|(output, _)| &output.name)
        .chain(args.map(|(param, _)| &param.name))
        .collect();
    let at = node.any_fields()?.require("params")?.at;
    if !unbound.is_empty() {
        return Err(at.fault(format!("expected a C parameter for {}", one_of(unbound))));
    }
    let omitted = omitted(spec, node, &known)?;
    if !is_computed {
        return Ok(vec![]);
    }
    let lost = lost_arguments(spec, &known);
    let mut faults = mark_unknown(entry, spec, &lost);
    let unaccounted = never_passed(entry, spec, lost).filter(|arg| !omitted.contains(arg));
    faults.extend(unaccounted.map(|arg| {
        at.fault(format!(
            "expected a C parameter for `{}`, which would have no effect on an NPU; leave it one value with `when`, \
             or list it under `omits` if the function does without it",
            spec.scope.params[arg].name
        ))
    }));
    Ok(faults)
}

/// A placeholder such as `f32[0]`, which C has no need of.
fn is_always_empty(output: &Output) -> bool {
    let Origin::New { pattern, .. } = &output.origin else {
        return false;
    };
    let is_zero = |item: &Item| matches!(item.size.form, ExprKind::Literal(Literal::Int(0)));
    pattern
        .shapes
        .iter()
        .all(|shape| shape.items.iter().any(is_zero))
}

/// Each argument that is not `known` but is the dtype of an output, and that output.
fn shown_dtypes(spec: &Spec, known: &[bool]) -> Vec<(usize, usize)> {
    let shown_by = |position: usize| match &spec.outputs[position].origin {
        Origin::New { pattern, .. } => Some((inverse_of(&pattern.dtype, spec)?.0, position)),
        Origin::InPlace(_) => None,
    };
    let shown = (0..spec.outputs.len()).filter_map(shown_by);
    shown.filter(|&(arg, _)| !known[arg]).collect()
}

/// Each required argument that is not `known` but is the size of an output, that output and the axis.
fn shown_sizes(spec: &Spec, known: &[bool]) -> Vec<(usize, usize, usize)> {
    let mut shown = Vec::new();
    for (position, output) in spec.outputs.iter().enumerate() {
        if let Origin::New { pattern, .. } = &output.origin
            && pattern.is_plain()
        {
            let axes = pattern.items().take_while(|item| !item.group).enumerate();
            shown.extend(axes.filter_map(|(axis, item)| {
                let arg = spec.scope.position(item.size.name()?)?;
                let is_needed = !known[arg] && spec.scope.params[arg].default.is_none();
                is_needed.then_some((arg, position, axis))
            }));
        }
    }
    shown
}

/// Those of the `lost` arguments that no C value is even computed from.
fn never_passed(entry: &EntryPoint, spec: &Spec, lost: Vec<usize>) -> impl Iterator<Item = usize> {
    let computed = entry
        .bindings
        .iter()
        .filter_map(|binding| match &binding.value {
            Bound::Computed(expr) => Some(expr),
            _ => None,
        });
    let passed = spec.scope.params_in(computed);
    lost.into_iter().filter(move |arg| !passed.contains(arg))
}

/// The arguments under `omits`.
fn omitted(spec: &Spec, entry: &Node, known: &[bool]) -> Checked<Vec<usize>> {
    let position = |node: &Node| {
        let name = node.text()?;
        let position = spec.scope.position(name).filter(|&arg| !known[arg]);
        position.ok_or_else(|| {
            node.at.fault(format!(
                "expected an argument that the function does not get, found `{name}`"
            ))
        })
    };
    entry
        .any_fields()?
        .list("omits")?
        .iter()
        .map(position)
        .collect()
}

/// The arguments whose values a C call does not tell.
fn lost_arguments(spec: &Spec, known: &[bool]) -> Vec<usize> {
    // A kernel takes these from its outputs.
    let dtypes = spec
        .outputs
        .iter()
        .filter_map(|output| match &output.origin {
            Origin::New { pattern, .. } => Some(&pattern.dtype),
            Origin::InPlace(_) => None,
        });
    let in_dtypes = spec.scope.params_in(dtypes);
    let is_lost = |&arg: &usize| {
        let param = &spec.scope.params[arg];
        let is_shown = param.ty.kind == Kind::DType && in_dtypes.contains(&arg);
        !known[arg] && !param.lacked && !is_shown
    };
    (0..known.len()).filter(is_lost).collect()
}

fn mark_unknown(entry: &mut EntryPoint, spec: &Spec, lost: &[usize]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (param, binding) in entry.scope.params.iter().zip(&mut entry.bindings) {
        if let Bound::Computed(expr) = &binding.value
            && binding.inverse == Inverse::NotNeeded
            && let Some(arg) = spec
                .scope
                .params_in([expr])
                .into_iter()
                .find(|arg| lost.contains(arg))
        {
            binding.inverse = Inverse::Unknown(arg);
            faults.push(expr.at.fault(format!(
                "expected a binding that the emulator can undo, but it cannot work out the argument `{}` from the C value `{}`; \
                 pass it as it is, or list its values under `map`",
                spec.scope.params[arg].name, param.name
            )));
        }
    }
    faults
}

/// A variant of [`Inverse`] that has yet to be given its argument.
type InverseVariant = fn(usize) -> Inverse;

/// The argument that `expr` passes on, and how to undo what it does to it.
fn inverse_of(expr: &Expr, spec: &Spec) -> Option<(usize, InverseVariant)> {
    let passed_on = |inner: &Expr| {
        let (arg, inverse) = inverse_of(inner, spec)?;
        (inverse(arg) == Inverse::Same(arg)).then_some(arg)
    };
    match &expr.form {
        ExprKind::Name(name) => match spec.scope.definition(name) {
            Some(Step::Let { value, .. }) => inverse_of(value, spec),
            _ => Some((spec.scope.position(name)?, Inverse::Same)),
        },
        ExprKind::Unwrap(inner) | ExprKind::Binary(BinaryOp::OrElse, inner, _) => {
            inverse_of(inner, spec)
        }
        // A scalar keeps the kind of number that it was given.
        ExprKind::Convert(inner) if expr.ty.kind == Kind::Scalar => inverse_of(inner, spec),
        ExprKind::Not(inner) => Some((passed_on(inner)?, Inverse::Negated)),
        ExprKind::If(_, yes, no) => {
            let arg = passed_on(yes).filter(|&arg| passed_on(no) == Some(arg))?;
            Some((arg, Inverse::Same))
        }
        ExprKind::Call(function, args) => match function.body {
            FunctionBody::Builtin("wrap" | "single" | "number") => {
                Some((passed_on(&args[0])?, Inverse::Same))
            }
            FunctionBody::Builtin("acl_code") => Some((passed_on(&args[0])?, Inverse::AclCode)),
            _ => None,
        },
        _ => None,
    }
}

/// Adds the attributes that can have but one value if `condition` holds.
fn find_pinned(condition: &Expr, spec: &Spec, pinned: &mut Vec<(usize, Literal)>) {
    let argument = |expr: &Expr| match &expr.form {
        ExprKind::Name(name) => spec.scope.position(name),
        ExprKind::Unwrap(inner) => spec.scope.position(inner.name()?),
        _ => None,
    };
    let (name, value) = match &condition.form {
        ExprKind::Binary(BinaryOp::And, left, right) => {
            find_pinned(left, spec, pinned);
            return find_pinned(right, spec, pinned);
        }
        ExprKind::Binary(BinaryOp::Eq, left, right) => match (&left.form, &right.form) {
            (_, ExprKind::Literal(value)) => (&**left, value.clone()),
            (ExprKind::Literal(value), _) => (&**right, value.clone()),
            _ => return,
        },
        ExprKind::Not(inner) => match &inner.form {
            ExprKind::Given(optional) => (&**optional, Literal::None),
            _ => (&**inner, Literal::Bool(false)),
        },
        _ => (condition, Literal::Bool(true)),
    };
    pinned.extend(argument(name).map(|arg| (arg, value)));
}
