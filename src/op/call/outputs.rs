//! The checks on the dtypes and shapes of outputs that a caller supplies.

use super::checked::Slots;
use super::checks::{expect_count, expect_device};
use super::overlap::are_disjoint;
use crate::op::generated::expect_length;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{
    OpErrorKind, Operator, OutputState, Owned, OwnedOutputs, Plan, PlannedOutput, Value,
};
use crate::{Device, Result, Tensor};

impl Operator {
    /// Calls `run` with a value for each output, from a tensor for each of [`Plan::outputs`].
    #[inline]
    pub(crate) fn with_grouped<R>(
        &self,
        args: &[Value<'_>],
        flat: &[Option<&Tensor>],
        run: impl FnOnce(&[Value<'_>]) -> Result<R>,
    ) -> Result<R> {
        let (grouped, mut slots);
        if flat.len() == self.outputs.len() && !self.outputs.iter().any(|spec| spec.is_list) {
            slots = Slots::new();
            for &tensor in flat {
                slots.push(tensor.into());
            }
        } else {
            grouped = self.group_outputs(args, flat)?;
            slots = grouped.iter().map(Owned::value).collect();
        }
        run(&slots)
    }

    #[cold]
    fn group_outputs(&self, args: &[Value<'_>], flat: &[Option<&Tensor>]) -> Result<OwnedOutputs> {
        let has_lists = self.outputs.iter().any(|spec| spec.is_list);
        let plan = has_lists.then(|| self.infer(args)).transpose()?;
        let count = |position| plan.as_ref().map_or(1, |plan| plan.of(position).len());
        let all: usize = (0..self.outputs.len()).map(count).sum();
        // A program from before an output was added does not pass it.
        let least = all - self.outputs.iter().filter(|spec| spec.added).count();
        self.named(expect_count(
            "outputs",
            flat.len().clamp(least, all),
            flat.len(),
        ))?;
        let mut flat = flat.iter();
        let grouped = self.outputs.iter().enumerate().map(|(position, spec)| {
            let mut own = flat
                .by_ref()
                .take(count(position))
                .flatten()
                .map(|&tensor| tensor.clone());
            if spec.is_list {
                Owned::Tensors(own.collect())
            } else {
                own.next().map_or(Owned::None, Owned::Tensor)
            }
        });
        Ok(grouped.collect())
    }

    /// Checks the caller's own outputs against the plan, and puts them in `slots`.
    #[inline]
    pub(crate) fn accept_outputs<'a>(
        &self,
        device: &Device,
        args: &[Value<'a>],
        outputs: &[Value<'a>],
        plan: &Plan,
        slots: &mut Slots<'a>,
    ) -> Checked<()> {
        expect_count("outputs", self.outputs.len(), outputs.len())?;
        for (position, (spec, &given)) in self.outputs.iter().zip(outputs).enumerate() {
            if let Some(arg) = spec.in_place {
                slots.push(args[arg]);
                continue;
            }
            for tensor in given.tensors() {
                expect_device(spec.name, tensor, device)?;
            }
            self.expect_output(position, given, plan)?;
            slots.push(given);
        }
        if self.outputs.iter().all(|spec| spec.in_place.is_none()) && are_disjoint(args, outputs) {
            return Ok(());
        }
        self.refuse_overlaps(args, slots, plan)
    }

    /// `given` must be what the plan has for the new output at `position`.
    #[inline]
    pub(crate) fn expect_output(
        &self,
        position: usize,
        given: Value<'_>,
        plan: &Plan,
    ) -> Checked<()> {
        let spec = &self.outputs[position];
        let planned = plan.of(position);
        let argument = spec.name;
        let tensors = given.tensors();
        match (planned, tensors) {
            _ if spec.is_list => expect_length(tensors.len(), planned.len() as i64, argument)?,
            ([planned], []) if planned.state == OutputState::Absent => {}
            ([planned], _) if planned.state == OutputState::Absent => {
                return Err(Refusal::rule(format!(
                    "this call switches `{argument}` off, so it must not be given"
                )));
            }
            (_, []) => return Err(OpErrorKind::Missing { argument }.into()),
            _ => {}
        }
        let mut pairs = tensors.iter().zip(planned);
        pairs.try_for_each(|(tensor, planned)| expect_planned(argument, tensor, planned))
    }
}

#[inline]
fn expect_planned(argument: &'static str, tensor: &Tensor, planned: &PlannedOutput) -> Checked<()> {
    if tensor.dtype() == planned.dtype && tensor.shape().iter().eq(planned.shape.iter()) {
        return Ok(());
    }
    expect_placeholder(argument, tensor, planned)
}

/// The one way in which an output may differ from the plan: `[1]` for a masked `[]`.
#[cold]
fn expect_placeholder(
    argument: &'static str,
    tensor: &Tensor,
    planned: &PlannedOutput,
) -> Checked<()> {
    let dtype = tensor.dtype();
    let shape = tensor.layout().shape();
    if dtype != planned.dtype {
        return Err(OpErrorKind::WrongDType {
            argument,
            expected: vec![planned.dtype],
            actual: dtype,
        }
        .into());
    }
    let is_placeholder = planned.state == OutputState::Masked && planned.shape.is_empty();
    if is_placeholder && **shape == [1] {
        return Ok(());
    }
    let expected = if is_placeholder {
        "[] or [1], since it is masked".into()
    } else {
        planned.shape.to_string()
    };
    Err(OpErrorKind::WrongShape {
        argument,
        expected,
        actual: *shape,
    }
    .into())
}
