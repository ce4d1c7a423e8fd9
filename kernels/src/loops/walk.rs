//! The offsets of a layout's elements in row-major order, over as few axes as possible.

use std::cmp::Reverse;
use std::iter;
use std::ops::Range;

use super::view::{Layout, MAX_RANK, Order, order_by};
use crate::cpu::spans;

/// The elements of a block. A few blocks fit in the first-level cache.
pub(super) const BLOCK: usize = 1024;

/// The elements that are looked up at a time, so that finding them costs little.
pub(super) const STRETCH: usize = 8 * BLOCK;

/// A stretch of a transposed tensor has this many rows, so that it uses whole cache lines.
const TRANSPOSED_ROWS: usize = 32;

/// But no more elements than this.
const LONGEST_STRETCH: usize = 1 << 18;

/// Axes that continue each other are merged. The innermost comes first.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    rank: usize,
    sizes: [usize; MAX_RANK],
    strides: [usize; MAX_RANK],
    offset: usize,
    len: usize,
}

/// Consecutive elements of a walk that form a matrix.
pub(super) struct Plane {
    pub(super) offset: usize,
    pub(super) sizes: [usize; 2],
    pub(super) strides: [usize; 2],
}

impl Walk {
    pub(super) fn new(layout: &Layout) -> Self {
        let mut sizes = [1; MAX_RANK];
        let mut strides = [0_usize; MAX_RANK];
        let mut rank = 0;
        for axis in (0..MAX_RANK).rev().filter(|&axis| layout.sizes[axis] > 1) {
            let size = layout.sizes[axis];
            let stride = layout.strides[axis];
            if rank > 0 && strides[rank - 1].checked_mul(sizes[rank - 1]) == Some(stride) {
                sizes[rank - 1] *= size;
            } else {
                sizes[rank] = size;
                strides[rank] = stride;
                rank += 1;
            }
        }
        Self {
            rank,
            sizes,
            strides,
            offset: layout.offset,
            len: layout.numel(),
        }
    }

    /// The distance between neighbours, if it is always the same.
    pub(super) fn even_stride(&self) -> Option<usize> {
        (self.rank <= 1).then_some(self.strides[0])
    }

    /// How many elements are best moved at a time.
    pub(super) fn stretch(&self) -> usize {
        if (1..self.strides[0]).contains(&self.strides[1]) {
            (self.sizes[0].saturating_mul(TRANSPOSED_ROWS)).clamp(STRETCH, LONGEST_STRETCH)
        } else {
            STRETCH
        }
    }

    #[inline]
    pub(super) fn offset(&self, mut index: usize) -> usize {
        let mut offset = self.offset;
        let last = self.rank.saturating_sub(1);
        for axis in 0..last {
            offset += index % self.sizes[axis] * self.strides[axis];
            index /= self.sizes[axis];
        }
        offset + index * self.strides[last]
    }

    /// The offset of the first element in `range`, if there is one and the others follow it.
    #[inline]
    pub(super) fn contiguous(&self, range: &Range<usize>) -> Option<usize> {
        assert!(range.end <= self.len);
        let in_one_row =
            || self.rank <= 1 || range.start % self.sizes[0] + range.len() <= self.sizes[0];
        (!range.is_empty() && self.strides[0] == 1 && in_one_row())
            .then(|| self.offset(range.start))
    }

    /// The elements in `range`, in order.
    pub(super) fn planes(&self, mut range: Range<usize>) -> impl Iterator<Item = Plane> {
        assert!(range.end <= self.len);
        let [width, height, ..] = self.sizes;
        iter::from_fn(move || {
            let index = range.start;
            let left = range.len();
            if left == 0 {
                return None;
            }
            let row = index / width;
            let column = index % width;
            let sizes = if column > 0 || left < width {
                [1, left.min(width - column)]
            } else {
                [(left / width).min(height - row % height), width]
            };
            range.start += sizes[0] * sizes[1];
            let strides = [self.strides[1], self.strides[0]];
            Some(Plane {
                offset: self.offset(index),
                sizes,
                strides,
            })
        })
    }
}

/// The order in which to visit the axes of `out`, and of `inputs` of its shape: as `out` lies in
/// memory, but with the contiguous axis of a transposed input second from the inside.
pub(super) fn visiting_order(out: &Layout, inputs: impl IntoIterator<Item = Layout>) -> Order {
    let mut order = order_by(|axis| (out.sizes[axis] > 1, Reverse(out.strides[axis])));
    let [outer @ .., innermost] = &mut order;
    let mut transposed = inputs
        .into_iter()
        .filter(|input| input.strides[*innermost] > 1);
    let contiguous = transposed.find_map(|input| {
        (outer.iter()).position(|&axis| input.strides[axis] == 1 && input.sizes[axis] > 1)
    });
    if let Some(position) = contiguous {
        outer[position..].rotate_left(1);
    }
    order
}

/// Cuts `range` into ranges of `step`; the last may be shorter.
pub(super) fn within(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    spans(range.len(), step).map(move |span| range.start + span.start..range.start + span.end)
}
