//! Boxes of a tensor's elements.

use ascend_ops_weights::{self as weights, Region};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::raise;
use crate::convert::{Any, integer, refusal};

/// Offsets and lengths.
type Pair<'py> = (Bound<'py, PyTuple>, Bound<'py, PyTuple>);

fn each<'py, T>(values: &Any<'py>, convert: impl Fn(&Any<'py>) -> PyResult<T>) -> PyResult<Vec<T>> {
    values.try_iter()?.map(|value| convert(&value?)).collect()
}

fn naturals(name: &str, values: &Any) -> PyResult<Vec<u64>> {
    each(values, integer)
        .map_err(|cause| refusal(name, "non-negative 64-bit integers", values, cause))
}

fn region(offsets: &Any, lengths: &Any) -> PyResult<Region> {
    Region::new(
        &naturals("offsets", offsets)?,
        &naturals("lengths", lengths)?,
    )
    .map_err(raise)
}

fn pair<'py>(py: Python<'py>, region: Option<Region>) -> PyResult<Option<Pair<'py>>> {
    let Some(region) = region else {
        return Ok(None);
    };
    Ok(Some((
        PyTuple::new(py, region.offsets())?,
        PyTuple::new(py, region.lengths())?,
    )))
}

#[pyclass]
pub(super) struct Tiles(weights::Tiles);

#[pymethods]
impl Tiles {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Pair<'py>>> {
        pair(py, self.0.next())
    }
}

#[pyfunction]
pub(super) fn tile_box(offsets: &Any, lengths: &Any, limit: &Any) -> PyResult<Tiles> {
    let limit = integer(limit)
        .map_err(|cause| refusal("limit", "a positive 64-bit integer", limit, cause))?;
    weights::tile_box(&region(offsets, lengths)?, limit)
        .map(Tiles)
        .map_err(raise)
}

#[pyfunction]
pub(super) fn box_union_volume(py: Python, boxes: &Any) -> PyResult<u64> {
    let mut regions = Vec::new();
    for item in boxes.try_iter()? {
        let item = item?;
        let pair = each(&item, |part| Ok(part.clone())).and_then(|parts| {
            <[Any; 2]>::try_from(parts).map_err(|_| PyValueError::new_err("it is no pair"))
        });
        let [offsets, lengths] =
            pair.map_err(|cause| refusal("boxes", "pairs of offsets and lengths", &item, cause))?;
        regions.push(region(&offsets, &lengths)?);
    }
    py.detach(|| weights::box_union_volume(&regions))
        .map_err(raise)
}

#[pyclass(frozen)]
pub(super) struct Block(weights::Block);

#[pymethods]
impl Block {
    #[new]
    fn new(offsets: &Any, lengths: &Any, base: &Any, steps: &Any) -> PyResult<Self> {
        let rows = each(steps, |row| each(row, integer::<i64>));
        let rows =
            rows.map_err(|cause| refusal("steps", "rows of 64-bit integers", steps, cause))?;
        let block = weights::Block::new(region(offsets, lengths)?, &naturals("base", base)?, &rows);
        block.map(Self).map_err(raise)
    }

    fn local_box<'py>(&self, offsets: &Any<'py>, shape: &Any) -> PyResult<Option<Pair<'py>>> {
        let held = weights::local_block_box(&self.0, &region(offsets, shape)?);
        pair(offsets.py(), held.map_err(raise)?)
    }
}
