//! What a spec says about a C entry point.

use std::fmt;

use super::Value;
use super::error::{Checked, Refusal};
use super::generated::{Bound, Context, EntryCode, Platform, Platforms};
use crate::Chip;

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
    #[doc(hidden)]
    pub bound: Bound,
    #[doc(hidden)]
    pub strided: &'static [Platforms],
}

/// The C type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CType {
    /// `aclTensor*`.
    Tensor,
    /// `aclTensorList*`.
    TensorList,
    /// `aclScalar*`.
    Scalar,
    /// `aclIntArray*`.
    IntArray,
    /// `aclFloatArray*`.
    FloatArray,
    /// `aclBoolArray*`.
    BoolArray,
    /// `char*`.
    Str,
    /// `aclDataType`.
    DataType,
    /// `double`.
    F64,
    /// `float`.
    F32,
    /// `int64_t`.
    I64,
    /// `int32_t`.
    I32,
    /// `int8_t`.
    I8,
    /// `uint64_t`.
    U64,
    /// `bool`.
    Bool,
}

impl EntryParam {
    /// Whether the function writes this tensor, unless the call switches it off.
    #[inline]
    pub fn is_output(&self) -> bool {
        matches!(self.bound, Bound::Output(_))
    }

    /// Whether the function would write this output densely, whatever its strides, and so over its
    /// neighbours. That is assumed wherever the spec does not rule it out.
    #[doc(hidden)]
    pub fn ignores_strides(&self, platform: Platform) -> bool {
        let is_certain = |on: &&Platforms| platform.knows_release() || on.spans_releases();
        let mut strided = self.strided.iter().filter(is_certain);
        self.is_output() && !strided.any(|on| on.contains(platform))
    }
}

impl Entry {
    /// Whether the chip has it in this release. The installed CANN may still lack the symbol.
    #[doc(hidden)]
    #[inline]
    pub fn is_on(&self, platform: Platform) -> bool {
        platform.is_among(self.code.platforms)
    }

    /// Applies this function's own rules. Gives a bit for each parameter that is switched off.
    #[inline]
    pub(super) fn check(&self, cx: &Context, args: &[Value<'_>]) -> Checked<u64> {
        let checked = (self.code.check)(cx, args).and_then(|masked| {
            if cx.is_on(self.code.refuses_empty) {
                self.refuse_empty(args, masked)?;
            }
            Ok(masked)
        });
        checked.map_err(|refusal| refusal.by_entry(self.name, cx.platform))
    }

    fn refuse_empty(&self, args: &[Value<'_>], masked: u64) -> Checked<()> {
        for (position, (param, arg)) in self.params.iter().zip(args).enumerate() {
            let is_used = masked >> position & 1 == 0 && !matches!(param.bound, Bound::Constant(_));
            if is_used && arg.tensor().is_some_and(|tensor| tensor.numel() == 0) {
                return Err(Refusal::rule(format!(
                    "`{}` must not be empty, got {arg}",
                    param.name
                )));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entry({})", self.name)
    }
}
