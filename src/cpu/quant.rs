//! The quantisers that take scales.

use ascend_ops_kernels::{
    Activations, AddRmsNormQuant, DequantSwigluQuant, QuantParams, StaticQuant,
};

use super::rows::quantized;
use super::{cpu, floats, floats_mut, split_at_axis};
use crate::op::Input;
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

/// The scales and the zero points, as f32.
fn channels(scales: Input<'_>, zero_points: Option<Input<'_>>) -> Result<[Vec<f32>; 2]> {
    let widened = |values: Option<Input<'_>>| {
        let value = |at| values.map_or(0.0, |values| values.get(at) as f32);
        (0..scales.numel()).map(value).collect_or_fail()
    };
    Ok([widened(Some(scales))?, widened(zero_points)?])
}

fn params([scales, zero_points]: &[Vec<f32>; 2], divides: bool, dtype: DType) -> QuantParams<'_> {
    QuantParams {
        scales,
        zero_points,
        divides,
        signed: dtype == DType::I8,
    }
}

pub(crate) fn quantize(call: ops::quantize::Call<'_>) -> Result<()> {
    let channels = channels(call.scales, call.zero_points)?;
    let axis = if call.div_mode { call.axis } else { -1 };
    let kernel = StaticQuant {
        x: floats(call.input),
        after: split_at_axis(call.input.shape(), axis)[2],
        params: params(&channels, call.div_mode, call.out.dtype()),
    };
    Ok(kernel.run(cpu(call.parallel)?, call.out.into_bytes())?)
}

pub(crate) fn add_rms_norm_quant(call: ops::add_rms_norm_quant::Call<'_>) -> Result<()> {
    let channels = channels(call.scales1, call.zero_points1)?;
    let kernel = AddRmsNormQuant {
        x1: floats(call.x1),
        x2: floats(call.x2),
        gamma: floats(call.gamma),
        beta: call.beta.map(floats),
        epsilon: call.epsilon,
        params: params(&channels, call.div_mode, call.y1.dtype()),
    };
    Ok(kernel.run(
        cpu(call.parallel)?,
        floats_mut(call.x),
        call.y1.into_bytes(),
    )?)
}

pub(crate) fn dequant_swiglu_quant(call: ops::dequant_swiglu_quant::Call<'_>) -> Result<()> {
    let x = match call.weight_scale {
        Some(weight_scale) => Activations::Sums {
            sums: call.x.slice(),
            weight_scale: weight_scale.slice(),
            token_scale: call.activation_scale.map(|scale| scale.slice()),
        },
        None => Activations::Floats(floats(call.x)),
    };
    let kernel = DequantSwigluQuant {
        x,
        half: split_at_axis(call.y.shape(), -1)[1],
        gates_first: call.activate_left,
        smooth: call.quant_scale.map(|scale| scale.slice()),
        counts: call.group_index.map(|counts| counts.slice()),
    };
    Ok(kernel.run(cpu(call.parallel)?, quantized((call.y, call.scale)))?)
}
