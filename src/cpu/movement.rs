//! Operators that only move elements.

use arrayvec::ArrayVec;
use ascend_ops_kernels::{RepeatInterleave, Repeats, ScatterNdUpdate};
use bytemuck::Pod;

use super::{cpu, indices, split_at_axis};
use crate::op::{Input, Output};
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

pub(crate) fn scatter_nd_update(call: ops::scatter_nd_update::Call<'_>) -> Result<()> {
    let [count, depth, _] = split_at_axis(call.indices.shape(), -1);
    let sizes = call.self_.shape();
    let element = call.self_.dtype().bytes_for(1);
    let strides = call.self_.strides().iter();
    let strides: ArrayVec<_, MAX_RANK> = strides
        .map(|stride| stride.saturating_mul(element))
        .collect();
    let kernel = ScatterNdUpdate {
        sizes,
        strides: &strides,
        element_bytes: element,
        depth,
        count,
        indices: indices(call.indices),
        updates: call.updates.bytes(),
    };
    Ok(kernel.run(cpu(call.parallel)?, call.self_.into_bytes())?)
}
