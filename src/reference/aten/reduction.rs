//! Operators that reduce axes.

use crate::op::{Input, Number};
use crate::{Layout, Result, aten};

pub(crate) fn sum(mut call: aten::sum::Call<'_>) -> Result<()> {
    let dtype = call.out.dtype();
    for (index, lane) in lanes(call.self_, call.dim.unwrap_or_default())?.enumerate() {
        let total = lane.fold(Number::Int(0), |total, term| total + term.cast(dtype));
        call.out.set_number(index, total);
    }
    Ok(())
}

/// For each element of the result, the elements that are reduced into it. No `dims` means all.
fn lanes<'a>(
    input: Input<'a>,
    dims: &[i64],
) -> Result<impl Iterator<Item = impl ExactSizeIterator<Item = Number> + use<'a>> + use<'a>> {
    let whole = Layout::contiguous(input.shape())?;
    let rank = input.shape().len();
    let is_reduced = |axis: usize| {
        dims.is_empty() || (dims.iter()).any(|dim| dim.rem_euclid(rank as i64) as usize == axis)
    };
    let part = |reduced: bool| {
        let axes = (0..rank).filter(|&axis| is_reduced(axis) == reduced);
        let (sizes, strides): (Vec<_>, Vec<_>) = axes
            .map(|axis| (whole.shape()[axis], whole.strides()[axis]))
            .unzip();
        Layout::new(&sizes, &strides, 0)
    };
    let lane = part(true)?;
    let starts = part(false)?.offsets();
    Ok(starts.map(move |start| {
        lane.offsets()
            .map(move |offset| input.number(start + offset))
    }))
}
