//! The fused quantiser.

use super::{inverse_rms, store};
use crate::{DType, Device, Result, Tensor, aten, ops};

pub(crate) fn add_rms_norm_dynamic_quant(
    call: ops::add_rms_norm_dynamic_quant::Composed<'_>,
) -> Result<()> {
    let sum = (call.x1.to_dtype(DType::F32)? + call.x2)?;
    let mut normed = (&sum * inverse_rms(&sum, call.epsilon)?)?;
    normed.mul_in_place(call.gamma)?;
    if let Some(beta) = call.beta {
        normed.add_in_place(beta)?;
    }
    let branches = [
        (call.smooth_scale1, call.y1.zip(call.scale1)),
        (call.smooth_scale2, call.y2.zip(call.scale2)),
    ];
    for (smooth, outputs) in branches {
        if let Some((y, scale)) = outputs {
            let values = smooth.map_or_else(|| Ok(normed.clone()), |smooth| &normed * smooth)?;
            quantise(call.device, &values, y, scale)?;
        }
    }
    // Last, so that nothing is written if the chip lacks the dtype of `y`.
    store(call.x_out, &sum)
}

fn quantise(device: &Device, values: &Tensor, y: Tensor, scale: Tensor) -> Result<()> {
    let largest_step = match y.dtype() {
        DType::I32 => 7.0,
        DType::F8E4M3 => 448.0,
        DType::F8E5M2 => 57344.0,
        _ => 127.0,
    };
    let largest = values.abs()?.amax_keepdim(&[-1])?;
    // 0, but NaN for a row that is not finite.
    let zero_or_nan = (&largest * 0.0)?;
    let scales = ((&largest / largest_step)? + zero_or_nan)?.masked_fill(&largest.eq(0.0)?, 1.0)?;
    let steps = (values / &scales)?.clamp(-largest_step, largest_step)?;
    let steps = aten::nan_to_num::call(device, &steps, &Default::default())?.out;
    let rounded = match y.dtype() {
        DType::I32 => packed(&steps.round()?)?,
        DType::I8 => steps.round()?.to_dtype(DType::I8)?,
        float8 => steps.to_dtype(float8)?,
    };
    store(y, &rounded)?;
    store(scale, &scales)
}

/// Whole numbers from -8 to 7 as int4, eight to an `i32`.
fn packed(steps: &Tensor) -> Result<Tensor> {
    let pairs = steps.view(&[steps.numel() / 2, 2])?;
    let low = pairs.select(1, 0)?;
    let high = pairs.select(1, 1)?;
    // In two's complement a negative low half is 16 more, and the high half gives the byte its sign.
    let sixteens = (high + low.lt(0.0)?)?;
    let bytes = ((sixteens * 16.0)? + low)?;
    bytes.to_dtype(DType::I8)?.view_dtype(DType::I32)
}
