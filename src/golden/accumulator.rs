//! Judges elements one by one, and then the tensor as a whole.

use super::precision::{Precision, rounded};
use super::tolerance::Criterion;
use super::{Difference, Mismatch, Tolerance};
use crate::DType;
use crate::tensor::unravel_index;

/// How many of the worst elements are kept.
const WORST_KEPT: usize = 5;

pub(super) struct Accumulator {
    difference: Difference,
    shape: Vec<usize>,
    precision: Option<Precision>,
    limit: f64,
    error_sum: f64,
    /// How many elements are not the golden's nearest value, by whether they lie towards zero.
    towards_zero: usize,
    away_from_zero: usize,
    /// How many elements are zero where the golden's nearest value is not.
    zeroed: usize,
    /// The sum of the golden's magnitudes, and of those whose nearest value is zero.
    magnitude: f64,
    underflowed: f64,
}

impl Accumulator {
    pub fn new(tolerance: &Tolerance, shape: &[usize]) -> Self {
        Self {
            difference: Difference::new(tolerance.clone(), shape),
            shape: shape.into(),
            precision: Precision::of(tolerance.dtype),
            limit: tolerance.limit(),
            error_sum: 0.0,
            towards_zero: 0,
            away_from_zero: 0,
            zeroed: 0,
            magnitude: 0.0,
            underflowed: 0.0,
        }
    }

    /// Whether no value of the result has been seen but zeros, NaN and infinities.
    pub fn is_blank(&self) -> bool {
        self.difference.blank
    }

    /// Notes what some values of the result are.
    pub fn note_values(&mut self, actual: &[f64]) {
        let is_blank = |value: &f64| *value == 0.0 || !value.is_finite();
        self.difference.blank = self.difference.blank && actual.iter().all(is_blank);
    }

    pub fn add_equal(&mut self, count: usize) {
        self.difference.count += count;
    }

    pub fn add_unwritten(&mut self, count: usize) {
        self.difference.unwritten += count;
    }

    /// Adds an element whose bits differ, though as `f64` its values may not.
    pub fn add_unequal(&mut self, position: usize, expected: f64, actual: f64) {
        if expected == actual {
            self.difference.count += 1;
            self.record(position, expected, actual, f64::MIN_POSITIVE);
        } else {
            self.add(position, expected, actual, 0.0);
        }
    }

    #[inline]
    pub fn add(&mut self, position: usize, mut expected: f64, actual: f64, floor: f64) {
        self.difference.count += 1;
        if expected.is_finite() {
            self.magnitude += expected.abs();
        }
        if expected == actual {
            return;
        }
        let Tolerance {
            criterion, dtype, ..
        } = self.difference.tolerance;
        if !(expected.is_finite() && actual.is_finite()) {
            // An unrounded golden may overflow its type, and NaN is zero as an integer.
            if criterion != Criterion::Exact {
                expected = rounded(dtype, expected);
            }
            if expected == actual || (expected.is_nan() && actual.is_nan()) {
                return;
            }
            if expected.is_nan() || actual.is_nan() {
                self.difference.nan_disagreements += 1;
                return self.record(position, expected, actual, f64::INFINITY);
            }
            if expected.is_infinite() || actual.is_infinite() {
                self.difference.infinity_disagreements += 1;
                return self.record(position, expected, actual, f64::INFINITY);
            }
        }
        if self.is_rounded_subnormal(expected, actual) {
            if actual == 0.0 {
                self.underflowed += expected.abs();
            }
            return;
        }
        self.zeroed += usize::from(actual == 0.0 && rounded(dtype, expected) != 0.0);
        if let Criterion::LastPlace { .. }
        | Criterion::VendorLastPlace
        | Criterion::OneStep { .. } = criterion
        {
            let nearest = rounded(dtype, expected);
            if !self.is_near_tie(criterion, dtype, expected, actual) {
                self.towards_zero += usize::from(actual.abs() < nearest.abs());
                self.away_from_zero +=
                    usize::from(actual != nearest && actual.abs() >= nearest.abs());
            }
            // A golden far outside the dtype's range must not agree with the end of that range.
            let step = self
                .precision
                .map_or(1.0, |float| float.step(nearest.abs()));
            if matches!(criterion, Criterion::OneStep { .. }) && (expected - nearest).abs() <= step
            {
                expected = nearest;
            }
        }
        let error =
            (self.difference.tolerance).error(self.precision.as_ref(), expected, actual, floor);
        self.error_sum += error;
        self.difference.largest_error = self.difference.largest_error.max(error);
        self.difference.largest_distance = self
            .difference
            .largest_distance
            .max((actual - expected).abs());
        if error > 0.0 {
            self.record(position, expected, actual, error);
        }
    }

    /// Whether the vendor's standard would count as an error what is the nearest value there is.
    fn is_rounded_subnormal(&self, expected: f64, actual: f64) -> bool {
        let Tolerance {
            criterion, dtype, ..
        } = self.difference.tolerance;
        matches!(
            criterion,
            Criterion::Vendor { .. } | Criterion::VendorLastPlace
        ) && self
            .precision
            .is_some_and(|float| expected.abs() < float.least_normal)
            && rounded(dtype, expected) == actual
    }

    /// Whether `actual` is what a quantised golden gives when it is moved by an `f32`'s noise. One
    /// such value must not use up the allowance of a small tensor.
    fn is_near_tie(&self, criterion: Criterion, dtype: DType, expected: f64, actual: f64) -> bool {
        matches!(criterion, Criterion::OneStep { .. })
            && [1.0 - 1e-5, 1.0 + 1e-5]
                .iter()
                .any(|nudge| rounded(dtype, expected * nudge) == actual)
    }

    #[inline]
    fn record(&mut self, position: usize, expected: f64, actual: f64, error: f64) {
        let difference = &mut self.difference;
        let share = error / self.limit;
        difference.outside += usize::from(error > self.limit);
        difference.histogram.add(share);
        difference.map.add(position, share);
        if difference
            .worst
            .get(WORST_KEPT - 1)
            .is_none_or(|least| error > least.error)
        {
            let rank = difference
                .worst
                .partition_point(|worse| worse.error >= error);
            let index = unravel_index(position, &self.shape);
            difference.worst.insert(
                rank,
                Mismatch {
                    index,
                    expected,
                    actual,
                    error,
                    integral: self.precision.is_none() && !difference.tolerance.dtype.is_complex(),
                },
            );
            difference.worst.truncate(WORST_KEPT);
        }
    }

    pub fn finish(mut self) -> Difference {
        let difference = &mut self.difference;
        let finite =
            difference.count - difference.nan_disagreements - difference.infinity_disagreements;
        difference.mean_error = self.error_sum / finite.max(1) as f64;
        self.difference.failures = self.failures();
        self.difference
    }

    fn failures(&self) -> Vec<String> {
        let Difference {
            tolerance,
            count,
            outside,
            mean_error,
            ..
        } = &self.difference;
        let mut failures = Vec::new();
        if let Some(place) = self.difference.map.outside() {
            failures.push(format!(
                "{outside} of {count} outside the tolerance ({tolerance}), in {place}"
            ));
        }
        let disagreements = [
            (self.difference.nan_disagreements, "NaN"),
            (self.difference.infinity_disagreements, "infinity"),
        ];
        for (disagreeing, what) in disagreements.into_iter().filter(|(count, _)| *count > 0) {
            failures.push(format!("{disagreeing} disagree on {what}"));
        }
        if let Some(limit) = tolerance.mean_limit().filter(|limit| mean_error > limit) {
            failures.push(format!(
                "the mean error {mean_error:.2e} is above {limit:.2e}"
            ));
        }
        let towards = self.towards_zero;
        let away = self.away_from_zero;
        let all = *count as f64;
        match tolerance.criterion {
            Criterion::OneStep { share } if (towards + away) as f64 > share * all => {
                let differing = towards + away;
                let allowed = (share * 100.0) as f32;
                failures.push(format!(
                    "{differing} of {count} differ, which is more than {allowed}%"
                ));
            }
            // Truncation stays within one unit, but leans one way far more than chance would.
            Criterion::LastPlace { .. } | Criterion::VendorLastPlace
                if *outside == 0
                    && towards.abs_diff(away) as f64 > 0.05 * all + 4.0 * all.sqrt() =>
            {
                failures.push(format!("the rounding is biased: {towards} of {count} lie a unit towards zero, and {away} away from it"));
            }
            _ => {}
        }
        if self.underflowed > self.magnitude / 2.0 {
            failures.push(format!(
                "most of the golden underflows to zero in {}",
                tolerance.dtype
            ));
        }
        // However wide the bounds are set, they must not let a result pass that was never written.
        if failures.is_empty() && self.difference.blank && self.zeroed > 0 {
            failures.push(format!(
                "it holds only zeros, where the golden has {} other values",
                self.zeroed
            ));
        }
        failures
    }
}
