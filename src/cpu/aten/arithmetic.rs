//! Arithmetic on one element of each operand.

use ascend_ops_kernels::loops::{Float, Function, Integer, Number, floats, integers, numbers};

use crate::Result;
use crate::op::Value;
use crate::op::generated::Elementwise;

pub(crate) fn add(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b, alpha| a + alpha * b))
}

pub(crate) fn sub(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b, alpha| a - alpha * b))
}

pub(crate) fn rsub(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b, alpha| b - alpha * a))
}

pub(crate) fn mul(call: Elementwise<'_>) -> Result<()> {
    call.map(&product())
}

pub(super) fn product() -> Function<'static> {
    numbers!(|a, b| a * b)
}

pub(crate) fn div(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|a, b| a / b))
}

pub(crate) fn div_mode(call: Elementwise<'_>, rounding: Option<&str>) -> Result<()> {
    match rounding {
        None => div(call),
        Some("floor") => floor_divide(call),
        _ => {
            let of_integers =
                integers!(|a, b| a.div_rem(b).map_or(-T::ONE, |(quotient, _)| quotient));
            call.map(&floats!(|a, b| (a / b).trunc()).or(of_integers))
        }
    }
}

pub(crate) fn floor_divide(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|a, b| floored(a, b).0).or(integers!(|a, b| floored_integers(a, b).0)))
}

pub(crate) fn remainder(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|a, b| floored(a, b).1).or(integers!(|a, b| floored_integers(a, b).1)))
}

/// The quotient, rounded down, and its remainder.
#[inline(always)]
fn floored<T: Float>(a: T, b: T) -> (T, T) {
    let rest = a % b;
    if !b.is_true() {
        return (a / b, rest);
    }
    floor_from_truncated(((a - rest) / b).round_ties_even(), rest, b)
}

#[inline(always)]
fn floored_integers<T: Integer>(a: T, b: T) -> (T, T) {
    (a.div_rem(b)).map_or((-T::ONE, a), |(quotient, rest)| {
        floor_from_truncated(quotient, rest, b)
    })
}

/// From a division that rounds towards zero to one that rounds down.
#[inline(always)]
fn floor_from_truncated<T: Number>(quotient: T, rest: T, divisor: T) -> (T, T) {
    if rest.is_true() && (rest < T::ZERO) != (divisor < T::ZERO) {
        (quotient - T::ONE, rest + divisor)
    } else {
        (quotient, rest)
    }
}

pub(crate) fn pow(call: Elementwise<'_>) -> Result<()> {
    // Norms take squares, and a general power does not vectorise.
    if let Some(Value::Int(2) | Value::Float(2.0)) = call.argument("exponent") {
        return call.map(&numbers!(|x, _exponent| x * x));
    }
    let of_integers = integers!(|x, exponent| integer_power(x, exponent));
    call.map(&floats!(|x, exponent| x.powf(exponent)).or(of_integers))
}

fn integer_power<T: Integer>(mut base: T, mut exponent: T) -> T {
    if exponent < T::ZERO {
        if base.abs() != T::ONE {
            return T::ZERO;
        }
        exponent = exponent & T::ONE;
    }
    let mut power = T::ONE;
    while exponent.is_true() {
        if (exponent & T::ONE).is_true() {
            power = power * base;
        }
        base = base * base;
        exponent = exponent.shift_right(T::ONE);
    }
    power
}

pub(crate) fn addcmul(call: Elementwise<'_>) -> Result<()> {
    call.map(&plus_product())
}

pub(super) fn plus_product() -> Function<'static> {
    numbers!(|base, a, b, value| base + value * a * b)
}

pub(crate) fn addcdiv(call: Elementwise<'_>) -> Result<()> {
    call.map(&plus_quotient())
}

pub(super) fn plus_quotient() -> Function<'static> {
    floats!(|base, a, b, value| base + value * a / b)
}

pub(crate) fn lerp(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|start, end, weight| {
        let is_near_start = weight.abs() < T::from_f64(0.5);
        let from = if is_near_start { start } else { end };
        let share = if is_near_start { weight } else { weight - 1.0 };
        from + share * (end - start)
    }))
}

pub(crate) fn neg(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x| -x))
}

pub(crate) fn abs(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x| x.abs()))
}

pub(crate) fn sign(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x| {
        let rest = if x < T::ZERO { -T::ONE } else { T::ZERO };
        if x > T::ZERO { T::ONE } else { rest }
    }))
}

pub(crate) fn reciprocal(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| T::ONE / x))
}
