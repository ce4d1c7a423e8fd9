//! Operators that work along axes: sums, extremes and scans.

use ascend_ops::op::Number::{self, Float, Int};
use ascend_ops::{DType, Layout};

use super::accessor::{Accessor, layout, require_real};
use super::checks::{axis, expect_shape, kernel, require};
use crate::argument::View;
use crate::entry_point::Kernel;
use crate::status::Outcome;

/// The elements that make one result.
pub(super) type Lane<'a> = &'a mut dyn ExactSizeIterator<Item = Number>;

/// For each axis, whether `dims` names it. An empty list names all.
fn chosen(dims: &[i64], rank: usize) -> Outcome<Vec<bool>> {
    let mut chosen = vec![dims.is_empty(); rank.max(1)];
    for &dim in dims {
        require(
            !std::mem::replace(&mut chosen[axis(dim, rank)?], true),
            || format!("dim {dim} is repeated"),
        )?;
    }
    Ok(chosen)
}

/// The view with its chosen axes last, and the number of elements along them.
fn lanes(view: &View, chosen: &[bool]) -> Outcome<(Layout, usize)> {
    let shape = view.shape();
    let strides = view.layout.strides();
    let mut order: Vec<usize> = (0..shape.len()).collect();
    order.sort_by_key(|axis| chosen[*axis]);
    let reordered = |values: &[usize]| order.iter().map(|axis| values[*axis]).collect::<Vec<_>>();
    let length = order
        .iter()
        .filter(|axis| chosen[**axis])
        .map(|axis| shape[*axis])
        .product();
    Ok((
        layout(&reordered(shape), &reordered(strides), view.layout.offset())?,
        length,
    ))
}

/// Reduces `x` over `dims` into each of `outs`.
fn reduce_into<'a, const N: usize>(
    outs: [&'a View; N],
    x: &'a View,
    dims: &[i64],
    keep: bool,
    f: impl Fn(Lane) -> [Number; N] + 'a,
) -> Outcome<Kernel<'a>> {
    require_real(outs.into_iter().chain([x]))?;
    let chosen = chosen(dims, x.shape().len())?;
    let kept = x.shape().iter().zip(&chosen).filter_map(|(size, chosen)| {
        if *chosen {
            keep.then_some(1)
        } else {
            Some(*size)
        }
    });
    let shape: Vec<usize> = kept.collect();
    outs.iter().try_for_each(|out| expect_shape(out, &shape))?;
    let (layout, length) = lanes(x, &chosen)?;
    kernel(move |heap| {
        let source = Accessor::new(x, heap)?;
        let mut offsets = layout.offsets();
        let targets = outs
            .map(|out| Accessor::new(out, heap).map(|accessor| (accessor, out.layout.offsets())));
        let mut targets = targets.into_iter().collect::<Outcome<Vec<_>>>()?;
        for _ in 0..outs[0].layout.numel() {
            let mut lane = offsets.by_ref().take(length);
            let results = f(&mut lane.by_ref().map(|offset| source.get(offset)));
            lane.for_each(drop);
            for ((accessor, offsets), result) in targets.iter_mut().zip(results) {
                accessor.set(offsets.next().unwrap_or_default(), result);
            }
        }
        Ok(())
    })
}

pub(super) fn reduce<'a>(
    out: &'a View,
    x: &'a View,
    dims: &[i64],
    keep: bool,
    f: impl Fn(Lane) -> Number + 'a,
) -> Outcome<Kernel<'a>> {
    reduce_into([out], x, dims, keep, move |lane| [f(lane)])
}

pub(super) fn sum(lane: Lane, dtype: DType) -> Number {
    lane.fold(Int(0), |sum, value| sum + value.cast(dtype))
}

pub(super) fn mean(lane: Lane, dtype: DType) -> Number {
    let count = lane.len() as f64;
    Float(sum(lane, dtype).float() / count)
}

pub(super) fn product(lane: Lane, dtype: DType) -> Number {
    lane.fold(Int(1), |product, value| product * value.cast(dtype))
}

pub(super) fn norm(lane: Lane, order: f64) -> Number {
    let sizes = lane.map(Number::abs);
    match order {
        0.0 => sizes.filter(|size| size.is_true()).count().into(),
        f64::INFINITY => sizes.fold(Int(0), Number::max),
        f64::NEG_INFINITY => sizes.fold(Float(f64::INFINITY), Number::min),
        _ => Float(
            sizes
                .map(|size| size.float().powf(order))
                .sum::<f64>()
                .powf(order.recip()),
        ),
    }
}

/// What to give of an extreme.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Value,
    Index,
}

/// `x`, for the operators that refuse to look for an extreme along an empty axis.
pub(super) fn nonempty<'a>(x: &'a View, dims: &[i64]) -> Outcome<&'a View> {
    let (_, length) = lanes(x, &chosen(dims, x.shape().len())?)?;
    require(length > 0, || "an empty axis has no extreme".into())?;
    Ok(x)
}

/// The first element that `beats` all others, or the first NaN.
pub(super) fn extreme<'a, const N: usize>(
    outs: [(Part, &'a View); N],
    x: &'a View,
    dims: &[i64],
    keep: bool,
    beats: fn(&Number, &Number) -> bool,
) -> Outcome<Kernel<'a>> {
    if x.is_empty() {
        // There is none, and CANN returns without writing the outputs.
        chosen(dims, x.shape().len())?;
        return kernel(|_| Ok(()));
    }
    reduce_into(outs.map(|(_, out)| out), x, dims, keep, move |lane| {
        let better = |best: (usize, Number), next: (usize, Number)| {
            if !best.1.is_nan() && (next.1.is_nan() || beats(&next.1, &best.1)) {
                next
            } else {
                best
            }
        };
        let (index, value) = lane.enumerate().reduce(better).unwrap_or((0, Int(0)));
        outs.map(|(part, _)| match part {
            Part::Value => value,
            Part::Index => index.into(),
        })
    })
}

/// Replaces each lane along `dim` by what `f` makes of it.
pub(super) fn along<'a>(
    out: &'a View,
    x: &'a View,
    dim: i64,
    f: impl Fn(&mut [Number]) + 'a,
) -> Outcome<Kernel<'a>> {
    require_real([out, x])?;
    expect_shape(out, x.shape())?;
    let order = |view: &View| lanes(view, &chosen(&[dim], view.shape().len())?);
    let ((from, length), (to, _)) = (order(x)?, order(out)?);
    kernel(move |heap| {
        let source = Accessor::new(x, heap)?;
        let target = Accessor::new(out, heap)?;
        let mut from = from.offsets();
        let mut to = to.offsets();
        while from.len() > 0 {
            let mut lane: Vec<_> = from
                .by_ref()
                .take(length)
                .map(|offset| source.get(offset))
                .collect();
            f(&mut lane);
            lane.into_iter()
                .zip(to.by_ref())
                .for_each(|(value, offset)| target.set(offset, value));
        }
        Ok(())
    })
}

pub(super) fn running_sum(lane: &mut [Number], dtype: DType) {
    lane.iter_mut().fold(Int(0), |sum, value| {
        *value = sum + value.cast(dtype);
        *value
    });
}

pub(super) fn softmax(lane: &mut [Number]) {
    let peak = lane
        .iter()
        .copied()
        .fold(Float(f64::NEG_INFINITY), Number::max)
        .float();
    let weight = |value: &Number| (value.float() - peak).exp();
    let total: f64 = lane.iter().map(weight).sum();
    lane.iter_mut()
        .for_each(|value| *value = Float(weight(value) / total));
}

pub(super) fn equal<'a>(out: &'a View, a: &'a View, b: &'a View) -> Outcome<Kernel<'a>> {
    require_real([out, a, b])?;
    expect_shape(out, &[])?;
    kernel(move |heap| {
        let left = Accessor::new(a, heap)?;
        let right = Accessor::new(b, heap)?;
        let mut pairs = a.layout.offsets().zip(b.layout.offsets());
        let same = a.shape() == b.shape() && pairs.all(|(a, b)| left.get(a) == right.get(b));
        Accessor::new(out, heap).map(|accessor| accessor.set(out.layout.offset(), same.into()))
    })
}
