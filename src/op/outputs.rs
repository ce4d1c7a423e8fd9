//! The checks on outputs that a caller supplies: their dtypes, shapes and overlaps.

use super::call::{Slots, expect_count, expect_device};
use super::error::{Checked, Refusal};
use super::{OpErrorKind, Operator, OutputState, Plan, PlannedOutput, Value};
use crate::{Device, Tensor};

impl Operator {
    /// Checks the caller's own outputs against the plan, and puts them in `slots`.
    #[inline]
    pub(super) fn accept_outputs<'a>(
        &self,
        device: &Device,
        args: &[Value<'a>],
        outputs: &[Option<&'a Tensor>],
        plan: &Plan,
        slots: &mut Slots<'a>,
    ) -> Checked<()> {
        expect_count("outputs", self.outputs.len(), outputs.len())?;
        for ((spec, planned), &given) in self.outputs.iter().zip(plan.outputs()).zip(outputs) {
            let argument = spec.name;
            slots.push(match (spec.in_place, planned.state, given) {
                (Some(arg), ..) => args[arg],
                (None, OutputState::Absent, None) => Value::None,
                (None, OutputState::Absent, Some(_)) => {
                    return Err(Refusal::rule(format!(
                        "this call switches `{argument}` off, so it must not be given"
                    )));
                }
                (None, _, None) => return Err(OpErrorKind::Missing { argument }.into()),
                (None, _, Some(tensor)) => {
                    expect_device(argument, tensor, device)?;
                    expect_planned(argument, tensor, planned)?;
                    Value::Tensor(tensor)
                }
            });
        }
        if self.outputs.iter().all(|spec| spec.in_place.is_none()) && lie_apart(args, outputs) {
            return Ok(());
        }
        self.refuse_overlaps(args, slots, plan)
    }

    pub(super) fn refuse_overlaps(
        &self,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
    ) -> Checked<()> {
        // One tensor may stand in for every masked output.
        let is_masked = |position: usize| plan.outputs()[position].state == OutputState::Masked;
        for (position, (spec, slot)) in self.outputs.iter().zip(slots).enumerate() {
            let Some(written) = slot.tensor() else {
                continue;
            };
            let refuse = |other| {
                Err(OpErrorKind::Overlap {
                    output: spec.name,
                    other,
                }
                .into())
            };
            let meets = |value: &Value<'_>| {
                value
                    .tensors()
                    .iter()
                    .any(|tensor| written.overlaps(tensor))
            };
            if written.overlaps_itself() {
                return refuse(None);
            }
            for (arg, value) in args.iter().enumerate() {
                if meets(value) && spec.in_place != Some(arg) {
                    return refuse(Some(self.args[arg].name));
                }
            }
            for (earlier, value) in slots[..position].iter().enumerate() {
                if meets(value) && !(is_masked(position) && is_masked(earlier)) {
                    return refuse(Some(self.outputs[earlier].name));
                }
            }
        }
        Ok(())
    }
}

/// Whether no output is strided or meets another tensor's range of addresses. Most calls pass
/// this, and need no closer look for overlaps.
#[inline]
pub(super) fn lie_apart(args: &[Value<'_>], outputs: &[Option<&Tensor>]) -> bool {
    let meet = |one: (usize, usize), other: (usize, usize)| one.0 < other.1 && other.0 < one.1;
    // A tensor that misses the hull of the outputs needs no comparison with each of them.
    let meets_any = |range, hull, outputs: &[Option<&Tensor>]| {
        meet(range, hull)
            && outputs
                .iter()
                .flatten()
                .any(|other| meet(range, other.address_range()))
    };
    let mut hull = (usize::MAX, 0);
    for (position, output) in outputs.iter().enumerate() {
        let Some(output) = output else { continue };
        let range = output.address_range();
        if !output.layout().is_contiguous() || meets_any(range, hull, &outputs[..position]) {
            return false;
        }
        hull = (hull.0.min(range.0), hull.1.max(range.1));
    }
    for arg in args {
        match arg {
            Value::Tensor(tensor) if meets_any(tensor.address_range(), hull, outputs) => {
                return false;
            }
            Value::Tensors(_) => return false,
            _ => {}
        }
    }
    true
}

#[inline]
fn expect_planned(argument: &'static str, tensor: &Tensor, planned: &PlannedOutput) -> Checked<()> {
    if tensor.dtype() == planned.dtype && tensor.shape().iter().eq(planned.shape.iter()) {
        return Ok(());
    }
    expect_placeholder(argument, tensor, planned)
}

/// The one way in which an output may differ from the plan: `[1]` for a masked `[]`.
#[cold]
fn expect_placeholder(
    argument: &'static str,
    tensor: &Tensor,
    planned: &PlannedOutput,
) -> Checked<()> {
    let (dtype, shape) = (tensor.dtype(), tensor.layout().shape());
    if dtype != planned.dtype {
        return Err(OpErrorKind::WrongDType {
            argument,
            expected: vec![planned.dtype],
            actual: dtype,
        }
        .into());
    }
    let is_placeholder = planned.state == OutputState::Masked && planned.shape.is_empty();
    if is_placeholder && **shape == [1] {
        return Ok(());
    }
    let expected = if is_placeholder {
        "[] or [1], since it is masked".into()
    } else {
        planned.shape.to_string()
    };
    Err(OpErrorKind::WrongShape {
        argument,
        expected,
        actual: *shape,
    }
    .into())
}
