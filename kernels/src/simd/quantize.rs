//! The passes of dynamic quantisation.
//!
//! A row is scaled into an f32 buffer, which gives its peak, and is then rounded from there. To
//! keep memory busy, int8 rounding can wait and share its loop with the scaling of the next row.

use fearless_simd::prelude::*;

use super::block::{Block, each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch};
use super::memory::Stores;
use super::rows::Sum;
use crate::slices::{Floats, FloatsMut, typed};

/// Near this an f32 has no bits for a fraction, and its lowest byte is 0.
pub(crate) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// A one-byte number format.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    Integer,
    Float {
        mantissa_bits: u32,
        exponent_bias: i32,
    },
}

/// The largest magnitude so far. Compared as integers, a NaN beats every number.
#[derive(Clone, Copy)]
struct Peak<S: Isa>(S::u32s);

impl<S: Isa> Peak<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self(S::u32s::splat(simd, 0))
    }

    #[inline(always)]
    fn include(&mut self, values: [S::f32s; 4]) {
        for value in values {
            self.0 = self.0.max(value.bitcast::<S::u32s>() & 0x7fff_ffff);
        }
    }

    #[inline(always)]
    fn get(self) -> f32 {
        f32::from_bits(self.0.reduce_max())
    }
}

/// Where a buffered row goes, and the factor that brings it into the format's range.
pub(crate) struct Rounding<'a> {
    pub(crate) factor: f32,
    pub(crate) out: &'a mut [u8],
}

impl Rounding<'_> {
    /// Rounds `row` to nearest-even.
    pub(crate) fn run(mut self, level: Level, stores: Stores, code: Code, row: &[f32]) {
        dispatch!(level, |simd| {
            for_blocks!(simd, 0..row.len(), 4, |block| self
                .block(block, stores, code, row));
        });
    }

    #[inline(always)]
    fn block<S: Isa>(&mut self, block: Block<S, 4>, stores: Stores, code: Code, row: &[f32]) {
        let simd = block.simd;
        let values = block.load(row);
        let codes = each!([S::i32s::splat(simd, 0); 4], |i| encode(
            simd,
            code,
            values[i],
            self.factor
        ));
        block.store_bytes(simd.low_bytes(codes), self.out, stores);
    }
}

/// `row = (x + addend) * weight`.
pub(crate) struct Scaling<'a> {
    pub(crate) x: Floats<'a>,
    /// The addend, and where the sum goes.
    pub(crate) residual: Option<(Floats<'a>, FloatsMut<'a>)>,
    pub(crate) weight: Option<&'a [f32]>,
    /// The int8 rounding of what `row` holds beforehand.
    pub(crate) pending: Option<Rounding<'a>>,
}

impl Scaling<'_> {
    /// Returns the peak of `row` and, given a residual, the sum of squares before the weighting.
    pub(crate) fn run(self, level: Level, stores: Stores, row: &mut [f32]) -> (f32, f64) {
        typed!(Floats, self.x, |x| dispatch!(level, |simd| self
            .typed(simd, stores, x, row)))
    }

    #[inline(always)]
    fn typed<S: Isa, T: Element>(
        self,
        simd: S,
        stores: Stores,
        x: &[T],
        row: &mut [f32],
    ) -> (f32, f64) {
        // With one length for all rows, the loop checks no bounds.
        let len = x.len();
        let mut residual = self
            .residual
            .map(|(addend, sum)| (&addend.like(x)[..len], &mut sum.like(x)[..len]));
        let weight = self.weight.map(|weight| &weight[..len]);
        let mut pending = self.pending.map(|Rounding { factor, out }| Rounding {
            factor,
            out: &mut out[..len],
        });
        let row = &mut row[..len];
        let mut peak = Peak::new(simd);
        let mut squares = Sum::new(simd);
        for_blocks!(simd, 0..len, 4, |block| {
            if let Some(pending) = &mut pending {
                pending.block(block, stores, Code::Integer, row);
            }
            let mut values = block.read(x);
            if let Some((addend, sum)) = &mut residual {
                let addend = block.read(addend);
                values = each!(values, |i| values[i] + addend[i]);
                squares.add_products(block, values, values);
                block.store(values, sum, stores);
            }
            if let Some(weight) = weight {
                let weight = block.load(weight);
                values = each!(values, |i| values[i] * weight[i]);
            }
            peak.include(values);
            block.store(values, row, Stores::Cached);
        });
        (peak.get(), squares.total())
    }
}

/// `out = (x * factor + shift) * weight`. Returns the peak of `out`.
pub(crate) fn affine(
    level: Level,
    x: &[f32],
    factor: f32,
    [shift, weight]: [Option<&[f32]>; 2],
    out: &mut [f32],
) -> f32 {
    dispatch!(level, |simd| {
        let mut peak = Peak::new(simd);
        for_blocks!(simd, 0..x.len(), 4, |block| {
            let mut values = block.load(x);
            values = each!(values, |i| values[i] * factor);
            if let Some(shift) = shift {
                let shift = block.load(shift);
                values = each!(values, |i| values[i] + shift[i]);
            }
            if let Some(weight) = weight {
                let weight = block.load(weight);
                values = each!(values, |i| values[i] * weight[i]);
            }
            peak.include(values);
            block.store(values, out, Stores::Cached);
        });
        peak.get()
    })
}

/// Leaves each value's code in the lowest byte of its lane. `factor` keeps it in the format's range.
///
/// Adding a large power of two leaves no bits below the format's last place, so the addition does
/// the rounding, and the low bits of the sum count whole steps.
#[inline(always)]
fn encode<S: Isa>(simd: S, code: Code, values: S::f32s, factor: f32) -> S::i32s {
    match code {
        Code::Integer => values.mul_add(factor, simd.splat(ROUNDER)).bitcast(),
        Code::Float {
            mantissa_bits,
            exponent_bias,
        } => {
            let scaled = values * factor;
            let dropped_bits = 23 - mantissa_bits;
            let least_exponent = (128 - exponent_bias) << 23;
            let exponent = (scaled.bitcast::<S::i32s>() & 0x7f80_0000).max(least_exponent);
            let rounder = exponent + (dropped_bits << 23).cast_signed();
            let steps =
                (scaled.abs() + rounder.bitcast::<S::f32s>()).bitcast::<S::i32s>() - rounder;
            let sign = (scaled.bitcast::<S::i32s>() >> 24) & -128;
            (steps + ((exponent - least_exponent) >> dropped_bits)) | sign
        }
    }
}
