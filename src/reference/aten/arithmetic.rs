//! Arithmetic on one element of each operand.

use crate::op::Number::{self, Float, Int};

pub(crate) fn add(left: Number, right: Number, alpha: Number) -> Number {
    left + alpha * right
}

pub(crate) fn sub(left: Number, right: Number, alpha: Number) -> Number {
    left - alpha * right
}

pub(crate) fn rsub(left: Number, right: Number, alpha: Number) -> Number {
    sub(right, left, alpha)
}

pub(crate) fn mul(left: Number, right: Number) -> Number {
    left * right
}

pub(crate) fn div(dividend: Number, divisor: Number) -> Number {
    Float(dividend.float() / divisor.float())
}

pub(crate) fn div_mode(dividend: Number, divisor: Number, rounding: Option<&str>) -> Number {
    match (rounding, dividend, divisor) {
        (None, ..) => div(dividend, divisor),
        (Some("floor"), ..) => floor_divide(dividend, divisor),
        (_, Int(dividend), Int(divisor)) => Int(dividend.checked_div(divisor).unwrap_or(-1)),
        _ => div(dividend, divisor).rounded(f64::trunc),
    }
}

/// Not the floor of a rounded quotient, which may be one too high.
pub(crate) fn floor_divide(dividend: Number, divisor: Number) -> Number {
    let truncated = dividend - truncated_remainder(dividend, divisor);
    let quotient = match (truncated, divisor) {
        (_, Int(0)) => return Int(-1),
        (Int(truncated), Int(divisor)) => Int(truncated / divisor),
        _ if !divisor.is_true() => return div(dividend, divisor),
        _ => div(truncated, divisor).rounded(f64::round),
    };
    quotient - is_rounded_up(dividend, divisor).into()
}

pub(crate) fn remainder(dividend: Number, divisor: Number) -> Number {
    let rest = truncated_remainder(dividend, divisor);
    if is_rounded_up(dividend, divisor) {
        rest + divisor
    } else {
        rest
    }
}

/// It has the sign of the dividend.
fn truncated_remainder(dividend: Number, divisor: Number) -> Number {
    dividend.combine(divisor, |a, b| a.checked_rem(b).unwrap_or(a), |a, b| a % b)
}

/// Whether the quotient rises when it is rounded towards zero.
fn is_rounded_up(dividend: Number, divisor: Number) -> bool {
    sign(truncated_remainder(dividend, divisor)) * sign(divisor) < Int(0)
}

pub(crate) fn pow(base: Number, exponent: Number) -> Number {
    base.combine(exponent, whole_power, f64::powf)
}

fn whole_power(base: i128, exponent: i128) -> i128 {
    match exponent {
        0 => 1,
        ..0 if base.abs() == 1 => whole_power(base, -exponent),
        ..0 => 0,
        _ if exponent % 2 == 0 => whole_power(base.wrapping_mul(base), exponent / 2),
        _ => base.wrapping_mul(whole_power(base, exponent - 1)),
    }
}

pub(crate) fn addcmul(base: Number, left: Number, right: Number, value: Number) -> Number {
    base + value * left * right
}

pub(crate) fn addcdiv(base: Number, dividend: Number, divisor: Number, value: Number) -> Number {
    base + div(value * dividend, divisor)
}

/// From the nearer end, so that weights of 0 and 1 give the ends exactly.
pub(crate) fn lerp(start: Number, end: Number, weight: Number) -> Number {
    if weight.abs() < Float(0.5) {
        start + weight * (end - start)
    } else {
        end - (Int(1) - weight) * (end - start)
    }
}

pub(crate) fn neg(x: Number) -> Number {
    -x
}

pub(crate) fn abs(x: Number) -> Number {
    x.abs()
}

pub(crate) fn sign(x: Number) -> Number {
    Number::from(x > Int(0)) - Number::from(x < Int(0))
}

pub(crate) fn reciprocal(x: Number) -> Number {
    div(Int(1), x)
}
