//! The arithmetic of attention, on one tile of keys.
//!
//! Many rows go through it in [`strip`]s, with a row in each lane. A few, as in decoding, would leave
//! most lanes empty, so [`in_place`] runs its lanes along each row.

pub(crate) mod in_place;
pub(crate) mod strip;

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::block::each;
use super::isa::{Isa, MAX_LANES};
use super::level::{Level, dispatch};
use super::math::{EXP_SERIES, LN_2_HIGH, LN_2_LOW, ROUNDER};
use super::pack;
use super::tile::Panel;

/// The keys of a tile.
pub(crate) const KEYS: usize = 64;

/// One query's values for the keys of a tile.
pub(crate) type Row = [f32; KEYS];

/// The bias of a key that a query does not see.
pub(crate) const HIDDEN: f32 = f32::NEG_INFINITY;

/// Smaller weights count as 0, since arithmetic on subnormals is slow on some processors.
const LEAST_EXPONENT: f32 = -80.0;
const GREATEST_EXPONENT: f32 = 88.0;

#[inline(always)]
fn load<S: Isa, const N: usize>(simd: S, values: &[f32]) -> [S::f32s; N] {
    let values = &values[..N * S::LANES];
    each!([simd.splat(0.0); N], |v| S::f32s::from_slice(
        simd,
        &values[v * S::LANES..][..S::LANES]
    ))
}

#[inline(always)]
fn store<S: Isa, const N: usize>(_: S, vectors: [S::f32s; N], values: &mut [f32]) {
    let values = &mut values[..N * S::LANES];
    for v in 0..N {
        vectors[v].store_slice(&mut values[v * S::LANES..][..S::LANES]);
    }
}

/// For `x` up to [`GREATEST_EXPONENT`]. The vectors go in step, as each is one long chain.
#[inline(always)]
fn exp<S: Isa, const N: usize>(simd: S, x: [S::f32s; N]) -> [S::f32s; N] {
    let zero = simd.splat(0.0);
    let bounded = each!(x, |v| x[v].simd_lt(LEAST_EXPONENT).select(zero, x[v]));
    let rounded = each!(x, |v| bounded[v].mul_add(LOG2_E, ROUNDER));
    let powers_of_two = each!(x, |v| {
        let power: S::f32s = (rounded[v].bitcast::<S::u32s>() << 23).bitcast();
        x[v].simd_lt(LEAST_EXPONENT).select(zero, power)
    });
    let rest = each!(x, |v| {
        let whole = rounded[v] - ROUNDER;
        whole.mul_add(-LN_2_LOW, whole.mul_add(-LN_2_HIGH, bounded[v]))
    });
    let mut series = [simd.splat(EXP_SERIES[0]); N];
    for &coefficient in &EXP_SERIES[1..] {
        series = each!(x, |v| series[v].mul_add(rest[v], coefficient));
    }
    each!(x, |v| series[v] * powers_of_two[v])
}

/// What makes scores of the products of queries and keys.
#[derive(Clone, Copy)]
pub(crate) struct Scoring<'a> {
    pub(crate) scale: f32,
    /// It lies as the products do.
    pub(crate) bias: Option<&'a [f32]>,
}

impl Scoring<'_> {
    /// The scores from `products[at]` on. Even a NaN is hidden.
    #[inline(always)]
    fn scores<S: Isa, const N: usize>(self, simd: S, products: &[f32], at: usize) -> [S::f32s; N] {
        let products = load::<S, N>(simd, &products[at..]);
        let scaled = each!(products, |v| products[v] * self.scale);
        let Some(bias) = self.bias else {
            return scaled;
        };
        let bias = load::<S, N>(simd, &bias[at..]);
        each!(bias, |v| bias[v]
            .simd_eq(HIDDEN)
            .select(bias[v], scaled[v] + bias[v]))
    }
}

/// `peak`, unless `score` is greater. So a NaN is never the peak.
#[inline(always)]
fn greater<S: Isa>(_: S, peak: S::f32s, score: S::f32s) -> S::f32s {
    score.simd_gt(peak).select(score, peak)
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
        [*lanes] = load(simd, &from.data[row * from.stride..]);
    }
    let square = pack::transpose(square);
    for (row, &lanes) in square.iter().enumerate().take(S::LANES) {
        store(simd, [lanes], &mut to[row * stride..]);
    }
}
