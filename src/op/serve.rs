//! An entry point seen from the other side, for whatever stands in for CANN.

use ascend_ops_kernels::Serial;

use super::call::expect_count;
use super::error::Checked;
use super::generated::{Bound, Context, Platform};
use super::launch::absent_from;
use super::{Entry, OpErrorKind, Operator, Plan, Value};
use crate::{Chip, Device, Result, Tensor};

impl Operator {
    /// The first phase: applies the rules of `entry`, one of this operator's, to its C arguments,
    /// as the newest CANN has them. They may be meta tensors.
    /// [`OpError::status`](super::OpError::status) gives a refusal's code.
    ///
    /// Gives a bit for each parameter, by position, that is an output which the call switches off.
    pub fn check_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<u64> {
        self.check_entry_on(entry, Platform::new(chip), c_args)
    }

    /// The kernel: checks the values that a device would trust, and computes on the calling thread.
    /// The tensors are on the host. What `chip` leaves unwritten stays as it is.
    pub fn compute_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<()> {
        self.compute_entry_on(entry, Platform::new(chip), c_args)
    }

    /// [`check_entry`](Self::check_entry), for one release.
    #[doc(hidden)]
    pub fn check_entry_on(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Result<u64> {
        self.named(self.check_c_level(entry, platform, false, c_args))
    }

    /// [`compute_entry`](Self::compute_entry), for one release.
    #[doc(hidden)]
    pub fn compute_entry_on(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Result<()> {
        self.named(self.serve(entry, platform, c_args))
    }

    /// Applies the rules that only some kernels depend on, to a call that has passed the others.
    /// The tensors are on the host.
    #[doc(hidden)]
    pub fn check_reliable_on(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Result<()> {
        if !entry.code.has_unreliable_rules {
            return Ok(());
        }
        let cx = Context {
            checks_unreliable: true,
            ..Context::on(platform)
        };
        self.named(entry.check(&cx, c_args).map(drop))
    }

    fn check_c_level(
        &self,
        entry: &Entry,
        platform: Platform,
        checks_values: bool,
        c_args: &[Value<'_>],
    ) -> Checked<u64> {
        expect_count("C arguments", entry.params.len(), c_args.len())?;
        if !entry.is_on(platform) {
            return Err(absent_from(platform, std::slice::from_ref(entry)));
        }
        for (param, &arg) in entry.params.iter().zip(c_args) {
            // An empty tensor is another way to pass none.
            let is_empty = arg.tensor().is_some_and(|tensor| tensor.numel() == 0);
            if let Bound::Constant(constant) = param.bound
                && !(arg.is_constant(constant) || is_empty)
            {
                return Err(OpErrorKind::UnsupportedOption {
                    argument: param.name,
                    default: constant.to_string(),
                }
                .into());
            }
        }
        let cx = Context {
            checks_values,
            ..Context::on(platform)
        };
        entry.check(&cx, c_args)
    }

    fn serve(&self, entry: &Entry, platform: Platform, c_args: &[Value<'_>]) -> Checked<()> {
        let masked = self.check_c_level(entry, platform, true, c_args)?;
        let (mut args, mut written) = (self.defaults(), vec![None; self.outputs.len()]);
        for (position, (param, &arg)) in entry.params.iter().zip(c_args).enumerate() {
            match param.bound {
                Bound::Arg(public) => args[public] = arg,
                Bound::Output(public) if masked >> position & 1 == 0 => {
                    written[public] = arg.tensor();
                    if let Some(in_place) = self.outputs[public].in_place {
                        args[in_place] = arg;
                    }
                }
                _ => {}
            }
        }
        if written.iter().flatten().all(|tensor| tensor.numel() == 0)
            || self.says_idle(&Context::default(), &args)?
        {
            return Ok(());
        }
        let kept = self.unwritten_slices(platform.chip, &written)?;
        let discarded = self.discarded_outputs(&args, &written)?;
        for (position, tensor) in &discarded {
            written[*position] = Some(tensor);
        }
        self.compute(
            self.kernel_for(&Device::cpu())?,
            &Serial,
            &args,
            &written,
            &mut [],
        )?;
        for (mut slice, before) in kept {
            slice.copy_from(&before)?;
        }
        Ok(())
    }

    /// Somewhere to put each output that the kernel always gives, but that C was not asked for.
    fn discarded_outputs(
        &self,
        args: &[Value<'_>],
        written: &[Option<&Tensor>],
    ) -> Result<Vec<(usize, Tensor)>> {
        let is_discarded =
            |&position: &usize| written[position].is_none() && !self.outputs[position].conditional;
        let mut discarded = Vec::new();
        for position in (0..written.len()).filter(is_discarded) {
            let plan = self.infer(args).or_else(|_| self.infer_squeezed(args))?;
            let planned = plan.outputs()[position];
            let tensor = Tensor::zeros(&Device::cpu(), planned.dtype, &planned.shape)?;
            discarded.push((position, tensor));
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
        written: &[Option<&Tensor>],
    ) -> Result<Vec<(Tensor, Tensor)>> {
        let mut slices = Vec::new();
        for (spec, tensor) in self
            .outputs
            .iter()
            .zip(written)
            .filter(|(spec, _)| !spec.unwritten.is_empty())
        {
            let Some((tensor, &length)) =
                tensor.and_then(|tensor| Some((tensor, tensor.shape().first()?)))
            else {
                continue;
            };
            for index in (0..length).filter(|&index| !spec.is_written(chip, index)) {
                let slice = tensor.narrow(0, index, 1)?;
                let before = slice.to(&Device::cpu())?;
                slices.push((slice, before));
            }
        }
        Ok(slices)
    }
}
