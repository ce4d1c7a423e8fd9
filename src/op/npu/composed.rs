//! Calls that run as core operators, on an NPU that has no entry point for them.

use std::fmt;

use ascend_ops_spec::model::Literal;

use crate::op::describe::model::{Val, value_of};
use crate::op::refusal::Checked;
use crate::op::{CheckedCall, OpErrorKind, Operator, Owned, OwnedOutputs, Value};
use crate::runtime::Launch;
use crate::{Device, Error, Result, Tensor};

/// When an NPU builds an operator from core operators, if its spec says how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Composition {
    /// A call with no entry point is refused.
    Never,
    /// Where the chip or the installed CANN has no entry point for the call.
    #[default]
    Missing,
    /// Even where there is one, so that its limits do not apply.
    Always,
}

/// How a device runs an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// Through an entry point or a kernel of its own.
    Native,
    /// As several core operators, which is slower.
    Composed,
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Composed => "composed",
        })
    }
}

impl Operator {
    /// Whether its spec says how to build it from core operators.
    #[inline]
    pub fn has_composition(&self) -> bool {
        self.code.composed.is_some()
    }

    #[inline]
    pub(super) fn composition_on(&self, device: &Device) -> Composition {
        if self.has_composition() {
            device.composition()
        } else {
            Composition::Never
        }
    }

    /// Whether [`call_into`](Self::call_into) composes a call that it accepts.
    pub(crate) fn composes(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<bool> {
        if device.platform().is_none() || !self.has_composition() {
            return Ok(false);
        }
        self.with_grouped(args, outputs, |slots| {
            Ok(self.named(self.choose_for(device, args, slots))?.is_none())
        })
    }

    /// Queues the parts of a checked call. With `prepared`, that waits until it is submitted: a
    /// part's first phase needs the temporaries of those before it.
    #[cold]
    pub(super) fn compose(
        &self,
        call: &CheckedCall<'_>,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            ..
        } = *call;
        let mut outputs = OwnedOutputs::new();
        for (position, &slot) in slots.iter().enumerate() {
            let is_written = (plan.of(position).iter()).all(|planned| planned.state.is_written());
            outputs.push(if is_written {
                Owned::cloned(slot)
            } else {
                Owned::None
            });
        }
        let Some(prepared) = prepared else {
            return self.queue_parts(device, args, outputs);
        };
        let keep = |&arg: &Value<'_>| (Val::from(arg).to_literal(), Owned::cloned(arg));
        let args: Vec<(Option<Literal>, Owned)> = args.iter().map(keep).collect();
        let op = *self;
        let own_device = device.clone();
        *prepared = Some(Launch::composed(device, move || {
            let values = args.iter().map(|(attribute, tensors)| {
                attribute.as_ref().map_or_else(|| tensors.value(), value_of)
            });
            op.named(op.queue_parts(&own_device, &values.collect::<Vec<_>>(), outputs))
        }));
        Ok(())
    }

    fn queue_parts(
        &self,
        device: &Device,
        args: &[Value<'_>],
        mut outputs: OwnedOutputs,
    ) -> Checked<()> {
        let compose = self
            .code
            .composed
            .expect("only an operator with a composition gets here");
        match device.scope(|| compose(device, args, &mut outputs)) {
            Err(Error::Op(cause)) => Err(OpErrorKind::PartRefused { cause }.into()),
            done => Ok(done?),
        }
    }
}
