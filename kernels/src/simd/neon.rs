//! NEON, with and without the dot-product extension.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use fearless_simd::prelude::*;
use fearless_simd::{Neon, f32x4, i32x4, kernel, u16x8};

use super::isa::{Int8Dot, Isa};

kernel!(
    #[inline(always)]
    fn load_four(_simd: Neon, bits: &[u16]) -> uint16x4_t {
        vcreate_u16(bytemuck::pod_read_unaligned(bytemuck::cast_slice(bits)))
    }
);

impl Isa for Neon {
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn load_f16(self, bits: &[u16]) -> f32x4<Self> {
        let values: float32x4_t;
        // SAFETY: FCVTL is part of NEON and touches only the named registers. Its intrinsic asks
        // for the fp16 extension, which the instruction does not need.
        unsafe {
            asm!(
                "fcvtl {0:v}.4s, {1:v}.4h",
                lateout(vreg) values,
                in(vreg) load_four(self, bits),
                options(pure, nomem, nostack),
            );
        }
        values.simd_into(self)
    }

    #[inline(always)]
    fn load_bf16(self, bits: &[u16]) -> f32x4<Self> {
        kernel!(
            #[inline(always)]
            fn widen(simd: Neon, bits: uint16x4_t) -> f32x4<Neon> {
                vreinterpretq_f32_u32(vshll_n_u16::<16>(bits)).simd_into(simd)
            }
        );
        widen(self, load_four(self, bits))
    }

    #[inline(always)]
    fn narrow_f16(self, values: [f32x4<Self>; 2]) -> u16x8<Self> {
        let bits: uint16x8_t;
        // SAFETY: every aarch64 processor has these conversions, which touch only the named registers.
        unsafe {
            asm!(
                "fcvtn {0:v}.4h, {1:v}.4s",
                "fcvtn2 {0:v}.8h, {2:v}.4s",
                out(vreg) bits,
                in(vreg) float32x4_t::from(values[0]),
                in(vreg) float32x4_t::from(values[1]),
                options(pure, nomem, nostack),
            );
        }
        bits.simd_into(self)
    }
}

impl Int8Dot for Neon {
    type Simd = Self;
    const GROUP: usize = 4;
    const UNSIGNED_LEFT: bool = false;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(always)]
    fn dot(self, sums: i32x4<Self>, left: i32x4<Self>, right: i32x4<Self>) -> i32x4<Self> {
        kernel!(
            #[inline(always)]
            fn fours(simd: Neon, left: int32x4_t, right: int32x4_t) -> i32x4<Neon> {
                let left = vreinterpretq_s8_s32(left);
                let right = vreinterpretq_s8_s32(right);
                let low = vpaddlq_s16(vmull_s8(vget_low_s8(left), vget_low_s8(right)));
                let high = vpaddlq_s16(vmull_high_s8(left, right));
                vpaddq_s32(low, high).simd_into(simd)
            }
        );
        sums + fours(self, left.into(), right.into())
    }
}

/// Proof that the processor has `SDOT`.
#[derive(Clone, Copy, Debug)]
pub(super) struct DotProduct(Neon);

impl DotProduct {
    pub(super) fn detect(neon: Neon) -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(neon))
    }
}

impl Int8Dot for DotProduct {
    type Simd = Neon;
    const GROUP: usize = 4;
    const UNSIGNED_LEFT: bool = false;

    #[inline(always)]
    fn simd(self) -> Neon {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: i32x4<Neon>, left: i32x4<Neon>, right: i32x4<Neon>) -> i32x4<Neon> {
        let mut sums = int32x4_t::from(sums);
        // SAFETY: `self` proves that the instruction exists, and it touches only the named
        // registers. Its intrinsic is not stable.
        unsafe {
            asm!(
                ".arch_extension dotprod",
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sums,
                in(vreg) int32x4_t::from(left),
                in(vreg) int32x4_t::from(right),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums.simd_into(self.0)
    }
}
