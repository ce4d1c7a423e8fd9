//! Rotary position embedding of consecutive rows.

use fearless_simd::prelude::*;

use super::block::{Block, each, for_blocks};
use super::isa::{Element, Isa, MAX_LANES};
use super::level::{Level, dispatch};
use super::memory::Stores;
use crate::slices::{Floats, FloatsMut, typed};

/// How far ahead of its arithmetic the input is prefetched.
const READ_AHEAD_BYTES: usize = 2048;

/// Where a row has the two members of each pair.
#[derive(Clone, Copy)]
pub(crate) enum PairLayout {
    Halves,
    Neighbours,
    /// One value serves both.
    Shared,
}

/// What all rows of a call have in common.
#[derive(Clone, Copy)]
pub(crate) struct Rotation<'a> {
    pub(crate) width: usize,
    /// They take up the start of a row, and the rest is copied.
    pub(crate) pairs: usize,
    pub(crate) in_input: PairLayout,
    pub(crate) in_tables: PairLayout,
    pub(crate) in_output: PairLayout,
    pub(crate) cos: Floats<'a>,
    pub(crate) sin: Floats<'a>,
    /// Whether each pair is multiplied by the transpose of its matrix.
    pub(crate) transposed: bool,
    pub(crate) stores: Stores,
}

/// The first and the second members of a block of pairs.
type Pairs<S> = [[<S as Simd>::f32s; 2]; 2];

impl Rotation<'_> {
    /// Turns a row of `x` for each of `starts`, which says where its part of the tables is.
    pub(crate) fn run(&self, level: Level, starts: &[usize], x: Floats, out: FloatsMut) {
        typed!(Floats, x, |x| dispatch!(level, |simd| self.rows(
            simd,
            starts,
            x,
            out.like(x)
        )));
    }

    #[inline(always)]
    fn rows<S: Isa, T: Element>(self, simd: S, starts: &[usize], x: &[T], out: &mut [T]) {
        let cos = self.cos.like(x);
        let sin = self.sin.like(x);
        let turned = 2 * self.pairs;
        let table_width = match self.in_tables {
            PairLayout::Shared => self.pairs,
            _ => turned,
        };
        let rows = x.chunks_exact(self.width);
        for ((x, out), &start) in rows.zip(out.chunks_exact_mut(self.width)).zip(starts) {
            if turned < self.width {
                out[turned..].copy_from_slice(&x[turned..]);
            }
            let x = &x[..turned];
            let out = &mut out[..turned];
            let cos = &cos[start..][..table_width];
            let sin = &sin[start..][..table_width];
            if let [PairLayout::Neighbours, PairLayout::Neighbours] =
                [self.in_tables, self.in_output]
                && S::TUNED
            {
                self.neighbours(simd, x, [cos, sin], out);
                continue;
            }
            for_blocks!(simd, 0..self.pairs, 2, |block| {
                doubled(block).prefetch(x, READ_AHEAD_BYTES / size_of::<T>());
                let [a, b] = load(block, x, self.in_input);
                let cos = load(block, cos, self.in_tables);
                let mut sin = load(block, sin, self.in_tables);
                if self.transposed {
                    sin = [each!(a, |i| -sin[1][i]), each!(a, |i| -sin[0][i])];
                }
                let results = [
                    each!(a, |i| a[i].mul_sub(cos[0][i], b[i] * sin[0][i])),
                    each!(a, |i| b[i].mul_add(cos[1][i], a[i] * sin[1][i])),
                ];
                store(block, results, out, self.in_output, self.stores);
            });
        }
    }

    /// Where all pairs are neighbours, they need not be taken apart: each lane finds its partner by
    /// one swap.
    #[inline(always)]
    fn neighbours<S: Isa, T: Element>(
        self,
        simd: S,
        x: &[T],
        [cos, sin]: [&[T]; 2],
        out: &mut [T],
    ) {
        const SIGNS: [f32; MAX_LANES] = each!([0.0; MAX_LANES], |lane| [-1.0, 1.0][lane % 2]);
        let signs = S::f32s::from_slice(simd, &SIGNS[..S::LANES]);
        let len = x.len();
        let cos = &cos[..len];
        let sin = &sin[..len];
        let out = &mut out[..len];
        for_blocks!(simd, 0..len, 4, |block| {
            block.prefetch(x, READ_AHEAD_BYTES / size_of::<T>());
            let x = block.load(x);
            let mut sin = block.load(sin);
            if self.transposed {
                sin = each!(sin, |i| -partners::<S>(sin[i]));
            }
            let crossed = each!(x, |i| partners::<S>(x[i]) * (sin[i] * signs));
            let cos = block.load(cos);
            block.store(
                each!(x, |i| x[i].mul_add(cos[i], crossed[i])),
                out,
                self.stores,
            );
        });
    }
}

/// Swaps each even lane with the next.
#[inline(always)]
fn partners<S: Isa>(values: S::f32s) -> S::f32s {
    let pairs = values.bitcast::<S::u64s>();
    ((pairs << 32) | (pairs >> 32)).bitcast()
}

/// The elements of a block of pairs that lie as neighbours.
#[inline(always)]
fn doubled<S: Isa>(block: Block<S, 2>) -> Block<S, 4> {
    Block {
        simd: block.simd,
        at: 2 * block.at,
        whole: block.whole,
    }
}

#[inline(always)]
fn load<S: Isa, T: Element>(block: Block<S, 2>, row: &[T], layout: PairLayout) -> Pairs<S> {
    match layout {
        PairLayout::Halves => {
            let (firsts, seconds) = row.split_at(row.len() / 2);
            [block.load(firsts), block.load(seconds)]
        }
        PairLayout::Neighbours => {
            let [a, b, c, d] = doubled(block).load(row);
            let low = a.deinterleave(b);
            let high = c.deinterleave(d);
            [[low.0, high.0], [low.1, high.1]]
        }
        PairLayout::Shared => [block.load(row); 2],
    }
}

#[inline(always)]
fn store<S: Isa, T: Element>(
    block: Block<S, 2>,
    [a, b]: Pairs<S>,
    row: &mut [T],
    layout: PairLayout,
    stores: Stores,
) {
    if let PairLayout::Neighbours = layout {
        let low = a[0].interleave(b[0]);
        let high = a[1].interleave(b[1]);
        doubled(block).store([low.0, low.1, high.0, high.1], row, stores);
    } else {
        let (firsts, seconds) = row.split_at_mut(row.len() / 2);
        block.store(a, firsts, stores);
        block.store(b, seconds, stores);
    }
}
