//! Blocks as the engine tracks them: strided maps between flat positions of two tensors.
//!
//! In flat positions a reshape changes nothing, and one block can describe an interleaving that
//! would take thousands of boxes. Whatever works on dimensions first *aligns* a block: it splits
//! it until no step carries from one dimension into the next.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut, Range};

use serde::Deserialize;

use super::{Region, Tiles, steps_within, strides, volume};
use crate::error::require;

/// The most blocks that one tensor may need.
pub(crate) const MAX_BLOCKS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    #[default]
    Model,
    Reference,
}

/// A number for each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pair([u64; 2]);

impl Index<Side> for Pair {
    type Output = u64;

    fn index(&self, side: Side) -> &u64 {
        &self.0[side as usize]
    }
}

impl IndexMut<Side> for Pair {
    fn index_mut(&mut self, side: Side) -> &mut u64 {
        &mut self.0[side as usize]
    }
}

impl Pair {
    fn times(self, factor: u64) -> Self {
        Self(self.0.map(|number| number * factor))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axis {
    pub length: u64,
    pub stride: Pair,
}

impl Axis {
    fn reach(&self, side: Side) -> u64 {
        (self.length - 1) * self.stride[side]
    }
}

/// On each side, element `i` is at `start + Σ i[a] * axes[a].stride`. No two elements share a
/// position, there is at least one, and every axis is longer than 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FlatBlock {
    pub start: Pair,
    pub axes: Vec<Axis>,
}

impl FlatBlock {
    /// The first `length` positions of both sides.
    pub fn identity(length: u64) -> Self {
        let axes = if length > 1 {
            vec![Axis {
                length,
                stride: Pair([1, 1]),
            }]
        } else {
            vec![]
        };
        Self {
            start: Pair([0, 0]),
            axes,
        }
    }

    pub fn volume(&self) -> u64 {
        self.axes.iter().map(|axis| axis.length).product()
    }

    /// From the lowest position to just past the highest.
    pub fn span(&self, side: Side) -> Range<u64> {
        let reach: u64 = self.axes.iter().map(|axis| axis.reach(side)).sum();
        self.start[side]..self.start[side] + reach + 1
    }

    /// The position of the `nth` element in row-major order of the axes.
    pub fn position(&self, side: Side, mut nth: u64) -> u64 {
        let mut position = self.start[side];
        for axis in self.axes.iter().rev() {
            position += nth % axis.length * axis.stride[side];
            nth /= axis.length;
        }
        position
    }

    /// The same map with as few axes as possible, in the order of `side`.
    pub fn coalesced(mut self, side: Side) -> Self {
        self.axes
            .sort_unstable_by_key(|axis| Reverse(axis.stride[side]));
        self.axes.dedup_by(|inner, outer| {
            let joins = outer.stride == inner.stride.times(inner.length);
            if joins {
                *outer = Axis {
                    length: outer.length * inner.length,
                    ..*inner
                };
            }
            joins
        });
        self
    }

    /// The positions of one side, mapped to themselves.
    pub fn footprint(mut self, side: Side) -> Self {
        self.start = Pair([self.start[side]; 2]);
        for axis in &mut self.axes {
            axis.stride = Pair([axis.stride[side]; 2]);
        }
        self.coalesced(side)
    }

    pub fn narrowed(&self, axis: usize, steps: Range<u64>) -> Self {
        let mut part = self.clone();
        part.advance(&self.axes[axis], steps.start);
        part.axes[axis].length = steps.end - steps.start;
        part.axes.retain(|axis| axis.length > 1);
        part
    }

    fn advance(&mut self, axis: &Axis, steps: u64) {
        for side in [Side::Reference, Side::Model] {
            self.start[side] += steps * axis.stride[side];
        }
    }

    /// Parts of at most `limit` elements, in order.
    pub fn tiles(self, limit: u64) -> impl Iterator<Item = Self> {
        let lengths: Vec<u64> = self.axes.iter().map(|axis| axis.length).collect();
        Tiles::new(Region::whole(&lengths), limit).map(move |tile| {
            let mut part = self.clone();
            for (at, axis) in self.axes.iter().enumerate() {
                part.advance(axis, tile.offsets()[at]);
                part.axes[at].length = tile.lengths()[at];
            }
            part.axes.retain(|axis| axis.length > 1);
            part
        })
    }

    /// Parts in which each axis moves along a single dimension of `shape`.
    pub fn aligned(&self, side: Side, shape: &[u64]) -> Result<Vec<Self>, String> {
        let mut parts = vec![self.clone().coalesced(side)];
        for row in strides(shape).into_iter().filter(|&row| row > 1) {
            let mut pending = std::mem::take(&mut parts);
            while let Some(part) = pending.pop() {
                part.split_at_rows(side, row, &mut pending, &mut parts);
                require!(
                    pending.len() + parts.len() <= MAX_BLOCKS,
                    "it takes more than {MAX_BLOCKS} blocks, so it cannot be tracked"
                );
            }
        }
        Ok(parts)
    }

    /// One step towards parts whose axes move either by whole rows or inside a row.
    fn split_at_rows(
        mut self,
        side: Side,
        row: u64,
        pending: &mut Vec<Self>,
        done: &mut Vec<Self>,
    ) {
        let inside = || {
            self.axes
                .iter()
                .enumerate()
                .filter(|(_, axis)| axis.stride[side] % row != 0)
        };
        let last = self.start[side] % row + inside().map(|(_, axis)| axis.reach(side)).sum::<u64>();
        let widest = inside().max_by_key(|(_, axis)| axis.stride[side]);
        let Some((at, &axis)) = widest.filter(|_| last >= row) else {
            return done.push(self);
        };
        let period = row / gcd(row, axis.stride[side]);
        let periods = axis.length / period;
        if periods > 1 {
            if periods * period < axis.length {
                pending.push(self.narrowed(at, periods * period..axis.length));
            }
            self.axes[at].length = period;
            self.axes.push(Axis {
                length: periods,
                stride: axis.stride.times(period),
            });
            pending.push(self);
        } else {
            let fitting = steps_within(
                last - axis.reach(side),
                axis.stride[side],
                axis.length,
                &(0..row),
            );
            let cut = fitting.end.max(1);
            pending.extend([
                self.narrowed(at, cut..axis.length),
                self.narrowed(at, 0..cut),
            ]);
        }
    }

    /// Moves an aligned block to another layout: index `i` of `shape` goes to the position
    /// `Σ place(dim, i[dim]) * new_strides[dim]`, where `place` adds a constant.
    pub fn relocate(
        &mut self,
        side: Side,
        shape: &[u64],
        new_strides: &[u64],
        place: impl Fn(usize, u64) -> u64,
    ) {
        let old = strides(shape);
        let start = self.start[side];
        self.start[side] = (0..shape.len())
            .map(|dim| place(dim, start / old[dim] % shape[dim]) * new_strides[dim])
            .sum();
        for axis in &mut self.axes {
            let dim = dim_of(axis.stride[side], &old);
            axis.stride[side] = axis.stride[side] / old[dim] * new_strides[dim];
        }
    }

    /// The same elements where a box of `shape` is stored with `strides`, or else row-major.
    pub fn in_storage(
        self,
        side: Side,
        shape: &[u64],
        strides: Option<&[u64]>,
    ) -> Result<Vec<Self>, String> {
        let Some(strides) = strides else {
            return Ok(vec![self]);
        };
        let mut parts = self.aligned(side, shape)?;
        for part in &mut parts {
            part.relocate(side, shape, strides, |_, index| index);
        }
        Ok(parts)
    }

    /// The parts inside `window` of a tensor of `shape`, with positions counted in the window.
    pub fn cropped(&self, side: Side, shape: &[u64], window: &Region) -> Result<Vec<Self>, String> {
        if window.volume() == 0 {
            return Ok(vec![]);
        }
        if window.volume() == volume(shape) {
            return Ok(vec![self.clone()]);
        }
        let ours = self.span(side);
        let theirs = window.flat_span(shape);
        if ours.end <= theirs.start || theirs.end <= ours.start {
            return Ok(vec![]);
        }
        let mut parts = self.aligned(side, shape)?;
        let old = strides(shape);
        for dim in (0..shape.len()).filter(|&dim| window.lengths()[dim] < shape[dim]) {
            for part in std::mem::take(&mut parts) {
                part.clip(side, shape, &old, dim, &window.range(dim), &mut parts);
            }
        }
        let new = strides(window.lengths());
        for part in &mut parts {
            part.relocate(side, shape, &new, |dim, index| {
                index - window.offsets()[dim]
            });
        }
        Ok(parts)
    }

    /// Keeps what an aligned block has in `range` of one dimension.
    fn clip(
        self,
        side: Side,
        shape: &[u64],
        strides: &[u64],
        dim: usize,
        range: &Range<u64>,
        kept: &mut Vec<Self>,
    ) {
        let unit = strides[dim];
        let moving = || {
            self.axes
                .iter()
                .enumerate()
                .filter(|(_, axis)| dim_of(axis.stride[side], strides) == dim)
        };
        let first = self.start[side] / unit % shape[dim];
        let last = first
            + moving()
                .map(|(_, axis)| axis.reach(side) / unit)
                .sum::<u64>();
        if range.start <= first && last < range.end {
            return kept.push(self);
        }
        let Some((at, outer)) = moving().max_by_key(|(_, axis)| axis.stride[side]) else {
            return;
        };
        // Each step of the outer axis covers a stretch from `first` to `first + inner`.
        let inner = last - first - outer.reach(side) / unit;
        let steps = |starts| steps_within(first, outer.stride[side] / unit, outer.length, &starts);
        let touching = steps(range.start.saturating_sub(inner)..range.end);
        let mut whole = steps(range.start..range.end.saturating_sub(inner));
        if whole.is_empty() {
            whole = touching.end..touching.end;
        } else {
            kept.push(self.narrowed(at, whole.clone()));
        }
        for step in (touching.start..whole.start).chain(whole.end..touching.end) {
            self.narrowed(at, step..step + 1)
                .clip(side, shape, strides, dim, range, kept);
        }
    }

    /// The elements of one side as boxes of `shape`. A stride's gaps are not covered.
    pub fn boxes(&self, side: Side, shape: &[u64], boxes: &mut Vec<Region>) -> Result<(), String> {
        const MAX_BOXES: u64 = 1 << 20;
        let units = strides(shape);
        for mut part in self.clone().footprint(side).aligned(side, shape)? {
            let mut lengths = vec![1; shape.len()];
            part.axes.retain(|axis| {
                let dim = dim_of(axis.stride[side], &units);
                let is_dense = axis.stride[side] == units[dim];
                if is_dense {
                    lengths[dim] = axis.length;
                }
                !is_dense
            });
            require!(
                boxes.len() as u64 + part.volume() <= MAX_BOXES,
                "it is read in more than {MAX_BOXES} separate boxes, so it cannot be tracked"
            );
            let corners =
                (0..part.volume()).map(|nth| super::unravel(part.position(side, nth), shape));
            boxes.extend(corners.map(|corner| Region::of(&corner, &lengths)));
        }
        Ok(())
    }
}

/// The dimension along which an aligned axis moves.
fn dim_of(stride: u64, strides: &[u64]) -> usize {
    strides.partition_point(|&unit| unit > stride)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
