//! The Sinkhorn iteration on one square matrix, and the operators that are nothing else.

use super::{dot, size_from_end, zeros};
use crate::tensor::{CollectFallibly, reserve_or_unwind};
use crate::{Result, ops};

/// The saved buffers of `mhc_sinkhorn` pad each row to this many values.
const LANES: usize = 8;

/// One normalisation: of the rows at an even step, and of the columns at an odd one.
pub(super) struct Step {
    pub sums: Vec<f64>,
    pub matrix: Vec<f64>,
}

/// The row or column that `step` puts the entry at `index` in.
fn line_of(step: usize, index: usize, n: usize) -> usize {
    if step.is_multiple_of(2) {
        index / n
    } else {
        index % n
    }
}

fn line_sums(step: usize, n: usize, entry: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = zeros(n);
    for index in 0..n * n {
        sums[line_of(step, index, n)] += entry(index);
    }
    sums
}

pub(super) fn divided(step: usize, matrix: &[f64], sums: &[f64]) -> Vec<f64> {
    matrix
        .iter()
        .enumerate()
        .map(|(index, entry)| entry / sums[line_of(step, index, sums.len())])
        .collect_or_unwind()
}

/// The softmax of each row, and all `2 * iterations` steps.
pub(super) fn sinkhorn(
    logits: &[f64],
    n: usize,
    iterations: usize,
    eps: f64,
) -> (Vec<f64>, Vec<Step>) {
    let largest: Vec<_> = logits
        .chunks(n)
        .map(|row| row.iter().copied().fold(f64::NEG_INFINITY, f64::max))
        .collect_or_unwind();
    let exponentials: Vec<_> = (0..n * n)
        .map(|index| (logits[index] - largest[index / n]).exp())
        .collect_or_unwind();
    let row_sums = line_sums(0, n, |index| exponentials[index]);
    let softmax = divided(0, &exponentials, &row_sums);
    let plus_eps = |values: &[f64]| values.iter().map(|value| value + eps).collect_or_unwind();
    let mut steps = reserve_or_unwind(2 * iterations);
    steps.push(Step {
        sums: plus_eps(&row_sums),
        matrix: plus_eps(&softmax),
    });
    for step in 1..2 * iterations {
        let before = &steps[step - 1].matrix;
        let sums = plus_eps(&line_sums(step, n, |index| before[index]));
        steps.push(Step {
            matrix: divided(step, before, &sums),
            sums,
        });
    }
    (softmax, steps)
}

/// The gradient of the logits, from that of the last matrix. `later` is every step but the first.
pub(super) fn sinkhorn_backward(
    mut grad: Vec<f64>,
    n: usize,
    softmax: &[f64],
    later: &[Step],
) -> Vec<f64> {
    for (step, Step { sums, matrix }) in later
        .iter()
        .enumerate()
        .rev()
        .map(|(index, saved)| (index + 1, saved))
    {
        let shared = line_sums(step, n, |index| grad[index] * matrix[index]);
        let centred: Vec<_> = (0..n * n)
            .map(|index| grad[index] - shared[line_of(step, index, n)])
            .collect_or_unwind();
        grad = divided(step, &centred, sums);
    }
    let shared: Vec<_> = grad
        .chunks(n)
        .zip(softmax.chunks(n))
        .map(|(grad, softmax)| dot(grad, softmax))
        .collect_or_unwind();
    (0..n * n)
        .map(|index| softmax[index] * (grad[index] - shared[index / n]))
        .collect_or_unwind()
}

fn padded(row: &[f64]) -> [f64; LANES] {
    std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0.0))
}

/// Saves `norm[token][step][row][lane]` and `sum[token][step][lane]`.
pub(crate) fn mhc_sinkhorn(mut call: ops::mhc_sinkhorn::Call<'_>) -> Result<()> {
    let n = size_from_end(call.x.shape(), 1);
    for token in 0..call.x.numel() / (n * n) {
        let (softmax, mut steps) = sinkhorn(
            &call.x.row(token, n * n),
            n,
            call.num_iters as usize,
            call.eps,
        );
        call.y.set_row(token, &steps[steps.len() - 1].matrix);
        let (Some(norm), Some(sum)) = (&mut call.norm_out, &mut call.sum_out) else {
            continue;
        };
        // The backward has no `eps` to take off again.
        steps[0].matrix = softmax;
        for (slot, step) in (token * steps.len()..).zip(&steps) {
            sum.set_row(slot, &padded(&step.sums));
            for (row, values) in step.matrix.chunks(n).enumerate() {
                norm.set_row(slot * n + row, &padded(values));
            }
        }
    }
    Ok(())
}

pub(crate) fn mhc_sinkhorn_backward(mut call: ops::mhc_sinkhorn_backward::Call<'_>) -> Result<()> {
    let n = size_from_end(call.grad_y.shape(), 1);
    let tokens = call.grad_y.numel() / (n * n);
    let count = call.sum.numel() / LANES / tokens;
    let saved = |slot: usize| Step {
        sums: call.sum.row(slot, LANES)[..n]
            .iter()
            .copied()
            .collect_or_unwind(),
        matrix: (0..n * n)
            .map(|index| call.norm.get((slot * n + index / n) * LANES + index % n))
            .collect_or_unwind(),
    };
    for token in 0..tokens {
        let steps: Vec<_> = (token * count..(token + 1) * count)
            .map(saved)
            .collect_or_unwind();
        let grad = sinkhorn_backward(
            call.grad_y.row(token, n * n),
            n,
            &steps[0].matrix,
            &steps[1..],
        );
        call.grad_x.set_row(token, &grad);
    }
    Ok(())
}
