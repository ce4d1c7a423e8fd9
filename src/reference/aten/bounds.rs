//! Operators that bound or round each element.

use crate::op::Number::{self, Float};

pub(crate) fn maximum(left: Number, right: Number) -> Number {
    left.max(right)
}

pub(crate) fn minimum(left: Number, right: Number) -> Number {
    left.min(right)
}

pub(crate) fn clamp(x: Number, min: Option<Number>, max: Option<Number>) -> Number {
    let raised = min.map_or(x, |min| x.max(min));
    max.map_or(raised, |max| raised.min(max))
}

pub(crate) fn nan_to_num(
    x: Number,
    nan: Option<f64>,
    posinf: Option<f64>,
    neginf: Option<f64>,
    largest: Number,
) -> Number {
    match x {
        Float(f64::INFINITY) => posinf.map_or(largest, Float),
        Float(f64::NEG_INFINITY) => neginf.map_or(-largest, Float),
        _ if x.is_nan() => Float(nan.unwrap_or(0.0)),
        _ => x,
    }
}

pub(crate) fn ceil(x: Number) -> Number {
    x.rounded(f64::ceil)
}

pub(crate) fn floor(x: Number) -> Number {
    x.rounded(f64::floor)
}

pub(crate) fn round(x: Number) -> Number {
    x.rounded(f64::round_ties_even)
}

pub(crate) fn trunc(x: Number) -> Number {
    x.rounded(f64::trunc)
}

pub(crate) fn frac(x: Number) -> Number {
    x - trunc(x)
}
