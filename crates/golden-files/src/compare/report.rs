//! The result of comparing two sets of tensors.

use std::fmt;
use std::path::PathBuf;

use ascend_ops::golden::Difference;

use crate::files::TensorType;

pub struct Report {
    pub expected: PathBuf,
    pub actual: PathBuf,
    pub operator: Option<&'static str>,
    pub tensors: Vec<Compared>,
    /// Each tensor that is not to be compared, and why.
    pub left_out: Vec<(String, &'static str)>,
    pub unreadable: Vec<Unreadable>,
    pub warnings: Vec<String>,
}

pub struct Compared {
    pub name: String,
    pub expected: Description,
    pub actual: Description,
    pub difference: Difference,
}

/// What one side has under a name.
pub enum Description {
    Tensor(TensorType),
    Undecodable(String),
    /// It is missing, or a raw file of an unexpected length.
    Unknown,
}

/// A tensor that cannot be decoded, and is not known to differ.
pub struct Unreadable {
    pub name: String,
    pub what: String,
    /// If not, nothing is known of it, and the comparison cannot pass.
    pub same_bytes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Different,
    /// Nothing is known to differ, but a tensor could not be compared, or none could.
    Incomplete,
}

impl Report {
    pub fn failed(&self) -> usize {
        self.tensors
            .iter()
            .filter(|tensor| !tensor.difference.passed())
            .count()
    }

    fn is_complete(&self) -> bool {
        !self.tensors.is_empty() && self.unreadable.iter().all(|tensor| tensor.same_bytes)
    }

    pub fn status(&self) -> Status {
        match self.failed() {
            0 if self.is_complete() => Status::Passed,
            0 => Status::Incomplete,
            _ => Status::Different,
        }
    }

    pub fn passed(&self) -> bool {
        self.status() == Status::Passed
    }

    pub fn standard(&self) -> String {
        self.operator
            .map_or("the vendor's standard for each dtype".into(), |op| {
                format!("the hardware tolerances of {op}")
            })
    }

    pub fn conclusion(&self) -> String {
        let verdict = match (self.failed(), self.tensors.len()) {
            (0, 0) => return "Incomplete: no tensor can be decoded".into(),
            (0, _) if !self.is_complete() => "Incomplete: what was compared agrees".into(),
            (0, 1) => "Passed: the tensor is within its tolerance".into(),
            (0, count) => format!("Passed: all {count} tensors are within their tolerances"),
            (_, 1) => "Failed: the tensor differs".into(),
            (1, count) => format!("Failed: 1 of {count} tensors differs"),
            (failed, count) => format!("Failed: {failed} of {count} tensors differ"),
        };
        match self.unreadable.len() {
            0 => verdict,
            count => format!("{verdict}, and {count} more cannot be decoded"),
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tensor(of_type) => of_type.fmt(f),
            Self::Undecodable(what) => f.write_str(what),
            Self::Unknown => f.write_str("-"),
        }
    }
}
