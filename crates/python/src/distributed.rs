//! The native half of `ascend_ops.distributed`.

mod layout;
mod ragged;

use ascend_ops_torch::sharding::raise;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::convert::{Any, integer, refusal};

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<layout::Mesh>()?;
    module.add_class::<layout::Layout>()?;
    module.add_class::<ragged::RaggedShard>()
}

/// A size or an index.
fn natural<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Any<'py>) -> PyResult<T> {
    integer(value).map_err(|cause| refusal(name, "a non-negative 64-bit integer", value, cause))
}

fn naturals<'py, T: FromPyObjectOwned<'py>>(name: &str, values: &Any<'py>) -> PyResult<Vec<T>> {
    if !values.is_instance_of::<PyTuple>() && !values.is_instance_of::<PyList>() {
        return Err(PyValueError::new_err(format!(
            "{name}: expected a tuple of integers, got {values:?}"
        )));
    }
    let values = values.try_iter()?;
    values.map(|value| natural(name, &value?)).collect()
}
