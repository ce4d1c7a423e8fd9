//! Activation functions, and their gradients.

use std::f64::consts::{PI, SQRT_2};

use crate::op::Number::{self, Float, Int};

/// The weight of the cube in the approximation of GELU.
const CUBIC: f64 = 0.044715;

pub(crate) fn relu(x: Number) -> Number {
    x.max(Int(0))
}

pub(crate) fn threshold(x: Number, threshold: Number, value: Number) -> Number {
    if x <= threshold { value } else { x }
}

pub(crate) fn threshold_backward(grad: Number, x: Number, threshold: Number) -> Number {
    if x <= threshold { Int(0) } else { grad }
}

pub(crate) fn leaky_relu(x: Number, slope: Number) -> Number {
    if x > Int(0) { x } else { slope * x }
}

pub(crate) fn leaky_relu_backward(grad: Number, x: Number, slope: Number, _: bool) -> Number {
    if x > Int(0) { grad } else { slope * grad }
}

pub(crate) fn elu(x: Number, alpha: Number, scale: Number, input_scale: Number) -> Number {
    if x > Int(0) {
        scale * x
    } else {
        scale * alpha * Float((input_scale * x).float().exp_m1())
    }
}

pub(crate) fn elu_backward(
    grad: Number,
    alpha: Number,
    scale: Number,
    input_scale: Number,
    is_result: bool,
    x_or_y: Number,
) -> Number {
    let is_saturating = x_or_y <= Int(0);
    let slope = if !is_saturating {
        scale
    } else if is_result {
        input_scale * (x_or_y + scale * alpha)
    } else {
        input_scale * scale * alpha * Float((input_scale * x_or_y).float().exp())
    };
    grad * slope
}

pub(crate) fn hardtanh(x: Number, min: Number, max: Number) -> Number {
    x.max(min).min(max)
}

pub(crate) fn hardtanh_backward(grad: Number, x: Number, min: Number, max: Number) -> Number {
    if min < x && x < max { grad } else { Int(0) }
}

pub(crate) fn hardsigmoid(x: Number) -> f64 {
    (x.float() + 3.0).clamp(0.0, 6.0) / 6.0
}

pub(crate) fn hardsigmoid_backward(grad: Number, x: Number) -> f64 {
    if x.abs() < Int(3) {
        grad.float() / 6.0
    } else {
        0.0
    }
}

pub(crate) fn hardswish(x: Number) -> f64 {
    x.float() * hardsigmoid(x)
}

pub(crate) fn hardswish_backward(grad: Number, x: Number, closed: bool) -> f64 {
    match x.float() {
        x if x.abs() < 3.0 || closed && x.abs() == 3.0 => grad.float() * (x / 3.0 + 0.5),
        ..0.0 => 0.0,
        _ => grad.float(),
    }
}

pub(crate) fn sigmoid(x: Number) -> f64 {
    1.0 / (1.0 + (-x.float()).exp())
}

pub(crate) fn sigmoid_backward(grad: Number, y: Number) -> Number {
    grad * (Int(1) - y) * y
}

pub(crate) fn tanh(x: Number) -> f64 {
    x.float().tanh()
}

pub(crate) fn tanh_backward(grad: Number, y: Number) -> Number {
    grad * (Int(1) - y * y)
}

pub(crate) fn silu(x: Number) -> f64 {
    x.float() * sigmoid(x)
}

pub(crate) fn silu_backward(grad: Number, x: Number) -> f64 {
    grad.float() * sigmoid(x) * (1.0 + x.float() * sigmoid(-x))
}

pub(crate) fn softplus(x: Number, beta: Number, threshold: Number) -> f64 {
    if beta * x > threshold {
        x.float()
    } else {
        (beta * x).float().exp().ln_1p() / beta.float()
    }
}

pub(crate) fn softplus_backward(grad: Number, x: Number, beta: Number, threshold: Number) -> f64 {
    let slope = if beta * x > threshold {
        1.0
    } else {
        sigmoid(beta * x)
    };
    grad.float() * slope
}

pub(crate) fn mish(x: Number) -> f64 {
    x.float() * mish_gate(x)
}

pub(crate) fn mish_backward(grad: Number, x: Number) -> f64 {
    let gate = mish_gate(x);
    grad.float() * (gate + silu(x) * (1.0 - gate * gate))
}

fn mish_gate(x: Number) -> f64 {
    x.float().exp().ln_1p().tanh()
}

pub(crate) fn gelu(x: Number, approximate: &str) -> f64 {
    x.float() * normal(x.float(), approximate).0
}

pub(crate) fn gelu_backward(grad: Number, x: Number, approximate: &str) -> f64 {
    let (distribution, density) = normal(x.float(), approximate);
    grad.float() * (distribution + x.float() * density)
}

/// The normal distribution function or its approximation, and the derivative of that.
fn normal(x: f64, approximate: &str) -> (f64, f64) {
    if approximate == "none" {
        let density = (-x * x / 2.0).exp() / (2.0 * PI).sqrt();
        return (libm::erfc(-x / SQRT_2) / 2.0, density);
    }
    let scale = (2.0 / PI).sqrt();
    let tanh = (scale * (x + CUBIC * x.powi(3))).tanh();
    let inner_slope = scale * (1.0 + 3.0 * CUBIC * x * x);
    ((1.0 + tanh) / 2.0, (1.0 - tanh * tanh) * inner_slope / 2.0)
}
