//! Strided outputs on an NPU.
//!
//! Many aclnn functions write an output densely whatever its strides say, over whatever lies
//! between its rows. They get a contiguous temporary, which a second launch copies into place.

use std::rc::Rc;

use super::lowering::Lowering;
use crate::Tensor;
use crate::op::call::checked::Slots;
use crate::op::generated::Platform;
use crate::op::refusal::Checked;
use crate::op::{CheckedCall, Entry, Operator, Owned, Value};
use crate::runtime::Launch;

#[inline]
pub(super) fn is_strided(slot: &Value<'_>) -> bool {
    let mut tensors = slot.tensors().iter();
    tensors.any(|tensor| !tensor.layout().is_contiguous())
}

impl Operator {
    /// The first phases of a call and of the copies around it. Nothing is queued yet, so a refusal
    /// leaves every tensor as it was.
    ///
    /// # Safety
    ///
    /// As for [`Lowering::launch`]. `lower` gets the outputs that C is passed, and lowers the call
    /// with those.
    #[cold]
    pub(super) unsafe fn prepare_strided(
        &self,
        call: &CheckedCall<'_>,
        entry: &Entry,
        lower: impl FnOnce(&[Value<'_>]) -> Checked<Rc<Lowering>>,
    ) -> Checked<Launch> {
        let CheckedCall {
            device,
            args,
            slots,
            ..
        } = *call;
        let mut staged = Vec::new();
        for (position, slot) in slots.iter().enumerate() {
            let is_at_risk = |platform| entry.ignores_strides_of(position, platform);
            if is_strided(slot) && device.platform().is_some_and(is_at_risk) {
                let dense = |target: &Tensor| {
                    if target.layout().is_contiguous() {
                        return Ok(target.clone());
                    }
                    // SAFETY: the operator writes it before the copy reads it.
                    unsafe { Tensor::empty(device, target.dtype(), target.shape()) }
                };
                staged.push((position, Owned::like(*slot, dense)?));
            }
        }
        let mut dense: Slots<'_> = slots.iter().copied().collect();
        for (position, temporaries) in &staged {
            dense[*position] = temporaries.value();
        }
        let mut launch = None;
        // SAFETY: a temporary of the same dtype and shape meets the rules that its output met.
        unsafe { lower(&dense)?.launch(device, args, &dense, Some(&mut launch)) }?;
        let launch = launch.expect("a call that is lowered without error is prepared");
        let mut before = Vec::new();
        let mut after = Vec::new();
        for (position, temporaries) in &staged {
            let spec = &self.outputs[*position];
            let pairs = slots[*position].tensors().iter().zip(temporaries.tensors());
            for (target, temporary) in pairs.filter(|(target, _)| !target.layout().is_contiguous())
            {
                if spec.in_place.is_some() || spec.partly_written {
                    before.push(temporary.prepare_copy_from(target, device)?);
                }
                after.push(target.prepare_copy_from(temporary, device)?);
            }
        }
        Ok(launch.between(before, after))
    }
}

impl Entry {
    fn ignores_strides_of(&self, output: usize, platform: Platform) -> bool {
        let mut params = self.params.iter().enumerate();
        params.any(|(at, param)| param.output == Some(output) && self.ignores_strides(at, platform))
    }
}
