//! The steps of attention between its matrix products, on one tile of scores.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::isa::{Isa, MAX_LANES};
use super::level::{Level, dispatch};
use super::math::{self, EXP_SERIES, LN_2_HIGH, LN_2_LOW, ROUNDER};
use super::tile::Panel;

/// The keys of a tile: the columns of the widest register tile of a product.
pub(crate) const KEYS: usize = 64;

/// One query's values for the keys of a tile.
pub(crate) type Row = [f32; KEYS];

/// The bias of a key that a query does not see.
pub(crate) const HIDDEN: f32 = f32::NEG_INFINITY;

/// Smaller weights count as 0, since arithmetic on subnormals is slow on some processors.
const LEAST_EXPONENT: f32 = -80.0;
const GREATEST_EXPONENT: f32 = 88.0;

/// The products of queries and keys, and what makes scores of them.
pub(crate) struct Scores<'a> {
    pub(crate) products: &'a mut [Row],
    pub(crate) scale: f32,
    pub(crate) bias: Option<&'a [Row]>,
}

#[inline(always)]
fn load<S: Isa>(simd: S, values: &[f32], vector: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[vector * S::LANES..][..S::LANES])
}

#[inline(always)]
fn store<S: Isa>(_: S, lanes: S::f32s, values: &mut [f32], vector: usize) {
    lanes.store_slice(&mut values[vector * S::LANES..][..S::LANES]);
}

/// For `x` up to [`GREATEST_EXPONENT`].
#[inline(always)]
fn exp<S: Isa>(simd: S, x: S::f32s) -> S::f32s {
    let (vanishes, zero) = (x.simd_lt(LEAST_EXPONENT), simd.splat(0.0));
    let x = vanishes.select(zero, x);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let whole = rounded - ROUNDER;
    let rest = whole.mul_add(-LN_2_LOW, whole.mul_add(-LN_2_HIGH, x));
    let mut series = simd.splat(EXP_SERIES[0]);
    for &coefficient in &EXP_SERIES[1..] {
        series = series.mul_add(rest, coefficient);
    }
    let power_of_two: S::f32s = (rounded.bitcast::<S::u32s>() << 23).bitcast();
    vanishes.select(zero, series * power_of_two)
}

impl Scores<'_> {
    /// Even a NaN is hidden.
    #[inline(always)]
    fn score<S: Isa>(&self, simd: S, row: usize, vector: usize) -> S::f32s {
        let scaled = load(simd, &self.products[row], vector) * self.scale;
        let Some(bias) = self.bias else {
            return scaled;
        };
        let bias = load(simd, &bias[row], vector);
        bias.simd_eq(HIDDEN).select(bias, scaled + bias)
    }

    /// One step of an online softmax. Each row has its greatest score so far, the sum of its
    /// weights, and its `sums` of weighted values. The products become weights.
    pub(crate) fn weigh(
        self,
        level: Level,
        statistics: &mut [[f32; 2]],
        sums: &mut [f32],
        stride: usize,
    ) {
        dispatch!(level, |simd| {
            let vectors = KEYS / simd.lanes();
            for (row, [peak, total]) in statistics.iter_mut().enumerate() {
                let mut peaks = simd.splat(HIDDEN);
                for vector in 0..vectors {
                    let score = self.score(simd, row, vector);
                    store(simd, score, &mut self.products[row], vector);
                    peaks = peaks.max(score);
                }
                let greatest = peaks.reduce_max();
                if greatest > *peak {
                    if *total != 0.0 {
                        let factor = math::exp(*peak - greatest);
                        *total *= factor;
                        for sum in &mut sums[row * stride..][..stride] {
                            *sum *= factor;
                        }
                    }
                    *peak = greatest;
                }
                let (scores, mut totals) = (&mut self.products[row], simd.splat(0.0));
                for vector in 0..vectors {
                    let weights = exp(simd, load(simd, scores, vector) - *peak);
                    store(simd, weights, scores, vector);
                    totals += weights;
                }
                *total += totals.reduce_sum();
            }
        });
    }

    /// The products become probabilities, and `slopes`, the gradients of those, become the
    /// gradients of the products. `means` are the slopes' means over all keys, by probability.
    pub(crate) fn differentiate(
        self,
        level: Level,
        statistics: &[[f32; 2]],
        means: &[f32],
        slopes: &mut [Row],
    ) {
        dispatch!(level, |simd| {
            for (row, (&[peak, total], slopes)) in statistics.iter().zip(slopes).enumerate() {
                let inverse = if total == 0.0 { 0.0 } else { 1.0 / total };
                for vector in 0..KEYS / simd.lanes() {
                    let (x, most) = (self.score(simd, row, vector) - peak, GREATEST_EXPONENT);
                    let weights = exp(simd, x.simd_gt(most).select(simd.splat(most), x)) * inverse;
                    store(simd, weights, &mut self.products[row], vector);
                    let centred = load(simd, slopes, vector) - means[row];
                    store(simd, weights * centred * self.scale, slopes, vector);
                }
            }
        });
    }
}

/// The sizes that [`transpose`] rounds up to.
pub(crate) const SQUARE: usize = MAX_LANES;

/// Moves the bits of a matrix. Both sides must have room for whole squares.
pub(crate) fn transpose(
    level: Level,
    from: Panel<f32>,
    [rows, columns]: [usize; 2],
    to: &mut [f32],
    stride: usize,
) {
    dispatch!(level, |simd| {
        let lanes = simd.lanes();
        for row in (0..rows).step_by(lanes) {
            for column in (0..columns).step_by(lanes) {
                let from = Panel::new(&from.data[row * from.stride + column..], from.stride);
                transpose_square(simd, from, &mut to[column * stride + row..], stride);
            }
        }
    });
}

#[inline(always)]
fn transpose_square<S: Isa>(simd: S, from: Panel<f32>, to: &mut [f32], stride: usize) {
    let mut square = [simd.splat(0.0); MAX_LANES];
    for (row, lanes) in square.iter_mut().enumerate().take(S::LANES) {
        *lanes = load(simd, &from.data[row * from.stride..], 0);
    }
    // Each round moves one bit of an element's row into its column, and one the other way.
    for _ in 0..S::LANES.ilog2() {
        let before = square;
        for row in 0..S::LANES / 2 {
            (square[2 * row], square[2 * row + 1]) =
                before[row].interleave(before[row + S::LANES / 2]);
        }
    }
    for (row, &lanes) in square.iter().enumerate().take(S::LANES) {
        store(simd, lanes, &mut to[row * stride..], 0);
    }
}
