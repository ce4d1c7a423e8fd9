//! A spec, parsed and checked. The interpreter and the emitters see nothing else.
#![allow(missing_docs)]

mod chip;
mod emulated;
mod entry;
mod expr;
mod output;
mod pattern;
mod platform;
mod python;
mod scope;

use std::path::PathBuf;

pub use ascend_ops_dtype::DType;
pub use chip::Chip;
pub use emulated::*;
pub use entry::*;
pub use expr::*;
pub use output::*;
pub use pattern::*;
pub use platform::*;
pub use python::*;
pub use scope::*;

pub use crate::error::At;

#[derive(Clone, Debug)]
pub struct Spec {
    pub file: PathBuf,
    pub source: String,
    /// The version of the language that it is written in.
    pub format: u32,
    /// What a later format refuses, each with its place.
    pub warnings: Vec<(At, String)>,
    pub name: String,
    pub name_at: At,
    /// PyTorch's overload name; empty for most operators.
    pub overload: String,
    /// The Rust module's name.
    pub module: String,
    pub doc: String,
    /// Converted from op-plugin's YAML: nothing checks its arguments, and its C types are inferred.
    pub imported: bool,
    /// The Rust functions that it names.
    pub functions: Vec<Function>,
    pub scope: Scope,
    pub outputs: Vec<Output>,
    /// They follow the tensors.
    pub int_outputs: Vec<IntOutput>,
    /// When true there is nothing to compute, and outputs are zero.
    pub idle: Option<Expr>,
    /// The dimensions that may be split over devices, each perhaps under a condition.
    pub split: Vec<(String, Option<Expr>)>,
    pub split_together: Vec<Together>,
    pub entries: Vec<Entry>,
    /// A Rust path, or [Python](Self::python).
    pub reference: Option<String>,
    /// Rust paths.
    pub cpu: Option<String>,
    pub composed: Option<String>,
    /// Set if the reference is a function of one element of each argument.
    pub elementwise: Option<Elementwise>,
    pub backward: Option<Backward>,
    /// A Python function that gives the gradients, for an operator with no backward operator.
    pub derivative: Option<String>,
    pub samples: Samples,
    /// Set if it is only a C function, for the emulator.
    pub emulated: Option<Emulated>,
}

impl Spec {
    /// Each warning, as the error that it is in a later format.
    pub fn warnings(&self) -> impl Iterator<Item = crate::Error> {
        let located = |(at, message): &(At, String)| at.fault(message).in_file(&self.file);
        self.warnings.iter().map(located)
    }

    /// `name`, or `name.overload`.
    pub fn id(&self) -> String {
        if self.overload.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.name, self.overload)
        }
    }

    /// The name of its file's folder, which is a core operator's group.
    pub fn folder(&self) -> Option<&str> {
        self.file.parent()?.file_name()?.to_str()
    }

    /// Its reference, if that is in Python.
    pub fn python(&self) -> Option<Python<'_>> {
        Python::parse(self.reference.as_ref()?)
    }

    /// The first Rust function that it names, if any. Such a spec cannot be loaded at run time.
    pub fn rust_path(&self) -> Option<&str> {
        let reference = self.reference.as_ref().filter(|_| self.python().is_none());
        let tuned = self.elementwise.as_ref().and_then(|each| each.cpu.as_ref());
        let named = (self.functions.iter()).find_map(|function| match &function.body {
            FunctionBody::Named(path) => Some(path),
            _ => None,
        });
        let others = [self.cpu.as_ref(), self.composed.as_ref(), tuned, named];
        let path = reference.or(others.into_iter().flatten().next());
        path.map(String::as_str)
    }

    /// Whether f64 is one of its own dtypes, rather than a stand-in for f32 on the reference.
    pub fn takes_f64(&self) -> bool {
        let is_f64 =
            |expr: &Expr| matches!(expr.form, ExprKind::Literal(Literal::DType(DType::F64)));
        let lists_it = |step: &Step| match step {
            Step::BindType { choices, .. } => choices.iter().any(|choice| is_f64(&choice.dtype)),
            _ => false,
        };
        let may_have_it = |param: &Param| {
            let pattern = param.pattern.as_ref();
            param.is_tensor() && !param.lacked && pattern.is_none_or(|it| is_f64(&it.dtype))
        };
        self.imported
            || self.scope.steps.iter().any(lists_it)
            || self.scope.params.iter().any(may_have_it)
    }

    /// Each dtype variable and each argument with several shapes, and how many choices it has.
    pub fn choices(&self) -> impl Iterator<Item = (&str, usize)> {
        let types = self.scope.steps.iter().filter_map(|step| match step {
            Step::BindType { name, choices, .. } => Some((name.as_str(), choices.len())),
            _ => None,
        });
        let shapes = (self.scope.params.iter())
            .filter_map(|param| Some((&*param.name, param.pattern.as_ref()?.shapes.len())));
        types.chain(shapes).filter(|(_, count)| *count > 1)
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

    /// Whether the kernel finds the size of some output.
    pub fn finds_sizes(&self) -> bool {
        self.outputs.iter().any(|output| output.bounded.is_some())
    }

    /// The positions of the arguments whose elements a check or a size may depend on.
    pub fn values_read(&self) -> Vec<usize> {
        let tensors = self
            .calls_that_read()
            .flatten()
            .filter(|arg| arg.ty.kind.holds_tensors());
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
                ExprKind::Call(function, args) if function.reads_values => {
                    calls.push(args.as_slice())
                }
                _ => {}
            });
        }
        calls.into_iter()
    }
}

/// What the arguments of an elementwise reference are converted to.
#[derive(Clone, Debug)]
pub struct Elementwise {
    /// For the elements of tensors.
    pub dtype: Expr,
    pub scalar_dtype: Expr,
    /// Scalars that the functions get after the arguments.
    pub constants: Vec<Expr>,
    /// The path of the tuned kernel.
    pub cpu: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Backward {
    /// The backward operator's id.
    pub op: String,
    pub at: At,
    /// Attributes that make the forward save what the backward needs.
    pub saving: Vec<(usize, Literal)>,
    /// Forward arguments that the backward gets only if one of some others needs its gradient.
    pub only_for: Vec<(usize, At, Vec<usize>)>,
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

/// Sizes and attributes that are split as one dimension, into whole parts.
#[derive(Clone, Debug)]
pub struct Together {
    /// Each perhaps under a condition.
    pub names: Vec<(String, Option<Expr>)>,
    pub parts: Expr,
    pub when: Option<Expr>,
}

/// A value of the forward call, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// An argument.
    Arg(usize),
    /// An output.
    Output(usize),
    /// The gradient of an output.
    Gradient(usize),
    /// None: the backward operator's argument at this position keeps its default.
    Default(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// Each gives the named dimensions, any attribute that goes with them, and perhaps whether an
    /// optional tensor is passed.
    pub sizes: Vec<Settings>,
    pub modes: Vec<Mode>,
    pub vary: Vec<(usize, Vec<Literal>)>,
    /// How to fill the tensor argument at a position.
    pub fills: Vec<(usize, Expr)>,
    pub refused: Vec<RefusedSample>,
}

pub type Settings = Vec<(String, Literal)>;

/// A named group of sizes, each of which starts with the settings of `set`.
#[derive(Clone, Debug)]
pub struct Mode {
    pub name: String,
    pub set: Settings,
    /// Their positions among [`Samples::sizes`].
    pub sizes: std::ops::Range<usize>,
}

/// A change to a size that must be refused.
#[derive(Clone, Debug)]
pub struct RefusedSample {
    /// The position of the size to change.
    pub base: usize,
    pub set: Settings,
    /// The optional tensors to pass.
    pub give: Vec<usize>,
    /// Part of the message.
    pub says: String,
}
