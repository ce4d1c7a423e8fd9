//! The native half of `ascend_ops.checkpoint`.

mod geometry;
mod session;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<geometry::Block>()?;
    module.add_class::<session::Session>()?;
    module.add_function(wrap_pyfunction!(geometry::tile_box, module)?)?;
    module.add_function(wrap_pyfunction!(geometry::box_union_volume, module)?)
}

fn raise(error: ascend_ops_weights::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
