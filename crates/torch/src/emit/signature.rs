//! An operator's signature as a torch schema.

use ascend_ops::op::generated::Val;
use ascend_ops::op::{Kind, Operator, OutputSpec, Param, Value};

use super::expr::{joined, literal};
use crate::abi::{Slot, SlotKind};
use crate::dtype;

/// How an argument crosses the stable ABI, which has neither dtypes nor scalars.
pub(crate) fn slot(param: &Param) -> Slot {
    let kind = match param.kind {
        Kind::Tensor => SlotKind::Tensor,
        Kind::Tensors => SlotKind::Tensors,
        Kind::Int | Kind::DType => SlotKind::Int,
        Kind::Ints => SlotKind::Ints,
        Kind::Float | Kind::Scalar => SlotKind::Float,
        Kind::Floats | Kind::Scalars => SlotKind::Floats,
        Kind::Bool => SlotKind::Bool,
        Kind::Bools => SlotKind::Bools,
        Kind::Str => SlotKind::Str,
        _ => unreachable!("no argument has this type"),
    };
    Slot {
        kind,
        optional: param.optional,
    }
}

/// The outputs that the kernel returns: those that are not arguments.
pub(crate) fn new_outputs(operator: &Operator) -> impl Iterator<Item = &'static OutputSpec> {
    let outputs = operator.outputs.iter();
    outputs.filter(|output| output.in_place.is_none())
}

/// What the first public op returns. Each is a position among the outputs, which the ints follow.
pub(super) fn results(operator: &Operator) -> Vec<usize> {
    let is_result = |&position: &usize| {
        let output = operator.outputs.get(position);
        output.is_none_or(|output| !output.unreturned && !output.added)
    };
    let count = operator.outputs.len() + operator.code.int_outputs;
    (0..count).filter(is_result).collect()
}

/// A constant as the op takes it, with a dtype as its number.
pub(super) fn argument(value: Value<'_>) -> String {
    if let Value::DType(dtype) = value {
        return dtype::to_argument(dtype).to_string();
    }
    let constant = Val::from(value).to_literal();
    literal(&constant.expect("a constant holds no tensor"))
}

/// The parameters, with a `*` before the keyword-only ones.
pub(super) fn parameter_list(
    operator: &Operator,
    declare: impl Fn(usize, &Param) -> String,
) -> Vec<String> {
    let params = operator.args.iter().enumerate();
    let mut parts: Vec<_> = params.map(|(at, param)| declare(at, param)).collect();
    if let Some(first) = operator.args.iter().position(|param| param.keyword_only) {
        parts.insert(first, "*".to_owned());
    }
    parts
}

/// `changed` is the position of the argument, if this is one that is changed in place.
fn tensor_type(changed: Option<usize>, is_list: bool) -> String {
    let alias = changed.map_or(String::new(), |position| format!("(a{position}!)"));
    format!("Tensor{alias}{}", if is_list { "[]" } else { "" })
}

fn parameters(operator: &Operator, with_aliases: bool) -> String {
    joined(parameter_list(operator, |position, param| {
        let length = param.length.map_or(String::new(), |n| n.to_string());
        let integer = if param.symbolic { "SymInt" } else { "int" };
        let changed = (param.mutated && with_aliases).then_some(position);
        let kind = match slot(param).kind {
            SlotKind::Tensor => tensor_type(changed, false),
            SlotKind::Tensors => tensor_type(changed, true),
            SlotKind::Int => integer.to_owned(),
            SlotKind::Ints => format!("{integer}[{length}]"),
            SlotKind::Float => "float".to_owned(),
            SlotKind::Floats => "float[]".to_owned(),
            SlotKind::Bool => "bool".to_owned(),
            SlotKind::Bools => format!("bool[{length}]"),
            SlotKind::Str => "str".to_owned(),
        };
        let optional = if param.optional { "?" } else { "" };
        let default = param.default.map(argument);
        let default = default.map_or(String::new(), |value| format!("={value}"));
        format!("{kind}{optional} {}{default}", param.name)
    }))
}

/// A schema without the name. The results are positions, as in [`results`].
pub(super) fn schema(operator: &Operator, results: &[usize]) -> String {
    let result = |&position: &usize| match operator.outputs.get(position) {
        Some(output) => tensor_type(output.in_place, output.is_list),
        None => "SymInt".to_owned(),
    };
    let results = joined(results.iter().map(result));
    format!("({}) -> ({results})", parameters(operator, true))
}

/// That of an op that changes nothing, and returns changed copies in a list before the new outputs.
pub(super) fn functional_schema(operator: &Operator) -> String {
    let made = new_outputs(operator).map(|output| tensor_type(None, output.is_list));
    let parameters = parameters(operator, false);
    let made = joined(made);
    format!("({parameters}) -> (Tensor[], {made})")
}
