use ascend_ops_sharding::{self as sharding, Placement};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::ragged::{Piece, RaggedShard, pieces};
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

/// How a placement other than Replicate, which is `None`, crosses the boundary.
#[derive(FromPyObject)]
enum Encoded<'py> {
    /// The dimension and the split factor.
    Shard(i64, u64),
    Partial(String),
    Ragged(PyRef<'py, RaggedShard>),
}

#[pyclass(frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(super) struct Layout(pub(super) sharding::Layout);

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
        placements: Vec<Option<Encoded<'_>>>,
        ndim: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let decode = |placement| {
            Ok(match placement {
                None => Placement::Replicate,
                Some(Encoded::Shard(dim, 1)) => Placement::Shard(dim),
                Some(Encoded::Shard(dim, split_factor)) => {
                    Placement::StridedShard { dim, split_factor }
                }
                Some(Encoded::Partial(name)) => Placement::Partial(name.parse().map_err(raise)?),
                Some(Encoded::Ragged(ragged)) => Placement::Ragged(ragged.0.clone()),
            })
        };
        let placements: PyResult<Vec<_>> = placements.into_iter().map(decode).collect();
        let layout =
            sharding::Layout::from_placements(&mesh.0, &placements?, natural("ndim", ndim)?);
        layout.map(Self).map_err(raise)
    }

    fn placements(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        let encode = |placement| match placement {
            Placement::Replicate => Ok(py.None()),
            Placement::Shard(dim) => (dim, 1).into_py_any(py),
            Placement::StridedShard { dim, split_factor } => (dim, split_factor).into_py_any(py),
            Placement::Partial(reduction) => reduction.torch_name().into_py_any(py),
            Placement::Ragged(ragged) => RaggedShard(ragged).into_py_any(py),
            other => Err(raise(sharding::Error::Unsupported(format!(
                "{other} has no Python form"
            )))),
        };
        self.0.placements().into_iter().map(encode).collect()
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
        let (shape, rank) = (naturals("shape", shape)?, natural("rank", rank)?);
        self.0.local_shape(&shape, rank).map_err(raise)
    }

    fn pieces(&self, shape: &Bound<'_, PyAny>, rank: &Bound<'_, PyAny>) -> PyResult<Vec<Piece>> {
        let (shape, rank) = (naturals("shape", shape)?, natural("rank", rank)?);
        pieces(self.0.pieces(&shape, rank))
    }
}
