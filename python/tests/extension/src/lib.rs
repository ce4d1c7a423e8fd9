//! `test_ops`, an extension module for the tests of the Python package.

mod composed;
mod cross_check;
mod reference;

use ascend_ops::op::Operator;
use ascend_ops_spec::model::{FunctionBody, Kind};
use ascend_ops_torch::Plugin;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

ascend_ops::include_ops!();

#[pymodule]
fn test_ops(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(builtins, module)?)?;
    module.add_function(wrap_pyfunction!(cross_checked, module)?)?;
    let plugin = || Plugin::new("test_ops", ops::ALL);
    module.add("plugin", plugin())?;
    plugin().load_into(module)
}

/// The name in Rust of each function of the language, other than the fills.
#[pyfunction]
fn builtins() -> Vec<&'static str> {
    let functions = ascend_ops_spec::builtins::functions().into_iter();
    let names = functions.filter_map(|function| match function.body {
        FunctionBody::Builtin(name) if function.gives != Kind::Fill => Some(name),
        _ => None,
    });
    names.collect()
}

/// A plugin of one operator, whose checks panic unless the interpreter agrees with them. It serves
/// until this thread asks for the next.
#[pyfunction]
fn cross_checked(namespace: &str, id: &str) -> PyResult<Plugin> {
    let all: &[&Operator] = match namespace {
        "ascend_ops" => ascend_ops::ops::ALL,
        _ => ops::ALL,
    };
    let found = all.iter().find(|operator| operator.id == id);
    let found = found.ok_or_else(|| PyKeyError::new_err(id.to_owned()))?;
    let checked = &*Box::leak(Box::new(cross_check::operator(found)));
    Ok(Plugin::new("cross_checked", vec![checked].leak()))
}
