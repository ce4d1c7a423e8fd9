//! Operators that read the elements which indices or masks name. These are also the references.

use ascend_ops_kernels::loops::{self, DType, Places, View, ViewMut, cast};

use super::Viewable;
use super::places::{
    advanced, common_shape, elements, indexing_error, integers, slices, where_set,
};
use crate::cpu::cpu;
use crate::op::{Input, Output, Strided};
use crate::tensor::CollectFallibly;
use crate::{Layout, Parallel, Result, aten};

/// Fills `out` with the elements of `from` at `places`.
pub(super) fn take(
    parallel: &dyn Parallel,
    from: View<'_>,
    places: &Places,
    out: Output<'_>,
) -> Result<()> {
    let cpu = cpu(parallel)?;
    Ok(loops::gather(cpu, from, places, out.into_bytes())?)
}

fn take_slices(
    parallel: &dyn Parallel,
    from: Strided<'_>,
    dim: i64,
    index: Input<'_>,
    out: Output<'_>,
) -> Result<()> {
    let picked = slices(from.layout, dim, integers(index))?;
    take(parallel, from.view()?, &picked.places, out)
}

pub(crate) fn index_select(call: aten::index_select::Call<'_>) -> Result<()> {
    take_slices(call.parallel, call.self_, call.dim, call.index, call.out)
}

pub(crate) fn gather_v2(call: aten::gather_v2::Call<'_>) -> Result<()> {
    take_slices(call.parallel, call.self_, call.dim, call.index, call.out)
}

pub(crate) fn embedding(call: aten::embedding::Call<'_>) -> Result<()> {
    take_slices(call.parallel, call.weight, 0, call.indices, call.out)
}

pub(crate) fn gather(call: aten::gather::Call<'_>) -> Result<()> {
    let picked = elements(call.self_.layout, call.dim, call.index)?;
    take(call.parallel, call.self_.view()?, &picked.places, call.out)
}

pub(crate) fn index(call: aten::index::Call<'_>) -> Result<()> {
    let picked = advanced(call.self_.layout, &call.indices)?;
    // No rule could tell, if C was given masks.
    if picked.shape != call.out.shape() {
        let found = picked.shape;
        let given = call.out.shape();
        return Err(indexing_error(format!(
            "`out` must have shape {found:?}, got {given:?}"
        )));
    }
    take(call.parallel, call.self_.view()?, &picked.places, call.out)
}

pub(crate) fn masked_select(call: aten::masked_select::Call<'_>) -> Result<()> {
    let mask = Layout::contiguous(call.mask.shape())?;
    let shape = common_shape([call.self_.shape(), call.mask.shape()])?;
    let flags = mask.expand(&shape)?.offsets();
    let all = Layout::new(call.self_.shape(), call.self_.strides(), 0)?.expand(&shape)?;
    let offsets = where_set(all.offsets(), flags.map(|at| call.mask.bytes()[at]))?;
    let out = call.out.with_size(offsets.len())?;
    let places = Places::default().then_listed(offsets);
    take(call.parallel, call.self_.view()?, &places, out)
}

pub(crate) fn nonzero(call: aten::nonzero::Call<'_>) -> Result<()> {
    let shape = call.self_.shape();
    let mut flags = std::iter::repeat_n(0, call.self_.numel()).collect_or_fail()?;
    let as_flags = ViewMut::packed(DType::Bool, shape, &mut flags[..])?;
    cast(cpu(call.parallel)?, call.self_.view()?, as_flags)?;
    let found = where_set(0.., flags.iter().copied())?;

    let count = found.len();
    let rank = shape.len();
    let (out_shape, [element_stride, axis_stride]) = if call.as_tuple {
        ([rank, count], [1, count])
    } else {
        ([count, rank], [rank, 1])
    };
    let out = call.out.with_shape(&out_shape)?.into_slice::<i64>();
    for (element, mut position) in found.into_iter().enumerate() {
        for (axis, size) in shape.iter().enumerate().rev() {
            out[element * element_stride + axis * axis_stride] = (position % size) as i64;
            position /= size;
        }
    }
    Ok(())
}
