//! An operator's sharding rule, for `ascend_ops.distributed`.
//!
//! The rule may live in another wheel than that package, so layouts cross as plain data.

use ascend_ops::op::{Adjustment, Operator, Spread};
use ascend_ops::sharding::{self, Layout, Mesh, Placement, RaggedShard};
use pyo3::exceptions::{PyNotImplementedError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::described::Described;

/// A placement other than Replicate, which is `None`.
#[derive(FromPyObject, IntoPyObject)]
pub enum PlacementData {
    /// The dimension and the split factor.
    Shard(i64, u64),
    /// The reduction.
    Partial(String),
    /// The dimensions and the units.
    Ragged(Vec<usize>, Vec<u64>),
}

/// One placement per mesh axis, as Python passes and takes them.
#[derive(FromPyObject, IntoPyObject)]
pub struct Placements(Vec<Option<PlacementData>>);

impl Placements {
    /// Those of `layout`.
    pub fn of(layout: &Layout) -> sharding::Result<Self> {
        let plain = |placement| {
            Ok(Some(match placement {
                Placement::Replicate => return Ok(None),
                Placement::Shard(dim) => PlacementData::Shard(dim, 1),
                Placement::StridedShard { dim, split_factor } => {
                    PlacementData::Shard(dim, split_factor)
                }
                Placement::Partial(reduction) => {
                    PlacementData::Partial(reduction.torch_name().into())
                }
                Placement::Ragged(shard) => {
                    PlacementData::Ragged(shard.dims().collect(), shard.local_units().collect())
                }
                other => {
                    let reason = format!("{other} has no Python form");
                    return Err(sharding::Error::Unsupported(reason));
                }
            }))
        };
        let placements = layout.placements().into_iter().map(plain);
        placements.collect::<sharding::Result<_>>().map(Self)
    }

    /// The layout that they give a tensor with `ndim` dimensions.
    pub fn layout(&self, mesh: &Mesh, ndim: usize) -> sharding::Result<Layout> {
        let placement = |plain: &Option<PlacementData>| {
            Ok(match *plain {
                None => Placement::Replicate,
                Some(PlacementData::Shard(dim, 1)) => Placement::Shard(dim),
                Some(PlacementData::Shard(dim, split_factor)) => {
                    Placement::StridedShard { dim, split_factor }
                }
                Some(PlacementData::Partial(ref name)) => Placement::Partial(name.parse()?),
                Some(PlacementData::Ragged(ref dims, ref units)) => {
                    Placement::Ragged(RaggedShard::new(dims, units)?)
                }
            })
        };
        let placements: sharding::Result<Vec<_>> = self.0.iter().map(placement).collect();
        Layout::from_placements(mesh, &placements?, ndim)
    }
}

/// The exception for bad or unsupported geometry.
pub fn raise(error: sharding::Error) -> PyErr {
    match error {
        sharding::Error::Unsupported(_) => PyNotImplementedError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// A mesh's shape and axis names, then the name, rank and placements of each tensor on it.
#[derive(FromPyObject)]
struct InputLayouts(Vec<u64>, Vec<String>, Vec<(String, usize, Placements)>);

impl InputLayouts {
    fn layouts(&self) -> PyResult<Vec<(&str, Layout)>> {
        let Self(shape, names, tensors) = self;
        let mesh = Mesh::new(shape, names).map_err(raise)?;
        let mut layouts = Vec::new();
        for (name, ndim, placements) in tensors {
            layouts.push((&**name, placements.layout(&mesh, *ndim).map_err(raise)?));
        }
        Ok(layouts)
    }
}

#[derive(IntoPyObject)]
enum Change {
    Interval(u64, u64),
    Size(u64),
}

/// What one rank does for a call. It reaches Python as a dictionary.
#[derive(IntoPyObject)]
struct RankPlan {
    /// Where each tensor argument must be.
    targets: Vec<(&'static str, Placements)>,
    changes: Vec<(&'static str, Change)>,
    /// `None` for one that is absent, and for a list.
    outputs: Vec<Option<Output>>,
}

/// The global shape, the local shape and the placements.
type Output = (Vec<u64>, Vec<u64>, Placements);

#[pyclass(frozen)]
pub(crate) struct Rule(pub(crate) &'static Operator);

#[pymethods]
impl Rule {
    /// The argument whose values the rule reads, if there is one.
    #[getter]
    fn counts(&self) -> Option<&'static str> {
        let repeats = self.0.outputs.iter().find_map(|output| output.repeats)?;
        Some(self.0.args[repeats.by].name)
    }

    /// The rank and placements of each output that is not absent.
    fn infer(
        &self,
        arguments: Vec<Bound<'_, PyAny>>,
        inputs: InputLayouts,
    ) -> PyResult<Vec<Option<(usize, Placements)>>> {
        let call = Described::new(self.0, &arguments)?;
        let outputs = self.0.infer_layouts(&call.values()?, &inputs.layouts()?);
        let outputs = outputs.map_err(|error| match error {
            ascend_ops::Error::Sharding(error) => raise(*error),
            error => PyValueError::new_err(error.to_string()),
        })?;
        let plain = |layout: Layout| Ok((layout.ndim(), Placements::of(&layout).map_err(raise)?));
        let outputs = outputs.into_iter();
        outputs
            .map(|layout| layout.map(plain).transpose())
            .collect()
    }

    /// For the rank at `position` in the mesh. A bad call raises what the kernel would.
    fn plan(
        &self,
        arguments: Vec<Bound<'_, PyAny>>,
        inputs: InputLayouts,
        position: u64,
    ) -> PyResult<RankPlan> {
        let call = Described::new(self.0, &arguments)?;
        let plan = self.0.plan_split(&call.values()?, &inputs.layouts()?);
        let refuse = |error: ascend_ops::Error| PyRuntimeError::new_err(error.to_string());
        let plan = plan.map_err(refuse)?;

        let mut targets = Vec::new();
        for (param, spread) in self.0.args.iter().zip(plan.args()) {
            if let Some(Spread { layout, .. }) = spread {
                targets.push((param.name, Placements::of(layout).map_err(raise)?));
            }
        }
        let mut changes = Vec::new();
        for (at, adjustment) in plan.adjustments(position).map_err(refuse)? {
            let change = match adjustment {
                Adjustment::Interval(part) => Change::Interval(part.start, part.end),
                Adjustment::Size(size) => Change::Size(size),
                other => return Err(PyNotImplementedError::new_err(format!("{other:?}"))),
            };
            changes.push((self.0.args[at].name, change));
        }
        let output = |Spread { shape, layout, .. }: &Spread| {
            let local_shape = layout.local_shape(shape, position)?;
            Ok((shape.clone(), local_shape, Placements::of(layout)?))
        };
        let outputs = plan
            .outputs()
            .iter()
            .map(|spread| spread.as_ref().map(output).transpose());
        let outputs = outputs.collect::<sharding::Result<_>>().map_err(raise)?;
        Ok(RankPlan {
            targets,
            changes,
            outputs,
        })
    }
}
