//! The fast paths: loops that the compiler vectorises. `values` defines what they must give.

use ascend_ops_dtype::narrow::Overflow;
use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::values::{Counts, Pipeline};
use crate::dtype::{DType, ValueOp};

/// Elements that are converted at a time.
pub(super) const BATCH: usize = 1024;

/// Counts a tile in one pass, if it is a faithful copy or a faithful cast from f32 to bf16.
pub(super) fn count_if_right(
    pipeline: &Pipeline,
    reference: &[u8],
    actual: &[u8],
) -> Option<Counts> {
    let elements = (actual.len() / pipeline.storage.size()) as u64;
    let exact = Counts {
        elements,
        ..Counts::default()
    };
    match (pipeline.reference, pipeline.ops, pipeline.storage) {
        (from, [], to) if from == to => {
            dispatch!(Level::new(), _ => identical_and_finite(to, reference, actual))
                .then_some(exact)
        }
        (DType::F32, [] | [ValueOp::Cast(DType::BF16)], DType::BF16) => {
            let rounding = dispatch!(Level::new(), _ => rounded_to_bf16(reference, actual))?;
            Some(if pipeline.ops.is_empty() {
                Counts {
                    elements,
                    ..rounding
                }
            } else {
                exact
            })
        }
        _ => None,
    }
}

/// What rounding changed, if every value is finite and rightly rounded.
#[inline(always)]
fn rounded_to_bf16(reference: &[u8], actual: &[u8]) -> Option<Counts> {
    let mut wrong = 0;
    let mut changed = 0u32;
    let mut largest = 0;
    let mut error = 0;
    let mut zeroed = 0u32;
    for (wide, narrow) in reference.as_chunks().0.iter().zip(actual.as_chunks().0) {
        let wide = f32::from_le_bytes(*wide);
        let narrow = f32::from_bits(u32::from(u16::from_le_bytes(*narrow)) << 16);
        wrong |= round_to_bf16(wide).to_bits() ^ narrow.to_bits();
        changed += u32::from(wide.to_bits() != narrow.to_bits());
        zeroed += u32::from(is_zeroed(wide, narrow));
        largest = largest.max(narrow.abs().to_bits());
        // A value and its rounding are so close that f32 subtracts them exactly.
        error = error.max((wide - narrow).abs().to_bits());
    }
    (wrong == 0 && f32::from_bits(largest).is_finite()).then(|| Counts {
        exact_reference_mismatches: changed.into(),
        max_abs_error: f32::from_bits(error).into(),
        zeroed_elements: zeroed.into(),
        ..Counts::default()
    })
}

#[inline(always)]
fn is_zeroed(value: f32, rounded: f32) -> bool {
    (rounded.abs().to_bits() == 0) & (value.abs().to_bits() != 0)
}

/// Whether both sides have the same bytes, and none is NaN or infinite.
#[inline(always)]
fn identical_and_finite(dtype: DType, reference: &[u8], actual: &[u8]) -> bool {
    // Under the mask, the bits of a value that is not finite equal the pattern.
    macro_rules! scan {
        ($bits:ty, $mask:expr, $pattern:expr) => {{
            let mut differing = 0;
            let mut nearest = <$bits>::MAX;
            for (a, b) in reference.as_chunks().0.iter().zip(actual.as_chunks().0) {
                let a = <$bits>::from_le_bytes(*a);
                let b = <$bits>::from_le_bytes(*b);
                differing |= a ^ b;
                nearest = nearest.min(a & $mask ^ $pattern);
            }
            differing == 0 && nearest != 0
        }};
    }
    match dtype {
        DType::F8E4M3 => scan!(u8, 0x7f, 0x7f),
        DType::F8E5M2 => scan!(u8, 0x7c, 0x7c),
        DType::F8E4M3Fnuz | DType::F8E5M2Fnuz => scan!(u8, 0xff, 0x80),
        DType::F8E8M0 => scan!(u8, 0xff, 0xff),
        DType::F16 => scan!(u16, 0x7c00, 0x7c00),
        DType::BF16 => scan!(u16, 0x7f80, 0x7f80),
        DType::F32 => scan!(u32, 0xff << 23, 0xff << 23),
        DType::F64 => scan!(u64, 0x7ff << 52, 0x7ff << 52),
        _ => reference == actual,
    }
}

/// Room for one batch of each stage.
pub(super) struct Buffers {
    expected: [f32; BATCH],
    loaded: [f32; BATCH],
    actual: [f32; BATCH],
    halves: [u16; BATCH],
}

impl Default for Buffers {
    fn default() -> Self {
        Self {
            expected: [0.0; BATCH],
            loaded: [0.0; BATCH],
            actual: [0.0; BATCH],
            halves: [0; BATCH],
        }
    }
}

impl Buffers {
    /// Counts a batch in f32. Gives up on wider types, and on values that are not finite.
    pub fn count(
        &mut self,
        pipeline: &Pipeline,
        reference: &[u8],
        actual: &[u8],
    ) -> Option<Counts> {
        let fits = |dtype: DType| dtype.is_float() && dtype != DType::F64;
        let mut types = pipeline
            .ops
            .iter()
            .map(|op| op.result_type(pipeline.reference));
        if !(fits(pipeline.reference) && fits(pipeline.storage) && types.all(fits)) {
            return None;
        }
        dispatch!(Level::new(), _ => self.count_inline(pipeline, reference, actual))
    }

    #[inline(always)]
    fn count_inline(
        &mut self,
        pipeline: &Pipeline,
        reference: &[u8],
        stored: &[u8],
    ) -> Option<Counts> {
        let length = stored.len() / pipeline.storage.size();
        let expected = &mut self.expected[..length];
        let actual = &mut self.actual[..length];
        let halves = &mut self.halves[..length];
        decode(pipeline.reference, reference, expected, halves);
        decode(pipeline.storage, stored, actual, halves);
        let mut dtype = pipeline.reference;
        for &op in pipeline.ops {
            // A cast that saturates would hide an infinity.
            if op.result_type(dtype) == DType::F8E4M3 {
                count_differing(expected, actual)?;
            }
            match op {
                ValueOp::Scale(factor) => map(
                    expected,
                    #[inline(always)]
                    |value| value * factor as f32,
                ),
                ValueOp::Shift(term) => map(
                    expected,
                    #[inline(always)]
                    |value| value + term as f32,
                ),
                ValueOp::Cast(_) => {}
            }
            dtype = op.result_type(dtype);
            round(dtype, expected, halves);
        }
        let mut counts = Counts {
            elements: length as u64,
            ..Counts::default()
        };
        counts.exact_reference_mismatches = count_differing(expected, actual)?;
        if counts.exact_reference_mismatches > 0 {
            counts.max_abs_error = max_distance(expected, actual);
            let loaded = &mut self.loaded[..length];
            loaded.copy_from_slice(expected);
            round(pipeline.storage, loaded, halves);
            counts.load_dtype_mismatches = count_differing(loaded, actual)?;
            let mut zeroed = 0u32;
            for (&value, &rounded) in expected.iter().zip(&*loaded) {
                zeroed += u32::from(is_zeroed(value, rounded));
            }
            counts.zeroed_elements = zeroed.into();
            if let Some(format) = pipeline.storage.float8() {
                let saturated = expected
                    .iter()
                    .filter(|&&value| format.clamps(value.into()));
                counts.saturated_elements = saturated.count() as u64;
            }
            if counts.load_dtype_mismatches > 0 {
                counts.max_load_dtype_abs_error = max_distance(loaded, actual);
            }
        }
        Some(counts)
    }
}

#[inline(always)]
fn map(values: &mut [f32], convert: impl Fn(f32) -> f32) {
    for value in values {
        *value = convert(*value);
    }
}

#[inline(always)]
fn decode(dtype: DType, bytes: &[u8], values: &mut [f32], halves: &mut [u16]) {
    if let Some(format) = dtype.float8() {
        for (value, &bits) in values.iter_mut().zip(bytes) {
            *value = format.decode(bits);
        }
    } else if dtype == DType::F16 {
        for (half, bits) in halves.iter_mut().zip(bytes.as_chunks().0) {
            *half = u16::from_le_bytes(*bits);
        }
        halves
            .reinterpret_cast::<f16>()
            .convert_to_f32_slice(values);
    } else if dtype == DType::BF16 {
        for (value, bits) in values.iter_mut().zip(bytes.as_chunks().0) {
            *value = f32::from_bits(u32::from(u16::from_le_bytes(*bits)) << 16);
        }
    } else {
        for (value, bits) in values.iter_mut().zip(bytes.as_chunks().0) {
            *value = f32::from_le_bytes(*bits);
        }
    }
}

#[inline(always)]
fn round(dtype: DType, values: &mut [f32], halves: &mut [u16]) {
    if let Some(format) = dtype.float8() {
        map(
            values,
            #[inline(always)]
            |value| format.round(value.into(), Overflow::AsTorch) as f32,
        );
    } else if dtype == DType::F16 {
        let halves = halves.reinterpret_cast_mut::<f16>();
        halves.convert_from_f32_slice(values);
        halves.convert_to_f32_slice(values);
    } else if dtype == DType::BF16 {
        map(values, round_to_bf16);
    }
}

#[inline(always)]
fn round_to_bf16(value: f32) -> f32 {
    let bits = value.to_bits();
    let rounded = f32::from_bits(bits.wrapping_add(0x7fff + (bits >> 16 & 1)) & 0xffff_0000);
    if value.is_nan() { value } else { rounded }
}

/// The number of pairs whose bits differ, if all values are finite.
#[inline(always)]
fn count_differing(left: &[f32], right: &[f32]) -> Option<u64> {
    let mut differing = 0u32;
    let mut largest = 0;
    for (a, b) in left.iter().zip(right) {
        differing += u32::from(a.to_bits() != b.to_bits());
        largest = largest.max(a.abs().to_bits()).max(b.abs().to_bits());
    }
    f32::from_bits(largest)
        .is_finite()
        .then_some(differing.into())
}

/// Distances are not negative, so their bits order as they do, and integer maxima vectorise.
#[inline(always)]
fn max_distance(left: &[f32], right: &[f32]) -> f64 {
    let mut largest = 0;
    for (&a, &b) in left.iter().zip(right) {
        largest = largest.max((f64::from(a) - f64::from(b)).abs().to_bits());
    }
    f64::from_bits(largest)
}
