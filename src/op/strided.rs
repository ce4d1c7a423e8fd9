//! Strided outputs on an NPU.
//!
//! Many aclnn functions write an output densely whatever its strides say, over whatever lies
//! between its rows. They get a contiguous temporary, which a second launch copies into place.

use super::call::Slots;
use super::error::Checked;
use super::generated::{Bound, Context, Platform};
use super::{Entry, Operator, Value};
use crate::runtime::{AclArg, EntrySymbol, Launch};
use crate::{DType, Device, Error, Result, Tensor, phase_one};

static COPY: EntrySymbol = EntrySymbol::new("aclnnInplaceCopy");

#[inline]
pub(super) fn is_strided(slot: &Value<'_>) -> bool {
    slot.tensor()
        .is_some_and(|tensor| !tensor.layout().is_contiguous())
}

impl Operator {
    /// The first phases of a call and of the copies around it. Nothing is queued yet, so a refusal
    /// leaves every tensor as it was.
    ///
    /// # Safety
    ///
    /// As for [`Entry::launch`], with `cx` as its `rules`.
    #[cold]
    pub(super) unsafe fn prepare_strided(
        &self,
        device: &Device,
        entry: &Entry,
        cx: &Context,
        args: &[Value<'_>],
        slots: &[Value<'_>],
    ) -> Checked<Launch> {
        let mut staged = Vec::new();
        for (position, slot) in slots.iter().enumerate() {
            let is_at_risk = |platform| entry.ignores_strides_of(position, platform);
            if let Some(target) = slot.tensor()
                && is_strided(slot)
                && cx.platform.is_some_and(is_at_risk)
            {
                // SAFETY: the operator writes it before the copy reads it.
                let temporary = unsafe { Tensor::empty(device, target.dtype(), target.shape()) }?;
                staged.push((position, target, temporary));
            }
        }
        let mut dense: Slots<'_> = slots.iter().copied().collect();
        for (position, _, temporary) in &staged {
            dense[*position] = Value::Tensor(temporary);
        }
        let mut launch = None;
        // SAFETY: the caller's promise, which a tensor of the same dtype and shape keeps.
        unsafe { entry.launch(device, (args, &dense), Some(cx), Some(&mut launch)) }?;
        let mut launch = launch.expect("a call that is lowered without error is prepared");
        for (position, target, temporary) in &staged {
            if self.outputs[*position].in_place.is_some() {
                launch = prepare_copy(device, target, temporary)?.then(launch);
            }
            launch = launch.then(prepare_copy(device, temporary, target)?);
        }
        Ok(launch)
    }
}

impl Entry {
    fn ignores_strides_of(&self, output: usize, platform: Platform) -> bool {
        self.params.iter().any(|param| {
            matches!(param.bound, Bound::Output(bound) if bound == output)
                && param.ignores_strides(platform)
        })
    }
}

/// The two have one dtype and shape, and share no memory.
fn prepare_copy(device: &Device, source: &Tensor, target: &Tensor) -> Result<Launch> {
    // A copy only moves bits, and an A2 cannot write these dtypes with every stride.
    let dtype = match source.dtype() {
        DType::F8E4M3 | DType::F8E5M2 => DType::I8,
        DType::U16 => DType::I16,
        DType::U32 => DType::I32,
        DType::U64 => DType::I64,
        DType::Int4 => {
            return Err(Error::InvalidLaunch {
                entry_point: COPY.name(),
                reason: "an int4 output must be contiguous".into(),
            });
        }
        dtype => dtype,
    };
    let source = source.view_dtype(dtype)?;
    let target = target.view_dtype(dtype)?;
    let args = [AclArg::Output(&target), AclArg::Input(&source)];
    // SAFETY: it takes the tensor to write, then the one to read, and honours the strides of both.
    unsafe { device.prepare_launch(&COPY, phase_one!(ptr, ptr), &args) }
}
