//! A spec, parsed and checked. The interpreter and the emitters see nothing else.
#![allow(missing_docs)]

mod backward;
mod chip;
mod emulated;
mod entry;
mod expr;
mod output;
mod pattern;
mod platform;
mod python;
mod samples;
mod scope;

use std::path::PathBuf;

pub use ascend_ops_dtype::DType;
pub use backward::*;
pub use chip::Chip;
pub use emulated::*;
pub use entry::*;
pub use expr::*;
pub use output::*;
pub use pattern::*;
pub use platform::*;
pub use python::*;
pub use samples::*;
pub use scope::*;

pub use crate::error::Location;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub file: PathBuf,
    pub source: String,
    /// The version of the language that it is written in.
    pub format: u32,
    /// What a later format refuses, each with its place.
    pub warnings: Vec<(Location, String)>,
    pub name: String,
    pub name_at: Location,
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
    pub entries: Vec<EntryPoint>,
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
        let located = |(at, message): &(Location, String)| at.fault(message).in_file(&self.file);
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
        let named = self
            .functions
            .iter()
            .find_map(|function| match &function.body {
                FunctionBody::Named(path) => Some(path),
                _ => None,
            });
        let others = [self.cpu.as_ref(), self.composed.as_ref(), tuned, named];
        let path = reference.or(others.into_iter().flatten().next());
        path.map(String::as_str)
    }

    /// Whether f64 is one of its own dtypes, rather than a stand-in for f32 on the reference.
    pub fn takes_f64(&self) -> bool {
        let is_f64 = |expr: &Expr| expr.literal_dtype() == Some(DType::F64);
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
        let shapes = self
            .scope
            .params
            .iter()
            .filter_map(|param| Some((&*param.name, param.pattern.as_ref()?.shapes.len())));
        types.chain(shapes).filter(|(_, count)| *count > 1)
    }

    pub fn output_position(&self, name: &str) -> Option<usize> {
        self.outputs.iter().position(|output| output.name == name)
    }

    /// Whether a check or a size depends on the elements of a tensor.
    pub fn reads_values(&self) -> bool {
        !self.tensors_read().is_empty()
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
        let mut exprs = self.tensors_read();
        for step in self.scope.steps_for(exprs.clone(), false) {
            exprs.extend(self.scope.inputs_of(step));
        }
        let names = names_in(exprs).into_iter();
        names.filter_map(|name| self.scope.position(name)).collect()
    }

    /// The tensors whose elements a rule or an output looks at.
    fn tensors_read(&self) -> Vec<&Expr> {
        let rules = self.scope.steps.iter().filter_map(|step| match step {
            Step::Let { value, .. } => Some(value),
            Step::Require(requirement) => Some(&requirement.that),
            _ => None,
        });
        let outputs = self.outputs.iter().flat_map(Output::exprs);
        rules.chain(outputs).flat_map(Expr::tensors_read).collect()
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

/// Sizes and attributes that are split as one dimension, into whole parts.
#[derive(Clone, Debug)]
pub struct Together {
    /// Each perhaps under a condition.
    pub names: Vec<(String, Option<Expr>)>,
    pub parts: Expr,
    pub when: Option<Expr>,
}
