//! The passes over one row that the norms and quantisers are made of.
//!
//! A row is read from memory once and then from cache. Passes that work from cache prefetch the
//! row after theirs, so that memory is never idle.

use fearless_simd::prelude::*;

use super::block::for_blocks;
use super::isa::{Element, Isa, prefetch};
use super::level::{Level, dispatch};
use crate::cpu::spans;
use crate::slices::{Floats, FloatsMut, typed};

/// Sums move from f32 lanes to f64 this often, so that their error does not grow with the row.
pub(super) const SUM_SPAN: usize = 4096;

/// The largest magnitude so far. Compared as integers, a NaN beats every number.
#[derive(Clone, Copy)]
struct Peak<S: Isa>(S::u32s);

impl<S: Isa> Peak<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self(S::u32s::splat(simd, 0))
    }

    #[inline(always)]
    fn include(&mut self, values: S::f32s) {
        self.0 = self.0.max(values.bitcast::<S::u32s>() & 0x7fff_ffff);
    }

    #[inline(always)]
    fn get(self) -> f32 {
        f32::from_bits(self.0.reduce_max())
    }
}

/// `Σ x²`.
pub(crate) fn sum_squares(level: Level, x: Floats) -> f64 {
    #[inline(always)]
    fn run<S: Isa, T: Element>(simd: S, x: &[T]) -> f64 {
        let mut total = 0.0;
        for x in x.chunks(SUM_SPAN) {
            let mut sums = [simd.splat(0.0); 4];
            for_blocks!(
                x.len(),
                4 * S::LANES,
                |block| for (i, sum) in sums.iter_mut().enumerate() {
                    let value = block.load(simd, x, i);
                    *sum = value.mul_add(value, *sum);
                }
            );
            total += f64::from(((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum());
        }
        total
    }
    typed!(Floats, x, |x| dispatch!(level, |simd| run(simd, x)))
}

/// `sum = x1 + x2`, and `weighted = sum * weight` before the sum is rounded. Returns `Σ sum²` and
/// the peak of `weighted`.
pub(crate) fn add(
    level: Level,
    [x1, x2]: [Floats; 2],
    sum: FloatsMut,
    weighted: Option<(&[f32], &mut [f32])>,
) -> (f64, f32) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        [x1, x2]: [&[T]; 2],
        sum: &mut [T],
        mut weighted: Option<(&[f32], &mut [f32])>,
    ) -> (f64, f32) {
        let (mut total, mut peak) = (0.0, Peak::new(simd));
        for span in spans(x1.len(), SUM_SPAN) {
            let (x1, x2, sum) = (&x1[span.clone()], &x2[span.clone()], &mut sum[span.clone()]);
            let mut weighted = weighted
                .as_mut()
                .map(|(weight, out)| (&weight[span.clone()], &mut out[span]));
            let mut squares = [simd.splat(0.0); 2];
            for_blocks!(x1.len(), 2 * S::LANES, |block| {
                let mut values = squares;
                for i in 0..2 {
                    values[i] = block.load(simd, x1, i) + block.load(simd, x2, i);
                    squares[i] = values[i].mul_add(values[i], squares[i]);
                }
                block.store(simd, values, sum);
                if let Some((weight, out)) = &mut weighted {
                    for (i, value) in values.iter_mut().enumerate() {
                        *value *= block.load(simd, weight, i);
                        peak.include(*value);
                    }
                    block.store(simd, values, out);
                }
            });
            total += f64::from((squares[0] + squares[1]).reduce_sum());
        }
        (total, peak.get())
    }
    typed!(Floats, x1, |x1| dispatch!(level, |simd| run(
        simd,
        [x1, x2.like(x1)],
        sum.like(x1),
        weighted
    )))
}

/// `y = (x + addend) * rstd * gamma`.
pub(crate) fn normalize(
    level: Level,
    x: Floats,
    addend: Option<Floats>,
    rstd: f32,
    gamma: &[f32],
    y: FloatsMut,
) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        x: &[T],
        addend: Option<&[T]>,
        rstd: f32,
        gamma: &[f32],
        y: &mut [T],
    ) {
        let len = x.len();
        let (addend, gamma, y) = (
            addend.map(|addend| &addend[..len]),
            &gamma[..len],
            &mut y[..len],
        );
        for_blocks!(len, 2 * S::LANES, |block| {
            let mut values = [block.load(simd, x, 0), block.load(simd, x, 1)];
            prefetch(x, len + block.at);
            if let Some(addend) = addend {
                prefetch(addend, len + block.at);
                values[0] += block.load(simd, addend, 0);
                values[1] += block.load(simd, addend, 1);
            }
            for (i, value) in values.iter_mut().enumerate() {
                *value = *value * rstd * block.load(simd, gamma, i);
            }
            block.store(simd, values, y);
        });
    }
    typed!(Floats, x, |x| dispatch!(level, |simd| run(
        simd,
        x,
        addend.map(|a| a.like(x)),
        rstd,
        gamma,
        y.like(x)
    )))
}

/// `out = x * weight`. Returns the peak of `out`.
pub(crate) fn widen(level: Level, x: Floats, weight: Option<Floats>, out: &mut [f32]) -> f32 {
    #[inline(always)]
    fn run<S: Isa, T: Element>(simd: S, x: &[T], weight: Option<&[T]>, out: &mut [f32]) -> f32 {
        let (weight, out) = (weight.map(|weight| &weight[..x.len()]), &mut out[..x.len()]);
        let mut peak = Peak::new(simd);
        for_blocks!(x.len(), 2 * S::LANES, |block| {
            let mut values = [block.load(simd, x, 0), block.load(simd, x, 1)];
            if let Some(weight) = weight {
                values[0] *= block.load(simd, weight, 0);
                values[1] *= block.load(simd, weight, 1);
            }
            peak.include(values[0]);
            peak.include(values[1]);
            block.store(simd, values, out);
        });
        peak.get()
    }
    typed!(Floats, x, |x| dispatch!(level, |simd| run(
        simd,
        x,
        weight.map(|w| w.like(x)),
        out
    )))
}

/// `out = base + Σ factor * row`, rounded once.
pub(crate) fn narrow(level: Level, base: &[f32], terms: &[(f32, Floats)], out: FloatsMut) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(simd: S, base: &[f32], terms: &[(f32, Floats)], out: &mut [T]) {
        let base = &base[..out.len()];
        let mut rows: [(f32, &[T]); 2] = [(0.0, &[]); 2];
        for (row, (factor, values)) in rows.iter_mut().zip(terms) {
            *row = (*factor, &values.like(out)[..out.len()]);
        }
        for_blocks!(out.len(), 2 * S::LANES, |block| {
            let mut values = [block.load(simd, base, 0), block.load(simd, base, 1)];
            for &(factor, row) in &rows[..terms.len()] {
                values[0] = block.load(simd, row, 0).mul_add(factor, values[0]);
                values[1] = block.load(simd, row, 1).mul_add(factor, values[1]);
            }
            block.store(simd, values, out);
        });
    }
    typed!(FloatsMut, out, |out| dispatch!(level, |simd| run(
        simd, base, terms, out
    )))
}

/// `out = (x * factor + shift) * weight`. Returns the peak of `out`.
pub(crate) fn affine(
    level: Level,
    x: &[f32],
    factor: f32,
    [shift, weight]: [Option<&[f32]>; 2],
    out: &mut [f32],
) -> f32 {
    #[inline(always)]
    fn run<S: Isa>(
        simd: S,
        x: &[f32],
        factor: f32,
        [shift, weight]: [Option<&[f32]>; 2],
        out: &mut [f32],
    ) -> f32 {
        let mut peak = Peak::new(simd);
        for_blocks!(x.len(), 2 * S::LANES, |block| {
            let mut values = [simd.splat(factor); 2];
            for (i, value) in values.iter_mut().enumerate() {
                *value *= block.load(simd, x, i);
                if let Some(shift) = shift {
                    *value += block.load(simd, shift, i);
                }
                if let Some(weight) = weight {
                    *value *= block.load(simd, weight, i);
                }
                peak.include(*value);
            }
            block.store(simd, values, out);
        });
        peak.get()
    }
    dispatch!(level, |simd| run(simd, x, factor, [shift, weight], out))
}

/// One row of the RMSNorm backward: writes `dx` and adds the row's share to `dgamma`.
pub(crate) fn norm_gradient(
    level: Level,
    [dy, x]: [Floats; 2],
    rstd: f32,
    gamma: &[f32],
    dx: FloatsMut,
    dgamma: &mut [f32],
) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        [dy, x]: [&[T]; 2],
        rstd: f32,
        gamma: &[f32],
        dx: &mut [T],
        dgamma: &mut [f32],
    ) {
        let mut total = 0.0;
        for span in spans(x.len(), SUM_SPAN) {
            let (dy, x) = (&dy[span.clone()], &x[span.clone()]);
            let (gamma, dgamma) = (&gamma[span.clone()], &mut dgamma[span]);
            let mut sums = [simd.splat(0.0); 2];
            for_blocks!(x.len(), 2 * S::LANES, |block| {
                let mut shares = sums;
                for i in 0..2 {
                    let share = block.load(simd, dy, i) * (block.load(simd, x, i) * rstd);
                    sums[i] = share.mul_add(block.load(simd, gamma, i), sums[i]);
                    shares[i] = share + block.load(simd, dgamma, i);
                }
                block.store(simd, shares, dgamma);
            });
            total += f64::from((sums[0] + sums[1]).reduce_sum());
        }
        let mean = (total / x.len() as f64) as f32;
        for_blocks!(x.len(), 2 * S::LANES, |block| {
            prefetch(x, x.len() + block.at);
            prefetch(dy, x.len() + block.at);
            let mut values = [simd.splat(rstd); 2];
            for (i, value) in values.iter_mut().enumerate() {
                let along_x = block.load(simd, x, i) * rstd * mean;
                *value *= block
                    .load(simd, dy, i)
                    .mul_sub(block.load(simd, gamma, i), along_x);
            }
            block.store(simd, values, dx);
        });
    }
    typed!(Floats, x, |x| dispatch!(level, |simd| run(
        simd,
        [dy.like(x), x],
        rstd,
        gamma,
        dx.like(x),
        dgamma
    )))
}
