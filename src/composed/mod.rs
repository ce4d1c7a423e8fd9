//! Fused operators built from core operators, for an NPU that has no entry point for them.
//!
//! They compute in `f32`, as the fused kernels do, and never read a value on the host.

mod int4;
mod mhc_post;
mod mhc_pre;
mod quant;
mod sinkhorn;

pub(crate) use int4::*;
pub(crate) use mhc_post::*;
pub(crate) use mhc_pre::*;
pub(crate) use quant::*;
pub(crate) use sinkhorn::{mhc_sinkhorn, mhc_sinkhorn_backward};

use crate::{DType, Result, Tensor};

/// `tensor` as `f32`, in another shape.
fn widened(tensor: &Tensor, shape: &[usize]) -> Result<Tensor> {
    tensor.to_dtype(DType::F32)?.reshape(shape)
}

/// Writes `value` to an output that has as many elements, unless that is switched off.
fn store(output: impl Into<Option<Tensor>>, value: &Tensor) -> Result<()> {
    match output.into() {
        Some(mut output) => output.assign(&value.reshape(output.shape())?),
        None => Ok(()),
    }
}

/// The number of tokens, and the sizes of the last two axes.
fn tokens_and_matrix(tensor: &Tensor) -> [usize; 3] {
    let (tokens, matrix) = tensor.shape().split_at(tensor.shape().len() - 2);
    [tokens.iter().product(), matrix[0], matrix[1]]
}

/// `1 / sqrt(mean(rows * rows) + epsilon)`, with a last axis of 1.
fn inverse_rms(rows: &Tensor, epsilon: f64) -> Result<Tensor> {
    (rows * rows)?.mean_keepdim(&[-1])?.add(epsilon)?.rsqrt()
}
