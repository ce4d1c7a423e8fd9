//! An operator's signature as a torch schema.

use ascend_ops_spec::model::{Kind, Literal, Origin, Output, Param, Spec};

use super::expr::{joined, literal};
use crate::abi::{Slot, SlotKind};
use crate::dtype;

/// How an argument crosses the stable ABI, which has neither dtypes nor scalars.
pub(crate) fn slot(param: &Param) -> Slot {
    let kind = match param.ty.kind {
        Kind::Tensor => SlotKind::Tensor,
        Kind::Tensors => SlotKind::Tensors,
        Kind::Int | Kind::DType => SlotKind::Int,
        Kind::Ints => SlotKind::Ints,
        Kind::Float | Kind::Scalar => SlotKind::Float,
        Kind::Floats => SlotKind::Floats,
        Kind::Bool => SlotKind::Bool,
        Kind::Bools => SlotKind::Bools,
        Kind::Str => SlotKind::Str,
        _ => unreachable!("no argument has this type"),
    };
    Slot {
        kind,
        optional: param.ty.optional,
    }
}

/// A constant as the op takes it, with a dtype as its number.
pub(super) fn argument(value: &Literal) -> String {
    match value {
        Literal::DType(dtype) => {
            let name = &dtype.name();
            dtype::to_argument(name.parse().expect("specs name only our dtypes")).to_string()
        }
        _ => literal(value),
    }
}

pub(super) fn default(param: &Param) -> Option<String> {
    param.default.as_ref().map(argument)
}

/// The parameters, with a `*` before the keyword-only ones.
pub(super) fn parameter_list(
    spec: &Spec,
    declare: impl Fn(usize, &Param) -> String,
) -> Vec<String> {
    let params = &spec.scope.params;
    let mut parts: Vec<_> = params
        .iter()
        .enumerate()
        .map(|(at, p)| declare(at, p))
        .collect();
    if let Some(first) = params.iter().position(|param| param.keyword_only) {
        parts.insert(first, "*".to_owned());
    }
    parts
}

/// A schema without the name.
pub(super) fn schema<'a>(spec: &Spec, returns: impl Iterator<Item = &'a Output>) -> String {
    let alias = |position: usize| format!("Tensor(a{position}!)");
    let parameters = parameter_list(spec, |position, param| {
        let list = |of| {
            format!(
                "{of}[{}]",
                param.length.map_or(String::new(), |n| n.to_string())
            )
        };
        let integer = if param.symbolic { "SymInt" } else { "int" };
        let kind = match slot(param).kind {
            SlotKind::Tensor if param.mutated => alias(position),
            SlotKind::Tensor => "Tensor".to_owned(),
            SlotKind::Tensors => "Tensor[]".to_owned(),
            SlotKind::Int => integer.to_owned(),
            SlotKind::Ints => list(integer),
            SlotKind::Float => "float".to_owned(),
            SlotKind::Floats => "float[]".to_owned(),
            SlotKind::Bool => "bool".to_owned(),
            SlotKind::Bools => list("bool"),
            SlotKind::Str => "str".to_owned(),
        };
        let default = default(param).map_or(String::new(), |value| format!("={value}"));
        format!(
            "{kind}{} {}{default}",
            if param.ty.optional { "?" } else { "" },
            param.name
        )
    });
    let returns = returns.map(|output| match output.origin {
        Origin::InPlace(position) => alias(position),
        Origin::New { .. } => "Tensor".to_owned(),
    });
    format!("({}) -> ({})", joined(parameters), joined(returns))
}
