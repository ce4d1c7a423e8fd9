//! SwiGLU.

use super::{sigmoid, split_at_axis};
use crate::{Result, ops};

/// For each element of the output, in order, the positions of its `a` and `b` in the input.
fn halves(shape: &[usize], dim: i64) -> impl Iterator<Item = (usize, usize)> {
    let (before, size, after) = split_at_axis(shape, dim);
    let half = size / 2 * after;
    (0..before * half)
        .map(move |index| index + index / half * half)
        .map(move |a| (a, a + half))
}

pub(crate) fn swiglu(mut call: ops::swiglu::Call<'_>) -> Result<()> {
    for (index, (at_a, at_b)) in halves(call.self_.shape(), call.dim).enumerate() {
        let a = call.self_.get(at_a);
        let b = call.self_.get(at_b);
        call.out.set(index, a * sigmoid(a) * b);
    }
    Ok(())
}

pub(crate) fn swiglu_backward(mut call: ops::swiglu_backward::Call<'_>) -> Result<()> {
    for (index, (at_a, at_b)) in halves(call.self_.shape(), call.dim).enumerate() {
        let a = call.self_.get(at_a);
        let b = call.self_.get(at_b);
        let grad = call.grad_output.get(index);
        let gate = sigmoid(a);
        call.grad_input
            .set(at_a, grad * (gate + gate * (1.0 - gate) * a) * b);
        call.grad_input.set(at_b, grad * gate * a);
    }
    Ok(())
}
