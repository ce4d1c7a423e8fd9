//! Reads a spec's `args`, `keywords` and `lacks`.

use super::scope::{self, declared, type_word};
use super::types::constant;
use crate::error::Checked;
use crate::model::{Kind, Literal, Param};
use crate::yaml::{Fields, Key, Node};

const KEYS: &[&str] = &["is", "doc", "per", "strided", "mixed"];

const TYPES: &[(&str, Kind)] = &[
    ("tensor", Kind::Tensor),
    ("tensor[]", Kind::Tensors),
    ("int", Kind::Int),
    ("size", Kind::Int),
    ("float", Kind::Float),
    ("bool", Kind::Bool),
    ("scalar", Kind::Scalar),
    ("str", Kind::Str),
    ("dtype", Kind::DType),
    ("int[]", Kind::Ints),
    ("size[]", Kind::Ints),
    ("float[]", Kind::Floats),
    ("bool[]", Kind::Bools),
    ("scalar[]", Kind::Scalars),
];

/// The operator's parameters, the positional ones first.
pub(super) fn params(fields: &Fields<'_>) -> Checked<Vec<Param>> {
    let positional = fields.require("args")?.map()?;
    let keywords = fields.map("keywords")?;
    let mut params: Vec<Param> = Vec::new();
    for (key, node) in positional {
        let param = param(key, node, false)?;
        if param.default.is_none() && params.last().is_some_and(|last| last.default.is_some()) {
            let message = "expected a default, since the argument before has one";
            return Err(key.at.fault(message));
        }
        params.push(param);
    }
    for (key, node) in keywords {
        params.push(param(key, node, true)?);
    }
    for node in fields.list("lacks")? {
        let name = node.text()?;
        let can_be_lacked = |param: &&mut Param| param.name == name && param.default.is_some();
        let Some(param) = params.iter_mut().find(can_be_lacked) else {
            let message = format!("expected an argument that has a default, found `{name}`");
            return Err(node.at.fault(message));
        };
        param.lacked = true;
    }
    Ok(params)
}

fn param(key: &Key, node: &Node, keyword_only: bool) -> Checked<Param> {
    let (declaration, details) = declared(node, KEYS)?;
    let mut param = scope::param(key, &declaration, type_word(&declaration, TYPES)?)?;
    if param.mutated && (param.ty.optional || !param.holds_tensors()) {
        let message = "expected `mut` only on a tensor that is not optional, or on a list of them";
        return Err(declaration.at.fault(message));
    }
    param.keyword_only = keyword_only;
    param.doc = details.text("doc")?.unwrap_or_default();
    param.strided = details.flag("strided")?;
    if param.strided && (param.mutated || !param.holds_tensors()) {
        let message = "expected `strided` only on tensors that are read";
        return Err(key.at.fault(message));
    }
    param.mixed = details.flag("mixed")?;
    if param.mixed && (param.ty.kind != Kind::Tensors || param.mutated) {
        let message = "expected `mixed` only on a list of tensors that is read";
        return Err(key.at.fault(message));
    }
    param.per = details.text("per")?;
    param.default = match &declaration.value {
        Some(value) => Some(constant(value, param.ty)?),
        None => (keyword_only && param.ty.optional).then_some(Literal::None),
    };
    Ok(param)
}
