//! Operators that put lanes in order.

use super::lanes::lane_indices;
use crate::op::{Input, Number, Output};
use crate::tensor::CollectFallibly;
use crate::{Result, aten};

/// Sorts each lane, and stores as much of its start as the outputs hold.
fn sort_lanes(
    input: Input<'_>,
    dim: i64,
    descending: bool,
    mut values: Option<Output<'_>>,
    mut indices: Output<'_>,
) -> Result<()> {
    let ascending =
        |a: &Number, b: &Number| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
    let targets = lane_indices(indices.shape(), &[dim])?;
    for (lane, target) in lane_indices(input.shape(), &[dim])?.zip(targets) {
        let mut lane = lane
            .map(|index| input.number(index))
            .enumerate()
            .collect_or_fail()?;
        lane.sort_unstable_by(|(place, value), (other_place, other)| {
            let order = if descending {
                ascending(other, value)
            } else {
                ascending(value, other)
            };
            order.then(place.cmp(other_place))
        });
        for (index, (place, value)) in target.zip(lane) {
            indices.set_number(index, place.into());
            if let Some(values) = &mut values {
                values.set_number(index, value);
            }
        }
    }
    Ok(())
}

pub(crate) fn sort(call: aten::sort::Call<'_>) -> Result<()> {
    sort_lanes(
        call.self_,
        call.dim,
        call.descending,
        Some(call.values),
        call.indices,
    )
}

pub(crate) fn argsort(call: aten::argsort::Call<'_>) -> Result<()> {
    sort_lanes(call.self_, call.dim, call.descending, None, call.out)
}

pub(crate) fn topk(call: aten::topk::Call<'_>) -> Result<()> {
    sort_lanes(
        call.self_,
        call.dim,
        call.largest,
        Some(call.values),
        call.indices,
    )
}
