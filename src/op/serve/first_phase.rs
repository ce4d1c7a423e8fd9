//! The first phase of an entry point: the checks on its C arguments.

use super::recover::PublicCall;

use crate::op::call::checks::expect_count;
use crate::op::generated::{Context, Platform};
use crate::op::host::python;
use crate::op::memo::{Memo, Signature};
use crate::op::npu::choice::absent_from;
use crate::op::refusal::Checked;
use crate::op::{Entry, Operator, Plan, Value};
use crate::{Chip, Result, Tensor};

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

    /// [`check_entry`](Self::check_entry), in the circumstances of `cx`, which has a platform.
    #[doc(hidden)]
    pub fn check_entry_in(&self, entry: &Entry, cx: Context, c_args: &[Value<'_>]) -> Result<u64> {
        self.named(self.check_c_level(entry, &cx, c_args))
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
            context: 0,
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
    pub(super) fn written_by<'a>(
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
            context: u32::from_le_bytes([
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
            let checked = self.check_dtypes_and_inherited(entry, cx, &public, c_args);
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
    fn check_dtypes_and_inherited(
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
            if entry.is_idle(cx, c_args)? {
                Ok(0)
            } else {
                self.check_inherited(entry, cx, public)
            }
        };
        check().map_err(|refusal| {
            if is_limited {
                refusal.or_unsupported_complex()
            } else {
                refusal
            }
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
}
