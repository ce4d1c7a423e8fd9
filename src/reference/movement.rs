//! Operators that only move elements. They copy bytes, since `f64` cannot hold every dtype.

use super::{size_from_end, split_at_axis};
use crate::op::{Input, Output};
use crate::{Result, ops};

pub(crate) fn repeat_interleave(call: ops::repeat_interleave::Call<'_>) -> Result<()> {
    let repeats = call.repeats;
    repeat_slices(
        call.self_,
        call.dim,
        |slice| repeats.get(slice % repeats.numel()) as usize,
        call.out,
    );
    Ok(())
}

pub(crate) fn repeat_interleave_int(call: ops::repeat_interleave_int::Call<'_>) -> Result<()> {
    repeat_slices(call.self_, call.dim, |_| call.repeats as usize, call.out);
    Ok(())
}

pub(crate) fn repeat_interleave_indices(
    mut call: ops::repeat_interleave_indices::Call<'_>,
) -> Result<()> {
    let indices = (0..call.repeats.numel())
        .flat_map(|index| std::iter::repeat_n(index, call.repeats.get(index) as usize));
    for (position, index) in indices.enumerate() {
        call.out.set(position, index as f64);
    }
    Ok(())
}

fn repeat_slices(
    input: Input<'_>,
    dim: Option<i64>,
    repeats_of: impl Fn(usize) -> usize,
    out: Output<'_>,
) {
    let (_, length, after) = dim.map_or((1, input.numel(), 1), |dim| {
        split_at_axis(input.shape(), dim)
    });
    let slice_bytes = input.dtype().bytes_for(after);
    let slices = input.bytes().chunks(slice_bytes).enumerate();
    let repeated =
        slices.flat_map(|(index, slice)| std::iter::repeat_n(slice, repeats_of(index % length)));
    for (target, slice) in out.into_bytes().chunks_mut(slice_bytes).zip(repeated) {
        target.copy_from_slice(slice);
    }
}

pub(crate) fn scatter_nd_update(call: ops::scatter_nd_update::Call<'_>) -> Result<()> {
    let shape = call.self_.shape();
    let strides = call.self_.strides();
    let width = call.self_.dtype().bytes_for(1);
    let depth = size_from_end(call.indices.shape(), 1);
    let slice_length: usize = shape[depth..].iter().product();
    let target = call.self_.into_bytes();
    for (index, element) in call.updates.bytes().chunks(width).enumerate() {
        let update = index / slice_length;
        let mut within_slice = index % slice_length;
        if call.indices.get(update * depth) == -1.0 {
            continue;
        }
        let mut offset = 0;
        for axis in (depth..shape.len()).rev() {
            offset += within_slice % shape[axis] * strides[axis];
            within_slice /= shape[axis];
        }
        for (axis, stride) in strides[..depth].iter().enumerate() {
            offset += call.indices.get(update * depth + axis) as usize * stride;
        }
        target[offset * width..][..width].copy_from_slice(element);
    }
    Ok(())
}

pub(crate) fn scatter_pa_kv_cache(call: ops::scatter_pa_kv_cache::Call<'_>) -> Result<()> {
    for (tokens, cache) in [(call.key, call.key_cache), (call.value, call.value_cache)] {
        let (&[_, block_size, heads, columns], strides) = (cache.shape(), cache.strides()) else {
            unreachable!("a cache has four axes")
        };
        let width = cache.dtype().bytes_for(1);
        let target = cache.into_bytes();
        for (index, element) in tokens.bytes().chunks(width).enumerate() {
            let Ok(slot) = usize::try_from(call.slot_mapping.get(index / (heads * columns)) as i64)
            else {
                continue;
            };
            let place = [
                slot / block_size,
                slot % block_size,
                index / columns % heads,
                index % columns,
            ];
            let offset: usize = place
                .iter()
                .zip(strides)
                .map(|(at, stride)| at * stride)
                .sum();
            target[offset * width..][..width].copy_from_slice(element);
        }
    }
    Ok(())
}
