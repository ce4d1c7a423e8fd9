//! Rounding weights to integers, on the host. It needs no calibration data.

use anyhow::{Result, ensure};
use ascend_ops::ops::{convert_weight_to_int4pack, dynamic_quant};
use ascend_ops::{DType, Device, Tensor};

/// How many inputs share a scale of int4 weights.
pub(crate) const GROUP: usize = 32;

/// The widths of the weights and of the activations in matrix products.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Quantization {
    /// int8 weights with a scale for each output, and int8 activations with one for each token.
    W8a8,
    /// int4 weights with a scale for each 32 inputs of an output, and float activations.
    W4a16,
}

/// From `[outputs, inputs]`: int8 of that shape, and an f32 scale for each output.
pub(crate) fn to_int8(weight: &Tensor) -> Result<(Tensor, Tensor)> {
    let rows = dynamic_quant::call(&Device::cpu(), weight, &Default::default())?;
    Ok((rows.y, rows.scale))
}

/// From `[outputs, inputs]`: packed int4 as `[inputs, outputs / 8]`, and scales as `[groups, outputs]`.
pub(crate) fn to_int4(weight: &Tensor) -> Result<(Tensor, Tensor)> {
    let [outputs, inputs] = weight.dims()?;
    ensure!(
        inputs % GROUP == 0 && outputs % 8 == 0,
        "W4A16 needs a multiple of {GROUP} inputs and of 8 outputs, got {inputs} and {outputs}"
    );
    let groups = weight
        .t()?
        .contiguous()?
        .view(&[inputs / GROUP, GROUP, outputs])?;
    // Int4 has -8 but no 8, so the value of the greatest magnitude becomes -8 whatever its sign.
    let highest = groups.amax_keepdim(&[1])?;
    let lowest = groups.amin_keepdim(&[1])?;
    let extreme = highest.gt(lowest.neg()?)?.where_cond(&highest, &lowest)?;
    let scale = (extreme / -8.0)?;
    let divisor = scale.masked_fill(&scale.eq(0)?, 1)?.to_dtype(DType::F32)?;
    let steps = (groups / divisor)?.round()?.clamp(-8, 7)?;
    let steps = steps.to_dtype(DType::I32)?.view(&[inputs, outputs])?;
    let packed = convert_weight_to_int4pack::call(&Device::cpu(), &steps, &Default::default())?;
    Ok((packed.packed, scale.squeeze(1)?))
}
