//! A call, from its checks to the device that runs it.

use super::bounded::{OutputSizes, narrow};
use super::checked::{CheckedCall, Slots};
use super::checks::Trust;
use super::overlap::are_disjoint;
use super::owned::flatten;
use crate::op::refusal::Checked;
use crate::op::{
    OpErrorKind, Operator, OutputState, Owned, OwnedOutputs, Plan, PlannedOutput, Value,
};
use crate::runtime::{Launch, capture};
use crate::{Device, DeviceKind, Result, Tensor};

/// What a call into the caller's tensors does with an output whose size the kernel finds.
#[derive(Clone, Copy, PartialEq)]
enum BoundedOutputs {
    /// The caller could not learn the size.
    Refused,
    /// They have the shapes of their bounds.
    Taken,
}

/// What the public forms and the typed wrappers come down to. An output that is a list is one value.
#[doc(hidden)]
impl Operator {
    pub fn run(
        &self,
        device: &Device,
        args: &[Value<'_>],
        trust: Trust,
        outputs: &mut OwnedOutputs,
    ) -> Result<()> {
        self.named(self.with_private_values(device, args, trust, |args| {
            let mut plan = Plan::new();
            self.check_on(device, args, trust, &mut plan)?;
            self.allocate(device, args, &plan, outputs)?;
            let slots: Slots<'_> = outputs.iter().map(Owned::value).collect();
            if self.outputs[0].in_place.is_some() {
                self.refuse_overlaps(args, &slots, &plan)?;
            }
            let found = self.dispatch(&CheckedCall {
                device,
                args,
                slots: &slots,
                plan: &plan,
                trust,
            })?;
            drop(slots);
            Ok(narrow(outputs, &found)?)
        }))
    }

    #[inline]
    pub fn run_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Value<'_>],
        trust: Trust,
    ) -> Result<()> {
        self.named(self.with_private_values(device, args, trust, |args| {
            if device.kind() == DeviceKind::Npu {
                return self.launch_into(device, args, outputs, trust, None);
            }
            let dispatch = |call: &CheckedCall<'_>| self.dispatch(call).map(drop);
            self.with_checked(
                device,
                args,
                outputs,
                trust,
                BoundedOutputs::Refused,
                dispatch,
            )
        }))
    }

    pub fn prepare_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Value<'_>],
        trust: Trust,
    ) -> Result<Option<Launch>> {
        if trust == Trust::NOTHING && !self.tensors_read(args).all(Tensor::is_read_only) {
            let reason = "the values that it checks could change before the launch, as they are not read-only";
            return self.named(Err(OpErrorKind::NeedsUnsafe { reason }.into()));
        }
        let mut prepared = None;
        self.named(self.launch_into(device, args, outputs, trust, Some(&mut prepared)))?;
        Ok(prepared)
    }
}

impl Operator {
    pub(crate) fn run_flat(
        &self,
        device: &Device,
        args: &[Value<'_>],
        trust: Trust,
    ) -> Result<Vec<Option<Tensor>>> {
        let mut outputs = OwnedOutputs::new();
        self.run(device, args, trust, &mut outputs)?;
        // A program from before an output was added gets as many as it always did.
        while matches!(outputs.last(), Some(Owned::None)) && self.outputs[outputs.len() - 1].added {
            outputs.pop();
        }
        Ok(flatten(outputs))
    }

    /// [`call_into`](Self::call_into), with bounded outputs that have the shapes of their bounds.
    pub(crate) fn call_into_bounds(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<OutputSizes> {
        let trust = Trust::NOTHING;
        let dispatch = |call: &CheckedCall<'_>| self.dispatch(call);
        self.with_grouped(args, outputs, |outputs| {
            self.named(self.with_private_values(device, args, trust, |args| {
                self.with_checked(
                    device,
                    args,
                    outputs,
                    trust,
                    BoundedOutputs::Taken,
                    dispatch,
                )
            }))
        })
    }

    pub(super) fn allocate(
        &self,
        device: &Device,
        args: &[Value<'_>],
        plan: &Plan,
        outputs: &mut OwnedOutputs,
    ) -> Result<()> {
        outputs.clear();
        let empty = |planned: &PlannedOutput| {
            // SAFETY: the call writes it, but for placeholders and the slices that its spec
            // leaves unwritten. A safe call checks any element that its kernel would trust.
            unsafe { Tensor::empty_of(device, planned.dtype, &planned.shape) }
        };
        for (position, spec) in self.outputs.iter().enumerate() {
            match (spec.in_place, plan.of(position)) {
                (Some(arg), _) => outputs.push(Owned::cloned(args[arg])),
                // The usual case, without the moves of a tensor that `make` costs.
                (None, [planned]) if !spec.is_list && planned.state != OutputState::Absent => {
                    outputs.push(Owned::Tensor(empty(planned)?));
                }
                (None, _) => outputs.push(plan.make(position, spec.is_list, empty)?),
            }
        }
        Ok(())
    }

    fn launch_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Value<'_>],
        trust: Trust,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        if let Some(lowering) = self.recall(device, args, outputs, trust)
            && lowering.settles_all_rules
            && !capture::is_active()
            && are_disjoint(args, outputs)
        {
            // SAFETY: a call that no rule can tell from this one has passed them all.
            return unsafe { lowering.launch(device, args, outputs, prepared) };
        }
        let launch = |call: &CheckedCall<'_>| self.launch(call, prepared);
        self.with_checked(
            device,
            args,
            outputs,
            trust,
            BoundedOutputs::Refused,
            launch,
        )
    }

    /// Checks a call and the caller's own outputs, and passes them to `run`.
    #[inline]
    fn with_checked<R>(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Value<'_>],
        trust: Trust,
        bounded: BoundedOutputs,
        run: impl FnOnce(&CheckedCall<'_>) -> Checked<R>,
    ) -> Checked<R> {
        let mut plan = Plan::new();
        let mut slots = Slots::new();
        self.check_on(device, args, trust, &mut plan)?;
        if bounded == BoundedOutputs::Refused {
            self.refuse_bounded(&plan)?;
        }
        self.accept_outputs(device, args, outputs, &plan, &mut slots)?;
        run(&CheckedCall {
            device,
            args,
            slots: &slots,
            plan: &plan,
            trust,
        })
    }

    /// Runs a checked call. It waits only if the kernel finds a size.
    #[inline]
    fn dispatch(&self, call: &CheckedCall<'_>) -> Checked<OutputSizes> {
        match call.device.kind() {
            DeviceKind::Meta => Ok(OutputSizes::new()),
            DeviceKind::Reference | DeviceKind::Cpu => self.run_on_host(call, &mut []),
            DeviceKind::Npu if self.code.finds_sizes => self.launch_bounded(call),
            DeviceKind::Npu => self.launch(call, None).map(|()| OutputSizes::new()),
        }
    }
}
