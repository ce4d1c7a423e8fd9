//! The register tile of a matrix product, shared by f32 and int8.

use fearless_simd::prelude::*;

use super::block::each;
use super::isa::Isa;
use super::level::{Level, dispatch};
use super::memory::Lookahead;

/// The rows of a row-major matrix, which may be part of a wider one.
#[derive(Clone, Copy)]
pub(crate) struct Panel<'a, T> {
    pub(crate) data: &'a [T],
    pub(crate) stride: usize,
}

impl<'a, T> Panel<'a, T> {
    #[inline(always)]
    pub(crate) fn new(data: &'a [T], stride: usize) -> Self {
        Self { data, stride }
    }

    /// The first `len` elements of each of `rows`. Row `last` stands in for later ones.
    #[inline(always)]
    pub(super) fn select<const N: usize>(
        &self,
        rows: [usize; N],
        last: usize,
        len: usize,
    ) -> [&'a [T]; N] {
        each!([&self.data[..0]; N], |i| &self.data
            [rows[i].min(last) * self.stride..][..len])
    }

    /// The same for `N` rows from `first` on.
    #[inline(always)]
    pub(super) fn rows<const N: usize>(
        &self,
        first: usize,
        last: usize,
        len: usize,
    ) -> [&'a [T]; N] {
        self.select(each!([0; N], |i| first + i), last, len)
    }
}

/// Deals out the lines of a matrix to `N` streams that are read side by side, each through its own
/// part. Indices past the last line fill up the end.
///
/// The processor's prefetchers follow those, and a core then reads twice as fast as it does
/// from `N` neighbouring lines.
#[inline(always)]
pub(super) fn streams<const N: usize>(lines: usize) -> impl Iterator<Item = [usize; N]> {
    let len = lines.div_ceil(N);
    (0..len).map(move |step| each!([0; N], |stream| stream * len + step))
}

/// `left × right`, summed in the order of the depth.
pub(crate) struct Product<'a, T> {
    /// `[rows, depth, columns]`.
    pub(crate) sizes: [usize; 3],
    pub(crate) left: Panel<'a, T>,
    /// Whole rows with a [`panel_stride`](crate::scratch::panel_stride).
    pub(crate) right: Panel<'a, T>,
    pub(crate) ahead: &'a mut [Lookahead],
}

/// Where a product goes: rows with the stride of its right factor.
pub(crate) enum Sums<'a, T> {
    Replace(&'a mut [T]),
    Increase(&'a mut [T]),
}

/// A product's arithmetic.
pub(super) trait MultiplyAdd<V>: Copy {
    fn multiply_add(self, sums: V, left: V, right: V) -> V;
}

const TILE_ROWS: usize = 6;

/// How many of a product's `columns` make a job: whole tiles, about `most` at most, and so that
/// `threads` get equal shares.
pub(crate) fn columns_per_job(level: Level, columns: usize, most: usize, threads: usize) -> usize {
    fn tile_columns<S: Isa>(_: S) -> usize {
        S::LANES * if S::MANY_REGISTERS { 4 } else { 2 }
    }
    let jobs = columns.div_ceil(most).next_multiple_of(threads);
    let tile = dispatch!(level, |simd| tile_columns(simd));
    columns.div_ceil(jobs).next_multiple_of(tile)
}

impl<T: Copy + Default> Product<'_, T> {
    #[inline(always)]
    pub(super) fn run<S: Isa, V: SimdBase<S, Element = T>>(
        self,
        simd: S,
        arithmetic: impl MultiplyAdd<V>,
        sums: Sums<T>,
    ) {
        if S::MANY_REGISTERS {
            self.tiles::<S, V, 4>(simd, arithmetic, sums);
        } else {
            self.tiles::<S, V, 2>(simd, arithmetic, sums);
        }
    }

    /// A strip of `right` stays in the first-level cache while the rows of `left` go by.
    #[inline(always)]
    fn tiles<S: Isa, V: SimdBase<S, Element = T>, const VECTORS: usize>(
        self,
        simd: S,
        arithmetic: impl MultiplyAdd<V>,
        mut sums: Sums<T>,
    ) {
        let [rows, _, columns] = self.sizes;
        let tiles = columns.div_ceil(VECTORS * V::LEN) * rows.div_ceil(TILE_ROWS);
        self.ahead
            .iter_mut()
            .for_each(|ahead| ahead.spread_over(tiles));
        for column in (0..columns).step_by(VECTORS * V::LEN) {
            let mut row = 0;
            while row < rows {
                for ahead in &mut *self.ahead {
                    ahead.step();
                }
                let place = [row, column];
                let sums = &mut sums;
                row += match rows - row {
                    TILE_ROWS.. => {
                        self.tile::<S, V, TILE_ROWS, VECTORS>(simd, arithmetic, place, sums)
                    }
                    2.. => self.tile::<S, V, 2, VECTORS>(simd, arithmetic, place, sums),
                    _ => self.tile::<S, V, 1, VECTORS>(simd, arithmetic, place, sums),
                };
            }
        }
    }

    /// Returns `ROWS`.
    #[inline(always)]
    fn tile<S: Isa, V: SimdBase<S, Element = T>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        arithmetic: impl MultiplyAdd<V>,
        [row, column]: [usize; 2],
        sums: &mut Sums<T>,
    ) -> usize {
        let depth = self.sizes[1];
        let stride = self.right.stride;
        let len = VECTORS * V::LEN;
        let left = self.left.rows::<ROWS>(row, usize::MAX, depth);
        let zeros = [V::splat(simd, T::default()); VECTORS];
        let mut tile = [zeros; ROWS];
        for (k, right) in (0..depth).zip(self.right.data.chunks_exact(stride)) {
            let right = &right[column..][..len];
            let right = each!(zeros, |v| V::from_slice(
                simd,
                &right[v * V::LEN..][..V::LEN]
            ));
            for r in 0..ROWS {
                let factor = V::splat(simd, left[r][k]);
                tile[r] = each!(zeros, |v| arithmetic
                    .multiply_add(tile[r][v], factor, right[v]));
            }
        }
        let (sums, increase) = match sums {
            Sums::Replace(sums) => (sums, false),
            Sums::Increase(sums) => (sums, true),
        };
        for r in 0..ROWS {
            let sums = &mut sums[(row + r) * stride + column..][..len];
            if increase {
                tile[r] = each!(zeros, |v| tile[r][v]
                    + V::from_slice(simd, &sums[v * V::LEN..][..V::LEN]));
            }
            for v in 0..VECTORS {
                tile[r][v].store_slice(&mut sums[v * V::LEN..][..V::LEN]);
            }
        }
        ROWS
    }
}
