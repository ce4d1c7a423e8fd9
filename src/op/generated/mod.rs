//! What generated code stands on. It changes with the generator, and is no part of the stable
//! interface.
#![allow(missing_docs)]

mod arguments;
mod builtins;
mod dtypes;
mod elements;
mod indices;
mod list;
mod patterns;

use std::borrow::Cow;
use std::ops::Deref;

pub use arguments::*;
pub use builtins::*;
pub use dtypes::*;
pub use elements::*;
pub use indices::*;
pub use list::*;
pub use patterns::*;

pub use super::error::{Checked, Refusal};
pub use super::plan::Plan as Inferred;
pub use super::sample::Draw;
use super::{Axes, Kernel, OpErrorKind, Operator, OutputState, Value};
use crate::runtime::EntrySymbol;
pub use crate::runtime::platform::{Platform, Platforms};
use crate::{Chip, DType, Device, Result, Tensor, sys};

/// The circumstances of a check.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Known to an entry point only.
    pub platform: Option<Platform>,
    /// An f64 call to the reference: rules see f32 for it, and f32 outputs become f64.
    pub wide: bool,
    /// Whether the rules that read a tensor's elements apply.
    pub checks_values: bool,
    /// Whether the rules that only some kernels depend on apply.
    pub checks_unreliable: bool,
}

impl Context {
    #[inline]
    pub(super) fn on(platform: Platform) -> Self {
        Self {
            platform: Some(platform),
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_on(&self, list: &[Platforms]) -> bool {
        self.platform
            .is_some_and(|platform| platform.is_among(list))
    }

    /// For precautions, which are taken unless the release is known not to need them.
    #[inline]
    pub fn may_be_on(&self, list: &[Platforms]) -> bool {
        self.platform
            .is_some_and(|platform| platform.may_be_among(list))
    }

    #[inline]
    fn narrowed(&self, dtype: DType) -> DType {
        if self.wide && dtype == DType::F64 {
            DType::F32
        } else {
            dtype
        }
    }

    #[inline]
    pub(super) fn widened(&self, dtype: DType) -> DType {
        if self.wide && dtype == DType::F32 {
            DType::F64
        } else {
            dtype
        }
    }
}

type Rule<T> = fn(&Context, &[Value<'_>]) -> Checked<T>;
type Fills<T> = fn(&Context, &[Value<'_>], &mut T) -> Checked<()>;
type Describes = fn(&Context, &[Value<'_>], &mut Draw<'_>) -> Checked<()>;
type Applies = fn(&Context, &[Value<'_>], &[Value<'_>]) -> Checked<bool>;
type Lowers = fn(&Context, &[Value<'_>], &[Value<'_>], Lowered<'_>) -> Checked<()>;

/// Receives the C arguments, which may borrow from the function that lowers them.
pub type Lowered<'a> = &'a mut dyn FnMut(&[Value<'_>]) -> Checked<()>;

/// An operator's code. Safe code can read it and pass it on, but not put it together.
#[derive(Clone, Copy)]
pub struct Code(pub(super) CodeParts);

impl Code {
    /// # Safety
    ///
    /// The parts, and the operator that `generated` gives, come from one spec.
    pub const unsafe fn new(parts: CodeParts) -> Self {
        Self(parts)
    }
}

impl Deref for Code {
    type Target = CodeParts;

    #[inline]
    fn deref(&self) -> &CodeParts {
        &self.0
    }
}

#[derive(Clone, Copy)]
pub struct CodeParts {
    /// The operator as it was generated. A copy's public fields can be changed.
    pub generated: fn() -> &'static Operator,
    pub check: Fills<Inferred>,
    pub is_idle: Option<Rule<bool>>,
    pub name_axes: Fills<Axes>,
    pub sample: Option<Describes>,
    pub reference: Option<Kernel>,
    pub cpu: Option<Kernel>,
    pub reads_transposed: bool,
    pub takes_f64: bool,
    pub values_read: &'static [usize],
    pub sizes_read_values: bool,
}

pub struct EntryCode {
    pub symbol: &'static EntrySymbol,
    pub applies: Option<Applies>,
    pub lower: Lowers,
    pub check: Rule<u64>,
    pub phase_one: sys::PhaseOne,
    pub platforms: &'static [Platforms],
    pub refuses_empty: &'static [Platforms],
    pub has_unreliable_rules: bool,
}

/// What a C parameter is given. Positions are the public operator's.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Arg(usize),
    Output(usize),
    Constant(Value<'static>),
    Computed,
}

/// The slices `start, start + step, ..` of the first axis, which these chips never write.
#[derive(Debug)]
pub struct Unwritten {
    pub chips: &'static [Chip],
    pub start: usize,
    pub step: usize,
}

/// Says that an output repeats the slices of an argument. Each number is an argument's position.
#[derive(Clone, Copy, Debug)]
pub struct Repeats {
    pub of: Option<usize>,
    pub axis: Option<usize>,
    pub by: usize,
    pub size: Option<usize>,
}

#[cold]
pub fn broken(message: &[Value<'_>], status: Option<i32>) -> Refusal {
    OpErrorKind::Rule {
        message: message.iter().map(Value::to_string).collect(),
        status,
    }
    .into()
}

#[inline]
pub fn view<'a>(value: Value<'a>, sizes: &[i64]) -> Checked<Option<Cow<'a, Tensor>>> {
    let Some(tensor) = value.tensor() else {
        return Ok(None);
    };
    // A call with real outputs that are empty is idle, so an empty tensor is a placeholder.
    if tensor.numel() == 0 || sizes_of(tensor) == sizes {
        return Ok(Some(Cow::Borrowed(tensor)));
    }
    Ok(Some(Cow::Owned(
        tensor.view(&super::plan::shape_of(&[sizes], "a view")?)?,
    )))
}

pub fn take(output: &mut Option<Tensor>) -> Tensor {
    output
        .take()
        .expect("only an output that the spec lets be absent is")
}

pub fn zeros_like(device: &Device, outputs: &[Option<&Tensor>]) -> Result<Vec<Option<Tensor>>> {
    outputs
        .iter()
        .map(|output| {
            output
                .map(|like| Tensor::zeros(device, like.dtype(), like.shape()))
                .transpose()
        })
        .collect()
}

pub fn infer_meta(op: &Operator, args: &[Value<'_>]) -> Result<Vec<Option<Tensor>>> {
    let plan = op.infer(args)?;
    let outputs = plan.outputs().iter().map(|output| {
        (output.state != OutputState::Absent).then(|| Tensor::meta(output.dtype, &output.shape))
    });
    outputs.map(Option::transpose).collect()
}
