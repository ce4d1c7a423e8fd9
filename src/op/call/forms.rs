//! The ways to call an operator, and the checks that all of them start with.

use arrayvec::ArrayVec;
use ascend_ops_spec::eval::Interpreter;

use crate::op::error::{Checked, Refusal};
use crate::op::generated::Context;
use crate::op::memo::Memo;
use crate::op::{MAX_OUTPUTS, OpErrorKind, Operator, OutputState, Plan, Value};
use crate::runtime::Launch;
use crate::{DType, Device, DeviceKind, Result, Tensor};

thread_local! {
    /// The calls whose read-only values have met the operator's rules.
    static PASSED: Memo<()> = const { Memo::new() };
}

/// The tensors of each output, arguments changed in place included, or [`Value::None`].
pub(crate) type Slots<'a> = ArrayVec<Value<'a>, MAX_OUTPUTS>;

/// One tensor that the reference gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Golden {
    /// The result, unless the output is absent.
    pub tensor: Option<Tensor>,
    /// Whether the call writes it.
    pub state: OutputState,
    /// For a [quantised](crate::op::Compare::Quantised) output, each value before it was rounded.
    pub unrounded: Option<Vec<f64>>,
    /// Which of the operator's [outputs](Operator::outputs) it is, or belongs to.
    pub position: usize,
    /// How many slices of its first axis an NPU writes, if this call leaves some unwritten.
    pub written: Option<usize>,
    /// For indices whose ties may be broken either way: the scores, and the axis that is indexed.
    pub(crate) scores: Option<(Tensor, usize)>,
}

/// Whether the caller answers for what the host cannot check.
#[derive(Clone, Copy, PartialEq)]
pub struct Trust(bool);

impl Trust {
    /// The host checks all.
    pub const NOTHING: Self = Self(false);
    pub(crate) const CALLER: Self = Self(true);

    /// # Safety
    ///
    /// Each call that is made with it meets the terms of [`Operator::call_unchecked`].
    #[inline]
    pub unsafe fn caller() -> Self {
        Self::CALLER
    }
}

impl Operator {
    /// Checks a call, and gives the dtype and shape of each output. It needs no device.
    ///
    /// Rules about a tensor's values apply only if every tensor is on the host.
    pub fn infer(&self, args: &[Value<'_>]) -> Result<Plan> {
        let mut plan = Plan::new();
        self.named(self.check(&self.context_to_infer(args), args, &mut plan))?;
        Ok(plan)
    }

    /// Runs the operator into new tensors. On an NPU it returns once the work is queued.
    ///
    /// An absent output is `None`, and one that is changed in place is a view of the argument. A list
    /// gives all its tensors in turn, as in [`Plan::outputs`]. If the kernel finds the size of an
    /// output, the call waits for it, and gives a view of that size.
    pub fn call(&self, device: &Device, args: &[Value<'_>]) -> Result<Vec<Option<Tensor>>> {
        self.run_flat(device, args, Trust::NOTHING)
    }

    /// Runs the operator into the caller's tensors: one for each of [`Plan::outputs`], and `None` for
    /// one that is absent or changed in place.
    ///
    /// It refuses an output whose size the kernel finds, and so does [`prepare`](Self::prepare).
    #[inline]
    pub fn call_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<()> {
        self.with_grouped(args, outputs, |outputs| {
            self.run_into(device, args, outputs, Trust::NOTHING)
        })
    }

    /// The results that are integers, in the order of the spec. They follow from sizes and attributes.
    pub fn int_outputs(&self, args: &[Value<'_>]) -> Result<Vec<i64>> {
        let work_out = || {
            let mut call = self.interpret(args)?;
            let ints = self.model().int_outputs.iter();
            ints.map(|output| Ok(call.eval(&output.value)?.int()))
                .collect()
        };
        self.named(work_out())
    }

    /// The first phase of an NPU launch. For an [idle](Plan::is_idle) call it queues the zeroing of
    /// the outputs, and gives `None`.
    ///
    /// A call with a tensor whose [values are checked](Self::reads_values) is refused, since they
    /// could change before the launch is submitted, unless it is [read-only](Tensor::read_only).
    pub fn prepare(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<Option<Launch>> {
        self.with_grouped(args, outputs, |outputs| {
            self.prepare_into(device, args, outputs, Trust::NOTHING)
        })
    }

    /// [`call`](Self::call), but values on an NPU are read, and checked, only where a size depends
    /// on them.
    ///
    /// # Safety
    ///
    /// Values on an NPU must meet the operator's rules. For an [imported](Self::imported) operator,
    /// the arguments must be valid for its aclnn function, whose prototype must be the spec's.
    pub unsafe fn call_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
    ) -> Result<Vec<Option<Tensor>>> {
        self.run_flat(device, args, Trust::CALLER)
    }

    /// [`call_into`](Self::call_into), as trusting as [`call_unchecked`](Self::call_unchecked).
    ///
    /// # Safety
    ///
    /// As for [`call_unchecked`](Self::call_unchecked).
    pub unsafe fn call_into_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<()> {
        self.with_grouped(args, outputs, |outputs| {
            self.run_into(device, args, outputs, Trust::CALLER)
        })
    }

    /// [`prepare`](Self::prepare), as trusting as [`call_unchecked`](Self::call_unchecked).
    ///
    /// # Safety
    ///
    /// As for [`call_unchecked`](Self::call_unchecked), when the launch runs.
    pub unsafe fn prepare_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<Option<Launch>> {
        self.with_grouped(args, outputs, |outputs| {
            self.prepare_into(device, args, outputs, Trust::CALLER)
        })
    }

    /// Runs the reference, and keeps what a comparison needs besides the results.
    ///
    /// Like any call, it changes arguments in place if the operator does.
    pub fn golden(&self, args: &[Value<'_>]) -> Result<Vec<Golden>> {
        self.named(self.run_golden(args))
    }

    #[inline]
    pub(crate) fn named<T>(&self, checked: Checked<T>) -> Result<T> {
        checked.map_err(|refusal| refusal.named(self.name))
    }

    /// A call at the level of the operator, for expressions that no code was emitted for.
    pub(crate) fn interpret<'a>(&self, args: &[Value<'a>]) -> Checked<Interpreter<'a, Tensor>> {
        expect_count("arguments", self.args.len(), args.len())?;
        let scope = &self.model().scope;
        let cx = self.context_to_infer(args);
        Ok(self.code.model.interpret(scope, cx, args)?)
    }

    pub(crate) fn context_to_infer(&self, args: &[Value<'_>]) -> Context {
        let checks_values = tensors(args).all(|tensor| tensor.is_on(&Device::cpu()));
        Context {
            wide: self.is_wide(args),
            checks_values,
            ..Context::default()
        }
    }

    fn is_wide(&self, args: &[Value<'_>]) -> bool {
        !self.code.takes_f64 && tensors(args).any(|tensor| tensor.dtype() == DType::F64)
    }

    #[inline]
    pub(crate) fn check(&self, cx: &Context, args: &[Value<'_>], plan: &mut Plan) -> Checked<()> {
        expect_count("arguments", self.args.len(), args.len())?;
        Ok(match self.code.check {
            Some(generated) => generated(cx, args, plan),
            None => self.check_interpreted(cx, args, plan),
        }?)
    }

    /// Skips the rules about read-only values that have passed them in a call of this kind.
    fn check_values_once(
        &self,
        device: &Device,
        args: &[Value<'_>],
        plan: &mut Plan,
    ) -> Checked<()> {
        self.with_exact_signature(device, args, &[], |signature| {
            let has_passed = signature.and_then(|signature| signature.recall(&PASSED));
            let cx = Context {
                checks_values: has_passed.is_none(),
                is_own_call: true,
                ..Context::default()
            };
            self.check(&cx, args, plan)?;
            if let (Some(signature), None) = (signature, has_passed) {
                signature.remember(&PASSED, ());
            }
            Ok(())
        })
    }

    #[inline]
    pub(crate) fn check_on(
        &self,
        device: &Device,
        args: &[Value<'_>],
        trust: Trust,
        plan: &mut Plan,
    ) -> Checked<()> {
        for (param, arg) in self.args.iter().zip(args) {
            let on_device = |tensor| expect_device(param.name, tensor, device);
            match *arg {
                Value::Tensor(tensor) => on_device(tensor)?,
                Value::Tensors(tensors) => tensors.iter().try_for_each(on_device)?,
                _ => {}
            }
        }
        let mut cx = match device.kind() {
            DeviceKind::Npu if self.imported && trust == Trust::NOTHING => {
                let reason = "its spec was imported, and nothing checks its arguments";
                return Err(OpErrorKind::NeedsUnsafe { reason }.into());
            }
            DeviceKind::Npu if trust == Trust::NOTHING && !self.has_its_guards() => {
                let reason = "fields that its checks rely on were changed in a copy of it";
                return Err(OpErrorKind::NeedsUnsafe { reason }.into());
            }
            DeviceKind::Npu if trust == Trust::CALLER && self.code.sizes_read_values => {
                return self.check_what_is_read(args, plan);
            }
            DeviceKind::Npu if trust == Trust::NOTHING && self.reads_values => {
                return self.check_values_once(device, args, plan);
            }
            DeviceKind::Npu => Context {
                checks_values: trust == Trust::NOTHING,
                ..Context::default()
            },
            DeviceKind::Cpu => Context {
                checks_values: true,
                ..Context::default()
            },
            DeviceKind::Reference | DeviceKind::Meta => self.context_to_infer(args),
        };
        cx.is_own_call = true;
        self.check(&cx, args, plan)
    }
}

fn tensors<'a>(args: &[Value<'a>]) -> impl Iterator<Item = &'a Tensor> {
    args.iter().flat_map(|arg| arg.tensors())
}

#[inline]
pub(crate) fn expect_count(what: &str, expected: usize, actual: usize) -> Checked<()> {
    if expected == actual {
        Ok(())
    } else {
        Err(Refusal::rule(format!(
            "expected {expected} {what}, got {actual}"
        )))
    }
}

#[inline]
pub(crate) fn expect_device(
    argument: &'static str,
    tensor: &Tensor,
    device: &Device,
) -> Checked<()> {
    if tensor.is_on(device) {
        return Ok(());
    }
    Err(wrong_device(argument, tensor, device))
}

#[cold]
fn wrong_device(argument: &'static str, tensor: &Tensor, device: &Device) -> Refusal {
    let expected = device.to_string();
    let actual = tensor.device().to_string();
    OpErrorKind::WrongDevice {
        argument,
        expected,
        actual,
    }
    .into()
}
