//! A call that has met its operator's rules.

use arrayvec::ArrayVec;

use super::checks::Trust;
use crate::op::{MAX_OUTPUTS, OutputState, Plan, Value};
use crate::{Device, Result};

/// The tensors of each output, arguments changed in place included, or [`Value::None`].
pub(crate) type Slots<'a> = ArrayVec<Value<'a>, MAX_OUTPUTS>;

/// All that a device needs to run a call, once the checks are over.
#[derive(Clone, Copy)]
pub(crate) struct CheckedCall<'a> {
    pub device: &'a Device,
    pub args: &'a [Value<'a>],
    /// As in [`Slots`].
    pub slots: &'a [Value<'a>],
    pub plan: &'a Plan,
    pub trust: Trust,
}

impl CheckedCall<'_> {
    /// Zeroes the outputs whose state is `chosen`.
    pub(crate) fn zero_outputs(&self, chosen: impl Fn(OutputState) -> bool) -> Result<()> {
        self.plan
            .tensors_in(self.slots)
            .filter(|(planned, _)| chosen(planned.state))
            .try_for_each(|(_, tensor)| tensor.fill_zero(self.device))
    }
}
