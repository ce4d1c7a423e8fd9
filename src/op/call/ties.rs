//! The scores behind an output of indices, which say where a tie may be broken either way.

use ascend_ops_spec::builtins::wrap;
use ascend_ops_spec::model::Place;

use crate::op::refusal::Checked;
use crate::op::{Operator, Owned, Plan, Value};
use crate::{Device, Result, Tensor};

impl Operator {
    /// The argument or output that has the scores, if the output at `position` has `ties`.
    #[doc(hidden)]
    pub fn scores_name(&self, position: usize) -> Option<&'static str> {
        Some(match self.model().outputs[position].ties.as_ref()?.scores {
            Place::Arg(arg) => self.args[arg].name,
            Place::Output(output) => self.outputs[output].name,
        })
    }

    /// The axis of the scores that the output at `position` indexes, if it has `ties` and the call
    /// has the scores.
    #[doc(hidden)]
    pub fn tie_axis(
        &self,
        args: &[Value<'_>],
        plan: &Plan,
        position: usize,
    ) -> Result<Option<usize>> {
        let work_out = || {
            let Some(ties) = &self.model().outputs[position].ties else {
                return Ok(None);
            };
            let rank = match ties.scores {
                Place::Arg(arg) => args[arg].tensor().map(|scores| scores.shape().len()),
                Place::Output(output) => (plan.of(output).first())
                    .filter(|scores| scores.state.is_written())
                    .map(|scores| scores.shape.len()),
            };
            let Some(rank) = rank else { return Ok(None) };
            let axis = self.interpret(args)?.eval(&ties.axis)?.int();
            // A scalar is indexed as a vector of one.
            Ok(Some(wrap(axis, rank.max(1) as i64)? as usize))
        };
        self.named(work_out())
    }

    /// The scores with that axis. They are copied, since a later call may overwrite an argument.
    pub(super) fn copy_scores(
        &self,
        args: &[Value<'_>],
        outputs: &[Owned],
        plan: &Plan,
        position: usize,
    ) -> Checked<Option<(Tensor, usize)>> {
        let ties = self.model().outputs[position].ties.as_ref();
        let Some((ties, axis)) = ties.zip(self.tie_axis(args, plan, position)?) else {
            return Ok(None);
        };
        let scores = match ties.scores {
            Place::Arg(arg) => args[arg],
            Place::Output(output) => outputs[output].value(),
        };
        let copy = scores.tensor().map(|scores| scores.to(&Device::cpu()));
        Ok(copy.transpose()?.map(|copy| (copy, axis)))
    }
}
