//! DTensor's view of a layout: one placement per mesh axis.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, require};
use crate::{Layout, Mesh, RaggedShard};

/// A reduction that is still to be applied across a mesh axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum.
    Sum,
    /// The mean.
    Avg,
    /// The maximum.
    Max,
    /// The minimum.
    Min,
    /// The product.
    Prod,
    /// The logical and.
    All,
}

impl Reduction {
    /// The name that DTensor's `Partial` takes. It has no logical and: the minimum of zeros and
    /// ones stands in.
    pub fn torch_name(self) -> &'static str {
        match self {
            Self::Prod => "product",
            Self::All => "min",
            other => other.name(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Avg => "avg",
            Self::Max => "max",
            Self::Min => "min",
            Self::Prod => "prod",
            Self::All => "all",
        }
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Reduction {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "sum" => Ok(Self::Sum),
            "avg" => Ok(Self::Avg),
            "max" => Ok(Self::Max),
            "min" => Ok(Self::Min),
            "prod" | "product" => Ok(Self::Prod),
            "all" => Ok(Self::All),
            _ => Err(Error::Invalid(format!(
                "unknown reduction {name:?}; expected sum, avg, max, min, prod or all"
            ))),
        }
    }
}

/// What one mesh axis does to a tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// Every coordinate holds the same data.
    Replicate,
    /// Splits a tensor dimension; a negative one counts from the end.
    Shard(i64),
    /// Splits a dimension that mesh axes further right have already cut.
    StridedShard {
        /// The tensor dimension; a negative one counts from the end.
        dim: i64,
        /// The number of pieces that those axes made.
        split_factor: u64,
    },
    /// Every coordinate holds one term of a reduction.
    Partial(Reduction),
    /// Cuts the flattened tensor into unequal intervals.
    Ragged(RaggedShard),
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replicate => f.write_str("Replicate"),
            Self::Shard(dim) => write!(f, "Shard({dim})"),
            Self::StridedShard { dim, split_factor } => {
                write!(f, "StridedShard({dim}, split_factor={split_factor})")
            }
            Self::Partial(reduction) => write!(f, "Partial({reduction})"),
            Self::Ragged(ragged) => ragged.fmt(f),
        }
    }
}

impl Layout {
    /// The layout of a tensor with `ndim` dimensions that has one placement per mesh axis.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if they do not fit the mesh or the tensor, and [`Error::Unsupported`] for
    /// a ragged placement beside one that is not `Replicate`.
    pub fn from_placements(mesh: &Mesh, placements: &[Placement], ndim: usize) -> Result<Self> {
        require!(
            placements.len() == mesh.shape().len(),
            "mesh {:?} needs {} placements, got {}",
            mesh.shape(),
            mesh.shape().len(),
            placements.len()
        );
        for (axis, placement) in placements.iter().enumerate() {
            if let Placement::Ragged(ragged) = placement {
                require_alone(placements, axis)?;
                return Self::ragged(mesh, axis, ragged.clone(), ndim);
            }
        }
        let mut layout = Self::replicated(mesh, ndim)?;
        // An axis's factor depends only on the axes to its right, so those are placed first.
        for (axis, placement) in placements.iter().enumerate().rev() {
            match *placement {
                Placement::Replicate | Placement::Ragged(_) => {}
                Placement::Shard(dim) => layout.insert_axis(axis, dim, 1)?,
                Placement::StridedShard { dim, split_factor } => {
                    layout.insert_axis(axis, dim, split_factor)?;
                }
                Placement::Partial(reduction) => layout.partial[axis] = Some(reduction),
            }
        }
        Ok(layout)
    }

    /// One placement per mesh axis, left to right.
    pub fn placements(&self) -> Vec<Placement> {
        let unsplit =
            |partial: &Option<_>| partial.map_or(Placement::Replicate, Placement::Partial);
        let mut placements: Vec<Placement> = self.partial.iter().map(unsplit).collect();
        for (dim, axes) in (0..).zip(&self.splits) {
            for (position, &axis) in axes.iter().enumerate() {
                let outer_on_the_right = axes[..position].iter().filter(|&&outer| outer > axis);
                let factor = outer_on_the_right.map(|&outer| self.mesh.shape()[outer]);
                placements[axis] = match factor.product() {
                    1 => Placement::Shard(dim),
                    split_factor => Placement::StridedShard { dim, split_factor },
                };
            }
        }
        if let Some((axis, ragged)) = &self.ragged {
            placements[*axis] = Placement::Ragged(ragged.clone());
        }
        placements
    }

    /// Splits `dim` over `axis` too, just inside the axes that make `split_factor` pieces.
    fn insert_axis(&mut self, axis: usize, dim: i64, split_factor: u64) -> Result<()> {
        let ndim = self.ndim() as i64;
        require!(
            (-ndim..ndim).contains(&dim),
            "Shard({dim}) is out of range for a tensor with {ndim} dimensions"
        );
        let axes = &mut self.splits[dim.rem_euclid(ndim) as usize];
        let position = (0..=axes.len())
            .find(|&count| self.mesh.pieces(&axes[..count]) == split_factor)
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "no order of the mesh axes that split dimension {dim} gives axis {} \
                     the split factor {split_factor}",
                    self.mesh.names()[axis]
                ))
            })?;
        axes.insert(position, axis);
        Ok(())
    }
}

fn require_alone(placements: &[Placement], ragged_axis: usize) -> Result<()> {
    for (axis, other) in placements.iter().enumerate() {
        if axis != ragged_axis && *other != Placement::Replicate {
            return Err(Error::Unsupported(format!(
                "every mesh axis beside a ragged one must be Replicate, but axis {axis} is {other}"
            )));
        }
    }
    Ok(())
}
