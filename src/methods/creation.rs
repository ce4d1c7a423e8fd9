//! Methods that make a tensor on its device, with no upload.

use std::borrow::Borrow;
use std::ops::Range;

use crate::runtime::Scalar;
use crate::{DType, Device, Result, Tensor, aten};

/// # Filling and joining
///
/// Arguments that do not fit each other give [`Error::Op`](crate::Error::Op), which names the rule.
impl Tensor {
    /// A tensor whose elements are all `value`.
    pub fn full(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        value: impl Into<Scalar>,
    ) -> Result<Self> {
        let mut tensor = Self::zeros(device, dtype, shape)?;
        aten::fill_in_place::call(device, &mut tensor, value.into(), &Default::default())?;
        Ok(tensor)
    }

    /// The numbers of `range`, as `i64`.
    pub fn arange(device: &Device, range: Range<i64>) -> Result<Self> {
        let start = range.start.into();
        let end = range.end.into();
        Ok(aten::arange::call(device, start, end, &Default::default())?.out)
    }

    /// Joins tensors along `axis`.
    pub fn cat(tensors: &[impl Borrow<Tensor>], axis: i64) -> Result<Self> {
        let (device, tensors) = listed(tensors);
        Ok(aten::cat::call(&device, &tensors, &aten::cat::Options::new().dim(axis))?.out)
    }

    /// Joins tensors of one shape along a new `axis`.
    pub fn stack(tensors: &[impl Borrow<Tensor>], axis: i64) -> Result<Self> {
        let (device, tensors) = listed(tensors);
        Ok(aten::stack::call(&device, &tensors, &aten::stack::Options::new().dim(axis))?.out)
    }
}

/// The first tensor's device, and the list. The operator refuses an empty one on any device.
fn listed(tensors: &[impl Borrow<Tensor>]) -> (Device, Vec<Tensor>) {
    let tensors: Vec<Tensor> = tensors
        .iter()
        .map(|tensor| tensor.borrow().clone())
        .collect();
    let device = tensors
        .first()
        .map_or_else(Device::cpu, |first| first.running_device());
    (device, tensors)
}
