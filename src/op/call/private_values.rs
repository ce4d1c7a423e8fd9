//! The values of NPU tensors that a call's checks read.

use super::forms::Trust;
use crate::op::error::Checked;
use crate::op::generated::Context;
use crate::op::npu::strided::is_strided;
use crate::op::{Operator, Owned, Plan, Value};
use crate::{Device, DeviceKind, Result, Tensor};

impl Operator {
    /// Calls `run` with a copy of each NPU tensor whose values are checked. Another thread may hold
    /// the original, and a device kernel trusts its indices. Host kernels check their bounds.
    #[inline]
    pub(crate) fn with_private_values<R>(
        &self,
        device: &Device,
        args: &[Value<'_>],
        trust: Trust,
        run: impl FnOnce(&[Value<'_>]) -> Checked<R>,
    ) -> Checked<R> {
        if self.code.values_read.is_empty()
            || trust == Trust::CALLER
            || device.kind() != DeviceKind::Npu
        {
            return run(args);
        }
        let copy = |tensor: &Tensor| {
            // A tensor on another device stays, to be refused by name.
            if tensor.is_on(device) {
                tensor.to(device)
            } else {
                Ok(tensor.clone())
            }
        };
        self.with_values_replaced(args, copy, run)
    }

    /// Checks a call whose values are trusted. If a size needs them all the same, they are read
    /// once, and then the rules about them cost nothing more.
    pub(crate) fn check_what_is_read(&self, args: &[Value<'_>], plan: &mut Plan) -> Checked<()> {
        let mut cx = Context::default();
        let mut read = self
            .code
            .values_read
            .iter()
            .filter_map(|&arg| args.get(arg));
        if read.any(is_strided) {
            // The stand-ins are contiguous, and a rule may ask about that.
            self.check(&cx, args, &mut Plan::new())?;
        }
        let no_data = |tensor: &Tensor| Tensor::meta(tensor.dtype(), tensor.shape());
        match self.with_values_replaced(args, no_data, |args| self.check(&cx, args, plan)) {
            Err(refusal) if refusal.needs_values() => {}
            checked => return checked,
        }
        cx.checks_values = true;
        *plan = Plan::new();
        let download = |tensor: &Tensor| tensor.to(&Device::cpu());
        self.with_values_replaced(args, download, |args| self.check(&cx, args, plan))
    }

    /// Calls `run` with a stand-in for each tensor whose values a check may read.
    fn with_values_replaced<R>(
        &self,
        args: &[Value<'_>],
        stand_in: impl Fn(&Tensor) -> Result<Tensor>,
        run: impl FnOnce(&[Value<'_>]) -> Checked<R>,
    ) -> Checked<R> {
        let mut stand_ins = Vec::new();
        for (position, (param, arg)) in self.args.iter().zip(args).enumerate() {
            if !arg.tensors().is_empty()
                && self.code.values_read.contains(&position)
                && !param.mutated
            {
                stand_ins.push((position, Owned::like(*arg, &stand_in)?));
            }
        }
        let mut args = args.to_vec();
        for (position, tensors) in &stand_ins {
            args[*position] = tensors.value();
        }
        run(&args)
    }
}
