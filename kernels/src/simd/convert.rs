//! Conversion of packed elements from any dtype to any other.
//!
//! Here an int4 has a byte to itself. Few pairs have a loop of their own: the rest go through a
//! wider dtype that loses nothing.

use ascend_ops_dtype::{DType, Number};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use half::{bf16, f16};

use super::block::{each, for_blocks};
use super::isa::{Element, Isa};
use super::level::{Level, dispatch, vectorized};
use super::memory::Stores;
use super::rows::widen;
use crate::slices::{Floats, FloatsMut};

/// The elements that go through a third dtype at a time.
const STEP: usize = 512;

/// How many elements ahead a conversion asks for its output, which is seldom in a cache.
const WRITE_AHEAD: usize = 1024;

/// Fills `out`, of dtype `to`, from as many `values` of dtype `from`. Both are aligned.
pub(crate) fn convert(level: Level, from: DType, values: &[u8], to: DType, out: &mut [u8]) {
    use DType::*;
    macro_rules! each_value {
        ($function:expr) => {
            apply(level, values, out, $function)
        };
    }
    match (from, to) {
        _ if values.is_empty() => {}
        _ if from == to => out.copy_from_slice(values),
        (Complex64, Complex128) => convert(level, F32, values, F64, out),
        (Complex128, Complex64) => convert(level, F64, values, F32, out),
        (Complex64, Bool) => each_value!(|x: [f32; 2]| u8::from(x != [0.0; 2])),
        (Complex128, Bool) => each_value!(|x: [f64; 2]| u8::from(x != [0.0; 2])),
        (Int4 | F8E4M3 | F8E5M2 | Complex64 | Complex128, _)
        | (_, Int4 | F8E4M3 | F8E5M2 | Complex64 | Complex128) => one_by_one(from, values, to, out),

        (F16, F32) => widen(
            level,
            Floats::F16(cast_slice(values)),
            None,
            cast_slice_mut(out),
        ),
        (BF16, F32) => widen(
            level,
            Floats::BF16(cast_slice(values)),
            None,
            cast_slice_mut(out),
        ),
        (F32, F16) => narrow::<f16>(level, cast_slice(values), cast_slice_mut(out)),
        (F32, BF16) => narrow::<bf16>(level, cast_slice(values), cast_slice_mut(out)),
        (F64, F16 | BF16) => through(level, [from, F32, to], values, out, |values, out| {
            apply(level, values, out, round_to_odd);
        }),

        (Bool, I64) => each_value!(|x: u8| i64::from(x != 0)),
        (U8, I64) => each_value!(|x: u8| i64::from(x)),
        (I8, I64) => each_value!(|x: i8| i64::from(x)),
        (U16, I64) => each_value!(|x: u16| i64::from(x)),
        (I16, I64) => each_value!(|x: i16| i64::from(x)),
        (U32, I64) => each_value!(|x: u32| i64::from(x)),
        (I32, I64) => each_value!(|x: i32| i64::from(x)),
        (I64 | U64, Bool) => each_value!(|x: i64| u8::from(x != 0)),
        (I64 | U64, U8 | I8) => each_value!(|x: i64| x as u8),
        (I64 | U64, U16 | I16) => each_value!(|x: i64| x as u16),
        (I64 | U64, U32 | I32) => each_value!(|x: i64| x as u32),
        (I64 | U64, U64 | I64) => out.copy_from_slice(values),

        (Bool, F32) => each_value!(|x: u8| f32::from(x != 0)),
        (I8, F32) => each_value!(|x: i8| f32::from(x)),
        (I8, BF16) => each_value!(|x: i8| (f32::from(x).to_bits() >> 16) as u16),
        (I64, F32) => each_value!(|x: i64| x as f32),
        (U64, F32) => each_value!(|x: u64| x as f32),
        (F64, F32) => each_value!(|x: f64| x as f32),
        (I64, F64) => each_value!(|x: i64| x as f64),
        (U64, F64) => each_value!(|x: u64| x as f64),
        (F32, F64) => each_value!(|x: f32| f64::from(x)),
        (F32, Bool) => each_value!(|x: f32| u8::from(x != 0.0)),
        (F64, Bool) => each_value!(|x: f64| u8::from(x != 0.0)),
        (F64, I64 | U64) => each_value!(truncate),

        _ => {
            let middle = match (from, to) {
                (F16 | BF16, _) | (Bool | U8 | I8 | U16 | I16, F16 | BF16) => F32,
                (F32 | I64 | U64, _) => F64,
                _ => I64,
            };
            through(level, [from, middle, to], values, out, |values, out| {
                convert(level, from, values, middle, out);
            });
        }
    }
}

#[inline(never)]
fn apply<A: Pod, B: Pod>(level: Level, values: &[u8], out: &mut [u8], function: impl Fn(A) -> B) {
    let (values, out): (&[A], &mut [B]) = (cast_slice(values), cast_slice_mut(out));
    vectorized(
        level,
        #[inline(always)]
        || {
            for (out, &value) in out.iter_mut().zip(values) {
                *out = function(value);
            }
        },
    );
}

#[inline(never)]
fn through(
    level: Level,
    [from, middle, to]: [DType; 3],
    values: &[u8],
    out: &mut [u8],
    first_step: impl Fn(&[u8], &mut [u8]),
) {
    let mut buffer = [0_u64; STEP];
    let outs = out.chunks_mut(to.bytes_for(STEP));
    for (values, out) in values.chunks(from.bytes_for(STEP)).zip(outs) {
        let bytes = middle.bytes_for(from.count_in(values.len()));
        let buffer = &mut cast_slice_mut(&mut buffer)[..bytes];
        first_step(values, buffer);
        convert(level, middle, buffer, to, out);
    }
}

fn one_by_one(from: DType, values: &[u8], to: DType, out: &mut [u8]) {
    let outs = out.chunks_exact_mut(to.bytes_for(1));
    for (value, out) in values.chunks_exact(from.bytes_for(1)).zip(outs) {
        Number::load(from, value, 0).store(to, out, 0);
    }
}

/// Rounds `values` into as many of `out`.
pub(crate) fn narrow_into(level: Level, values: &[f32], out: FloatsMut) {
    match out {
        FloatsMut::F16(out) => narrow(level, values, out),
        FloatsMut::BF16(out) => narrow(level, values, out),
        FloatsMut::F32(out) => out.copy_from_slice(values),
    }
}

fn narrow<T: Element>(level: Level, values: &[f32], out: &mut [T]) {
    dispatch!(level, |simd| {
        let out = &mut out[..values.len()];
        for_blocks!(simd, 0..values.len(), 2, |block| {
            let values = block.load(values);
            block.prefetch(out, WRITE_AHEAD);
            // A store takes only quiet NaNs.
            let nan = simd.splat(f32::NAN);
            let values = each!(values, |i| values[i]
                .simd_eq(values[i])
                .select(values[i], nan));
            block.store(values, out, Stores::Cached);
        });
    });
}

/// Of the two neighbours of an inexact value, the odd one. Rounding that to fewer bits gives what
/// rounding `value` would.
#[inline(always)]
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let too_large = f64::from(nearest).abs() > value.abs();
    let towards_zero = nearest.to_bits().wrapping_sub(too_large.into());
    f32::from_bits(towards_zero | u32::from(f64::from(nearest) != value))
}

/// As [`Number::store`] converts.
#[inline(always)]
fn truncate(value: f64) -> i64 {
    if value.abs() < i64::MAX as f64 {
        value as i64
    } else {
        value as i128 as i64
    }
}
