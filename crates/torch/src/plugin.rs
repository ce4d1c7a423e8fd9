//! What the Python package sees of an extension module's operators.

use std::collections::HashSet;
use std::sync::OnceLock;

use ascend_ops::DType;
use ascend_ops::op::{OpErrorKind, Operator, OutputState};
use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;

use crate::abi::{Torch, stable_only, torch};
use crate::described::{Described, DescribedTensor, Grouped, grouped};
use crate::emit::{self, Description, Outline};
use crate::error::Error;
use crate::gate::{self, Gate, Twin};
use crate::kernel::Kernel;
use crate::testing::{self, CaseSummary, Samples};
use crate::trampolines::Trampolines;
use crate::{PROTOCOL, dtype, loaded};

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
        let native = |&operator: &&'static Operator| NativeOperator {
            namespace: self.namespace,
            operator,
            samples: Samples::new(operator, self.operators),
            outline: Outline::new(operator),
            trampolines: OnceLock::new(),
        };
        Ok(self.operators.iter().map(native).collect())
    }

    /// Whether this torch can have the autograd gate. The arguments are from `gate_layout`.
    fn find_gate(&self, keys_offset: usize, plain_keys: u64) -> bool {
        // SAFETY: `gate_layout` has checked torch's release, and found the offset in real tensors.
        !stable_only() && unsafe { Gate::find(keys_offset, plain_keys) }.is_ok()
    }
}

/// An output's dtype and shape and whether it holds a result, unless it is absent.
type Inferred = Option<(&'static str, Vec<usize>, bool)>;

/// The native half of one operator.
#[pyclass(frozen)]
pub(crate) struct NativeOperator {
    namespace: &'static str,
    pub(crate) operator: &'static Operator,
    #[pyo3(get)]
    outline: Outline,
    samples: Samples,
    trampolines: OnceLock<Trampolines>,
}

impl NativeOperator {
    pub(crate) fn raise(&self, error: impl Into<Error>) -> PyErr {
        loaded::take_interruption().unwrap_or_else(|| error.into().raised_by(self.operator.name))
    }

    fn trampolines(&self) -> Result<Trampolines, Error> {
        if let Some(made) = self.trampolines.get() {
            return Ok(*made);
        }
        let twin = format!(
            "{}::{}",
            self.namespace,
            self.outline.twin.as_deref().unwrap_or("")
        );
        let kernel = Kernel::new(self.operator, &twin)?;
        // Registrations are never withdrawn.
        let made = Trampolines::to(Box::leak(Box::new(kernel)))?;
        Ok(*self.trampolines.get_or_init(|| made))
    }
}

#[pymethods]
impl NativeOperator {
    #[getter]
    fn description(&self) -> Description {
        Description::new(self.operator)
    }

    #[getter]
    fn sharding_rule(&self) -> crate::sharding::Rule {
        crate::sharding::Rule(self.operator)
    }

    /// The op must have been defined with the outline's `kernel_signature`.
    fn register_kernel(&self) -> PyResult<()> {
        let kernel = self.trampolines()?.device;
        // The last key brings it the calls that it must refuse: on other devices, or with no tensor.
        for key in [c"CPU", c"PrivateUse1", c"CompositeExplicitAutograd"] {
            // SAFETY: the schema and the kernel's slots come from one list of parameters.
            unsafe { torch().register(self.namespace, &self.outline.kernel, key, kernel) }?;
        }
        Ok(())
    }

    /// The gate must have been found, and the twin defined with the same signature.
    fn register_gate(&self) -> PyResult<()> {
        let gate = self.trampolines()?.gate;
        // SAFETY: the schema and the gate's slots come from one list of parameters.
        Ok(unsafe { torch().register(self.namespace, &self.outline.kernel, c"Autograd", gate) }?)
    }

    /// Hands the gate what the twin raised.
    fn keep_exception(&self, exception: Bound<'_, PyAny>) {
        gate::keep_exception(PyErr::from_value(exception));
    }

    /// Raises what the kernel would for a described call, as far as that needs no tensor's values.
    fn check(&self, arguments: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        let call = Described::new(self.operator, &arguments)?;
        match self.operator.infer(&call.values()?) {
            Err(ascend_ops::Error::Op(error)) if matches!(error.kind, OpErrorKind::NeedsValues) => {
                Ok(())
            }
            outcome => outcome.map(drop).map_err(|error| self.raise(error)),
        }
    }

    /// The outputs of a described call.
    fn infer(&self, arguments: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<Grouped<Inferred>>> {
        let call = Described::new(self.operator, &arguments)?;
        let plan = self
            .operator
            .infer(&call.values()?)
            .map_err(|error| self.raise(error))?;
        let outputs = plan.outputs().iter().map(|output| {
            let described = (
                output.dtype.name(),
                output.shape.to_vec(),
                output.state.is_written(),
            );
            let is_present = output.state != OutputState::Absent;
            (output.position, is_present.then_some(described))
        });
        Ok(grouped(self.operator, outputs))
    }

    /// The int results of a described call.
    fn int_outputs(&self, arguments: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<i64>> {
        let call = Described::new(self.operator, &arguments)?;
        let ints = self.operator.int_outputs(&call.values()?);
        ints.map_err(|error| self.raise(error))
    }

    /// The sample cases.
    fn cases(&self) -> PyResult<Vec<CaseSummary>> {
        self.samples.summaries().map_err(|error| self.raise(error))
    }

    /// The arguments of the case at `index`, in the spec's order.
    fn case_arguments<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        seed: u64,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let drawn = py
            .detach(|| self.samples.draw(index, seed))
            .map_err(|error| self.raise(error))?;
        drawn
            .values()
            .into_iter()
            .map(|value| testing::to_python(py, value))
            .collect()
    }

    /// The reference's outputs for a call that is described with its data.
    fn golden<'py>(
        &self,
        py: Python<'py>,
        arguments: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Grouped<Bound<'py, PyAny>>>> {
        let call = Described::new(self.operator, &arguments)?;
        let values = call.values()?;
        let goldens = py
            .detach(|| self.operator.golden(&values))
            .map_err(|error| self.raise(error))?;
        let mut tensors = Vec::new();
        for golden in &goldens {
            let tensor = testing::to_python(py, golden.tensor.as_ref().into())?;
            tensors.push((golden.position, tensor));
        }
        Ok(grouped(self.operator, tensors))
    }

    /// A message for each of `outputs` that is not within its tolerance of the reference's. A list
    /// gives way to its tensors.
    fn differences(
        &self,
        py: Python<'_>,
        arguments: Vec<Bound<'_, PyAny>>,
        outputs: Vec<Option<DescribedTensor>>,
        hardware: bool,
    ) -> PyResult<Vec<String>> {
        let call = Described::new(self.operator, &arguments)?;
        let values = call.values()?;
        py.detach(|| testing::differences(self.operator, &values, outputs, hardware))
            .map_err(|error| self.raise(error))
    }
}
