//! SwiGLU on one stretch of gates and values.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::block::{each, for_blocks};
use super::isa::Isa;
use super::level::{Level, dispatch};
use super::math::{EXP_SERIES, LN_2_HIGH, LN_2_LOW, ROUNDER};
use super::memory::Stores;
use crate::slices::{Floats, FloatsMut, typed};

/// `1 + exp(-x)`, to a relative error of 3e-7. It is infinite below -88.4.
#[inline(always)]
fn sigmoid_denominator<S: Isa>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(-89.0).min(87.0);
    let rounded = x.mul_add(-LOG2_E, ROUNDER);
    let whole = rounded - ROUNDER;
    let rest = whole.mul_add(-LN_2_LOW, whole.mul_sub(-LN_2_HIGH, x));
    let mut series = simd.splat(EXP_SERIES[0]);
    for &coefficient in &EXP_SERIES[1..] {
        series = series.mul_add(rest, coefficient);
    }
    let power_of_two: S::f32s = (rounded.bitcast::<S::u32s>() << 23).bitcast();
    series.mul_add(power_of_two, 1.0)
}

/// `out = gate * sigmoid(gate) * value`.
pub(crate) fn swiglu(level: Level, stores: Stores, [gate, value]: [Floats; 2], out: FloatsMut) {
    typed!(Floats, gate, |gate| dispatch!(level, |simd| {
        let len = gate.len();
        let value = &value.like(gate)[..len];
        let out = &mut out.like(gate)[..len];
        for_blocks!(simd, 0..len, 4, |block| {
            let gate = block.read_among(gate, 2 * len, stores);
            let value = block.read_among(value, 2 * len, stores);
            let results = each!(gate, |i| gate[i] / sigmoid_denominator(simd, gate[i])
                * value[i]);
            block.store(results, out, stores);
        });
    }));
}

/// The gradients of [`swiglu`] for its gate and its value.
pub(crate) fn swiglu_gradient(
    level: Level,
    stores: Stores,
    [grad, gate, value]: [Floats; 3],
    [grad_gate, grad_value]: [FloatsMut; 2],
) {
    typed!(Floats, grad, |grad| dispatch!(level, |simd| {
        let gate = gate.like(grad);
        let value = value.like(grad);
        let grad_gate = grad_gate.like(grad);
        let grad_value = grad_value.like(grad);
        for_blocks!(simd, 0..grad.len(), 2, |block| {
            let grad = block.read(grad);
            let gate = block.read(gate);
            let value = block.read(value);
            let one = simd.splat(1.0);
            let sigmoid = each!(gate, |i| one / sigmoid_denominator(simd, gate[i]));
            let silu = each!(gate, |i| gate[i] * sigmoid[i]);
            let slope = each!(gate, |i| silu[i].mul_add(one - sigmoid[i], sigmoid[i]));
            block.store(
                each!(grad, |i| grad[i] * slope[i] * value[i]),
                grad_gate,
                stores,
            );
            block.store(each!(grad, |i| grad[i] * silu[i]), grad_value, stores);
        });
    }));
}
