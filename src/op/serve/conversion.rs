//! Outputs that C takes in another dtype or shape than the result's. The kernel computes the result
//! as the operator has it, and that is then converted.

use ascend_ops_spec::builtins::can_cast;
use ascend_ops_spec::model::{Binding, Cast, Reshape};

use crate::op::generated::Context;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Entry, Operator, Owned, Plan, PlannedOutput, Value};
use crate::{Device, Result, Tensor};

/// A result on its way into the tensors that C gave for it.
pub(super) struct Conversion<'a> {
    pub output: usize,
    /// What the kernel writes.
    pub result: Owned,
    given: Value<'a>,
}

impl Operator {
    /// `given` must be what the plan has for the new output at `position`, but for what `binding`
    /// lets C convert.
    pub(super) fn expect_convertible(
        &self,
        position: usize,
        given: Value<'_>,
        binding: &Binding,
        plan: &Plan,
    ) -> Checked<()> {
        if !converts(binding) {
            return self.expect_output(position, given, plan);
        }
        let mut planned = plan.of(position).iter();
        let as_planned = Owned::like(given, |tensor| match planned.next() {
            Some(planned) => as_converted(tensor, planned, binding),
            None => Ok(tensor.clone()),
        })?;
        self.expect_output(position, as_planned.value(), plan)?;

        let name = self.outputs[position].name;
        for (tensor, planned) in given.tensors().iter().zip(plan.of(position)) {
            let from = planned.dtype;
            let to = tensor.dtype();
            if binding.cast == Some(Cast::Checked) && !can_cast(from.into(), to.into())? {
                return Err(Refusal::rule(format!(
                    "`{name}` has dtype {to}, and cannot hold a result of {from}"
                )));
            }
        }
        Ok(())
    }

    /// One for each of the `written` outputs of a checked call that is not as the operator has it.
    pub(super) fn conversions<'a>(
        &self,
        entry: &Entry,
        args: &[Value<'_>],
        written: &[Value<'a>],
    ) -> Checked<Vec<Conversion<'a>>> {
        let mut conversions = Vec::new();
        if !entry.model().bindings.iter().any(converts) {
            return Ok(conversions);
        }
        let mut plan = Plan::new();
        self.check(&Context::default(), args, &mut plan)?;
        for (output, &given) in written.iter().enumerate() {
            let differs = |(tensor, planned): (&Tensor, &PlannedOutput)| {
                tensor.dtype() != planned.dtype || *tensor.shape() != *planned.shape
            };
            if given.tensors().iter().zip(plan.of(output)).any(differs) {
                let result = plan.host_zeros(output, self.outputs[output].is_list)?;
                conversions.push(Conversion {
                    output,
                    result,
                    given,
                });
            }
        }
        Ok(conversions)
    }
}

impl Conversion<'_> {
    pub(super) fn finish(&self) -> Result<()> {
        let mut pairs = self.result.tensors().iter().zip(self.given.tensors());
        pairs.try_for_each(|(result, given)| convert(&result.view(given.shape())?, given))
    }
}

fn converts(binding: &Binding) -> bool {
    binding.cast.is_some() || binding.reshape.is_some()
}

/// A meta tensor like `given`, with the planned dtype and shape where C would convert from those.
fn as_converted(given: &Tensor, planned: &PlannedOutput, binding: &Binding) -> Result<Tensor> {
    let is_reshaped = given.numel() == planned.shape.numel()
        && match binding.reshape {
            Some(Reshape::Any) => true,
            Some(Reshape::Single) => given.numel() == 1,
            None => false,
        };
    Tensor::meta(
        binding.cast.map_or(given.dtype(), |_| planned.dtype),
        if is_reshaped {
            &planned.shape
        } else {
            given.shape()
        },
    )
}

/// Stores the elements of `source` in `target`, which has its shape. Both are on the host.
fn convert(source: &Tensor, target: &Tensor) -> Result<()> {
    let cpu = Device::cpu();
    if target.convert_on_host(source, cpu.parallel())? {
        return Ok(());
    }
    let aligned = Tensor::zeros(&cpu, target.dtype(), target.shape())?;
    aligned.convert_on_host(source, cpu.parallel())?;
    target.clone().copy_from(&aligned)
}
