//! Bounded outputs on an NPU.
//!
//! As in op-plugin's `nonzero`, `masked_select` and `_unique2`, C gets a tensor of the bound's
//! shape. Once the stream is idle, the tensor's descriptor has the shape that the kernel found.

use std::rc::Rc;

use crate::op::call::bounded::OutputSizes;
use crate::op::call::forms::Trust;
use crate::op::error::Checked;
use crate::op::{Operator, Plan, Value};
use crate::{Device, Error, Shape};

impl Operator {
    /// Launches a checked call, and waits if it has sizes to find.
    pub(crate) fn launch_bounded(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
        trust: Trust,
    ) -> Checked<OutputSizes> {
        if plan.is_idle() || self.live_bounded(plan).next().is_none() {
            self.launch(device, args, slots, plan, trust, None)?;
            return Ok(self.found_by_idle(plan));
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
                None => self.lower_and_remember(device, entry, (args, slots), passed, trust)?,
            };
            Ok(Rc::clone(lowering.insert(made)))
        };
        // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
        let launch = unsafe { self.prepare_strided(device, entry, (args, slots), lower) }?;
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

        let found = self
            .live_bounded(plan)
            .zip(shapes)
            .map(|(position, shape)| {
                let [bound, reported] =
                    [position, reporter(position)].map(|at| plan.of(at)[0].shape);
                match shape.split_first() {
                    Some((&size, rest)) if size <= bound[0] && *rest == reported[1..] => {
                        Ok((position, Shape::new(&[&[size], &bound[1..]].concat())?))
                    }
                    _ => Err(invalid(format!(
                        "it found the shape {shape:?}, which does not fit `{}` of shape {bound}",
                        self.outputs[position].name
                    ))),
                }
            });
        Ok(found.collect::<Result<_, _>>()?)
    }
}
