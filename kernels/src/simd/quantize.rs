//! Rounding a row to int8 or fp8 codes.

use fearless_simd::prelude::*;

use super::block::{copy_prefix, for_blocks};
use super::isa::{Isa, MAX_LANES, prefetch};
use super::level::{Level, dispatch};

/// A one-byte number format.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    Integer,
    Float {
        mantissa_bits: u32,
        exponent_bias: i32,
    },
}

/// Rounds `values * factor`, which must lie in the format's range, to nearest-even.
///
/// `consumed` are the rows of input behind `values`; the rows after them are prefetched.
pub(crate) fn quantize(
    level: Level,
    code: Code,
    values: &[f32],
    factor: f32,
    out: &mut [u8],
    consumed: [&[u8]; 2],
) {
    match code {
        Code::Integer => dispatch!(level, |simd| run(
            simd,
            Code::Integer,
            values,
            factor,
            out,
            consumed
        )),
        Code::Float {
            mantissa_bits,
            exponent_bias,
        } => dispatch!(level, |simd| {
            run(
                simd,
                Code::Float {
                    mantissa_bits,
                    exponent_bias,
                },
                values,
                factor,
                out,
                consumed,
            )
        }),
    }
}

#[inline(always)]
fn run<S: Isa>(
    simd: S,
    code: Code,
    values: &[f32],
    factor: f32,
    out: &mut [u8],
    consumed: [&[u8]; 2],
) {
    let (width, out) = (4 * S::LANES, &mut out[..values.len()]);
    let element_size = consumed[0].len() / values.len().max(1);
    for_blocks!(values.len(), width, |block| {
        for row in consumed {
            for line in 0..width.div_ceil(32) {
                prefetch(row, row.len() + (block.at + 32 * line) * element_size);
            }
        }
        let mut codes = [S::i32s::splat(simd, 0); 4];
        for (i, codes) in codes.iter_mut().enumerate() {
            *codes = encode(simd, code, block.load(simd, values, i), factor);
        }
        let halves = [
            codes[0].saturating_narrow(codes[1]),
            codes[2].saturating_narrow(codes[3]),
        ];
        let bytes: S::u8s = halves[0].saturating_narrow(halves[1]).bitcast();
        if block.whole {
            bytes.store_slice(&mut out[block.at..block.at + width]);
        } else {
            let mut buffer = [0; 4 * MAX_LANES];
            bytes.store_slice(&mut buffer[..width]);
            copy_prefix(&buffer, &mut out[block.at..]);
        }
    });
}

/// Each lane's byte, sign-extended.
///
/// Adding a large power of two leaves no bits below the format's last place, so the addition does
/// the rounding, and the low bits of the sum count whole steps.
#[inline(always)]
fn encode<S: Isa>(simd: S, code: Code, values: S::f32s, factor: f32) -> S::i32s {
    match code {
        Code::Integer => {
            let rounder = simd.splat(1.5 * (1 << 23) as f32);
            values.mul_add(factor, rounder).bitcast::<S::i32s>() - rounder.bitcast::<S::i32s>()
        }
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
