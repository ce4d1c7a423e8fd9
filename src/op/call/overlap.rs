//! The rule that an output can be written, and shares no memory with another tensor of its call.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Tensor;
use crate::op::refusal::Checked;
use crate::op::{OpErrorKind, Operator, OutputState, Plan, Spans, Value};

/// A tensor of a call. Arguments come before outputs, as they do in a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Itself,
    Arg(usize),
    Output(usize),
}

/// The addresses that one tensor of a call spans.
struct Extent<'a> {
    role: Role,
    /// Its place in its list.
    index: usize,
    tensor: &'a Tensor,
    range: Range<usize>,
}

impl Operator {
    pub(crate) fn refuse_overlaps(
        &self,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
    ) -> Checked<()> {
        for (spec, slot) in self.outputs.iter().zip(slots) {
            if slot.tensors().iter().any(Tensor::is_read_only) {
                return Err(OpErrorKind::ReadOnly { output: spec.name }.into());
            }
        }
        // An argument that is changed in place stands among the outputs.
        let read = (0..args.len()).filter(|&arg| !self.args[arg].mutated);
        let read = read.map(|arg| (Role::Arg(arg), args[arg]));
        let written = (0..slots.len()).map(|output| (Role::Output(output), slots[output]));
        let outputs = slots.iter().flat_map(|slot| slot.tensors());
        let outputs: Spans = outputs.map(Tensor::addresses).collect();
        let mut extents = SmallVec::<[Extent<'_>; 16]>::new();
        for (role, value) in read.chain(written) {
            for (index, tensor) in value.tensors().iter().enumerate() {
                // Arguments may overlap each other freely, and a list may hold one many times.
                if matches!(role, Role::Arg(_)) && !outputs.meet(&tensor.addresses()) {
                    continue;
                }
                extents.push(Extent {
                    role,
                    index,
                    tensor,
                    range: tensor.addresses(),
                });
            }
        }
        // In order of address, a tensor can meet only those that start before its end.
        extents.sort_unstable_by_key(|extent| extent.range.start);
        let mut overlaps = Vec::new();
        for (at, one) in extents.iter().enumerate() {
            if let Role::Output(output) = one.role
                && one.tensor.overlaps_itself()
            {
                overlaps.push((output, Role::Itself));
            }
            for other in extents[at + 1..]
                .iter()
                .take_while(|other| other.range.start < one.range.end)
            {
                let (earlier, later) = if one.role < other.role {
                    (one, other)
                } else {
                    (other, one)
                };
                if let Role::Output(output) = later.role
                    && later.tensor.overlaps(earlier.tensor)
                    && !self.may_share(output, later, earlier, plan)
                {
                    overlaps.push((output, earlier.role));
                    break;
                }
            }
        }
        let Some((output, other)) = overlaps.into_iter().min() else {
            return Ok(());
        };
        let other = match other {
            Role::Itself => None,
            Role::Arg(arg) => Some(self.args[arg].name),
            Role::Output(other) => Some(self.outputs[other].name),
        };
        Err(OpErrorKind::Overlap {
            output: self.outputs[output].name,
            other,
        }
        .into())
    }

    fn may_share(
        &self,
        output: usize,
        written: &Extent<'_>,
        other: &Extent<'_>,
        plan: &Plan,
    ) -> bool {
        let is_masked = |output| {
            plan.of(output)
                .iter()
                .all(|planned| planned.state == OutputState::Masked)
        };
        match other.role {
            // One tensor may stand in for every masked output.
            Role::Output(earlier) => is_masked(output) && is_masked(earlier),
            Role::Arg(arg) => {
                let one = written.tensor;
                let two = other.tensor;
                self.outputs[output].may_alias.contains(&arg)
                    && (written.index, &written.range) == (other.index, &other.range)
                    && (one.dtype(), one.shape()) == (two.dtype(), two.shape())
                    && one.layout().strides() == two.layout().strides()
            }
            Role::Itself => false,
        }
    }
}

/// Whether no output is strided or read-only, or meets another tensor's range of addresses. Most calls pass
/// this, and need no closer look for overlaps.
#[inline]
pub(crate) fn are_disjoint(args: &[Value<'_>], outputs: &[Value<'_>]) -> bool {
    let meet =
        |one: &Range<usize>, other: &Range<usize>| one.start < other.end && other.start < one.end;
    // A tensor that misses the hull of the outputs needs no comparison with each of them.
    let meets_any = |range: &Range<usize>, hull: &Range<usize>, outputs: &[Value<'_>]| {
        let mut others = outputs.iter().flat_map(|output| output.tensors());
        meet(range, hull) && others.any(|other| meet(range, &other.addresses()))
    };
    let mut hull = Range {
        start: usize::MAX,
        end: 0,
    };
    for (position, output) in outputs.iter().enumerate() {
        let output = match output.tensors() {
            [] => continue,
            [output] => output,
            _ => return false,
        };
        let range = output.addresses();
        if !output.layout().is_contiguous()
            || output.is_read_only()
            || meets_any(&range, &hull, &outputs[..position])
        {
            return false;
        }
        hull = hull.start.min(range.start)..hull.end.max(range.end);
    }
    for arg in args {
        for tensor in arg.tensors() {
            if meets_any(&tensor.addresses(), &hull, outputs) {
                return false;
            }
        }
    }
    true
}
