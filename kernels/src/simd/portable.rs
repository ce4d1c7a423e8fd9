//! The scalar level, for any processor.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, f32x4, i32x4, u16x8};
use half::f16;

use super::isa::{Int8Dot, Isa};

// The f16 conversions are long, and copies of them in every loop would only slow the build.
impl Isa for Fallback {
    const MANY_REGISTERS: bool = false;
    const TUNED: bool = false;

    #[inline(never)]
    fn load_f16(self, bits: &[u16]) -> f32x4<Self> {
        f32x4::from_fn(self, |lane| f16::from_bits(bits[lane]).to_f32())
    }

    #[inline(always)]
    fn load_bf16(self, bits: &[u16]) -> f32x4<Self> {
        f32x4::from_fn(self, |lane| f32::from_bits(u32::from(bits[lane]) << 16))
    }

    #[inline(never)]
    fn narrow_f16(self, values: [f32x4<Self>; 2]) -> u16x8<Self> {
        u16x8::from_fn(self, |lane| {
            f16::from_f32(values[lane / 4][lane % 4]).to_bits()
        })
    }

    #[inline(never)]
    fn narrow_bf16(self, values: [f32x4<Self>; 2]) -> u16x8<Self> {
        u16x8::from_fn(self, |lane| {
            half::bf16::from_f32(values[lane / 4][lane % 4]).to_bits()
        })
    }
}

/// Unsigned times signed bytes, as in AVX-512 VNNI, so that any machine tests that data path.
impl Int8Dot for Fallback {
    type Simd = Self;
    const GROUP: usize = 4;
    const UNSIGNED_LEFT: bool = true;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(never)]
    fn dot(self, sums: i32x4<Self>, left: i32x4<Self>, right: i32x4<Self>) -> i32x4<Self> {
        i32x4::from_fn(self, |lane| {
            let pairs = left[lane]
                .to_ne_bytes()
                .into_iter()
                .zip(right[lane].to_ne_bytes());
            sums[lane].wrapping_add(
                pairs
                    .map(|(a, b)| i32::from(a) * i32::from(b.cast_signed()))
                    .sum(),
            )
        })
    }
}
