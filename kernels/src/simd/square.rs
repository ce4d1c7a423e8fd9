//! Sinkhorn steps on 4 × 4 matrices, whose rows each fill a vector of f64.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::block::each;
use super::level::{Level, dispatch};

type Matrix<S> = [f64x4<S>; 4];

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[f64; 16]) -> Matrix<S> {
    each!([f64x4::splat(simd, 0.0); 4], |i| f64x4::from_slice(
        simd,
        &cells[4 * i..][..4]
    ))
}

#[inline(always)]
fn store<S: Simd>(rows: Matrix<S>, cells: &mut [f64; 16]) {
    *cells = bytemuck::cast(each!([[0.0; 4]; 4], |i| rows[i].to_array()));
}

#[inline(always)]
fn line_sums<S: Simd>(by_column: bool, [a, b, c, d]: Matrix<S>) -> f64x4<S> {
    if by_column {
        return (a + b) + (c + d);
    }
    let upper = a.deinterleave(b);
    let lower = c.deinterleave(d);
    let (left, right) = (upper.0 + upper.1).deinterleave(lower.0 + lower.1);
    left + right
}

/// The matrix in which each cell has the value of its line.
#[inline(always)]
fn spread<S: Simd>(simd: S, by_column: bool, lines: f64x4<S>) -> Matrix<S> {
    each!([lines; 4], |i| if by_column {
        lines
    } else {
        f64x4::splat(simd, lines[i])
    })
}

/// Divides each line by its sum plus `eps`, which goes to `sums`.
pub(crate) fn normalize(
    level: Level,
    by_column: bool,
    eps: f64,
    matrices: &mut [f64],
    sums: &mut [f64],
) {
    dispatch!(level, |simd| {
        for (cells, sums) in matrices
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(sums.as_chunks_mut().0)
        {
            let rows = load(simd, cells);
            let totals = line_sums(by_column, rows) + eps;
            let inverses = spread(simd, by_column, f64x4::splat(simd, 1.0) / totals);
            store(each!(rows, |i| rows[i] * inverses[i]), cells);
            *sums = totals.to_array();
        }
    });
}
