//! Packing int4 weights, for which CANN has no kernel.

use super::store;
use crate::{DType, Result, aten, ops};

pub(crate) fn convert_weight_to_int4pack(
    call: ops::convert_weight_to_int4pack::Composed<'_>,
) -> Result<()> {
    let nibbles =
        aten::bitwise_and_scalar::call(call.device, call.weight, 15.into(), &Default::default())?
            .out;
    let pairs = nibbles.view(&[nibbles.numel() / 2, 2])?;
    let bytes = ((pairs.select(1, 1)? * 16)? + pairs.select(1, 0)?)?;
    store(
        call.packed,
        &bytes.to_dtype(DType::U8)?.view_dtype(DType::I32)?,
    )
}
