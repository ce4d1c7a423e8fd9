//! The gates of a hyper-connection, with and without clamping, and their gradients.

use super::sinkhorn::{Step, divided, sinkhorn, sinkhorn_backward};
use super::{dot, inverse_rms, matrix_shape, sigmoid, zeros};
use crate::op::{Input, Output};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

const NO_CLAMP: (f64, f64) = (0.0, 0.0);

/// The inputs that the forward and the backward share.
struct Layer<'a> {
    x: Input<'a>,
    phi: Vec<f64>,
    alpha: Vec<f64>,
    bias: Vec<f64>,
    hc_eps: f64,
    bounds: Option<(f64, f64)>,
    n: usize,
    width: usize,
    tokens: usize,
}

struct Outputs<'a> {
    h_in: Output<'a>,
    h_post: Output<'a>,
    h_res: Output<'a>,
    h_pre: Option<Output<'a>>,
    hc_before_norm: Option<Output<'a>>,
    inv_rms: Option<Output<'a>>,
    sum_out: Option<Output<'a>>,
    norm_out: Option<Output<'a>>,
    h_res_logits: Option<Output<'a>>,
}

impl<'a> Layer<'a> {
    fn new([x, phi, alpha, bias]: [Input<'a>; 4], hc_eps: f64, (least, most): (f64, f64)) -> Self {
        let (n, width) = matrix_shape(x.shape());
        // A chip holds the bounds as f32.
        let bounds = (f64::from(least as f32), f64::from(most as f32));
        Self {
            x,
            phi: phi.to_f64(),
            alpha: alpha.to_f64(),
            bias: bias.to_f64(),
            hc_eps,
            bounds: (bounds != NO_CLAMP).then_some(bounds),
            n,
            width,
            tokens: x.numel() / (n * width),
        }
    }

    /// Which of the three of `alpha` scales logit `m`.
    fn group(&self, m: usize) -> usize {
        (m / self.n).min(2)
    }

    fn logits(&self, projected: &[f64], inv_rms: f64) -> Vec<f64> {
        (0..projected.len())
            .map(|m| self.alpha[self.group(m)] * inv_rms * projected[m] + self.bias[m])
            .collect_or_unwind()
    }

    /// NaN stays.
    fn clamp(&self, logit: f64) -> f64 {
        match self.bounds {
            Some((least, most)) if !logit.is_nan() => logit.max(least).min(most),
            _ => logit,
        }
    }

    fn forward(&self, iterations: usize, norm_eps: f64, mut outputs: Outputs<'_>) {
        let Self { n, width, .. } = *self;

        let store = |output: &mut Option<Output<'_>>, row: usize, values: &[f64]| {
            if let Some(output) = output {
                output.set_row(row, values);
            }
        };
        for token in 0..self.tokens {
            let v = self.x.row(token, n * width);
            let r = inverse_rms(&v, norm_eps);
            let u: Vec<_> = self
                .phi
                .chunks(n * width)
                .map(|row| dot(row, &v))
                .collect_or_unwind();
            let z = self.logits(&u, r);
            let pre: Vec<_> = z[..n]
                .iter()
                .map(|&z| sigmoid(z) + self.hc_eps)
                .collect_or_unwind();
            let post: Vec<_> = z[n..2 * n]
                .iter()
                .map(|&z| 2.0 * sigmoid(z))
                .collect_or_unwind();
            let mixed: Vec<f64> = (0..width)
                .map(|column| {
                    (0..n)
                        .map(|stream| pre[stream] * v[stream * width + column])
                        .sum()
                })
                .collect_or_unwind();
            let clamped: Vec<_> = z[2 * n..]
                .iter()
                .map(|&z| self.clamp(z))
                .collect_or_unwind();
            let (_, steps) = sinkhorn(&clamped, n, iterations, self.hc_eps);

            outputs.h_in.set_row(token, &mixed);
            outputs.h_post.set_row(token, &post);
            outputs.h_res.set_row(token, &steps[steps.len() - 1].matrix);
            store(&mut outputs.h_pre, token, &pre);
            store(&mut outputs.hc_before_norm, token, &u);
            store(&mut outputs.inv_rms, token, &[r]);
            for (index, step) in steps.iter().enumerate() {
                let row = index * self.tokens + token;
                store(&mut outputs.sum_out, row, &step.sums);
                store(&mut outputs.norm_out, row, &step.matrix);
                let logits = if index == 0 {
                    z[2 * n..].iter().copied().collect_or_unwind()
                } else {
                    zeros(n * n)
                };
                store(&mut outputs.h_res_logits, row, &logits);
            }
        }
    }

    /// The gradient of one token's residual logits.
    fn residual_backward(
        &self,
        token: usize,
        grad_h_res: Input<'_>,
        [sum_out, norm_out]: [Input<'_>; 2],
        logits: Option<Input<'_>>,
    ) -> Vec<f64> {
        let n = self.n;
        let saved_matrix = |step: usize| norm_out.row(step * self.tokens + token, n * n);
        let later = (1..sum_out.shape()[0]).map(|step| {
            let sums = sum_out.row(step * self.tokens + token, n);
            // An A2 or A3 does not write the matrices of odd steps.
            let matrix = if step % 2 == 1 {
                divided(step, &saved_matrix(step - 1), &sums)
            } else {
                saved_matrix(step)
            };
            Step { sums, matrix }
        });
        let softmax: Vec<_> = saved_matrix(0)
            .iter()
            .map(|entry| entry - self.hc_eps)
            .collect_or_unwind();
        let mut grad = sinkhorn_backward(
            grad_h_res.row(token, n * n),
            n,
            &softmax,
            &later.collect_or_unwind(),
        );
        if let (Some((least, most)), Some(logits)) = (self.bounds, logits) {
            for (grad, logit) in grad.iter_mut().zip(logits.row(token, n * n)) {
                if logit < least || logit > most {
                    *grad = 0.0;
                }
            }
        }
        grad
    }

    fn backward(
        &self,
        grads: [Input<'_>; 3],
        saved: [Input<'_>; 5],
        logits: Option<Input<'_>>,
        outputs: [Output<'_>; 4],
    ) {
        let Self { n, width, .. } = *self;
        let [grad_h_in, grad_h_post, grad_h_res] = grads;
        let [h_pre, hc_before_norm, inv_rms, sum_out, norm_out] = saved;
        let [mut grad_x, mut grad_phi, mut grad_alpha, mut grad_bias] = outputs;
        let mut phi_sum = zeros(self.phi.len());
        let mut alpha_sum = [0.0; 3];
        let mut bias_sum = zeros(self.bias.len());
        let length = n * width;
        for token in 0..self.tokens {
            let v = self.x.row(token, length);
            let grad_in = grad_h_in.row(token, width);
            let pre = h_pre.row(token, n);
            let u = hc_before_norm.row(token, self.bias.len());
            let r = inv_rms.get(token);
            let z = self.logits(&u, r);
            let slope = |gate: f64| gate * (1.0 - gate);
            let dz_pre = (0..n).map(|stream| {
                dot(&grad_in, &v[stream * width..][..width]) * slope(pre[stream] - self.hc_eps)
            });
            let dz_post = (0..n).map(|stream| {
                grad_h_post.get(token * n + stream) * 2.0 * slope(sigmoid(z[n + stream]))
            });
            let dz_res = self.residual_backward(token, grad_h_res, [sum_out, norm_out], logits);

            let mut dx: Vec<_> = (0..length)
                .map(|index| pre[index / width] * grad_in[index % width])
                .collect_or_unwind();
            let mut dr = 0.0;
            for (m, dz) in dz_pre.chain(dz_post).chain(dz_res).enumerate() {
                let alpha = self.alpha[self.group(m)];
                bias_sum[m] += dz;
                alpha_sum[self.group(m)] += dz * r * u[m];
                dr += dz * alpha * u[m];
                let du = dz * alpha * r;
                for index in 0..length {
                    phi_sum[m * length + index] += du * v[index];
                    dx[index] += du * self.phi[m * length + index];
                }
            }
            for (dx, v) in dx.iter_mut().zip(&v) {
                *dx -= dr * r.powi(3) * v / length as f64;
            }
            grad_x.set_row(token, &dx);
        }
        grad_phi.set_row(0, &phi_sum);
        grad_alpha.set_row(0, &alpha_sum);
        grad_bias.set_row(0, &bias_sum);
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
        let layer = Layer::new(inputs, $call.hc_eps, $bounds);
        layer.forward($call.num_iters as usize, $call.norm_eps, outputs)
    }};
}

macro_rules! backward {
    ($call:ident, $bounds:expr, $h_res_logits:expr) => {{
        let inputs = [$call.x, $call.phi, $call.alpha, $call.bias];
        let layer = Layer::new(inputs, $call.hc_eps, $bounds);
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

pub(crate) fn mhc_pre_sinkhorn(call: ops::mhc_pre_sinkhorn::Call<'_>) -> Result<()> {
    forward!(call, NO_CLAMP, None);
    Ok(())
}

pub(crate) fn mhc_pre_clamp_sinkhorn(call: ops::mhc_pre_clamp_sinkhorn::Call<'_>) -> Result<()> {
    forward!(call, (call.clamp_min, call.clamp_max), call.h_res_logits);
    Ok(())
}

pub(crate) fn mhc_pre_sinkhorn_backward(
    call: ops::mhc_pre_sinkhorn_backward::Call<'_>,
) -> Result<()> {
    backward!(call, NO_CLAMP, None);
    Ok(())
}

pub(crate) fn mhc_pre_clamp_sinkhorn_backward(
    call: ops::mhc_pre_clamp_sinkhorn_backward::Call<'_>,
) -> Result<()> {
    backward!(
        call,
        (call.clamp_min, call.clamp_max),
        Some(call.h_res_logits)
    );
    Ok(())
}
