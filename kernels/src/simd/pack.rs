//! Widening weights into the f32 panels of a product, in one pass.

use fearless_simd::prelude::*;

use super::dense::{Weights, with_weights};
use super::isa::{Isa, Load, MAX_LANES};
use super::level::{Level, dispatch};
use super::tile::Panel;

/// The sides of what is packed here are multiples of this.
pub(crate) const SQUARE: usize = MAX_LANES;

/// Fills the first `columns` of each row of `panel`, which has `width`. `weights` have a line every
/// `stride` elements: a row or, if `transposed`, a column.
pub(crate) fn pack(
    level: Level,
    weights: Weights,
    stride: usize,
    transposed: bool,
    [columns, width]: [usize; 2],
    panel: &mut [f32],
) {
    with_weights!(weights, |weights| dispatch!(level, |simd| {
        let lines = Panel::new(weights, stride);
        if transposed {
            pack_columns(simd, lines, [columns, width], panel);
        } else {
            pack_rows(simd, lines, [columns, width], panel);
        }
    }));
}

#[inline(always)]
fn pack_rows<S: Isa, T: Load>(
    simd: S,
    rows: Panel<T>,
    [columns, width]: [usize; 2],
    panel: &mut [f32],
) {
    for (k, out) in panel.chunks_exact_mut(width).enumerate() {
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
fn pack_columns<S: Isa, T: Load>(
    simd: S,
    lines: Panel<T>,
    [columns, width]: [usize; 2],
    panel: &mut [f32],
) {
    for column in (0..columns).step_by(S::LANES) {
        for (index, rows) in panel.chunks_exact_mut(S::LANES * width).enumerate() {
            let mut square = [simd.splat(0.0); MAX_LANES];
            for (i, vector) in square[..S::LANES].iter_mut().enumerate() {
                let start = (column + i) * lines.stride + index * S::LANES;
                *vector = T::load(simd, &lines.data[start..][..S::LANES]);
            }
            let square = transpose(square);
            for i in 0..S::LANES {
                square[i].store_slice(&mut rows[i * width + column..][..S::LANES]);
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
