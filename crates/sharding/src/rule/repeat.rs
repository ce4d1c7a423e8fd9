//! Where a split lands when an operator repeats the indices of the split dimension.

use std::ops::Range;

use crate::error::{Error, Result, element_count, require};
use crate::layout::chunk;
use crate::{Layout, Mesh, RaggedShard};

/// How many output indices each index of the repeated dimension becomes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counts {
    /// The same number for each.
    Uniform(u64),
    /// One number per index.
    PerIndex(Vec<u64>),
    /// The numbers are not at hand, so the dimension cannot be split.
    Unknown,
}

/// An output axis along which each index of an input dimension is repeated.
///
/// If that dimension is split and each rank's part of the result is what `torch.chunk` would
/// give it, the split carries over. Otherwise the result is ragged, which needs the axis to be
/// the first, and a single mesh axis to split the tensor. [`Counts::PerIndex`] always gives a
/// ragged result, so that its kind does not depend on the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    dimension: String,
    size: u64,
    counts: Counts,
    total: u64,
}

impl Repeat {
    /// Repeats the `size` indices of the input dimension called `dimension`.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if there is not a count for each index, or the total overflows.
    pub fn new(dimension: impl Into<String>, size: u64, counts: Counts) -> Result<Self> {
        let total = match &counts {
            Counts::Uniform(count) => element_count(&[size, *count])?,
            Counts::PerIndex(counts) => {
                require!(
                    counts.len() as u64 == size,
                    "expected {size} repeat counts, got {}",
                    counts.len()
                );
                let sum = counts.iter().try_fold(0u64, |sum, &n| sum.checked_add(n));
                let sum = sum.filter(|&sum| i64::try_from(sum).is_ok());
                sum.ok_or_else(|| Error::Invalid("the repeat counts overflow 64 bits".into()))?
            }
            Counts::Unknown => 0,
        };
        Ok(Self {
            dimension: dimension.into(),
            size,
            counts,
            total,
        })
    }

    pub(super) fn dimension(&self) -> &str {
        &self.dimension
    }

    /// `layout` with its dimension `dim` cut as the ranks of `axes` produce it. An error's text
    /// continues a sentence about the input dimension.
    pub(super) fn split(&self, mut layout: Layout, dim: usize, axes: &[usize]) -> Result<Layout> {
        if axes.is_empty() {
            return Ok(layout);
        }
        let mesh = layout.mesh.clone();
        let split = mesh.describe_split(axes);
        let held = cut(self.size, &mesh, axes).into_iter();
        let produced: Vec<u64> = match &self.counts {
            Counts::Uniform(count) => held.map(|part| (part.end - part.start) * count).collect(),
            Counts::PerIndex(counts) => held
                .map(|part| counts[part.start as usize..part.end as usize].iter().sum())
                .collect(),
            Counts::Unknown => {
                return Err(Error::Invalid(format!(
                    "is {split}, which needs its size and the values of the repeat counts"
                )));
            }
        };
        let chunks = cut(self.total, &mesh, axes).into_iter();
        let is_chunked = chunks.map(|c| c.end - c.start).eq(produced.iter().copied());
        if is_chunked && matches!(self.counts, Counts::Uniform(_)) {
            layout.splits[dim] = axes.to_vec();
            return Ok(layout);
        }
        if self.total == 0 {
            return Ok(layout);
        }
        require!(
            dim == 0 && axes.len() == 1 && layout == Layout::replicated(&mesh, layout.ndim())?,
            "is {split}, which gives a ragged result; that needs it to be the first dimension, \
             and the only one split, over one mesh axis"
        );
        let shard = RaggedShard::new(&[0], &produced)?;
        Layout::ragged(&mesh, axes[0], shard, layout.ndim())
    }
}

/// The parts, in order, of a dimension of `size` that is split over `axes`.
fn cut(size: u64, mesh: &Mesh, axes: &[usize]) -> Vec<Range<u64>> {
    let whole = std::iter::once(0..size).collect();
    axes.iter().fold(whole, |parts: Vec<Range<u64>>, &axis| {
        let count = mesh.shape()[axis];
        let chunks = |part: Range<u64>| (0..count).map(move |i| chunk(part.clone(), count, i));
        parts.into_iter().flat_map(chunks).collect()
    })
}
