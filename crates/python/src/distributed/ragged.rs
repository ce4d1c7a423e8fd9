//! Shards of unequal sizes.

use ascend_ops::sharding;
use pyo3::prelude::*;

use super::{natural, naturals, raise};

/// Offsets and lengths.
pub(super) type Piece = (Vec<u64>, Vec<u64>);

pub(super) fn pieces(pieces: sharding::Result<Vec<sharding::Piece>>) -> PyResult<Vec<Piece>> {
    let pieces = pieces.map_err(raise)?.into_iter();
    Ok(pieces.map(|piece| (piece.offsets, piece.lengths)).collect())
}

#[pyclass(frozen)]
pub(super) struct RaggedShard(sharding::RaggedShard);

#[pymethods]
impl RaggedShard {
    #[new]
    fn new(dims: &Bound<'_, PyAny>, local_units: &Bound<'_, PyAny>) -> PyResult<Self> {
        let dims = naturals("dims", dims)?;
        let shard = sharding::RaggedShard::new(&dims, &naturals("local_units", local_units)?);
        shard.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_shard(rows: u64, ranks: u64) -> PyResult<Self> {
        let shard = sharding::RaggedShard::from_shard(rows, ranks);
        shard.map(Self).map_err(raise)
    }

    fn dims(&self) -> Vec<usize> {
        self.0.dims().collect()
    }

    fn local_units(&self) -> Vec<u64> {
        self.0.local_units().collect()
    }

    fn slice(&self, shape: &Bound<'_, PyAny>, rank: &Bound<'_, PyAny>) -> PyResult<(u64, u64)> {
        let shape = naturals("shape", shape)?;
        let rank = natural("rank", rank)?;
        let slice = self.0.slice(&shape, rank).map_err(raise)?;
        Ok((slice.start, slice.end))
    }

    fn splits(&self, shape: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        self.0.splits(&naturals("shape", shape)?).map_err(raise)
    }

    fn all_to_all_splits(
        &self,
        target: &Self,
        shape: &Bound<'_, PyAny>,
        rank: &Bound<'_, PyAny>,
    ) -> PyResult<(Vec<u64>, Vec<u64>)> {
        let shape = naturals("shape", shape)?;
        let rank = natural("rank", rank)?;
        let splits = self.0.all_to_all_splits(&target.0, &shape, rank);
        let splits = splits.map_err(raise)?;
        Ok((splits.input_splits, splits.output_splits))
    }

    fn pieces(&self, shape: Vec<u64>, rank: usize) -> PyResult<Vec<Piece>> {
        pieces(self.0.pieces(&shape, rank))
    }
}
