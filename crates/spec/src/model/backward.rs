//! How an operator's gradients come from its backward operator.

use super::{Literal, Location};

#[derive(Clone, Debug)]
pub struct Backward {
    /// The backward operator's id.
    pub op: String,
    pub at: Location,
    /// Attributes that make the forward save what the backward needs.
    pub saving: Vec<(usize, Literal)>,
    /// Forward arguments that the backward gets only if one of some others needs its gradient.
    pub only_for: Vec<(usize, Location, Vec<usize>)>,
    /// As written: backward arguments whose source has another name, and each argument's gradient.
    pub(crate) renamed: Vec<(String, Location, Source)>,
    pub(crate) gives: Vec<(usize, String, Location)>,
    /// The backward operator's Rust module.
    pub module: String,
    /// Where each argument of the backward operator comes from.
    pub sources: Vec<Source>,
    /// Pairs of a forward argument and the backward output that is its gradient.
    pub gradients: Vec<(usize, usize)>,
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
