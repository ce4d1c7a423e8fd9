//! The steps of the Sinkhorn iteration, on a batch of `n × n` matrices with `n` sums each.
//!
//! Step 0 is a softmax of each row. After it, odd steps normalise columns and even steps rows.
//! A step runs on the whole batch, so that the divisions of different tokens overlap.

use crate::simd::{Level, square};

/// Calls `$function` with `$n` and the step's direction as constants where that is common, so
/// that its loops unroll.
macro_rules! specialised {
    ($function:ident($n:expr, $step:expr, $($argument:expr),*)) => {
        match ($n, $step % 2 == 1) {
            (4, true) => $function(4, [1, 4], $($argument),*),
            (4, false) => $function(4, [4, 1], $($argument),*),
            (n, by_column) => $function(n, if by_column { [1, n] } else { [n, 1] }, $($argument),*),
        }
    };
}

/// Replaces logits by the softmax of each row, without `eps`. `sums` get the denominators plus `eps`.
fn softmax(n: usize, eps: f64, matrices: &mut [f64], sums: &mut [f64]) {
    for (row, sum) in matrices.chunks_exact_mut(n).zip(sums) {
        let largest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        row.iter_mut()
            .for_each(|logit| *logit = (*logit - largest).exp());
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|value| *value /= total);
        *sum = total + eps;
    }
}

/// Runs one step. After the [`softmax`], it divides each line by its sum plus `eps`, which goes to
/// `sums`.
pub(super) fn step(
    level: Level,
    n: usize,
    step: usize,
    eps: f64,
    matrices: &mut [f64],
    sums: &mut [f64],
) {
    if step == 0 {
        return softmax(n, eps, matrices, sums);
    }
    let by_column = step % 2 == 1;
    if n == 4 {
        return square::normalize(level, by_column, eps, matrices, sums);
    }
    let [across, along] = if by_column { [1, n] } else { [n, 1] };
    for (matrix, sums) in matrices.chunks_exact(n * n).zip(sums.chunks_exact_mut(n)) {
        for (line, sum) in sums.iter_mut().enumerate() {
            *sum = (0..n)
                .map(|i| matrix[line * across + i * along])
                .sum::<f64>()
                + eps;
        }
    }
    divide(n, step, sums, matrices);
}

/// Carries `grads` back through a later [`step`], given its `results` and `sums`.
pub(super) fn normalize_backward(
    n: usize,
    step: usize,
    results: &[f64],
    sums: &[f64],
    grads: &mut [f64],
) {
    #[inline(always)]
    fn run(
        n: usize,
        [across, along]: [usize; 2],
        results: &[f64],
        sums: &[f64],
        grads: &mut [f64],
    ) {
        let saved = results.chunks_exact(n * n).zip(sums.chunks_exact(n));
        for (grad, (result, sums)) in grads.chunks_exact_mut(n * n).zip(saved) {
            for (line, sum) in sums.iter().enumerate() {
                let cells = (0..n).map(|i| line * across + i * along);
                let shared: f64 = cells.clone().map(|at| grad[at] * result[at]).sum();
                let inverse = sum.recip();
                cells.for_each(|at| grad[at] = (grad[at] - shared) * inverse);
            }
        }
    }
    specialised!(run(n, step, results, sums, grads));
}

/// Repeats a later [`step`] whose `sums` are known.
pub(super) fn divide(n: usize, step: usize, sums: &[f64], matrices: &mut [f64]) {
    #[inline(always)]
    fn run(n: usize, [across, along]: [usize; 2], sums: &[f64], matrices: &mut [f64]) {
        for (matrix, sums) in matrices.chunks_exact_mut(n * n).zip(sums.chunks_exact(n)) {
            for (line, sum) in sums.iter().enumerate() {
                let inverse = sum.recip();
                (0..n).for_each(|i| matrix[line * across + i * along] *= inverse);
            }
        }
    }
    specialised!(run(n, step, sums, matrices));
}

/// Carries `grads` back through [`softmax`], given its `results`.
pub(super) fn softmax_backward(n: usize, results: &[f64], grads: &mut [f64]) {
    for (grad, result) in grads.chunks_exact_mut(n).zip(results.chunks_exact(n)) {
        let shared: f64 = grad
            .iter()
            .zip(result)
            .map(|(grad, result)| grad * result)
            .sum();
        grad.iter_mut()
            .zip(result)
            .for_each(|(grad, result)| *grad = result * (*grad - shared));
    }
}
