//! The register tile of a matrix product, shared by f32 and int8.

use fearless_simd::prelude::*;

use super::isa::Isa;

/// The rows of a row-major matrix, which may be part of a wider one.
#[derive(Clone, Copy)]
pub(super) struct Panel<'a, T> {
    pub(super) data: &'a [T],
    pub(super) stride: usize,
}

impl<'a, T> Panel<'a, T> {
    /// The first `len` elements of `N` rows, from row `first` on.
    #[inline(always)]
    pub(super) fn rows<const N: usize>(self, first: usize, len: usize) -> [&'a [T]; N] {
        let mut rows: [&[T]; N] = [&[]; N];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = &self.data[(first + i) * self.stride..][..len];
        }
        rows
    }
}

/// `sums[r, c] += Σ_k left[r, k] * right[k, c]`, in the order of `k`, for `rows` rows.
///
/// `sums` and `right` have the same stride, with room for `columns` rounded up to two vectors.
#[inline(always)]
pub(super) fn accumulate<S: Isa, V: SimdBase<S>, const TILE_ROWS: usize>(
    simd: S,
    [rows, depth, columns]: [usize; 3],
    left: Panel<V::Element>,
    right: Panel<V::Element>,
    sums: &mut [V::Element],
    multiply_add: impl Fn(V, V, V) -> V + Copy,
) {
    for column in (0..columns).step_by(2 * V::LEN) {
        let right = Panel {
            data: &right.data[column..],
            ..right
        };
        let mut row = 0;
        while row < rows {
            let sums = &mut sums[row * right.stride + column..];
            if row + TILE_ROWS <= rows {
                tile::<S, V, TILE_ROWS>(simd, left.rows(row, depth), right, sums, multiply_add);
                row += TILE_ROWS;
            } else {
                tile::<S, V, 1>(simd, left.rows(row, depth), right, sums, multiply_add);
                row += 1;
            }
        }
    }
}

#[inline(always)]
fn tile<S: Isa, V: SimdBase<S>, const ROWS: usize>(
    simd: S,
    left: [&[V::Element]; ROWS],
    right: Panel<V::Element>,
    sums: &mut [V::Element],
    multiply_add: impl Fn(V, V, V) -> V,
) {
    let mut tile = [[V::splat(simd, Default::default()); 2]; ROWS];
    for k in 0..left[0].len() {
        let pair = &right.data[k * right.stride..][..2 * V::LEN];
        let pair = [
            V::from_slice(simd, &pair[..V::LEN]),
            V::from_slice(simd, &pair[V::LEN..]),
        ];
        for r in 0..ROWS {
            let factor = V::splat(simd, left[r][k]);
            tile[r] = [
                multiply_add(tile[r][0], factor, pair[0]),
                multiply_add(tile[r][1], factor, pair[1]),
            ];
        }
    }
    for (r, pair) in tile.into_iter().enumerate() {
        let (first, second) = sums[r * right.stride..][..2 * V::LEN].split_at_mut(V::LEN);
        (V::from_slice(simd, first) + pair[0]).store_slice(first);
        (V::from_slice(simd, second) + pair[1]).store_slice(second);
    }
}
