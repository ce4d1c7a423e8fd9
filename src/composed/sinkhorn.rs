//! The Sinkhorn iteration on the matrices of all tokens, and the operators that are nothing else.

use super::{store, tokens_and_matrix};
use crate::op::{OpError, Operator, Support};
use crate::{Device, Result, Tensor, ops};

/// The saved buffers of `mhc_sinkhorn` pad each row to this many values.
const LANES: usize = 8;
/// Steps are saved so many at a time, which takes fewer launches than one by one.
const STEPS_PER_STACK: usize = 64;

/// A slice for each step: `[steps, tokens, N]` of sums, and `[steps, tokens, N, N]` of matrices.
pub(super) struct Saved {
    pub sums: Tensor,
    pub matrices: Tensor,
}

pub(super) struct Iterated {
    pub softmax: Tensor,
    pub last: Tensor,
}

/// What a step sums over: each row at an even step, and each column at an odd one.
fn axis_of(step: usize) -> usize {
    2 - step % 2
}

/// Runs `2 * iterations` steps on `logits` of `[tokens, N, N]`.
pub(super) fn sinkhorn(
    logits: &Tensor,
    iterations: usize,
    eps: f64,
    saved: Option<&Saved>,
) -> Result<Iterated> {
    let exponentials = (logits - logits.amax_keepdim(&[-1])?)?.exp()?;
    let row_sums = exponentials.sum_keepdim(&[-1])?;
    let softmax = (exponentials / &row_sums)?;
    let mut matrix = (&softmax + eps)?;
    let mut sums = (row_sums + eps)?;
    let mut unsaved_sums = Vec::new();
    let mut unsaved_matrices = Vec::new();
    let steps = 2 * iterations;
    for step in 0..steps {
        if step > 0 {
            sums = (matrix.sum_keepdim(&[axis_of(step) as i64])? + eps)?;
            matrix = (matrix / &sums)?;
        }
        let Some(saved) = saved else { continue };
        unsaved_sums.push(sums.squeeze(axis_of(step))?);
        unsaved_matrices.push(matrix.clone());
        if unsaved_sums.len() == STEPS_PER_STACK || step + 1 == steps {
            save(&saved.sums, step + 1, &mut unsaved_sums)?;
            save(&saved.matrices, step + 1, &mut unsaved_matrices)?;
        }
    }
    Ok(Iterated {
        softmax,
        last: matrix,
    })
}

/// Moves `slices` into those of `history` that come just before `end`.
fn save(history: &Tensor, end: usize, slices: &mut Vec<Tensor>) -> Result<()> {
    let place = history.narrow(0, end - slices.len(), slices.len())?;
    store(place, &Tensor::stack(&std::mem::take(slices), 0)?)
}

/// The gradient of the logits, from that of the last matrix. `matrix_of` is not asked for step 0.
pub(super) fn sinkhorn_backward(
    mut grad: Tensor,
    softmax: &Tensor,
    sums: &Tensor,
    matrix_of: impl Fn(usize) -> Result<Tensor>,
) -> Result<Tensor> {
    let centred = |grad: &Tensor, matrix: &Tensor, axis: usize| {
        grad - (grad * matrix)?.sum_keepdim(&[axis as i64])?
    };
    for step in (1..sums.shape()[0]).rev() {
        let axis = axis_of(step);
        let sums = sums.select(0, step)?.unsqueeze(axis)?;
        grad = (centred(&grad, &matrix_of(step)?, axis)? / sums)?;
    }
    centred(&grad, softmax, axis_of(0))? * softmax
}

/// The flat buffers of `mhc_sinkhorn`, laid out as on the CPU: `norm[token][step][row][lane]` and
/// `sum[token][step][lane]`.
fn unpadded(norm: &Tensor, sum: &Tensor, tokens: usize, n: usize) -> Result<Saved> {
    let steps = sum.numel() / LANES / tokens;
    let sums = sum.view(&[tokens, steps, LANES])?.narrow(2, 0, n)?;
    let matrices = norm.view(&[tokens, steps, n, LANES])?.narrow(3, 0, n)?;
    Ok(Saved {
        sums: sums.transpose(0, 1)?,
        matrices: matrices.transpose(0, 1)?,
    })
}

/// A chip's kernel lays the buffers out in its own way, so the pair cannot be mixed.
fn require_composed(partner: &Operator, device: &Device) -> Result<()> {
    match partner.support(device)? {
        Support::Composed => Ok(()),
        _ => Err(OpError::rule(
            partner,
            "this CANN has its kernel, which shares no saved buffers with a composed call; \
             compose both, with ASCEND_OPS_COMPOSE=always",
        )),
    }
}

pub(crate) fn mhc_sinkhorn(call: ops::mhc_sinkhorn::Composed<'_>) -> Result<()> {
    let [tokens, n, _] = tokens_and_matrix(call.x);
    let mut saved = None;
    if let Some((norm, sum)) = call.norm_out.zip(call.sum_out) {
        require_composed(&ops::mhc_sinkhorn_backward::OPERATOR, call.device)?;
        norm.fill_zero(call.device)?;
        sum.fill_zero(call.device)?;
        saved = Some(unpadded(&norm, &sum, tokens, n)?);
    }
    let logits = call.x.reshape(&[tokens, n, n])?;
    let iterated = sinkhorn(&logits, call.num_iters as usize, call.eps, saved.as_ref())?;
    if let Some(saved) = saved {
        // The backward has no `eps` to take off again.
        store(saved.matrices.select(0, 0)?, &iterated.softmax)?;
    }
    store(call.y, &iterated.last)
}

pub(crate) fn mhc_sinkhorn_backward(call: ops::mhc_sinkhorn_backward::Composed<'_>) -> Result<()> {
    require_composed(&ops::mhc_sinkhorn::OPERATOR, call.device)?;
    let [tokens, n, _] = tokens_and_matrix(call.grad_y);
    let saved = unpadded(call.norm, call.sum, tokens, n)?;
    // CANN would copy each strided slice by itself.
    let sums = saved.sums.contiguous()?;
    let matrices = saved.matrices.contiguous()?;
    let grad = call.grad_y.reshape(&[tokens, n, n])?;
    let matrix_of = |step| matrices.select(0, step);
    store(
        call.grad_x,
        &sinkhorn_backward(grad, &matrix_of(0)?, &sums, matrix_of)?,
    )
}
