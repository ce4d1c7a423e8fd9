//! The norms, the quantisers and SwiGLU.

use ascend_ops_kernels::{
    AddRmsNorm, AddRmsNormDynamicQuant, DynamicQuant, QuantType, Quantized, RmsNorm,
    RmsNormBackward, SwiGlu,
};

use super::{cpu, floats, floats_mut, indices, split_at_axis};
use crate::op::{Input, Output};
use crate::{DType, Result, ops};

pub(crate) fn rms_norm(call: ops::rms_norm::Call<'_>) -> Result<()> {
    // The C function takes an `rstd` that is longer, and fills its start.
    let rows = call.self_.numel() / call.gamma.numel();
    let kernel = RmsNorm {
        x: floats(call.self_),
        gamma: floats(call.gamma),
        epsilon: call.epsilon,
    };
    Ok(kernel.run(
        cpu(call.parallel)?,
        floats_mut(call.y),
        &mut call.rstd.into_slice()[..rows],
    )?)
}

pub(crate) fn add_rms_norm(call: ops::add_rms_norm::Call<'_>) -> Result<()> {
    let [x1, x2, gamma] = [call.x1, call.x2, call.gamma].map(floats);
    let kernel = AddRmsNorm {
        x1,
        x2,
        gamma,
        epsilon: call.epsilon,
    };
    let [y, sum] = [call.y, call.x].map(floats_mut);
    Ok(kernel.run(cpu(call.parallel)?, y, call.rstd.into_slice(), sum)?)
}

pub(crate) fn rms_norm_backward(call: ops::rms_norm_backward::Call<'_>) -> Result<()> {
    let [dy, x, gamma] = [call.dy, call.self_, call.gamma].map(floats);
    let kernel = RmsNormBackward {
        dy,
        x,
        gamma,
        rstd: call.rstd.slice(),
    };
    Ok(kernel.run(
        cpu(call.parallel)?,
        floats_mut(call.dx),
        call.dgamma.into_slice(),
    )?)
}

pub(super) fn quantized<'a>((values, scales): (Output<'a>, Output<'a>)) -> Quantized<'a> {
    let kind = match values.dtype() {
        DType::I32 | DType::Int4 => QuantType::Int4,
        DType::F8E4M3 => QuantType::E4M3,
        DType::F8E5M2 => QuantType::E5M2,
        _ => QuantType::Int8,
    };
    Quantized {
        kind,
        values: values.into_bytes(),
        scales: scales.into_slice(),
    }
}

pub(crate) fn dynamic_quant(call: ops::dynamic_quant::Call<'_>) -> Result<()> {
    let kernel = DynamicQuant {
        x: floats(call.input),
        smooth: call.smooth_scales.map(floats),
        group_ends: call.group_index.map(indices),
    };
    Ok(kernel.run(cpu(call.parallel)?, quantized((call.y, call.scale)))?)
}

pub(crate) fn add_rms_norm_dynamic_quant(
    call: ops::add_rms_norm_dynamic_quant::Call<'_>,
) -> Result<()> {
    let kernel = AddRmsNormDynamicQuant {
        x1: floats(call.x1),
        x2: floats(call.x2),
        gamma: floats(call.gamma),
        beta: call.beta.map(floats),
        smooth: [
            call.smooth_scale1.map(floats),
            call.smooth_scale2.map(floats),
        ],
        epsilon: call.epsilon,
    };
    let branches = [call.y1.zip(call.scale1), call.y2.zip(call.scale2)];
    let branches = branches.map(|branch| branch.map(quantized));
    Ok(kernel.run(cpu(call.parallel)?, floats_mut(call.x_out), branches)?)
}

fn gated(x: Input<'_>, dim: i64) -> SwiGlu<'_> {
    let [_, size, after] = split_at_axis(x.shape(), dim);
    SwiGlu {
        x: floats(x),
        half: size / 2 * after,
    }
}

pub(crate) fn swiglu(call: ops::swiglu::Call<'_>) -> Result<()> {
    Ok(gated(call.self_, call.dim).run(cpu(call.parallel)?, floats_mut(call.out))?)
}

pub(crate) fn swiglu_backward(call: ops::swiglu_backward::Call<'_>) -> Result<()> {
    let grad = floats(call.grad_output);
    let out = floats_mut(call.grad_input);
    Ok(gated(call.self_, call.dim).backward(cpu(call.parallel)?, grad, out)?)
}
