//! The rule of an output that repeats the slices of an argument.

use std::ops::Range;

use super::rule::ShardedInput;
use super::{Adjustment, Spread};
use crate::op::generated::values;
use crate::op::{Operator, OutputSpec, Value};
use crate::sharding::rule::{Axis, Counts, Repeat};
use crate::{DeviceKind, Result};

/// What a spec's `repeats` says about one call.
#[derive(Clone, Debug)]
pub(super) struct Repetition {
    /// The position of the repeated argument.
    pub(super) source: usize,
    /// The position of the counts.
    by: usize,
    /// The position of the output's size, if the call gives it.
    size: Option<usize>,
    shape: Vec<u64>,
    /// `None` if the argument is flattened first.
    axis: Option<usize>,
    /// As the call gives them: per index of the axis, or per element.
    counts: Counts,
}

impl Repetition {
    pub(super) fn of(
        op: &Operator,
        args: &[Value<'_>],
        inputs: &[ShardedInput],
    ) -> Result<Option<Self>> {
        let [
            OutputSpec {
                repeats: Some(repeats),
                ..
            },
        ] = op.outputs
        else {
            return Ok(None);
        };
        // A scalar has nothing to split.
        let is_source =
            |input: &&ShardedInput| Some(input.position) == repeats.of && !input.shape.is_empty();
        let Some(source) = inputs.iter().find(is_source) else {
            return Ok(None);
        };
        let integer = |position: Option<usize>| match args[position?] {
            Value::Int(value) => Some((op.args[position?].name, value)),
            _ => None,
        };
        let rank = source.shape.len() as i64;
        let axis = match integer(repeats.axis) {
            Some((name, axis)) if !(-rank..rank).contains(&axis) => {
                return Err(op.invalid(format!("`{name}` is {axis}, out of range for rank {rank}")));
            }
            axis => axis.map(|(_, axis)| axis.rem_euclid(rank) as usize),
        };
        let repetition = Self {
            source: source.position,
            by: repeats.by,
            size: integer(repeats.size).and(repeats.size),
            shape: source.shape.clone(),
            axis,
            counts: match args[source.position] {
                Value::None => Counts::Unknown,
                _ => counts(op, args, repeats.by)?,
            },
        };
        // Each rank gets a size of its own, so none of them would notice a wrong one.
        let total = repetition.total(0..repetition.count_positions());
        if let (Some((name, size)), Some(total)) = (integer(repeats.size), total)
            && u128::try_from(size) != Ok(total)
        {
            return Err(op.invalid(format!("`{name}` is {size}, but the repeats give {total}")));
        }
        Ok(Some(repetition))
    }

    pub(super) fn source_axes(&self) -> Vec<Axis> {
        // Only rows are still intervals after flattening.
        let axis = |index: usize| {
            if self.axis.is_some() || index == 0 {
                Axis::Split(index.to_string())
            } else {
                Axis::Whole(index.to_string())
            }
        };
        (0..self.shape.len()).map(axis).collect()
    }

    pub(super) fn output_axes(&self) -> Result<Vec<Axis>> {
        let axis = self.axis.unwrap_or(0);
        let width = self.counts_per_index();
        let size = self.shape[axis];
        let counts = match &self.counts {
            Counts::Uniform(count) => Counts::Uniform(count.saturating_mul(width)),
            Counts::PerIndex(counts) if counts.is_empty() => Counts::Uniform(0),
            Counts::PerIndex(counts) => {
                let sum = |row: &[u64]| row.iter().fold(0, |sum: u64, n| sum.saturating_add(*n));
                Counts::PerIndex(counts.chunks(width.max(1) as usize).map(sum).collect())
            }
            _ => Counts::Unknown,
        };
        let mut axes = self.source_axes();
        axes[axis] = Axis::Repeat(Repeat::new(axis.to_string(), size, counts)?);
        axes.truncate(if self.axis.is_some() {
            self.shape.len()
        } else {
            1
        });
        Ok(axes)
    }

    /// The rank's own counts and output size.
    pub(super) fn adjustments(
        &self,
        source: &Spread,
        rank: u64,
    ) -> Result<Vec<(usize, Adjustment)>> {
        let axis = self.axis.unwrap_or(0);
        let width = self.counts_per_index();
        let piece = &source.layout.pieces(&source.shape, rank)?[0];
        let held = piece.offsets[axis] * width..(piece.offsets[axis] + piece.lengths[axis]) * width;
        let mut adjustments = Vec::new();
        if let (Some(position), Some(total)) = (self.size, self.total(held.clone())) {
            adjustments.push((position, Adjustment::Size(total as u64)));
        }
        if matches!(self.counts, Counts::PerIndex(_)) {
            adjustments.push((self.by, Adjustment::Interval(held)));
        }
        Ok(adjustments)
    }

    /// How many counts go with one index of the dimension that may be split.
    fn counts_per_index(&self) -> u64 {
        self.axis
            .map_or_else(|| self.shape[1..].iter().product(), |_| 1)
    }

    fn count_positions(&self) -> u64 {
        self.shape[self.axis.unwrap_or(0)] * self.counts_per_index()
    }

    /// The sum of the counts at `positions`, if they are known.
    fn total(&self, positions: Range<u64>) -> Option<u128> {
        match &self.counts {
            Counts::Uniform(count) => {
                Some(u128::from(*count) * u128::from(positions.end - positions.start))
            }
            Counts::PerIndex(counts) => {
                let counts = counts.get(positions.start as usize..positions.end as usize)?;
                Some(counts.iter().copied().map(u128::from).sum())
            }
            _ => None,
        }
    }
}

fn counts(op: &Operator, args: &[Value<'_>], by: usize) -> Result<Counts> {
    let given = match args[by] {
        Value::Int(count) => vec![count],
        Value::Tensor(counts) if counts.device().kind() != DeviceKind::Meta => {
            op.named(values(counts).map_err(Into::into))?
        }
        _ => return Ok(Counts::Unknown),
    };
    let name = op.args[by].name;
    let negative = |count| op.invalid(format!("`{name}` must not be negative, got {count}"));
    let counts = given
        .into_iter()
        .map(|count| u64::try_from(count).map_err(|_| negative(count)));
    let counts: Vec<u64> = counts.collect::<Result<_>>()?;
    Ok(match counts[..] {
        [count] => Counts::Uniform(count),
        _ => Counts::PerIndex(counts),
    })
}
