//! Meshes of ranks, and how a tensor lies on one.

use ascend_ops::sharding;
use ascend_ops_torch::sharding::Placements;
use pyo3::prelude::*;

use super::ragged::{Piece, pieces};
use super::{natural, naturals, raise};

#[pyclass(frozen)]
pub(super) struct Mesh(sharding::Mesh);

#[pymethods]
impl Mesh {
    #[new]
    fn new(
        shape: &Bound<'_, PyAny>,
        names: Vec<String>,
        ranks: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let shape = naturals("mesh_shape", shape)?;
        let mesh = match ranks {
            Some(ranks) => {
                sharding::Mesh::with_ranks(&shape, &names, &naturals("rank_list", ranks)?)
            }
            None => sharding::Mesh::new(&shape, &names),
        };
        mesh.map(Self).map_err(raise)
    }

    /// The number of the axis called `name` in a tensor map.
    fn number(&self, name: &str) -> PyResult<usize> {
        Ok(self.0.shape().len() - 1 - self.0.axis(name).map_err(raise)?)
    }

    fn shape(&self) -> Vec<u64> {
        self.0.shape().to_vec()
    }

    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }

    fn ranks(&self) -> Vec<u64> {
        self.0.ranks().to_vec()
    }
}

#[pyclass(frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(super) struct Layout(sharding::Layout);

#[pymethods]
impl Layout {
    #[new]
    fn new(mesh: &Mesh, map: Vec<Vec<i64>>, partial: Vec<(String, String)>) -> PyResult<Self> {
        let entries: Vec<&[i64]> = map.iter().map(Vec::as_slice).collect();
        let layout = sharding::Layout::from_tensor_map(&mesh.0, &entries).map_err(raise)?;
        let layout = partial.iter().try_fold(layout, |layout, (axis, name)| {
            layout.with_partial(axis, name.parse()?)
        });
        layout.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_placements(
        mesh: &Mesh,
        placements: Placements,
        ndim: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let layout = placements.layout(&mesh.0, natural("ndim", ndim)?);
        layout.map(Self).map_err(raise)
    }

    fn placements(&self) -> PyResult<Placements> {
        Placements::of(&self.0).map_err(raise)
    }

    fn mesh(&self) -> Mesh {
        Mesh(self.0.mesh().clone())
    }

    fn tensor_map(&self) -> Vec<Vec<i64>> {
        self.0.tensor_map()
    }

    fn partial(&self) -> Vec<Option<String>> {
        let partial = self.0.partial().iter();
        partial.map(|p| p.map(|p| p.to_string())).collect()
    }

    fn local_shape(&self, shape: &Bound<'_, PyAny>, rank: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        let shape = naturals("shape", shape)?;
        let rank = natural("rank", rank)?;
        self.0.local_shape(&shape, rank).map_err(raise)
    }

    fn pieces(&self, shape: &Bound<'_, PyAny>, rank: &Bound<'_, PyAny>) -> PyResult<Vec<Piece>> {
        let shape = naturals("shape", shape)?;
        let rank = natural("rank", rank)?;
        pieces(self.0.pieces(&shape, rank))
    }
}
