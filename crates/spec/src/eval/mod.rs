//! The interpreter: applies a checked spec to the arguments of one call.
//!
//! It gives the same results as the code that is emitted from the spec.
#![allow(missing_docs)]

mod axes;
mod expr;
mod lower;
mod outputs;
mod patterns;
mod samples;
mod steps;

pub use axes::{AxisNames, NamedAxes, SplitGroup};
pub use lower::Passed;
pub use outputs::{Inferred, OutputState};
pub use samples::{Choices, SampleTensor};

use crate::builtins::{Context, Evaluated, List, Operand, Val, Violation, wrong_type};
use crate::model::{Literal, Param, Scope};

/// A Rust function that a spec names. It gets a tensor as the list of its values.
pub type NamedFunction = fn(&[Literal]) -> Literal;

/// Those of one spec, by the names that it gives them.
pub type NamedFunctions = &'static [(&'static str, NamedFunction)];

/// One call, at one level of a spec. A name is worked out when it is first needed.
pub struct Interpreter<'a, T> {
    scope: &'static Scope,
    functions: NamedFunctions,
    cx: Context,
    /// The arguments in their order, then the other names.
    names: Vec<(&'static str, Val<'a, T>)>,
    /// The dimensions that each tensor of a list has for itself.
    per_tensor: Vec<(&'static str, Vec<List<'a>>)>,
    /// Those of the loops that are running, the innermost last.
    counters: Vec<(&'static str, i64)>,
    /// For a C function that inherits: the call of its operator.
    inherited: Option<Box<Self>>,
    /// For a sample, whose tensors do not exist yet.
    sample: Option<Choices<'a, T>>,
}

impl<'a, T: Operand> Interpreter<'a, T> {
    /// Checks the type of each argument. There is one for each parameter.
    pub fn new(
        scope: &'static Scope,
        functions: NamedFunctions,
        cx: Context,
        args: impl IntoIterator<Item = Val<'a, T>>,
    ) -> Evaluated<Self> {
        let mut interpreter = Self::without_arguments(scope, functions, cx)?;
        for (param, arg) in scope.params.iter().zip(args) {
            interpreter.define(&param.name, argument(param, arg)?);
        }
        Ok(interpreter)
    }

    fn without_arguments(
        scope: &'static Scope,
        functions: NamedFunctions,
        cx: Context,
    ) -> Evaluated<Self> {
        let mut names = Vec::new();
        let count = scope.params.len() + scope.steps.len();
        let bytes = count * size_of::<(&str, Val<'a, T>)>();
        names
            .try_reserve_exact(count)
            .map_err(|_| Violation::out_of_memory(bytes))?;
        Ok(Self {
            scope,
            functions,
            cx,
            names,
            per_tensor: Vec::new(),
            counters: Vec::new(),
            inherited: None,
            sample: None,
        })
    }

    pub fn define(&mut self, name: &'static str, value: Val<'a, T>) {
        self.names.push((name, value));
    }

    /// Lets expressions use the names of `outer`, where this scope has none of its own.
    pub fn inherit(&mut self, outer: Self) {
        self.inherited = Some(outer.into());
    }

    fn arg(&self, position: usize) -> Val<'a, T> {
        self.names[position].1.clone()
    }

    fn known(&self, name: &str) -> Option<Val<'a, T>> {
        let known = self.names.iter().rev().find(|(known, _)| *known == name);
        known.map(|(_, value)| value.clone())
    }

    fn look_up(&mut self, name: &str) -> Evaluated<Val<'a, T>> {
        if let Some(value) = self.known(name) {
            return Ok(value);
        }
        if !self.run_definition(name)? {
            return self.outer().look_up(name);
        }
        Ok(self.known(name).expect("its step has defined it"))
    }

    /// The sizes of a dimension in each tensor of its list.
    fn look_up_each(&mut self, name: &str) -> Evaluated<&[List<'a>]> {
        let position = |this: &Self| this.per_tensor.iter().position(|(known, _)| *known == name);
        if position(self).is_none() && !self.run_definition(name)? {
            return self.outer().look_up_each(name);
        }
        Ok(&self.per_tensor[position(self).expect("its step has defined it")].1)
    }

    /// Runs the step that defines `name`, if this scope has one.
    fn run_definition(&mut self, name: &str) -> Evaluated<bool> {
        let step = self.scope.definition(name);
        step.map_or(Ok(false), |step| self.step(step).map(|()| true))
    }

    fn outer(&mut self) -> &mut Self {
        let outer = self.inherited.as_mut();
        outer.expect("every name is checked to have a definition")
    }

    /// Runs `body` with a loop's counter at `index`.
    fn with_counter<R>(
        &mut self,
        counter: Option<&'static str>,
        index: i64,
        body: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.counters.push((counter.unwrap_or_default(), index));
        let result = body(self);
        self.counters.pop();
        result
    }
}

fn argument<'a, T: Operand>(param: &'static Param, arg: Val<'a, T>) -> Evaluated<Val<'a, T>> {
    if param.is_absent_if_empty() && arg.list_length() == Some(0) {
        return Ok(Val::None);
    }
    if let Some(default) = param.default.as_ref().filter(|_| param.lacked) {
        arg.clone().expect_default(default.into(), &param.name)?;
    }
    let is_given = match param.length {
        Some(length) => arg.is_sized(length, param.ty.optional, &param.name)? && arg.is_given(),
        None => arg.is_given(),
    };
    if !is_given && param.ty.optional {
        return Ok(Val::None);
    }
    let converted = arg.as_kind(param.ty.kind);
    converted.ok_or_else(|| wrong_type(arg, &param.name, param.ty.kind.described()))
}
