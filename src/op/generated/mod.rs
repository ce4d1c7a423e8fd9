//! What generated code stands on. It changes with the generator, and is no part of the stable
//! interface.
#![allow(missing_docs)]

mod arguments;
mod defaults;
mod rules;

use std::ops::Deref;
use std::sync::OnceLock;

pub use arguments::*;
pub use ascend_ops_spec::builtins::*;
pub use ascend_ops_spec::model::{
    DType, Formats, LAYOUTS, Layout, Layouts, Literal, Platform, Repeats, Tiled, Unwritten,
};
pub use defaults::*;
pub use rules::*;

use super::{Kernel, Operator, Owned, OwnedOutputs, Plan, Value};
pub use crate::op::call::checks::Trust;
pub use crate::op::describe::model::{Model, Val};
pub use crate::op::host::each_element::elementwise;
pub use crate::op::host::elementwise::Elementwise;
use crate::runtime::EntrySymbol;
use crate::{Device, Result, Tensor, sys};

/// An operator's code. Safe code can read it and pass it on, but not put it together.
#[derive(Clone, Copy)]
pub struct Code(pub(super) CodeParts);

impl Code {
    /// # Safety
    ///
    /// The parts, and the operator that `maker` gives, come from one spec.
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

/// Checks a call, and gives the dtype and shape of each output.
pub type Check = fn(&Context, &[Value<'_>], &mut Plan) -> Evaluated<()>;

/// Runs a checked call as other operators. An output that is switched off is [`Owned::None`].
pub type Compose = fn(&Device, &[Value<'_>], &mut [Owned]) -> Result<()>;

#[derive(Clone, Copy)]
pub struct CodeParts {
    pub maker: Maker,
    pub group: Option<&'static str>,
    pub model: &'static Model,
    /// Without one, the model is interpreted.
    pub check: Option<Check>,
    pub reference: Option<Kernel>,
    pub cpu: Option<Kernel>,
    pub composed: Option<Compose>,
    pub reads_transposed: bool,
    pub takes_f64: bool,
    pub values_read: &'static [usize],
    pub sizes_read_values: bool,
    /// Whether some output is bounded.
    pub finds_sizes: bool,
    pub int_outputs: usize,
}

/// Where an operator comes from.
#[derive(Clone, Copy)]
pub enum Maker {
    /// The build. These give the operator, and all of its module.
    Generator(
        fn() -> &'static Operator,
        fn() -> &'static [&'static Operator],
    ),
    /// It is at this position of a set that was loaded at run time.
    Loader(&'static OnceLock<Vec<&'static Operator>>, usize),
}

impl CodeParts {
    /// The operator as it was made. A copy's public fields can be changed.
    #[inline]
    pub fn original(&self) -> &'static Operator {
        match self.maker {
            Maker::Generator(operator, _) => operator(),
            Maker::Loader(_, position) => self.siblings()[position],
        }
    }

    /// The operators that were made with it, itself included.
    pub fn siblings(&self) -> &'static [&'static Operator] {
        match self.maker {
            Maker::Generator(_, all) => all(),
            Maker::Loader(set, _) => set.get().expect("a set is whole before it is handed out"),
        }
    }
}

pub struct EntryCode {
    pub model: &'static Model,
    /// Its position among the spec's entry points.
    pub index: usize,
    pub symbol: &'static EntrySymbol,
    /// Only the build can make one.
    pub phase_one: Option<sys::PhaseOne>,
}

/// Makes a typed `Outputs`.
type Named<R> = fn(&mut [Owned]) -> R;

#[inline]
pub fn call<R>(
    op: &Operator,
    device: &Device,
    args: &[Value<'_>],
    trust: Trust,
    named: Named<R>,
) -> Result<R> {
    let mut outputs = OwnedOutputs::new();
    op.run(device, args, trust, &mut outputs)?;
    Ok(named(&mut outputs))
}

/// An argument of a checked call, as a composition sees it.
pub fn composed_argument<'a, T: FromValue<'a>>(
    op: &Operator,
    args: &[Value<'a>],
    position: usize,
) -> Result<T> {
    let param = &op.args[position];
    // As the checks saw it: an empty list stands for an optional one that is not given.
    let value = if param.optional && param.length.is_some() {
        unless_empty(args[position])
    } else {
        args[position]
    };
    op.named(argument(value, param.name).map_err(Into::into))
}

pub fn zeros_like<R>(device: &Device, outputs: &[Value<'_>], named: Named<R>) -> Result<R> {
    let zeros = |like: &Tensor| Tensor::zeros(device, like.dtype(), like.shape());
    let outputs = outputs.iter().map(|&output| Owned::like(output, zeros));
    Ok(named(&mut outputs.collect::<Result<OwnedOutputs>>()?))
}

pub fn infer_meta<R>(op: &Operator, args: &[Value<'_>], named: Named<R>) -> Result<R> {
    let plan = op.infer(args)?;
    let outputs = op.outputs.iter().enumerate().map(|(position, spec)| {
        plan.make(position, spec.is_list, |planned| {
            Tensor::meta(planned.dtype, &planned.shape)
        })
    });
    Ok(named(&mut outputs.collect::<Result<OwnedOutputs>>()?))
}

pub fn int_outputs<const N: usize>(op: &Operator, args: &[Value<'_>]) -> Result<[i64; N]> {
    let ints = op.int_outputs(args)?.try_into();
    Ok(ints.expect("the wrapper and the model come from one spec"))
}
