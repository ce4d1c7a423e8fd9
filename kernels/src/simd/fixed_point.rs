//! Floats as 16-bit multiples of one power of two, and what is left of them.
//!
//! The split is exact, except that a value below 2⁻¹⁴⁰ of the greatest can underflow.

use std::iter;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::block::padded;
use super::isa::Isa;

/// One for each bit of a mask.
pub(super) const MOST_VALUES: usize = u64::BITS as usize;

const LANES: usize = 8;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// The greatest value is less than 2¹⁵ units and, unless it is tiny, at least 2¹⁴.
const UNIT_SHIFT: u32 = 14;

/// Some values, each as `(whole + remainder) * unit`.
///
/// A bf16 value has a remainder only if it is less than a 128th of the greatest, and an f16 value
/// if less than a 16th. Where most would have one, as in f32, there are no whole parts.
pub(super) struct FixedPoint {
    pub(super) unit: f32,
    pub(super) whole_sum: i32,
    whole: [i16; MOST_VALUES],
    pairs: usize,
    remainders: [f32; MOST_VALUES],
    has_remainder: u64,
}

impl FixedPoint {
    pub(super) const ZEROS: Self = Self {
        unit: 0.0,
        whole_sum: 0,
        whole: [0; MOST_VALUES],
        pairs: 0,
        remainders: [0.0; MOST_VALUES],
        has_remainder: 0,
    };

    /// Takes from 1 to [`MOST_VALUES`].
    #[inline(always)]
    pub(super) fn assign<S: Isa>(&mut self, simd: S, values: &[f32]) {
        let len = values.len();
        let unit = unit_of(simd, values);
        self.unit = unit.unwrap_or(1.0);
        let per_unit = self.unit.recip();
        let paired = &values[..len - len % 2];
        let mut unsplit = paired.len()..len;
        if unit.is_none() || !self.split(simd, paired, per_unit) {
            self.whole_sum = 0;
            self.has_remainder = 0;
            unsplit = 0..len;
        }
        self.pairs = unsplit.start / 2;
        for index in unsplit {
            self.remainders[index] = values[index] * per_unit;
            self.has_remainder |= 1 << index;
        }
    }

    /// Returns whether that was worth it.
    #[inline(always)]
    fn split<S: Isa>(&mut self, simd: S, values: &[f32], per_unit: f32) -> bool {
        let mut sums = i32x8::splat(simd, 0);
        self.has_remainder = 0;
        for index in 0..values.len().div_ceil(LANES) {
            let at = index * LANES;
            let units = load(simd, values, index) * per_unit;
            let whole: i32x8<S> = units.to_int();
            let remainders = units - whole.to_float::<f32x8<S>>();
            let (low, high) = whole.split();
            low.saturating_narrow(high)
                .store_slice(&mut self.whole[at..][..LANES]);
            remainders.store_slice(&mut self.remainders[at..][..LANES]);
            self.has_remainder |= remainders.simd_ne(0.0).to_bitmask() << at;
            sums += whole;
        }
        self.whole_sum = sums.reduce_sum();
        self.has_remainder.count_ones() as usize <= values.len() / 2
    }

    /// The whole parts of the first values, two by two. Those of any others are 0.
    #[inline(always)]
    pub(super) fn whole_pairs(&self) -> &[[i16; 2]] {
        &self.whole.as_chunks().0[..self.pairs]
    }

    /// The remainders that may not be 0, each with the index of its value.
    #[inline(always)]
    pub(super) fn remainders(&self) -> impl Iterator<Item = (usize, f32)> {
        let mut left = self.has_remainder;
        iter::from_fn(move || {
            let index = left.trailing_zeros() as usize;
            left &= left.wrapping_sub(1);
            Some((index, *self.remainders.get(index)?))
        })
    }
}

/// A normal number, unless a value is not finite.
#[inline(always)]
fn unit_of<S: Isa>(simd: S, values: &[f32]) -> Option<f32> {
    let mut magnitudes = u32x8::splat(simd, 0);
    for index in 0..values.len().div_ceil(LANES) {
        magnitudes = magnitudes.max(load(simd, values, index).abs().bitcast::<u32x8<S>>());
    }
    let greatest = magnitudes.reduce_max();
    let exponent = (greatest >> FRACTION_BITS)
        .saturating_sub(UNIT_SHIFT)
        .max(1);
    (greatest < f32::INFINITY.to_bits()).then_some(f32::from_bits(exponent << FRACTION_BITS))
}

#[inline(always)]
fn load<S: Isa>(simd: S, values: &[f32], index: usize) -> f32x8<S> {
    match values.as_chunks::<LANES>().0.get(index) {
        Some(vector) => f32x8::from_slice(simd, vector),
        None => f32x8::from_slice(simd, &padded::<f32, LANES>(values, index * LANES)),
    }
}
