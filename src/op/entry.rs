//! What a spec says about a C entry point.

use std::fmt;

use super::Value;
use super::error::{Checked, Refusal};
use super::generated::{Bound, Context, EntryCode};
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
}

impl Entry {
    /// Applies this function's own rules. Gives a bit for each parameter that is switched off.
    #[inline]
    pub(super) fn check(
        &self,
        chip: Chip,
        checks_values: bool,
        args: &[Value<'_>],
    ) -> Checked<u64> {
        let cx = Context {
            chip: Some(chip),
            wide: false,
            checks_values,
        };
        let checked = (self.code.check)(&cx, args).and_then(|masked| {
            if self.code.refuses_empty.contains(&chip) {
                self.refuse_empty(args, masked)?;
            }
            Ok(masked)
        });
        checked.map_err(|refusal| refusal.by_entry(self.name, chip))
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
