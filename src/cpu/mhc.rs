//! The mHC family.

use ascend_ops_kernels::{
    MhcPost, MhcPostGradients, MhcPre, MhcPreBackward, MhcPreGradients, MhcPreOutputs, MhcPreSaved,
    MhcSinkhorn, MhcSinkhornBackward, MhcWeights,
};

use super::{cpu, floats, floats_mut, matrices};
use crate::op::Input;
use crate::{Result, ops};

// The plain and the clamp operators name their tensors alike, but each has a type of its own.

macro_rules! weights {
    ($call:ident) => {
        MhcWeights {
            phi: $call.phi.slice(),
            alpha: $call.alpha.slice(),
            bias: $call.bias.slice(),
        }
    };
}

macro_rules! pre {
    ($call:ident, $clamp:expr, $logits:expr) => {{
        let kernel = MhcPre {
            shape: matrices($call.x.shape()),
            x: floats($call.x),
            weights: weights!($call),
            iterations: $call.num_iters as usize,
            hc_eps: $call.hc_eps,
            norm_eps: $call.norm_eps,
            clamp: $clamp,
        };
        let saved = || {
            Some(MhcPreSaved {
                h_pre: $call.h_pre?.into_slice(),
                hc_before_norm: $call.hc_before_norm?.into_slice(),
                inv_rms: $call.inv_rms?.into_slice(),
                sum_out: $call.sum_out?.into_slice(),
                norm_out: $call.norm_out?.into_slice(),
            })
        };
        let outputs = MhcPreOutputs {
            h_in: floats_mut($call.h_in),
            h_post: $call.h_post.into_slice(),
            h_res: $call.h_res.into_slice(),
            saved: saved(),
            logits: $logits,
        };
        Ok(kernel.run(cpu($call.parallel)?, outputs)?)
    }};
}

macro_rules! pre_backward {
    ($call:ident, $clamp:expr) => {{
        let kernel = MhcPreBackward {
            shape: matrices($call.x.shape()),
            grad_h_in: floats($call.grad_h_in),
            grad_h_post: $call.grad_h_post.slice(),
            grad_h_res: $call.grad_h_res.slice(),
            x: floats($call.x),
            weights: weights!($call),
            saved: MhcPreSaved {
                h_pre: $call.h_pre.slice(),
                hc_before_norm: $call.hc_before_norm.slice(),
                inv_rms: $call.inv_rms.slice(),
                sum_out: $call.sum_out.slice(),
                norm_out: $call.norm_out.slice(),
            },
            hc_eps: $call.hc_eps,
            clamp: $clamp,
        };
        let grads = MhcPreGradients {
            x: floats_mut($call.grad_x),
            phi: $call.grad_phi.into_slice(),
            alpha: $call.grad_alpha.into_slice(),
            bias: $call.grad_bias.into_slice(),
        };
        Ok(kernel.run(cpu($call.parallel)?, grads)?)
    }};
}

/// Two zeros switch clamping off.
fn bounds(least: f64, greatest: f64) -> Option<[f32; 2]> {
    Some([least as f32, greatest as f32]).filter(|&bounds| bounds != [0.0; 2])
}

pub(crate) fn mhc_pre_sinkhorn(call: ops::mhc_pre_sinkhorn::Call<'_>) -> Result<()> {
    pre!(call, None, None)
}

pub(crate) fn mhc_pre_clamp_sinkhorn(call: ops::mhc_pre_clamp_sinkhorn::Call<'_>) -> Result<()> {
    let cells = call.h_res.numel();
    let logits = call.h_res_logits.map(|logits| {
        let (first_step, unused) = logits.into_slice().split_at_mut(cells);
        unused.fill(0.0);
        first_step
    });
    pre!(call, bounds(call.clamp_min, call.clamp_max), logits)
}

pub(crate) fn mhc_pre_sinkhorn_backward(
    call: ops::mhc_pre_sinkhorn_backward::Call<'_>,
) -> Result<()> {
    pre_backward!(call, None)
}

pub(crate) fn mhc_pre_clamp_sinkhorn_backward(
    call: ops::mhc_pre_clamp_sinkhorn_backward::Call<'_>,
) -> Result<()> {
    let logits = &call.h_res_logits.slice()[..call.grad_h_res.numel()];
    pre_backward!(
        call,
        bounds(call.clamp_min, call.clamp_max).zip(Some(logits))
    )
}

fn post<'a>([x, h_out, h_post]: [Input<'a>; 3], h_res: Option<Input<'a>>) -> MhcPost<'a> {
    MhcPost {
        shape: matrices(x.shape()),
        x: floats(x),
        h_res: h_res.map(|h_res| h_res.slice()),
        h_out: floats(h_out),
        h_post: h_post.slice(),
    }
}

pub(crate) fn mhc_post(call: ops::mhc_post::Call<'_>) -> Result<()> {
    let kernel = post([call.x, call.h_out, call.h_post], call.h_res);
    Ok(kernel.run(cpu(call.parallel)?, floats_mut(call.y))?)
}

pub(crate) fn mhc_post_backward(call: ops::mhc_post_backward::Call<'_>) -> Result<()> {
    let kernel = post([call.x, call.h_out, call.h_post], call.h_res);
    let grads = MhcPostGradients {
        x: floats_mut(call.grad_x),
        h_res: call.grad_h_res.into_slice(),
        h_out: floats_mut(call.grad_h_out),
        h_post: call.grad_h_post.into_slice(),
    };
    Ok(kernel.backward(cpu(call.parallel)?, floats(call.grad_y), grads)?)
}

pub(crate) fn mhc_sinkhorn(call: ops::mhc_sinkhorn::Call<'_>) -> Result<()> {
    let kernel = MhcSinkhorn {
        x: call.x.slice(),
        streams: matrices(call.x.shape())[1],
        iterations: call.num_iters as usize,
        eps: call.eps,
    };
    let saved = call.norm_out.zip(call.sum_out);
    let saved = saved.map(|(norm, sum)| [norm.into_slice(), sum.into_slice()]);
    Ok(kernel.run(cpu(call.parallel)?, call.y.into_slice(), saved)?)
}

pub(crate) fn mhc_sinkhorn_backward(call: ops::mhc_sinkhorn_backward::Call<'_>) -> Result<()> {
    let kernel = MhcSinkhornBackward {
        grad_y: call.grad_y.slice(),
        streams: matrices(call.grad_y.shape())[1],
        norm: call.norm.slice(),
        sum: call.sum.slice(),
    };
    Ok(kernel.run(cpu(call.parallel)?, call.grad_x.into_slice())?)
}
