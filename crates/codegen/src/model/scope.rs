//! Parameters, and the ordered steps that check them.

use std::collections::BTreeSet;

use super::{Expr, Kind, Literal, Platforms, Type, names_in};
use crate::error::At;

/// One level of a spec: the public operator, or one C entry point.
#[derive(Clone, Debug)]
pub struct Scope {
    pub params: Vec<Param>,
    /// In an order in which every name is defined before it is used.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub at: At,
    /// The type as the spec writes it.
    pub declared: String,
    pub doc: String,
    pub ty: Type,
    /// A list's fixed length. An empty list is taken too, and counts as absent where that is allowed.
    pub length: Option<usize>,
    /// `None` for a bare `tensor`, and for everything that is no tensor.
    pub pattern: Option<Pattern>,
    pub default: Option<Literal>,
    pub keyword_only: bool,
    pub mutated: bool,
    /// An option of the vendor's operator that we do not have: it must keep its default.
    pub lacked: bool,
    /// An int that PyTorch may pass as a symbolic size.
    pub symbolic: bool,
    /// The tuned kernel reads it as it lies when its last two axes are swapped.
    pub transposed: bool,
    /// For a flat buffer: the dimension that its size is proportional to.
    pub per: Option<String>,
    /// For a C output that the call may switch off.
    pub mask: Option<ParamMask>,
}

#[derive(Clone, Debug)]
pub struct ParamMask {
    pub when: Expr,
    /// The shapes taken when `when` is false. None listed: any.
    pub shapes: Vec<ShapePattern>,
}

/// `T[*rows, D]`, or several shapes of which one must fit.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub dtype: Expr,
    pub shapes: Vec<ShapePattern>,
}

#[derive(Clone, Debug)]
pub struct ShapePattern {
    pub text: String,
    pub items: Vec<Item>,
}

/// One axis, or with `group` several.
#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    /// An int, or for a group a list of ints.
    pub size: Expr,
    pub group: bool,
    pub rank: Rank,
}

/// How many axes a group takes where it is bound.
#[derive(Clone, Debug)]
pub enum Rank {
    Any,
    Between(usize, usize),
    Exactly(Expr),
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Defines `name` as the parameter's dtype, which must be one of `choices`; the first choice if it is absent.
    BindType {
        param: usize,
        name: String,
        choices: Vec<TypeChoice>,
    },
    /// The parameter's dtype must be that of its pattern.
    CheckType {
        param: usize,
    },
    /// Checks the rank, and defines the names at these positions of the parameter's only shape.
    /// If the parameter is absent a size is 0 and a group is empty.
    BindDims {
        param: usize,
        items: Vec<usize>,
    },
    /// The parameter must have one of its pattern's shapes.
    CheckShape {
        param: usize,
    },
    Let {
        name: String,
        value: Expr,
    },
    Require(Requirement),
}

#[derive(Clone, Debug)]
pub struct TypeChoice {
    pub dtype: Expr,
    pub on: Platforms,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub that: Expr,
    pub message: Vec<MessagePart>,
    /// Empty: everywhere.
    pub on: Vec<Platforms>,
    /// Only some kernels depend on it, so C takes a call that breaks it.
    pub unreliable: bool,
    /// What the C function returns when this does not hold.
    pub status: Option<i32>,
}

#[derive(Clone, Debug)]
pub enum MessagePart {
    Text(String),
    Value(Expr),
}

impl Param {
    pub fn is_tensor(&self) -> bool {
        self.ty.kind == Kind::Tensor
    }

    /// The items of the first shape.
    pub fn items(&self) -> &[Item] {
        self.pattern
            .as_ref()
            .map_or(&[], |pattern| &pattern.shapes[0].items)
    }
}

impl Item {
    pub fn fixed_rank(&self) -> Option<&Expr> {
        match &self.rank {
            Rank::Exactly(rank) => Some(rank),
            _ => None,
        }
    }
}

impl ShapePattern {
    pub fn sizes(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().map(|item| &item.size)
    }
}

impl Requirement {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let values = self.message.iter().filter_map(|part| match part {
            MessagePart::Value(value) => Some(value),
            MessagePart::Text(_) => None,
        });
        std::iter::once(&self.that).chain(values)
    }
}

impl Scope {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The named dimensions, in the order in which they are bound.
    pub fn dimensions(&self) -> Vec<&str> {
        let bound = self
            .steps
            .iter()
            .filter(|step| matches!(step, Step::BindDims { .. }));
        bound.flat_map(|step| self.defined_by(step)).collect()
    }

    /// The names that a step defines.
    pub fn defined_by<'a>(&'a self, step: &'a Step) -> Vec<&'a str> {
        match step {
            Step::BindType { name, .. } | Step::Let { name, .. } => vec![name],
            Step::BindDims { param, items } => items
                .iter()
                .filter_map(|&item| self.params[*param].items()[item].size.name())
                .collect(),
            Step::CheckType { .. } | Step::CheckShape { .. } | Step::Require(_) => vec![],
        }
    }

    /// The expressions that a defining step evaluates.
    pub fn inputs_of<'a>(&'a self, step: &'a Step) -> Vec<&'a Expr> {
        match step {
            Step::BindType { choices, .. } => choices.iter().map(|choice| &choice.dtype).collect(),
            Step::Let { value, .. } => vec![value],
            Step::BindDims { param, .. } => {
                let groups = self.params[*param].items().iter().filter(|item| item.group);
                groups
                    .flat_map(|item| [Some(&item.size), item.fixed_rank()])
                    .flatten()
                    .collect()
            }
            Step::CheckType { .. } | Step::CheckShape { .. } | Step::Require(_) => vec![],
        }
    }

    /// The steps without which `exprs` cannot be evaluated, in order. With `dims_given`, the sizes of
    /// named dimensions come from elsewhere, so what their binding needs is left out.
    pub fn steps_for<'a>(
        &'a self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        dims_given: bool,
    ) -> Vec<&'a Step> {
        let mut wanted: BTreeSet<&str> = names_in(exprs);
        let mut steps = Vec::new();
        for step in self.steps.iter().rev() {
            if self
                .defined_by(step)
                .iter()
                .any(|name| wanted.contains(name))
            {
                if !(dims_given && matches!(step, Step::BindDims { .. })) {
                    wanted.extend(names_in(self.inputs_of(step)));
                }
                steps.push(step);
            }
        }
        steps.reverse();
        steps
    }
}
