//! Softmax, its logarithm, and their gradients.

use super::lanes::lane_indices;
use crate::op::{Input, Output};
use crate::{Result, aten};

/// Stores what `finish` makes of each logarithm of the softmax of `input`, in the dtype of `out`.
fn from_logarithms(
    input: Input<'_>,
    dim: i64,
    mut out: Output<'_>,
    finish: fn(f64) -> f64,
) -> Result<()> {
    let dtype = out.dtype();
    let x = |index| input.number(index).cast(dtype).float();
    for lane in lane_indices(input.shape(), &[dim])? {
        let peak = lane.clone().map(x).fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = lane.clone().map(|index| (x(index) - peak).exp()).sum();
        lane.for_each(|index| out.set(index, finish(x(index) - peak - total.ln())));
    }
    Ok(())
}

pub(crate) fn softmax(call: aten::softmax::Call<'_>) -> Result<()> {
    from_logarithms(call.self_, call.dim, call.out, f64::exp)
}

pub(crate) fn log_softmax(call: aten::log_softmax::Call<'_>) -> Result<()> {
    from_logarithms(call.self_, call.dim, call.out, |log| log)
}

pub(crate) fn softmax_backward(mut call: aten::softmax_backward::Call<'_>) -> Result<()> {
    let grad = call.grad_output;
    let y = call.output;
    for lane in lane_indices(y.shape(), &[call.dim])? {
        let total: f64 = lane.clone().map(|at| grad.get(at) * y.get(at)).sum();
        lane.for_each(|at| call.out.set(at, y.get(at) * (grad.get(at) - total)));
    }
    Ok(())
}

pub(crate) fn log_softmax_backward(mut call: aten::log_softmax_backward::Call<'_>) -> Result<()> {
    let grad = call.grad_output;
    let y = call.output;
    for lane in lane_indices(y.shape(), &[call.dim])? {
        let total: f64 = lane.clone().map(|at| grad.get(at)).sum();
        lane.for_each(|at| call.out.set(at, grad.get(at) - y.get(at).exp() * total));
    }
    Ok(())
}
