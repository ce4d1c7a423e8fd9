//! Integers from Python. Unlike pyo3's own conversions, these refuse a `bool` and name the argument.

use ascend_ops_torch::is_bad_value;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

pub(crate) type Any<'py> = Bound<'py, PyAny>;

/// A bad value is a `ValueError` that names the argument, whatever pyo3 would raise. Any other
/// exception, such as an interrupt in the caller's own iterator, keeps its type.
pub(crate) fn refusal(name: &str, expected: &str, value: &Any, cause: PyErr) -> PyErr {
    if !is_bad_value(value.py(), &cause) {
        return cause;
    }
    PyValueError::new_err(format!("{name}: expected {expected}, got {value:?}"))
}

pub(crate) fn integer<'py, T: FromPyObjectOwned<'py>>(value: &Any<'py>) -> PyResult<T> {
    if value.is_instance_of::<PyBool>() {
        return Err(PyTypeError::new_err("a bool is no integer"));
    }
    value.extract().map_err(Into::into)
}
