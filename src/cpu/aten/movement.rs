//! Operators that copy elements to places which depend on no values.
//!
//! But for the casts, these are also the references: there is no arithmetic to do another way.

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{self, Places, View, ViewMut, copy, fill};

use super::gather::take;
use super::{Viewable, axis};
use crate::cpu::cpu;
use crate::op::Number::Int;
use crate::tensor::CollectFallibly;
use crate::{Layout, Result, aten};

pub(crate) fn copy_in_place(call: aten::copy_in_place::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    Ok(loops::cast(cpu, call.src.view()?, call.self_.view()?)?)
}

pub(crate) fn cast(call: aten::cast::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    Ok(loops::cast(cpu, call.self_.view()?, call.out.view()?)?)
}

pub(crate) fn cat(call: aten::cat::Call<'_>) -> Result<()> {
    let axis = axis(call.dim, call.out.shape().len());
    let cpu = cpu(call.parallel)?;
    let mut out = call.out.view()?;
    let mut start = 0;
    for part in call.tensors.into_iter().filter(|part| part.shape() != [0]) {
        let end = start + part.shape()[axis];
        loops::cast(cpu, part.view()?, out.reborrow().narrow(axis, start..end)?)?;
        start = end;
    }
    Ok(())
}

pub(crate) fn stack(call: aten::stack::Call<'_>) -> Result<()> {
    let axis = axis(call.dim, call.out.shape().len());
    let cpu = cpu(call.parallel)?;
    let mut out = call.out.view()?;
    for (index, part) in call.tensors.into_iter().enumerate() {
        let slice = out.reborrow().narrow(axis, index..index + 1)?;
        loops::cast(cpu, part.view()?, slice.with_unit_axes(part.shape())?)?;
    }
    Ok(())
}

pub(crate) fn repeat(call: aten::repeat::Call<'_>) -> Result<()> {
    let shape = call.self_.shape();
    let strides = call.self_.strides();
    let (added, own) = call.repeats.split_at(call.repeats.len() - shape.len());
    let copies = added.iter().product::<i64>() as usize;
    let mut places = Places::default().then_strided(&[copies], &[0]);
    for (axis, &times) in own.iter().enumerate() {
        places = places.then_strided(&[times as usize, shape[axis]], &[0, strides[axis]]);
    }
    take(call.parallel, call.self_.view()?, &places, call.out)
}

pub(crate) fn flip(call: aten::flip::Call<'_>) -> Result<()> {
    let shape = call.self_.shape();
    let strides = call.self_.strides();
    let mut places = Places::default();
    for (own, (&size, &stride)) in shape.iter().zip(strides).enumerate() {
        places = if call.dims.iter().any(|&dim| axis(dim, shape.len()) == own) {
            places.then_listed((0..size).rev().map(|at| at * stride).collect_or_fail()?)
        } else {
            places.then_strided(&[size], &[stride])
        };
    }
    take(call.parallel, call.self_.view()?, &places, call.out)
}

pub(crate) fn roll(call: aten::roll::Call<'_>) -> Result<()> {
    let (layout, dims) = match call.dims {
        [] => (Layout::contiguous(&[call.self_.numel()])?, &[0][..]),
        dims => (Layout::contiguous(call.self_.shape())?, dims),
    };
    let shape = layout.shape();
    let mut places = Places::default();
    for (own, (&size, &stride)) in shape.iter().zip(layout.strides()).enumerate() {
        let shifts = dims.iter().zip(call.shifts);
        let shifts = shifts.filter(|(dim, _)| axis(**dim, shape.len()) == own);
        let total: i128 = shifts.map(|(_, &shift)| i128::from(shift)).sum();
        places = match (-total).rem_euclid(size as i128) as usize {
            0 => places.then_strided(&[size], &[stride]),
            first => {
                let offsets = (0..size).map(|at| (first + at) % size * stride);
                places.then_listed(offsets.collect_or_fail()?)
            }
        };
    }
    take(call.parallel, call.self_.view()?, &places, call.out)
}

pub(crate) fn triu(call: aten::triu::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut out = call.out.view()?;
    copy(cpu, call.self_.view()?, out.reborrow())?;
    zero_triangle(cpu, out, Side::Below, call.diagonal)
}

pub(crate) fn triu_in_place(call: aten::triu_in_place::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    zero_triangle(cpu, call.self_.view()?, Side::Below, call.diagonal)
}

pub(crate) fn tril(call: aten::tril::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut out = call.out.view()?;
    copy(cpu, call.self_.view()?, out.reborrow())?;
    zero_triangle(cpu, out, Side::Above, call.diagonal)
}

pub(crate) fn tril_in_place(call: aten::tril_in_place::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    zero_triangle(cpu, call.self_.view()?, Side::Above, call.diagonal)
}

#[derive(Clone, Copy)]
enum Side {
    Below,
    Above,
}

/// Zeroes one side of a diagonal in each matrix, but not the diagonal.
fn zero_triangle(cpu: Cpu<'_>, mut matrices: ViewMut<'_>, side: Side, diagonal: i64) -> Result<()> {
    let down = matrices.shape().len() - 2;
    let rows = matrices.shape()[down];
    let columns = matrices.shape()[down + 1];
    let mut zero = |rows, columns| {
        let band = matrices.reborrow().narrow(down, rows)?;
        fill(cpu, Int(0), band.narrow(down + 1, columns)?)
    };
    // Row `r` is cut before column `r + shift`. Only the rows in `cut` have elements on both sides.
    let shift = i128::from(diagonal) + i128::from(matches!(side, Side::Above));
    let row_cut_at = |column: usize| (column as i128 - shift).clamp(0, rows as i128) as usize;
    let cut = row_cut_at(1)..row_cut_at(columns);
    for row in cut.clone() {
        let column = (row as i128 + shift) as usize;
        match side {
            Side::Below => zero(row..row + 1, 0..column)?,
            Side::Above => zero(row..row + 1, column..columns)?,
        }
    }
    let whole_rows = match side {
        Side::Below => cut.end..rows,
        Side::Above => 0..cut.start,
    };
    Ok(zero(whole_rows, 0..columns)?)
}

pub(crate) fn pad(call: aten::pad::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut kept = call.self_.view()?;
    let mut out = call.out.view()?;
    fill(cpu, call.value.into(), out.reborrow())?;
    let shape = call.self_.shape();
    for (axis, &[before, after]) in (0..shape.len()).rev().zip(call.pad.as_chunks().0) {
        let cut = |count: i64| count.min(0).unsigned_abs() as usize;
        let range = cut(before)..shape[axis] - cut(after);
        let start = before.max(0) as usize;
        out = out.narrow(axis, start..start + range.len())?;
        kept = kept.narrow(axis, range)?;
    }
    Ok(copy(cpu, kept, out)?)
}

pub(crate) fn slice(call: aten::slice::Call<'_>) -> Result<()> {
    let dtype = call.self_.dtype();
    let shape = call.self_.shape();
    let axis = axis(call.dim, shape.len());
    let start = match call.start.unwrap_or(0) {
        start @ 0.. => start as usize,
        from_end => shape[axis].saturating_sub(from_end.unsigned_abs() as usize),
    };
    let mut strides = call.self_.strides().to_vec();
    let bytes = &call.self_.bytes()[dtype.bytes_for(start * strides[axis])..];
    // A longer step picks one element too, and might overflow.
    strides[axis] *= shape[axis].min(call.step as usize);
    let picked = View::new(dtype.into(), call.out.shape(), &strides, bytes)?;
    Ok(copy(cpu(call.parallel)?, picked, call.out.view()?)?)
}

pub(crate) fn permute(call: aten::permute::Call<'_>) -> Result<()> {
    let axes = super::axes(call.dims, call.dims.len());
    let permuted = call.self_.view()?.permute(&axes)?;
    Ok(copy(cpu(call.parallel)?, permuted, call.out.view()?)?)
}
