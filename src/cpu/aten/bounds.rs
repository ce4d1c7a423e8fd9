//! Operators that bound or round each element.

use ascend_ops_kernels::loops::{Function, floats, integers, numbers};

use crate::Result;
use crate::op::generated::Elementwise;

pub(crate) fn maximum(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a.maximum(b)))
}

pub(crate) fn minimum(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a.minimum(b)))
}

pub(crate) fn clamp(call: Elementwise<'_>) -> Result<()> {
    match (call.argument("min"), call.argument("max")) {
        (_, None) => maximum(call),
        (None, _) => minimum(call),
        _ => between(call),
    }
}

pub(crate) fn between(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x, min, max| x.maximum(min).minimum(max)))
}

pub(crate) fn nan_to_num(
    call: Elementwise<'_>,
    nan: Option<f64>,
    posinf: Option<f64>,
    neginf: Option<f64>,
) -> Result<()> {
    let replaced = floats!(|x, largest| {
        let above = posinf.map_or(largest, T::from_f64);
        let below = neginf.map_or(-largest, T::from_f64);
        let bound = if x > T::ZERO { above } else { below };
        let other = if x.is_nan() {
            T::from_f64(nan.unwrap_or(0.0))
        } else {
            bound
        };
        if x.is_finite() { x } else { other }
    });
    call.map(&replaced.or(integers!(|x, _largest| x)))
}

pub(crate) fn ceil(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.ceil()).or(integer_identity()))
}

pub(crate) fn floor(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.floor()).or(integer_identity()))
}

pub(crate) fn round(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.round_ties_even()).or(integer_identity()))
}

pub(crate) fn trunc(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.trunc()).or(integer_identity()))
}

fn integer_identity() -> Function<'static> {
    integers!(|x| x)
}

pub(crate) fn frac(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x - x.trunc()).or(integers!(|_x| T::ZERO)))
}
