//! Passes over rows: conversions, sums and dot products.

use fearless_simd::prelude::*;

use super::block::{Block, each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::Stores;
use crate::slices::{Floats, FloatsMut, typed};

/// A sum over a row. It moves from f32 lanes to f64 now and then, so that its error does not grow
/// with the row.
#[derive(Clone, Copy)]
pub(super) struct Sum<S: Isa> {
    lanes: [S::f32s; 2],
    settled: f64,
}

impl<S: Isa> Sum<S> {
    const SPAN: usize = 256 * S::LANES;

    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            lanes: [simd.splat(0.0); 2],
            settled: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn add_products<const N: usize>(
        &mut self,
        block: Block<S, N>,
        left: [S::f32s; N],
        right: [S::f32s; N],
    ) {
        if block.at.is_multiple_of(Self::SPAN) {
            *self = Self {
                settled: self.total(),
                ..Self::new(block.simd)
            };
        }
        for i in 0..N {
            self.lanes[i % 2] = left[i].mul_add(right[i], self.lanes[i % 2]);
        }
    }

    #[inline(always)]
    pub(super) fn total(self) -> f64 {
        self.settled + f64::from((self.lanes[0] + self.lanes[1]).reduce_sum())
    }
}

/// `out = x * weight`, where `out` is at least as long.
pub(crate) fn widen(level: Level, x: Floats, weight: Option<Floats>, out: &mut [f32]) {
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let weight = weight.map(|weight| weight.like(x));
        let out = &mut out[..x.len()];
        for_blocks!(simd, 0..x.len(), 2, |block| {
            let mut values = block.read(x);
            if let Some(weight) = weight {
                let weight = block.load(weight);
                values = each!(values, |i| values[i] * weight[i]);
            }
            block.store(values, out, Stores::Cached);
        });
    }));
}

/// [`widen`] for short rows of `x`, which lie `strides[0]` apart, and `strides[1]` apart in `out`.
pub(crate) fn widen_rows(
    level: Level,
    x: Floats,
    [rows, width]: [usize; 2],
    strides: [usize; 2],
    out: &mut [f32],
) {
    const ROWS_AHEAD: usize = 8;
    let ahead = ROWS_AHEAD.min(rows.saturating_sub(1)) * strides[0];
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        for row in 0..rows {
            let x = &x[row * strides[0]..][..width];
            let out = &mut out[row * strides[1]..][..width];
            for_blocks!(simd, 0..width, 2, |block| {
                block.prefetch(x, ahead);
                block.store(block.load(x), out, Stores::Cached);
            });
        }
    }));
}

/// `sums += weight * x`.
pub(crate) fn add_scaled(level: Level, weight: f32, x: Floats, sums: &mut [f32]) {
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let sums = &mut sums[..x.len()];
        for_blocks!(simd, 0..x.len(), 2, |block| {
            let x = block.read(x);
            let so_far = block.load(sums);
            let values = each!(x, |i| x[i].mul_add(weight, so_far[i]));
            block.store(values, sums, Stores::Cached);
        });
    }));
}

/// `out = earlier + Σ weight * row`, rounded once. The rows have the format of `out`.
pub(crate) fn weighted_sum(
    level: Level,
    stores: Stores,
    earlier: Option<&[f32]>,
    terms: &[(f32, Floats)],
    out: FloatsMut,
) {
    /// The rows lie anywhere, so what is prefetched past the end of one is wasted.
    const READ_AHEAD: usize = 256;
    typed!(FloatsMut, out, |out| dispatch!(level, |simd| {
        let mut rows = [(0.0, Floats::F32(&[]).like(out)); MOST_TERMS];
        for (row, &(weight, values)) in rows.iter_mut().zip(terms) {
            *row = (weight, &values.like(out)[..out.len()]);
        }
        let rows = &rows[..terms.len()];
        for_blocks!(simd, 0..out.len(), 4, |block| {
            let mut sums = match earlier {
                Some(earlier) => block.load(earlier),
                None => [simd.splat(0.0); 4],
            };
            for &(weight, row) in rows {
                block.prefetch(row, READ_AHEAD);
                let values = block.load(row);
                sums = each!(sums, |i| values[i].mul_add(weight, sums[i]));
            }
            block.store(sums, out, stores);
        });
    }));
}

/// The most that [`weighted_sum`] takes.
pub(crate) const MOST_TERMS: usize = 16;

/// The dot product of two rows of one format.
pub(crate) fn dot(level: Level, [left, right]: [Floats; 2]) -> f64 {
    typed!(Floats, left, |left| dispatch!(level, |simd| {
        let right = &right.like(left)[..left.len()];
        let mut sum = Sum::new(simd);
        for_blocks!(simd, 0..left.len(), 2, |block| {
            sum.add_products(block, block.load(left), block.read(right));
        });
        sum.total()
    }))
}

/// `out = (sums + before) * scale * factor + after`.
pub(crate) fn dequantize(
    level: Level,
    [sums, before]: [&[i32]; 2],
    [scale, after]: [&[f32]; 2],
    factor: f32,
    out: FloatsMut,
) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        [sums, before, scale, after]: [&[f32]; 4],
        factor: f32,
        out: &mut [T],
    ) {
        for_blocks!(simd, 0..out.len(), 2, |block| {
            let sums = block.load(sums);
            let before = block.load(before);
            let scale = block.load(scale);
            let after = block.load(after);
            let values = each!(sums, |i| {
                let sum = sums[i].bitcast::<S::i32s>() + before[i].bitcast::<S::i32s>();
                sum.to_float::<S::f32s>() * scale[i] * factor + after[i]
            });
            block.store(values, out, Stores::Cached);
        });
    }
    let rows = [
        bytemuck::cast_slice(sums),
        bytemuck::cast_slice(before),
        scale,
        after,
    ];
    typed!(FloatsMut, out, |out| dispatch!(level, |simd| run(
        simd, rows, factor, out
    )));
}
