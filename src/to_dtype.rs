//! The one method of a tensor that calls an operator, and so stands above both.

use crate::aten::cast;
use crate::{DType, Result, Tensor};

impl Tensor {
    /// This tensor if it has `dtype`, or else a contiguous copy that has, on its own device.
    ///
    /// It converts as [`aten::cast`](crate::aten::cast) does, and on an NPU does not wait.
    ///
    /// ```
    /// use ascend_ops::{DType, Device, Tensor};
    ///
    /// let x = Tensor::from_slice(&Device::cpu(), &[1.5f32, -2.5], &[2])?;
    /// assert_eq!(x.to_dtype(DType::I32)?.to_vec::<i32>()?, [1, -2]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    pub fn to_dtype(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        Ok(cast::call(&self.device(), self, dtype, &cast::Options::new())?.out)
    }
}
