//! A few rows against keys and values that are read where they lie.

use fearless_simd::prelude::*;

use super::{HIDDEN, KEYS, Row, Scoring, exp, greater, load, store};
use crate::simd::block::{Block, each, for_blocks};
use crate::simd::isa::{Isa, Load};
use crate::simd::level::{Level, dispatch};
use crate::simd::math;
use crate::simd::memory::{CACHE_LINE, Stores, prefetch_far};
use crate::simd::tile::Panel;
use crate::slices::{Floats, row_mut, take, typed};

/// The rows of a register tile, if their number is a multiple. Otherwise it has one.
pub(crate) const ROWS: usize = 4;

/// The keys or values that all rows go through before the next ones. In a paged cache they lie a
/// power of two apart, so more would not fit the sets of the first-level cache.
const RUN: usize = 16;

/// The keys or the values of a tile.
pub(crate) struct KeyRows<'a> {
    pub(crate) data: Floats<'a>,
    /// Where each of the first `count` rows starts. The others are 0.
    pub(crate) starts: [usize; KEYS],
    pub(crate) count: usize,
    pub(crate) width: usize,
}

impl KeyRows<'_> {
    #[inline(always)]
    fn row<'a, T>(&self, data: &'a [T], key: usize) -> &'a [T] {
        &data[self.starts[key]..][..self.width]
    }

    /// Asks for a row, if there is such a one. `T` is the format of the data.
    #[inline(always)]
    fn prefetch<T: Load>(&self, key: usize) {
        if key < self.count {
            let start = typed!(Floats, self.data, |data| data.as_ptr().cast::<T>());
            for at in (0..self.width).step_by(CACHE_LINE / size_of::<T>()) {
                prefetch_far(start, self.starts[key] + at);
            }
        }
    }

    /// Asks for all rows at once.
    pub(crate) fn prefetch_all(&self) {
        fn run<T: Load>(rows: &KeyRows, _: &[T]) {
            (0..rows.count).for_each(|key| rows.prefetch::<T>(key));
        }
        typed!(Floats, self.data, |data| run(self, data));
    }

    /// Adds each key's dot products with the packed `queries` to `out`, and meanwhile prefetches
    /// `next`. Columns past the last key get any values.
    pub(crate) fn add_dots(&self, level: Level, queries: &[f32], next: &Self, out: &mut [Row]) {
        typed!(Floats, self.data, |data| dispatch!(level, |simd| self
            .dots(simd, data, queries, next, out)));
    }

    #[inline(always)]
    fn dots<S: Isa, T: Load>(
        &self,
        simd: S,
        data: &[T],
        queries: &[f32],
        next: &Self,
        out: &mut [Row],
    ) {
        if S::TUNED && out.len().is_multiple_of(ROWS) {
            self.dot_tiles::<S, T, ROWS, 2>(simd, data, queries, next, out);
        } else {
            self.dot_tiles::<S, T, 1, 4>(simd, data, queries, next, out);
        }
        // The ragged end is left out of the tiles, where it would cost registers.
        let at = self.width - self.width % S::LANES;
        if at < self.width {
            let whole = false;
            let end = Block::<S, 1> { simd, at, whole };
            for (query, out) in queries.chunks_exact(self.width).zip(out) {
                let [query] = end.load(query);
                for (key, out) in out[..self.count].iter_mut().enumerate() {
                    *out += (query * end.load(self.row(data, key))[0]).reduce_sum();
                }
            }
        }
    }

    /// In register tiles of `R` rows and `N` keys.
    #[inline(always)]
    fn dot_tiles<S: Isa, T: Load, const R: usize, const N: usize>(
        &self,
        simd: S,
        data: &[T],
        queries: &[f32],
        next: &Self,
        out: &mut [Row],
    ) {
        let len = self.width - self.width % S::LANES;
        let zeros = [simd.splat(0.0); N];
        for run in (0..self.count).step_by(RUN) {
            let mut ahead = run..run + RUN;
            for (index, out) in out.as_chunks_mut::<R>().0.iter_mut().enumerate() {
                let queries = Panel::new(queries, self.width).rows::<R>(index * R, usize::MAX, len);
                for first in (run..self.count.min(run + RUN)).step_by(N) {
                    if let Some(key) = ahead.next() {
                        next.prefetch::<T>(key);
                    }
                    let starts = &self.starts[first..][..N];
                    let keys = each!([&data[..0]; N], |i| &data[starts[i]..][..len]);
                    let mut tile = [zeros; R];
                    for vector in 0..len / S::LANES {
                        let lanes = vector * S::LANES..(vector + 1) * S::LANES;
                        let keys = each!(zeros, |i| T::load(simd, &keys[i][lanes.clone()]));
                        for r in 0..R {
                            let query = f32::load(simd, &queries[r][lanes.clone()]);
                            tile[r] = each!(zeros, |i| query.mul_add(keys[i], tile[r][i]));
                        }
                    }
                    for four in 0..R * N / 4 {
                        let cell = |i: usize| ((4 * four + i) / N, (4 * four + i) % N);
                        let vectors = each!([zeros[0]; 4], |i| tile[cell(i).0][cell(i).1]);
                        let sums = simd.sum_each(vectors);
                        for i in 0..4 {
                            out[cell(i).0][first..][..N][cell(i).1] += sums[i];
                        }
                    }
                }
            }
            for key in ahead {
                next.prefetch::<T>(key);
            }
        }
    }

    /// Adds the values, by each row's `weights`, to the packed `sums`, and meanwhile prefetches `next`.
    pub(crate) fn add_weighted(
        &self,
        level: Level,
        weights: &[Row],
        next: &Self,
        sums: &mut [f32],
    ) {
        typed!(Floats, self.data, |data| dispatch!(level, |simd| self
            .weighted(simd, data, weights, next, sums)));
    }

    #[inline(always)]
    fn weighted<S: Isa, T: Load>(
        &self,
        simd: S,
        data: &[T],
        weights: &[Row],
        next: &Self,
        sums: &mut [f32],
    ) {
        if S::TUNED && weights.len().is_multiple_of(ROWS) {
            self.weighted_tiles::<S, T, ROWS>(simd, data, weights, next, sums);
        } else {
            self.weighted_tiles::<S, T, 1>(simd, data, weights, next, sums);
        }
    }

    /// In register tiles of `R` rows and two vectors.
    #[inline(always)]
    fn weighted_tiles<S: Isa, T: Load, const R: usize>(
        &self,
        simd: S,
        data: &[T],
        weights: &[Row],
        next: &Self,
        sums: &mut [f32],
    ) {
        let width = self.width;
        let zeros = [simd.splat(0.0); 2];
        for first in (0..self.count).step_by(RUN) {
            let end = self.count.min(first + RUN).min(KEYS);
            let mut ahead = first..first + RUN;
            for (index, weights) in weights.as_chunks::<R>().0.iter().enumerate() {
                let mut sums = &mut sums[index * R * width..];
                let sums: [&mut [f32]; R] = std::array::from_fn(|_| take(&mut sums, width));
                let sums = sums.map(|sums| &mut sums[..width]);
                for_blocks!(simd, 0..width, 2, |block| {
                    if let Some(key) = ahead.next() {
                        next.prefetch::<T>(key);
                    }
                    let mut tile = [zeros; R];
                    #[expect(clippy::needless_range_loop, reason = "it indexes every row")]
                    for key in first..end {
                        let values = block.load(self.row(data, key));
                        for r in 0..R {
                            tile[r] =
                                each!(zeros, |v| values[v].mul_add(weights[r][key], tile[r][v]));
                        }
                    }
                    for r in 0..R {
                        let before = block.load(sums[r]);
                        let after = each!(zeros, |v| before[v] + tile[r][v]);
                        block.store(after, sums[r], Stores::Cached);
                    }
                });
            }
            for key in ahead {
                next.prefetch::<T>(key);
            }
        }
    }
}

/// One step of an online softmax, in which the `products` become weights. Each row has its greatest
/// score so far, the sum of its weights, and `width` of the `sums` of weighted values.
pub(crate) fn weigh(
    level: Level,
    scoring: Scoring,
    statistics: &mut [[f32; 2]],
    products: &mut [Row],
    sums: &mut [f32],
    width: usize,
) {
    const VECTORS: usize = 4;
    let products = products.as_flattened_mut();
    dispatch!(level, |simd| {
        let step = VECTORS * simd.lanes();
        for (row, [peak, total]) in statistics.iter_mut().enumerate() {
            let mut peaks = simd.splat(HIDDEN);
            for at in (row * KEYS..(row + 1) * KEYS).step_by(step) {
                let scores = scoring.scores::<_, VECTORS>(simd, products, at);
                store(simd, scores, &mut products[at..]);
                for &score in &scores {
                    peaks = greater(simd, peaks, score);
                }
            }
            let greatest = peaks.reduce_max();
            if greatest > *peak {
                if *total != 0.0 {
                    let factor = math::exp(*peak - greatest);
                    *total *= factor;
                    for sum in row_mut(sums, row, width) {
                        *sum *= factor;
                    }
                }
                *peak = greatest;
            }
            let mut added = simd.splat(0.0);
            for values in row_mut(products, row, KEYS).chunks_exact_mut(step) {
                let scores = load::<_, VECTORS>(simd, values);
                let weights = exp(simd, each!(scores, |v| scores[v] - *peak));
                store(simd, weights, values);
                added += (weights[0] + weights[1]) + (weights[2] + weights[3]);
            }
            *total += added.reduce_sum();
        }
    });
}
