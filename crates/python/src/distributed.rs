//! The native half of `ascend_ops.distributed`.

mod layout;
mod ragged;

use ascend_ops_torch::sharding::raise;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyTuple};

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<layout::Mesh>()?;
    module.add_class::<layout::Layout>()?;
    module.add_class::<ragged::RaggedShard>()
}

/// A size or an index. Unlike pyo3's own conversion, this refuses booleans and names the argument.
fn natural<T: TryFrom<u64>>(name: &str, value: &Bound<'_, PyAny>) -> PyResult<T> {
    let number = match value.extract::<u64>() {
        Err(error) if !ascend_ops_torch::is_bad_value(value.py(), &error) => return Err(error),
        number => number.ok(),
    };
    let number = number.filter(|_| !value.is_instance_of::<PyBool>());
    number.and_then(|n| n.try_into().ok()).ok_or_else(|| {
        PyValueError::new_err(format!(
            "{name}: expected a non-negative 64-bit integer, got {value:?}"
        ))
    })
}

fn naturals<T: TryFrom<u64>>(name: &str, values: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    if !values.is_instance_of::<PyTuple>() && !values.is_instance_of::<PyList>() {
        return Err(PyValueError::new_err(format!(
            "{name}: expected a tuple of integers, got {values:?}"
        )));
    }
    let values = values.try_iter()?;
    values.map(|value| natural(name, &value?)).collect()
}
