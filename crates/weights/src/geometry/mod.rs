//! Boxes of indices, and maps between them. Intervals are half-open and order is row-major.

mod block;
mod flat;
mod gap;
mod tile;
mod union;

pub use block::{Block, local_block_box};
pub(crate) use flat::{Axis, FlatBlock, MAX_BLOCKS, Side};
pub(crate) use gap::first_gap;
pub use tile::{Tiles, tile_box};
pub(crate) use union::bounded_union_volume;
pub use union::box_union_volume;

use std::ops::Range;

use ascend_ops_io::input::{self, MAX_DIMS};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, Result};

/// A box of indices. One of no dimensions holds one element.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "(Vec<u64>, Vec<u64>)", into = "(Vec<u64>, Vec<u64>)")]
pub struct Region {
    /// The offsets, then the lengths. A large check holds many boxes, so they share an allocation.
    numbers: Box<[u64]>,
}

impl Region {
    /// The box that starts at `offsets` and extends by `lengths`.
    ///
    /// # Errors
    ///
    /// [`Error::Geometry`], if the two differ in length, have more than 64 entries, or overflow 64
    /// bits.
    pub fn new(offsets: &[u64], lengths: &[u64]) -> Result<Self> {
        let refuse = |problem: String| Err(Error::Geometry(problem));
        if offsets.len().max(lengths.len()) > MAX_DIMS {
            return refuse(format!("a box has at most {MAX_DIMS} dimensions"));
        }
        if offsets.len() != lengths.len() {
            return refuse(format!(
                "offsets {offsets:?} and lengths {lengths:?} differ in their number of dimensions"
            ));
        }
        let ends_fit = offsets
            .iter()
            .zip(lengths)
            .all(|(at, n)| at.checked_add(*n).is_some());
        if !ends_fit || element_count(lengths).is_none() {
            return refuse(format!(
                "the box {offsets:?}+{lengths:?} does not fit in 64 bits"
            ));
        }
        Ok(Self::of(offsets, lengths))
    }

    /// A box that is known to be valid, such as a part of another.
    pub(crate) fn of(offsets: &[u64], lengths: &[u64]) -> Self {
        Self {
            numbers: [offsets, lengths].concat().into(),
        }
    }

    pub(crate) fn whole(shape: &[u64]) -> Self {
        Self::of(&vec![0; shape.len()], shape)
    }

    /// The index of the first element.
    pub fn offsets(&self) -> &[u64] {
        &self.numbers[..self.ndim()]
    }

    /// The extent along each dimension.
    pub fn lengths(&self) -> &[u64] {
        &self.numbers[self.ndim()..]
    }

    /// The number of elements.
    pub fn volume(&self) -> u64 {
        volume(self.lengths())
    }

    pub(crate) fn ndim(&self) -> usize {
        self.numbers.len() / 2
    }

    pub(crate) fn range(&self, dim: usize) -> Range<u64> {
        self.offsets()[dim]..self.offsets()[dim] + self.lengths()[dim]
    }

    pub(crate) fn set_range(&mut self, dim: usize, range: Range<u64>) {
        let ndim = self.ndim();
        self.numbers[dim] = range.start;
        self.numbers[ndim + dim] = range.end - range.start;
    }

    pub(crate) fn lies_within(&self, shape: &[u64]) -> bool {
        self.ndim() == shape.len() && (0..shape.len()).all(|dim| self.range(dim).end <= shape[dim])
    }

    /// The flat positions, in a tensor of `shape`, from this box's first element to its last.
    pub(crate) fn flat_span(&self, shape: &[u64]) -> Range<u64> {
        let flat = |index: &dyn Fn(usize) -> u64| {
            (0..shape.len()).fold(0, |flat, dim| flat * shape[dim] + index(dim))
        };
        flat(&|dim| self.range(dim).start)..flat(&|dim| self.range(dim).end - 1) + 1
    }

    /// Grows by `other`, if the two make one box.
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let mut differing = (0..self.ndim()).filter(|&dim| self.range(dim) != other.range(dim));
        let Some(dim) = differing.next() else {
            return true;
        };
        let ours = self.range(dim);
        let theirs = other.range(dim);
        let joins =
            differing.next().is_none() && ours.start <= theirs.end && theirs.start <= ours.end;
        if joins {
            self.set_range(dim, ours.start.min(theirs.start)..ours.end.max(theirs.end));
        }
        joins
    }
}

impl TryFrom<(Vec<u64>, Vec<u64>)> for Region {
    type Error = Error;

    fn try_from((offsets, lengths): (Vec<u64>, Vec<u64>)) -> Result<Self> {
        Self::new(&offsets, &lengths)
    }
}

impl From<Region> for (Vec<u64>, Vec<u64>) {
    fn from(region: Region) -> Self {
        (region.offsets().to_vec(), region.lengths().to_vec())
    }
}

/// The number of elements of a shape, if 64 bits hold it.
pub(crate) fn element_count(shape: &[u64]) -> Option<u64> {
    if shape.contains(&0) {
        return Some(0);
    }
    shape
        .iter()
        .try_fold(1, |count: u64, &length| count.checked_mul(length))
}

/// The number of elements of a shape that has been validated.
pub(crate) fn volume(shape: &[u64]) -> u64 {
    element_count(shape).unwrap_or(u64::MAX)
}

/// Refuses a tensor so large that sums of positions in it could overflow.
pub(crate) fn validate_shape(shape: &[u64]) -> Result<(), String> {
    require!(
        shape.len() <= MAX_DIMS,
        "it has more than {MAX_DIMS} dimensions"
    );
    input::element_count(shape)
        .map(drop)
        .map_err(|problem| problem.to_string())
}

/// The row-major strides of a shape.
pub(crate) fn strides(shape: &[u64]) -> Vec<u64> {
    (0..shape.len())
        .map(|dim| volume(&shape[dim + 1..]))
        .collect()
}

/// The index of the element at a flat position.
pub(crate) fn unravel(flat: u64, shape: &[u64]) -> Vec<u64> {
    shape
        .iter()
        .zip(strides(shape))
        .map(|(length, stride)| flat / stride % length)
        .collect()
}

/// The index of the element at a position of strided storage. Of several, it is one.
pub(crate) fn unravel_strided(mut position: u64, shape: &[u64], strides: &[u64]) -> Vec<u64> {
    let mut dims: Vec<usize> = (0..shape.len()).filter(|&dim| strides[dim] > 0).collect();
    dims.sort_by_key(|&dim| std::cmp::Reverse(strides[dim]));
    let mut index = vec![0; shape.len()];
    for dim in dims {
        index[dim] = (position / strides[dim]).min(shape[dim] - 1);
        position -= index[dim] * strides[dim];
    }
    index
}

/// The `i` below `count` for which `base + i * step` lies in `range`.
fn steps_within(base: u64, step: u64, count: u64, range: &Range<u64>) -> Range<u64> {
    let first_reaching = |bound: u64| bound.saturating_sub(base).div_ceil(step).min(count);
    first_reaching(range.start)..first_reaching(range.end)
}
