//! Elements as exact numbers: an `f64` cannot hold every `i64` or `u64`.

use crate::op::{Input, Mutated, Number, Output, Strided};
use crate::tensor::CollectFallibly;

impl Input<'_> {
    /// The element at a row-major `index`.
    pub(super) fn number(&self, index: usize) -> Number {
        Number::load(self.dtype, self.bytes, index)
    }
}

impl Strided<'_> {
    /// Every element, in row-major order.
    pub(in crate::reference) fn to_f64(self) -> Vec<f64> {
        self.layout
            .relative_offsets()
            .map(|offset| self.dtype.decode(self.bytes, offset))
            .collect_or_unwind()
    }
}

impl Output<'_> {
    /// Stores the element at a row-major `index`. A float is rounded once, and an integer wraps.
    pub(super) fn set_number(&mut self, index: usize, value: Number) {
        value.store(self.dtype, self.bytes, index);
    }
}

impl Mutated<'_> {
    /// Replaces each element by what `value` makes of its row-major index and of it, in that order.
    pub(in crate::reference) fn update_each(self, mut value: impl FnMut(usize, Number) -> Number) {
        for (index, offset) in self.layout.relative_offsets().enumerate() {
            let old = Number::load(self.dtype, self.bytes, offset);
            value(index, old).store(self.dtype, self.bytes, offset);
        }
    }

    /// Every element, in row-major order.
    pub(in crate::reference) fn to_f64(&self) -> Vec<f64> {
        self.as_read().to_f64()
    }
}
