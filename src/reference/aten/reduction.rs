//! Operators that reduce axes, and the running sum.

use super::lanes::{lane_indices, lanes};
use crate::op::Number::{self, Float, Int};
use crate::op::{Input, Output};
use crate::{Result, aten};

type Lane<'a> = &'a mut dyn ExactSizeIterator<Item = Number>;

fn reduce(
    input: Input<'_>,
    dims: &[i64],
    mut out: Output<'_>,
    result: impl Fn(Lane<'_>) -> Number,
) -> Result<()> {
    for (index, mut lane) in lanes(input, dims)?.enumerate() {
        out.set_number(index, result(&mut lane));
    }
    Ok(())
}

pub(crate) fn sum(call: aten::sum::Call<'_>) -> Result<()> {
    let dtype = call.out.dtype();
    reduce(call.self_, call.dim.unwrap_or_default(), call.out, |lane| {
        lane.fold(Int(0), |total, term| total + term.cast(dtype))
    })
}

pub(crate) fn mean(call: aten::mean::Call<'_>) -> Result<()> {
    let dtype = call.out.dtype();
    reduce(call.self_, call.dim.unwrap_or_default(), call.out, |lane| {
        let count = lane.len();
        match lane.fold(Int(0), |total, term| total + term.cast(dtype)) {
            Int(total) if count > 0 => Int(total / count as i128),
            total => Float(total.float() / count as f64),
        }
    })
}

pub(crate) fn prod(call: aten::prod::Call<'_>) -> Result<()> {
    let dtype = call.out.dtype();
    reduce(call.self_, call.dim.as_slice(), call.out, |lane| {
        lane.fold(Int(1), |product, factor| product * factor.cast(dtype))
    })
}

pub(crate) fn all(call: aten::all::Call<'_>) -> Result<()> {
    reduce(
        call.self_,
        call.dim.unwrap_or_default(),
        call.out,
        |mut lane| (&mut lane).all(Number::is_true).into(),
    )
}

pub(crate) fn any(call: aten::any::Call<'_>) -> Result<()> {
    reduce(
        call.self_,
        call.dim.unwrap_or_default(),
        call.out,
        |mut lane| (&mut lane).any(Number::is_true).into(),
    )
}

pub(crate) fn vector_norm(call: aten::vector_norm::Call<'_>) -> Result<()> {
    let order = Number::from(call.ord).float();
    reduce(call.self_, call.dim.unwrap_or_default(), call.out, |lane| {
        let sizes = lane.map(Number::abs);
        if sizes.len() == 0 || order == 0.0 {
            sizes.filter(|size| size.is_true()).count().into()
        } else if order >= i32::MAX.into() {
            sizes.fold(Int(0), Number::max)
        } else if -order >= i32::MAX.into() {
            sizes.fold(Float(f64::INFINITY), Number::min)
        } else {
            let total: f64 = sizes.map(|size| size.float().powf(order)).sum();
            Float(total.powf(1.0 / order))
        }
    })
}

fn variance(values: impl ExactSizeIterator<Item = Number> + Clone, correction: i64) -> f64 {
    let values = values.map(Number::float);
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let squares = values.fold(0.0, |total, value| total + (value - mean).powi(2));
    squares / (count - correction as f64).max(0.0)
}

pub(crate) fn var(mut call: aten::var::Call<'_>) -> Result<()> {
    for (index, lane) in lanes(call.self_, call.dim.unwrap_or_default())?.enumerate() {
        call.out.set(index, variance(lane, call.correction));
    }
    Ok(())
}

pub(crate) fn std(mut call: aten::std_dev::Call<'_>) -> Result<()> {
    for (index, lane) in lanes(call.self_, call.dim.unwrap_or_default())?.enumerate() {
        call.out.set(index, variance(lane, call.correction).sqrt());
    }
    Ok(())
}

/// The place and the value of the first NaN, or else of the first element that no other `beats`.
fn extreme(lane: Lane<'_>, beats: fn(&Number, &Number) -> bool) -> (usize, Number) {
    let mut best = (0, Int(0));
    for (place, value) in lane.enumerate() {
        if value.is_nan() {
            return (place, value);
        }
        if place == 0 || beats(&value, &best.1) {
            best = (place, value);
        }
    }
    best
}

pub(crate) fn amax(call: aten::amax::Call<'_>) -> Result<()> {
    reduce(call.self_, call.dim, call.out, |lane| {
        extreme(lane, Number::gt).1
    })
}

pub(crate) fn amin(call: aten::amin::Call<'_>) -> Result<()> {
    reduce(call.self_, call.dim, call.out, |lane| {
        extreme(lane, Number::lt).1
    })
}

pub(crate) fn argmax(call: aten::argmax::Call<'_>) -> Result<()> {
    reduce(call.self_, &[call.dim], call.out, |lane| {
        extreme(lane, Number::gt).0.into()
    })
}

pub(crate) fn argmin(call: aten::argmin::Call<'_>) -> Result<()> {
    reduce(call.self_, &[call.dim], call.out, |lane| {
        extreme(lane, Number::lt).0.into()
    })
}

fn extremes_with_indices(
    input: Input<'_>,
    dim: i64,
    beats: fn(&Number, &Number) -> bool,
    mut values: Output<'_>,
    mut indices: Output<'_>,
) -> Result<()> {
    for (index, mut lane) in lanes(input, &[dim])?.enumerate() {
        let (place, value) = extreme(&mut lane, beats);
        values.set_number(index, value);
        indices.set_number(index, place.into());
    }
    Ok(())
}

pub(crate) fn max_dim(call: aten::max_dim::Call<'_>) -> Result<()> {
    extremes_with_indices(call.self_, call.dim, Number::gt, call.values, call.indices)
}

pub(crate) fn min_dim(call: aten::min_dim::Call<'_>) -> Result<()> {
    extremes_with_indices(call.self_, call.dim, Number::lt, call.values, call.indices)
}

pub(crate) fn cumsum(mut call: aten::cumsum::Call<'_>) -> Result<()> {
    for lane in lane_indices(call.self_.shape(), &[call.dim])? {
        let mut total = Int(0);
        for index in lane {
            total = total + call.self_.number(index).cast(call.out.dtype());
            call.out.set_number(index, total);
        }
    }
    Ok(())
}
