//! Layer normalisation of the rows of a matrix, and its gradients.

use super::fold::SUM;
use super::function::tuned;
use super::lanes::{Lane, Lanes};
use super::number::{F32, F64, Float};
use super::reduce::Reduction;
use super::view::{View, ViewMut};
use super::{DType, floats};
use crate::error::{Result, invalid};
use crate::{Cpu, Level};

/// `out = (x - mean) * rstd * weight + bias`.
pub struct LayerNorm<'a> {
    /// `[rows, width]`.
    pub x: View<'a>,
    /// `[1, width]`.
    pub weight: Option<View<'a>>,
    /// `[1, width]`.
    pub bias: Option<View<'a>>,
    /// It is added to the variance.
    pub epsilon: f64,
    /// `[rows, width]`.
    pub out: ViewMut<'a>,
    /// `[rows, 1]`. It is 0 for an empty row.
    pub mean: ViewMut<'a>,
    /// `[rows, 1]`.
    pub rstd: ViewMut<'a>,
}

impl LayerNorm<'_> {
    /// Writes the outputs.
    pub fn run(self, cpu: Cpu) -> Result {
        let [rows, width] = sizes(self.x)?;
        self.out.expect_shape("out", &[rows, width])?;
        self.mean.expect_shape("mean", &[rows, 1])?;
        self.rstd.expect_shape("rstd", &[rows, 1])?;
        let weight = row_or("weight", self.weight, &1, width)?;
        let bias = row_or("bias", self.bias, &0, width)?;
        let lanes = Lanes {
            axes: &[1],
            inputs: [self.x, weight, bias],
            outputs: [self.out, self.mean, self.rstd],
            indices: None,
        };
        if self.x.dtype == DType::F64 {
            lanes.run(cpu, &|lane| normalize::<F64>(cpu.level, lane, self.epsilon))
        } else {
            lanes.run(cpu, &|lane| normalize::<F32>(cpu.level, lane, self.epsilon))
        }
    }
}

fn normalize<T: Float>(level: Level, lane: Lane<T, 3, 3>, epsilon: f64) -> Result {
    let [x, weight, bias] = lane.inputs;
    let [out, saved_mean, saved_rstd] = lane.outputs;
    let mean = SUM.of(level, x) / x.len().max(1) as f64;
    saved_mean[0] = mean;
    saved_rstd[0] = tuned::<T, _>(
        level,
        #[inline(always)]
        move || {
            for (out, &x) in out.iter_mut().zip(x) {
                *out = (x - mean) * (x - mean);
            }
            let rstd = T::ONE / (SUM.of(level, out) / x.len() as f64 + epsilon).sqrt();
            for (((out, &x), &weight), &bias) in out.iter_mut().zip(x).zip(weight).zip(bias) {
                *out = (x - mean) * rstd * weight + bias;
            }
            rstd
        },
    );
    Ok(())
}

/// The gradients of [`LayerNorm`]. Each has the shape of its tensor there.
pub struct LayerNormBackward<'a> {
    /// That of `out`.
    pub grad: View<'a>,
    /// The forward's input.
    pub x: View<'a>,
    /// The forward's output.
    pub mean: View<'a>,
    /// The forward's output.
    pub rstd: View<'a>,
    /// The forward's input.
    pub weight: Option<View<'a>>,
    /// An output, if it is wanted.
    pub grad_x: Option<ViewMut<'a>>,
    /// Likewise.
    pub grad_weight: Option<ViewMut<'a>>,
    /// Likewise.
    pub grad_bias: Option<ViewMut<'a>>,
}

impl LayerNormBackward<'_> {
    /// Writes the outputs.
    pub fn run(self, cpu: Cpu) -> Result {
        let [rows, width] = sizes(self.x)?;
        self.grad.expect_shape("grad", &[rows, width])?;
        self.mean.expect_shape("mean", &[rows, 1])?;
        self.rstd.expect_shape("rstd", &[rows, 1])?;
        let is_double = self.x.dtype == DType::F64;
        if let Some(out) = self.grad_x {
            out.expect_shape("grad_x", &[rows, width])?;
            let weight = row_or("weight", self.weight, &1, width)?;
            let lanes = Lanes {
                axes: &[1],
                inputs: [self.grad, self.x, self.mean, self.rstd, weight],
                outputs: [out],
                indices: None,
            };
            if is_double {
                lanes.run(cpu, &|lane| row_gradient::<F64>(cpu.level, lane))?;
            } else {
                lanes.run(cpu, &|lane| row_gradient::<F32>(cpu.level, lane))?;
            }
        }
        let dtype = if is_double { DType::F64 } else { DType::F32 };
        let over_rows = Reduction::new(&SUM, dtype, &[0]);
        if let Some(out) = self.grad_weight {
            let term = floats!(|grad, x, mean, rstd| grad * (x - mean) * rstd);
            let others = [self.x.into(), self.mean.into(), self.rstd.into()];
            let before = Some(&term);
            Reduction {
                before,
                ..over_rows
            }
            .run(cpu, self.grad, &others, out)?;
        }
        self.grad_bias
            .map_or(Ok(()), |out| over_rows.run(cpu, self.grad, &[], out))
    }
}

fn row_gradient<T: Float>(level: Level, lane: Lane<T, 5, 1>) -> Result {
    let [grad, x, mean, rstd, weight] = lane.inputs;
    let [out] = lane.outputs;
    let mean = mean[0];
    let rstd = rstd[0];
    let width = x.len() as f64;
    tuned::<T, _>(
        level,
        #[inline(always)]
        move || {
            for ((out, &grad), &weight) in out.iter_mut().zip(grad).zip(weight) {
                *out = grad * weight;
            }
            let shift = SUM.of(level, out) / width;
            for (out, &x) in out.iter_mut().zip(x) {
                *out = *out * (x - mean) * rstd;
            }
            let slope = SUM.of(level, out) / width;
            for (((out, &grad), &weight), &x) in out.iter_mut().zip(grad).zip(weight).zip(x) {
                *out = rstd * (grad * weight - shift - (x - mean) * rstd * slope);
            }
        },
    );
    Ok(())
}

fn sizes(x: View) -> Result<[usize; 2]> {
    match *x.shape() {
        [rows, width] => Ok([rows, width]),
        _ => invalid("x", format!("must be a matrix, got {:?}", x.shape())),
    }
}

/// The `given` row, or one that repeats `default`.
fn row_or<'a>(
    name: &'static str,
    given: Option<View<'a>>,
    default: &'a u8,
    width: usize,
) -> Result<View<'a>> {
    match given {
        Some(row) => row.expect_shape(name, &[1, width]).map(|()| row),
        None => View::packed(DType::U8, &[], std::slice::from_ref(default))?.broadcast(&[1, width]),
    }
}
