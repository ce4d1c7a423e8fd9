//! The inner loops of a matrix product of floats. Each adds to `sums`.

use fearless_simd::prelude::*;

use super::block::{each, for_blocks};
use super::isa::{Isa, Load};
use super::level::{Level, dispatch};
use super::memory::Stores;
use super::tile::{MultiplyAdd, Panel, Product, Sums, streams};
use crate::slices::{Floats, row_mut};

pub(crate) fn multiply_f64(level: Level, product: Product<f64>, sums: &mut [f64]) {
    #[derive(Clone, Copy)]
    struct Fused<S>(S);

    impl<S: Isa> MultiplyAdd<S::f64s> for Fused<S> {
        #[inline(always)]
        fn multiply_add(self, sums: S::f64s, left: S::f64s, right: S::f64s) -> S::f64s {
            left.mul_add(right, sums)
        }
    }
    dispatch!(level, |simd| product.run(
        simd,
        Fused(simd),
        Sums::Increase(sums)
    ));
}

/// A product whose factors have two bf16 values, neighbours along the depth, in the place of each
/// f32. It takes subnormals as zero.
pub(crate) type PairProduct = Box<dyn Fn(Product<f32>, &mut [f32]) + Sync>;

/// `None` unless `level` has an instruction for it.
pub(crate) fn pair_product(level: Level) -> Option<PairProduct> {
    match level.0 {
        #[cfg(target_arch = "x86_64")]
        super::level::Token::Avx512(simd) => {
            let dot = super::x86::Bf16Dot::detect(simd)?;
            Some(Box::new(move |product, sums| {
                dot.0.vectorize(
                    #[inline(always)]
                    move || product.run(dot.0, dot, Sums::Increase(sums)),
                );
            }))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Weights<'a> {
    Floats(Floats<'a>),
    Int8(&'a [i8]),
}

/// Evaluates `$body` with `$slice` bound to the typed slice inside `$weights`.
macro_rules! with_weights {
    ($weights:expr, |$slice:ident| $body:expr) => {
        match $weights {
            Weights::Floats($crate::Floats::F16($slice)) => $body,
            Weights::Floats($crate::Floats::BF16($slice)) => $body,
            Weights::Floats($crate::Floats::F32($slice)) => $body,
            Weights::Int8($slice) => $body,
        }
    };
}
pub(super) use with_weights;

/// A few packed rows times weights, which are read once and where they lie.
pub(crate) struct FewRows<'a> {
    /// `[rows, depth, columns]`.
    pub(crate) sizes: [usize; 3],
    pub(crate) left: &'a [f32],
    pub(crate) weights: Weights<'a>,
    /// The distance between the weights' contiguous lines.
    pub(crate) stride: usize,
    /// Added to int8 weights: one for each column, or none.
    pub(crate) offsets: &'a [f32],
}

/// Lines of weights that are read side by side.
const STREAMS: usize = 4;

impl FewRows<'_> {
    /// For weights that are contiguous along the columns.
    pub(crate) fn add_rows(&self, level: Level, sums: &mut [f32]) {
        match self.weights {
            Weights::Int8(weights) if !self.offsets.is_empty() => {
                dispatch!(level, |simd| self.rows::<_, _, true>(simd, weights, sums));
            }
            weights => with_weights!(weights, |weights| dispatch!(level, |simd| {
                self.rows::<_, _, false>(simd, weights, sums);
            })),
        }
    }

    #[inline(always)]
    fn rows<S: Isa, T: Load, const OFFSETS: bool>(&self, simd: S, weights: &[T], sums: &mut [f32]) {
        let weights = Panel::new(weights, self.stride);
        let depth = self.sizes[1];
        let whole = depth - depth % STREAMS;
        for steps in streams::<STREAMS>(whole) {
            self.add_lines::<S, T, OFFSETS, STREAMS>(simd, weights, steps, sums);
        }
        for step in whole..depth {
            self.add_lines::<S, T, OFFSETS, 1>(simd, weights, [step], sums);
        }
    }

    #[inline(always)]
    fn add_lines<S: Isa, T: Load, const OFFSETS: bool, const N: usize>(
        &self,
        simd: S,
        weights: Panel<T>,
        steps: [usize; N],
        sums: &mut [f32],
    ) {
        let [rows, depth, columns] = self.sizes;
        let lines = weights.select(steps, usize::MAX, columns);
        // Later rows find the lines in the first-level cache.
        for row in 0..rows {
            let factors = each!([0.0; N], |i| self.left[row * depth + steps[i]]);
            let sums = row_mut(sums, row, columns);
            for_blocks!(simd, 0..columns, 2, |block| {
                let mut totals = block.load(sums);
                let offsets = if OFFSETS {
                    Some(block.load(&self.offsets[..columns]))
                } else {
                    None
                };
                for i in 0..N {
                    block.prefetch(lines[i], self.stride);
                    let mut weights = block.load(lines[i]);
                    if let Some(offsets) = offsets {
                        weights = each!(weights, |v| weights[v] + offsets[v]);
                    }
                    totals = each!(totals, |v| weights[v].mul_add(factors[i], totals[v]));
                }
                block.store(totals, sums, Stores::Cached);
            });
        }
    }

    /// For weights that are contiguous along the depth.
    pub(crate) fn add_dots(&self, level: Level, sums: &mut [f32]) {
        match self.weights {
            Weights::Int8(weights) if !self.offsets.is_empty() => {
                dispatch!(level, |simd| self.dots::<_, _, true>(simd, weights, sums));
            }
            weights => with_weights!(weights, |weights| dispatch!(level, |simd| {
                self.dots::<_, _, false>(simd, weights, sums);
            })),
        }
    }

    #[inline(always)]
    fn dots<S: Isa, T: Load, const OFFSETS: bool>(&self, simd: S, weights: &[T], sums: &mut [f32]) {
        let weights = Panel::new(weights, self.stride);
        let [rows, _, columns] = self.sizes;
        for columns in streams(columns) {
            let mut row = 0;
            while row < rows {
                row += match rows - row {
                    4.. if S::MANY_REGISTERS => {
                        self.tile::<S, T, OFFSETS, 4>(simd, weights, row, columns, sums)
                    }
                    2.. if S::TUNED => {
                        self.tile::<S, T, OFFSETS, 2>(simd, weights, row, columns, sums)
                    }
                    _ => self.tile::<S, T, OFFSETS, 1>(simd, weights, row, columns, sums),
                };
            }
        }
    }

    /// Returns `ROWS`.
    #[inline(always)]
    fn tile<S: Isa, T: Load, const OFFSETS: bool, const ROWS: usize>(
        &self,
        simd: S,
        weights: Panel<T>,
        row: usize,
        columns: [usize; STREAMS],
        sums: &mut [f32],
    ) -> usize {
        let [_, depth, width] = self.sizes;
        let left = Panel::new(self.left, depth).rows::<ROWS>(row, usize::MAX, depth);
        let lines = weights.select(columns, width - 1, depth);
        let zeros = [simd.splat(0.0); STREAMS];
        let mut tile = [zeros; ROWS];
        let mut offsets = zeros;
        if OFFSETS {
            let within = columns.map(|column| column.min(width - 1));
            offsets = each!(zeros, |i| simd.splat(self.offsets[within[i]]));
        }
        for_blocks!(simd, 0..depth, 1, |block| {
            let mut weights = each!(zeros, |i| block.load(lines[i])[0]);
            if OFFSETS {
                weights = each!(weights, |i| weights[i] + offsets[i]);
            }
            for r in 0..ROWS {
                let [factor] = block.load(left[r]);
                tile[r] = each!(zeros, |i| factor.mul_add(weights[i], tile[r][i]));
            }
        });
        for (r, lanes) in tile.iter().enumerate() {
            let sums = row_mut(sums, row + r, width);
            for i in 0..STREAMS {
                if let Some(sum) = sums.get_mut(columns[i]) {
                    *sum += lanes[i].reduce_sum();
                }
            }
        }
        ROWS
    }
}
