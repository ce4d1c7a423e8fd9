//! The second phase of an entry point: its kernel.

use super::recover::PublicCall;
use crate::op::call::bounded::{OutputSizes, emptied};
use crate::op::generated::{Context, Platform};
use crate::op::refusal::Checked;
use crate::op::{Entry, Operator, Owned, Plan, Value};
use crate::{Chip, Device, Result, Shape, Tensor};

impl Operator {
    /// The kernel: checks the values that a device would trust, and computes as `cpu` does.
    /// The tensors are on the host. What `chip` leaves unwritten stays as it is.
    pub fn compute_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<()> {
        self.compute_entry_on(entry, Platform::new(chip), c_args)
            .map(drop)
    }

    /// Whether `entry` puts the shape that it found into the descriptor at `position`.
    #[doc(hidden)]
    pub fn reports_size(&self, entry: &Entry, position: usize) -> bool {
        let output = entry.params[position].output;
        output.is_some_and(|output| self.outputs[output].bounded == Some(output))
    }

    /// [`compute_entry`](Self::compute_entry), for one release. Gives the position of each
    /// parameter whose size the function [reports](Self::reports_size), and its shape.
    #[doc(hidden)]
    pub fn compute_entry_on(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Result<Vec<(usize, Shape)>> {
        let found = self.named(self.serve(entry, platform, c_args))?;
        let reported = found.into_iter().filter_map(|(output, shape)| {
            let param = (entry.params.iter()).position(|param| param.output == Some(output))?;
            let is_reported = self.reports_size(entry, param) && c_args[param].tensor().is_some();
            is_reported.then_some((param, shape))
        });
        Ok(reported.collect())
    }

    fn is_idle_by_spec(&self, args: &[Value<'_>]) -> Checked<bool> {
        let spec = self.model();
        let Some(idle) = &spec.idle else {
            return Ok(false);
        };
        let mut call = self
            .code
            .model
            .interpret(&spec.scope, Context::default(), args)?;
        Ok(call.holds(idle)?)
    }

    fn serve(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Checked<OutputSizes> {
        // The first phase has applied the chip's dtypes, or was told not to.
        let cx = Context {
            checks_values: true,
            waives_dtype_limits: true,
            ..Context::on(platform)
        };
        let PublicCall {
            args,
            outputs: mut written,
        } = self.written_by(entry, &cx, c_args)?;
        let mut tensors = written.iter().flat_map(|output| output.tensors());
        let bounded = || {
            let positions = (0..written.len()).filter(|&at| self.outputs[at].bounded.is_some());
            positions.filter_map(|at| Some((at, *written[at].tensor()?.layout().shape())))
        };
        let is_empty = tensors.all(|tensor| tensor.numel() == 0);
        if (is_empty && bounded().all(|(_, bound)| bound.first() == Some(&0)))
            || entry.is_idle(&cx, c_args)?
            || self.is_idle_by_spec(&args)?
        {
            return Ok(bounded().map(|(at, bound)| (at, emptied(bound))).collect());
        }
        let kept = self.unwritten_slices(platform.chip, &args, &written)?;
        let discarded = self.discarded_outputs(&args, &written)?;
        for (position, tensors) in &discarded {
            written[*position] = tensors.value();
        }
        let conversions = self.conversions(entry, &args, &written)?;
        for conversion in &conversions {
            written[conversion.output] = conversion.result.value();
        }
        let found = self.compute(
            self.kernel_for(&Device::cpu())?,
            Device::cpu().parallel(),
            &args,
            &written,
            &mut [],
        )?;
        for conversion in &conversions {
            conversion.finish()?;
        }
        for (mut slice, before) in kept {
            slice.copy_from(&before)?;
        }
        Ok(found)
    }

    /// Somewhere to put each output that the kernel always gives, but that C was not asked for.
    fn discarded_outputs(
        &self,
        args: &[Value<'_>],
        written: &[Value<'_>],
    ) -> Result<Vec<(usize, Owned)>> {
        let is_discarded = |&position: &usize| {
            let output = &self.outputs[position];
            matches!(written[position], Value::None)
                && !output.conditional
                && output.in_place.is_none()
        };
        let mut discarded = Vec::new();
        for position in (0..written.len()).filter(is_discarded) {
            let plan = self.infer(args).or_else(|_| self.infer_squeezed(args))?;
            let tensors = plan.host_zeros(position, self.outputs[position].is_list)?;
            discarded.push((position, tensors));
        }
        Ok(discarded)
    }

    /// C may want leading axes of one that the operator does not. They change no output's size.
    fn infer_squeezed(&self, args: &[Value<'_>]) -> Result<Plan> {
        let squeeze = |tensor: &Tensor| {
            let mut shape = tensor.shape();
            while let [1, _, ..] = shape {
                shape = &shape[1..];
            }
            tensor.view(shape)
        };
        let squeezed = args.iter().map(|arg| arg.tensor().map(squeeze).transpose());
        let squeezed: Vec<Option<Tensor>> = squeezed.collect::<Result<_>>()?;
        let args = args.iter().zip(&squeezed);
        let args: Vec<_> = args
            .map(|(&arg, squeezed)| squeezed.as_ref().map_or(arg, Value::Tensor))
            .collect();
        self.infer(&args)
    }

    /// Each slice that `chip` does not write, and a copy of it.
    fn unwritten_slices(
        &self,
        chip: Chip,
        args: &[Value<'_>],
        written: &[Value<'_>],
    ) -> Checked<Vec<(Tensor, Tensor)>> {
        let mut slices = self.unwritten_tails(args, written)?;
        let outputs = self.outputs.iter().zip(written);
        for (spec, output) in outputs.filter(|(spec, _)| !spec.unwritten.is_empty()) {
            for tensor in output.tensors() {
                let length = tensor.shape().first().copied().unwrap_or(0);
                for index in (0..length).filter(|&index| !spec.is_written(chip, index)) {
                    slices.push(tensor.narrow(0, index, 1)?);
                }
            }
        }
        let with_copy = |slice: Tensor| Ok((slice.clone(), slice.to(&Device::cpu())?));
        slices.into_iter().map(with_copy).collect()
    }
}
