//! The calls that an operator is tested with.

use super::{Expr, Literal};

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
