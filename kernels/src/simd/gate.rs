//! SwiGLU on one stretch of gates and values.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::block::for_blocks;
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use crate::slices::{Floats, FloatsMut, typed};

/// `1 + exp(-x)`, to a relative error of 3e-7. It is infinite below -88.4.
#[inline(always)]
fn sigmoid_denominator<S: Isa>(simd: S, x: S::f32s) -> S::f32s {
    // The high part has few bits, so its product with a whole number is exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    // Adding this rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32 + 127.0;

    let x = x.max(-89.0).min(87.0);
    let rounded = x.mul_add(-LOG2_E, ROUNDER);
    let whole = rounded - ROUNDER;
    let rest = whole.mul_add(-LN_2_LOW, whole.mul_sub(-LN_2_HIGH, x));
    let mut series = simd.splat(1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    let power_of_two: S::f32s = (rounded.bitcast::<S::u32s>() << 23).bitcast();
    series.mul_add(power_of_two, 1.0)
}

/// `out = gate * sigmoid(gate) * value`.
pub(crate) fn swiglu(level: Level, [gate, value]: [Floats; 2], out: FloatsMut) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(simd: S, gate: &[T], value: &[T], out: &mut [T]) {
        let (value, out) = (&value[..gate.len()], &mut out[..gate.len()]);
        for_blocks!(gate.len(), 2 * S::LANES, |block| {
            let mut results = [block.load(simd, gate, 0), block.load(simd, gate, 1)];
            for (i, result) in results.iter_mut().enumerate() {
                *result = *result / sigmoid_denominator(simd, *result) * block.load(simd, value, i);
            }
            block.store(simd, results, out);
        });
    }
    typed!(Floats, gate, |gate| dispatch!(level, |simd| run(
        simd,
        gate,
        value.like(gate),
        out.like(gate)
    )))
}

/// The gradients of [`swiglu`] for its gate and its value.
pub(crate) fn swiglu_gradient(
    level: Level,
    grad: Floats,
    [gate, value]: [Floats; 2],
    [grad_gate, grad_value]: [FloatsMut; 2],
) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        [grad, gate, value]: [&[T]; 3],
        [grad_gate, grad_value]: [&mut [T]; 2],
    ) {
        for_blocks!(grad.len(), 2 * S::LANES, |block| {
            let mut for_gate = [block.load(simd, grad, 0), block.load(simd, grad, 1)];
            let mut for_value = for_gate;
            for i in 0..2 {
                let gate = block.load(simd, gate, i);
                let sigmoid = simd.splat(1.0) / sigmoid_denominator(simd, gate);
                let silu = gate * sigmoid;
                for_gate[i] *=
                    silu.mul_add(simd.splat(1.0) - sigmoid, sigmoid) * block.load(simd, value, i);
                for_value[i] *= silu;
            }
            block.store(simd, for_gate, grad_gate);
            block.store(simd, for_value, grad_value);
        });
    }
    typed!(Floats, grad, |grad| dispatch!(level, |simd| {
        run(
            simd,
            [grad, gate.like(grad), value.like(grad)],
            [grad_gate.like(grad), grad_value.like(grad)],
        )
    }))
}
