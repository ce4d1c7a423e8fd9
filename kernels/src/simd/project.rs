//! The projection of tokens onto the rows of `phi`, which is most of an mHC layer's arithmetic.
//!
//! Lanes run along the rows, so neither side is packed or widened beforehand. Each lane of each
//! result is summed span by span in one order, whatever the shape of the tile.

use fearless_simd::prelude::*;

use super::block::{Block, each};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::prefetch_far;
use super::tile::Panel;
use crate::cpu::spans;
use crate::error::Result;
use crate::scratch::Scratch;
use crate::slices::{Floats, row, row_mut, typed};

/// A group's rows of this many columns stay in the first-level cache while the tokens go by.
const SPAN: usize = 1024;

/// Rows of `phi` in a register tile.
const GROUP: usize = 6;

/// Vectors of each row in one turn of a tile's loop.
const STEP: usize = 2;

/// Spans after which the sums move from f32 lanes to f64.
const SETTLE_SPANS: usize = 64;

/// For each token of `x`, its products with the `rows` rows of `phi` and then its sum of squares.
pub(crate) fn project(
    level: Level,
    x: Floats,
    phi: &[f32],
    [tokens, rows, width]: [usize; 3],
) -> Result<Scratch<f64>> {
    #[inline(always)]
    fn run<S: Isa, T: Element>(mut work: Work<S, T>, out: &mut [f64]) {
        if S::MANY_REGISTERS {
            work.run::<4>(out);
        } else {
            work.run::<2>(out);
        }
    }
    let lanes = dispatch!(level, |simd| simd.lanes());
    // The ragged end is left out of the tiles, where it would cost registers.
    let whole = width - width % (STEP * lanes);
    let slots = rows.next_multiple_of(GROUP) + 1;
    let lanes = &mut Scratch::zeroed(tokens * slots * lanes)?[..];
    let mut out = Scratch::<f64>::zeroed(tokens * (rows + 1))?;
    let totals = &mut out[..];
    typed!(Floats, x, |x| dispatch!(level, |simd| run(
        Work {
            simd,
            x,
            phi,
            tokens,
            rows,
            width,
            whole,
            slots,
            lanes,
        },
        totals,
    )));
    for (token, totals) in out.chunks_exact_mut(rows + 1).enumerate() {
        for column in whole..width {
            let value = x.get(token * width + column);
            for (row, total) in totals[..rows].iter_mut().enumerate() {
                *total += value * f64::from(phi[row * width + column]);
            }
            totals[rows] += value * value;
        }
    }
    Ok(out)
}

struct Work<'a, S, T> {
    simd: S,
    x: &'a [T],
    phi: &'a [f32],
    tokens: usize,
    rows: usize,
    width: usize,
    /// The columns that fill whole steps.
    whole: usize,
    /// Vectors of sums for a token: whole groups of rows, then the squares.
    slots: usize,
    lanes: &'a mut [f32],
}

/// Where a tile starts, and where it prefetches as many columns as it has.
#[derive(Clone, Copy)]
struct Place {
    row: usize,
    column: usize,
    x_ahead: usize,
    phi_ahead: usize,
}

impl<S: Isa, T: Element> Work<'_, S, T> {
    /// A register tile has `TILE` tokens and a `GROUP` of rows. That leaves room for the squares of
    /// one token, so each of the first groups takes another's.
    #[inline(always)]
    fn run<const TILE: usize>(&mut self, out: &mut [f64]) {
        let tokens = self.tokens;
        let rows = self.rows;
        let width = self.width;
        let tiled = tokens - tokens % TILE;
        for column in (0..self.whole).step_by(SPAN) {
            // Each tile of this span prefetches one token of the next, and one row of the next group.
            let mut tokens_ahead = (0..tokens).map(|token| token * width + column + SPAN);
            for (turn, group) in spans(rows, GROUP).enumerate() {
                let next_group = if group.end < rows {
                    group.end * width
                } else {
                    SPAN
                };
                let mut rows_ahead = (0..GROUP).map(|row| next_group + row * width + column);
                let mut place = |token: usize| Place {
                    row: group.start,
                    column,
                    x_ahead: tokens_ahead.next().unwrap_or(token * width + column),
                    phi_ahead: rows_ahead.next().unwrap_or(group.start * width + column),
                };
                for first in (0..tiled).step_by(TILE) {
                    let tile = each!([0; TILE], |t| first + (t + turn) % TILE);
                    self.tile::<TILE, GROUP>(tile, place(first), turn < TILE);
                }
                for token in tiled..tokens {
                    self.tile::<1, GROUP>([token], place(token), turn == 0);
                }
            }
            for token in (0..tiled).filter(|token| token % TILE >= rows.div_ceil(GROUP)) {
                let place = Place {
                    row: 0,
                    column,
                    x_ahead: token * width + column,
                    phi_ahead: column,
                };
                self.tile::<1, 0>([token], place, true);
            }
            if column + SPAN >= self.whole || (column / SPAN + 1).is_multiple_of(SETTLE_SPANS) {
                self.settle(out);
            }
        }
    }

    /// Adds a span of the products, and if `squares`, of the first token's squares.
    #[inline(always)]
    fn tile<const TILE: usize, const ROWS: usize>(
        &mut self,
        tokens: [usize; TILE],
        place: Place,
        squares: bool,
    ) {
        let simd = self.simd;
        let len = SPAN.min(self.whole - place.column);
        let x = each!([&self.x[..0]; TILE], |t| &self.x
            [tokens[t] * self.width + place.column..][..len]);
        let phi = Panel::new(&self.phi[place.column..], self.width);
        let phi = phi.rows::<ROWS>(place.row, self.rows - 1, len);
        let x_ahead = self.x.as_ptr().wrapping_add(place.x_ahead);
        let phi_ahead = self.phi.as_ptr().wrapping_add(place.phi_ahead);
        let zeros = [simd.splat(0.0); TILE];
        let mut sums = [zeros; ROWS];
        let mut squared = zeros[0];
        let step = STEP * S::LANES;
        let mut at = 0;
        while at <= len && len - at >= step {
            // A check between the two vectors would make the compiler spill the sums.
            let x = each!(x, |t| &x[t][at..][..step]);
            let phi = each!(phi, |m| &phi[m][at..][..step]);
            prefetch_far(x_ahead, at);
            for vector in 0..STEP {
                let block = Block::<S, 1> {
                    simd,
                    at: vector * S::LANES,
                    whole: true,
                };
                prefetch_far(phi_ahead, at + block.at);
                let values = each!(zeros, |t| block.load(x[t])[0]);
                squared = values[0].mul_add(values[0], squared);
                for m in 0..ROWS {
                    let [weights] = block.load(phi[m]);
                    sums[m] = each!(zeros, |t| values[t].mul_add(weights, sums[m][t]));
                }
            }
            at += step;
        }
        for t in 0..TILE {
            let slots = row_mut(self.lanes, tokens[t], self.slots * S::LANES);
            let group = &mut slots[place.row * S::LANES..][..ROWS * S::LANES];
            for (m, sums) in sums.iter().enumerate() {
                add(simd, sums[t], row_mut(group, m, S::LANES));
            }
            if t == 0 && squares {
                add(simd, squared, row_mut(slots, self.slots - 1, S::LANES));
            }
        }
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
