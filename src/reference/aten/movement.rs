//! Copies that convert their elements.

use crate::op::Number;
use crate::{DType, Result, aten};

pub(crate) fn copy_in_place(call: aten::copy_in_place::Call<'_>) -> Result<()> {
    let source = call.src;
    let target = call.self_;
    let expanded = source.layout.expand(target.shape())?;
    for (from, to) in expanded
        .relative_offsets()
        .zip(target.layout.relative_offsets())
    {
        convert_element(
            (source.dtype, source.bytes, from),
            (target.dtype, target.bytes, to),
        );
    }
    Ok(())
}

pub(crate) fn cast(call: aten::cast::Call<'_>) -> Result<()> {
    let source = call.self_;
    let out = call.out;
    for (to, from) in source.layout.relative_offsets().enumerate() {
        convert_element(
            (source.dtype, source.bytes, from),
            (out.dtype, out.bytes, to),
        );
    }
    Ok(())
}

/// Each element is given as its dtype, the bytes of its tensor, and its index in those.
pub(super) fn convert_element(
    (from, source, at): (DType, &[u8], usize),
    (to, target, place): (DType, &mut [u8], usize),
) {
    let real = Number::load(from, source, at);
    let imaginary = match part_of(from) {
        Some(part) => Number::load(part, source, 2 * at + 1),
        None => Number::Int(0),
    };
    match part_of(to) {
        Some(part) => {
            real.store(part, target, 2 * place);
            imaginary.store(part, target, 2 * place + 1);
        }
        None if to == DType::Bool => {
            Number::from(real.is_true() || imaginary.is_true()).store(to, target, place);
        }
        None => real.store(to, target, place),
    }
}

/// The dtype of each half of a complex number.
fn part_of(dtype: DType) -> Option<DType> {
    match dtype {
        DType::Complex64 => Some(DType::F32),
        DType::Complex128 => Some(DType::F64),
        _ => None,
    }
}
