//! The native half of `ascend_ops.load`.

use std::cell::Cell;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use ascend_ops::op::{Operator, load};
use ascend_ops_worker::Host;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Plugin;

thread_local! {
    static INTERRUPTION: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The operators of specs that were read at run time.
#[pyclass(frozen)]
pub struct LoadedSpecs {
    operators: &'static [&'static Operator],
    /// It changes with the place and the text of each spec, and of the Python that it names.
    #[pyo3(get)]
    fingerprint: u64,
}

#[pymethods]
impl LoadedSpecs {
    /// `python` is the interpreter of this process.
    #[new]
    fn new(paths: Vec<PathBuf>, python: Option<OsString>) -> PyResult<Self> {
        let host = Host {
            python,
            is_interrupted,
        };
        host.install();
        let operators = load::public(load::from_paths(&paths).map_err(exception)?);
        if operators.is_empty() {
            return Err(PyValueError::new_err(load::NO_OPERATOR));
        }
        Ok(Self {
            fingerprint: load::fingerprint(&operators).map_err(exception)?,
            operators: operators.leak(),
        })
    }

    fn plugin(&self, namespace: String) -> Plugin {
        Plugin::new(namespace.leak(), self.operators)
    }
}

fn exception(error: load::Error) -> PyErr {
    match &error {
        load::Error::Io { source, .. } => io::Error::new(source.kind(), error.to_string()).into(),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Runs the handlers of the signals that have come, and keeps what one of them raises.
fn is_interrupted() -> bool {
    let Some(raised) = Python::try_attach(|py| py.check_signals().err()).flatten() else {
        return false;
    };
    INTERRUPTION.set(Some(raised));
    true
}

/// What has ended this thread's wait for a reference, such as a `KeyboardInterrupt`.
pub(crate) fn take_interruption() -> Option<PyErr> {
    INTERRUPTION.take()
}
