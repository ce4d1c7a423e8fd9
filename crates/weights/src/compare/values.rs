//! What it means for one element to be right.

use serde::{Deserialize, Serialize};

use crate::dtype::{DType, Number, ValueOp};

/// What was found among compared elements. Each replica counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counts {
    /// The comparisons made.
    pub elements: u64,
    /// Elements that differ from the converted reference. The two zeros differ, as does NaN.
    pub exact_reference_mismatches: u64,
    /// Elements that still differ once the reference is rounded to the model's dtype.
    pub load_dtype_mismatches: u64,
    /// Elements that are NaN or infinite on either side, even if both agree.
    pub nonfinite_elements: u64,
    /// The largest finite distance from the converted reference.
    pub max_abs_error: f64,
    /// The largest finite distance from the reference in the model's dtype.
    pub max_load_dtype_abs_error: f64,
    /// Elements that rounding to the model's dtype turns into 0.
    #[serde(default)]
    pub zeroed_elements: u64,
    /// Elements beyond the range of the model's dtype, which has no infinity to show it.
    #[serde(default)]
    pub saturated_elements: u64,
}

/// How bad a difference is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Severity {
    Wrong,
    Zeroed,
    Rounded,
}

impl Counts {
    pub(crate) fn add(&mut self, other: &Self) {
        self.elements += other.elements;
        self.exact_reference_mismatches += other.exact_reference_mismatches;
        self.load_dtype_mismatches += other.load_dtype_mismatches;
        self.nonfinite_elements += other.nonfinite_elements;
        self.zeroed_elements += other.zeroed_elements;
        self.saturated_elements += other.saturated_elements;
        self.max_abs_error = self.max_abs_error.max(other.max_abs_error);
        self.max_load_dtype_abs_error = self
            .max_load_dtype_abs_error
            .max(other.max_load_dtype_abs_error);
    }

    pub(crate) fn severity(&self) -> Option<Severity> {
        if self.load_dtype_mismatches > 0
            || self.nonfinite_elements > 0
            || self.saturated_elements > 0
        {
            Some(Severity::Wrong)
        } else if self.zeroed_elements > 0 {
            Some(Severity::Zeroed)
        } else {
            (self.exact_reference_mismatches > 0).then_some(Severity::Rounded)
        }
    }
}

/// How stored reference values become the model's.
pub(crate) struct Pipeline<'a> {
    pub reference: DType,
    pub ops: &'a [ValueOp],
    pub storage: DType,
}

/// One element at each stage.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub reference: Number,
    pub converted: Number,
    /// The converted value in the model's dtype.
    pub loaded: Number,
    pub actual: Number,
    /// Whether the model's dtype cannot come near the converted value.
    pub saturates: bool,
}

impl Pipeline<'_> {
    pub fn elements(&self, reference: &[u8], actual: &[u8]) -> impl Iterator<Item = Element> {
        let pairs = reference
            .chunks_exact(self.reference.size())
            .zip(actual.chunks_exact(self.storage.size()));
        pairs.map(|(reference, actual)| self.element(self.reference.read(reference), actual))
    }

    /// Counts the elements one by one.
    pub fn count(&self, reference: &[u8], actual: &[u8]) -> Counts {
        let mut counts = Counts::default();
        for element in self.elements(reference, actual) {
            counts.add(&element.counts());
        }
        counts
    }

    fn element(&self, reference: Number, actual: &[u8]) -> Element {
        let mut converted = reference;
        let mut dtype = self.reference;
        for op in self.ops {
            converted = op.apply(converted, dtype);
            dtype = op.result_type(dtype);
        }
        // Rounding to a float type is how models load. Truncating or wrapping to an integer type
        // destroys weights, so only a declared cast may do it.
        let loaded = if self.storage.is_float() {
            self.storage.cast(converted)
        } else {
            converted
        };
        Element {
            reference,
            converted,
            loaded,
            actual: self.storage.read(actual),
            saturates: self
                .storage
                .float8()
                .is_some_and(|format| format.clamps((converted.float() as f32).into())),
        }
    }
}

impl Element {
    pub fn counts(&self) -> Counts {
        let stages = [self.reference, self.converted, self.loaded, self.actual];
        let is_finite = stages.iter().all(|number| number.float().is_finite());
        let error = |number: Number| {
            if is_finite {
                distance(number, self.actual)
            } else {
                0.0
            }
        };
        Counts {
            elements: 1,
            exact_reference_mismatches: (!identical(self.converted, self.actual)).into(),
            load_dtype_mismatches: (!identical(self.loaded, self.actual)).into(),
            nonfinite_elements: (!is_finite).into(),
            max_abs_error: error(self.converted),
            max_load_dtype_abs_error: error(self.loaded),
            zeroed_elements: (self.loaded.float() == 0.0 && self.converted.float() != 0.0).into(),
            saturated_elements: (is_finite && self.saturates).into(),
        }
    }
}

/// Equality in which the two zeros differ, and NaN differs from everything.
fn identical(left: Number, right: Number) -> bool {
    match (left, right) {
        (Number::Int(a), Number::Int(b)) => a == b,
        (Number::Float(a), Number::Float(b)) => a.to_bits() == b.to_bits() && !a.is_nan(),
        (Number::Int(int), Number::Float(float)) | (Number::Float(float), Number::Int(int)) => {
            (int as f64).to_bits() == float.to_bits() && float as i128 == int
        }
    }
}

fn distance(left: Number, right: Number) -> f64 {
    match (left, right) {
        (Number::Int(a), Number::Int(b)) => a.abs_diff(b) as f64,
        _ => (left.float() - right.float()).abs().min(f64::MAX),
    }
}
