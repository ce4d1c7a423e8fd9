//! A call of the reference that keeps what a comparison needs besides the results.

use std::mem;

use super::bounded::narrow;
use super::checked::{CheckedCall, Slots};
use super::checks::Trust;
use super::owned::flatten;
use crate::op::refusal::Checked;
use crate::op::{Compare, Operator, OutputState, Owned, OwnedOutputs, Plan, Value};
use crate::{Device, Result, Tensor};

/// One tensor that the reference gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Golden {
    /// The result, unless the output is absent.
    pub tensor: Option<Tensor>,
    /// Whether the call writes it.
    pub state: OutputState,
    /// For a [quantised](crate::op::Compare::Quantised) output, each value before it was rounded.
    pub unrounded: Option<Vec<f64>>,
    /// Which of the operator's [outputs](Operator::outputs) it is, or belongs to.
    pub position: usize,
    /// How many slices of its first axis an NPU writes, if this call leaves some unwritten.
    pub written: Option<usize>,
    /// For indices whose ties may be broken either way: the scores, and the axis that is indexed.
    pub(crate) scores: Option<(Tensor, usize)>,
}

impl Operator {
    /// Runs the reference, and keeps what a comparison needs besides the results.
    ///
    /// Like any call, it changes arguments in place if the operator does.
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if the arguments break a rule or the spec names no
    /// reference.
    pub fn golden(&self, args: &[Value<'_>]) -> Result<Vec<Golden>> {
        self.named(self.run_golden(args))
    }

    fn run_golden(&self, args: &[Value<'_>]) -> Checked<Vec<Golden>> {
        let device = Device::reference();
        let mut plan = Plan::new();
        self.check_on(&device, args, Trust::NOTHING, &mut plan)?;
        let mut outputs = OwnedOutputs::new();
        self.allocate(&device, args, &plan, &mut outputs)?;
        let slots: Slots<'_> = outputs.iter().map(Owned::value).collect();
        self.refuse_overlaps(args, &slots, &plan)?;
        let mut unrounded = vec![Vec::new(); slots.len()];
        for planned in plan.outputs() {
            if self.outputs[planned.position].compare == Compare::Quantised {
                unrounded[planned.position].push(Vec::new());
            }
        }
        // Worked out first: the reference may change what it depends on.
        let mut written = Vec::new();
        for position in 0..slots.len() {
            written.extend(self.written_slices(args, position, plan.of(position).len())?);
        }
        let call = CheckedCall {
            device: &device,
            args,
            slots: &slots,
            plan: &plan,
            trust: Trust::NOTHING,
        };
        let found = self.run_on_host(&call, &mut unrounded)?;
        drop(slots);
        narrow(&mut outputs, &found)?;
        let tensors = flatten(outputs.clone()).into_iter().zip(plan.outputs());
        tensors
            .zip(written)
            .map(|((tensor, planned), written)| {
                Ok(Golden {
                    tensor,
                    state: planned.state,
                    unrounded: unrounded[planned.position]
                        .get_mut(planned.index)
                        .map(mem::take),
                    position: planned.position,
                    written,
                    scores: self.copy_scores(args, &outputs, &plan, planned.position)?,
                })
            })
            .collect()
    }
}
