//! Widening weights into the f32 panels of a product, in one pass.

use fearless_simd::prelude::*;

use super::dense::{Weights, with_weights};
use super::isa::{Isa, Load, MAX_LANES};
use super::level::{Level, dispatch};
use super::tile::Panel;

/// The sides of what is packed here are multiples of this.
pub(crate) const SQUARE: usize = MAX_LANES;

/// Fills the first `columns` of each row of `panel`. `weights` have a line every `stride`
/// elements: a row or, if `transposed`, a column.
pub(crate) fn pack<const WIDTH: usize>(
    level: Level,
    weights: Weights,
    stride: usize,
    transposed: bool,
    columns: usize,
    panel: &mut [[f32; WIDTH]],
) {
    with_weights!(weights, |weights| dispatch!(level, |simd| {
        let lines = Panel::new(weights, stride);
        if transposed {
            pack_columns(simd, lines, columns, panel);
        } else {
            pack_rows(simd, lines, columns, panel);
        }
    }));
}

#[inline(always)]
fn pack_rows<S: Isa, T: Load, const WIDTH: usize>(
    simd: S,
    rows: Panel<T>,
    columns: usize,
    panel: &mut [[f32; WIDTH]],
) {
    for (k, out) in panel.iter_mut().enumerate() {
        let row = &rows.data[k * rows.stride..][..columns];
        for (from, to) in row
            .chunks_exact(S::LANES)
            .zip(out.chunks_exact_mut(S::LANES))
        {
            T::load(simd, from).store_slice(to);
        }
    }
}

#[inline(always)]
fn pack_columns<S: Isa, T: Load, const WIDTH: usize>(
    simd: S,
    lines: Panel<T>,
    columns: usize,
    panel: &mut [[f32; WIDTH]],
) {
    for column in (0..columns).step_by(S::LANES) {
        for (index, rows) in panel.chunks_exact_mut(S::LANES).enumerate() {
            let mut square = [simd.splat(0.0); MAX_LANES];
            for (i, vector) in square[..S::LANES].iter_mut().enumerate() {
                let start = (column + i) * lines.stride + index * S::LANES;
                *vector = T::load(simd, &lines.data[start..][..S::LANES]);
            }
            let square = transpose(square);
            for i in 0..S::LANES {
                square[i].store_slice(&mut rows[i][column..][..S::LANES]);
            }
        }
    }
}

/// Transposes as many vectors as each has lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd, V: SimdBase<S>>(mut square: [V; MAX_LANES]) -> [V; MAX_LANES] {
    // Each perfect shuffle of the rows moves one bit of the index across.
    for _ in 0..V::LEN.ilog2() {
        let before = square;
        for i in 0..V::LEN / 2 {
            (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + V::LEN / 2]);
        }
    }
    square
}
