//! RMSNorm and its gradient, a row at a time.

use fearless_simd::prelude::*;

use super::block::{each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::{Stores, for_stores};
use super::rows::Sum;
use crate::slices::{Floats, FloatsMut, typed};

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
                let last = (x, Some(addend), out);
                let next = (next, Some(residual));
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
        let dy = dy.like(x);
        let dx = dx.like(x);
        let mut sum = Sum::new(simd);
        for_blocks!(simd, 0..x.len(), 2, |block| {
            let dy = block.read(dy);
            let x = block.read(x);
            let so_far = block.load(dgamma);
            let shares = each!(x, |i| dy[i] * (x[i] * rstd));
            sum.add_products(block, shares, block.load(gamma));
            block.store(each!(x, |i| so_far[i] + shares[i]), dgamma, Stores::Cached);
        });
        let mean = (sum.total() / x.len() as f64) as f32;
        for_blocks!(simd, 0..x.len(), 2, |block| {
            block.prefetch(x, x.len());
            let dy = block.load(dy);
            let x = block.load(x);
            let gamma = block.load(gamma);
            let values = each!(x, |i| dy[i].mul_sub(gamma[i], x[i] * rstd * mean) * rstd);
            block.store(values, dx, stores);
        });
    }));
}
