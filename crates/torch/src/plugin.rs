//! What the Python package sees of an extension module's operators.

use std::collections::HashSet;

use ascend_ops::DType;
use ascend_ops::op::Operator;
use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;

use crate::abi::{Torch, stable_only};
use crate::gate::Gate;
use crate::operator::NativeOperator;
use crate::twin::Twin;
use crate::{PROTOCOL, dtype, emit};

/// The operators of one torch namespace.
#[pyclass(frozen)]
pub struct Plugin {
    #[pyo3(get)]
    namespace: &'static str,
    operators: &'static [&'static Operator],
}

impl Plugin {
    /// Touches neither torch nor Python.
    pub fn new(namespace: &'static str, operators: &'static [&'static Operator]) -> Self {
        Self {
            namespace,
            operators,
        }
    }

    /// Registers the operators with torch, and gives `module` a function for each.
    pub fn load_into(self, module: &Bound<'_, PyModule>) -> PyResult<()> {
        module
            .py()
            .import("ascend_ops._plugin")?
            .call_method1("load", (self, module))?;
        Ok(())
    }

    /// Refuses a list of operators that lacks the backward of one of them.
    fn check_backwards(&self) -> PyResult<()> {
        let ids: HashSet<_> = self.operators.iter().map(|operator| operator.id).collect();
        for Operator { id, backward, .. } in self.operators {
            if let Some(lacked) = backward.filter(|backward| !ids.contains(backward.op.id)) {
                let namespace = self.namespace;
                let lacked = lacked.op.id;
                let message = format!("{namespace} has `{id}`, but not its backward `{lacked}`");
                return Err(PyImportError::new_err(message));
            }
        }
        Ok(())
    }
}

#[pymethods]
impl Plugin {
    #[getter]
    fn protocol(&self) -> u32 {
        PROTOCOL
    }

    /// Each operator's name, once however many overloads it has.
    #[getter]
    fn names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self
            .operators
            .iter()
            .map(|operator| operator.name)
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The text of a `.pyi` file.
    fn stubs(&self) -> String {
        emit::stub_file(self.operators)
    }

    /// Each dtype's name in specs, and in the module `torch`.
    #[staticmethod]
    fn dtype_names() -> Vec<(&'static str, &'static str)> {
        dtype::names()
    }

    /// The spec's name for the dtype that an argument gives as a number.
    #[staticmethod]
    fn dtype_name(number: i64) -> PyResult<&'static str> {
        Ok(dtype::from_argument(number)?.name())
    }

    /// CANN's number for a dtype, by its name in specs.
    #[staticmethod]
    fn acl_code(name: &str) -> Option<i32> {
        let dtype: DType = name.parse().ok()?;
        Some(ascend_ops_dtype::DType::from(dtype).to_acl())
    }

    /// Each extension module has its own copy of the library, and so its own cache.
    fn empty_host_cache(&self, py: Python<'_>) -> usize {
        py.detach(ascend_ops::empty_host_cache)
    }

    /// The kernel for the twin of an operator, of this plugin or of another.
    #[staticmethod]
    fn twin(kernel: Py<PyAny>, keep: Py<PyAny>, placeholder: Py<PyAny>) -> Twin {
        Twin {
            kernel,
            keep,
            placeholder,
        }
    }

    /// Needs torch to have been imported.
    fn operators(&self) -> PyResult<Vec<NativeOperator>> {
        Torch::find()
            .map_err(|error| PyImportError::new_err(format!("unsupported torch: {error}")))?;
        self.check_backwards()?;
        let native = |&operator| NativeOperator::new(self.namespace, operator, self.operators);
        Ok(self.operators.iter().map(native).collect())
    }

    /// Whether this torch can have the autograd gate. The arguments are from `gate_layout`.
    fn find_gate(&self, keys_offset: usize, plain_keys: u64) -> bool {
        // SAFETY: `gate_layout` has checked torch's release, and found the offset in real tensors.
        !stable_only() && unsafe { Gate::find(keys_offset, plain_keys) }.is_ok()
    }
}
