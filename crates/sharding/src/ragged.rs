//! Shards of unequal size.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result, element_count, require};
use crate::layout::{chunk, require_ndim};
use crate::{Mesh, Piece};

/// Cuts a flattened tensor into consecutive intervals, one per coordinate of a mesh axis, in
/// proportion to `local_units`. Cuts fall only between indices of the leading `dims`.
///
/// Units are never reduced: `(1, 2)` and `(2, 4)` differ. Clones share their data.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RaggedShard {
    leading_dims: usize,
    /// Prefix sums of the units, from 0 to their total.
    edges: Arc<[u64]>,
}

/// Element counts for one rank's side of an all-to-all, indexed by the peer's coordinate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllToAllSplits {
    /// What the rank sends to each peer.
    pub input_splits: Vec<u64>,
    /// What it receives from each peer.
    pub output_splits: Vec<u64>,
}

impl RaggedShard {
    /// `dims` is `0, 1, .., k-1` for some `k >= 1`. Units may be zero, but not all of them.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], for any other `dims` or units.
    pub fn new(dims: &[usize], local_units: &[u64]) -> Result<Self> {
        require!(
            !dims.is_empty() && dims.iter().copied().eq(0..dims.len()),
            "dims must be the leading dimensions (0, 1, ..., k-1), got {dims:?}"
        );
        let mut edges = Vec::with_capacity(local_units.len() + 1);
        let mut total = 0u64;
        edges.push(total);
        for &units in local_units {
            total = total
                .checked_add(units)
                .ok_or_else(|| Error::Invalid("the sum of local_units overflows 64 bits".into()))?;
            edges.push(total);
        }
        require!(total > 0, "local_units needs at least one positive entry");
        Ok(Self {
            leading_dims: dims.len(),
            edges: edges.into(),
        })
    }

    /// The cut that `Shard(0)` makes of a tensor with `rows > 0` rows on an axis of `ranks` ranks.
    pub fn from_shard(rows: u64, ranks: u64) -> Result<Self> {
        element_count(&[rows])?;
        require!(
            ranks <= Mesh::MAX_RANKS,
            "a mesh has at most {} ranks, got {ranks}",
            Mesh::MAX_RANKS
        );
        let parts = (0..ranks).map(|index| chunk(0..rows, ranks, index));
        let units: Vec<u64> = parts.map(|part| part.end - part.start).collect();
        Self::new(&[0], &units)
    }

    /// The leading dimensions, between whose indices the cuts fall.
    pub fn dims(&self) -> Range<usize> {
        0..self.leading_dims
    }

    /// The share of each coordinate.
    pub fn local_units(&self) -> impl ExactSizeIterator<Item = u64> {
        self.edges.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// The interval of the flattened tensor that `coordinate` holds. Takes constant time.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if there is no such coordinate, or the sum of the units does not divide
    /// the product of the leading sizes.
    pub fn slice(&self, shape: &[u64], coordinate: usize) -> Result<Range<u64>> {
        let unit = self.unit_size(shape)?;
        require!(
            coordinate < self.rank_count(),
            "rank {coordinate} is out of range: local_units has {} entries",
            self.rank_count()
        );
        Ok(self.edges[coordinate] * unit..self.edges[coordinate + 1] * unit)
    }

    /// The number of elements that each coordinate holds.
    pub fn splits(&self, shape: &[u64]) -> Result<Vec<u64>> {
        let unit = self.unit_size(shape)?;
        Ok(self.local_units().map(|units| units * unit).collect())
    }

    /// What `coordinate` sends and receives to go from this placement to `target`. The received
    /// parts, in order, are its new interval. `dims` and the sums of the units may differ.
    ///
    /// # Errors
    ///
    /// Those of [`slice`](Self::slice) for either placement, and [`Error::Invalid`] if their
    /// numbers of ranks differ.
    pub fn all_to_all_splits(
        &self,
        target: &Self,
        shape: &[u64],
        coordinate: usize,
    ) -> Result<AllToAllSplits> {
        require!(
            self.rank_count() == target.rank_count(),
            "the source has local_units for {} ranks, but the target for {}",
            self.rank_count(),
            target.rank_count()
        );
        let held = self.slice(shape, coordinate)?;
        let wanted = target.slice(shape, coordinate)?;
        Ok(AllToAllSplits {
            input_splits: target.overlaps(shape, held)?,
            output_splits: self.overlaps(shape, wanted)?,
        })
    }

    /// The interval of `coordinate` as at most `2 * ndim - 1` boxes, which follow each other in
    /// its storage. An empty interval has none.
    pub fn pieces(&self, shape: &[u64], coordinate: usize) -> Result<Vec<Piece>> {
        let Range { mut start, end } = self.slice(shape, coordinate)?;
        let strides: Vec<u64> = (1..=shape.len())
            .map(|dim| shape[dim..].iter().product())
            .collect();
        let mut pieces = Vec::new();
        while start < end {
            // Take whole rows of the outermost dimension that has one starting here.
            let fits = |&stride: &u64| start.is_multiple_of(stride) && stride <= end - start;
            let dim = strides.iter().position(fits).unwrap_or(shape.len() - 1);
            let index = |(stride, size): (&u64, &u64)| start / stride % size;
            let offsets: Vec<u64> = strides.iter().zip(shape).map(index).collect();
            let mut lengths = shape.to_vec();
            lengths[..dim].fill(1);
            lengths[dim] = (shape[dim] - offsets[dim]).min((end - start) / strides[dim]);
            start += lengths[dim] * strides[dim];
            pieces.push(Piece { offsets, lengths });
        }
        Ok(pieces)
    }

    pub(crate) fn rank_count(&self) -> usize {
        self.edges.len() - 1
    }

    pub(crate) fn require_ndim(&self, ndim: usize) -> Result<()> {
        require_ndim(ndim)?;
        require!(
            self.leading_dims <= ndim,
            "dims names {} dimensions, but the tensor has {ndim}",
            self.leading_dims
        );
        Ok(())
    }

    /// Elements per unit. Times any edge it is at most the element count, so cannot overflow.
    fn unit_size(&self, shape: &[u64]) -> Result<u64> {
        self.require_ndim(shape.len())?;
        let elements = element_count(shape)?;
        let cells: u64 = shape[..self.leading_dims].iter().product();
        let total = self.edges[self.rank_count()];
        require!(
            cells.is_multiple_of(total),
            "the first {} dimension(s) of shape {shape:?} hold {cells} cells, \
             which is not divisible by the sum of local_units, {total}",
            self.leading_dims
        );
        Ok(elements / total)
    }

    /// How much of `interval` each coordinate holds.
    fn overlaps(&self, shape: &[u64], interval: Range<u64>) -> Result<Vec<u64>> {
        let unit = self.unit_size(shape)?;
        let clip = |edge: u64| (edge * unit).clamp(interval.start, interval.end);
        let overlap = |pair: &[u64]| clip(pair[1]) - clip(pair[0]);
        Ok(self.edges.windows(2).map(overlap).collect())
    }
}

impl fmt::Display for RaggedShard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dims: Vec<usize> = self.dims().collect();
        let units: Vec<u64> = self.local_units().collect();
        write!(f, "RaggedShard(dims={dims:?}, local_units={units:?})")
    }
}

impl fmt::Debug for RaggedShard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
