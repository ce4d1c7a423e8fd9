//! What a C parameter is given, in terms of the public operator.

use super::types::{Names, constant, from_metadata, setting};
use crate::error::{Checked, one_of};
use crate::model::{Bound, Expr, ExprKind, Kind, Literal, SeenAs, Spec, Type};
use crate::yaml::{Body, Node};

/// `public` holds the public operator's names, its outputs included.
pub(super) fn bind(written: &Expr, ty: Type, spec: &Spec, public: &Names<'_>) -> Checked<Bound> {
    // Expressions have no lists of floats or flags.
    let is_constant_list = matches!(written.form, ExprKind::List(_))
        && matches!(ty.kind, Kind::Bools | Kind::Floats | Kind::Scalars);
    if matches!(written.form, ExprKind::Literal(_)) || is_constant_list {
        return constant(written, ty).map(Bound::Constant);
    }
    let (named, kind, seen_as) = match (&written.form, ty.kind) {
        (ExprKind::Unresolved(function, args), _) if function == "view" => match args.as_slice() {
            [tensor, shape] if ty.kind == Kind::Tensor && tensor.name().is_some() => {
                let shape = from_metadata(public.check_as(shape, Kind::Ints)?, spec)?;
                (tensor, Kind::Tensor, SeenAs::View(shape))
            }
            _ => {
                return Err(written
                    .at
                    .fault("expected `view(name, shape)`, for a tensor parameter"));
            }
        },
        (ExprKind::List(items), Kind::Tensors) => match items.as_slice() {
            [tensor] => (tensor, Kind::Tensor, SeenAs::List),
            _ => return Err(written.at.fault("expected one tensor between the brackets")),
        },
        _ => (written, ty.kind, SeenAs::Itself),
    };
    let has_kind = |name: &&str| public.types.get(*name).is_some_and(|ty| ty.kind == kind);
    if let Some(name) = named.name().filter(has_kind) {
        if let Some(output) = spec.output_position(name) {
            return Ok(Bound::Output(output, seen_as));
        }
        if let Some(arg) = spec.scope.position(name) {
            return Ok(Bound::Arg(arg, seen_as));
        }
    }
    let computed = public.check_as(named, kind)?;
    if !matches!(seen_as, SeenAs::Itself) {
        return Err(named
            .at
            .fault("expected the name of an argument or an output"));
    }
    from_metadata(computed, spec).map(Bound::Computed)
}

/// `{half: 0, interleave: 1}`, for the attribute that `written` names.
pub(super) fn bind_through(map: &Node, written: &Expr, ty: Type, spec: &Spec) -> Checked<Bound> {
    let params = &spec.scope.params;
    let is_mappable = |&arg: &usize| {
        matches!(
            params[arg].ty.kind,
            Kind::Str | Kind::Int | Kind::Bool | Kind::DType
        )
    };
    let arg = written.name().and_then(|name| spec.scope.position(name));
    let arg = arg.filter(is_mappable).ok_or_else(|| {
        let names = (0..params.len())
            .filter(is_mappable)
            .map(|arg| &params[arg].name);
        written.at.fault(format!(
            "expected the attribute that `map` translates: {}",
            one_of(names)
        ))
    })?;
    let mut pairs: Vec<(Literal, Literal)> = Vec::new();
    for (key, node) in map.map()? {
        let body = match key.name.as_str() {
            "null" if params[arg].ty.optional => Body::Null,
            text => Body::Text(text.into()),
        };
        let key = Node { at: key.at, body };
        let ours = setting(&key, params[arg].ty)?;
        let theirs = setting(node, ty)?;
        if pairs
            .iter()
            .any(|known| known.0 == ours || known.1 == theirs)
        {
            return Err(key
                .at
                .fault("expected each value once on either side, so that the map can be undone"));
        }
        pairs.push((ours, theirs));
    }
    if pairs.is_empty() {
        return Err(map.at.fault("expected at least one pair"));
    }
    Ok(Bound::Mapped(arg, pairs))
}
