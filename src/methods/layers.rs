//! Methods that apply a layer's weights.

use crate::{Result, Tensor, aten, ops};

/// # Layers
///
/// Arguments that do not fit each other give [`Error::Op`](crate::Error::Op), which names the rule.
impl Tensor {
    /// The matrix product. Leading axes are a batch, and are broadcast.
    ///
    /// ```
    /// use ascend_ops::{Device, Tensor};
    ///
    /// let x = Tensor::from_slice(&Device::cpu(), &[1.0f32, 2.0], &[1, 2])?;
    /// let weight = Tensor::from_slice(&Device::cpu(), &[1.0f32, 0.0, 1.0, 1.0, 0.0, 3.0], &[3, 2])?;
    /// assert_eq!(x.matmul(&weight.t()?)?.to_vec::<f32>()?, [1.0, 3.0, 6.0]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    pub fn matmul(&self, other: &Tensor) -> Result<Self> {
        Ok(aten::matmul::call(&self.running_device(), self, other, &Default::default())?.out)
    }

    /// Normalises the last axes, as many as `weight` has, and then scales and shifts them.
    pub fn layer_norm(&self, weight: &Tensor, bias: Option<&Tensor>, eps: f64) -> Result<Self> {
        let shape: Vec<i64> = weight.shape().iter().map(|&size| size as i64).collect();
        let options = aten::layer_norm::Options::new().eps(eps);
        let device = &self.running_device();
        Ok(aten::layer_norm::call(device, self, &shape, Some(weight), bias, &options)?.out)
    }

    /// RMSNorm over the last axes, as many as `weight` has.
    pub fn rms_norm(&self, weight: &Tensor, eps: f64) -> Result<Self> {
        let options = ops::rms_norm::Options::new().epsilon(eps);
        Ok(ops::rms_norm::call(&self.running_device(), self, weight, &options)?.y)
    }

    /// The [RMSNorm](Self::rms_norm) of `self + residual`, and that sum, from one launch.
    pub fn add_rms_norm(
        &self,
        residual: &Tensor,
        weight: &Tensor,
        eps: f64,
    ) -> Result<(Self, Self)> {
        let options = ops::add_rms_norm::Options::new().epsilon(eps);
        let device = &self.running_device();
        let outputs = ops::add_rms_norm::call(device, self, residual, weight, &options)?;
        Ok((outputs.y, outputs.x))
    }

    /// `silu(gate) * up`, where those are the halves of the last axis.
    pub fn swiglu(&self) -> Result<Self> {
        Ok(ops::swiglu::call(&self.running_device(), self, &Default::default())?.out)
    }

    /// The rows of this table that `ids` name. An NPU is waited for unless `ids` is
    /// [read-only](Self::read_only).
    pub fn embedding(&self, ids: &Tensor) -> Result<Self> {
        Ok(aten::embedding::call(&self.running_device(), self, ids, &Default::default())?.out)
    }
}
