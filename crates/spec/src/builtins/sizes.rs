//! Arithmetic and the functions on shapes that specs can call. Any may fail.

use super::{Evaluated, List, Operand, Val, Violation, collect};

#[inline]
fn checked(result: Option<i64>, left: i64, symbol: char, right: i64) -> Evaluated<i64> {
    result.ok_or_else(|| no_result(left, symbol, right))
}

#[cold]
fn no_result(left: i64, symbol: char, right: i64) -> Violation {
    let fault = if right == 0 {
        "divides by zero"
    } else {
        "overflows"
    };
    Violation::rule(format!("the size {left} {symbol} {right} {fault}"))
}

#[inline]
pub fn add(left: i64, right: i64) -> Evaluated<i64> {
    checked(left.checked_add(right), left, '+', right)
}

#[inline]
pub fn sub(left: i64, right: i64) -> Evaluated<i64> {
    checked(left.checked_sub(right), left, '-', right)
}

#[inline]
pub fn mul(left: i64, right: i64) -> Evaluated<i64> {
    checked(left.checked_mul(right), left, '*', right)
}

/// Rounds down, as Python does.
#[inline]
pub fn div(left: i64, right: i64) -> Evaluated<i64> {
    let quotient = checked(left.checked_div(right), left, '/', right)?;
    Ok(quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
}

#[inline]
pub fn rem(left: i64, right: i64) -> Evaluated<i64> {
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
pub fn min(left: i64, right: i64) -> Evaluated<i64> {
    Ok(left.min(right))
}

#[inline]
pub fn max(left: i64, right: i64) -> Evaluated<i64> {
    Ok(left.max(right))
}

#[inline]
pub fn sqrt(value: f64) -> Evaluated<f64> {
    Ok(value.sqrt())
}

#[inline]
pub fn single(value: f64) -> Evaluated<f64> {
    Ok((value as f32).into())
}

/// The value of a scalar.
#[inline]
pub fn number<'a, T: Operand + 'a>(scalar: impl Into<Val<'a, T>>) -> Evaluated<f64> {
    Ok(match scalar.into() {
        Val::Bool(flag) => flag.into(),
        Val::Int(value) => value as f64,
        Val::Complex(real, _) => real,
        value => value.float(),
    })
}

pub fn ceil(value: f64) -> Evaluated<i64> {
    if value.abs() < i64::MAX as f64 {
        Ok(value.ceil() as i64)
    } else {
        Err(Violation::rule(format!("{value:?} cannot be an int")))
    }
}

#[inline]
pub fn rank(tensor: &impl Operand) -> Evaluated<i64> {
    Ok(tensor.sizes().len() as i64)
}

#[inline]
pub fn shape(tensor: &impl Operand) -> Evaluated<List<'_>> {
    Ok(List::Borrowed(tensor.sizes()))
}

#[inline]
pub fn numel(tensor: &impl Operand) -> Evaluated<i64> {
    Ok(tensor.sizes().iter().product())
}

#[inline]
pub fn contiguous(tensor: &impl Operand) -> Evaluated<bool> {
    Ok(tensor.is_contiguous())
}

/// Whether it is strided only in that its last two axes are swapped.
#[inline]
pub fn transposed(tensor: &impl Operand) -> Evaluated<bool> {
    Ok(tensor.is_transposed())
}

#[inline]
pub fn dense_rows(tensor: &impl Operand) -> Evaluated<bool> {
    Ok(tensor.has_dense_rows())
}

#[inline]
pub fn tiled(tensor: &impl Operand) -> Evaluated<bool> {
    Ok(tensor.is_tiled())
}

#[inline]
pub fn prod(sizes: &[i64]) -> Evaluated<i64> {
    sizes
        .iter()
        .try_fold(1, |product, &size| mul(product, size))
}

/// An axis counted from the start. As in PyTorch, rank 0 takes the axes of rank 1.
#[inline]
pub fn wrap(axis: i64, rank: i64) -> Evaluated<i64> {
    let rank = rank.max(1);
    if !(-rank..rank).contains(&axis) {
        return Err(Violation::rule(format!(
            "the axis {axis} is out of range: expected {} to {}",
            -rank,
            rank - 1
        )));
    }
    Ok(axis.rem_euclid(rank))
}

/// Whether no two of `axes` are the same axis.
pub fn distinct_axes(axes: &[i64], rank: i64) -> Evaluated<bool> {
    let wrapped = axes.iter().map(|&axis| wrap(axis, rank));
    let wrapped = wrapped.collect::<Evaluated<std::collections::BTreeSet<_>>>()?;
    Ok(wrapped.len() == axes.len())
}

#[inline]
pub fn ones(count: i64) -> Evaluated<List<'static>> {
    collect((0..count).map(|_| 1))
}

#[inline]
pub fn range(count: i64) -> Evaluated<List<'static>> {
    collect(0..count)
}

#[inline]
pub fn replace(sizes: &[i64], axis: i64, size: i64) -> Evaluated<List<'static>> {
    let axis = wrap(axis, sizes.len() as i64)?;
    collect(
        (0..)
            .zip(sizes)
            .map(|(position, &old)| if position == axis { size } else { old }),
    )
}

#[inline]
pub fn broadcast(first: &[i64], second: &[i64]) -> Evaluated<List<'static>> {
    let rank = first.len().max(second.len());
    let size = |sizes: &[i64], axis: usize| {
        (axis + sizes.len())
            .checked_sub(rank)
            .map_or(1, |axis| sizes[axis])
    };
    let pairs = (0..rank).map(|axis| (size(first, axis), size(second, axis)));
    if pairs.clone().any(|(a, b)| a != b && a != 1 && b != 1) {
        return Err(Violation::rule(format!(
            "the shapes {first:?} and {second:?} do not broadcast"
        )));
    }
    collect(pairs.map(|(a, b)| if a == 1 { b } else { a }))
}

/// Whether `sizes` can be expanded to `target`.
#[inline]
pub fn broadcasts(sizes: &[i64], target: &[i64]) -> Evaluated<bool> {
    let mut pairs = sizes.iter().rev().zip(target.iter().rev());
    Ok(sizes.len() <= target.len() && pairs.all(|(own, size)| own == size || *own == 1))
}

/// `sizes` without `axes`, or with ones there. No axes means all, as in PyTorch.
#[inline]
pub fn reduce(sizes: &[i64], axes: &[i64], keep: bool) -> Evaluated<List<'static>> {
    let rank = sizes.len() as i64;
    let axes = axes
        .iter()
        .map(|&axis| wrap(axis, rank))
        .collect::<Evaluated<Vec<_>>>()?;
    let is_reduced = |axis: i64| axes.is_empty() || axes.contains(&axis);
    collect((0..).zip(sizes).filter_map(|(axis, &size)| {
        if is_reduced(axis) {
            keep.then_some(1)
        } else {
            Some(size)
        }
    }))
}
