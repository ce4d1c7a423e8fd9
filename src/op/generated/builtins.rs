//! Arithmetic and the functions on shapes that specs can call. Each returns `Checked`, as any may fail.

use super::{Checked, List, Refusal, collect, sizes_of};
use crate::Tensor;
use crate::op::Fill;
use crate::op::plan::shape_of;

#[inline]
fn checked(result: Option<i64>, left: i64, symbol: char, right: i64) -> Checked<i64> {
    result.ok_or_else(|| no_result(left, symbol, right))
}

#[cold]
fn no_result(left: i64, symbol: char, right: i64) -> Refusal {
    let fault = if right == 0 {
        "divides by zero"
    } else {
        "overflows"
    };
    Refusal::rule(format!("the size {left} {symbol} {right} {fault}"))
}

#[inline]
pub fn add(left: i64, right: i64) -> Checked<i64> {
    checked(left.checked_add(right), left, '+', right)
}

#[inline]
pub fn sub(left: i64, right: i64) -> Checked<i64> {
    checked(left.checked_sub(right), left, '-', right)
}

#[inline]
pub fn mul(left: i64, right: i64) -> Checked<i64> {
    checked(left.checked_mul(right), left, '*', right)
}

/// Rounds down, as Python does.
#[inline]
pub fn div(left: i64, right: i64) -> Checked<i64> {
    let quotient = checked(left.checked_div(right), left, '/', right)?;
    Ok(quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
}

#[inline]
pub fn rem(left: i64, right: i64) -> Checked<i64> {
    let remainder = checked(left.checked_rem(right), left, '%', right)?;
    Ok(if remainder != 0 && (remainder < 0) != (right < 0) {
        remainder + right
    } else {
        remainder
    })
}

#[inline]
pub fn to_float(value: i64) -> f64 {
    value as f64
}

#[inline]
pub fn min(left: i64, right: i64) -> Checked<i64> {
    Ok(left.min(right))
}

#[inline]
pub fn max(left: i64, right: i64) -> Checked<i64> {
    Ok(left.max(right))
}

pub fn sqrt(value: f64) -> Checked<f64> {
    Ok(value.sqrt())
}

#[inline]
pub fn single(value: f64) -> Checked<f64> {
    Ok((value as f32).into())
}

#[inline]
pub fn rank(tensor: &Tensor) -> Checked<i64> {
    Ok(tensor.shape().len() as i64)
}

#[inline]
pub fn shape(tensor: &Tensor) -> Checked<List<'_>> {
    Ok(List::Borrowed(sizes_of(tensor)))
}

#[inline]
pub fn numel(tensor: &Tensor) -> Checked<i64> {
    Ok(tensor.numel() as i64)
}

#[inline]
pub fn contiguous(tensor: &Tensor) -> Checked<bool> {
    Ok(tensor.layout().is_contiguous())
}

/// Whether it is strided only in that its last two axes are swapped.
pub fn transposed(tensor: &Tensor) -> Checked<bool> {
    Ok(crate::op::host::lies_transposed(tensor))
}

#[inline]
pub fn prod(sizes: &[i64]) -> Checked<i64> {
    sizes
        .iter()
        .try_fold(1, |product, &size| mul(product, size))
}

/// An axis counted from the start. As in PyTorch, rank 0 takes the axes of rank 1.
#[inline]
pub fn wrap(axis: i64, rank: i64) -> Checked<i64> {
    let rank = rank.max(1);
    if !(-rank..rank).contains(&axis) {
        return Err(Refusal::rule(format!(
            "the axis {axis} is out of range: expected {} to {}",
            -rank,
            rank - 1
        )));
    }
    Ok(axis.rem_euclid(rank))
}

#[inline]
pub fn ones(count: i64) -> Checked<List<'static>> {
    collect((0..count).map(|_| 1))
}

pub fn range(count: i64) -> Checked<List<'static>> {
    collect(0..count)
}

pub fn replace(sizes: &[i64], axis: i64, size: i64) -> Checked<List<'static>> {
    let axis = wrap(axis, sizes.len() as i64)?;
    collect(
        (0..)
            .zip(sizes)
            .map(|(position, &old)| if position == axis { size } else { old }),
    )
}

pub fn broadcast(first: &[i64], second: &[i64]) -> Checked<List<'static>> {
    let rank = first.len().max(second.len());
    let size = |sizes: &[i64], axis: usize| {
        (axis + sizes.len())
            .checked_sub(rank)
            .map_or(1, |axis| sizes[axis])
    };
    let pairs = (0..rank).map(|axis| (size(first, axis), size(second, axis)));
    if pairs.clone().any(|(a, b)| a != b && a != 1 && b != 1) {
        return Err(Refusal::rule(format!(
            "the shapes {first:?} and {second:?} do not broadcast"
        )));
    }
    collect(pairs.map(|(a, b)| if a == 1 { b } else { a }))
}

/// `sizes` without `axes`, or with ones there. No axes means all, as in PyTorch.
pub fn reduce(sizes: &[i64], axes: &[i64], keep: bool) -> Checked<List<'static>> {
    let rank = sizes.len() as i64;
    let axes = axes
        .iter()
        .map(|&axis| wrap(axis, rank))
        .collect::<Checked<Vec<_>>>()?;
    let is_reduced = |axis: i64| axes.is_empty() || axes.contains(&axis);
    collect((0..).zip(sizes).filter_map(|(axis, &size)| {
        if is_reduced(axis) {
            keep.then_some(1)
        } else {
            Some(size)
        }
    }))
}

pub fn normal(mean: f64, deviation: f64) -> Checked<Fill> {
    Ok(Fill::Normal(mean, deviation))
}

pub fn uniform(least: f64, most: f64) -> Checked<Fill> {
    Ok(Fill::Uniform(least, most))
}

pub fn integers(least: i64, most: i64) -> Checked<Fill> {
    Ok(Fill::Integers(least, most))
}

pub fn ends(last: i64) -> Checked<Fill> {
    Ok(Fill::Ends(last))
}

pub fn positions(within: &[i64]) -> Checked<Fill> {
    Ok(Fill::Positions(shape_of(&[within], "positions")?))
}
