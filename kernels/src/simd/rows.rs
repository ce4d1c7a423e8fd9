//! Passes over one row: conversions, and RMSNorm with its gradient.

use fearless_simd::prelude::*;

use super::block::{Block, each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::{Stores, for_stores};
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

/// A row whose mean square is wanted: `x`, or `x + addend`, which then goes to `sum`.
pub(crate) struct Measuring<'a> {
    pub(crate) x: Floats<'a>,
    pub(crate) residual: Option<(Floats<'a>, FloatsMut<'a>)>,
}

/// A row that was measured: `y = (x + addend) * rstd * gamma`.
pub(crate) struct Normalizing<'a> {
    pub(crate) x: Floats<'a>,
    pub(crate) addend: Option<Floats<'a>>,
    pub(crate) rstd: f32,
    pub(crate) y: FloatsMut<'a>,
}

/// Normalises one row from the cache while the next comes from memory. Returns the sum of squares
/// of `next`.
pub(crate) fn norm_step(
    level: Level,
    stores: Stores,
    gamma: &[f32],
    last: Option<Normalizing>,
    next: Option<Measuring>,
) -> f64 {
    let Some(format) = next
        .as_ref()
        .map(|row| row.x)
        .or(last.as_ref().map(|row| row.x))
    else {
        return 0.0;
    };
    // With one length for all rows, the loop checks no bounds.
    let len = gamma.len();
    typed!(Floats, format, |format| dispatch!(level, |simd| {
        let last = last.map(|row| {
            (
                &row.x.like(format)[..len],
                row.addend.map(|addend| &addend.like(format)[..len]),
                (row.rstd, &mut row.y.like(format)[..len]),
            )
        });
        let next = next.map(|row| {
            let residual = row
                .residual
                .map(|(addend, sum)| (&addend.like(format)[..len], &mut sum.like(format)[..len]));
            (&row.x.like(format)[..len], residual)
        });
        // All steps but the first and the last get a loop that need not ask what it has.
        match (last, next) {
            (Some((x, None, out)), Some((next, None))) => for_stores!(
                simd,
                stores,
                norm_rows(
                    simd,
                    stores,
                    gamma,
                    Some((x, None, out)),
                    Some((next, None))
                )
            ),
            (Some((x, Some(addend), out)), Some((next, Some(residual)))) => {
                let (last, next) = ((x, Some(addend), out), (next, Some(residual)));
                for_stores!(
                    simd,
                    stores,
                    norm_rows(simd, stores, gamma, Some(last), Some(next))
                )
            }
            (last, next) => norm_rows(simd, stores, gamma, last, next),
        }
    }))
}

/// A [`Normalizing`] in one format: `x`, the addend, `rstd` and `y`.
type Last<'a, T> = (&'a [T], Option<&'a [T]>, (f32, &'a mut [T]));

/// A [`Measuring`] in one format.
type Next<'a, T> = (&'a [T], Option<(&'a [T], &'a mut [T])>);

#[inline(always)]
fn norm_rows<S: Isa, T: Element>(
    simd: S,
    stores: Stores,
    gamma: &[f32],
    mut last: Option<Last<T>>,
    mut next: Option<Next<T>>,
) -> f64 {
    let mut squares = Sum::new(simd);
    for_blocks!(simd, 0..gamma.len(), 4, |block| {
        if let Some((x, residual)) = &mut next {
            let mut values = block.read(x);
            if let Some((addend, sum)) = residual {
                let addend = block.read(addend);
                values = each!(values, |i| values[i] + addend[i]);
                block.store(values, sum, stores);
            }
            squares.add_products(block, values, values);
        }
        if let Some((x, addend, (rstd, y))) = &mut last {
            let mut values = block.load(x);
            if let Some(addend) = addend {
                let addend = block.load(addend);
                values = each!(values, |i| values[i] + addend[i]);
            }
            let gamma = block.load(gamma);
            block.store(each!(values, |i| values[i] * *rstd * gamma[i]), y, stores);
        }
    });
    squares.total()
}

/// `out = x * weight`, where `out` is at least as long.
pub(crate) fn widen(level: Level, x: Floats, weight: Option<Floats>, out: &mut [f32]) {
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let (weight, out) = (weight.map(|weight| weight.like(x)), &mut out[..x.len()]);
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

/// `sums += weight * x`.
pub(crate) fn add_scaled(level: Level, weight: f32, x: Floats, sums: &mut [f32]) {
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let sums = &mut sums[..x.len()];
        for_blocks!(simd, 0..x.len(), 2, |block| {
            let (x, so_far) = (block.read(x), block.load(sums));
            let values = each!(x, |i| x[i].mul_add(weight, so_far[i]));
            block.store(values, sums, Stores::Cached);
        });
    }));
}

/// The dot product of two rows of one format.
pub(crate) fn dot(level: Level, [left, right]: [Floats; 2]) -> f64 {
    typed!(Floats, left, |left| dispatch!(level, |simd| {
        let (right, mut sum) = (&right.like(left)[..left.len()], Sum::new(simd));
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
            let (sums, before) = (block.load(sums), block.load(before));
            let (scale, after) = (block.load(scale), block.load(after));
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

/// One row of the RMSNorm backward: writes `dx` and adds the row's share to `dgamma`.
pub(crate) fn norm_gradient(
    level: Level,
    stores: Stores,
    [dy, x]: [Floats; 2],
    rstd: f32,
    gamma: &[f32],
    dx: FloatsMut,
    dgamma: &mut [f32],
) {
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let (dy, dx, mut sum) = (dy.like(x), dx.like(x), Sum::new(simd));
        for_blocks!(simd, 0..x.len(), 2, |block| {
            let (dy, x, so_far) = (block.read(dy), block.read(x), block.load(dgamma));
            let shares = each!(x, |i| dy[i] * (x[i] * rstd));
            sum.add_products(block, shares, block.load(gamma));
            block.store(each!(x, |i| so_far[i] + shares[i]), dgamma, Stores::Cached);
        });
        let mean = (sum.total() / x.len() as f64) as f32;
        for_blocks!(simd, 0..x.len(), 2, |block| {
            block.prefetch(x, x.len());
            let (dy, x, gamma) = (block.load(dy), block.load(x), block.load(gamma));
            let values = each!(x, |i| dy[i].mul_sub(gamma[i], x[i] * rstd * mean) * rstd);
            block.store(values, dx, stores);
        });
    }));
}
