//! Calls whose kernel finds the size of an output, within the bound that the spec gives.

use super::forms::{Slots, Trust};
use crate::op::error::{Checked, Refusal};
use crate::op::{Operator, OutputState, Owned, Plan, Value};
use crate::{Device, Result, Shape, Tensor};

/// For each bounded output that a call writes: its position, and the shape that was found.
pub(crate) type OutputSizes = Vec<(usize, Shape)>;

impl Operator {
    /// The positions of the bounded outputs that the call writes.
    pub(crate) fn live_bounded(&self, plan: &Plan) -> impl Iterator<Item = usize> {
        let planned = plan.outputs().iter();
        let live = planned.filter(|planned| planned.state == OutputState::Live);
        let positions = live.map(|planned| planned.position);
        positions.filter(|&position| self.outputs[position].bounded.is_some())
    }

    /// An idle call finds nothing.
    pub(crate) fn found_by_idle(&self, plan: &Plan) -> OutputSizes {
        let positions = self.live_bounded(plan);
        let found = positions.map(|position| (position, emptied(plan.of(position)[0].shape)));
        found.collect()
    }

    /// For the forms that take the caller's tensors, and so could not tell the size.
    #[inline]
    pub(crate) fn refuse_bounded(&self, plan: &Plan) -> Checked<()> {
        if self.code.finds_sizes
            && let Some(position) = self.live_bounded(plan).next()
        {
            return Err(Refusal::rule(format!(
                "the kernel finds the size of `{}`, so only `call` can give it",
                self.outputs[position].name
            )));
        }
        Ok(())
    }

    /// [`call_into`](Self::call_into), with bounded outputs that have the shapes of their bounds.
    pub(crate) fn call_into_bounds(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<OutputSizes> {
        let trust = Trust::NOTHING;
        self.with_grouped(args, outputs, |outputs| {
            let mut found = OutputSizes::new();
            self.named(self.with_private_values(device, args, trust, |args| {
                let mut plan = Plan::new();
                let mut slots = Slots::new();
                self.check_on(device, args, trust, &mut plan)?;
                self.accept_outputs(device, args, outputs, &plan, &mut slots)?;
                found = self.dispatch(device, args, &slots, &plan, trust)?;
                Ok(())
            }))?;
            Ok(found)
        })
    }
}

/// `bound`, with no slices along its first axis.
pub(crate) fn emptied(bound: Shape) -> Shape {
    let sizes = [&[0], bound.get(1..).unwrap_or_default()].concat();
    Shape::new(&sizes).expect("it is no larger than its bound")
}

/// Cuts each bounded output down to the size that was found.
pub(crate) fn narrow(outputs: &mut [Owned], found: &OutputSizes) -> Result<()> {
    for &(position, shape) in found {
        let whole = outputs[position].value();
        outputs[position] = Owned::like(whole, |tensor| tensor.narrow(0, 0, shape[0]))?;
    }
    Ok(())
}
