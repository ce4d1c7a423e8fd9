//! The key `sharded`: the dimension along which ranks split each tensor.

use serde::Deserialize;

use super::name_set::NameSet;
use super::rule::Names;
use super::step::wrap;
use crate::geometry::Side;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sharding {
    names: Names,
    dim: i64,
    #[serde(default)]
    side: Side,
}

/// The split dimensions of one side.
#[derive(Clone, Debug, Default)]
pub(crate) struct SplitDims {
    names: NameSet,
    /// One for each pattern.
    dims: Vec<i64>,
}

impl SplitDims {
    pub(super) fn new(entries: &[Sharding], side: Side) -> Self {
        let entries = entries.iter().filter(|entry| entry.side == side);
        let (patterns, dims) = entries
            .flat_map(|entry| entry.names.0.iter().map(|name| (name.clone(), entry.dim)))
            .unzip();
        Self {
            names: NameSet::new(patterns),
            dims,
        }
    }

    /// The dimension that the first matching entry gives a tensor of `ndim` dimensions.
    pub fn of(&self, name: &str, ndim: usize) -> Result<Option<usize>, String> {
        let first = self.names.matching(name).min();
        first
            .map(|at| wrap(self.dims[at], ndim))
            .transpose()
            .map_err(|problem| format!("{name}: {problem}"))
    }

    /// A warning for each pattern that matches none of `names`.
    pub(super) fn unmatched<'a>(&self, names: impl Iterator<Item = &'a String>) -> Vec<String> {
        let unmatched = self.names.unmatched(names).into_iter();
        unmatched
            .map(|pattern| format!("sharded: no tensor is named {pattern}"))
            .collect()
    }
}
