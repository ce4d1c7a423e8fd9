//! The launch of a checked call on an NPU, and the cache of its lowerings.

use std::rc::Rc;

use super::lowering::Lowering;
use super::strided::is_strided;
use crate::Device;
use crate::op::call::checks::Trust;
use crate::op::generated::Context;
use crate::op::memo::{Memo, Signature};
use crate::op::refusal::Checked;
use crate::op::{CheckedCall, Composition, Entry, Operator, OutputState, Value};
use crate::runtime::{Launch, capture};

thread_local! {
    static LOWERINGS: Memo<Rc<Lowering>> = const { Memo::new() };
    /// Those that hold only for certain read-only values. Kept apart, since they soon go stale.
    static EXACT_LOWERINGS: Memo<Rc<Lowering>> = const { Memo::new() };
}

impl Operator {
    /// Launches the call, if there is anything to launch. With `prepared`, only the first phase.
    #[inline]
    pub(crate) fn launch(
        &self,
        call: &CheckedCall<'_>,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            trust,
        } = *call;
        if capture::is_active() && self.varies(args) {
            return self.capture_varying(call, prepared);
        }
        let known = self.recall(device, args, slots, trust);
        let entry = match &known {
            Some(lowering) => Some(lowering.entry),
            None => self.choose_for(device, args, slots)?,
        };
        if plan.is_idle() {
            return Ok(call.zero_outputs(|state| state == OutputState::Live)?);
        }
        let Some(entry) = entry else {
            return self.compose(call, prepared);
        };
        let lower = |passed: &[Value<'_>]| match known {
            Some(lowering) => Ok(lowering),
            None => self.lower_and_remember(call, entry, passed),
        };
        if slots.iter().any(is_strided) {
            // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
            let launch = unsafe { self.prepare_strided(call, entry, lower) }?;
            return submit_or_keep(launch, prepared);
        }
        // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
        unsafe { lower(slots)?.launch(device, args, slots, prepared) }
    }

    /// How an earlier call was lowered that no rule of an entry point can tell from this one.
    #[inline]
    pub(crate) fn recall(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        trust: Trust,
    ) -> Option<Rc<Lowering>> {
        self.signature(device, args, slots, trust)?
            .recall(&LOWERINGS)
    }

    #[inline]
    fn signature<'a>(
        &self,
        device: &'a Device,
        args: &'a [Value<'a>],
        outputs: &'a [Value<'a>],
        trust: Trust,
    ) -> Option<Signature<'a>> {
        // What is remembered is the way to an entry point.
        if self.composition_on(device) == Composition::Always {
            return None;
        }
        let stream = device.stream()?.id << 1 | u64::from(trust == Trust::CALLER);
        Some(Signature {
            entries: self.entries,
            context: stream,
            device: Some(device),
            args,
            outputs,
        })
    }

    /// `passed` are the call's outputs, with temporaries for those that C cannot take.
    #[cold]
    pub(super) fn lower_and_remember(
        &self,
        call: &CheckedCall<'_>,
        entry: &'static Entry,
        passed: &[Value<'_>],
    ) -> Checked<Rc<Lowering>> {
        let CheckedCall {
            device,
            args,
            slots,
            trust,
            ..
        } = *call;
        let cx = Context {
            platform: device.platform(),
            checks_unreliable: trust == Trust::NOTHING,
            ..Context::default()
        };
        if trust == Trust::NOTHING && entry.model().reads_values(&cx) {
            return self.with_exact_signature(device, args, slots, |signature| {
                if let Some(known) = signature.and_then(|it| it.recall(&EXACT_LOWERINGS)) {
                    return Ok(known);
                }
                let lowering = Rc::new(entry.lower(cx, args, passed)?);
                if let Some(signature) = signature {
                    signature.remember(&EXACT_LOWERINGS, lowering.clone());
                }
                Ok(lowering)
            });
        }
        let mut lowering = entry.lower(cx, args, passed)?;
        let reads_values = match trust {
            Trust::NOTHING => self.reads_values,
            Trust::CALLER => self.code.sizes_read_values,
        };
        lowering.settles_all_rules = !reads_values
            && !self.code.finds_sizes
            && self.outputs.iter().all(|output| output.in_place.is_none())
            && !slots.iter().any(is_strided);
        let lowering = Rc::new(lowering);
        if !entry.model().reads_values(&cx)
            && self.has_its_guards()
            && let Some(signature) = self.signature(device, args, slots, trust)
        {
            signature.remember(&LOWERINGS, lowering.clone());
        }
        Ok(lowering)
    }
}

/// Queues `launch`, unless the caller asked only for its first phase.
pub(super) fn submit_or_keep(launch: Launch, prepared: Option<&mut Option<Launch>>) -> Checked<()> {
    match prepared {
        Some(prepared) => *prepared = Some(launch),
        None => launch.submit()?,
    }
    Ok(())
}
