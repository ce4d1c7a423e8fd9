//! Counting which elements were compared, in the model and in the reference.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::conversions::{ConversionPlan, Target};
use crate::error::printable;
use crate::findings::Findings;
use crate::geometry::{
    FlatBlock, Region, Side, bounded_union_volume, first_gap, strides, unravel, volume,
};
use crate::reference::{Reference, ReferenceTensor};
use crate::{Error, Result};

/// How much of a tensor was compared. Replicas count once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The distinct elements that were compared, or that an ignored result of a rule holds.
    pub covered: u64,
    /// The elements that there are.
    pub total: u64,
    /// The index of the first element that is not covered.
    pub first_missing: Option<Vec<u64>>,
}

impl Coverage {
    pub(super) fn complete(total: u64) -> Self {
        Self {
            covered: total,
            total,
            first_missing: None,
        }
    }

    pub(super) fn of(name: &str, boxes: &[Region], shape: &[u64]) -> Result<Self> {
        let count = || {
            let covered = bounded_union_volume(boxes)?;
            let total = volume(shape);
            let first_missing = (covered < total)
                .then(|| first_gap(boxes, shape))
                .transpose()?;
            Ok(Self {
                covered,
                total,
                first_missing,
            })
        };
        count().map_err(|error: Error| Error::Input(format!("{}: {error}", printable(name))))
    }
}

/// A block of a target that reads a reference tensor, and what the model has of that target.
pub(super) struct SourceUse<'a> {
    /// A dropped target has none.
    pub index: Option<usize>,
    pub target: &'a Target,
    block: &'a FlatBlock,
}

/// The uses of each reference tensor.
pub(super) fn uses<'a>(reference: &Reference, plan: &'a ConversionPlan) -> Vec<Vec<SourceUse<'a>>> {
    let mut uses: Vec<Vec<SourceUse>> = reference
        .tensors
        .iter()
        .map(|_| Vec::with_capacity(1))
        .collect();
    let wanted = plan
        .targets
        .iter()
        .enumerate()
        .map(|(index, target)| (Some(index), target));
    for (index, target) in wanted.chain(plan.dropped.iter().map(|target| (None, target))) {
        for piece in &target.pieces {
            if let Some(origin) = &piece.origin {
                uses[origin.source].push(SourceUse {
                    index,
                    target,
                    block: &piece.block,
                });
            }
        }
    }
    uses
}

/// Maps the compared boxes of the model back to a reference tensor, and counts their union.
pub(super) fn of_source(
    source: &ReferenceTensor,
    uses: &[SourceUse],
    findings: &Findings,
    model: &[Coverage],
) -> Result<Coverage> {
    let refuse = |problem| Error::Conversions(printable(&format!("{}: {problem}", source.name)));
    let mut blocks = Vec::new();
    for SourceUse {
        index,
        target,
        block,
    } in uses
    {
        match index.filter(|&index| model[index].first_missing.is_some()) {
            None => blocks.push((*block).clone()),
            Some(index) => {
                for region in findings
                    .held
                    .get(&index)
                    .iter()
                    .flat_map(|held| &held.boxes)
                {
                    blocks.extend(
                        block
                            .cropped(Side::Model, &target.shape, region)
                            .map_err(refuse)?,
                    );
                }
            }
        }
    }
    let total = volume(&source.shape);
    if total == 0 || blocks.iter().any(|block| block.volume() == total) {
        return Ok(Coverage::complete(total));
    }
    let view = folded(&source.shape, &blocks);
    let mut boxes = Vec::new();
    for block in &blocks {
        block
            .boxes(Side::Reference, &view, &mut boxes)
            .map_err(refuse)?;
    }
    let mut coverage = Coverage::of(&source.name, &boxes, &view)?;
    if let Some(index) = &mut coverage.first_missing {
        let flat = index
            .iter()
            .zip(strides(&view))
            .map(|(at, stride)| at * stride)
            .sum();
        *index = unravel(flat, &source.shape);
    }
    Ok(coverage)
}

/// A finer shape for the same elements, in which strided blocks are plain boxes: every second
/// element of `[8]` is one column of `[4, 2]`.
fn folded(shape: &[u64], blocks: &[FlatBlock]) -> Vec<u64> {
    let mut units: BTreeSet<u64> = strides(shape)
        .into_iter()
        .chain([1, volume(shape)])
        .collect();
    for axis in blocks.iter().flat_map(|block| &block.axes) {
        let stride = axis.stride[Side::Reference];
        let finer = units.range(..stride).next_back();
        let coarser = units.range(stride..).next();
        if finer
            .zip(coarser)
            .is_some_and(|(finer, coarser)| stride % finer == 0 && coarser % stride == 0)
        {
            units.insert(stride);
        }
    }
    let units: Vec<u64> = units.into_iter().rev().collect();
    units.windows(2).map(|pair| pair[0] / pair[1]).collect()
}
