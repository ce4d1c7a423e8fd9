//! `ascend_ops._native`, the extension module of the Python package.

mod checkpoint;
mod convert;
mod distributed;

use std::ffi::OsString;

use ascend_ops_cli::CommandLine;
use ascend_ops_torch::{LoadedSpecs, Plugin};
use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("plugin", Plugin::new("ascend_ops", ascend_ops::ops::ALL))?;
    // Never loaded into torch, which has these operators. Tests reach their references through it.
    module.add(
        "_core",
        Plugin::new("ascend_ops_core", ascend_ops::aten::ALL),
    )?;
    module.add_class::<LoadedSpecs>()?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    add_submodule(module, "checkpoint", checkpoint::register)?;
    add_submodule(module, "distributed", distributed::register)
}

/// Runs the `ascend-ops` command, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| CommandLine::new().run(arguments))
}

fn add_submodule(
    parent: &Bound<'_, PyModule>,
    name: &str,
    register: fn(&Bound<'_, PyModule>) -> PyResult<()>,
) -> PyResult<()> {
    let module = PyModule::new(parent.py(), name)?;
    register(&module)?;
    parent.add_submodule(&module)
}
