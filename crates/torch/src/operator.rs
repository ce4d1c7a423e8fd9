//! What the Python package sees of one operator.

use std::sync::OnceLock;

use ascend_ops::op::{OpErrorKind, Operator, OutputState};
use pyo3::prelude::*;

use crate::abi::torch;
use crate::described::{Described, DescribedTensor, Grouped, grouped};
use crate::emit::{Description, Outline};
use crate::error::Error;
use crate::kernel::Kernel;
use crate::sharding::Rule;
use crate::testing::{self, CaseSummary, Samples};
use crate::trampolines::Trampolines;
use crate::{gate, loaded};

/// An output's dtype and shape and whether it holds a result, unless it is absent.
type Inferred = Option<(&'static str, Vec<usize>, bool)>;

/// The native half of one operator.
#[pyclass(frozen)]
pub(crate) struct NativeOperator {
    namespace: &'static str,
    operator: &'static Operator,
    #[pyo3(get)]
    outline: Outline,
    samples: Samples,
    trampolines: OnceLock<Trampolines>,
}

impl NativeOperator {
    /// `siblings` are all the operators of its namespace.
    pub(crate) fn new(
        namespace: &'static str,
        operator: &'static Operator,
        siblings: &'static [&'static Operator],
    ) -> Self {
        Self {
            namespace,
            operator,
            samples: Samples::new(operator, siblings),
            outline: Outline::new(operator),
            trampolines: OnceLock::new(),
        }
    }

    fn raise(&self, error: impl Into<Error>) -> PyErr {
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
    fn sharding_rule(&self) -> Rule {
        Rule(self.operator)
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
