//! The gates and the residual matrix of a sublayer, and its input.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::sinkhorn::steps_of;
use super::{balance, round_into};
use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len, invalid};
use crate::norm::inverse_rms;
use crate::scratch::{Scratch, try_collect};
use crate::simd::mix::Combination;
use crate::simd::project::project;
use crate::simd::{Level, Stores};
use crate::slices::{Floats, FloatsMut, row, row_mut, take};

/// Tokens that share one pass over `phi`.
pub(super) const BATCH: usize = 48;

/// With at most this many tokens the time goes into reading `phi`, so threads share out its rows.
const FEW_TOKENS: usize = 8;

/// The parameters of a hyper-connection. It has `K = N² + 2N` logits: `N` input gates, `N` output
/// gates and the residual matrix.
#[derive(Clone, Copy, Debug)]
pub struct MhcWeights<'a> {
    /// `[K, N * C]`.
    pub phi: &'a [f32],
    /// `[3]`: a factor for each kind of logit.
    pub alpha: &'a [f32],
    /// `[K]`.
    pub bias: &'a [f32],
}

impl MhcWeights<'_> {
    /// Returns `K`.
    pub(super) fn check(&self, [_, n, c]: [usize; 3]) -> Result<usize> {
        if n == 0 {
            return invalid("shape", "must have at least one stream");
        }
        check_len("alpha", self.alpha.len(), &[3])?;
        check_len("bias", self.bias.len(), &[n, n.saturating_add(2)])?;
        check_len("phi", self.phi.len(), &[self.bias.len(), n, c])?;
        Ok(self.bias.len())
    }

    pub(super) fn kind(n: usize, logit: usize) -> usize {
        usize::from(logit >= n) + usize::from(logit >= 2 * n)
    }

    /// Logit `m`, given its projection of the normalised streams.
    pub(super) fn logit(&self, n: usize, m: usize, projection: f64) -> f64 {
        f64::from(self.alpha[Self::kind(n, m)]) * projection + f64::from(self.bias[m])
    }
}

/// Whole batches for as long as each thread gets one, and then equal shares of the rest.
pub(super) fn batches(tokens: usize, threads: usize) -> impl Iterator<Item = Range<usize>> {
    let rest = tokens % (threads * BATCH);
    let whole = tokens - rest;
    let shares = spans(rest, rest.div_ceil(threads));
    spans(whole, BATCH).chain(shares.map(move |share| whole + share.start..whole + share.end))
}

pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Projects each token's normalised streams to logits, which become its gates and, through
/// [`MhcSinkhorn`](crate::MhcSinkhorn)'s iteration, its residual matrix.
#[derive(Clone, Copy, Debug)]
pub struct MhcPre<'a> {
    /// `[tokens, N, C]`.
    pub shape: [usize; 3],
    /// `[tokens, N, C]`.
    pub x: Floats<'a>,
    /// The parameters.
    pub weights: MhcWeights<'a>,
    /// At least 1.
    pub iterations: usize,
    /// Added to the input gates, to the softmax and to each sum.
    pub hc_eps: f64,
    /// Added to the mean square.
    pub norm_eps: f64,
    /// The least and the greatest residual logit.
    pub clamp: Option<[f32; 2]>,
}

/// The results of [`MhcPre`].
#[derive(Debug)]
pub struct MhcPreOutputs<'a> {
    /// `[tokens, C]`, in the format of `x`: the streams, weighted by the input gates.
    pub h_in: FloatsMut<'a>,
    /// `[tokens, N]`: the output gates.
    pub h_post: &'a mut [f32],
    /// `[tokens, N, N]`.
    pub h_res: &'a mut [f32],
    /// What the backward needs.
    pub saved: Option<MhcPreSaved<&'a mut [f32]>>,
    /// `[tokens, N, N]`: the residual logits before the clamp.
    pub logits: Option<&'a mut [f32]>,
}

/// What [`MhcPre`] saves for its backward, as slices to write or to read.
#[derive(Clone, Copy, Debug)]
pub struct MhcPreSaved<Slice> {
    /// `[tokens, N]`: the input gates.
    pub h_pre: Slice,
    /// `[tokens, K]`: the projections of the streams before they are normalised.
    pub hc_before_norm: Slice,
    /// `[tokens]`.
    pub inv_rms: Slice,
    /// `[2 * iterations, tokens, N]`: each step's sums.
    pub sum_out: Slice,
    /// `[2 * iterations, tokens, N, N]`: each step's result.
    pub norm_out: Slice,
}

impl<Slice: AsRef<[f32]>> MhcPreSaved<Slice> {
    pub(super) fn check(&self, steps: usize, [tokens, n, _]: [usize; 3]) -> Result {
        check_len("h_pre", self.h_pre.as_ref().len(), &[tokens, n])?;
        check_len(
            "hc_before_norm",
            self.hc_before_norm.as_ref().len(),
            &[tokens, n, n + 2],
        )?;
        check_len("inv_rms", self.inv_rms.as_ref().len(), &[tokens])?;
        check_len("sum_out", self.sum_out.as_ref().len(), &[steps, tokens, n])?;
        check_len(
            "norm_out",
            self.norm_out.as_ref().len(),
            &[steps, tokens, n, n],
        )
    }
}

/// The outputs of a range of tokens. Those that are not wanted are empty.
struct Part<'a> {
    h_in: FloatsMut<'a>,
    h_post: &'a mut [f32],
    h_res: &'a mut [f32],
    logits: &'a mut [f32],
    h_pre: &'a mut [f32],
    hc_before_norm: &'a mut [f32],
    inv_rms: &'a mut [f32],
    /// The sums and results of each step.
    steps: Vec<[&'a mut [f32]; 2]>,
}

impl<'a> Part<'a> {
    fn new(outputs: MhcPreOutputs<'a>, [tokens, n, _]: [usize; 3]) -> Result<Self> {
        let MhcPreOutputs {
            h_in,
            h_post,
            h_res,
            saved,
            logits,
        } = outputs;
        let [h_pre, hc_before_norm, inv_rms, sums, results] = saved
            .map_or_else(Default::default, |s| {
                [s.h_pre, s.hc_before_norm, s.inv_rms, s.sum_out, s.norm_out]
            });
        let steps = sums
            .chunks_mut(tokens * n)
            .zip(results.chunks_mut(tokens * n * n))
            .map(Into::into);
        Ok(Self {
            h_in,
            h_post,
            h_res,
            logits: logits.unwrap_or_default(),
            h_pre,
            hc_before_norm,
            inv_rms,
            steps: try_collect(steps)?,
        })
    }

    fn take(&mut self, tokens: usize, [_, n, c]: [usize; 3]) -> Result<Self> {
        let front =
            |slice: &mut &'a mut [f32], width: usize| take(slice, slice.len().min(tokens * width));
        let steps = self
            .steps
            .iter_mut()
            .map(|[sums, results]| [front(sums, n), front(results, n * n)]);
        Ok(Self {
            h_in: self.h_in.take(tokens * c),
            h_post: front(&mut self.h_post, n),
            h_res: front(&mut self.h_res, n * n),
            logits: front(&mut self.logits, n * n),
            h_pre: front(&mut self.h_pre, n),
            hc_before_norm: front(&mut self.hc_before_norm, n * (n + 2)),
            inv_rms: front(&mut self.inv_rms, 1),
            steps: try_collect(steps)?,
        })
    }
}

impl MhcPre<'_> {
    /// Writes `outputs`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, there is no stream or no iteration, or there is
    /// no working memory.
    pub fn run(&self, cpu: Cpu, outputs: MhcPreOutputs) -> Result {
        let [tokens, n, c] = self.shape;
        let k = self.weights.check(self.shape)?;
        let steps = steps_of(self.iterations)?;
        check_len("x", self.x.len(), &self.shape)?;
        outputs.h_in.check("h_in", self.x, &[tokens, c])?;
        check_len("h_post", outputs.h_post.len(), &[tokens, n])?;
        check_len("h_res", outputs.h_res.len(), &[tokens, n, n])?;
        if let Some(saved) = &outputs.saved {
            saved.check(steps, self.shape)?;
        }
        if let Some(logits) = &outputs.logits {
            check_len("logits", logits.len(), &[tokens, n, n])?;
        }
        if tokens == 0 {
            return Ok(());
        }
        let stores = outputs.h_in.stores();
        let mut rest = Part::new(outputs, self.shape)?;
        let width = n * c;
        let level = cpu.level;
        let work_per_token = k * width / 8 + steps.saturating_mul(4 * n * n);
        let threads = cpu.threads_for((tokens + 2).saturating_mul(work_per_token));
        if tokens <= FEW_TOKENS {
            let projections = self.project_by_rows(cpu, threads)?;
            return cpu.try_for_each(1, [rest].into_iter(), |out| {
                self.finish(level, stores, 0..tokens, &projections, out)
            });
        }
        let jobs =
            batches(tokens, threads).map(|batch| (rest.take(batch.len(), self.shape), batch));
        cpu.try_for_each(threads, jobs, |(out, batch)| {
            let x = self.x.slice(batch.start * width..batch.end * width);
            let projections = project(level, x, self.weights.phi, [batch.len(), k, width])?;
            self.finish(level, stores, batch, &projections, out?)
        })
    }

    /// [`project`] for all tokens, with a share of the rows of `phi` for each thread.
    fn project_by_rows(&self, cpu: Cpu, threads: usize) -> Result<Scratch<f64>> {
        let [tokens, n, c] = self.shape;
        let k = self.weights.bias.len();
        let width = n * c;
        let all = Mutex::new(Scratch::new(tokens * (k + 1))?);
        cpu.try_for_each(threads.min(k), spans(k, k.div_ceil(threads)), |rows| {
            let phi = &self.weights.phi[rows.start * width..rows.end * width];
            let share = project(cpu.level, self.x, phi, [tokens, rows.len(), width])?;
            let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
            for (all, share) in all
                .chunks_exact_mut(k + 1)
                .zip(share.chunks_exact(rows.len() + 1))
            {
                all[rows.clone()].copy_from_slice(&share[..rows.len()]);
                all[k] = share[rows.len()];
            }
            Ok(())
        })?;
        Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Everything after [`project`].
    fn finish(
        &self,
        level: Level,
        stores: Stores,
        batch: Range<usize>,
        projections: &[f64],
        mut out: Part,
    ) -> Result {
        let [_, n, c] = self.shape;
        let count = batch.len();
        let k = self.weights.bias.len();
        let mut matrices = Scratch::<f64>::new(count * n * n)?;
        let mut sums = Scratch::new(count * n)?;
        let mut h_pre = Scratch::<f32>::new(n)?;
        for (i, token) in batch.enumerate() {
            let x = self.x.row(token, n * c);
            let projection = |m: usize| row(projections, i, k + 1)[m];
            let inv_rms = inverse_rms(projection(k), x, None, self.norm_eps);
            let logit = |m: usize| self.weights.logit(n, m, inv_rms * projection(m));
            for j in 0..n {
                h_pre[j] = (sigmoid(logit(j)) + self.hc_eps) as f32;
                out.h_post[i * n + j] = (2.0 * sigmoid(logit(n + j))) as f32;
            }
            row_mut(&mut matrices, i, n * n)
                .iter_mut()
                .zip(2 * n..)
                .for_each(|(cell, m)| *cell = logit(m));
            Combination {
                width: c,
                rows: x,
                extra: None,
                weights: &h_pre,
            }
            .run(level, stores, out.h_in.take(c))?;
            if !out.inv_rms.is_empty() {
                out.inv_rms[i] = inv_rms as f32;
                row_mut(out.h_pre, i, n).copy_from_slice(&h_pre);
                row_mut(out.hc_before_norm, i, k)
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(out, m)| *out = projection(m) as f32);
            }
        }

        round_into(&matrices, out.logits);
        if let Some(bounds) = self.clamp {
            let [least, greatest] = bounds.map(f64::from);
            matrices
                .iter_mut()
                .filter(|logit| !logit.is_nan())
                .for_each(|logit| *logit = logit.max(least).min(greatest));
        }
        for step in 0..2 * self.iterations {
            balance::step(level, n, step, self.hc_eps, &mut matrices, &mut sums);
            if step == 0 {
                matrices.iter_mut().for_each(|value| *value += self.hc_eps);
            }
            if let Some([sum_out, norm_out]) = out.steps.get_mut(step) {
                round_into(&sums, sum_out);
                round_into(&matrices, norm_out);
            }
        }
        round_into(&matrices, out.h_res);
        Ok(())
    }
}
