//! Lanes: the elements along some axes, with the other indices fixed.

use crate::op::{Input, Number};
use crate::{Layout, Result};

/// For each lane along `dims`, the row-major indices of its elements. No `dims` means all.
pub(super) fn lane_indices(
    shape: &[usize],
    dims: &[i64],
) -> Result<impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone + use<>> + use<>> {
    let whole = Layout::contiguous(shape)?;
    let rank = shape.len();
    let is_along = |axis: usize| {
        dims.is_empty() || (dims.iter()).any(|dim| dim.rem_euclid(rank as i64) as usize == axis)
    };
    let part = |along: bool| {
        let axes = (0..rank).filter(|&axis| is_along(axis) == along);
        let (sizes, strides): (Vec<_>, Vec<_>) = axes
            .map(|axis| (shape[axis], whole.strides()[axis]))
            .unzip();
        Layout::new(&sizes, &strides, 0)
    };
    let lane = part(true)?;
    let starts = part(false)?.offsets();
    Ok(starts.map(move |start| lane.offsets().map(move |offset| start + offset)))
}

/// The elements themselves.
pub(super) fn lanes<'a>(
    input: Input<'a>,
    dims: &[i64],
) -> Result<impl Iterator<Item = impl ExactSizeIterator<Item = Number> + Clone + use<'a>> + use<'a>>
{
    let lanes = lane_indices(input.shape(), dims)?;
    Ok(lanes.map(move |lane| lane.map(move |index| input.number(index))))
}
