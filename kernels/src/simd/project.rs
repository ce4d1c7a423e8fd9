//! The projection of tokens onto the rows of `phi`, which is most of an mHC layer's arithmetic.
//!
//! Lanes run along the rows, so neither side is packed or widened beforehand. Each lane of each
//! result is summed span by span in one order, whatever the shape of the tile.

use fearless_simd::prelude::*;

use super::block::{Block, each};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::prefetch;
use super::tile::Panel;
use crate::cpu::spans;
use crate::scratch::Scratch;
use crate::slices::{Floats, row, typed};

/// A group's rows of this many columns stay in the first-level cache while the tokens go by.
const SPAN: usize = 1024;

/// Tokens in a register tile.
const TILE: usize = 3;

/// Spans after which the sums move from f32 lanes to f64.
const SETTLE_SPANS: usize = 64;

/// For each token of `x`, its products with the `rows` rows of `phi` and then its sum of squares.
pub(crate) fn project(
    level: Level,
    x: Floats,
    phi: &[f32],
    [tokens, rows, width]: [usize; 3],
) -> Scratch<f64> {
    #[inline(always)]
    fn run<S: Isa, T: Element>(mut work: Work<S, T>, out: &mut [f64]) {
        if S::MANY_REGISTERS {
            work.run::<8>(out);
        } else {
            work.run::<4>(out);
        }
    }
    let mut out = Scratch::<f64>::zeroed(tokens * (rows + 1));
    let totals = &mut out[..];
    typed!(Floats, x, |x| dispatch!(level, |simd| {
        let slots = rows.next_multiple_of(8) + 1;
        let lanes = &mut Scratch::zeroed(tokens * slots * simd.lanes());
        run(
            Work {
                simd,
                x,
                phi,
                tokens,
                rows,
                width,
                slots,
                lanes,
            },
            totals,
        );
    }));
    // The ragged end is left out of the tiles, where it would cost registers.
    for (token, totals) in out.chunks_exact_mut(rows + 1).enumerate() {
        for column in width - width % dispatch!(level, |simd| simd.lanes())..width {
            let value = x.get(token * width + column);
            for (row, total) in totals[..rows].iter_mut().enumerate() {
                *total += value * f64::from(phi[row * width + column]);
            }
            totals[rows] += value * value;
        }
    }
    out
}

struct Work<'a, S, T> {
    simd: S,
    x: &'a [T],
    phi: &'a [f32],
    tokens: usize,
    rows: usize,
    width: usize,
    /// Vectors of sums for a token: whole groups of rows, then the squares.
    slots: usize,
    lanes: &'a mut [f32],
}

/// Where a tile starts, and where it prefetches as many columns as it has.
#[derive(Clone, Copy)]
struct Place {
    token: usize,
    row: usize,
    column: usize,
    x_ahead: usize,
    phi_ahead: usize,
}

impl<S: Isa, T: Element> Work<'_, S, T> {
    #[inline(always)]
    fn run<const GROUP: usize>(&mut self, out: &mut [f64]) {
        let Self {
            tokens,
            rows,
            width,
            ..
        } = *self;
        let whole = self.whole_vectors();
        for column in (0..whole).step_by(SPAN) {
            // Each tile of this span prefetches one token of the next, and one row of the next group.
            let mut tokens_ahead = (0..tokens).map(|token| token * width + column + SPAN);
            for group in spans(rows, GROUP) {
                let next_group = if group.end < rows {
                    group.end * width
                } else {
                    SPAN
                };
                let mut rows_ahead = (0..GROUP).map(|row| next_group + row * width + column);
                let mut token = 0;
                while token < tokens {
                    let place = Place {
                        token,
                        row: group.start,
                        column,
                        x_ahead: tokens_ahead.next().unwrap_or(token * width + column),
                        phi_ahead: rows_ahead.next().unwrap_or(group.start * width + column),
                    };
                    token += match (token + TILE <= tokens, group.start == 0) {
                        (true, true) => self.tile::<TILE, GROUP, true>(place),
                        (true, false) => self.tile::<TILE, GROUP, false>(place),
                        (false, _) => self.tile::<1, GROUP, true>(place),
                    };
                }
            }
            if column + SPAN >= whole || (column / SPAN + 1).is_multiple_of(SETTLE_SPANS) {
                self.settle(out);
            }
        }
    }

    /// The columns that fill whole vectors.
    #[inline(always)]
    fn whole_vectors(&self) -> usize {
        self.width / S::LANES * S::LANES
    }

    /// Returns `TOKENS`.
    #[inline(always)]
    fn tile<const TOKENS: usize, const GROUP: usize, const SQUARES: bool>(
        &mut self,
        place: Place,
    ) -> usize {
        let (simd, len) = (self.simd, SPAN.min(self.whole_vectors() - place.column));
        let x = Panel::new(&self.x[place.column..], self.width).rows::<TOKENS>(
            place.token,
            usize::MAX,
            len,
        );
        let phi = Panel::new(&self.phi[place.column..], self.width).rows::<GROUP>(
            place.row,
            self.rows - 1,
            len,
        );
        let x_ahead = self.x.as_ptr().wrapping_add(place.x_ahead);
        let phi_ahead = self.phi.as_ptr().wrapping_add(place.phi_ahead);
        let zeros = [simd.splat(0.0); TOKENS];
        let (mut sums, mut squares) = ([zeros; GROUP], zeros);
        let mut block = Block::<S, 1> {
            simd,
            at: 0,
            whole: true,
        };
        while block.at + S::LANES <= len {
            prefetch(x_ahead, block.at);
            prefetch(phi_ahead, block.at);
            let values = each!(zeros, |t| block.load(x[t])[0]);
            if SQUARES {
                squares = each!(zeros, |t| values[t].mul_add(values[t], squares[t]));
            }
            for m in 0..GROUP {
                let [weights] = block.load(phi[m]);
                sums[m] = each!(zeros, |t| values[t].mul_add(weights, sums[m][t]));
            }
            block.at += S::LANES;
        }
        for t in 0..TOKENS {
            let slots = &mut self.lanes[(place.token + t) * self.slots * S::LANES..]
                [..self.slots * S::LANES];
            let group = &mut slots[place.row * S::LANES..][..GROUP * S::LANES];
            for m in 0..GROUP {
                add(simd, sums[m][t], &mut group[m * S::LANES..][..S::LANES]);
            }
            if SQUARES && place.row == 0 {
                add(simd, squares[t], &mut slots[(self.slots - 1) * S::LANES..]);
            }
        }
        TOKENS
    }

    #[inline(always)]
    fn settle(&mut self, out: &mut [f64]) {
        for (token, out) in out.chunks_exact_mut(self.rows + 1).enumerate() {
            for (slot, total) in (0..self.rows).chain([self.slots - 1]).zip(out) {
                let lanes = row(self.lanes, token * self.slots + slot, S::LANES);
                *total += f64::from(S::f32s::from_slice(self.simd, lanes).reduce_sum());
            }
        }
        self.lanes.fill(0.0);
    }
}

#[inline(always)]
fn add<S: Isa>(simd: S, values: S::f32s, to: &mut [f32]) {
    (S::f32s::from_slice(simd, to) + values).store_slice(to);
}
