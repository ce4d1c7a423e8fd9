//! A call, from its checks to the device that runs it.

use arrayvec::ArrayVec;

use super::accepted::Signature;
use super::error::{Checked, Refusal};
use super::generated::Context;
use super::outputs::lie_apart;
use super::{Compare, MAX_OUTPUTS, OpErrorKind, Operator, OutputState, Plan, PlannedOutput, Value};
use crate::runtime::Launch;
use crate::{DType, Device, DeviceKind, Result, Tensor};

/// The tensor for each output, arguments changed in place included, or [`Value::None`].
pub(super) type Slots<'a> = ArrayVec<Value<'a>, MAX_OUTPUTS>;

/// The new outputs of a call, where its caller keeps them.
#[doc(hidden)]
pub type Made = ArrayVec<Option<Tensor>, MAX_OUTPUTS>;

/// One output of the reference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Golden {
    /// The result, unless the output is absent.
    pub tensor: Option<Tensor>,
    /// Whether the call writes it.
    pub state: OutputState,
    /// For a [quantised](Compare::Quantised) output, each value before it was rounded.
    pub unrounded: Option<Vec<f64>>,
}

/// Whether the caller answers for what the host cannot check.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trust {
    Nothing,
    Caller,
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
    /// An absent output is `None`, and one that is changed in place is a view of the argument.
    pub fn call(&self, device: &Device, args: &[Value<'_>]) -> Result<Vec<Option<Tensor>>> {
        let mut made = Made::new();
        self.call_making(device, args, &mut made)?;
        Ok(made.drain(..).collect())
    }

    /// [`call`](Self::call) without the heap.
    #[doc(hidden)]
    pub fn call_making(&self, device: &Device, args: &[Value<'_>], made: &mut Made) -> Result<()> {
        self.named(self.with_private_values(device, args, |args| {
            self.allocate_and_run(device, args, Trust::Nothing, made)
        }))
    }

    /// Runs the operator into the caller's tensors: one for each output, and `None` for one that is
    /// absent or changed in place.
    #[inline]
    pub fn call_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<()> {
        self.named(self.with_private_values(device, args, |args| {
            self.run_into(device, args, outputs, Trust::Nothing)
        }))
    }

    /// The first phase of an NPU launch. For an [idle](Plan::is_idle) call it queues the zeroing of
    /// the outputs, and gives `None`.
    ///
    /// A call with a tensor whose [values are checked](Self::reads_values) is refused, since they
    /// could change before the launch is submitted.
    pub fn prepare(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<Option<Launch>> {
        let is_given = |&arg: &usize| args.get(arg).is_some_and(|arg| !arg.tensors().is_empty());
        if self.code.values_read.iter().any(is_given) {
            let reason = "the values that it checks could change before the launch";
            return self.named(Err(OpErrorKind::NeedsUnsafe { reason }.into()));
        }
        self.named(self.prepare_into(device, args, outputs, Trust::Nothing))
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
        let mut made = Made::new();
        // SAFETY: the caller's promise.
        unsafe { self.call_making_unchecked(device, args, &mut made) }?;
        Ok(made.drain(..).collect())
    }

    /// [`call_unchecked`](Self::call_unchecked) without the heap.
    ///
    /// # Safety
    ///
    /// As for `call_unchecked`.
    #[doc(hidden)]
    pub unsafe fn call_making_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
        made: &mut Made,
    ) -> Result<()> {
        self.named(self.allocate_and_run(device, args, Trust::Caller, made))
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
        self.named(self.run_into(device, args, outputs, Trust::Caller))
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
        self.named(self.prepare_into(device, args, outputs, Trust::Caller))
    }

    /// Runs the reference, and keeps what a comparison needs besides the results.
    ///
    /// Like any call, it changes arguments in place if the operator does.
    pub fn golden(&self, args: &[Value<'_>]) -> Result<Vec<Golden>> {
        self.named(self.run_golden(args))
    }

    #[inline]
    pub(super) fn named<T>(&self, checked: Checked<T>) -> Result<T> {
        checked.map_err(|refusal| refusal.named(self.name))
    }

    pub(super) fn context_to_infer(&self, args: &[Value<'_>]) -> Context {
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
    pub(super) fn check(&self, cx: &Context, args: &[Value<'_>], plan: &mut Plan) -> Checked<()> {
        expect_count("arguments", self.args.len(), args.len())?;
        (self.code.check)(cx, args, plan)?;
        let has_elements =
            |output: &PlannedOutput| output.state.is_written() && !output.shape.contains(&0);
        plan.idle = !plan.outputs().iter().any(has_elements) || self.says_idle(cx, args)?;
        Ok(())
    }

    #[inline]
    pub(super) fn says_idle(&self, cx: &Context, args: &[Value<'_>]) -> Checked<bool> {
        self.code
            .is_idle
            .map_or(Ok(false), |is_idle| is_idle(cx, args))
    }

    #[inline]
    fn check_on(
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
        let cx = match device.kind() {
            DeviceKind::Npu if self.imported && trust == Trust::Nothing => {
                let reason = "its spec was imported, and nothing checks its arguments";
                return Err(OpErrorKind::NeedsUnsafe { reason }.into());
            }
            DeviceKind::Npu if trust == Trust::Nothing && !self.has_its_guards() => {
                let reason = "fields that its checks rely on were changed in a copy of it";
                return Err(OpErrorKind::NeedsUnsafe { reason }.into());
            }
            DeviceKind::Npu if trust == Trust::Caller && self.code.sizes_read_values => {
                return self.check_what_is_read(args, plan);
            }
            DeviceKind::Npu => Context {
                checks_values: trust == Trust::Nothing,
                ..Context::default()
            },
            DeviceKind::Cpu => Context {
                checks_values: true,
                ..Context::default()
            },
            DeviceKind::Reference | DeviceKind::Meta => self.context_to_infer(args),
        };
        self.check(&cx, args, plan)
    }

    fn allocate(
        &self,
        device: &Device,
        args: &[Value<'_>],
        plan: &Plan,
        outputs: &mut Made,
    ) -> Result<()> {
        outputs.clear();
        for (spec, planned) in self.outputs.iter().zip(plan.outputs()) {
            outputs.push(match (spec.in_place, planned.state) {
                (Some(arg), _) => args[arg].tensor().cloned(),
                (None, OutputState::Absent) => None,
                (None, _) => {
                    // SAFETY: the call writes it, but for parts that no operator reads.
                    Some(unsafe { Tensor::empty_of(device, planned.dtype, &planned.shape) }?)
                }
            });
        }
        Ok(())
    }

    fn allocate_and_run(
        &self,
        device: &Device,
        args: &[Value<'_>],
        trust: Trust,
        outputs: &mut Made,
    ) -> Checked<()> {
        let mut plan = Plan::new();
        self.check_on(device, args, trust, &mut plan)?;
        self.allocate(device, args, &plan, outputs)?;
        let slots: Slots<'_> = outputs
            .iter()
            .map(|output| output.as_ref().into())
            .collect();
        if self.outputs[0].in_place.is_some() {
            self.refuse_overlaps(args, &slots, &plan)?;
        }
        self.run(device, args, &slots, &plan, trust)
    }

    fn run_golden(&self, args: &[Value<'_>]) -> Checked<Vec<Golden>> {
        let (device, mut plan) = (Device::reference(), Plan::new());
        self.check_on(&device, args, Trust::Nothing, &mut plan)?;
        let mut outputs = Made::new();
        self.allocate(&device, args, &plan, &mut outputs)?;
        let slots: Slots<'_> = outputs
            .iter()
            .map(|output| output.as_ref().into())
            .collect();
        self.refuse_overlaps(args, &slots, &plan)?;
        let mut unrounded: Vec<_> = self
            .outputs
            .iter()
            .map(|spec| (spec.compare == Compare::Quantised).then(Vec::new))
            .collect();
        self.run_on_host(&device, args, &slots, &plan, &mut unrounded)?;
        drop(slots);
        let parts = outputs.into_iter().zip(plan.outputs()).zip(unrounded);
        Ok(parts
            .map(|((tensor, planned), unrounded)| Golden {
                tensor,
                state: planned.state,
                unrounded,
            })
            .collect())
    }

    #[inline]
    fn run_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
        trust: Trust,
    ) -> Checked<()> {
        if device.kind() == DeviceKind::Npu {
            return self.launch_into(device, args, outputs, trust, None);
        }
        let (mut plan, mut slots) = (Plan::new(), Slots::new());
        self.check_on(device, args, trust, &mut plan)?;
        self.accept_outputs(device, args, outputs, &plan, &mut slots)?;
        self.run(device, args, &slots, &plan, trust)
    }

    fn prepare_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
        trust: Trust,
    ) -> Checked<Option<Launch>> {
        let mut prepared = None;
        self.launch_into(device, args, outputs, trust, Some(&mut prepared))?;
        Ok(prepared)
    }

    fn launch_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
        trust: Trust,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let signature = Signature {
            operator: self,
            device,
            trusted: trust == Trust::Caller,
            args,
            outputs,
        };
        let (mut plan, mut slots) = (Plan::new(), Slots::new());
        if let Some(entry) = signature.recall()
            && lie_apart(args, outputs)
        {
            for &output in outputs {
                slots.push(output.map_or(Value::None, Value::Tensor));
            }
            // SAFETY: a call that no rule can tell from this one has passed them all.
            return unsafe { entry.launch(device, (args, &slots), None, prepared) };
        }
        self.check_on(device, args, trust, &mut plan)?;
        self.accept_outputs(device, args, outputs, &plan, &mut slots)?;
        if let Some(entry) = self.launch(device, args, &slots, &plan, trust, prepared)? {
            signature.remember(entry);
        }
        Ok(())
    }

    #[inline]
    fn run(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
        trust: Trust,
    ) -> Checked<()> {
        match device.kind() {
            DeviceKind::Meta => Ok(()),
            DeviceKind::Reference | DeviceKind::Cpu => {
                self.run_on_host(device, args, slots, plan, &mut [])
            }
            DeviceKind::Npu => self
                .launch(device, args, slots, plan, trust, None)
                .map(drop),
        }
    }
}

fn tensors<'a>(args: &[Value<'a>]) -> impl Iterator<Item = &'a Tensor> {
    args.iter().flat_map(|arg| arg.tensors())
}

#[inline]
pub(super) fn expect_count(what: &str, expected: usize, actual: usize) -> Checked<()> {
    if expected == actual {
        Ok(())
    } else {
        Err(Refusal::rule(format!(
            "expected {expected} {what}, got {actual}"
        )))
    }
}

#[inline]
pub(super) fn expect_device(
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
    let (expected, actual) = (device.to_string(), tensor.device().to_string());
    OpErrorKind::WrongDevice {
        argument,
        expected,
        actual,
    }
    .into()
}
