//! Products with integer weights and float activations.

use ascend_ops_kernels::loops::{Matmul, Scalar, Scales, pack_int4};

use super::cpu;
use super::views::Viewable;
use crate::{Result, ops};

pub(crate) fn convert_weight_to_int4pack(
    call: ops::convert_weight_to_int4pack::Call<'_>,
) -> Result<()> {
    Ok(pack_int4(
        cpu(call.parallel)?,
        call.weight.slice(),
        call.packed.into_slice(),
    )?)
}

pub(crate) fn weight_quant_batchmatmul(
    call: ops::weight_quant_batchmatmul::Call<'_>,
) -> Result<()> {
    let bias = call.bias.map(Viewable::view).transpose()?;
    let matmul = Matmul {
        addend: bias.map(|bias| (Scalar::Int(1), bias.into())),
        ..Matmul::new(call.x.view()?, call.weight.view()?)
    };
    let scales = Scales {
        group: match call.antiquant_group_size {
            0 => call.x.shape()[1],
            size => size as usize,
        },
        scale: call.antiquant_scale.view()?,
        offset: call.antiquant_offset.map(Viewable::view).transpose()?,
    };
    Ok(matmul.run_dequantized(cpu(call.parallel)?, scales, call.y.view()?)?)
}
