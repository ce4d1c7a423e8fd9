//! The register tile of a matrix product, shared by f32 and int8.

use fearless_simd::prelude::*;

use super::block::each;
use super::isa::Isa;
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

    /// The first `len` elements of `N` rows from `first` on. Row `last` stands in for later ones.
    #[inline(always)]
    pub(super) fn rows<const N: usize>(
        &self,
        first: usize,
        last: usize,
        len: usize,
    ) -> [&'a [T]; N] {
        each!([&self.data[..0]; N], |i| &self.data
            [(first + i).min(last) * self.stride..][..len])
    }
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

/// A product's arithmetic, and what becomes of its results.
pub(super) trait Sink<V> {
    fn multiply_add(&self, sums: V, left: V, right: V) -> V;

    /// Takes two vectors of `row`, from `column` on. They may lie past the last column.
    fn finish(&mut self, row: usize, column: usize, sums: [V; 2]);
}

const TILE_ROWS: usize = 6;

impl<T: Copy + Default> Product<'_, T> {
    #[inline(always)]
    pub(super) fn run<S: Isa, V: SimdBase<S, Element = T>>(self, simd: S, sink: &mut impl Sink<V>) {
        if S::MANY_REGISTERS {
            self.tiles::<S, V, 4>(simd, sink);
        } else {
            self.tiles::<S, V, 2>(simd, sink);
        }
    }

    /// A strip of `right` stays in the first-level cache while the rows of `left` go by.
    #[inline(always)]
    fn tiles<S: Isa, V: SimdBase<S, Element = T>, const VECTORS: usize>(
        self,
        simd: S,
        sink: &mut impl Sink<V>,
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
                row += if row + TILE_ROWS <= rows {
                    self.tile::<S, V, TILE_ROWS, VECTORS>(simd, row, column, sink)
                } else {
                    self.tile::<S, V, 2, VECTORS>(simd, row, column, sink)
                };
            }
        }
    }

    /// Returns `ROWS`.
    #[inline(always)]
    fn tile<S: Isa, V: SimdBase<S, Element = T>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        row: usize,
        column: usize,
        sink: &mut impl Sink<V>,
    ) -> usize {
        let [rows, depth, _] = self.sizes;
        let left = self.left.rows::<ROWS>(row, rows - 1, depth);
        let zeros = [V::splat(simd, T::default()); VECTORS];
        let mut tile = [zeros; ROWS];
        for (k, right) in (0..depth).zip(self.right.data.chunks_exact(self.right.stride)) {
            let right = &right[column..column + VECTORS * V::LEN];
            let right = each!(zeros, |v| V::from_slice(
                simd,
                &right[v * V::LEN..][..V::LEN]
            ));
            for r in 0..ROWS {
                let factor = V::splat(simd, left[r][k]);
                tile[r] = each!(zeros, |v| sink.multiply_add(tile[r][v], factor, right[v]));
            }
        }
        // Through memory, so that the sink's code is not repeated for each register.
        let results = tile;
        for (row, sums) in (row..rows).zip(&results) {
            for pair in 0..VECTORS / 2 {
                sink.finish(
                    row,
                    column + 2 * pair * V::LEN,
                    [sums[2 * pair], sums[2 * pair + 1]],
                );
            }
        }
        ROWS
    }
}

/// Adds two vectors to the start of `sums`.
#[inline(always)]
pub(super) fn add_pair<S: Isa, V: SimdBase<S>>(simd: S, pair: [V; 2], sums: &mut [V::Element]) {
    let (first, second) = sums[..2 * V::LEN].split_at_mut(V::LEN);
    (V::from_slice(simd, first) + pair[0]).store_slice(first);
    (V::from_slice(simd, second) + pair[1]).store_slice(second);
}
