//! What an operator gives.

use std::borrow::Cow;

use super::{Chip, Expr, ExprKind, Kind, Literal, Loop, Pattern};

/// The value of [`Output::written`] in a call that its condition leaves out.
pub(crate) const ALL_SLICES: i64 = i64::MAX;

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub declared: String,
    pub doc: String,
    pub origin: Origin,
    /// Whether it is a list of tensors.
    pub is_list: bool,
    /// For an argument that is changed in place: whether the torch op also returns it.
    pub returned: bool,
    /// It came after the operator's release, so callers need not know of it.
    pub added: bool,
    /// The positions of the arguments that may be this very tensor.
    pub may_alias: Vec<usize>,
    /// How many slices of the first axis are written, if not all.
    pub written: Option<Expr>,
    /// If the first axis is only a bound: the position of the output whose size the kernel reports
    /// for it, which is its own or an earlier one.
    pub bounded: Option<usize>,
    pub compare: Compare,
    pub ties: Option<Ties>,
    pub tolerance: Tolerance,
    pub unwritten: Vec<Unwritten>,
    /// A sum over the split dimensions that it does not have.
    pub summed: bool,
    /// For a flat buffer: the dimension that its size is proportional to.
    pub per: Option<String>,
    pub repeats: Option<Repeats>,
}

/// A result that is an integer. The host works it out from sizes and attributes.
#[derive(Clone, Debug)]
pub struct IntOutput {
    pub name: String,
    pub doc: String,
    pub value: Expr,
}

/// Says that an output holds indices along an axis of some scores. Indices of equal scores are as
/// good as each other.
#[derive(Clone, Debug)]
pub struct Ties {
    pub scores: Place,
    pub axis: Expr,
}

/// A position among the operator's arguments or outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Arg(usize),
    Output(usize),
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
        /// The first shape whose guard holds is the output's. One does.
        pattern: Pattern,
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
    pub fn kind(&self) -> Kind {
        if self.is_list {
            Kind::Tensors
        } else {
            Kind::Tensor
        }
    }

    /// Whether the spec says that no call writes any of it.
    pub fn is_placeholder(&self) -> bool {
        self.written
            .as_ref()
            .is_some_and(|count| matches!(count.form, ExprKind::Literal(Literal::Int(0))))
    }

    pub fn mask(&self) -> Option<&OutputMask> {
        match &self.origin {
            Origin::New { mask, .. } => mask.as_ref(),
            Origin::InPlace(_) => None,
        }
    }

    /// For a new list: how many tensors it has.
    pub fn each(&self) -> Option<&Loop> {
        match &self.origin {
            Origin::New { pattern, .. } => pattern.each.as_ref(),
            Origin::InPlace(_) => None,
        }
    }

    pub fn may_be_absent(&self) -> bool {
        self.mask().is_some_and(|mask| mask.otherwise.is_none())
    }

    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.origin {
            Origin::New { pattern, mask } => pattern
                .shape_exprs()
                .chain([&pattern.dtype])
                .chain(mask.iter().map(|mask| &mask.when))
                .collect(),
            Origin::InPlace(_) => vec![],
        }
    }
}

/// How two results for an output are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compare {
    /// Within a relative error.
    Float,
    /// Bit for bit.
    Exact,
    /// In steps of the quantisation. An `i32` output holds eight int4 values to the element.
    Quantised,
    /// As the scale of a quantised row: a row of zeros may have scale 0 or 1.
    Scale,
    /// Not at all: its layout belongs to the device that made it.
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
    pub chips: Cow<'static, [Chip]>,
    pub start: usize,
    pub step: usize,
}
