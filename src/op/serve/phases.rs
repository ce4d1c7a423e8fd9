//! The two phases of an entry point: its checks, and its kernel.

use super::recover::PublicCall;
use crate::op::call::bounded::{OutputSizes, emptied};
use crate::op::call::forms::expect_count;
use crate::op::error::Checked;
use crate::op::generated::{Context, Platform};
use crate::op::host::python;
use crate::op::memo::{Memo, Signature};
use crate::op::npu::launch::absent_from;
use crate::op::{Entry, Operator, Owned, Plan, Value};
use crate::{Chip, Device, Result, Shape, Tensor};

thread_local! {
    /// The outputs that a C call switches off, for those that meet their rules.
    static MASKS: Memo<u64> = const { Memo::new() };
    /// The C calls that have passed a dry run.
    static DRY_RUNS: Memo<()> = const { Memo::new() };
}

impl Operator {
    /// The first phase: applies the rules of `entry`, one of this operator's, to its C arguments,
    /// as the newest CANN has them. They may be meta tensors.
    /// [`OpError::status`](crate::op::OpError::status) gives a refusal's code.
    ///
    /// Gives a bit for each parameter, by position, that is an output which the call switches off.
    pub fn check_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<u64> {
        self.check_entry_in(entry, Context::on(Platform::new(chip)), c_args)
    }

    /// The kernel: checks the values that a device would trust, and computes as `cpu` does.
    /// The tensors are on the host. What `chip` leaves unwritten stays as it is.
    pub fn compute_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<()> {
        self.compute_entry_on(entry, Platform::new(chip), c_args)
            .map(drop)
    }

    /// [`check_entry`](Self::check_entry), in the circumstances of `cx`, which has a platform.
    #[doc(hidden)]
    pub fn check_entry_in(&self, entry: &Entry, cx: Context, c_args: &[Value<'_>]) -> Result<u64> {
        self.named(self.check_c_level(entry, &cx, c_args))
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

    /// Applies the rules that only some kernels depend on, to a call that has passed the others.
    /// The tensors are on the host.
    #[doc(hidden)]
    pub fn check_reliable_on(
        &self,
        entry: &Entry,
        platform: Platform,
        c_args: &[Value<'_>],
    ) -> Result<()> {
        if !entry.model().has_unreliable_rules() {
            return Ok(());
        }
        let cx = Context {
            checks_unreliable: true,
            waives_dtype_limits: true,
            ..Context::on(platform)
        };
        self.named(entry.check(&cx, c_args).map(drop))
    }

    /// The rest of the first phase, for a function whose reference has a say in it. That may wait
    /// for the Python worker. The call has passed the entry point's rules.
    #[doc(hidden)]
    pub fn dry_run(&self, entry: &Entry, platform: Platform, c_args: &[Value<'_>]) -> Result<()> {
        let signature = Signature {
            entries: std::slice::from_ref(entry),
            circumstances: 0,
            device: None,
            args: c_args,
            outputs: &[],
        };
        if signature.recall(&DRY_RUNS).is_some() {
            return Ok(());
        }
        let cx = Context {
            waives_dtype_limits: true,
            ..Context::on(platform)
        };
        let run = || {
            let PublicCall { args, outputs } = self.written_by(entry, &cx, c_args)?;
            if self.is_on_empty_tensors(&args, &outputs) || entry.is_idle(&cx, c_args)? {
                return Ok(());
            }
            python::dry_run(self, &args, &outputs)?;
            signature.remember(&DRY_RUNS, ());
            Ok(())
        };
        self.named(run())
    }

    /// CANN takes many such calls that PyTorch does not, and they have nothing to compute.
    fn is_on_empty_tensors(&self, args: &[Value<'_>], written: &[Value<'_>]) -> bool {
        let is_empty = |tensor: &Tensor| tensor.numel() == 0;
        let read = self
            .args
            .iter()
            .zip(args)
            .filter(|(param, _)| !param.mutated);
        let mut read = read.flat_map(|(_, arg)| arg.tensors()).peekable();
        (written.iter().flat_map(|output| output.tensors())).all(is_empty)
            && (read.peek().is_none() || read.any(is_empty))
    }

    /// The operator's call, without the outputs that the C call switches off.
    fn written_by<'a>(
        &self,
        entry: &Entry,
        cx: &Context,
        c_args: &[Value<'a>],
    ) -> Checked<PublicCall<'a>> {
        let masked = self.check_c_level(entry, cx, c_args)?;
        let mut call = entry.recover(c_args)?;
        for (position, param) in entry.params.iter().enumerate() {
            if let Some(output) = param.output.filter(|_| masked >> position & 1 == 1) {
                call.outputs[output] = Value::None;
            }
        }
        Ok(call)
    }

    fn check_c_level(&self, entry: &Entry, cx: &Context, c_args: &[Value<'_>]) -> Checked<u64> {
        let platform = cx.platform.expect("a C function runs on a platform");
        expect_count("C arguments", entry.params.len(), c_args.len())?;
        if !entry.is_on(platform) {
            return Err(absent_from(platform, std::slice::from_ref(entry)));
        }
        let (major, minor) = platform.cann;
        let signature = Signature {
            entries: std::slice::from_ref(entry),
            circumstances: u32::from_le_bytes([
                platform.chip as u8,
                major,
                minor,
                u8::from(cx.checks_values) | u8::from(cx.waives_dtype_limits) << 1,
            ])
            .into(),
            device: None,
            args: c_args,
            outputs: &[],
        };
        if let Some(masked) = signature.recall(&MASKS) {
            return Ok(masked);
        }
        let public = entry.recover(c_args)?;
        entry.expect_recovered(*cx, &public, c_args)?;
        let inherits = entry.model().inherits;
        let mut masked = 0;
        if inherits {
            let checked = self.check_as_heir(entry, cx, &public, c_args);
            masked = checked.map_err(|refusal| refusal.by_entry(entry.name, cx.platform))?;
        }
        masked |= entry.check(cx, c_args)?;
        if !(entry.model().reads_values(cx) || (inherits && cx.checks_values && self.reads_values))
        {
            signature.remember(&MASKS, masked);
        }
        Ok(masked)
    }

    /// The chip's dtypes come first, so that a refusal lists those and not the operator's.
    fn check_as_heir(
        &self,
        entry: &Entry,
        cx: &Context,
        public: &PublicCall<'_>,
        c_args: &[Value<'_>],
    ) -> Checked<u64> {
        let limits = &entry.model().dtype_limits;
        let is_limited = !limits.is_empty() && !cx.waives_dtype_limits;
        let check = || {
            if is_limited {
                entry.interpret(cx, c_args)?.check_dtypes(limits)?;
            }
            match entry.is_idle(cx, c_args)? {
                true => Ok(0),
                false => self.check_inherited(entry, cx, public),
            }
        };
        check().map_err(|refusal| match is_limited {
            true => refusal.or_complex_gap(),
            false => refusal,
        })
    }

    /// Applies the operator's rules to a C call. Gives a bit for each parameter that is switched off.
    fn check_inherited(
        &self,
        entry: &Entry,
        cx: &Context,
        public: &PublicCall<'_>,
    ) -> Checked<u64> {
        let mut plan = Plan::new();
        let mut masked = 0;
        self.check(cx, &public.args, &mut plan)?;
        for (position, param) in entry.params.iter().enumerate() {
            let Some(output) = param.output else { continue };
            let given = public.outputs[output];
            let is_declined =
                given.tensors().is_empty() && entry.model().scope.params[position].ty.optional;
            if plan
                .of(output)
                .iter()
                .any(|planned| !planned.state.is_written())
            {
                masked |= 1 << position;
            } else if self.outputs[output].in_place.is_none() && !is_declined {
                self.expect_convertible(output, given, &entry.model().bindings[position], &plan)?;
            }
        }
        Ok(masked)
    }

    fn says_idle(&self, args: &[Value<'_>]) -> Checked<bool> {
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
            || self.says_idle(&args)?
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
            let tensors = plan.make(position, self.outputs[position].is_list, |planned| {
                Tensor::zeros(&Device::cpu(), planned.dtype, &planned.shape)
            })?;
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
