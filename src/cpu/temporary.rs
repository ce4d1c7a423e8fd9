//! Memory for a tensor between two loops.

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{DType, View, ViewMut, cast};

use crate::Result;
use crate::op::Input;
use crate::tensor::CollectFallibly;

/// It takes no memory until it holds a tensor. Its words align every real dtype.
#[derive(Default)]
pub(super) struct Temporary(Vec<u64>);

impl Temporary {
    pub(super) fn hold(&mut self, dtype: DType, shape: &[usize]) -> Result<ViewMut<'_>> {
        let words = dtype.bytes_for(shape.iter().product()).div_ceil(8);
        self.0 = std::iter::repeat_n(0, words).collect_or_fail()?;
        Ok(ViewMut::packed(
            dtype,
            shape,
            bytemuck::cast_slice_mut(&mut self.0),
        )?)
    }

    /// A copy of `x`, which has `shape`, for a kernel that takes slices.
    pub(super) fn pack<'a>(
        &'a mut self,
        cpu: Cpu,
        x: View<'_>,
        dtype: crate::DType,
        shape: &'a [usize],
    ) -> Result<Input<'a>> {
        cast(cpu, x, self.hold(dtype.into(), shape)?)?;
        Ok(Input {
            dtype,
            shape,
            bytes: &bytemuck::cast_slice(&self.0)[..dtype.bytes_for(x.numel())],
            transposed: false,
        })
    }

    /// `x` itself if it has `dtype`, and else a converted copy.
    pub(super) fn convert<'a>(
        &'a mut self,
        cpu: Cpu,
        x: View<'a>,
        dtype: DType,
    ) -> Result<View<'a>> {
        if x.dtype() == dtype {
            return Ok(x);
        }
        cast(cpu, x, self.hold(dtype, x.shape())?)?;
        Ok(View::packed(
            dtype,
            x.shape(),
            bytemuck::cast_slice(&self.0),
        )?)
    }
}
