//! The native half of `ascend_ops.testing`.

use std::sync::OnceLock;

use ascend_ops::golden::{self, Arguments, Case, Standard};
use ascend_ops::op::{Operator, Registry, Value};
use ascend_ops::{Device, Tensor};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::described::DescribedTensor;
use crate::error::Result;

/// A case's number and description, part of the message if it is refused, and whether it is large.
pub(crate) type CaseSummary = (usize, String, Option<String>, bool);

/// An operator's sample cases, listed when they are first wanted.
pub(crate) struct Samples {
    operator: &'static Operator,
    /// The plugin's operators, among which a backward finds its forward.
    siblings: &'static [&'static Operator],
    cases: OnceLock<Vec<Case>>,
}

impl Samples {
    pub(crate) fn new(operator: &'static Operator, siblings: &'static [&'static Operator]) -> Self {
        Self {
            operator,
            siblings,
            cases: OnceLock::new(),
        }
    }

    fn cases(&self) -> Result<&[Case]> {
        if let Some(cases) = self.cases.get() {
            return Ok(cases);
        }
        let cases = golden::cases(&Registry::default().with(self.siblings), self.operator)?;
        Ok(self.cases.get_or_init(|| cases))
    }

    pub(crate) fn summaries(&self) -> Result<Vec<CaseSummary>> {
        let summary = |case: &Case| {
            (
                case.id(),
                case.to_string(),
                case.refusal().map(str::to_owned),
                case.is_large(),
            )
        };
        Ok(self.cases()?.iter().map(summary).collect())
    }

    pub(crate) fn draw(&self, index: usize, seed: u64) -> Result<Arguments> {
        Ok(self.cases()?[index].arguments(&Device::cpu(), seed)?)
    }
}

/// A dtype becomes `(name,)`, and a tensor `(dtype, shape, strides, offset, storage)`.
pub(crate) fn to_python<'py>(py: Python<'py>, value: Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Tensor(tensor) => {
            let layout = tensor.layout();
            let bytes = storage(tensor)?;
            // Unlike `new`, this raises a `MemoryError` instead of panicking.
            let storage = PyByteArray::new_with(py, bytes.len(), |target| {
                target.copy_from_slice(&bytes);
                Ok(())
            })?;
            (
                tensor.dtype().name(),
                tensor.shape(),
                layout.strides(),
                layout.offset(),
                storage,
            )
                .into_bound_py_any(py)
        }
        Value::Tensors(tensors) => {
            let each = tensors.iter().map(|tensor| to_python(py, tensor.into()));
            each.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Int(value) => value.into_bound_py_any(py),
        Value::Float(value) => value.into_bound_py_any(py),
        Value::Bool(value) => value.into_bound_py_any(py),
        Value::Str(text) => text.into_bound_py_any(py),
        Value::DType(dtype) => (dtype.name(),).into_bound_py_any(py),
        Value::Ints(items) => items.into_bound_py_any(py),
        Value::Floats(items) => items.into_bound_py_any(py),
        Value::Bools(items) => items.into_bound_py_any(py),
        other => Err(PyNotImplementedError::new_err(format!(
            "no sample can hold {other}"
        ))),
    }
}

/// The bytes from the start of a tensor's storage to its last element.
fn storage(tensor: &Tensor) -> Result<Vec<u8>> {
    Ok(tensor
        .as_strided(&[tensor.layout().extent()], &[1], 0)?
        .to_bytes()?)
}

pub(crate) fn differences(
    operator: &Operator,
    arguments: &[Value<'_>],
    outputs: Vec<Option<DescribedTensor>>,
    hardware: bool,
) -> Result<Vec<String>> {
    let outputs = outputs
        .into_iter()
        .map(|output| output.map(DescribedTensor::build).transpose());
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    let standard = if hardware {
        Standard::hardware()
    } else {
        Standard::cpu()
    };
    let compared = standard.compare_call(operator, &operator.golden(arguments)?, &outputs)?;
    let failed = compared
        .iter()
        .filter(|(_, difference)| !difference.passed());
    Ok(failed
        .map(|(name, difference)| format!("`{name}`: {difference}"))
        .collect())
}
