//! Activation functions, and their gradients.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use ascend_ops_kernels::loops::{Float, floats, numbers};

use crate::Result;
use crate::op::generated::Elementwise;

/// Of the standard normal distribution.
const DENSITY_AT_ZERO: f64 = FRAC_1_SQRT_2 * FRAC_2_SQRT_PI / 2.0;

/// The approximation of GELU is `x * sigmoid(LINEAR * x + CUBIC * x^3)`.
const LINEAR: f64 = 4.0 * DENSITY_AT_ZERO;
const CUBIC: f64 = 0.044715 * LINEAR;

pub(crate) fn relu(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x| x.maximum(T::ZERO)))
}

pub(crate) fn threshold(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x, limit, value| if x <= limit {
        value
    } else {
        x
    }))
}

pub(crate) fn threshold_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|grad, x, limit| if x <= limit {
        T::ZERO
    } else {
        grad
    }))
}

pub(crate) fn leaky_relu(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x, slope| if x > T::ZERO { x } else { x * slope }))
}

pub(crate) fn leaky_relu_backward(call: Elementwise<'_>, _: bool) -> Result<()> {
    call.map(&floats!(|grad, x, slope| if x > T::ZERO {
        grad
    } else {
        grad * slope
    }))
}

pub(crate) fn elu(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x, alpha, scale, rate| {
        let below = (x * rate).exp_m1() * alpha;
        scale * if x > T::ZERO { x } else { below }
    }))
}

pub(crate) fn elu_backward(call: Elementwise<'_>, is_result: bool) -> Result<()> {
    call.map(&floats!(|grad, alpha, scale, rate, x| {
        // Below zero, the result is `gain * exp(x * rate) - gain`.
        let gain = alpha * scale;
        let exponential = if is_result {
            x + gain
        } else {
            gain * (x * rate).exp()
        };
        grad * if x <= T::ZERO {
            rate * exponential
        } else {
            scale
        }
    }))
}

pub(crate) fn hardtanh_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, x, min, max| {
        if (min < x) & (x < max) { grad } else { T::ZERO }
    }))
}

pub(crate) fn hardsigmoid(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| hard_sigmoid(x)))
}

pub(crate) fn hardsigmoid_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, x| {
        if x.abs() < T::from_f64(3.0) {
            grad / 6.0
        } else {
            T::ZERO
        }
    }))
}

pub(crate) fn hardswish(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x * hard_sigmoid(x)))
}

pub(crate) fn hardswish_backward(call: Elementwise<'_>, closed: bool) -> Result<()> {
    call.map(&floats!(|grad, x| {
        let three = T::from_f64(3.0);
        let is_curved = (x.abs() < three) | (closed & (x.abs() == three));
        let straight = if x < T::ZERO { T::ZERO } else { grad };
        if is_curved {
            grad * (x + 1.5) / three
        } else {
            straight
        }
    }))
}

#[inline(always)]
fn hard_sigmoid<T: Float>(x: T) -> T {
    ((x + 3.0) / 6.0).maximum(T::ZERO).minimum(T::ONE)
}

pub(crate) fn sigmoid(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.sigmoid()))
}

pub(crate) fn sigmoid_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, y| grad * (T::ONE - y) * y))
}

pub(crate) fn tanh(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.tanh()))
}

pub(crate) fn tanh_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, y| grad * ((T::ONE - y) * (y + 1.0))))
}

pub(crate) fn silu(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x * x.sigmoid()))
}

pub(crate) fn silu_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, x| {
        let gate = x.sigmoid();
        grad * gate * (x * (T::ONE - gate) + 1.0)
    }))
}

pub(crate) fn softplus(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x, beta, limit| {
        let smooth = ln_1p_exp(x * beta) / beta;
        if x * beta > limit { x } else { smooth }
    }))
}

pub(crate) fn softplus_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, x, beta, limit| {
        let smooth = grad * (x * beta).sigmoid();
        if x * beta > limit { grad } else { smooth }
    }))
}

pub(crate) fn mish(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x * ln_1p_exp(x).tanh()))
}

pub(crate) fn mish_backward(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|grad, x| {
        let gate = ln_1p_exp(x).tanh();
        grad * (gate + x * x.sigmoid() * (T::ONE - gate * gate))
    }))
}

/// `ln(1 + exp(x))`, in a form that does not overflow.
#[inline(always)]
fn ln_1p_exp<T: Float>(x: T) -> T {
    x.maximum(T::ZERO) + (-x.abs()).exp().ln_1p()
}

pub(crate) fn gelu(call: Elementwise<'_>, approximate: &str) -> Result<()> {
    call.map(&match approximate {
        "none" => floats!(|x| x * normal_cdf(x)),
        _ => floats!(|x| x * approximate_normal_cdf(x)),
    })
}

pub(crate) fn gelu_backward(call: Elementwise<'_>, approximate: &str) -> Result<()> {
    call.map(&match approximate {
        "none" => floats!(|grad, x| {
            let density = (x * x * -0.5).exp() * DENSITY_AT_ZERO;
            grad * (normal_cdf(x) + x * density)
        }),
        _ => floats!(|grad, x| {
            let gate = approximate_normal_cdf(x);
            let density = gate * (T::ONE - gate) * (x * x * (3.0 * CUBIC) + LINEAR);
            grad * (gate + x * density)
        }),
    })
}

#[inline(always)]
fn normal_cdf<T: Float>(x: T) -> T {
    ((x * FRAC_1_SQRT_2).erf() + 1.0) * 0.5
}

#[inline(always)]
fn approximate_normal_cdf<T: Float>(x: T) -> T {
    (x * (x * x * CUBIC + LINEAR)).sigmoid()
}
