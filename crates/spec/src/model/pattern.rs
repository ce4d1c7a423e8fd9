//! The dtype and shapes that a tensor is declared with.

use super::{Expr, ExprKind, Loop};

/// `T[*rows, D]`, or several shapes of which one must fit.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub dtype: Expr,
    /// All have a guard, or none has.
    pub shapes: Vec<ShapePattern>,
    /// For a list, whose every tensor has the pattern.
    pub each: Option<Loop>,
}

#[derive(Clone, Debug)]
pub struct ShapePattern {
    pub text: String,
    pub items: Vec<Item>,
    /// The shape counts only where this holds.
    pub guard: Option<Expr>,
}

/// One axis, or with `group` several.
#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    /// An int, or for a group a list of ints.
    pub size: Expr,
    pub group: bool,
    pub rank: Rank,
    /// `*table to rows`: the group that this one broadcasts to.
    pub broadcasts_to: Option<Expr>,
    /// Which of its parameter's [dimensions](super::Step::BindDims) this item defines.
    pub binds: Option<usize>,
}

/// How many axes a group takes where it is bound.
#[derive(Clone, Debug)]
pub enum Rank {
    Any,
    Between(usize, usize),
    Exactly(Expr),
}

impl Pattern {
    pub fn is_guarded(&self) -> bool {
        self.shapes[0].guard.is_some()
    }

    /// Whether it is for one tensor, and the same in every call.
    pub fn is_plain(&self) -> bool {
        self.each.is_none() && !self.is_guarded()
    }

    pub fn counter(&self) -> Option<&str> {
        self.each.as_ref().map(|each| each.counter.as_str())
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.shapes.iter().flat_map(|shape| &shape.items)
    }

    pub fn guards(&self) -> impl Iterator<Item = &Expr> {
        self.shapes.iter().filter_map(|shape| shape.guard.as_ref())
    }

    /// All that decides the shapes, and how many there are.
    pub fn shape_exprs(&self) -> impl Iterator<Item = &Expr> {
        let count = self.each.iter().map(|each| &each.count);
        let sizes = self.items().map(|item| &item.size);
        sizes.chain(self.guards()).chain(count)
    }
}

impl Item {
    /// The dimension that this item is: `D`, or in a list's pattern `D[i]`.
    pub fn dimension(&self) -> Option<&str> {
        match &self.size.form {
            ExprKind::Index(list, index) if matches!(index.form, ExprKind::Counter(_)) => {
                list.name()
            }
            _ => self.size.name(),
        }
    }

    pub fn fixed_rank(&self) -> Option<&Expr> {
        match &self.rank {
            Rank::Exactly(rank) => Some(rank),
            _ => None,
        }
    }

    /// What must be known to tell how many axes the item takes.
    pub fn span_expr(&self) -> Option<&Expr> {
        match self.binds {
            _ if !self.group => None,
            Some(_) => self.fixed_rank(),
            None => Some(&self.size),
        }
    }
}

impl ShapePattern {
    /// Several, as a message gives them.
    pub fn either(shapes: &[Self]) -> String {
        let texts: Vec<_> = shapes.iter().map(|shape| shape.text.as_str()).collect();
        texts.join(" or ")
    }
}
