//! The grid of ranks.

use std::sync::Arc;

use crate::error::{Error, Result, element_count, require};

/// Ranks arranged in a grid with named axes. Axis 0 is leftmost and varies slowest.
///
/// Clones share their data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mesh(Arc<Grid>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Grid {
    shape: Vec<u64>,
    names: Vec<String>,
    ranks: Vec<u64>,
}

impl Mesh {
    /// The most ranks that a mesh may have.
    pub const MAX_RANKS: u64 = 1 << 24;
    /// The most axes that a mesh may have.
    pub const MAX_AXES: usize = 32;

    /// A mesh of the ranks `0..shape.product()`, in row-major order.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], unless each axis has a name of its own and the numbers of axes and ranks
    /// are within [`MAX_AXES`](Self::MAX_AXES) and [`MAX_RANKS`](Self::MAX_RANKS).
    pub fn new(shape: &[u64], names: &[impl AsRef<str>]) -> Result<Self> {
        let ranks: Vec<u64> = (0..rank_count(shape)?).collect();
        Self::with_ranks(shape, names, &ranks)
    }

    /// A mesh of the given global ranks, in row-major order.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new), and [`Error::Invalid`] unless `ranks` has a distinct rank for
    /// each place.
    pub fn with_ranks(shape: &[u64], names: &[impl AsRef<str>], ranks: &[u64]) -> Result<Self> {
        let count = rank_count(shape)?;
        let names: Vec<String> = names.iter().map(|name| name.as_ref().into()).collect();
        require!(
            names.len() == shape.len(),
            "mesh {shape:?} needs {} axis names, got {names:?}",
            shape.len()
        );
        for (axis, name) in names.iter().enumerate() {
            require!(
                !name.is_empty() && name != "None",
                "{name:?} cannot name a mesh axis"
            );
            require!(
                !names[..axis].contains(name),
                "two mesh axes are named {name:?}"
            );
            if name == "interleaved_parallel" {
                return Err(Error::Unsupported(format!(
                    "mesh axis {name:?} stands for a split inside one device, which is not supported"
                )));
            }
        }
        require!(
            ranks.len() as u64 == count,
            "mesh {shape:?} needs {count} ranks, got {}",
            ranks.len()
        );
        let mut sorted = ranks.to_vec();
        sorted.sort_unstable();
        for pair in sorted.windows(2) {
            let rank = pair[0];
            require!(rank != pair[1], "rank {rank} is twice in the rank list");
        }
        Ok(Self(Arc::new(Grid {
            shape: shape.to_vec(),
            names,
            ranks: ranks.to_vec(),
        })))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[u64] {
        &self.0.shape
    }

    /// The name of each axis.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// The global ranks, in row-major order.
    pub fn ranks(&self) -> &[u64] {
        &self.0.ranks
    }

    /// The position of the axis called `name`, counted from the left.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if there is none.
    pub fn axis(&self, name: &str) -> Result<usize> {
        let names = self.names();
        names.iter().position(|axis| axis == name).ok_or_else(|| {
            Error::Invalid(format!("the mesh has no axis {name:?}; it has {names:?}"))
        })
    }

    /// Where a global rank sits on each axis.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if it is not in the mesh.
    pub fn coordinate(&self, rank: u64) -> Result<Vec<u64>> {
        let Some(position) = self.ranks().iter().position(|&member| member == rank) else {
            return Err(Error::Invalid(format!("rank {rank} is not in the mesh")));
        };
        let mut rest = position as u64;
        let mut coordinate = self.shape().to_vec();
        for (index, &size) in coordinate.iter_mut().zip(self.shape()).rev() {
            *index = rest % size;
            rest /= size;
        }
        Ok(coordinate)
    }

    /// The number of pieces that a split over `axes` makes.
    pub(crate) fn pieces(&self, axes: &[usize]) -> u64 {
        axes.iter().map(|&axis| self.shape()[axis]).product()
    }

    /// How a message describes a dimension that is split over `axes`.
    pub(crate) fn describe_split(&self, axes: &[usize]) -> String {
        let names: Vec<&str> = axes.iter().map(|&axis| &*self.names()[axis]).collect();
        match names[..] {
            [] => "whole".into(),
            [name] => format!("split over {name}"),
            _ => format!("split over ({})", names.join(", ")),
        }
    }
}

fn rank_count(shape: &[u64]) -> Result<u64> {
    require!(
        (1..=Mesh::MAX_AXES).contains(&shape.len()),
        "a mesh has 1 to {} axes, got {}",
        Mesh::MAX_AXES,
        shape.len()
    );
    let count = element_count(shape)?;
    require!(
        (1..=Mesh::MAX_RANKS).contains(&count),
        "a mesh has 1 to {} ranks, but shape {shape:?} gives {count}",
        Mesh::MAX_RANKS
    );
    Ok(count)
}
