//! The Sinkhorn iteration on its own, and its backward.

use std::ops::Range;

use super::{balance, round_into, widen_into};
use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len, invalid};
use crate::scratch::Scratch;
use crate::slices::{row, row_mut, take};

/// Saved rows are padded with zeros to this length, as on the chip.
const SAVED_ROW: usize = 8;

/// Tokens that go through a step together.
const BATCH: usize = 16;

/// Turns each matrix of logits into a nearly doubly stochastic one: a softmax of each row, plus
/// `eps`, and then `2 * iterations - 1` normalisations, of columns and rows in turn.
#[derive(Clone, Copy, Debug)]
pub struct MhcSinkhorn<'a> {
    /// `[tokens, N, N]`.
    pub x: &'a [f32],
    /// `N`.
    pub streams: usize,
    /// At least 1.
    pub iterations: usize,
    /// Added to the softmax and to each sum.
    pub eps: f64,
}

impl MhcSinkhorn<'_> {
    /// Writes `y`, like `x`. With `N <= 8` it can also save what the backward needs: `norm`,
    /// `[tokens, 2 * iterations, N, 8]`, and `sum`, `[tokens, 2 * iterations, 8]`, in that order.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length, there is no iteration, more than 8 streams are to be saved,
    /// or there is no working memory.
    pub fn run(&self, cpu: Cpu, mut y: &mut [f32], mut saved: Option<[&mut [f32]; 2]>) -> Result {
        let n = self.streams;
        let steps = steps_of(self.iterations)?;
        let tokens = count_matrices("x", self.x, n)?;
        check_len("y", y.len(), &[tokens, n, n])?;
        if let Some([norm, sum]) = &saved {
            check_saved([tokens, steps, n], norm, sum)?;
        }
        let claim = |range: Range<usize>| {
            let rows = range.len().saturating_mul(steps).saturating_mul(SAVED_ROW);
            let saved = saved
                .as_mut()
                .map(|[norm, sum]| [take(norm, rows * n), take(sum, rows)]);
            (take(&mut y, range.len() * n * n), saved)
        };
        cpu.try_for_rows(
            tokens,
            steps.saturating_mul(4 * n * n),
            claim,
            |range, (mut y, mut saved)| {
                for batch in spans(range.len(), BATCH) {
                    let mut matrices = Scratch::new(batch.len() * n * n)?;
                    let mut sums = Scratch::new(batch.len() * n)?;
                    widen_into(
                        &self.x[(range.start + batch.start) * n * n..],
                        &mut matrices,
                    );
                    for step in 0..steps {
                        balance::step(cpu.level, n, step, self.eps, &mut matrices, &mut sums);
                        if let Some([norm, sum]) = &mut saved {
                            for (i, token) in batch.clone().enumerate() {
                                let slot = token * steps + step;
                                pad_rows(
                                    n,
                                    row(&matrices, i, n * n),
                                    row_mut(norm, slot, n * SAVED_ROW),
                                );
                                pad_rows(n, row(&sums, i, n), row_mut(sum, slot, SAVED_ROW));
                            }
                        }
                        // The softmax is saved bare, because the backward is not told `eps`.
                        if step == 0 {
                            matrices.iter_mut().for_each(|value| *value += self.eps);
                        }
                    }
                    round_into(&matrices, take(&mut y, matrices.len()));
                }
                Ok(())
            },
        )
    }
}

/// The gradient of [`MhcSinkhorn`].
#[derive(Clone, Copy, Debug)]
pub struct MhcSinkhornBackward<'a> {
    /// `[tokens, N, N]`.
    pub grad_y: &'a [f32],
    /// `N`.
    pub streams: usize,
    /// From the forward.
    pub norm: &'a [f32],
    /// From the forward. Its length gives the number of iterations.
    pub sum: &'a [f32],
}

impl MhcSinkhornBackward<'_> {
    /// Writes `grad_x`, like `grad_y`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length, there are more than 8 streams, or there is no working
    /// memory.
    pub fn run(&self, cpu: Cpu, mut grad_x: &mut [f32]) -> Result {
        let n = self.streams;
        let tokens = count_matrices("grad_y", self.grad_y, n)?;
        check_len("grad_x", grad_x.len(), &[tokens, n, n])?;
        if tokens == 0 {
            return Ok(());
        }
        let steps = 2 * (self.sum.len() / (2 * SAVED_ROW) / tokens).max(1);
        check_saved([tokens, steps, n], self.norm, self.sum)?;
        let claim = |range: Range<usize>| take(&mut grad_x, range.len() * n * n);
        cpu.try_for_rows(tokens, steps * 4 * n * n, claim, |range, mut grad_x| {
            for batch in spans(range.len(), BATCH) {
                let first = range.start + batch.start;
                let cells = batch.len() * n * n;
                let mut grads = Scratch::new(cells)?;
                let mut results = Scratch::new(cells)?;
                let mut sums = Scratch::new(cells / n)?;
                widen_into(&self.grad_y[first * n * n..], &mut grads);
                for step in (0..steps).rev() {
                    for i in 0..batch.len() {
                        let slot = (first + i) * steps + step;
                        unpad_rows(
                            n,
                            row(self.norm, slot, n * SAVED_ROW),
                            row_mut(&mut results, i, n * n),
                        );
                        unpad_rows(n, row(self.sum, slot, SAVED_ROW), row_mut(&mut sums, i, n));
                    }
                    match step {
                        0 => balance::softmax_backward(n, &results, &mut grads),
                        _ => balance::normalize_backward(n, step, &results, &sums, &mut grads),
                    }
                }
                round_into(&grads, take(&mut grad_x, cells));
            }
            Ok(())
        })
    }
}

pub(super) fn steps_of(iterations: usize) -> Result<usize> {
    if iterations == 0 {
        return invalid("iterations", "must be at least 1");
    }
    Ok(iterations.saturating_mul(2))
}

fn count_matrices(name: &'static str, matrices: &[f32], n: usize) -> Result<usize> {
    let count = matrices.len().checked_div(n.saturating_mul(n)).unwrap_or(0);
    check_len(name, matrices.len(), &[count, n, n])?;
    Ok(count)
}

fn check_saved([tokens, steps, n]: [usize; 3], norm: &[f32], sum: &[f32]) -> Result {
    if n > SAVED_ROW {
        return invalid(
            "streams",
            format!("is {n}, but the saved buffers hold at most {SAVED_ROW}"),
        );
    }
    check_len("norm", norm.len(), &[tokens, steps, n, SAVED_ROW])?;
    check_len("sum", sum.len(), &[tokens, steps, SAVED_ROW])
}

fn pad_rows(n: usize, rows: &[f64], saved: &mut [f32]) {
    for (i, saved) in saved.as_chunks_mut::<SAVED_ROW>().0.iter_mut().enumerate() {
        *saved = [0.0; SAVED_ROW];
        round_into(row(rows, i, n), saved);
    }
}

fn unpad_rows(n: usize, saved: &[f32], rows: &mut [f64]) {
    for (i, saved) in saved.as_chunks::<SAVED_ROW>().0.iter().enumerate() {
        widen_into(saved, row_mut(rows, i, n));
    }
}
