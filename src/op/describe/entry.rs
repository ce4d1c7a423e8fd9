//! What a spec says about a C entry point.

use std::collections::BTreeSet;
use std::fmt;

use ascend_ops_spec::eval::Interpreter;
use ascend_ops_spec::model::{self, Bound, Platforms};

use crate::op::generated::{Context, EntryCode, Platform};
use crate::op::refusal::{Checked, Refusal};
use crate::op::{CType, Value};
use crate::{Chip, Tensor};

/// An aclnn function that can serve an operator.
pub struct Entry {
    /// The second phase's name, such as `aclnnRmsNorm`. The first adds `GetWorkspaceSize`.
    pub name: &'static str,
    /// The header that declares it.
    pub header: Option<&'static str>,
    /// The earliest CANN release known to have it.
    pub since: Option<&'static str>,
    /// Which `libopapi_<library>.so` holds it in CANN 9.
    pub library: Option<&'static str>,
    /// Whether only a custom operator package supplies it.
    pub custom_package: bool,
    /// The chips that have it.
    pub chips: &'static [Chip],
    /// The first phase's parameters, before the workspace size and the executor.
    pub params: &'static [EntryParam],
    #[doc(hidden)]
    pub code: EntryCode,
}

/// A parameter of a C entry point.
#[derive(Debug)]
pub struct EntryParam {
    /// Its name in the spec.
    pub name: &'static str,
    /// Its type as the spec writes it.
    pub declared: &'static str,
    /// Its C type.
    pub ctype: CType,
    /// The position of the output that it is given.
    #[doc(hidden)]
    pub output: Option<usize>,
}

impl EntryParam {
    /// Whether the function writes this tensor, unless the call switches it off.
    #[inline]
    pub fn is_output(&self) -> bool {
        self.output.is_some()
    }
}

impl Entry {
    /// Whether the chip has it in this release. The installed CANN may still lack the symbol.
    #[doc(hidden)]
    #[inline]
    pub fn is_on(&self, platform: Platform) -> bool {
        platform.is_among(&self.model().platforms)
    }

    /// Whether the function would write the parameter at `position` densely, whatever its strides,
    /// and so over its neighbours. That is assumed wherever the spec does not rule it out.
    #[doc(hidden)]
    pub fn ignores_strides(&self, position: usize, platform: Platform) -> bool {
        let is_certain = |on: &&Platforms| platform.knows_release() || on.spans_releases();
        let strided = &self.model().bindings[position].strided;
        let mut strided = strided.iter().filter(is_certain);
        self.params[position].is_output() && !strided.any(|on| on.contains(platform))
    }

    /// Applies this function's own rules. Gives a bit for each parameter that is switched off.
    pub(crate) fn check(&self, cx: &Context, args: &[Value<'_>]) -> Checked<u64> {
        let check = || {
            let entry = self.model();
            let mut call = self.interpret(cx, args)?;
            if !cx.waives_dtype_limits {
                call.check_dtypes(&entry.dtype_limits)?;
            }
            let masked = call.check()?;
            if cx.is_on(&entry.refuses_empty) {
                self.refuse_empty(args, masked)?;
            }
            Ok(masked)
        };
        check().map_err(|refusal: Refusal| refusal.by_entry(self.name, cx.platform))
    }

    /// A call at the C level, with the operator's names if this function inherits them.
    pub(crate) fn interpret<'a>(
        &self,
        cx: &Context,
        args: &[Value<'a>],
    ) -> Checked<Interpreter<'a, Tensor>> {
        let entry = self.model();
        let mut call = self.code.model.interpret(&entry.scope, *cx, args)?;
        if entry.inherits {
            let public = self.recover(args)?;
            call.inherit(self.public_call(*cx, &public.args, &public.outputs)?);
        }
        Ok(call)
    }

    /// Whether the function returns from this call without writing anything.
    pub(crate) fn is_idle(&self, cx: &Context, args: &[Value<'_>]) -> Checked<bool> {
        match &self.model().idle {
            Some(idle) => Ok(self.interpret(cx, args)?.holds(idle)?),
            None => Ok(false),
        }
    }

    /// The checked spec that it was generated from.
    #[doc(hidden)]
    #[inline]
    pub fn model(&self) -> &'static model::EntryPoint {
        &self.code.model.spec().entries[self.code.index]
    }

    fn refuse_empty(&self, args: &[Value<'_>], masked: u64) -> Checked<()> {
        let bindings = &self.model().bindings;
        for (position, (param, arg)) in self.params.iter().zip(args).enumerate() {
            let is_constant = matches!(bindings[position].value, Bound::Constant(_));
            let is_used = masked >> position & 1 == 0 && !is_constant;
            if is_used && arg.tensors().iter().any(|tensor| tensor.numel() == 0) {
                return Err(Refusal::rule(format!(
                    "`{}` must not be empty, got {arg}",
                    param.name
                )));
            }
        }
        Ok(())
    }
}

/// The chips that have any of `entries`, in order.
pub(crate) fn chips_of(entries: &[Entry]) -> Vec<Chip> {
    let chips = entries.iter().flat_map(|entry| entry.chips).copied();
    BTreeSet::from_iter(chips).into_iter().collect()
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entry({})", self.name)
    }
}
