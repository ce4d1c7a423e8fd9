//! Exact int8 matrix products, for one block of the output at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::block::{Block, for_blocks, padded};
use super::isa::{Int8Dot, Isa, MAX_LANES, Words, prefetch};
use super::level::{Level, dispatch};
use super::tile::{self, Panel};
use crate::cpu::spans;
use crate::scratch::{Scratch, panel_stride};

/// Rows of activations in a register tile.
const TILE_ROWS: usize = 4;

/// Words of activations that stay in the first-level cache while transposed weights stream by.
const RESIDENT_WORDS: usize = 4096;

/// Words in a panel of interleaved weights, for each row of activations that reuses it, and at most.
const PANEL_WORDS: [usize; 2] = [4096, 32768];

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
    pub(crate) fn sums(&self, level: Level) -> Scratch<i32> {
        #[cfg(target_arch = "aarch64")]
        if let super::level::Token::Neon(_, Some(dot)) = level.0 {
            return self.run(dot);
        }
        dispatch!(level, |simd| self.run(simd))
    }

    /// Where the instruction wants unsigned activations they are raised by 128. An extra row of
    /// zeros, raised likewise, then measures what that added to each column.
    #[inline(always)]
    fn run<D: Int8Dot>(&self, dot: D) -> Scratch<i32> {
        let rows = self.rows + usize::from(D::UNSIGNED_LEFT);
        let stride = panel_stride(self.columns.len());
        let mut sums = Scratch::<i32>::zeroed(rows * stride);
        if self.transposed {
            self.by_weight_rows(dot, rows, &mut sums);
        } else {
            self.by_weight_panels(dot, rows, &mut sums);
        }
        if D::UNSIGNED_LEFT {
            let (sums, excess) = sums.split_at_mut(self.rows * stride);
            for row in sums.chunks_exact_mut(stride) {
                for (sum, excess) in row.iter_mut().zip(&*excess) {
                    *sum = sum.wrapping_sub(*excess);
                }
            }
        }
        sums
    }

    /// Turns part of the activations into words, in rows of `stride`.
    #[inline(always)]
    fn pack_activations<D: Int8Dot>(
        &self,
        dot: D,
        rows: Range<usize>,
        depths: Range<usize>,
        stride: usize,
        words: &mut [i32],
    ) {
        let lanes = D::Simd::LANES;
        let raise = if D::UNSIGNED_LEFT {
            0x8080_8080_u32.cast_signed()
        } else {
            0
        };
        for (row, words) in rows.zip(words.chunks_exact_mut(stride)) {
            if row == self.rows {
                words.fill(raise);
                continue;
            }
            let x = &self.x[row * self.depth..][depths.clone()];
            for_blocks!(x.len(), lanes * D::GROUP, |block| {
                (load(dot, block, x) ^ raise)
                    .store_slice(&mut words[block.at / D::GROUP..][..lanes]);
            });
        }
    }

    /// Transposed weights run along the depth as the activations do, so they are used in place.
    #[inline(always)]
    fn by_weight_rows<D: Int8Dot>(&self, dot: D, rows: usize, sums: &mut [i32]) {
        let stride = panel_stride(self.columns.len());
        let span = RESIDENT_WORDS / rows.clamp(1, TILE_ROWS).next_power_of_two();
        let mut words = Scratch::new(TILE_ROWS * panel_stride(span));
        for tile in spans(rows, TILE_ROWS) {
            for depths in spans(self.depth, span * D::GROUP) {
                self.pack_activations(
                    dot,
                    tile.clone(),
                    depths.clone(),
                    panel_stride(span),
                    &mut words,
                );
                let x = Panel {
                    data: &words,
                    stride: panel_stride(span),
                };
                let len = depths
                    .len()
                    .div_ceil(D::GROUP)
                    .next_multiple_of(D::Simd::LANES);
                let weights = Panel {
                    data: &self.weights[depths.start..],
                    stride: self.depth,
                };
                for column in (0..self.columns.len()).step_by(2) {
                    let first = self.columns.start + column;
                    let ([a], [b]) = (
                        weights.rows(first, depths.len()),
                        weights.rows((first + 1).min(self.width - 1), depths.len()),
                    );
                    let sums = &mut sums[tile.start * stride + column..];
                    if tile.len() == TILE_ROWS {
                        dot_tile::<D, TILE_ROWS>(dot, x.rows(0, len), [a, b], sums, stride);
                    } else {
                        for row in 0..tile.len() {
                            dot_tile::<D, 1>(
                                dot,
                                x.rows(row, len),
                                [a, b],
                                &mut sums[row * stride..],
                                stride,
                            );
                        }
                    }
                }
            }
        }
    }

    /// Plain weights are interleaved a panel at a time, so that a word runs along the depth.
    #[inline(always)]
    fn by_weight_panels<D: Int8Dot>(&self, dot: D, rows: usize, sums: &mut [i32]) {
        let (columns, stride) = (self.columns.len(), panel_stride(self.columns.len()));
        let span = ((PANEL_WORDS[0] * rows).min(PANEL_WORDS[1]) / columns).clamp(4, 256);
        let mut panel = Scratch::new(span * stride);
        let mut words = Scratch::new(rows * panel_stride(span));
        for depths in spans(self.depth, span * D::GROUP) {
            let len = depths.len().div_ceil(D::GROUP);
            for (word, panel) in panel.chunks_exact_mut(stride).take(len).enumerate() {
                let mut group: [&[i8]; 4] = [&[]; 4];
                for (i, row) in group.iter_mut().enumerate().take(D::GROUP) {
                    // Past the last row any row will do: it meets zeros, or cancels as excess.
                    let k = (depths.start + word * D::GROUP + i).min(self.depth - 1);
                    *row = &self.weights[k * self.width..][self.columns.clone()];
                }
                interleave(dot, group, 8 * self.width, panel);
            }
            self.pack_activations(dot, 0..rows, depths, panel_stride(span), &mut words);
            tile::accumulate::<D::Simd, Words<D>, TILE_ROWS>(
                dot.simd(),
                [rows, len, columns],
                Panel {
                    data: &words,
                    stride: panel_stride(span),
                },
                Panel {
                    data: &panel,
                    stride,
                },
                sums,
                #[inline(always)]
                |sums, x, weights| dot.dot(sums, x, weights),
            );
        }
    }
}

#[inline(always)]
fn load<D: Int8Dot>(dot: D, block: Block, row: &[i8]) -> Words<D> {
    let len = D::Simd::LANES * D::GROUP;
    if block.whole {
        dot.load(&row[block.at..block.at + len])
    } else {
        dot.load(&padded::<i8, { 4 * MAX_LANES }>(row, block.at)[..len])
    }
}

/// Adds the dot products of packed activations with two rows of transposed weights to `sums`.
#[inline(always)]
fn dot_tile<D: Int8Dot, const ROWS: usize>(
    dot: D,
    x: [&[i32]; ROWS],
    weights: [&[i8]; 2],
    sums: &mut [i32],
    stride: usize,
) {
    let (simd, lanes) = (dot.simd(), D::Simd::LANES);
    let mut tile = [[Words::<D>::splat(simd, 0); 2]; ROWS];
    for_blocks!(weights[0].len(), lanes * D::GROUP, |block| {
        let pair = [load(dot, block, weights[0]), load(dot, block, weights[1])];
        let at = block.at / D::GROUP;
        for r in 0..ROWS {
            let x = Words::<D>::from_slice(simd, &x[r][at..at + lanes]);
            tile[r] = [
                dot.dot(tile[r][0], x, pair[0]),
                dot.dot(tile[r][1], x, pair[1]),
            ];
        }
    });
    for (r, pair) in tile.into_iter().enumerate() {
        for (sum, lanes) in sums[r * stride..].iter_mut().zip(pair) {
            *sum = sum.wrapping_add(lanes.reduce_sum());
        }
    }
}

/// `words[c]` gets column `c` of the first `GROUP` rows. Prefetches `ahead` bytes further on.
#[inline(always)]
fn interleave<D: Int8Dot>(dot: D, rows: [&[i8]; 4], ahead: usize, words: &mut [i32]) {
    let (simd, lanes) = (dot.simd(), D::Simd::LANES);
    for_blocks!(rows[0].len(), lanes * D::GROUP, |block| {
        let mut loaded = [Words::<D>::splat(simd, 0); 4];
        for i in 0..D::GROUP {
            prefetch(rows[i], block.at + ahead);
            loaded[i] = load(dot, block, rows[i]);
        }
        let [a, b, c, d] = loaded;
        let columns = if D::GROUP == 2 {
            let [low, high] = zip::<D, <D::Simd as Simd>::i16s>(a, b);
            [low, high, c, d]
        } else {
            let [ab_low, ab_high] = zip::<D, <D::Simd as Simd>::i8s>(a, b);
            let [cd_low, cd_high] = zip::<D, <D::Simd as Simd>::i8s>(c, d);
            let [first, second] = zip::<D, <D::Simd as Simd>::i16s>(ab_low, cd_low);
            let [third, fourth] = zip::<D, <D::Simd as Simd>::i16s>(ab_high, cd_high);
            [first, second, third, fourth]
        };
        for (i, columns) in columns.into_iter().enumerate().take(D::GROUP) {
            columns.store_slice(&mut words[block.at + i * lanes..][..lanes]);
        }
    });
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
