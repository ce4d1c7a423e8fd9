//! The small dense products of the mHC family.
//!
//! Each result has an accumulator of its own and a fixed order of summation, so it is the same
//! in a tile of any shape.

use fearless_simd::prelude::*;

use super::block::{each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::Stores;
use super::tile::{Panel, Product, Sink, add_pair};
use crate::cpu::spans;
use crate::slices::{Floats, FloatsMut, row, row_mut, typed};

/// `out[j] = Σ_i weights[i, j] * inputs[i]`, where the inputs are `rows` and then `extra`.
///
/// The token after this one is prefetched.
pub(crate) struct Combination<'a> {
    pub(crate) width: usize,
    pub(crate) rows: Floats<'a>,
    pub(crate) extra: Option<Floats<'a>>,
    pub(crate) weights: &'a [f32],
}

impl Combination<'_> {
    pub(crate) fn run(&self, level: Level, stores: Stores, out: FloatsMut) {
        if self.width == 0 {
            return;
        }
        typed!(FloatsMut, out, |out| dispatch!(level, |simd| {
            let (width, outputs) = (self.width, out.len() / self.width);
            let count = self.rows.len() / width;
            // With four streams, as models have, the loops over them unroll.
            match (count, outputs) {
                (4, 4) => self.group::<_, _, 4>(simd, stores, 4, Panel::new(self.weights, 4), out),
                (4, 1) => self.group::<_, _, 1>(simd, stores, 4, Panel::new(self.weights, 1), out),
                _ => {
                    for (j, out) in out.chunks_exact_mut(width).enumerate() {
                        let weights = Panel::new(&self.weights[j..], outputs);
                        self.group::<_, _, 1>(simd, stores, count, weights, out);
                    }
                }
            }
        }));
    }

    #[inline(always)]
    fn group<S: Isa, T: Element, const N: usize>(
        &self,
        simd: S,
        stores: Stores,
        count: usize,
        weights: Panel<f32>,
        out: &mut [T],
    ) {
        let (width, rows) = (self.width, self.rows.like(out));
        let extra = self.extra.map(|extra| extra.like(out));
        for_blocks!(simd, 0..width, 2, |block| {
            let mut sums = [[simd.splat(0.0); 2]; N];
            // In the order of memory, which is how the hardware prefetches best.
            for i in 0..count {
                let next = Block {
                    at: block.at * count + 2 * i * S::LANES,
                    ..block
                };
                next.prefetch(rows, rows.len());
                add_scaled(&mut sums, block.load(row(rows, i, width)), &weights, i);
            }
            if let Some(extra) = extra {
                add_scaled(&mut sums, block.read(extra), &weights, count);
            }
            let mut j = 0;
            while j < N {
                block.store(sums[j], row_mut(out, j, width), stores);
                j += 1;
            }
        });
    }
}

#[inline(always)]
fn add_scaled<S: Isa, V: SimdFloat<S, Element = f32>, const N: usize>(
    sums: &mut [[V; 2]; N],
    values: [V; 2],
    weights: &Panel<f32>,
    input: usize,
) {
    let [weights] = weights.rows(input, input, N);
    *sums = each!(*sums, |j| each!(values, |v| values[v]
        .mul_add(weights[j], sums[j][v])));
}

/// A dot product with compensated summation. Its terms may cancel, and a gradient that is built
/// on a small result would magnify an ordinary sum's error.
#[derive(Clone, Copy)]
struct Dot<S: Isa> {
    sums: S::f32s,
    excess: S::f32s,
}

impl<S: Isa> Dot<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self {
            sums: simd.splat(0.0),
            excess: simd.splat(0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, left: [S::f32s; 4], right: [S::f32s; 4]) {
        let first = left[0].mul_add(right[0], left[1].mul_sub(right[1], self.excess));
        let terms = first + left[2].mul_add(right[2], left[3] * right[3]);
        let sums = self.sums + terms;
        // An infinite sum has no excess, rather than NaN.
        let excess = sums - self.sums - terms;
        self.excess = excess
            .simd_eq(excess)
            .select(excess, sums.token().splat(0.0));
        self.sums = sums;
    }

    #[inline(always)]
    fn total(self) -> f32 {
        let lanes = self.sums.as_slice().iter().zip(self.excess.as_slice());
        lanes
            .map(|(&sum, &excess)| f64::from(sum) - f64::from(excess))
            .sum::<f64>() as f32
    }
}

/// `out[j] = row · others[j]`.
pub(crate) fn dots(level: Level, row: Floats, others: Floats, out: &mut [f32]) {
    typed!(Floats, row, |row| dispatch!(level, |simd| {
        let others = Panel::new(others.like(row), row.len());
        for group in spans(out.len(), 4) {
            let others = others.rows::<4>(group.start, group.end - 1, row.len());
            let mut dots = [Dot::zero(simd); 4];
            for_blocks!(simd, 0..row.len(), 4, |block| {
                let values = block.read(row);
                dots[0].add(values, block.read(others[0]));
                dots[1].add(values, block.read(others[1]));
                dots[2].add(values, block.read(others[2]));
                dots[3].add(values, block.read(others[3]));
            });
            let totals = each!([0.0; 4], |j| dots[j].total());
            out[group.clone()].copy_from_slice(&totals[..group.len()]);
        }
    }));
}

/// `sums += product`, where `sums` has the stride of the right factor.
pub(crate) fn accumulate(level: Level, product: Product<f32>, sums: &mut [f32]) {
    struct Adding<'a, S>(S, &'a mut [f32], usize);

    impl<S: Isa> Sink<S::f32s> for Adding<'_, S> {
        #[inline(always)]
        fn multiply_add(&self, sums: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
            left.mul_add(right, sums)
        }

        #[inline(always)]
        fn finish(&mut self, row: usize, column: usize, pair: [S::f32s; 2]) {
            let Self(simd, sums, stride) = self;
            add_pair(*simd, pair, &mut sums[row * *stride + column..]);
        }
    }
    let stride = product.right.stride;
    dispatch!(level, |simd| product
        .run(simd, &mut Adding(simd, sums, stride)));
}

/// A matrix with a factor for each row.
pub(crate) struct Term<'a> {
    pub(crate) factors: &'a [f32],
    pub(crate) rows: Floats<'a>,
    pub(crate) stride: usize,
}

/// `out = product + Σ terms`, rounded once. `out` has the stride of the first term.
pub(crate) fn product_plus(
    level: Level,
    stores: Stores,
    product: Product<f32>,
    terms: [Term; 2],
    out: FloatsMut,
) {
    struct Rounding<'a, S, T> {
        simd: S,
        stores: Stores,
        columns: usize,
        terms: [(&'a [f32], Panel<'a, T>); 2],
        out: &'a mut [T],
    }

    impl<S: Isa, T: Element> Sink<S::f32s> for Rounding<'_, S, T> {
        #[inline(always)]
        fn multiply_add(&self, sums: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
            left.mul_add(right, sums)
        }

        #[inline(always)]
        fn finish(&mut self, row: usize, column: usize, sums: [S::f32s; 2]) {
            let end = self.columns.min(column + 2 * S::LANES);
            let [(first_factors, first), (second_factors, second)] = self.terms;
            let ([a], [b]) = (first.rows(row, row, end), second.rows(row, row, end));
            let out = &mut self.out[row * first.stride..][..end];
            for_blocks!(self.simd, column.min(end)..end, 2, |block| {
                let (a, b) = (block.load(a), block.load(b));
                let sums = each!(sums, |i| a[i].mul_add(first_factors[row], sums[i]));
                let sums = each!(sums, |i| b[i].mul_add(second_factors[row], sums[i]));
                block.store(sums, out, self.stores);
            });
        }
    }
    let columns = product.sizes[2];
    typed!(FloatsMut, out, |out| {
        let terms = terms.map(|term| (term.factors, Panel::new(term.rows.like(out), term.stride)));
        dispatch!(level, |simd| product.run(
            simd,
            &mut Rounding {
                simd,
                stores,
                columns,
                terms,
                out
            }
        ))
    });
}
