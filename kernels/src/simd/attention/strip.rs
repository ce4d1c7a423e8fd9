//! Strips of rows, with a row in each lane.
//!
//! A strip's queries, scores and sums are all stored transposed, with three vectors for each column
//! or key. So keys and values need no transposing, a softmax needs no sum across lanes, and one
//! factor of each product stays in the first-level cache.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, f32x4};

use super::{GREATEST_EXPONENT, Scoring, exp, greater, load, store};
use crate::simd::block::each;
use crate::simd::isa::{Isa, MAX_LANES};
use crate::simd::level::{Level, Token, dispatch};
use crate::simd::mix::Fused;
use crate::simd::tile::{MultiplyAdd, Panel};
#[cfg(target_arch = "x86_64")]
use crate::simd::x86::Bf16Dot;

const VECTORS: usize = 3;

/// The rows of a strip at the widest level. Those of every other level divide it.
pub(crate) const WIDEST: usize = VECTORS * MAX_LANES;

type Vectors<S> = [<S as Simd>::f32s; VECTORS];

/// The rows of a strip.
pub(crate) fn width(level: Level) -> usize {
    dispatch!(level, |simd| VECTORS * simd.lanes())
}

/// AVX-512's product of bf16 pairs in plain code, so that any machine tests that data path.
#[derive(Clone, Copy)]
struct PlainPairs(Fallback);

impl MultiplyAdd<f32x4<Fallback>> for PlainPairs {
    #[inline(never)]
    fn multiply_add(
        self,
        sums: f32x4<Fallback>,
        left: f32x4<Fallback>,
        right: f32x4<Fallback>,
    ) -> f32x4<Fallback> {
        let halves =
            |pair: f32| [pair.to_bits() << 16, pair.to_bits() >> 16 << 16].map(f32::from_bits);
        f32x4::from_fn(self.0, |lane| {
            let [left, right] = [left[lane], right[lane]].map(halves);
            sums[lane] + left[1] * right[1] + left[0] * right[0]
        })
    }
}

/// Adds the outer product of `left` and `right` to a register tile.
#[inline(always)]
fn add_outer<S: Isa, const N: usize>(
    simd: S,
    arithmetic: impl MultiplyAdd<S::f32s>,
    tile: &mut [Vectors<S>; N],
    left: [&f32; N],
    right: &[f32],
) {
    let right: Vectors<S> = load(simd, right);
    for r in 0..N {
        let factor = simd.splat(*left[r]);
        tile[r] = each!(right, |v| arithmetic
            .multiply_add(tile[r][v], factor, right[v]));
        tile[r] = simd.settle(tile[r]);
    }
}

/// Whether [`KeyProducts`] can take two bf16 values in the place of each f32. It may then take
/// subnormals as zero.
pub(crate) fn multiplies_pairs(level: Level) -> bool {
    match level.0 {
        Token::Scalar(_) => true,
        #[cfg(target_arch = "x86_64")]
        Token::Avx512(simd) => Bf16Dot::detect(simd).is_some(),
        _ => false,
    }
}

/// The dot product of each key with each row of a strip.
#[derive(Clone, Copy)]
pub(crate) struct KeyProducts<'a> {
    pub(crate) keys: Panel<'a, f32>,
    pub(crate) count: usize,
    pub(crate) depth: usize,
    pub(crate) queries: &'a [f32],
    /// See [`multiplies_pairs`].
    pub(crate) in_pairs: bool,
}

impl KeyProducts<'_> {
    /// `out` has room for a whole tile of keys. Those past the last get any values.
    pub(crate) fn run(self, level: Level, out: &mut [f32]) {
        match level.0 {
            Token::Scalar(simd) if self.in_pairs => self.with(simd, PlainPairs(simd), out),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) if self.in_pairs => {
                let dot = Bf16Dot::detect(simd).expect("`multiplies_pairs` has found it");
                simd.vectorize(
                    #[inline(always)]
                    move || self.with(simd, dot, out),
                );
            }
            _ => dispatch!(level, |simd| self.with(simd, Fused(simd), out)),
        }
    }

    #[inline(always)]
    fn with<S: Isa>(self, simd: S, arithmetic: impl MultiplyAdd<S::f32s>, out: &mut [f32]) {
        if S::MANY_REGISTERS {
            self.tiles::<S, 8>(simd, arithmetic, out);
        } else {
            self.tiles::<S, 4>(simd, arithmetic, out);
        }
    }

    #[inline(always)]
    fn tiles<S: Isa, const N: usize>(
        self,
        simd: S,
        arithmetic: impl MultiplyAdd<S::f32s>,
        out: &mut [f32],
    ) {
        let width = VECTORS * S::LANES;
        let queries = &self.queries[..self.depth * width];
        for first in (0..self.count).step_by(N) {
            let keys = self.keys.rows::<N>(first, self.count - 1, self.depth);
            let mut tile = [[simd.splat(0.0); VECTORS]; N];
            for (column, queries) in (0..self.depth).zip(queries.chunks_exact(width)) {
                let factors = each!([&0.0; N], |r| &keys[r][column]);
                add_outer(simd, arithmetic, &mut tile, factors, queries);
            }
            let out = &mut out[first * width..][..N * width];
            for r in 0..N {
                store(simd, tile[r], &mut out[r * width..]);
            }
        }
    }
}

/// `sums = sums * factors + valuesᵀ @ weights`, with a factor for each row of the strip.
///
/// `sums` has a multiple of 8 columns, and each row of `values` has at least as many.
pub(crate) fn add_values(
    level: Level,
    factors: &[f32],
    values: Panel<f32>,
    weights: &[f32],
    sums: &mut [f32],
) {
    #[inline(always)]
    fn tiles<S: Isa, const N: usize>(
        simd: S,
        factors: &[f32],
        values: Panel<f32>,
        weights: &[f32],
        sums: &mut [f32],
    ) {
        let width = VECTORS * S::LANES;
        let keys = (values.data.chunks_exact(values.stride)).zip(weights.chunks_exact(width));
        for (index, sums) in sums.chunks_exact_mut(N * width).enumerate() {
            let mut tile = [[simd.splat(0.0); VECTORS]; N];
            for (value, weights) in keys.clone() {
                let value = &value[index * N..][..N];
                let value = each!([&0.0; N], |r| &value[r]);
                add_outer(simd, Fused(simd), &mut tile, value, weights);
            }
            let factors: Vectors<S> = load(simd, factors);
            for r in 0..N {
                let before: Vectors<S> = load(simd, &sums[r * width..]);
                let after = each!(before, |v| before[v].mul_add(factors[v], tile[r][v]));
                store(simd, after, &mut sums[r * width..]);
            }
        }
    }

    #[inline(always)]
    fn run<S: Isa>(
        simd: S,
        factors: &[f32],
        values: Panel<f32>,
        weights: &[f32],
        sums: &mut [f32],
    ) {
        if S::MANY_REGISTERS {
            tiles::<S, 8>(simd, factors, values, weights, sums);
        } else {
            tiles::<S, 4>(simd, factors, values, weights, sums);
        }
    }
    dispatch!(level, |simd| run(simd, factors, values, weights, sums));
}

/// One step of an online softmax, in which the `products` become weights. Each row has its greatest
/// score so far, and the sum of its weights. Returns the factors by which its earlier weights shrink.
pub(crate) fn weigh(
    level: Level,
    scoring: Scoring,
    [peaks, totals]: [&mut [f32]; 2],
    products: &mut [f32],
) -> [f32; WIDEST] {
    dispatch!(level, |simd| {
        let width = VECTORS * simd.lanes();
        let before = load::<_, VECTORS>(simd, peaks);
        let mut greatest = before;
        for key in 0..products.len() / width {
            let scores = scoring.scores::<_, VECTORS>(simd, products, key * width);
            greatest = each!(scores, |v| greater(simd, greatest[v], scores[v]));
            store(simd, scores, &mut products[key * width..]);
        }
        store(simd, greatest, peaks);

        let mut added = [simd.splat(0.0); VECTORS];
        for row in products.chunks_exact_mut(width) {
            let scores = load::<_, VECTORS>(simd, row);
            let weights = exp(simd, each!(scores, |v| scores[v] - greatest[v]));
            added = each!(added, |v| added[v] + weights[v]);
            store(simd, weights, row);
        }
        let shrinking = exp(simd, each!(before, |v| before[v] - greatest[v]));
        let earlier = load::<_, VECTORS>(simd, totals);
        let sums = each!(added, |v| earlier[v].mul_add(shrinking[v], added[v]));
        store(simd, sums, totals);
        let mut factors = [0.0; WIDEST];
        store(simd, shrinking, &mut factors);
        factors
    })
}

/// The `products` become probabilities, and `slopes`, the gradients of those, become the gradients
/// of the products. Each row has its greatest score, the inverse of the sum of its weights, and the
/// mean of its slopes over all keys, by probability.
pub(crate) fn differentiate(
    level: Level,
    scoring: Scoring,
    [peaks, inverses, means]: [&[f32]; 3],
    products: &mut [f32],
    slopes: &mut [f32],
) {
    dispatch!(level, |simd| {
        let width = VECTORS * simd.lanes();
        let peaks = load::<_, VECTORS>(simd, peaks);
        let inverses = load::<_, VECTORS>(simd, inverses);
        let means = load::<_, VECTORS>(simd, means);
        let most = simd.splat(GREATEST_EXPONENT);
        for (key, slopes) in slopes.chunks_exact_mut(width).enumerate() {
            let scores = scoring.scores::<_, VECTORS>(simd, products, key * width);
            let exponents = each!(scores, |v| {
                let exponent = scores[v] - peaks[v];
                exponent.simd_gt(most).select(most, exponent)
            });
            let weights = exp(simd, exponents);
            let probabilities = each!(weights, |v| weights[v] * inverses[v]);
            store(simd, probabilities, &mut products[key * width..]);
            let given = load::<_, VECTORS>(simd, slopes);
            let gradients = each!(given, |v| probabilities[v]
                * (given[v] - means[v])
                * scoring.scale);
            store(simd, gradients, slopes);
        }
    });
}

/// Copies a strip's values for each key to rows that lie `stride` apart.
pub(crate) fn copy_to_rows(level: Level, strip: &[f32], to: &mut [f32], stride: usize) {
    dispatch!(level, |simd| {
        for (key, values) in strip.chunks_exact(VECTORS * simd.lanes()).enumerate() {
            let values = load::<_, VECTORS>(simd, values);
            store(simd, values, &mut to[key * stride..]);
        }
    });
}
