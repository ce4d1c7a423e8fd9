//! The exact backward of [`MhcPre`](crate::MhcPre).
//!
//! A first pass over the tokens finds the gradients of the logits and of `x`. A second pass sums
//! the gradient of `phi`, split by columns, so that no sum depends on the threads.

use std::ops::Range;

use super::pre::{BATCH, MhcPreSaved, MhcWeights, batches, sigmoid};
use super::{balance, widen_into};
use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len};
use crate::scratch::{Scratch, panel_stride, try_collect};
use crate::simd::{Level, Lookahead, Panel, Product, Stores, Sums, mix, rows};
use crate::slices::{Floats, FloatsMut, row, row_mut, take};

/// Columns in the panels of the two matrix products.
const SPAN: usize = 512;

/// Tokens whose shares of the gradient of `phi` are summed in f32 before they move to f64.
const SUM_TOKENS: usize = 32 * BATCH;

/// The gradients of [`MhcPre`](crate::MhcPre).
#[derive(Clone, Copy, Debug)]
pub struct MhcPreBackward<'a> {
    /// `[tokens, N, C]`.
    pub shape: [usize; 3],
    /// `[tokens, C]`, in the format of `x`.
    pub grad_h_in: Floats<'a>,
    /// `[tokens, N]`.
    pub grad_h_post: &'a [f32],
    /// `[tokens, N, N]`.
    pub grad_h_res: &'a [f32],
    /// `[tokens, N, C]`.
    pub x: Floats<'a>,
    /// As in the forward.
    pub weights: MhcWeights<'a>,
    /// From the forward. The odd steps of `norm_out` are not read, since some chips leave them out.
    pub saved: MhcPreSaved<&'a [f32]>,
    /// As in the forward.
    pub hc_eps: f64,
    /// The forward's bounds and the logits that it wrote. A logit on a bound keeps its gradient.
    pub clamp: Option<([f32; 2], &'a [f32])>,
}

/// The results of [`MhcPreBackward`], each like the input of its name.
#[derive(Debug)]
pub struct MhcPreGradients<'a> {
    /// `[tokens, N, C]`.
    pub x: FloatsMut<'a>,
    /// `[K, N * C]`.
    pub phi: &'a mut [f32],
    /// `[3]`.
    pub alpha: &'a mut [f32],
    /// `[K]`.
    pub bias: &'a mut [f32],
}

impl MhcPreBackward<'_> {
    /// Writes `grads`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, there is no stream, or there is no working
    /// memory.
    pub fn run(&self, cpu: Cpu, mut grads: MhcPreGradients) -> Result {
        let [tokens, n, c] = self.shape;
        let (k, steps) = self.check(&grads)?;
        let width = n * c;
        let threads = cpu.threads_for(tokens.saturating_mul(k * width / 8 + 4 * steps * n * n));

        let stores = grads.x.stores();
        let mut grad_logits = Scratch::<f64>::new(tokens * k)?;
        let mut rest = &mut grad_logits[..];
        let jobs = batches(tokens, threads).map(|batch| {
            (
                take(&mut rest, batch.len() * k),
                grads.x.take(batch.len() * width),
                batch,
            )
        });
        cpu.try_for_each(threads.min(tokens), jobs, |(grad_logits, grad_x, batch)| {
            self.logit_gradients(cpu.level, steps, batch.clone(), grad_logits)?;
            self.input_gradient(cpu.level, stores, batch, grad_logits, grad_x)
        })?;

        let mut alpha = [0.0; 3];
        let mut bias = Scratch::<f64>::zeroed(k)?;
        // `[batch, K, tokens of the batch]`, as the product with `x` reads it.
        let mut grad_projections = Scratch::<f32>::new(tokens * k)?;
        for batch in spans(tokens, BATCH) {
            let transposed = &mut grad_projections[batch.start * k..batch.end * k];
            for (i, token) in batch.clone().enumerate() {
                for (m, &grad) in row(&grad_logits, token, k).iter().enumerate() {
                    bias[m] += grad;
                    alpha[MhcWeights::kind(n, m)] += grad * self.normalised_projection(token, m);
                    transposed[m * batch.len() + i] =
                        self.projection_gradient(token, m, grad) as f32;
                }
            }
        }
        super::round_into(&alpha, grads.alpha);
        super::round_into(&bias, grads.bias);

        let mut rest = try_collect((0..k).map(|_| take(&mut grads.phi, width)))?;
        let jobs = spans(
            width,
            SPAN.min(width.div_ceil(threads).next_multiple_of(32)),
        )
        .map(|span| {
            (
                try_collect(rest.iter_mut().map(|row| take(row, span.len()))),
                span,
            )
        });
        cpu.try_for_each(threads, jobs, |(out, span)| {
            self.phi_gradient(cpu.level, span, &grad_projections, out?)
        })
    }

    /// Returns `K` and the number of Sinkhorn steps.
    fn check(&self, grads: &MhcPreGradients) -> Result<(usize, usize)> {
        let [tokens, n, c] = self.shape;
        let k = self.weights.check(self.shape)?;
        check_len("x", self.x.len(), &self.shape)?;
        self.grad_h_in.check("grad_h_in", self.x, &[tokens, c])?;
        check_len("grad_h_post", self.grad_h_post.len(), &[tokens, n])?;
        check_len("grad_h_res", self.grad_h_res.len(), &[tokens, n, n])?;
        let iterations = self.saved.sum_out.len().checked_div(2 * tokens * n);
        let steps = 2 * iterations.unwrap_or(0).max(1);
        self.saved.check(steps, self.shape)?;
        if let Some((_, logits)) = self.clamp {
            check_len("logits", logits.len(), &[tokens, n, n])?;
        }
        grads.x.check("grad_x", self.x, &self.shape)?;
        check_len("grad_phi", grads.phi.len(), &[k, n, c])?;
        check_len("grad_alpha", grads.alpha.len(), &[3])?;
        check_len("grad_bias", grads.bias.len(), &[k])?;
        Ok((k, steps))
    }

    fn normalised_projection(&self, token: usize, m: usize) -> f64 {
        let projection = self.saved.hc_before_norm[token * self.weights.bias.len() + m];
        f64::from(self.saved.inv_rms[token]) * f64::from(projection)
    }

    fn projection_gradient(&self, token: usize, m: usize, grad_logit: f64) -> f64 {
        let alpha = self.weights.alpha[MhcWeights::kind(self.shape[1], m)];
        grad_logit * f64::from(alpha) * f64::from(self.saved.inv_rms[token])
    }

    /// Writes `out`, `[batch, K]`.
    fn logit_gradients(
        &self,
        level: Level,
        steps: usize,
        batch: Range<usize>,
        out: &mut [f64],
    ) -> Result {
        let [_, n, c] = self.shape;
        let residual = self.residual_gradients(steps, batch.clone())?;
        let mut grad_h_pre = Scratch::new(n)?;
        for (i, token) in batch.enumerate() {
            let out = row_mut(out, i, n * (n + 2));
            mix::dots(
                level,
                self.grad_h_in.row(token, c),
                self.x.row(token, n * c),
                &mut grad_h_pre,
            );
            for j in 0..n {
                let gate = f64::from(self.saved.h_pre[token * n + j]) - self.hc_eps;
                out[j] = f64::from(grad_h_pre[j]) * gate * (1.0 - gate);
                let gate = sigmoid(self.weights.logit(
                    n,
                    n + j,
                    self.normalised_projection(token, n + j),
                ));
                out[n + j] = f64::from(self.grad_h_post[token * n + j]) * 2.0 * gate * (1.0 - gate);
            }
            out[2 * n..].copy_from_slice(row(&residual, i, n * n));
        }
        Ok(())
    }

    /// The gradients of the residual logits, `[batch, N, N]`.
    fn residual_gradients(&self, steps: usize, batch: Range<usize>) -> Result<Scratch<f64>> {
        let [tokens, n, _] = self.shape;
        let cells = batch.len() * n * n;
        let mut grads = Scratch::new(cells)?;
        let mut results = Scratch::new(cells)?;
        let mut sums = Scratch::new(cells / n)?;
        widen_into(&self.grad_h_res[batch.start * n * n..], &mut grads);
        for step in (0..steps).rev() {
            let written = step & !1;
            widen_into(
                &self.saved.norm_out[(written * tokens + batch.start) * n * n..],
                &mut results,
            );
            widen_into(
                &self.saved.sum_out[(step * tokens + batch.start) * n..],
                &mut sums,
            );
            if step != written {
                balance::divide(n, step, &sums, &mut results);
            }
            if step == 0 {
                results.iter_mut().for_each(|value| *value -= self.hc_eps);
                balance::softmax_backward(n, &results, &mut grads);
            } else {
                balance::normalize_backward(n, step, &results, &sums, &mut grads);
            }
        }
        if let Some(([least, greatest], logits)) = self.clamp {
            for (grad, &logit) in grads.iter_mut().zip(&logits[batch.start * n * n..]) {
                if logit < least || logit > greatest {
                    *grad = 0.0;
                }
            }
        }
        Ok(grads)
    }

    /// `x` reaches the loss through the projections, through `h_in` and through its own norm.
    fn input_gradient(
        &self,
        level: Level,
        stores: Stores,
        batch: Range<usize>,
        grad_logits: &[f64],
        mut grad_x: FloatsMut,
    ) -> Result {
        let [_, n, c] = self.shape;
        let k = self.weights.bias.len();
        let width = n * c;
        let count = batch.len();
        let (mut grad_projections, mut through_norm) =
            (Scratch::<f32>::new(count * k)?, Scratch::<f32>::new(count)?);
        for (i, token) in batch.clone().enumerate() {
            let mut total = 0.0;
            for m in 0..k {
                let grad = self.projection_gradient(token, m, grad_logits[i * k + m]);
                grad_projections[i * k + m] = grad as f32;
                total += grad * self.normalised_projection(token, m);
            }
            through_norm[i] = (-total * f64::from(self.saved.inv_rms[token]) / width as f64) as f32;
        }

        let stride = panel_stride(SPAN.min(c));
        let mut phi = Scratch::<f32>::zeroed(k * stride)?;
        let mut sums = Scratch::<f32>::new(count * stride)?;
        let x = self.x.slice(batch.start * width..batch.end * width);
        for stream in 0..n {
            for span in spans(c, SPAN) {
                let first = stream * c + span.start;
                let next = stream * c + span.end;
                for m in 0..k {
                    phi[m * stride..][..span.len()]
                        .copy_from_slice(&row(self.weights.phi, m, width)[first..next]);
                }
                let product = Product {
                    sizes: [count, k, span.len()],
                    left: Panel::new(&grad_projections, k),
                    right: Panel::new(&phi, stride),
                    ahead: &mut [
                        lookahead(x, next, [count, SPAN, width]),
                        lookahead(Floats::F32(self.weights.phi), next, [k, SPAN, width]),
                    ],
                };
                mix::multiply(level, product, Sums::Replace(&mut sums));
                for (i, token) in batch.clone().enumerate() {
                    let columns = i * width + first..i * width + next;
                    let terms = [
                        (through_norm[i], x.slice(columns.clone())),
                        (
                            self.saved.h_pre[token * n + stream],
                            self.grad_h_in.row(token, c).slice(span.clone()),
                        ),
                    ];
                    mix::add_terms(
                        level,
                        stores,
                        row(&sums, i, stride),
                        terms,
                        grad_x.slice(columns),
                    );
                }
            }
        }
        Ok(())
    }

    /// Writes the columns `span` of each row of the gradient of `phi`.
    fn phi_gradient(
        &self,
        level: Level,
        span: Range<usize>,
        grad_projections: &[f32],
        out: Vec<&mut [f32]>,
    ) -> Result {
        let [tokens, n, c] = self.shape;
        let k = out.len();
        let stride = panel_stride(span.len());
        let mut panel = Scratch::<f32>::zeroed(BATCH * stride)?;
        let mut sums = Scratch::<f32>::zeroed(k * stride)?;
        let mut totals = Scratch::<f64>::zeroed(k * stride)?;
        for batch in spans(tokens, BATCH) {
            for (i, token) in batch.clone().enumerate() {
                rows::widen(
                    level,
                    self.x.row(token, n * c).slice(span.clone()),
                    None,
                    row_mut(&mut panel, i, stride),
                );
            }
            let next = batch.end * n * c + span.start;
            let product = Product {
                sizes: [k, batch.len(), span.len()],
                left: Panel::new(&grad_projections[batch.start * k..], batch.len()),
                right: Panel::new(&panel, stride),
                ahead: &mut [
                    lookahead(self.x, next, [BATCH, span.len(), n * c]),
                    lookahead(
                        Floats::F32(grad_projections),
                        batch.end * k,
                        [1, BATCH * k, 0],
                    ),
                ],
            };
            mix::multiply(level, product, Sums::Increase(&mut sums));
            if batch.end % SUM_TOKENS == 0 || batch.end == tokens {
                totals
                    .iter_mut()
                    .zip(sums.iter_mut())
                    .for_each(|(total, sum)| *total += f64::from(std::mem::take(sum)));
            }
        }
        for (m, out) in out.into_iter().enumerate() {
            super::round_into(row(&totals, m, stride), out);
        }
        Ok(())
    }
}

/// [`Lookahead::new`], in elements.
fn lookahead(matrix: Floats, start: usize, [rows, len, stride]: [usize; 3]) -> Lookahead {
    let size = matrix.bytes().len() / matrix.len().max(1);
    Lookahead::new(
        matrix.bytes(),
        start * size,
        [rows, len * size, stride * size],
    )
}
