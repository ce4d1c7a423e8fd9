//! Calls that Python describes instead of making: for fake tensors, goldens and sharding.
//!
//! A tensor is `(dtype, shape, data)`, where `data` is its packed bytes, or `None` for a meta tensor.
//! Its strides are an attribute of that tuple, which earlier plugins read too.

use ascend_ops::op::{Kind, Operator, Param, Value};
use ascend_ops::{DType, Device, Layout, Tensor};
use ascend_ops_spec::builtins::Operand;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyInt, PyString};

use crate::arguments::{self, ArgVec, Argument};
use crate::dtype;
use crate::error::{Error, Result, is_bad_value};

/// A tensor as Python describes it.
#[derive(FromPyObject)]
pub(crate) struct DescribedTensor {
    #[pyo3(item(0))]
    dtype: String,
    #[pyo3(item(1))]
    shape: Vec<usize>,
    #[pyo3(item(2))]
    data: Option<PyBackedBytes>,
    strides: Vec<usize>,
}

impl DescribedTensor {
    /// With data it is packed, or transposed if the original is, since a rule may ask for that.
    pub(crate) fn build(self) -> Result<Tensor> {
        let dtype = parse(self.dtype)?;
        let shape = &self.shape;
        let strides = &self.strides;
        let extent = Layout::new(shape, strides, 0)?.extent();
        let meta = Tensor::meta(dtype, &[extent])?.as_strided(shape, strides, 0)?;
        let Some(bytes) = self.data else {
            return Ok(meta);
        };
        let packed = Tensor::from_bytes(&Device::cpu(), dtype, shape, &bytes)?;
        if !meta.is_transposed() {
            return Ok(packed);
        }
        let storage = Tensor::zeros(&Device::cpu(), dtype, &[extent])?;
        let mut transposed = storage.as_strided(shape, strides, 0)?;
        transposed.copy_from(&packed)?;
        Ok(transposed)
    }
}

/// What stands for one output in Python.
#[derive(IntoPyObject)]
pub(crate) enum Grouped<T> {
    One(T),
    List(Vec<T>),
}

/// Gathers an item for each tensor, which comes after its output's position, into one per output.
pub(crate) fn grouped<T>(
    operator: &Operator,
    items: impl IntoIterator<Item = (usize, T)>,
) -> Vec<Grouped<T>> {
    let empty = |_| Grouped::List(Vec::new());
    let mut outputs: Vec<_> = operator.outputs.iter().map(empty).collect();
    for (position, item) in items {
        match &mut outputs[position] {
            Grouped::List(list) if operator.outputs[position].is_list => list.push(item),
            output => *output = Grouped::One(item),
        }
    }
    outputs
}

fn parse(name: String) -> Result<DType> {
    name.parse().map_err(|_| Error::UnknownDType(name))
}

/// Every argument of one call, in the spec's order.
pub(crate) struct Described {
    operator: &'static Operator,
    arguments: Vec<Argument>,
    tensors: Vec<Tensor>,
}

impl Described {
    pub(crate) fn new(operator: &'static Operator, given: &[Bound<'_, PyAny>]) -> PyResult<Self> {
        let mut call = Self {
            operator,
            arguments: Vec::new(),
            tensors: Vec::new(),
        };
        for (param, value) in operator.args.iter().zip(given) {
            let argument = call.convert(param, value).map_err(|error| {
                if !is_bad_value(value.py(), &error) {
                    return error;
                }
                let Param { name, declared, .. } = param;
                PyTypeError::new_err(format!("{}: `{name}` must be {declared}", operator.name))
            })?;
            let argument =
                argument.map_err(|error| error.in_argument(param.name).raised_by(operator.name))?;
            call.arguments.push(argument);
        }
        Ok(call)
    }

    /// The outer error is for a value of another type, and the inner one for a bad value.
    fn convert(&mut self, param: &Param, value: &Bound<'_, PyAny>) -> PyResult<Result<Argument>> {
        let first = self.tensors.len();
        // A torch op gets every scalar as a float. A core operator has none.
        let is_core = self.operator.group().is_some();
        Ok(Ok(match param.kind {
            _ if value.is_none() => Argument::None,
            Kind::Tensor => {
                return Ok(self
                    .add([value.extract()?])
                    .map(|()| Argument::Tensor(first)));
            }
            Kind::Tensors => {
                let added = self.add(value.extract::<Vec<_>>()?);
                return Ok(added.map(|()| Argument::Tensors(first..self.tensors.len())));
            }
            Kind::DType if value.is_instance_of::<PyString>() => {
                return Ok(
                    parse(value.extract()?).map(|dtype| Argument::Int(dtype::to_argument(dtype)))
                );
            }
            Kind::Scalar if is_core && value.is_instance_of::<PyBool>() => {
                Argument::Bool(value.extract()?)
            }
            Kind::Scalar if is_core && value.is_instance_of::<PyInt>() => {
                Argument::Int(value.extract()?)
            }
            Kind::Int | Kind::DType => Argument::Int(value.extract()?),
            Kind::Bool => Argument::Bool(value.is_truthy()?),
            Kind::Str => Argument::Str(value.extract::<String>()?.into_bytes().into()),
            Kind::Ints => Argument::Ints(value.extract::<Vec<_>>()?.into()),
            Kind::Scalars if is_core && value.extract::<Vec<i64>>().is_ok() => {
                Argument::Ints(value.extract::<Vec<_>>()?.into())
            }
            Kind::Floats | Kind::Scalars => Argument::Floats(value.extract::<Vec<_>>()?.into()),
            Kind::Bools => {
                let items = value.try_iter()?.map(|item| item?.is_truthy());
                Argument::Bools(items.collect::<PyResult<_>>()?)
            }
            _ => Argument::Float(value.extract()?),
        }))
    }

    fn add(&mut self, tensors: impl IntoIterator<Item = DescribedTensor>) -> Result<()> {
        for tensor in tensors {
            self.tensors.push(tensor.build()?);
        }
        Ok(())
    }

    /// The arguments as the library takes them.
    pub(crate) fn values(&self) -> PyResult<ArgVec<Value<'_>>> {
        let mut values = ArgVec::new();
        arguments::borrow(
            self.operator.args,
            &self.arguments,
            &self.tensors,
            &mut values,
        )
        .map_err(|error| error.raised_by(self.operator.name))?;
        Ok(values)
    }
}
