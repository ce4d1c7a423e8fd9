//! A spec, parsed and checked. Emitters see nothing else.
//!
//! This module serves the project's own emitters. It is no part of the stable interface.
#![allow(missing_docs)]

mod expr;
mod platform;
mod scope;

use std::path::PathBuf;

pub use expr::*;
pub use platform::*;
pub use scope::*;

pub use crate::error::At;

#[derive(Clone, Debug)]
pub struct Spec {
    pub file: PathBuf,
    pub source: String,
    pub name: String,
    pub name_at: At,
    /// PyTorch's overload name; empty for most operators.
    pub overload: String,
    /// The Rust module's name.
    pub module: String,
    pub doc: String,
    /// Converted from op-plugin's YAML: nothing checks its arguments, and its C types are inferred.
    pub imported: bool,
    pub scope: Scope,
    pub outputs: Vec<Output>,
    /// When true there is nothing to compute, and outputs are zero.
    pub idle: Option<Expr>,
    /// The dimensions that may be split over devices, each perhaps under a condition.
    pub split: Vec<(String, Option<Expr>)>,
    pub entries: Vec<Entry>,
    /// Rust paths.
    pub reference: Option<String>,
    pub cpu: Option<String>,
    pub backward: Option<Backward>,
    /// A Python function that gives the gradients, for an operator with no backward operator.
    pub derivative: Option<String>,
    pub samples: Samples,
}

impl Spec {
    /// `name`, or `name.overload`.
    pub fn id(&self) -> String {
        if self.overload.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.name, self.overload)
        }
    }

    pub fn output_position(&self, name: &str) -> Option<usize> {
        self.outputs.iter().position(|output| output.name == name)
    }

    /// Whether a check or a size depends on the elements of a tensor.
    pub fn reads_values(&self) -> bool {
        self.calls_that_read().next().is_some()
    }

    /// Whether elements may be read even if no rule is checked, to work out a size.
    pub fn sizes_read_values(&self) -> bool {
        let lets = self.scope.steps.iter().filter_map(|step| match step {
            Step::Let { value, .. } => Some(value),
            _ => None,
        });
        lets.chain(self.outputs.iter().flat_map(Output::exprs))
            .any(Expr::reads_values)
    }

    /// The positions of the arguments whose elements a check or a size may depend on.
    pub fn values_read(&self) -> Vec<usize> {
        let tensors = self
            .calls_that_read()
            .flatten()
            .filter(|arg| arg.ty.kind == Kind::Tensor);
        let steps = self.scope.steps_for(tensors.clone(), false);
        let names = names_in(
            tensors.chain(
                steps
                    .into_iter()
                    .flat_map(|step| self.scope.inputs_of(step)),
            ),
        );
        names
            .into_iter()
            .filter_map(|name| self.scope.position(name))
            .collect()
    }

    /// The arguments of each call of a function that reads elements.
    fn calls_that_read(&self) -> impl Iterator<Item = &[Expr]> + Clone {
        let rules = self.scope.steps.iter().filter_map(|step| match step {
            Step::Let { value, .. } => Some(value),
            Step::Require(requirement) => Some(&requirement.that),
            _ => None,
        });
        let mut calls = Vec::new();
        for expr in rules.chain(self.outputs.iter().flat_map(Output::exprs)) {
            expr.walk(&mut |expr| match &expr.form {
                Form::Call(function, args) if function.reads_values => calls.push(args.as_slice()),
                _ => {}
            });
        }
        calls.into_iter()
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub declared: String,
    pub doc: String,
    pub origin: Origin,
    pub compare: Compare,
    pub tolerance: Tolerance,
    pub unwritten: Vec<Unwritten>,
    /// A sum over the split dimensions that it does not have.
    pub summed: bool,
    /// For a flat buffer: the dimension that its size is proportional to.
    pub per: Option<String>,
    pub repeats: Option<Repeats>,
}

/// Says that an output repeats the slices of an argument. Each number is an argument's position.
#[derive(Clone, Copy, Debug)]
pub struct Repeats {
    pub of: Option<usize>,
    pub axis: Option<usize>,
    pub by: usize,
    pub size: Option<usize>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly all are the large one")]
pub enum Origin {
    New {
        dtype: Expr,
        shape: ShapePattern,
        mask: Option<OutputMask>,
    },
    /// The argument at this position, changed in place.
    InPlace(usize),
}

#[derive(Clone, Debug)]
pub struct OutputMask {
    pub when: Expr,
    /// The placeholder's shape when `when` is false; `None` if the output is absent then.
    pub otherwise: Option<Vec<i64>>,
}

impl Output {
    pub fn mask(&self) -> Option<&OutputMask> {
        match &self.origin {
            Origin::New { mask, .. } => mask.as_ref(),
            Origin::InPlace(_) => None,
        }
    }

    pub fn may_be_absent(&self) -> bool {
        self.mask().is_some_and(|mask| mask.otherwise.is_none())
    }

    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.origin {
            Origin::New { dtype, shape, mask } => shape
                .sizes()
                .chain([dtype])
                .chain(mask.iter().map(|mask| &mask.when))
                .collect(),
            Origin::InPlace(_) => vec![],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Float,
    Exact,
    Quantised,
    Scale,
    Opaque,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub cpu: Option<f64>,
    pub hardware: Option<f64>,
    /// Scale the floor to the whole tensor rather than to each row.
    pub whole_tensor_floor: bool,
}

/// The slices `start, start + step, ..` of the first axis, which these chips never write.
#[derive(Clone, Debug)]
pub struct Unwritten {
    pub chips: Vec<Chip>,
    pub start: usize,
    pub step: usize,
}

/// A C entry point.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The second phase's symbol, such as `aclnnRmsNorm`.
    pub name: String,
    pub header: Option<String>,
    /// The earliest CANN release known to have it.
    pub since: Option<String>,
    /// Which `libopapi_<library>.so` holds it in CANN 9.
    pub library: Option<String>,
    pub custom_package: bool,
    /// Where it can be called.
    pub platforms: Vec<Platforms>,
    pub refuses_empty: Vec<Platforms>,
    /// Conditions over the public names. Each must hold on its platforms.
    pub when: Vec<(Platforms, Expr)>,
    /// The C parameters, before the workspace size and the executor, and their checks.
    pub scope: Scope,
    /// One for each of `scope.params`.
    pub bindings: Vec<Binding>,
    pub workarounds: Vec<Workaround>,
}

impl Entry {
    /// The chips that have it in some release.
    pub fn chips(&self) -> Vec<Chip> {
        let known = CHIPS.iter().map(|(_, chip)| *chip);
        let has = |chip: &Chip| {
            let mut named = self.platforms.iter().map(|platforms| platforms.chip);
            named.any(|named| named.is_none_or(|named| named == *chip))
        };
        known.chain([Chip::Unknown]).filter(has).collect()
    }
}

/// An equivalent call, for platforms that get the plain one wrong.
#[derive(Clone, Debug)]
pub struct Workaround {
    pub on: Vec<Platforms>,
    /// Over the public names.
    pub when: Expr,
    /// One for each C parameter.
    pub values: Vec<Bound>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub ctype: CType,
    pub value: Bound,
    /// For an output: where the function honours its strides.
    pub strided: Vec<Platforms>,
}

/// What a C parameter is given.
#[derive(Clone, Debug)]
pub enum Bound {
    /// The public argument at this position, perhaps viewed with another shape.
    Arg(usize, Option<Expr>),
    /// The public output at this position, likewise.
    Output(usize, Option<Expr>),
    Constant(Literal),
    /// An expression over the public names.
    Computed(Expr),
}

/// Named like the variants of `ascend_ops::op::CType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    Tensor,
    TensorList,
    Scalar,
    IntArray,
    FloatArray,
    BoolArray,
    Str,
    DataType,
    F64,
    F32,
    I64,
    I32,
    I8,
    U64,
    Bool,
}

#[derive(Clone, Debug)]
pub struct Backward {
    /// The backward operator's id.
    pub op: String,
    pub at: At,
    /// Attributes that make the forward save what the backward needs.
    pub saving: Vec<(usize, Literal)>,
    /// As written: backward arguments whose source has another name, and each argument's gradient.
    pub(crate) renamed: Vec<(String, At, Source)>,
    pub(crate) gives: Vec<(usize, String, At)>,
    /// The backward operator's Rust module.
    pub module: String,
    /// Where each argument of the backward operator comes from.
    pub sources: Vec<Source>,
    /// Pairs of a forward argument and the backward output that is its gradient.
    pub gradients: Vec<(usize, usize)>,
}

/// Positions are the forward operator's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Arg(usize),
    Output(usize),
    Gradient(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// Each gives every named dimension, and any attribute that goes with it.
    pub sizes: Vec<Settings>,
    pub vary: Vec<(usize, Vec<Literal>)>,
    /// How to fill the tensor argument at a position.
    pub fills: Vec<(usize, Expr)>,
    pub refused: Vec<Refusal>,
}

pub type Settings = Vec<(String, Literal)>;

/// A change to the first size that must be refused.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub set: Settings,
    /// The optional tensors to pass.
    pub give: Vec<usize>,
    /// Part of the message.
    pub says: String,
}
