//! Sizes and attributes that are split as one dimension, such as the heads of queries and of keys.

use ascend_ops_spec::eval::SplitGroup;

use super::rule::{ShardedInput, ShardedOutput};
use super::{Adjustment, Spread};
use crate::Result;
use crate::op::{Axes, Axis, Operator, Plan, Value};
use crate::sharding::rule;

/// One such dimension of a call.
#[derive(Clone, Debug)]
pub(super) struct Link {
    parts: u64,
    /// The position of an argument that has it, and that one's axis.
    holder: (usize, usize),
    /// By position, the attributes that count it or have an entry for each part.
    attributes: Vec<(usize, Attribute)>,
}

#[derive(Clone, Copy, Debug)]
enum Attribute {
    Count(u64),
    List,
}

/// A checked call, and the axes of its tensors.
pub(super) struct NamedCall<'a> {
    pub operator: &'a Operator,
    pub args: &'a [Value<'a>],
    pub plan: &'a Plan,
    pub axes: &'a Axes,
}

impl NamedCall<'_> {
    /// Marks the axes of each dimension as one that may be split, if the ranks get equal numbers
    /// of its parts.
    pub(super) fn link(
        &self,
        inputs: &mut [ShardedInput],
        outputs: &mut [ShardedOutput],
    ) -> Result<Vec<Link>> {
        let operator = self.operator;
        let linked = (operator.interpret(self.args))
            .and_then(|mut call| Ok(call.linked_names(operator.model())?));
        let linked = operator.named(linked)?;
        let links = (linked.iter()).filter_map(|linked| self.link_one(linked, inputs, outputs));
        Ok(links.collect())
    }

    fn link_one(
        &self,
        linked: &SplitGroup,
        inputs: &mut [ShardedInput],
        outputs: &mut [ShardedOutput],
    ) -> Option<Link> {
        let parts = u64::try_from(linked.parts)
            .ok()
            .filter(|&parts| parts > 0)?;
        let mut held = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let axes = members(linked, &self.axes.args[input.position], &input.shape);
            held.extend(axes.into_iter().map(|axis| (index, axis)));
        }
        let &(first, first_axis) = held.first()?;
        let is_in_parts =
            |&(index, axis): &(usize, usize)| inputs[index].shape[axis].is_multiple_of(parts);
        if !parts.is_multiple_of(ranks_along(&held, inputs)) || !held.iter().all(is_in_parts) {
            return None;
        }

        let split = rule::Axis::Split(linked.names[0].into());
        for (index, axis) in held {
            inputs[index].axes[axis] = split.clone();
        }
        for (position, output) in outputs.iter_mut().enumerate() {
            if let [planned] = self.plan.of(position) {
                let shape = super::sizes(&planned.shape);
                for axis in members(linked, &self.axes.outputs[position], &shape) {
                    output.axes[axis] = split.clone();
                }
            }
        }
        let attribute = |name: &&str| {
            let position = self.operator.position(name)?;
            match self.args[position] {
                Value::Int(count @ 2..) => Some((position, Attribute::Count(count as u64))),
                Value::Ints([_, _, ..]) => Some((position, Attribute::List)),
                _ => None,
            }
        };
        Some(Link {
            parts,
            holder: (inputs[first].position, first_axis),
            attributes: linked.names.iter().filter_map(attribute).collect(),
        })
    }
}

/// The axes of a tensor that belong to the dimension. One of size 1 is broadcast instead.
fn members(linked: &SplitGroup, axes: &Option<Vec<Axis>>, shape: &[u64]) -> Vec<usize> {
    let axes = axes.iter().flatten().zip(shape).enumerate();
    let members = axes.filter(|(_, (axis, size))| **size > 1 && linked.names.contains(&axis.name));
    members.map(|(position, _)| position).collect()
}

/// Into how many pieces these axes of the inputs are cut, if every cut is made in all of them.
fn ranks_along(held: &[(usize, usize)], inputs: &[ShardedInput]) -> u64 {
    let cuts = held.iter().flat_map(|&(index, axis)| {
        let mut tensor_map = inputs[index].layout.tensor_map();
        tensor_map.swap_remove(axis)
    });
    let cuts: Vec<i64> = cuts.collect();
    // A tensor map counts mesh axes from the right.
    let mesh = inputs[0].layout.mesh().shape().iter().rev().zip(0..);
    let used = mesh.filter(|(_, number)| cuts.contains(number));
    used.map(|(size, _)| size).product()
}

impl Link {
    /// The attributes for what a global rank holds.
    pub(super) fn adjustments(
        &self,
        args: &[Option<Spread>],
        rank: u64,
    ) -> Result<Vec<(usize, Adjustment)>> {
        let (position, axis) = self.holder;
        let Some(Spread { shape, layout }) = &args[position] else {
            return Ok(Vec::new());
        };
        let piece = &layout.pieces(shape, rank)?[0];
        let part = shape[axis] / self.parts;
        let first = piece.offsets[axis] / part;
        let held = piece.lengths[axis] / part;
        let changed = self.attributes.iter().filter(|_| held < self.parts);
        let adjusted = changed.map(|&(position, attribute)| match attribute {
            Attribute::Count(count) => (position, Adjustment::Size(count / self.parts * held)),
            Attribute::List => (position, Adjustment::Interval(first..first + held)),
        });
        Ok(adjusted.collect())
    }
}
