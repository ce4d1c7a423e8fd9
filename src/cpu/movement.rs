//! Operators that only move elements.

use arrayvec::ArrayVec;
use ascend_ops_kernels::{Indices, RepeatInterleave, Repeats, ScatterNdUpdate};
use bytemuck::Pod;

use super::aten::places::integers;
use super::{cpu, indices, split_at_axis};
use crate::op::{Input, Mutated, Output};
use crate::tensor::CollectFallibly;
use crate::{DType, MAX_RANK, Parallel, Result, ops};

fn repeat(
    parallel: &dyn Parallel,
    input: Input<'_>,
    dim: Option<i64>,
    repeats: Repeats<'_>,
    out: Output<'_>,
) -> Result<()> {
    let [outer, len, after] = dim.map_or([1, input.numel(), 1], |dim| {
        split_at_axis(input.shape(), dim)
    });
    let shape = [outer, len, input.dtype().bytes_for(after)];
    let kernel = RepeatInterleave {
        input: input.bytes(),
        shape,
        repeats,
    };
    Ok(kernel.run(cpu(parallel)?, out.into_bytes())?)
}

pub(crate) fn repeat_interleave(call: ops::repeat_interleave::Call<'_>) -> Result<()> {
    let repeats = match call.repeats.numel() {
        1 => Repeats::All(call.repeats.get(0) as usize),
        _ => Repeats::Each(indices(call.repeats)),
    };
    repeat(call.parallel, call.self_, call.dim, repeats, call.out)
}

pub(crate) fn repeat_interleave_int(call: ops::repeat_interleave_int::Call<'_>) -> Result<()> {
    let repeats = Repeats::All(call.repeats as usize);
    repeat(call.parallel, call.self_, call.dim, repeats, call.out)
}

pub(crate) fn repeat_interleave_indices(
    call: ops::repeat_interleave_indices::Call<'_>,
) -> Result<()> {
    fn fill<T: Pod>(counts: Input<'_>, out: Output<'_>, index: impl Fn(usize) -> T) -> Result<()> {
        Ok(ascend_ops_kernels::repeat_indices(
            indices(counts),
            index,
            out.into_slice(),
        )?)
    }
    match call.out.dtype() {
        DType::I32 => fill(call.repeats, call.out, |index| index as i32),
        _ => fill(call.repeats, call.out, |index| index as i64),
    }
}

/// `indices` has `count` positions along the first `depth` axes of `target`.
fn scatter(
    parallel: &dyn Parallel,
    target: Mutated<'_>,
    (indices, [count, depth]): (Indices<'_>, [usize; 2]),
    updates: Input<'_>,
) -> Result<()> {
    let element = target.dtype().bytes_for(1);
    let strides = target.strides().iter();
    let strides: ArrayVec<_, MAX_RANK> = strides
        .map(|stride| stride.saturating_mul(element))
        .collect();
    let kernel = ScatterNdUpdate {
        sizes: target.shape(),
        strides: &strides,
        element_bytes: element,
        depth,
        count,
        indices,
        updates: updates.bytes(),
    };
    Ok(kernel.run(cpu(parallel)?, target.into_bytes())?)
}

pub(crate) fn scatter_nd_update(call: ops::scatter_nd_update::Call<'_>) -> Result<()> {
    let [count, depth, _] = split_at_axis(call.indices.shape(), -1);
    let positions = (indices(call.indices), [count, depth]);
    scatter(call.parallel, call.self_, positions, call.updates)
}

pub(crate) fn scatter_pa_kv_cache(call: ops::scatter_pa_kv_cache::Call<'_>) -> Result<()> {
    write_slots(call.parallel, call.key_cache, call.slot_mapping, call.key)?;
    write_slots(
        call.parallel,
        call.value_cache,
        call.slot_mapping,
        call.value,
    )
}

/// Copies each token to its slot of a `[blocks, block_size, ..]` cache, unless that is negative.
pub(super) fn write_slots(
    parallel: &dyn Parallel,
    cache: Mutated<'_>,
    slots: Input<'_>,
    tokens: Input<'_>,
) -> Result<()> {
    let block_size = cache.shape()[1] as i64;
    let places = integers(slots).map(|slot| match slot {
        ..0 => [-1, -1],
        _ => [slot / block_size, slot % block_size],
    });
    let places = places.collect_or_unwind();
    let positions = (Indices::I64(places.as_flattened()), [places.len(), 2]);
    scatter(parallel, cache, positions, tokens)
}
