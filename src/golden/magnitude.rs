//! How large a golden's values are, which says what counts as a small error.

use std::convert::Infallible;

/// A value is an outlier if it is this many times the mean magnitude of those that are not zero.
const OUTLIER: f64 = 16.0;

/// The magnitudes of finite values, summed up.
#[derive(Clone, Copy, Default)]
pub(super) struct Magnitude {
    sum: f64,
    largest: f64,
    count: usize,
    zeros: usize,
}

/// What is handed each run of the values.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&[f64]);

impl Magnitude {
    /// Of the values that `read` visits.
    pub fn of_all<E>(read: impl FnMut(Visit<'_>) -> Result<(), E>) -> Result<Self, E> {
        Self::up_to(f64::MAX, read)
    }

    /// Of the same values but the outliers, one of which would make all others seem small. It
    /// reads them again only if there are any.
    pub fn without_outliers<E>(
        self,
        read: impl FnMut(Visit<'_>) -> Result<(), E>,
    ) -> Result<Self, E> {
        match self.mean_of_nonzero().map(|mean| OUTLIER * mean) {
            Some(bound) if self.largest > bound => Self::up_to(bound, read),
            _ => Ok(self),
        }
    }

    fn up_to<E>(bound: f64, mut read: impl FnMut(Visit<'_>) -> Result<(), E>) -> Result<Self, E> {
        let mut total = Self::default();
        read(&mut |values| {
            let magnitudes = values.iter().map(|value| value.abs());
            for magnitude in magnitudes.filter(|magnitude| *magnitude <= bound) {
                total.sum += magnitude;
                total.largest = total.largest.max(magnitude);
                total.count += 1;
                total.zeros += usize::from(magnitude == 0.0);
            }
        })?;
        Ok(total)
    }

    pub fn mean(self) -> f64 {
        self.mean_over(self.count.max(1))
    }

    pub fn mean_of_nonzero(self) -> Option<f64> {
        (self.count > self.zeros).then(|| self.mean_over(self.count - self.zeros))
    }

    fn mean_over(self, count: usize) -> f64 {
        // The sum may have overflowed, and an infinite floor would excuse every error.
        self.sum.min(f64::MAX) / count as f64
    }
}

/// Reads values that are in memory.
pub(super) fn in_memory(values: &[f64]) -> impl FnMut(Visit<'_>) -> Result<(), Infallible> {
    move |visit| {
        visit(values);
        Ok(())
    }
}
