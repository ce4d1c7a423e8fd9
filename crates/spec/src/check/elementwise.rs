//! Reads a `reference` that is a function of one element of each argument.

use super::functions::{reference_function, rust_path};
use super::types::Names;
use crate::error::Checked;
use crate::model::{Elementwise, Kind, Python, Spec};
use crate::yaml::Node;

/// `path`, or `{elementwise: path, dtype: expression, scalar_dtype: expression}`, which may add
/// `constants` and `cpu`.
pub(super) fn reference(node: &Node, spec: &mut Spec, names: &Names<'_>) -> Checked<String> {
    if !node.is_map() {
        return reference_function(node);
    }
    let fields = node.fields(&["elementwise", "dtype", "scalar_dtype", "constants", "cpu"])?;
    let function = reference_function(fields.require("elementwise")?)?;
    if let Some(constants) = fields.get("constants")
        && Python::parse(&function).is_some()
    {
        return Err(constants
            .at
            .fault("expected `constants` only for a function in Rust"));
    }
    let dtype = |key| names.read_metadata(fields.require(key)?, Kind::DType, spec);
    let constant = |node| names.read_metadata(node, Kind::Scalar, spec);
    let constants = fields.list("constants")?.iter().map(constant);
    if let Some(cpu) = fields.get("cpu")
        && spec.cpu.is_some()
    {
        return Err(cpu
            .at
            .fault("expected `cpu` either here or beside `reference`"));
    }
    let elementwise = Elementwise {
        dtype: dtype("dtype")?,
        scalar_dtype: dtype("scalar_dtype")?,
        constants: constants.collect::<Checked<_>>()?,
        cpu: fields.read("cpu", rust_path)?,
    };
    if !matches!(&spec.outputs[..], [only] if only.mask().is_none()) {
        return Err(node
            .at
            .fault("expected an elementwise operator to have one output, with no `when`"));
    }
    spec.elementwise = Some(elementwise);
    Ok(function)
}
