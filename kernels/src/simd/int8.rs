//! Exact int8 matrix products, for one block of the output at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::block::{MAX_BLOCK, each, padded};
use super::isa::{Int8Dot, Isa, MAX_LANES, Words};
use super::level::{Level, dispatch};
use super::memory::prefetch_far;
use super::pack::transpose;
use super::tile::{self, MultiplyAdd, Panel, Sums, streams};
use crate::cpu::spans;
use crate::error::Result;
use crate::scratch::{Scratch, panel_stride};
use crate::slices::{row, row_mut};

/// With at most this many rows, packing the weights would cost more than the product.
pub(crate) const FEW_ROWS: usize = 8;

/// Words along the depth in a panel of weights, for many rows of activations and for few.
const PANEL_DEPTH: [usize; 2] = [128, 4];

/// How far packing prefetches. A whole panel ahead would not stay in the cache: rows are often a
/// multiple of 4 KiB apart, and then compete for a few of its sets.
const ROWS_AHEAD: usize = 16;

/// Rows of transposed weights that are read side by side.
const STREAMS: usize = 4;

/// Some rows of activations and some columns of the weights.
pub(crate) struct Product<'a> {
    /// `[rows, depth]`.
    pub(crate) x: &'a [i8],
    /// `[depth, width]`, or `[width, depth]` if `transposed`.
    pub(crate) weights: &'a [i8],
    pub(crate) transposed: bool,
    pub(crate) rows: usize,
    pub(crate) depth: usize,
    pub(crate) width: usize,
    pub(crate) columns: Range<usize>,
}

impl Product<'_> {
    /// The sums, in rows with a [`panel_stride`]. They wrap around past 32 bits.
    pub(crate) fn sums(&self, level: Level) -> Result<Scratch<i32>> {
        #[cfg(target_arch = "aarch64")]
        if let super::level::Token::Neon(_, Some(dot)) = level.0 {
            return self.run(dot);
        }
        #[cfg(target_arch = "x86_64")]
        if matches!(level.0, super::level::Token::Avx2(_)) && self.rows == 1 && !self.transposed {
            return self.one_row_in_f32(level);
        }
        dispatch!(level, |simd| self.run(simd))
    }

    /// With no product of bytes, interleaving the weights costs more than converting them.
    #[cfg(target_arch = "x86_64")]
    fn one_row_in_f32(&self, level: Level) -> Result<Scratch<i32>> {
        use super::dense::{FewRows, Weights};

        /// No sum of this many products of int8 is beyond 2²⁴, so each is exact.
        const EXACT_DEPTH: usize = 1024;
        let columns = self.columns.len();
        let mut sums = Scratch::<i32>::zeroed(panel_stride(columns))?;
        let mut partial = Scratch::<f32>::new(columns)?;
        let mut left = [0.0; EXACT_DEPTH];
        for steps in spans(self.depth, EXACT_DEPTH) {
            for (factor, &x) in left.iter_mut().zip(&self.x[steps.clone()]) {
                *factor = x.into();
            }
            let first = steps.start * self.width + self.columns.start;
            let product = FewRows {
                sizes: [1, steps.len(), columns],
                left: &left,
                weights: Weights::Int8(&self.weights[first..]),
                stride: self.width,
                offsets: &[],
            };
            partial.fill(0.0);
            product.add_rows(level, &mut partial);
            for (sum, &part) in sums.iter_mut().zip(&*partial) {
                *sum = sum.wrapping_add(part as i32);
            }
        }
        Ok(sums)
    }

    /// Where the instruction wants unsigned activations they are raised by 128. An extra row of
    /// zeros, raised likewise, then measures what that added to each column.
    #[inline(always)]
    fn run<D: Int8Dot>(&self, dot: D) -> Result<Scratch<i32>> {
        let rows = self.rows + usize::from(D::UNSIGNED_LEFT);
        let stride = panel_stride(self.columns.len());
        let mut sums = Scratch::<i32>::zeroed(rows * stride)?;
        if self.transposed && self.rows <= FEW_ROWS {
            self.by_weight_rows(dot, rows, &mut sums)?;
        } else {
            self.by_weight_panels(dot, rows, &mut sums)?;
        }
        if D::UNSIGNED_LEFT {
            let (sums, excess) = sums.split_at_mut(self.rows * stride);
            for row in sums.chunks_exact_mut(stride) {
                for (sum, excess) in row.iter_mut().zip(&*excess) {
                    *sum = sum.wrapping_sub(*excess);
                }
            }
        }
        Ok(sums)
    }

    /// Turns part of the depth of the activations into words, in rows of `stride`.
    #[inline(always)]
    fn pack_activations<D: Int8Dot>(
        &self,
        dot: D,
        depths: Range<usize>,
        stride: usize,
        words: &mut [i32],
    ) {
        let lanes = D::Simd::LANES;
        let raise = if D::UNSIGNED_LEFT {
            i32::from_ne_bytes([0x80; 4])
        } else {
            0
        };
        for (row, words) in words.chunks_exact_mut(stride).enumerate() {
            if row == self.rows {
                words.fill(raise);
                continue;
            }
            let x = &self.x[row * self.depth..][depths.clone()];
            for at in (0..x.len()).step_by(lanes * D::GROUP) {
                prefetch_far(x.as_ptr(), at + ROWS_AHEAD * self.depth);
                (load(dot, x, at) ^ raise).store_slice(&mut words[at / D::GROUP..][..lanes]);
            }
        }
    }

    /// Transposed weights run along the depth as the activations do, so they are used in place.
    #[inline(always)]
    fn by_weight_rows<D: Int8Dot>(&self, dot: D, rows: usize, sums: &mut [i32]) -> Result {
        let stride = panel_stride(self.columns.len());
        let words_stride = panel_stride(self.depth.div_ceil(D::GROUP));
        let mut words = Scratch::new(rows * words_stride)?;
        self.pack_activations(dot, 0..self.depth, words_stride, &mut words);
        let words = Panel::new(&words, words_stride);
        let lines = Panel::new(&self.weights[self.columns.start * self.depth..], self.depth);
        for columns in streams(self.columns.len()) {
            let weights = lines.select(columns, self.columns.len() - 1, self.depth);
            for pair in spans(rows, 2) {
                let mut totals = [[0; STREAMS]; 2];
                if pair.len() == 2 {
                    totals = self.dots(dot, words, pair.start, weights);
                } else {
                    [totals[0]] = self.dots(dot, words, pair.start, weights);
                }
                for (row, totals) in pair.zip(&totals) {
                    // It has room for the columns that fill up the streams.
                    let sums = row_mut(sums, row, stride);
                    for i in 0..STREAMS {
                        sums[columns[i]] = totals[i];
                    }
                }
            }
        }
        Ok(())
    }

    /// `ROWS` rows of `words` from `first` on, times each of `weights`.
    #[inline(always)]
    fn dots<D: Int8Dot, const ROWS: usize>(
        &self,
        dot: D,
        words: Panel<i32>,
        first: usize,
        weights: [&[i8]; STREAMS],
    ) -> [[i32; STREAMS]; ROWS] {
        let depth = self.depth;
        let lanes = D::Simd::LANES;
        let step = lanes * D::GROUP;
        let whole = depth - depth % step;
        let x = words.rows::<ROWS>(first, usize::MAX, words.stride);
        let zeros = [Words::<D>::splat(dot.simd(), 0); STREAMS];
        let mut tile = [zeros; ROWS];
        let mut at = 0;
        // As in `for_blocks`, these are the very checks that slicing makes.
        while at <= depth && depth - at >= step {
            let loaded = each!(zeros, |i| dot.load(&weights[i][at..][..step]));
            for r in 0..ROWS {
                let x = Words::<D>::from_slice(dot.simd(), &x[r][at / D::GROUP..][..lanes]);
                tile[r] = each!(zeros, |i| dot.dot(tile[r][i], x, loaded[i]));
            }
            at += step;
        }
        let mut totals = [[0; STREAMS]; ROWS];
        for (r, totals) in totals.iter_mut().enumerate() {
            *totals = each!(*totals, |i| tile[r][i].reduce_sum());
            // The ragged end is not raised, so the extra row has no share in it.
            if whole == depth || first + r == self.rows {
                continue;
            }
            let end = &row(self.x, first + r, depth)[whole..];
            for (total, weights) in totals.iter_mut().zip(weights) {
                for (&x, &weight) in end.iter().zip(&weights[whole..]) {
                    *total = total.wrapping_add(i32::from(x) * i32::from(weight));
                }
            }
        }
        totals
    }

    /// The weights are packed a panel at a time, so that lanes run along the columns.
    #[inline(always)]
    fn by_weight_panels<D: Int8Dot>(&self, dot: D, rows: usize, sums: &mut [i32]) -> Result {
        let columns = self.columns.len();
        let stride = panel_stride(columns);
        let span = PANEL_DEPTH[usize::from(self.rows <= FEW_ROWS)];
        let mut panel = Scratch::new(span * stride)?;
        let mut words = Scratch::new(rows * panel_stride(span))?;
        for depths in spans(self.depth, span * D::GROUP) {
            if self.transposed {
                self.transpose_weights(dot, depths.clone(), &mut panel);
            } else {
                self.interleave_weights(dot, depths.clone(), &mut panel);
            }
            self.pack_activations(dot, depths.clone(), panel_stride(span), &mut words);
            let product = tile::Product {
                sizes: [rows, depths.len().div_ceil(D::GROUP), columns],
                left: Panel::new(&words, panel_stride(span)),
                right: Panel::new(&panel, stride),
                ahead: &mut [],
            };
            product.run(dot.simd(), dot, Sums::Increase(sums));
        }
        Ok(())
    }

    /// Packs `[depth, width]` weights: a word takes one column of `GROUP` rows.
    #[inline(always)]
    fn interleave_weights<D: Int8Dot>(&self, dot: D, depths: Range<usize>, panel: &mut [i32]) {
        let lanes = D::Simd::LANES;
        let columns = self.columns.len();
        let weights = Panel::new(&self.weights[self.columns.start..], self.width);
        for (k, words) in depths
            .step_by(D::GROUP)
            .zip(panel.chunks_exact_mut(panel_stride(columns)))
        {
            // Past the last row any row will do: it meets zeros, or cancels as excess.
            let rows = weights.rows::<4>(k, self.depth - 1, columns);
            for at in (0..columns).step_by(lanes * D::GROUP) {
                for row in &rows[..D::GROUP] {
                    prefetch_far(row.as_ptr(), at + ROWS_AHEAD * self.width);
                }
                let (a, b) = (load(dot, rows[0], at), load(dot, rows[1], at));
                let words = &mut words[at..][..lanes * D::GROUP];
                if D::GROUP == 2 {
                    store::<D>(zip::<D, <D::Simd as Simd>::i16s>(a, b), words);
                } else {
                    let ab = zip::<D, <D::Simd as Simd>::i8s>(a, b);
                    let cd = zip::<D, <D::Simd as Simd>::i8s>(
                        load(dot, rows[2], at),
                        load(dot, rows[3], at),
                    );
                    store::<D>(zip::<D, <D::Simd as Simd>::i16s>(ab[0], cd[0]), words);
                    store::<D>(
                        zip::<D, <D::Simd as Simd>::i16s>(ab[1], cd[1]),
                        &mut words[2 * lanes..],
                    );
                }
            }
        }
    }

    /// Packs `[width, depth]` weights, a square of words at a time.
    #[inline(always)]
    fn transpose_weights<D: Int8Dot>(&self, dot: D, depths: Range<usize>, panel: &mut [i32]) {
        let lanes = D::Simd::LANES;
        let stride = panel_stride(self.columns.len());
        let weights = Panel::new(&self.weights[depths.start..], self.depth);
        for column in (0..self.columns.len()).step_by(lanes) {
            let rows = weights.rows::<MAX_LANES>(
                self.columns.start + column,
                self.width - 1,
                depths.len(),
            );
            for at in (0..depths.len()).step_by(lanes * D::GROUP) {
                let mut square = [Words::<D>::splat(dot.simd(), 0); MAX_LANES];
                // With no ragged end to look for, the square stays in registers.
                if depths.len() - at >= lanes * D::GROUP {
                    for i in 0..lanes {
                        prefetch_far(rows[i].as_ptr(), at + ROWS_AHEAD * self.depth);
                        square[i] = dot.load(&rows[i][at..][..lanes * D::GROUP]);
                    }
                } else {
                    square = each!(square, |i| load(dot, rows[i], at));
                }
                for (i, words) in transpose(square).iter().enumerate().take(lanes) {
                    words.store_slice(&mut panel[(at / D::GROUP + i) * stride + column..][..lanes]);
                }
            }
        }
    }
}

impl<D: Int8Dot> MultiplyAdd<Words<D>> for D {
    #[inline(always)]
    fn multiply_add(self, sums: Words<D>, left: Words<D>, right: Words<D>) -> Words<D> {
        self.dot(sums, left, right)
    }
}

/// A vector of operands from `row[at]` on, with zeros past the end.
#[inline(always)]
fn load<D: Int8Dot>(dot: D, row: &[i8], at: usize) -> Words<D> {
    let len = D::Simd::LANES * D::GROUP;
    match row.get(at..at + len) {
        Some(operands) => dot.load(operands),
        None => dot.load(&padded::<i8, MAX_BLOCK>(row, at)[..len]),
    }
}

#[inline(always)]
fn store<D: Int8Dot>([first, second]: [Words<D>; 2], words: &mut [i32]) {
    let lanes = D::Simd::LANES;
    first.store_slice(&mut words[..lanes]);
    second.store_slice(&mut words[lanes..2 * lanes]);
}

/// Interleaves two vectors in units of `V`'s element.
#[inline(always)]
fn zip<D: Int8Dot, V>(a: Words<D>, b: Words<D>) -> [Words<D>; 2]
where
    V: SimdBase<D::Simd, ByteVector = <D::Simd as Simd>::u8s>,
{
    let (low, high) = a.bitcast::<V>().interleave(b.bitcast::<V>());
    [low.bitcast(), high.bitcast()]
}
