//! The result of a check.

mod coverage;
mod export;
mod judge;
mod prefix;
mod table;

pub use coverage::Coverage;
pub use export::ReportFolder;

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::compare::Counts;
use crate::findings::Holder;

/// The result of a check. It displays as a short table, and serialises as `report.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// Whether every tensor is [`Verdict::Exact`] or [`Verdict::DtypeCast`], with no file missing.
    pub passed: bool,
    /// The path of the reference.
    pub reference: String,
    /// The totals.
    pub summary: Summary,
    /// A sentence for each file of the model that should be there and is not.
    pub missing_files: Vec<String>,
    /// The names, on either side, that were left out.
    pub ignored: Vec<String>,
    /// A sentence for each thing that looks like a mistake, but does not decide the result.
    pub warnings: Vec<String>,
    /// The worst first, and then by name.
    pub tensors: Vec<TensorReport>,
    /// The files that were read, which the report must not replace.
    #[serde(skip)]
    pub(crate) inputs: Vec<PathBuf>,
}

/// The totals of a [`Report`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Rows that are [`Verdict::Exact`].
    pub exact_tensors: u64,
    /// Rows that are [`Verdict::DtypeCast`].
    pub dtype_cast_tensors: u64,
    /// Rows that are [`Verdict::Mismatch`].
    pub mismatched_tensors: u64,
    /// Rows that are [`Verdict::Incomplete`].
    pub incomplete_tensors: u64,
    /// The elements of the reference.
    pub reference_elements: u64,
    /// Those of them that are covered.
    pub reference_elements_covered: u64,
    /// The elements that the model should have, and those that it has besides.
    pub model_elements: u64,
    /// Those of them that were compared.
    pub model_elements_covered: u64,
    /// The sum over all rows.
    #[serde(flatten)]
    pub counts: Counts,
}

/// One row of a [`Report`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TensorReport {
    /// The name in the reference for [`Kind::Weight`], and otherwise in the model.
    pub name: String,
    /// What the row is about.
    pub kind: Kind,
    /// The verdict.
    pub result: Verdict,
    /// What the comparisons found.
    #[serde(flatten)]
    pub counts: Counts,
    /// How much was compared.
    pub coverage: Coverage,
    /// The wrong element with the lowest index or, if none is wrong, the first that was zeroed
    /// or else rounded.
    pub first_difference: Option<Box<Difference>>,
    /// The first 64 ranks or files that hold a wrong element.
    pub mismatched_in: Vec<Holder>,
    /// What the numbers do not say, such as a wrong shape.
    pub note: Option<String>,
}

/// What a row of a [`Report`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A tensor of the reference.
    Weight,
    /// The padding of a tensor of the model.
    Padding,
    /// A tensor of the model with a fault that no other row shows.
    Model,
}

/// The verdict on a tensor, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Verdict {
    /// An element is wrong or not finite, the shape is wrong, or an undeclared cast ruins it.
    Mismatch,
    /// An element has no counterpart on the other side.
    Incomplete,
    /// Every element is the converted reference, rounded to the model's dtype.
    DtypeCast,
    /// Every element equals the converted reference.
    Exact,
}

/// An element that differs. Values are text, which keeps NaN, -0.0 and 64-bit integers exact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// Its index in the reference tensor. Padding has none.
    pub reference_index: Option<Vec<u64>>,
    /// The file of the reference that holds it.
    pub reference_file: Option<String>,
    /// The value in that file.
    pub reference: String,
    /// That value after the conversions, in the model's dtype.
    pub expected: String,
    /// The value in the model.
    pub actual: String,
    /// The model's name for its tensor.
    pub model_tensor: String,
    /// Its global index in that tensor.
    pub model_index: Vec<u64>,
    /// The dtype of that tensor.
    pub model_dtype: String,
    /// The rank or file that holds it.
    pub holder: Holder,
}

impl Difference {
    /// Orders differences, so that the one reported does not depend on the order of work.
    pub(crate) fn place(&self) -> impl Ord {
        (
            &self.reference_index,
            &self.model_tensor,
            &self.model_index,
            &self.holder,
            &self.reference_file,
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Mismatch => "MISMATCH",
            Self::Incomplete => "INCOMPLETE",
            Self::DtypeCast => "DTYPE_CAST",
            Self::Exact => "EXACT",
        })
    }
}
