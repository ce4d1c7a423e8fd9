//! Products of f32 activations with int4 weights that are packed along their columns.
//!
//! Converting a weight to f32 costs twice as much as multiplying it. So a few rows are multiplied
//! in [fixed point](super::fixed_point) as far as that is exact, which for bf16 is nearly all the way.
//!
//! To be converted, a weight is moved to the top of a 32-bit lane, where it keeps its sign. That
//! takes no shuffle across 128 bits. Vectors have 256 bits at every level.

use std::iter;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, u8x32, u32x8};

use super::block::{each, padded};
use super::fixed_point::{FixedPoint, MOST_VALUES};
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
const DEPTH: usize = MOST_VALUES;

/// Undoes the move to the top of a lane.
const FROM_TOP: f32 = 1.0 / (1 << 28) as f32;

/// A value for each column of a strip.
type Vectors<S> = [f32x8<S>; 8];

/// A shuffle for each pair of vectors. The first of a pair gets the low nibbles, and the second the
/// high ones.
type Order = [[u8; STRIP_BYTES]; 4];

/// The order in which [`whole_dots`] leaves the columns.
const BY_NIBBLE: Order = to_tops([[0, 2, 4, 6], [1, 3, 5, 7], [8, 10, 12, 14], [9, 11, 13, 15]]);

/// The order that is the quickest to undo.
const BY_BYTE: Order = to_tops([[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]);

/// Shuffles that each move four `bytes` of a 128-bit block to the tops of its lanes, above zeros.
const fn to_tops(bytes: [[u8; 4]; 4]) -> Order {
    // `pshufb` and `tbl` give 0 for this index.
    const NONE: u8 = 0x80;
    each!([[NONE; STRIP_BYTES]; 4], |pair| {
        each!([NONE; STRIP_BYTES], |byte| match byte % 4 {
            3 => bytes[pair][byte % 16 / 4],
            _ => NONE,
        })
    })
}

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
    /// Writes `left` times the rows `steps` to `sums`, which is `[strips, rows, STRIP]`. `left` is
    /// `[rows, steps]`, with at most [`FEW_ROWS`].
    pub(crate) fn multiply(
        &self,
        level: Level,
        left: &[f32],
        steps: Range<usize>,
        sums: &mut [[f32; STRIP]],
    ) {
        let rows = left.len() / steps.len();
        let strips = sums.len() / rows;
        let stride = self.bytes.stride;
        self.prefetch_start(&steps, strips);
        sums.fill([0.0; STRIP]);
        let mut factors = [FixedPoint::ZEROS; FEW_ROWS];
        let mut spare = [[0; STRIP_BYTES]; DEPTH];
        dispatch!(level, |simd| {
            for (group, part) in self.parts(steps.clone()) {
                for (row, values) in left.chunks(steps.len()).enumerate() {
                    let values = &values[part.start - steps.start..][..part.len()];
                    factors[row].assign(simd, values);
                }
                // The rows after the last are another core's, and reading them too would slow both.
                let next = if part.end < steps.end {
                    part.end
                } else {
                    part.start
                };
                let mut ahead = RowsAhead {
                    row: self.bytes.data.as_ptr().wrapping_add(next * stride),
                    offset: 0,
                    len: strips * STRIP_BYTES,
                    stride,
                };
                for (strip, sums) in sums.chunks_exact_mut(rows).enumerate() {
                    let column = strip * STRIP;
                    let bytes = self.strip(&part, column, &mut spare);
                    let ahead = ahead.take(part.len() * STRIP_BYTES);
                    for (factors, sums) in factors.iter().zip(sums) {
                        let whole = whole_dots(simd, factors, bytes, ahead);
                        let whole = each!([f32x8::splat(simd, 0.0); 8], |v| whole[v].to_float());
                        let dots = from_by_nibble(match self.offset {
                            Some(offset) => {
                                let offset = to_by_nibble(offset.strip(simd, group, column));
                                add_offset_remainders(simd, whole, factors, bytes, offset, ahead)
                            }
                            None => add_remainders(simd, whole, factors, bytes, ahead),
                        });
                        let scale = self.scale.strip(simd, group, column);
                        let scale = each!(scale, |v| scale[v] * factors.unit);
                        let before = load(simd, sums);
                        store(each!(dots, |v| dots[v].mul_add(scale[v], before[v])), sums);
                    }
                }
            }
        });
    }

    /// Asks for the first rows, which nothing before them would prefetch.
    fn prefetch_start(&self, steps: &Range<usize>, strips: usize) {
        let Some((_, part)) = self.parts(steps.clone()).next() else {
            return;
        };
        for at in (0..strips * STRIP_BYTES).step_by(CACHE_LINE) {
            for row in part.clone() {
                prefetch_far(self.bytes.data.as_ptr(), row * self.bytes.stride + at);
            }
        }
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
                    let tops = from_by_byte(convert(simd, row_of(simd, bytes, k), &BY_BYTE));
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

/// The rows that come next. They are prefetched in the order of their memory, and as much of them
/// with each strip as that has itself. The bursts of a [`Lookahead`](super::Lookahead) would stall
/// a loop that is this short.
struct RowsAhead {
    row: *const u8,
    offset: usize,
    len: usize,
    stride: usize,
}

impl RowsAhead {
    /// Where the next `bytes` start.
    #[inline(always)]
    fn take(&mut self, bytes: usize) -> *const u8 {
        let start = self.row.wrapping_add(self.offset);
        self.offset += bytes;
        self.row = self.row.wrapping_add(self.offset / self.len * self.stride);
        self.offset %= self.len;
        start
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

#[inline(always)]
fn row_of<S: Isa>(simd: S, strip: Panel<u8>, k: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &strip.data[k * strip.stride..][..STRIP_BYTES])
}

/// Adds the remainders of `factors` times their rows of a strip, in the order [`BY_NIBBLE`].
#[inline(always)]
fn add_remainders<S: Isa>(
    simd: S,
    mut sums: Vectors<S>,
    factors: &FixedPoint,
    strip: Panel<u8>,
    ahead: *const u8,
) -> Vectors<S> {
    for (k, remainder) in factors.remainders() {
        prefetch_far(ahead, k * STRIP_BYTES);
        let factor = remainder * FROM_TOP;
        let tops = convert(simd, row_of(simd, strip, k), &BY_NIBBLE);
        sums = each!(sums, |v| tops[v].mul_add(factor, sums[v]));
    }
    sums
}

/// [`add_remainders`] for weights with an offset, which `whole` still lacks.
///
/// An offset cancels some weights. It is added before anything is rounded, or a large activation
/// that meets such a weight would leave its rounding errors behind.
#[inline(always)]
fn add_offset_remainders<S: Isa>(
    simd: S,
    whole: Vectors<S>,
    factors: &FixedPoint,
    strip: Panel<u8>,
    offset: Vectors<S>,
    ahead: *const u8,
) -> Vectors<S> {
    let whole_sum = factors.whole_sum as f32;
    let mut sums = each!(whole, |v| offset[v].mul_add(whole_sum, whole[v]));
    for (k, remainder) in factors.remainders() {
        prefetch_far(ahead, k * STRIP_BYTES);
        let tops = convert(simd, row_of(simd, strip, k), &BY_NIBBLE);
        let weights = each!(tops, |v| tops[v].mul_add(FROM_TOP, offset[v]));
        sums = each!(sums, |v| weights[v].mul_add(remainder, sums[v]));
    }
    sums
}

/// The whole parts of `factors` times the rows of a strip, in the order [`BY_NIBBLE`]. As many
/// bytes are prefetched from `ahead` on.
///
/// A 16-bit lane holds four weights, and is multiplied as it is. Three more products, with parts of
/// the lane, tell the four apart afterwards. The sums may wrap around meanwhile, to no effect.
#[inline(always)]
fn whole_dots<S: Isa>(
    simd: S,
    factors: &FixedPoint,
    strip: Panel<u8>,
    ahead: *const u8,
) -> [i32x8<S>; 8] {
    // It adds 8 to each of the lower three weights, which makes them plain digits of the lane.
    const SIGNS: i16 = 0x0888;
    let mut halves = [[i32x8::splat(simd, 0); 4]; 2];
    // Of one length, so that one check does for both.
    let odd_rows = strip.data.get(strip.stride..).unwrap_or_default();
    let even_rows = &strip.data[..odd_rows.len()];
    for (index, &pair) in factors.whole_pairs().iter().enumerate() {
        prefetch_far(ahead, index * CACHE_LINE);
        let pair: i16x16<S> = i32x8::splat(simd, bytemuck::cast(pair)).bitcast();
        let at = 2 * index * strip.stride;
        let first = u8x32::from_slice(simd, &even_rows[at..][..STRIP_BYTES]);
        let second = u8x32::from_slice(simd, &odd_rows[at..][..STRIP_BYTES]);
        let lanes = interleave_blocks(first.bitcast(), second.bitcast());
        for (sums, lanes) in halves.iter_mut().zip(lanes) {
            let all = lanes ^ SIGNS;
            let upper = all >> 8;
            let parts = [all & 15, all, upper & 15, upper];
            *sums = each!(*sums, |i| sums[i]
                + simd.pairwise_dot_product_i16x16(parts[i], pair));
        }
    }
    let excess = 8 * factors.whole_sum;
    let mut dots = [halves[0][0]; 8];
    for (dots, [first, all, third, upper]) in dots.as_chunks_mut().0.iter_mut().zip(halves) {
        let second = (all - (upper << 8) - first) >> 4;
        let fourth = (upper - third) >> 4;
        *dots = [first - excess, second - excess, third - excess, fourth];
    }
    dots
}

/// Interleaves the lower halves of each 128-bit block, and their upper halves.
#[inline(always)]
fn interleave_blocks<S: Isa>(a: i16x16<S>, b: i16x16<S>) -> [i16x16<S>; 2] {
    let (a_first, a_second) = a.split();
    let (b_first, b_second) = b.split();
    let first = a_first.interleave(b_first);
    let second = a_second.interleave(b_second);
    [first.0.combine(second.0), first.1.combine(second.1)]
}

/// A row of a strip, times 2²⁸.
#[inline(always)]
fn convert<S: Isa>(simd: S, row: u8x32<S>, order: &Order) -> Vectors<S> {
    let words: u32x8<S> = row.bitcast();
    let nibbles = [(words << 4) & 0xf0f0_f0f0, words & 0xf0f0_f0f0];
    each!([f32x8::splat(simd, 0.0); 8], |v| {
        let sources = u8x32::from_slice(simd, &order[v / 2]);
        let tops = nibbles[v % 2].swizzle_dyn_within_blocks(sources);
        // The scalar level's shuffle wraps an index around, and so gives no zeros.
        let tops = if S::TUNED { tops } else { tops & 0xff00_0000 };
        tops.bitcast::<i32x8<S>>().to_float()
    })
}

/// From the order [`BY_BYTE`] to that of the columns.
#[inline(always)]
fn from_by_byte<S: Isa>(mixed: Vectors<S>) -> Vectors<S> {
    let mut vectors = mixed;
    for word in 0..4 {
        (vectors[word], vectors[word + 4]) = mixed[2 * word].interleave(mixed[2 * word + 1]);
    }
    vectors
}

/// From the order [`BY_NIBBLE`] to that of the columns.
#[inline(always)]
fn from_by_nibble<S: Isa>(mixed: Vectors<S>) -> Vectors<S> {
    let mut vectors = mixed;
    for half in 0..2 {
        let even = mixed[4 * half].interleave(mixed[4 * half + 2]);
        let odd = mixed[4 * half + 1].interleave(mixed[4 * half + 3]);
        (vectors[2 * half], vectors[2 * half + 1]) = even.0.interleave(odd.0);
        (vectors[2 * half + 4], vectors[2 * half + 5]) = even.1.interleave(odd.1);
    }
    vectors
}

/// Undoes [`from_by_nibble`].
#[inline(always)]
fn to_by_nibble<S: Isa>(vectors: Vectors<S>) -> Vectors<S> {
    let mut mixed = vectors;
    for half in 0..2 {
        let low = vectors[2 * half].deinterleave(vectors[2 * half + 1]);
        let high = vectors[2 * half + 4].deinterleave(vectors[2 * half + 5]);
        (mixed[4 * half], mixed[4 * half + 2]) = low.0.deinterleave(high.0);
        (mixed[4 * half + 1], mixed[4 * half + 3]) = low.1.deinterleave(high.1);
    }
    mixed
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
