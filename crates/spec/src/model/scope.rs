//! Parameters, and the ordered steps that check them.

use std::collections::BTreeSet;

use super::{Expr, ExprKind, Kind, Literal, Pattern, Platforms, ShapePattern, Type, names_in};
use crate::error::Location;

/// One level of a spec: the public operator, or one C entry point.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub params: Vec<Param>,
    /// In an order in which every name is defined before it is used.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub at: Location,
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
    /// Kernels read it as it lies, whatever its strides.
    pub strided: bool,
    /// Each tensor of the list may have any of its variable's dtypes.
    pub mixed: bool,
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
    /// Defines `name` as the length of a list of tensors; 0 if that is absent.
    BindLength {
        param: usize,
        name: String,
    },
    /// Checks the rank, and defines `dims` from the first shape whose guard holds and whose rank
    /// fits. Where that lacks one of them, or the parameter is absent, a size is 0 and a group empty.
    BindDims {
        param: usize,
        dims: Vec<(String, Kind)>,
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
    /// Whether `that` looks at the elements of a tensor, which each call has to ask.
    pub reads_values: bool,
    pub message: Vec<MessagePart>,
    /// Empty: everywhere.
    pub on: Vec<Platforms>,
    /// Only some kernels depend on it, so C takes a call that breaks it.
    pub unreliable: bool,
    /// The vendor's operator takes a call that breaks it, in a mode that we do not have.
    pub lacked: bool,
    /// It guards the operator's callers against a mistake. The kernel can do without it.
    pub own_calls_only: bool,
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

    pub fn holds_tensors(&self) -> bool {
        self.ty.kind.holds_tensors()
    }

    /// Whether an empty list of tensors stands for none, as it does in torch_npu. A bare `tensor[]?`
    /// reaches C as it is.
    pub fn is_absent_if_empty(&self) -> bool {
        let is_optional_list = self.ty.kind == Kind::Tensors && self.ty.optional;
        is_optional_list && (self.pattern.is_some() || self.lacked)
    }
}

impl Step {
    pub fn defines(&self) -> impl Iterator<Item = &str> {
        let (name, dims) = match self {
            Self::BindType { name, .. }
            | Self::BindLength { name, .. }
            | Self::Let { name, .. } => (Some(name), &[][..]),
            Self::BindDims { dims, .. } => (None, &dims[..]),
            _ => (None, &[][..]),
        };
        let names = name.into_iter().chain(dims.iter().map(|(name, _)| name));
        names.map(String::as_str)
    }

    /// Whether it defines what a sample gives as sizes.
    pub fn binds_dimensions(&self) -> bool {
        matches!(self, Self::BindDims { .. } | Self::BindLength { .. })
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
        let bound = self.steps.iter().filter(|step| step.binds_dimensions());
        bound.flat_map(Step::defines).collect()
    }

    /// The group that the one called `name` broadcasts to.
    pub fn broadcast_target(&self, name: &str) -> Option<&Expr> {
        let patterns = self.params.iter().flat_map(|param| &param.pattern);
        let items = patterns.flat_map(Pattern::items);
        let mut own = items.filter(|item| item.size.name() == Some(name));
        own.find_map(|item| item.broadcasts_to.as_ref())
    }

    /// For `name: broadcast(left, right)` under `let`: that value, and its operands.
    pub fn broadcast_named(&self, name: &str) -> Option<(&Expr, &[Expr])> {
        let Step::Let { value, .. } = self.definition(name)? else {
            return None;
        };
        match &value.form {
            ExprKind::Call(function, groups) if function.name == "broadcast" => {
                Some((value, groups))
            }
            _ => None,
        }
    }

    /// The step that defines `name`.
    pub fn definition(&self, name: &str) -> Option<&Step> {
        let mut steps = self.steps.iter();
        steps.find(|step| step.defines().any(|defined| defined == name))
    }

    /// The expressions that a defining step evaluates.
    pub fn inputs_of<'a>(&'a self, step: &'a Step) -> Vec<&'a Expr> {
        match step {
            Step::BindType { choices, .. } => choices.iter().map(|choice| &choice.dtype).collect(),
            Step::Let { value, .. } => vec![value],
            Step::BindDims { param, .. } => {
                let patterns = self.params[*param].pattern.iter();
                let spans = patterns.clone().flat_map(Pattern::items);
                let spans = spans.filter_map(|item| item.span_expr());
                spans.chain(patterns.flat_map(Pattern::guards)).collect()
            }
            _ => vec![],
        }
    }

    /// The positions of the parameters that `exprs` name, themselves or through a `let`.
    pub fn params_in<'a>(&'a self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<usize> {
        let mut exprs: Vec<_> = exprs.into_iter().collect();
        for step in self.steps_for(exprs.clone(), true) {
            if !step.binds_dimensions() {
                exprs.extend(self.inputs_of(step));
            }
        }
        let names = names_in(exprs).into_iter();
        names.filter_map(|name| self.position(name)).collect()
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
            if step.defines().any(|name| wanted.contains(name)) {
                if !(dims_given && step.binds_dimensions()) {
                    wanted.extend(names_in(self.inputs_of(step)));
                }
                steps.push(step);
            }
        }
        steps.reverse();
        steps
    }
}
