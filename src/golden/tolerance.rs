//! How far a result may lie from its golden.

use std::fmt;

use super::precision::Precision;
use crate::DType;

/// How close to a tie, in steps, a quantised value may round the other way.
const TIE_MARGIN: f64 = 0.01;

/// The vendor's bound on the largest error, as a multiple of its bound on the mean.
const LARGEST_PER_MEAN: f64 = 10.0;

/// What the vendor adds to a golden before it divides by it.
const VENDOR_GUARD: f64 = 1e-7;

/// What one tensor is held to. It prints as a short phrase, such as `1 ulp`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tolerance {
    pub(super) criterion: Criterion,
    /// The type that the result was rounded to, whatever it is stored as.
    pub(super) dtype: DType,
    pub(super) floor: Floor,
    /// Slices of the first axis that are left out, each as a start and a step.
    pub(super) unwritten: Vec<(usize, usize)>,
    /// How many slices of the first axis the call writes, if the rest are left out too.
    pub(super) written: Option<usize>,
    /// Whether an index, or the sign of a zero, may differ where the score does not.
    pub(super) allows_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Criterion {
    Exact,
    /// One unit in the last place, with no lean to either side. `noise` is what the arithmetic
    /// before the rounding may lose, relative to the floor.
    LastPlace {
        noise: f64,
    },
    /// An error relative to the value, or to the floor where that is larger.
    Relative {
        largest: f64,
        mean: Option<f64>,
    },
    /// The vendor's mean and largest relative error. The floor only says which values are small.
    Vendor {
        mean: f64,
    },
    /// For an 8-bit float, where the vendor's largest relative error is above 1 and would let
    /// zeros pass: its other rule for them, one unit in the last place, with no lean to either side.
    VendorLastPlace,
    /// The nearest step to an unrounded golden, or its neighbour close to a tie.
    Nearest {
        noise: f64,
    },
    /// One step, in at most this share of the values.
    OneStep {
        share: f64,
    },
}

/// The values whose mean magnitude stands in for one that has cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Floor {
    None,
    Row,
    /// The row, with less weight on its outliers.
    BulkOfRow,
    Tensor,
    /// The tensor without its zeros and outliers.
    BulkOfTensor,
}

impl Tolerance {
    /// The vendor's standard for a result of `dtype` from an unknown operator: a bound on the mean
    /// relative error and ten times that on the largest. What is not a float must be equal.
    pub(super) fn vendor(dtype: DType) -> Self {
        let (criterion, floor) = match Precision::of(dtype) {
            None => (Criterion::Exact, Floor::None),
            Some(_) if dtype.bits() == 8 => (Criterion::VendorLastPlace, Floor::BulkOfTensor),
            Some(precision) => {
                let mean = precision.vendor_mean;
                (Criterion::Vendor { mean }, Floor::BulkOfTensor)
            }
        };
        Self {
            criterion,
            dtype,
            floor,
            unwritten: Vec::new(),
            written: None,
            allows_ties: false,
        }
    }

    /// Whether this slice of the first axis is compared.
    pub(super) fn is_written(&self, slice: usize) -> bool {
        let skips = |&(start, step): &(usize, usize)| {
            slice >= start && (slice - start).is_multiple_of(step)
        };
        self.written.is_none_or(|written| slice < written) && !self.unwritten.iter().any(skips)
    }

    /// The largest error that one element may have, in the tolerance's [`unit`](Self::unit).
    pub fn limit(&self) -> f64 {
        match self.criterion {
            Criterion::Exact => 0.0,
            Criterion::LastPlace { .. }
            | Criterion::VendorLastPlace
            | Criterion::OneStep { .. } => 1.0,
            Criterion::Relative { largest, .. } => largest,
            Criterion::Vendor { mean } => LARGEST_PER_MEAN * mean,
            Criterion::Nearest { .. } => 0.5 + TIE_MARGIN,
        }
    }

    /// The largest mean error, if the mean is bounded.
    pub fn mean_limit(&self) -> Option<f64> {
        match self.criterion {
            Criterion::Relative { mean, .. } => mean,
            Criterion::Vendor { mean } => Some(mean),
            _ => None,
        }
    }

    /// What errors are measured in: `absolute`, `relative`, `ulp` or `step`.
    pub fn unit(&self) -> &'static str {
        match self.criterion {
            Criterion::Exact => "absolute",
            Criterion::LastPlace { .. } | Criterion::VendorLastPlace => "ulp",
            Criterion::Relative { .. } | Criterion::Vendor { .. } => "relative",
            Criterion::Nearest { .. } | Criterion::OneStep { .. } => "step",
        }
    }

    /// An error with its unit, such as `0.50 ulp`.
    pub fn describe(&self, error: f64) -> String {
        match self.criterion {
            _ if error == 0.0 => "0".into(),
            _ if error.is_infinite() => "NaN or Inf".into(),
            Criterion::Exact if (0.01..1e6).contains(&error) => {
                format!("{}", (error * 100.0).round() / 100.0)
            }
            Criterion::Exact | Criterion::Relative { .. } | Criterion::Vendor { .. } => {
                format!("{error:.2e}")
            }
            _ if !(0.01..1e4).contains(&error) => format!("{error:.2e} {}", self.unit()),
            _ => format!("{error:.2} {}", self.unit()),
        }
    }

    /// The error of one finite element, in the tolerance's unit.
    #[inline]
    pub(super) fn error(
        &self,
        precision: Option<&Precision>,
        expected: f64,
        actual: f64,
        floor: f64,
    ) -> f64 {
        let distance = (actual - expected).abs();
        let Some(precision) = precision else {
            return distance;
        };
        let magnitude = expected.abs();
        match self.criterion {
            Criterion::Exact => distance,
            Criterion::LastPlace { noise } => {
                distance / precision.step(magnitude).max(noise * floor)
            }
            Criterion::Relative { .. } => {
                distance / magnitude.max(floor).max(precision.least_normal)
            }
            Criterion::Vendor { .. } | Criterion::VendorLastPlace
                if precision.excuses(magnitude, distance, floor) =>
            {
                0.0
            }
            Criterion::Vendor { .. } => {
                distance / (magnitude + VENDOR_GUARD.min(precision.negligible(floor)))
            }
            // A tensor of the least values is within one unit of zero, and must not pass as that.
            Criterion::VendorLastPlace => {
                distance / precision.step(magnitude).min(magnitude.max(floor) / 2.0)
            }
            Criterion::Nearest { noise } => {
                (distance - noise * floor).max(0.0) / precision.step(magnitude)
            }
            // The steps of an 8-bit float become far finer near zero than any kernel's arithmetic.
            Criterion::OneStep { .. } => {
                let step = precision.step(magnitude.min(actual.abs()));
                distance / step.max(floor / 1024.0)
            }
        }
    }
}

impl Criterion {
    /// The vendor's bounds for `precision`, each widened to at least `widened` plus one rounding.
    pub(super) fn on_hardware(precision: &Precision, widened: Option<f64>) -> Self {
        let least = widened.map_or(0.0, |error| error + precision.step(1.0));
        Self::Relative {
            largest: least.max(LARGEST_PER_MEAN * precision.vendor_mean),
            mean: Some(least.max(precision.vendor_mean)),
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = self.limit();
        f.pad(&match (self.criterion, self.mean_limit()) {
            (Criterion::Exact, _) if self.allows_ties => "exact or tied".into(),
            (Criterion::Exact, _) => "exact".into(),
            (Criterion::LastPlace { .. } | Criterion::VendorLastPlace, _) => "1 ulp".into(),
            (Criterion::Nearest { .. }, _) => format!("{limit} step"),
            (Criterion::OneStep { share }, _) => format!("1 step in {}%", (share * 100.0) as f32),
            (_, Some(mean)) if mean < limit => format!("{limit:.2e}, mean {mean:.2e}"),
            _ => format!("{limit:.2e}"),
        })
    }
}
