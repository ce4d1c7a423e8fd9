//! Softmax, its logarithm, and their gradients.

use super::DType;
use super::fold::{MAX, SUM};
use super::function::tuned;
use super::lanes::{Lane, Lanes};
use super::number::{F32, F64, Float};
use super::view::{View, ViewMut};
use crate::error::Result;
use crate::{Cpu, Level};

/// `exp(x) / Σ exp(x)` along `axis`. A lane whose greatest value is not finite gives NaNs.
pub fn softmax(cpu: Cpu, x: View, axis: usize, out: ViewMut) -> Result {
    run(cpu, x, axis, out, false)
}

/// The logarithm of [`softmax`].
pub fn log_softmax(cpu: Cpu, x: View, axis: usize, out: ViewMut) -> Result {
    run(cpu, x, axis, out, true)
}

fn run(cpu: Cpu, x: View, axis: usize, mut out: ViewMut, log: bool) -> Result {
    out.expect_shape("out", x.shape())?;
    let is_double = x.dtype == DType::F64 || out.dtype == DType::F64;
    let lanes = Lanes {
        axes: &[axis],
        inputs: [x],
        outputs: [out.reborrow()],
        indices: None,
    };
    if is_double {
        lanes.run(cpu, &|lane| normalize::<F64>(cpu.level, lane, log))
    } else {
        lanes.run(cpu, &|lane| normalize::<F32>(cpu.level, lane, log))
    }
}

fn normalize<T: Float>(level: Level, lane: Lane<T, 1, 1>, log: bool) -> Result {
    let Lane {
        inputs: [x],
        outputs: [out],
        ..
    } = lane;
    let max = MAX.of(level, x);
    tuned::<T, _>(
        level,
        #[inline(always)]
        move || {
            for (out, &x) in out.iter_mut().zip(x) {
                *out = (x - max).exp();
            }
            let total = SUM.of(level, out);
            if log {
                let shift = total.ln();
                for (out, &x) in out.iter_mut().zip(x) {
                    *out = x - max - shift;
                }
            } else {
                let scale = T::ONE / total;
                for out in out {
                    *out = *out * scale;
                }
            }
        },
    );
    Ok(())
}

/// `y * (grad - Σ grad * y)` along `axis`, where `y` is the result of [`softmax`].
pub fn softmax_backward(cpu: Cpu, grad: View, y: View, axis: usize, out: ViewMut) -> Result {
    run_backward(cpu, grad, y, axis, out, false)
}

/// `grad - exp(y) * Σ grad` along `axis`, where `y` is the result of [`log_softmax`].
pub fn log_softmax_backward(cpu: Cpu, grad: View, y: View, axis: usize, out: ViewMut) -> Result {
    run_backward(cpu, grad, y, axis, out, true)
}

fn run_backward(cpu: Cpu, grad: View, y: View, axis: usize, mut out: ViewMut, log: bool) -> Result {
    grad.expect_shape("grad", y.shape())?;
    out.expect_shape("out", y.shape())?;
    let is_double = out.dtype == DType::F64;
    let lanes = Lanes {
        axes: &[axis],
        inputs: [grad, y],
        outputs: [out.reborrow()],
        indices: None,
    };
    if is_double {
        lanes.run(cpu, &|lane| gradient::<F64>(cpu.level, lane, log))
    } else {
        lanes.run(cpu, &|lane| gradient::<F32>(cpu.level, lane, log))
    }
}

fn gradient<T: Float>(level: Level, lane: Lane<T, 2, 1>, log: bool) -> Result {
    let [grad, y] = lane.inputs;
    let [out] = lane.outputs;
    tuned::<T, _>(
        level,
        #[inline(always)]
        move || {
            if log {
                let total = SUM.of(level, grad);
                for ((out, &grad), &y) in out.iter_mut().zip(grad).zip(y) {
                    *out = grad - y.exp() * total;
                }
            } else {
                for ((out, &grad), &y) in out.iter_mut().zip(grad).zip(y) {
                    *out = grad * y;
                }
                let total = SUM.of(level, out);
                for ((out, &grad), &y) in out.iter_mut().zip(grad).zip(y) {
                    *out = y * (grad - total);
                }
            }
        },
    );
    Ok(())
}
