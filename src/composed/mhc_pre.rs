//! The gates of a hyper-connection, with and without clamping, and their gradients.

use super::sinkhorn::{Saved, sinkhorn, sinkhorn_backward};
use super::{inverse_rms, store, tokens_and_matrix, widened};
use crate::{Device, Result, Tensor, aten, ops};

const NO_CLAMP: (f64, f64) = (0.0, 0.0);

/// The inputs that the forward and the backward share.
struct Layer<'a> {
    device: &'a Device,
    /// `[tokens, N, C]`.
    streams: Tensor,
    /// The same, as `[tokens, N * C]`.
    rows: Tensor,
    phi: &'a Tensor,
    /// The entry of `alpha` for each logit.
    scales: Tensor,
    bias: &'a Tensor,
    hc_eps: f64,
    bounds: Option<(f64, f64)>,
    tokens: usize,
    n: usize,
}

struct Outputs {
    h_in: Tensor,
    h_post: Tensor,
    h_res: Tensor,
    h_pre: Option<Tensor>,
    hc_before_norm: Option<Tensor>,
    inv_rms: Option<Tensor>,
    sum_out: Option<Tensor>,
    norm_out: Option<Tensor>,
    h_res_logits: Option<Tensor>,
}

impl<'a> Layer<'a> {
    fn new(
        device: &'a Device,
        [x, phi, alpha, bias]: [&'a Tensor; 4],
        hc_eps: f64,
        (least, most): (f64, f64),
    ) -> Result<Self> {
        let [tokens, n, width] = tokens_and_matrix(x);
        let streams = widened(x, &[tokens, n, width])?;
        let [pre, post, residual] = alpha.split(0, [1; 3])?;
        let scales = [
            pre.expand(&[n])?,
            post.expand(&[n])?,
            residual.expand(&[n * n])?,
        ];
        // A chip holds the bounds as f32.
        let bounds = (f64::from(least as f32), f64::from(most as f32));
        Ok(Self {
            device,
            rows: streams.reshape(&[tokens, n * width])?,
            streams,
            phi,
            scales: Tensor::cat(&scales, 0)?,
            bias,
            hc_eps,
            bounds: (bounds != NO_CLAMP).then_some(bounds),
            tokens,
            n,
        })
    }

    /// The parts of the last axis that go to `h_pre`, `h_post` and `h_res`.
    fn groups(&self, per_logit: &Tensor) -> Result<[Tensor; 3]> {
        per_logit.split(
            per_logit.shape().len() - 1,
            [self.n, self.n, self.n * self.n],
        )
    }

    /// `[tokens, K]`, from the projection that is already divided by the RMS.
    fn logits(&self, normed: &Tensor) -> Result<Tensor> {
        (normed * &self.scales)? + self.bias
    }

    fn forward(&self, iterations: usize, norm_eps: f64, outputs: Outputs) -> Result<()> {
        let Self { tokens, n, .. } = *self;
        let inv_rms = inverse_rms(&self.rows, norm_eps)?;
        let projected = self.rows.matmul(&self.phi.t()?)?;
        let [pre, post, residual] = self.groups(&self.logits(&(&projected * &inv_rms)?)?)?;
        let h_pre = (pre.sigmoid()? + self.hc_eps)?;
        store(outputs.h_in, &h_pre.unsqueeze(1)?.matmul(&self.streams)?)?;
        store(outputs.h_post, &(post.sigmoid()? * 2.0)?)?;
        store(outputs.h_pre, &h_pre)?;
        store(outputs.hc_before_norm, &projected)?;
        store(outputs.inv_rms, &inv_rms)?;

        let mut residual = residual.view(&[tokens, n, n])?;
        if let Some(h_res_logits) = outputs.h_res_logits {
            h_res_logits.fill_zero(self.device)?;
            store(h_res_logits.select(0, 0)?, &residual)?;
        }
        if let Some((least, most)) = self.bounds {
            residual = residual.clamp(least, most)?;
        }
        let saved = (outputs.sum_out.zip(outputs.norm_out))
            .map(|(sums, matrices)| Saved { sums, matrices });
        let iterated = sinkhorn(&residual, iterations, self.hc_eps, saved.as_ref())?;
        store(outputs.h_res, &iterated.last)
    }

    /// The gradient of the residual logits, as `[tokens, N * N]`.
    fn residual_backward(
        &self,
        grad_h_res: &Tensor,
        [sum_out, norm_out]: [&Tensor; 2],
        h_res_logits: Option<&Tensor>,
    ) -> Result<Tensor> {
        let Self { tokens, n, .. } = *self;
        let iterations = sum_out.shape()[0] / 2;
        let sums = sum_out.reshape(&[2 * iterations, tokens, n])?;
        // An A2 or A3 does not write the matrices of odd steps.
        let even = norm_out
            .reshape(&[iterations, 2, tokens, n, n])?
            .select(1, 0)?;
        let odd = (&even / sums.view(&[iterations, 2, tokens, 1, n])?.select(1, 1)?)?;
        let matrix_of = |step: usize| [&even, &odd][step % 2].select(0, step / 2);
        let softmax = (matrix_of(0)? - self.hc_eps)?;
        let grad = grad_h_res.reshape(&[tokens, n, n])?;
        let mut grad = sinkhorn_backward(grad, &softmax, &sums, matrix_of)?;
        if let Some(((least, most), logits)) = self.bounds.zip(h_res_logits) {
            let logits = logits.select(0, 0)?.reshape(&[tokens, n, n])?;
            grad = grad.masked_fill(&logits.lt(least)?, 0.0)?;
            grad = grad.masked_fill(&logits.gt(most)?, 0.0)?;
        }
        grad.view(&[tokens, n * n])
    }

    fn backward(
        &self,
        [grad_h_in, grad_h_post, grad_h_res]: [&Tensor; 3],
        [h_pre, hc_before_norm, inv_rms, sum_out, norm_out]: [&Tensor; 5],
        h_res_logits: Option<&Tensor>,
        [grad_x, grad_phi, grad_alpha, grad_bias]: [Tensor; 4],
    ) -> Result<()> {
        let [tokens, n, width] = self.streams.dims()?;
        let grad_h_in = widened(grad_h_in, &[tokens, 1, width])?;
        let h_pre = h_pre.reshape(&[tokens, n])?;
        let inv_rms = inv_rms.reshape(&[tokens, 1])?;
        let normed = (hc_before_norm.reshape(&[tokens, self.bias.numel()])? * &inv_rms)?;
        let [_, post, _] = self.groups(&self.logits(&normed)?)?;

        let through_sigmoid = |grad: Tensor, gate: Tensor| {
            aten::sigmoid_backward::call(self.device, &grad, &gate, &Default::default())
                .map(|outputs| outputs.out)
        };
        let grad_h_pre = grad_h_in.matmul(&self.streams.t()?)?.squeeze(1)?;
        let grad_groups = [
            through_sigmoid(grad_h_pre, (&h_pre - self.hc_eps)?)?,
            through_sigmoid((grad_h_post.reshape(&[tokens, n])? * 2.0)?, post.sigmoid()?)?,
            self.residual_backward(grad_h_res, [sum_out, norm_out], h_res_logits)?,
        ];
        let grad_logits = Tensor::cat(&grad_groups, 1)?;
        store(grad_bias, &grad_logits.sum(&[0])?)?;
        let grad_scales = (&grad_logits * &normed)?;
        let totals = self
            .groups(&grad_scales)?
            .into_iter()
            .map(|group| group.sum(&[0, 1]));
        store(
            grad_alpha,
            &Tensor::stack(&totals.collect::<Result<Vec<_>>>()?, 0)?,
        )?;

        let grad_projected = ((grad_logits * &self.scales)? * &inv_rms)?;
        store(grad_phi, &grad_projected.t()?.matmul(&self.rows)?)?;
        // `x` reaches the results through the projection, the RMS and `h_in`.
        let shared = (&grad_projected * normed)?.sum_keepdim(&[1])?;
        let through_rms = ((shared * inv_rms)? / -((n * width) as f64))?;
        let mut grad = grad_projected.matmul(self.phi)?;
        self.add_product(&mut grad, &through_rms, &self.rows)?;
        let mut grad = grad.view(&[tokens, n, width])?;
        self.add_product(&mut grad, &h_pre.unsqueeze(2)?, &grad_h_in)?;
        store(grad_x, &grad)
    }

    fn add_product(&self, total: &mut Tensor, left: &Tensor, right: &Tensor) -> Result<()> {
        aten::addcmul_in_place::call(self.device, total, left, right, &Default::default()).map(drop)
    }
}

// The calls with and without clamping have the same fields, but for the bounds and the logits.
macro_rules! forward {
    ($call:ident, $bounds:expr, $h_res_logits:expr) => {{
        let inputs = [$call.x, $call.phi, $call.alpha, $call.bias];
        let outputs = Outputs {
            h_in: $call.h_in,
            h_post: $call.h_post,
            h_res: $call.h_res,
            h_pre: $call.h_pre,
            hc_before_norm: $call.hc_before_norm,
            inv_rms: $call.inv_rms,
            sum_out: $call.sum_out,
            norm_out: $call.norm_out,
            h_res_logits: $h_res_logits,
        };
        let layer = Layer::new($call.device, inputs, $call.hc_eps, $bounds)?;
        layer.forward($call.num_iters as usize, $call.norm_eps, outputs)
    }};
}

macro_rules! backward {
    ($call:ident, $bounds:expr, $h_res_logits:expr) => {{
        let inputs = [$call.x, $call.phi, $call.alpha, $call.bias];
        let layer = Layer::new($call.device, inputs, $call.hc_eps, $bounds)?;
        layer.backward(
            [$call.grad_h_in, $call.grad_h_post, $call.grad_h_res],
            [
                $call.h_pre,
                $call.hc_before_norm,
                $call.inv_rms,
                $call.sum_out,
                $call.norm_out,
            ],
            $h_res_logits,
            [
                $call.grad_x,
                $call.grad_phi,
                $call.grad_alpha,
                $call.grad_bias,
            ],
        )
    }};
}

pub(crate) fn mhc_pre_sinkhorn(call: ops::mhc_pre_sinkhorn::Composed<'_>) -> Result<()> {
    forward!(call, NO_CLAMP, None)
}

pub(crate) fn mhc_pre_clamp_sinkhorn(
    call: ops::mhc_pre_clamp_sinkhorn::Composed<'_>,
) -> Result<()> {
    forward!(call, (call.clamp_min, call.clamp_max), call.h_res_logits)
}

pub(crate) fn mhc_pre_sinkhorn_backward(
    call: ops::mhc_pre_sinkhorn_backward::Composed<'_>,
) -> Result<()> {
    backward!(call, NO_CLAMP, None)
}

pub(crate) fn mhc_pre_clamp_sinkhorn_backward(
    call: ops::mhc_pre_clamp_sinkhorn_backward::Composed<'_>,
) -> Result<()> {
    backward!(
        call,
        (call.clamp_min, call.clamp_max),
        Some(call.h_res_logits)
    )
}
