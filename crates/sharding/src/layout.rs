//! Which part of a tensor each rank holds.

use std::ops::Range;

use crate::error::{Error, Result, element_count, require};
use crate::{Mesh, RaggedShard, Reduction};

/// How a tensor is spread over a [`Mesh`]. It knows the tensor's rank, but not its sizes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub(crate) mesh: Mesh,
    /// Per tensor dimension, the mesh axes that split it, outermost first.
    pub(crate) splits: Vec<Vec<usize>>,
    /// Per mesh axis.
    pub(crate) partial: Vec<Option<Reduction>>,
    /// The ragged axis. A ragged layout has no other split and no partial axis.
    pub(crate) ragged: Option<(usize, RaggedShard)>,
}

/// A box of a tensor that one rank holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The index of its first element.
    pub offsets: Vec<u64>,
    /// Its size along each dimension.
    pub lengths: Vec<u64>,
}

impl Layout {
    /// The most dimensions that a tensor may have.
    pub const MAX_DIMS: usize = 64;

    /// Every rank holds all of a tensor with `ndim` dimensions.
    pub fn replicated(mesh: &Mesh, ndim: usize) -> Result<Self> {
        require_ndim(ndim)?;
        Self::from_splits(mesh, vec![Vec::new(); ndim])
    }

    /// Per tensor dimension, the names of the mesh axes that split it, outermost first.
    /// The name `"None"` is ignored.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if the mesh has no such axis or one is used twice.
    pub fn from_axis_names(mesh: &Mesh, entries: &[&[&str]]) -> Result<Self> {
        let splits = entries.iter().map(|entry| {
            let names = entry.iter().filter(|&&name| name != "None");
            names.map(|name| mesh.axis(name)).collect()
        });
        Self::from_splits(mesh, splits.collect::<Result<_>>()?)
    }

    /// Per tensor dimension, the mesh axes that split it, outermost first. They are **numbered
    /// from the right**: 0 is the last axis of the mesh. The number -1 is ignored.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if the mesh has no such axis or one is used twice.
    pub fn from_tensor_map(mesh: &Mesh, entries: &[&[i64]]) -> Result<Self> {
        let last = mesh.shape().len() as i64 - 1;
        let axis = |&number: &i64| {
            require!(
                (0..=last).contains(&number),
                "tensor_map entries lie between -1 and {last} on this mesh, got {number}"
            );
            Ok((last - number) as usize)
        };
        let splits = entries
            .iter()
            .map(|entry| entry.iter().filter(|&&m| m != -1).map(axis).collect());
        Self::from_splits(mesh, splits.collect::<Result<_>>()?)
    }

    pub(crate) fn from_splits(mesh: &Mesh, splits: Vec<Vec<usize>>) -> Result<Self> {
        require_ndim(splits.len())?;
        let mut used = vec![false; mesh.shape().len()];
        for &axis in splits.iter().flatten() {
            require!(
                !std::mem::replace(&mut used[axis], true),
                "mesh axis {} is used twice",
                mesh.names()[axis]
            );
        }
        Ok(Self {
            mesh: mesh.clone(),
            splits,
            partial: vec![None; used.len()],
            ragged: None,
        })
    }

    pub(crate) fn ragged(
        mesh: &Mesh,
        axis: usize,
        shard: RaggedShard,
        ndim: usize,
    ) -> Result<Self> {
        shard.require_ndim(ndim)?;
        let units = shard.rank_count();
        let size = mesh.shape()[axis];
        require!(
            units as u64 == size,
            "local_units has {units} entries, but mesh axis {} has {size} ranks",
            mesh.names()[axis]
        );
        Ok(Self {
            ragged: Some((axis, shard)),
            ..Self::replicated(mesh, ndim)?
        })
    }

    /// Marks the tensor as waiting for `reduction` across the mesh axis called `axis`.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the mesh has no such axis or it splits the tensor, and
    /// [`Error::Unsupported`] for a ragged layout.
    pub fn with_partial(mut self, axis: &str, reduction: Reduction) -> Result<Self> {
        let index = self.mesh.axis(axis)?;
        if self.ragged.is_some() {
            return Err(Error::Unsupported(
                "a ragged layout cannot be partial".into(),
            ));
        }
        require!(
            !self.splits.iter().flatten().any(|&split| split == index),
            "mesh axis {axis} cannot both split the tensor and be partial"
        );
        self.partial[index] = Some(reduction);
        Ok(self)
    }

    /// The mesh.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The number of tensor dimensions.
    pub fn ndim(&self) -> usize {
        self.splits.len()
    }

    /// Per tensor dimension, the mesh axes that split it, numbered as in
    /// [`from_tensor_map`](Self::from_tensor_map). A whole dimension has none, and a ragged axis
    /// shows only in [`placements`](Self::placements).
    pub fn tensor_map(&self) -> Vec<Vec<i64>> {
        let last = self.mesh.shape().len() - 1;
        let entry = |axes: &Vec<usize>| axes.iter().map(|axis| (last - axis) as i64).collect();
        self.splits.iter().map(entry).collect()
    }

    /// Per mesh axis, the pending reduction.
    pub fn partial(&self) -> &[Option<Reduction>] {
        &self.partial
    }

    /// The shape of what a global rank holds of a tensor of `shape`. A ragged shard is flat.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if `shape` does not fit the layout or `rank` is not in the mesh.
    pub fn local_shape(&self, shape: &[u64], rank: u64) -> Result<Vec<u64>> {
        let coordinate = self.locate(shape, rank)?;
        match &self.ragged {
            Some((axis, ragged)) => {
                let slice = ragged.slice(shape, coordinate[*axis] as usize)?;
                Ok(vec![slice.end - slice.start])
            }
            None => Ok(self.piece(shape, &coordinate).lengths),
        }
    }

    /// The boxes that a global rank holds of a tensor of `shape`, in the order of its storage.
    /// There is exactly one, possibly empty, unless the layout is ragged.
    ///
    /// Uneven sizes are cut as `torch.chunk` cuts them, one mesh axis after the other:
    /// 10 over 4 is 3, 3, 3, 1, and 10 over 2 x 2 is 3, 2, 3, 2.
    ///
    /// ```
    /// use ascend_ops_sharding::{Layout, Mesh};
    ///
    /// let mesh = Mesh::new(&[4], &["tp"])?;
    /// let rows = Layout::from_axis_names(&mesh, &[&["tp"], &[]])?;
    /// let last = &rows.pieces(&[10, 6], 3)?[0];
    /// assert_eq!(last.offsets, [9, 0]);
    /// assert_eq!(last.lengths, [1, 6]);
    /// # Ok::<(), ascend_ops_sharding::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`local_shape`](Self::local_shape).
    pub fn pieces(&self, shape: &[u64], rank: u64) -> Result<Vec<Piece>> {
        let coordinate = self.locate(shape, rank)?;
        match &self.ragged {
            Some((axis, ragged)) => ragged.pieces(shape, coordinate[*axis] as usize),
            None => Ok(vec![self.piece(shape, &coordinate)]),
        }
    }

    fn locate(&self, shape: &[u64], rank: u64) -> Result<Vec<u64>> {
        require!(
            shape.len() == self.ndim(),
            "the layout has {} dimensions, but the shape is {shape:?}",
            self.ndim()
        );
        element_count(shape)?;
        self.mesh.coordinate(rank)
    }

    fn piece(&self, shape: &[u64], coordinate: &[u64]) -> Piece {
        let extent = |(&size, axes): (&u64, &Vec<usize>)| {
            let range = axes.iter().fold(0..size, |range, &axis| {
                chunk(range, self.mesh.shape()[axis], coordinate[axis])
            });
            (range.start, range.end - range.start)
        };
        let (offsets, lengths) = shape.iter().zip(&self.splits).map(extent).unzip();
        Piece { offsets, lengths }
    }
}

/// Part `index` of `range` cut in `count`, as `torch.chunk` cuts.
pub(crate) fn chunk(range: Range<u64>, count: u64, index: u64) -> Range<u64> {
    let step = (range.end - range.start).div_ceil(count);
    let edge = |index: u64| (range.start + index * step).min(range.end);
    edge(index)..edge(index + 1)
}

pub(crate) fn require_ndim(ndim: usize) -> Result<()> {
    require!(
        ndim <= Layout::MAX_DIMS,
        "a tensor has at most {} dimensions, got {ndim}",
        Layout::MAX_DIMS
    );
    Ok(())
}
