//! The values of NPU tensors that a call's checks read.

use smallvec::SmallVec;

use super::checks::Trust;
use crate::op::generated::Context;
use crate::op::memo::Signature;

use crate::op::refusal::Checked;
use crate::op::{Operator, Owned, Plan, Value};
use crate::{Device, DeviceKind, Result, Tensor};

impl Operator {
    /// Calls `run` with a copy of each NPU tensor whose values are checked and could change. Another
    /// thread may hold the original, and a device kernel trusts its indices. Host kernels check their bounds.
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
            || self.tensors_read(args).all(Tensor::is_read_only)
        {
            return run(args);
        }
        let copy = |tensor: &Tensor| {
            // A tensor on another device stays, to be refused by name.
            if tensor.is_on(device) && !tensor.is_read_only() {
                tensor.to(device)
            } else {
                Ok(tensor.clone())
            }
        };
        self.with_values_replaced(args, copy, run)
    }

    /// The tensors whose values a check may read.
    pub(crate) fn tensors_read<'a>(&self, args: &[Value<'a>]) -> impl Iterator<Item = &'a Tensor> {
        self.code
            .values_read
            .iter()
            .filter_map(|&arg| args.get(arg))
            .flat_map(|arg| arg.tensors())
    }

    /// Calls `run` with a signature that also tells the call's values apart, if there are some to
    /// check and all are read-only.
    pub(in crate::op) fn with_exact_signature<R>(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        run: impl FnOnce(Option<&Signature<'_>>) -> R,
    ) -> R {
        let mut views = SmallVec::<[i64; 16]>::new();
        for tensor in self.tensors_read(args) {
            let Some(id) = tensor.values_id() else {
                return run(None);
            };
            let layout = tensor.layout();
            views.extend([id as i64, layout.offset() as i64]);
            views.extend(layout.strides().iter().map(|&stride| stride as i64));
        }
        let Some(stream) = device.stream().filter(|_| !views.is_empty()) else {
            return run(None);
        };
        let mut rest = SmallVec::<[Value<'_>; 8]>::from_slice(slots);
        rest.push(Value::Ints(&views));
        run(Some(&Signature {
            entries: self.entries,
            context: stream.id,
            device: Some(device),
            args,
            outputs: &rest,
        }))
    }

    /// Checks a call whose values are trusted. If a size needs them all the same, they are read
    /// once, and then the rules about them cost nothing more.
    pub(crate) fn check_what_is_read(&self, args: &[Value<'_>], plan: &mut Plan) -> Checked<()> {
        let mut cx = Context {
            is_own_call: true,
            ..Context::default()
        };
        if self
            .tensors_read(args)
            .any(|tensor| !tensor.layout().is_contiguous())
        {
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
