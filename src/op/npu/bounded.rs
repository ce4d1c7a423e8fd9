//! Bounded outputs on an NPU.
//!
//! As in op-plugin's `nonzero`, `masked_select` and `_unique2`, C gets a tensor of the bound's
//! shape. Once the stream is idle, the tensor's descriptor has the shape that the kernel found.

use std::rc::Rc;

use crate::op::call::bounded::OutputSizes;

use crate::op::refusal::Checked;
use crate::op::{CheckedCall, Operator, Value};
use crate::{Error, Shape};

impl Operator {
    /// Launches a checked call, and waits if it has sizes to find.
    pub(crate) fn launch_bounded(&self, call: &CheckedCall<'_>) -> Checked<OutputSizes> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            trust,
        } = *call;
        if plan.is_idle() || self.live_bounded(plan).next().is_none() {
            self.launch(call, None)?;
            return Ok(self.sizes_when_idle(plan));
        }
        let mut lowering = self.recall(device, args, slots, trust);
        let entry = match &lowering {
            Some(lowering) => lowering.entry,
            None => (self.choose_for(device, args, slots)?)
                .expect("a spec with a bounded output has no composition"),
        };
        let lower = |passed: &[Value<'_>]| {
            let made = match lowering.take() {
                Some(known) => known,
                None => self.lower_and_remember(call, entry, passed)?,
            };
            Ok(Rc::clone(lowering.insert(made)))
        };
        // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
        let launch = unsafe { self.prepare_strided(call, entry, lower) }?;
        let lowering = lowering.expect("a call that is prepared has been lowered");

        let invalid = |reason| Error::InvalidLaunch {
            entry_point: entry.name,
            reason,
        };
        let reporter = |position: usize| self.outputs[position].bounded.unwrap_or(position);
        let descriptors = self.live_bounded(plan).map(|position| {
            let name = self.outputs[position].name;
            let passed = lowering.tensor_index(position, args, slots);
            let index = passed.and(lowering.tensor_index(reporter(position), args, slots));
            index.ok_or_else(|| invalid(format!("it has no parameter for `{name}`")))
        });
        let descriptors = descriptors.collect::<Result<Vec<_>, _>>()?;
        let shapes = launch.run_and_read_shapes(entry.code.symbol, &descriptors)?;

        let mut sizes = OutputSizes::new();
        for (position, shape) in self.live_bounded(plan).zip(shapes) {
            let bound = plan.of(position)[0].shape;
            let reported = plan.of(reporter(position))[0].shape;
            match shape.split_first() {
                Some((&size, rest)) if size <= bound[0] && *rest == reported[1..] => {
                    sizes.push((position, Shape::new(&[&[size], &bound[1..]].concat())?));
                }
                _ => {
                    let name = self.outputs[position].name;
                    let reason = format!(
                        "it found the shape {shape:?}, which does not fit `{name}` of shape {bound}"
                    );
                    return Err(invalid(reason).into());
                }
            }
        }
        Ok(sizes)
    }
}
