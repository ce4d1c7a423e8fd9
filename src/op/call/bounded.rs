//! Calls whose kernel finds the size of an output, within the bound that the spec gives.

use crate::op::refusal::{Checked, Refusal};
use crate::op::{Operator, OutputState, Owned, Plan};
use crate::{Result, Shape};

/// For each bounded output that a call writes: its position, and the shape that was found.
pub(crate) type OutputSizes = Vec<(usize, Shape)>;

impl Operator {
    /// The positions of the bounded outputs that the call writes.
    pub(crate) fn live_bounded(&self, plan: &Plan) -> impl Iterator<Item = usize> {
        plan.outputs()
            .iter()
            .filter(|planned| planned.state == OutputState::Live)
            .map(|planned| planned.position)
            .filter(|&position| self.outputs[position].bounded.is_some())
    }

    /// The sizes of an idle call's bounded outputs, which are all empty.
    pub(crate) fn sizes_when_idle(&self, plan: &Plan) -> OutputSizes {
        self.live_bounded(plan)
            .map(|position| (position, emptied(plan.of(position)[0].shape)))
            .collect()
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
