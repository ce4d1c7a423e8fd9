//! Functions of one f32, without branches or calls, so that a loop over them vectorises.
//!
//! Each is within 4 units in the last place. None fuses a multiplication with an addition, so every
//! level gives the same bits.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E};

/// It has few bits, so its product with a whole number is exact.
pub(super) const LN_2_HIGH: f32 = 355.0 / 512.0;
pub(super) const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

/// Adding this rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
pub(super) const ROUNDER: f32 = 1.5 * (1 << 23) as f32 + 127.0;

/// The polynomial of this degree with the least relative error from `exp` within ±ln(2)/2: 1e-7.
pub(super) const EXP_SERIES: [f32; 6] = [
    0.008290298,
    0.041897975,
    0.16667637,
    0.4999915,
    0.9999997,
    1.0,
];

/// The highest power comes first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
fn select(condition: bool, then: f32, otherwise: f32) -> f32 {
    std::hint::select_unpredictable(condition, then, otherwise)
}

#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Arithmetic that underflows is slow on some processors, and masks make that common.
    let vanishes = x < -104.0;
    let x = select(vanishes, 0.0, select(x > 89.0, 89.0, x));
    let rounded = x * LOG2_E + ROUNDER;
    let whole = rounded - ROUNDER;
    let rest = x - whole * LN_2_HIGH - whole * LN_2_LOW;
    // Two factors reach the subnormals and infinity, which one cannot.
    let exponents = rounded.to_bits().wrapping_add(127) & 0x1ff;
    let first = exponents / 2;
    let [first, second] = [first << 23, exponents.wrapping_sub(first) << 23];
    let value = polynomial(rest, EXP_SERIES) * f32::from_bits(first) * f32::from_bits(second);
    select(vanishes, 0.0, value)
}

/// `exp(x) - 1`.
#[inline(always)]
pub(crate) fn exp_m1(x: f32) -> f32 {
    const TAYLOR: [f32; 10] = {
        let mut terms = [0.5; 10];
        let mut power = 3;
        while power <= 11 {
            terms[11 - power] = terms[12 - power] / power as f32;
            power += 1;
        }
        terms
    };
    let near_zero = x * (1.0 + x * polynomial(x, TAYLOR));
    select(x.abs() < 1.0, near_zero, exp(x) - 1.0)
}

#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    let subnormal = x < f32::MIN_POSITIVE;
    let bits = select(subnormal, x * (1 << 23) as f32, x).to_bits();
    // x = (1 + fraction) * 2^exponent, with the first factor between √½ and √2.
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let fraction = f32::from_bits(bits.wrapping_sub(exponent.cast_unsigned() << 23)) - 1.0;
    let exponent = exponent as f32 - select(subnormal, 23.0, 0.0);
    // The logarithm of that factor is 2 atanh(ratio), and 2 ratio = fraction - ratio * fraction.
    let ratio = fraction / (2.0 + fraction);
    let square = ratio * ratio;
    let tail = square * polynomial(square, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]);
    let small = exponent * LN_2_LOW - ratio * (fraction - tail);
    let value = small + fraction + exponent * LN_2_HIGH;
    let outside = select(x == 0.0, f32::NEG_INFINITY, f32::NAN);
    select(x > 0.0, select(x == f32::INFINITY, x, value), outside)
}

/// `ln(1 + x)`.
#[inline(always)]
pub(crate) fn ln_1p(x: f32) -> f32 {
    let sum = 1.0 + x;
    // The quotient makes up for what the sum lost.
    let value = ln(sum) * (x / (sum - 1.0));
    select((sum == 1.0) | (x == f32::INFINITY), x, value)
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    /// Of `tanh(x) / x`, in `x * x`.
    const TAYLOR: [f32; 8] = [
        -929569.0 / 638512875.0,
        21844.0 / 6081075.0,
        -1382.0 / 155925.0,
        62.0 / 2835.0,
        -17.0 / 315.0,
        2.0 / 15.0,
        -1.0 / 3.0,
        1.0,
    ];
    let decay = exp(-2.0 * x.abs());
    let far = 1.0 - 2.0 * decay / (1.0 + decay);
    select(
        x.abs() < 0.55,
        x * polynomial(x * x, TAYLOR),
        far.copysign(x),
    )
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    let decay = exp(-x.abs());
    select(x < 0.0, decay, 1.0) / (1.0 + decay)
}

#[inline(always)]
pub(crate) fn erf(x: f32) -> f32 {
    const TAYLOR: [f32; 11] = {
        let mut terms = [0.0; 11];
        let mut factorial = 1.0;
        let mut n = 0;
        while n < 11 {
            terms[10 - n] = FRAC_2_SQRT_PI / (factorial * (2 * n + 1) as f32);
            n += 1;
            factorial *= -(n as f32);
        }
        terms
    };
    /// A fit of `ln(erfc(1 + t))` for `t` up to 3, beyond which `erf` rounds to 1.
    const TAIL: [f32; 7] = [
        0.00016679318,
        -0.0017609241,
        0.009811209,
        -0.041458935,
        -0.8431274,
        -2.638966,
        -1.8496056,
    ];
    let size = x.abs();
    let far = 1.0 - exp(polynomial(select(size > 4.0, 4.0, size) - 1.0, TAIL));
    select(size < 1.0, x * polynomial(x * x, TAYLOR), far.copysign(x))
}
