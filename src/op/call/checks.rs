//! The checks on its arguments that every call starts with.

use ascend_ops_spec::eval::Interpreter;

use crate::op::generated::Context;
use crate::op::memo::Memo;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{OpErrorKind, Operator, Plan, Value};
use crate::{DType, Device, DeviceKind, Result, Tensor};

thread_local! {
    /// The calls whose read-only values have met the operator's rules.
    static PASSED: Memo<()> = const { Memo::new() };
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
