//! RMSNorm, with and without a residual add, and its backward.

use std::ops::Range;

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len};
use crate::scratch::Scratch;
use crate::simd::norm::{Measuring, Normalizing, norm_gradient, norm_step};
use crate::simd::{Level, rows};
use crate::slices::{Floats, FloatsMut, row_mut, take};

/// `y = x * rstd * gamma` with `rstd = 1 / sqrt(mean(x²) + epsilon)`, for each row.
#[derive(Clone, Copy, Debug)]
pub struct RmsNorm<'a> {
    /// `[rows, D]`.
    pub x: Floats<'a>,
    /// `[D]`, in any format.
    pub gamma: Floats<'a>,
    /// Added to the mean square.
    pub epsilon: f64,
}

impl RmsNorm<'_> {
    /// Writes `y`, like `x`, and `rstd`, `[rows]`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, or there is no working memory.
    pub fn run(&self, cpu: Cpu, y: FloatsMut, rstd: &mut [f32]) -> Result {
        self.with_residual(cpu, None, y, rstd)
    }

    /// `residual` is an addend and the place for the sum.
    fn with_residual(
        &self,
        cpu: Cpu,
        residual: Option<(Floats, FloatsMut)>,
        mut y: FloatsMut,
        mut rstd: &mut [f32],
    ) -> Result {
        let shape @ [count, width] = [rstd.len(), self.gamma.len()];
        check_len("x", self.x.len(), &shape)?;
        y.check("y", self.x, &shape)?;
        let (addend, mut sum) = residual.unzip();
        let stores = y.stores();
        let claim = |range: Range<usize>| {
            let len = range.len() * width;
            (
                y.take(len),
                take(&mut rstd, range.len()),
                sum.as_mut().map(|sum| sum.take(len)),
            )
        };
        cpu.try_for_rows(count, 2 * width, claim, |range, (mut y, rstd, mut sum)| {
            let gamma = &*widened(cpu.level, self.gamma, None)?;
            let mut last = None;
            for (index, rstd) in range.zip(rstd) {
                let x = self.x.row(index, width);
                let addend = addend.map(|addend| addend.row(index, width));
                let residual = addend.zip(sum.as_mut().map(|sum| sum.take(width)));
                let squares = norm_step(
                    cpu.level,
                    stores,
                    gamma,
                    last,
                    Some(Measuring { x, residual }),
                );
                *rstd = inverse_rms(squares, x, addend, self.epsilon) as f32;
                last = Some(Normalizing {
                    x,
                    addend,
                    rstd: *rstd,
                    y: y.take(width),
                });
            }
            norm_step(cpu.level, stores, gamma, last, None);
            Ok(())
        })
    }
}

/// [`RmsNorm`] of `x1 + x2`. The sum is not rounded before it is normalised.
#[derive(Clone, Copy, Debug)]
pub struct AddRmsNorm<'a> {
    /// `[rows, D]`.
    pub x1: Floats<'a>,
    /// Like `x1`.
    pub x2: Floats<'a>,
    /// `[D]`, in any format.
    pub gamma: Floats<'a>,
    /// Added to the mean square.
    pub epsilon: f64,
}

impl AddRmsNorm<'_> {
    /// Writes `y` and `sum`, both like `x1`, and `rstd`, `[rows]`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, or there is no working memory.
    pub fn run(&self, cpu: Cpu, y: FloatsMut, rstd: &mut [f32], sum: FloatsMut) -> Result {
        let shape = [rstd.len(), self.gamma.len()];
        check_len("x1", self.x1.len(), &shape)?;
        self.x2.check("x2", self.x1, &shape)?;
        sum.check("sum", self.x1, &shape)?;
        let norm = RmsNorm {
            x: self.x1,
            gamma: self.gamma,
            epsilon: self.epsilon,
        };
        norm.with_residual(cpu, Some((self.x2, sum)), y, rstd)
    }
}

/// The gradients of [`RmsNorm`].
#[derive(Clone, Copy, Debug)]
pub struct RmsNormBackward<'a> {
    /// The gradient of `y`, like `x`.
    pub dy: Floats<'a>,
    /// `[rows, D]`.
    pub x: Floats<'a>,
    /// `[D]`, in any format.
    pub gamma: Floats<'a>,
    /// `[rows]`, from the forward.
    pub rstd: &'a [f32],
}

impl RmsNormBackward<'_> {
    /// `dgamma` is summed in at most this many parts, whose bounds depend on the row count alone.
    const PARTS: usize = 32;

    /// Rows whose shares of `dgamma` are summed in f32 before they move to f64.
    const BATCH: usize = 32;

    /// Writes `dx`, like `x`, and `dgamma`, `[D]`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, or there is no working memory.
    pub fn run(&self, cpu: Cpu, mut dx: FloatsMut, dgamma: &mut [f32]) -> Result {
        let shape @ [count, width] = [self.rstd.len(), self.gamma.len()];
        check_len("x", self.x.len(), &shape)?;
        self.dy.check("dy", self.x, &shape)?;
        dx.check("dx", self.x, &shape)?;
        check_len("dgamma", dgamma.len(), &[width])?;
        if self.x.len() == 0 {
            dgamma.fill(0.0);
            return Ok(());
        }
        let gamma = &*widened(cpu.level, self.gamma, None)?;
        let stores = dx.stores();
        let parts = spans(count, count.div_ceil(Self::PARTS).max(Self::BATCH));
        let mut totals = Scratch::<f64>::zeroed(parts.clone().count() * width)?;
        let threads = cpu.threads_for(2 * self.x.len()).min(totals.len() / width);
        let jobs = parts
            .zip(totals.chunks_mut(width))
            .map(|(part, total)| (dx.take(part.len() * width), part, total));
        cpu.try_for_each(threads, jobs, |(mut dx, part, total)| {
            for batch in spans(part.len(), Self::BATCH) {
                let mut shares = Scratch::<f32>::zeroed(width)?;
                for index in batch.map(|index| part.start + index) {
                    let inputs = [self.dy, self.x].map(|x| x.row(index, width));
                    norm_gradient(
                        cpu.level,
                        stores,
                        inputs,
                        self.rstd[index],
                        gamma,
                        dx.take(width),
                        &mut shares,
                    );
                }
                total
                    .iter_mut()
                    .zip(&*shares)
                    .for_each(|(total, &share)| *total += f64::from(share));
            }
            Ok(())
        })?;
        let (total, others) = totals.split_at_mut(width);
        for part in 0..others.len() / width {
            total
                .iter_mut()
                .zip(row_mut(others, part, width))
                .for_each(|(total, part)| *total += *part);
        }
        dgamma
            .iter_mut()
            .zip(total)
            .for_each(|(dgamma, total)| *dgamma = *total as f32);
        Ok(())
    }
}

/// `values * weight` as f32.
pub(crate) fn widened(
    level: Level,
    values: Floats,
    weight: Option<Floats>,
) -> Result<Scratch<f32>> {
    let mut wide = Scratch::new(values.len())?;
    rows::widen(level, values, weight, &mut wide);
    Ok(wide)
}

/// `1 / sqrt(mean((x + addend)²) + epsilon)`, given the sum of those squares as f32 found it.
/// Squares that left the range of f32 are summed again in f64.
pub(crate) fn inverse_rms(squares: f64, x: Floats, addend: Option<Floats>, epsilon: f64) -> f64 {
    let len = x.len() as f64;
    let mut mean_square = squares / len + epsilon;
    if mean_square < 1e-30 || mean_square == f64::INFINITY {
        let values = (0..x.len()).map(|i| x.get(i) + addend.map_or(0.0, |addend| addend.get(i)));
        mean_square = values.map(|value| value * value).sum::<f64>() / len + epsilon;
    }
    mean_square.sqrt().recip()
}
