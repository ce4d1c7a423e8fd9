//! The twin of an operator: an op of the same signature, through which the gate reaches Python.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

/// The kernel of a twin: it calls `kernel`, and if that raises, passes the exception to `keep` and
/// returns `placeholder`.
///
/// Python cannot do this, since a signal's handler can raise before a `try` or inside an `except`.
#[pyclass(frozen)]
pub(crate) struct Twin {
    pub(crate) kernel: Py<PyAny>,
    pub(crate) keep: Py<PyAny>,
    pub(crate) placeholder: Py<PyAny>,
}

#[pymethods]
impl Twin {
    #[pyo3(signature = (*args, **kwargs))]
    fn __call__(
        &self,
        args: &Bound<'_, PyTuple>,
        kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Py<PyAny>> {
        let py = args.py();
        self.kernel.call(py, args, kwargs).or_else(|exception| {
            self.keep.call1(py, (exception.into_value(py),))?;
            Ok(self.placeholder.clone_ref(py))
        })
    }
}
