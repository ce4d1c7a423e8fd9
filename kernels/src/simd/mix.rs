//! The small dense products of the mHC family.
//!
//! Each result has an accumulator of its own and a fixed order of summation, so it is the same
//! in a tile of any shape.

use fearless_simd::prelude::*;

use super::block::{each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::{Stores, for_stores};
use super::tile::{MultiplyAdd, Panel, Product, Sums};
use crate::cpu::spans;
use crate::error::Result;
use crate::scratch::try_collect;
use crate::slices::{Floats, FloatsMut, row, take, typed};

/// `out[j] = Σ_i weights[i, j] * inputs[i]`, where the inputs are `rows` and then `extra`.
pub(crate) struct Combination<'a> {
    pub(crate) width: usize,
    pub(crate) rows: Floats<'a>,
    pub(crate) extra: Option<Floats<'a>>,
    pub(crate) weights: &'a [f32],
}

impl Combination<'_> {
    pub(crate) fn run(&self, level: Level, stores: Stores, out: FloatsMut) -> Result {
        if self.width == 0 {
            return Ok(());
        }
        typed!(FloatsMut, out, |out| dispatch!(level, |simd| {
            // With four streams, as models have, the weights stay in registers.
            match (
                self.rows.len() / self.width,
                self.extra,
                out.len() / self.width,
            ) {
                (4, Some(_), 4) => self.fixed::<_, _, 5, 4>(simd, stores, out),
                (4, None, 4) => self.fixed::<_, _, 4, 4>(simd, stores, out),
                (4, None, 1) => self.fixed::<_, _, 4, 1>(simd, stores, out),
                _ => self.general(simd, stores, out)?,
            }
            Ok(())
        }))
    }

    #[inline(always)]
    fn input<T: Element>(&self, index: usize) -> &[T] {
        match self.extra {
            Some(extra) if index * self.width == self.rows.len() => {
                row(extra.like(&[]), 0, self.width)
            }
            _ => row(self.rows.like(&[]), index, self.width),
        }
    }

    #[inline(always)]
    fn fixed<S: Isa, T: Element, const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        simd: S,
        stores: Stores,
        mut out: &mut [T],
    ) {
        let width = self.width;
        let zero = simd.splat(0.0);
        let inputs: [&[T]; INPUTS] = each!([&[][..]; INPUTS], |i| &self.input(i)[..width]);
        let weights = each!([[0.0; OUTPUTS]; INPUTS], |i| each!([0.0; OUTPUTS], |j| {
            self.weights[i * OUTPUTS + j]
        }));
        let outputs: [&mut [T]; OUTPUTS] = std::array::from_fn(|_| take(&mut out, width));
        let outputs = &mut outputs.map(|out| &mut out[..width]);
        for_stores!(
            simd,
            stores,
            for_blocks!(simd, 0..width, 2, |block| {
                let mut sums = [[zero; 2]; OUTPUTS];
                for i in 0..INPUTS {
                    let next = if i < 4 { 4 * width } else { width };
                    let values = block.read_among(inputs[i], next, stores);
                    sums = each!(sums, |j| each!(values, |v| values[v]
                        .mul_add(weights[i][j], sums[j][v])));
                }
                for (&sums, out) in sums.iter().zip(&mut *outputs) {
                    block.store(sums, out, stores);
                }
            })
        );
    }

    #[inline(always)]
    fn general<S: Isa, T: Element>(&self, simd: S, stores: Stores, out: &mut [T]) -> Result {
        let outputs = out.len() / self.width;
        let inputs = 0..self.weights.len() / outputs;
        let inputs: Vec<&[T]> = try_collect(inputs.map(|i| self.input(i)))?;
        for (j, out) in out.chunks_exact_mut(self.width).enumerate() {
            for_blocks!(simd, 0..self.width, 4, |block| {
                let mut sums = [simd.splat(0.0); 4];
                for (i, input) in inputs.iter().enumerate() {
                    let values = block.read(input);
                    let weight = self.weights[i * outputs + j];
                    sums = each!(sums, |v| values[v].mul_add(weight, sums[v]));
                }
                block.store(sums, out, stores);
            });
        }
        Ok(())
    }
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

/// The arithmetic of f32.
#[derive(Clone, Copy)]
pub(super) struct Fused<S>(pub(super) S);

impl<S: Isa> MultiplyAdd<S::f32s> for Fused<S> {
    #[inline(always)]
    fn multiply_add(self, sums: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
        left.mul_add(right, sums)
    }
}

/// Runs an f32 product.
pub(crate) fn multiply(level: Level, product: Product<f32>, sums: Sums<f32>) {
    dispatch!(level, |simd| product.run(simd, Fused(simd), sums));
}

/// `out = sums + Σ factor * row`, rounded once.
pub(crate) fn add_terms(
    level: Level,
    stores: Stores,
    sums: &[f32],
    [(a, first), (b, second)]: [(f32, Floats); 2],
    out: FloatsMut,
) {
    typed!(FloatsMut, out, |out| dispatch!(level, |simd| {
        let len = out.len();
        let sums = &sums[..len];
        let first = &first.like(out)[..len];
        let second = &second.like(out)[..len];
        for_blocks!(simd, 0..len, 4, |block| {
            let sums = block.load(sums);
            let first = block.load(first);
            let second = block.load(second);
            let values = each!(sums, |i| second[i].mul_add(b, first[i].mul_add(a, sums[i])));
            block.store(values, out, stores);
        });
    }));
}
