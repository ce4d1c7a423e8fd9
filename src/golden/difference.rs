//! The result of comparing two tensors.

use std::fmt;

use super::{ErrorMap, Histogram, Tolerance};

/// How one tensor differs from its golden. It prints as the reasons that it fails, if any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// For a tensor of an output that is a list, its place there.
    pub list_index: Option<usize>,
    /// What the tensor was held to. Errors are in its [`unit`](Tolerance::unit).
    pub tolerance: Tolerance,
    /// Each reason why it fails. There is none if it passes.
    pub failures: Vec<String>,
    /// How many elements were compared.
    pub count: usize,
    /// How many were left out because the call or the chip does not write them.
    pub unwritten: usize,
    /// How many lie outside the tolerance, those that disagree on NaN or infinity included.
    pub outside: usize,
    /// How many are NaN on one side only.
    pub nan_disagreements: usize,
    /// How many are infinite on one side only, or with opposite signs.
    pub infinity_disagreements: usize,
    /// Whether the result holds nothing but zeros, NaN and infinities, so that a pass says little.
    pub blank: bool,
    /// The mean error of the finite elements.
    pub mean_error: f64,
    /// The largest error of a finite element.
    pub largest_error: f64,
    /// The largest distance between two finite elements.
    pub largest_distance: f64,
    /// The few elements with the largest errors, worst first.
    pub worst: Vec<Mismatch>,
    /// How large the errors are.
    pub histogram: Histogram,
    /// Where the errors lie.
    pub map: ErrorMap,
}

/// An element that differs from its golden.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Its position on each axis. Packed 4-bit values count one by one.
    pub index: Vec<usize>,
    /// The golden value.
    pub expected: f64,
    /// The result's value.
    pub actual: f64,
    /// The error, which is infinite for a disagreement on NaN or infinity.
    pub error: f64,
    /// Whether the tensor holds integers.
    pub(super) integral: bool,
}

impl Difference {
    /// A comparison of a tensor of `shape` that has seen no element yet.
    pub(super) fn new(tolerance: Tolerance, shape: &[usize]) -> Self {
        Self {
            list_index: None,
            tolerance,
            failures: Vec::new(),
            count: 0,
            unwritten: 0,
            outside: 0,
            nan_disagreements: 0,
            infinity_disagreements: 0,
            blank: true,
            mean_error: 0.0,
            largest_error: 0.0,
            largest_distance: 0.0,
            worst: Vec::new(),
            histogram: Histogram::default(),
            map: ErrorMap::new(shape),
        }
    }

    /// A failure that leaves nothing to compare, such as a missing tensor.
    pub fn incomparable(tolerance: Tolerance, reason: String) -> Self {
        Self {
            failures: vec![reason],
            ..Self::new(tolerance, &[0])
        }
    }

    /// Whether the tensor is within its tolerance.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// A line for each of the worst elements, with its error where it has a finite one.
    pub fn describe_worst(&self) -> impl Iterator<Item = String> {
        self.worst.iter().map(|worst| {
            if worst.error.is_finite() {
                format!("{worst}, error {}", self.tolerance.describe(worst.error))
            } else {
                worst.to_string()
            }
        })
    }

    /// How much of the tolerance the worst element uses; above 1 it is outside.
    pub fn share_of_tolerance(&self) -> f64 {
        match self.worst.first() {
            Some(worst) => worst.error / self.tolerance.limit(),
            None => 0.0,
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(index) = self.list_index {
            write!(f, "tensor {index} of the list: ")?;
        }
        if self.passed() {
            write!(f, "within the tolerance ({})", self.tolerance)?;
        }
        f.write_str(&self.failures.join("; "))?;
        self.describe_worst()
            .next()
            .map_or(Ok(()), |worst| write!(f, "; worst {worst}"))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The digits of an f32 are enough, unless they hide the difference.
        let is_hidden = self.expected as f32 == self.actual as f32;
        let [expected, actual] = [self.expected, self.actual].map(|value| {
            if self.integral && value.fract() == 0.0 {
                format!("{}", value as i128)
            } else if is_hidden {
                format!("{value:?}")
            } else {
                format!("{:?}", value as f32)
            }
        });
        write!(f, "at {:?}: expected {expected}, got {actual}", self.index)
    }
}
