//! Products of f32 activations with int4 weights that are packed along their columns.
//!
//! Each weight is moved to the top of a 32-bit lane, where it keeps its sign, and is converted
//! there. That takes no shuffle across 128 bits. Vectors have eight lanes at every level.

use std::iter;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x32, u32x8};

use super::block::{each, padded};
use super::isa::{Isa, Load};
use super::level::{Level, dispatch};
use super::memory::{CACHE_LINE, prefetch, prefetch_far};
use super::tile::Panel;
use crate::slices::{Floats, typed};

/// Up to this many rows, converting the weights again for each costs less than packing them.
pub(crate) const FEW_ROWS: usize = 3;

/// The columns in 256 bits of weights.
pub(crate) const STRIP: usize = 64;
const STRIP_BYTES: usize = STRIP / 2;

/// The most rows of weights that are summed before their scale is applied.
const DEPTH: usize = 64;

/// Undoes the move to the top of a lane.
const FROM_TOP: f32 = 1.0 / (1 << 28) as f32;

/// A value for each column of a strip.
type Vectors<S> = [f32x8<S>; 8];

/// Some columns of `(weights + offset) * scale`.
///
/// Whole strips are computed, so what lies behind the last column may be read, to no effect.
pub(crate) struct Int4Weights<'a> {
    /// Two columns to a byte, the earlier in the low nibble.
    pub(crate) bytes: Panel<'a, u8>,
    /// How many rows share a row of `scale` and of `offset`.
    pub(crate) group: usize,
    pub(crate) scale: Table<'a>,
    pub(crate) offset: Option<Table<'a>>,
}

/// A row for each group.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) values: Floats<'a>,
    pub(crate) stride: usize,
}

impl Int4Weights<'_> {
    /// Adds `left` times the rows `steps` to `sums`, which is `[strips, rows, STRIP]`. `left` is
    /// `[rows, steps]`, with at most [`FEW_ROWS`].
    pub(crate) fn add_product(
        &self,
        level: Level,
        left: &[f32],
        steps: Range<usize>,
        sums: &mut [[f32; STRIP]],
    ) {
        let rows = left.len() / steps.len();
        let strips = sums.len() / rows;
        let stride = self.bytes.stride;
        let mut factors = [[0.0; DEPTH]; FEW_ROWS];
        let mut row_sums = [0.0; FEW_ROWS];
        let mut spare = [[0; STRIP_BYTES]; DEPTH];
        dispatch!(level, |simd| {
            for (group, part) in self.parts(steps.clone()) {
                for (row, values) in left.chunks(steps.len()).enumerate() {
                    let values = &values[part.start - steps.start..][..part.len()];
                    for (factor, value) in factors[row].iter_mut().zip(values) {
                        *factor = value * FROM_TOP;
                    }
                    if self.offset.is_some() {
                        row_sums[row] = values.iter().sum();
                    }
                }
                let mut ahead = RowsAhead {
                    row: self.bytes.data.as_ptr().wrapping_add(part.end * stride),
                    offset: 0,
                    len: strips * STRIP_BYTES,
                    stride,
                };
                for (strip, sums) in sums.chunks_exact_mut(rows).enumerate() {
                    let column = strip * STRIP;
                    let bytes = self.strip(&part, column, &mut spare);
                    for (row, sums) in sums.iter_mut().enumerate() {
                        let factors = &factors[row][..part.len()];
                        let mut dots = in_order(dot(simd, factors, bytes, &mut ahead));
                        if let Some(offset) = self.offset {
                            let offset = offset.strip(simd, group, column);
                            dots = each!(dots, |v| offset[v].mul_add(row_sums[row], dots[v]));
                        }
                        let scale = self.scale.strip(simd, group, column);
                        let before = load(simd, sums);
                        store(each!(dots, |v| dots[v].mul_add(scale[v], before[v])), sums);
                    }
                }
            }
        });
    }

    /// Writes the rows `steps` of the strip that starts at `column`.
    pub(crate) fn dequantize(
        &self,
        level: Level,
        steps: Range<usize>,
        column: usize,
        panel: &mut [[f32; STRIP]],
    ) {
        let mut spare = [[0; STRIP_BYTES]; DEPTH];
        dispatch!(level, |simd| {
            for (group, part) in self.parts(steps.clone()) {
                let bytes = self.strip(&part, column, &mut spare);
                let scale = self.scale.strip(simd, group, column);
                let offset = match self.offset {
                    Some(offset) => offset.strip(simd, group, column),
                    None => [f32x8::splat(simd, 0.0); 8],
                };
                let rows = &mut panel[part.start - steps.start..][..part.len()];
                for (k, row) in rows.iter_mut().enumerate() {
                    let tops = in_order(convert(simd, bytes, k));
                    let weights = each!(tops, |v| tops[v].mul_add(FROM_TOP, offset[v]) * scale[v]);
                    store(weights, row);
                }
            }
        });
    }

    /// Cuts `steps` into parts of at most [`DEPTH`] that each lie in one group, which comes first.
    #[inline(always)]
    fn parts(&self, mut steps: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        iter::from_fn(move || {
            let start = steps.start;
            let len = (self.group - start % self.group)
                .min(steps.len())
                .min(DEPTH);
            steps.start += len;
            (len > 0).then(|| (start / self.group, start..start + len))
        })
    }

    /// The rows `part` of a strip. One that would reach past the weights is padded in `spare`.
    #[inline(always)]
    fn strip<'a>(
        &'a self,
        part: &Range<usize>,
        column: usize,
        spare: &'a mut [[u8; STRIP_BYTES]; DEPTH],
    ) -> Panel<'a, u8> {
        let stride = self.bytes.stride;
        let bytes = &self.bytes.data[part.start * stride + column / 2..];
        if bytes.len() >= (part.len() - 1) * stride + STRIP_BYTES {
            return Panel::new(bytes, stride);
        }
        for (k, row) in spare[..part.len()].iter_mut().enumerate() {
            *row = padded(bytes, k * stride);
        }
        Panel::new(spare.as_flattened(), STRIP_BYTES)
    }
}

/// Prefetches rows in the order of their memory, at the pace at which strips are read across them.
/// The bursts of a [`Lookahead`](super::Lookahead) would stall a loop that is this short.
struct RowsAhead {
    row: *const u8,
    offset: usize,
    len: usize,
    stride: usize,
}

impl RowsAhead {
    #[inline(always)]
    fn step(&mut self) {
        prefetch_far(self.row, self.offset);
        self.offset += STRIP_BYTES;
        if self.offset >= self.len {
            self.row = self.row.wrapping_add(self.stride);
            self.offset = 0;
        }
    }
}

impl Table<'_> {
    #[inline(always)]
    fn strip<S: Isa>(self, simd: S, group: usize, column: usize) -> Vectors<S> {
        let start = group * self.stride + column;
        let mut widened = [0.0; STRIP];
        typed!(Floats, self.values, |values| {
            let spare: [_; STRIP];
            let strip = match values[start..].first_chunk() {
                Some(strip) => strip,
                None => {
                    spare = padded(values, start);
                    &spare
                }
            };
            for line in (0..size_of_val(strip)).step_by(CACHE_LINE) {
                let next_group = values.as_ptr().wrapping_add(start + self.stride);
                prefetch(next_group.cast::<u8>(), line);
            }
            for at in (0..STRIP).step_by(S::LANES) {
                Load::load(simd, &strip[at..][..S::LANES])
                    .store_slice(&mut widened[at..][..S::LANES]);
            }
        });
        load(simd, &widened)
    }
}

/// `factors` times the rows of a strip, in the order of [`convert`].
#[inline(always)]
fn dot<S: Isa>(simd: S, factors: &[f32], bytes: Panel<u8>, ahead: &mut RowsAhead) -> Vectors<S> {
    let mut sums = [f32x8::splat(simd, 0.0); 8];
    for (k, factor) in factors.iter().enumerate() {
        ahead.step();
        let tops = convert(simd, bytes, k);
        sums = each!(sums, |v| tops[v].mul_add(*factor, sums[v]));
    }
    sums
}

/// Row `k` of a strip, times 2²⁸. Vector `2 * i` has the even columns of words `i` and `i + 4`, and
/// the next has their odd columns.
#[inline(always)]
fn convert<S: Isa>(simd: S, bytes: Panel<u8>, k: usize) -> Vectors<S> {
    let bytes = &bytes.data[k * bytes.stride..][..STRIP_BYTES];
    let words: u32x8<S> = u8x32::from_slice(simd, bytes).bitcast();
    let nibbles = [(words << 4) & 0xf0f0_f0f0, words & 0xf0f0_f0f0];
    each!([f32x8::splat(simd, 0.0); 8], |v| {
        to_tops(simd, nibbles[v % 2], v / 2).to_float()
    })
}

/// Moves the four bytes of each 128-bit block's `word` to the tops of its lanes, above zeros.
#[inline(always)]
fn to_tops<S: Isa>(simd: S, words: u32x8<S>, word: usize) -> i32x8<S> {
    // `pshufb` and `tbl` give 0 for this index. The scalar level wraps it around.
    const NONE: u8 = 0x80;
    let sources = each!([NONE; 32], |byte| match byte % 4 {
        3 => (4 * word + byte % 16 / 4) as u8,
        _ => NONE,
    });
    let tops = words.swizzle_dyn_within_blocks(u8x32::from_slice(simd, &sources));
    if S::TUNED {
        tops.bitcast()
    } else {
        (tops & 0xff00_0000).bitcast()
    }
}

/// From the order of [`convert`] to that of the columns.
#[inline(always)]
fn in_order<S: Isa>(mixed: Vectors<S>) -> Vectors<S> {
    let mut vectors = mixed;
    for word in 0..4 {
        (vectors[word], vectors[word + 4]) = mixed[2 * word].interleave(mixed[2 * word + 1]);
    }
    vectors
}

#[inline(always)]
fn load<S: Isa>(simd: S, values: &[f32; STRIP]) -> Vectors<S> {
    each!([f32x8::splat(simd, 0.0); 8], |v| {
        f32x8::from_slice(simd, &values[8 * v..][..8])
    })
}

#[inline(always)]
fn store<S: Isa>(vectors: Vectors<S>, values: &mut [f32; STRIP]) {
    for (v, vector) in vectors.iter().enumerate() {
        vector.store_slice(&mut values[8 * v..][..8]);
    }
}
