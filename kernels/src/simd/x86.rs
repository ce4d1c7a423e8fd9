//! AVX2 and AVX-512.

use std::arch::asm;
use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{
    Avx2, Avx512, f32x8, f32x16, i8x16, i32x8, i32x16, kernel, u8x32, u8x64, u16x8, u16x16, u16x32,
};

use super::block::each;
use super::isa::{Int8Dot, Isa, round_bf16};
use super::memory::Stores;
use super::tile::MultiplyAdd;

#[inline(always)]
fn can_stream<const BYTES: usize>(to: &[u8], stores: Stores) -> bool {
    stores == Stores::Streaming && to.len() == BYTES && to.as_ptr().addr().is_multiple_of(BYTES)
}

/// Moves bf16 values to the high halves of f32 lanes, and takes zeros from behind them.
const TO_HIGH_HALVES: [u8; 64] = each!([0; 64], |byte| match byte % 4 {
    0 | 1 => 63,
    _ => (byte / 4 * 2 + byte % 2) as u8,
});

/// Swaps the halves of each 32-bit lane.
const SWAP_HALVES: [u8; 64] = each!([0; 64], |byte| byte as u8 ^ 2);

/// The low halves of all 32-bit lanes, and then their high halves.
const DEINTERLEAVE: [u8; 64] = each!([0; 64], |byte| {
    (byte % 32 / 2 * 4 + byte / 32 * 2 + byte % 2) as u8
});

/// The low byte of each 32-bit lane, in every quarter of the vector.
const LOW_BYTES: [u8; 64] = each!([0; 64], |byte| (byte % 16 * 4) as u8);

// The compiler turns the intrinsics for these two into slower shuffles.
kernel!(
    #[inline(always)]
    fn permute(simd: Avx512, from: u8x64<Avx512>, sources: &[u8; 64]) -> u8x64<Avx512> {
        let bytes: __m512i;
        // SAFETY: `simd` proves VBMI, and only the named registers are touched.
        unsafe {
            asm!(
                "vpermb {0}, {1}, {2}",
                lateout(zmm_reg) bytes,
                in(zmm_reg) __m512i::from(u8x64::from_slice(simd, sources)),
                in(zmm_reg) __m512i::from(from),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        bytes.simd_into(simd)
    }
);

kernel!(
    /// `into`, with the bytes in `mask` taken from the permutation of `from`.
    #[inline(always)]
    fn permute_into(
        simd: Avx512,
        into: u8x64<Avx512>,
        mask: u64,
        from: u8x64<Avx512>,
        sources: &[u8; 64],
    ) -> u8x64<Avx512> {
        let mut bytes = __m512i::from(into);
        // SAFETY: `simd` proves VBMI, and only the named registers are touched.
        unsafe {
            asm!(
                "vpermb {0} {{{1}}}, {2}, {3}",
                inout(zmm_reg) bytes,
                in(kreg) hidden(simd, mask),
                in(zmm_reg) __m512i::from(u8x64::from_slice(simd, sources)),
                in(zmm_reg) __m512i::from(from),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        bytes.simd_into(simd)
    }
);

kernel!(
    /// The compiler would load a mask that it knows anew for each use, on the port that shuffles.
    #[inline(always)]
    fn hidden(_simd: Avx512, mask: u64) -> u64 {
        let mut mask = mask;
        // SAFETY: there is no instruction.
        unsafe {
            asm!("/* {} */", inout(kreg) mask, options(pure, nomem, nostack, preserves_flags))
        };
        mask
    }
);

impl Isa for Avx2 {
    const MANY_REGISTERS: bool = false;

    #[inline(always)]
    fn sum_each(self, vectors: [f32x8<Self>; 4]) -> [f32; 4] {
        kernel!(
            #[inline(always)]
            fn sum(_simd: Avx2, a: __m256, b: __m256, c: __m256, d: __m256) -> __m128 {
                let ab = _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
                let cd = _mm256_add_ps(_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
                let halves = _mm256_add_ps(
                    _mm256_shuffle_ps::<0b01_00_01_00>(ab, cd),
                    _mm256_shuffle_ps::<0b11_10_11_10>(ab, cd),
                );
                _mm_add_ps(
                    _mm256_castps256_ps128(halves),
                    _mm256_extractf128_ps::<1>(halves),
                )
            }
        );
        let [a, b, c, d] = vectors;
        bytemuck::cast(sum(self, a.into(), b.into(), c.into(), d.into()))
    }

    #[inline(always)]
    fn settle(self, sums: [f32x8<Self>; 3]) -> [f32x8<Self>; 3] {
        kernel!(
            #[inline(always)]
            fn barrier(simd: Avx2, sums: [f32x8<Avx2>; 3]) -> [f32x8<Avx2>; 3] {
                let [mut a, mut b, mut c]: [__m256; 3] =
                    [sums[0].into(), sums[1].into(), sums[2].into()];
                // SAFETY: there is no instruction.
                unsafe {
                    asm!(
                        "/* {} {} {} */",
                        inout(ymm_reg) a,
                        inout(ymm_reg) b,
                        inout(ymm_reg) c,
                        options(nostack, preserves_flags),
                    );
                }
                [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd)]
            }
        );
        barrier(self, sums)
    }

    #[inline(always)]
    fn write(self, bytes: u8x32<Self>, to: &mut [u8], stores: Stores) {
        if can_stream::<32>(to, stores) {
            // SAFETY: `to` is one aligned vector, `self` proves the instruction, and the job that
            // streams ends with a fence.
            unsafe { _mm256_stream_si256(to.as_mut_ptr().cast(), bytes.into()) }
        } else {
            bytes.store_slice(to);
        }
    }

    #[inline(always)]
    fn load_f16(self, bits: &[u16]) -> f32x8<Self> {
        kernel!(
            #[inline(always)]
            fn widen(simd: Avx2, bits: u16x8<Avx2>) -> f32x8<Avx2> {
                _mm256_cvtph_ps(bits.into()).simd_into(simd)
            }
        );
        widen(self, u16x8::from_slice(self, bits))
    }

    /// A broadcasting load and one shuffle, where widening and shifting would take two steps.
    #[inline(always)]
    fn load_bf16(self, bits: &[u16]) -> f32x8<Self> {
        kernel!(
            #[inline(always)]
            fn widen(simd: Avx2, bits: u16x8<Avx2>) -> f32x8<Avx2> {
                let to_high_halves = _mm256_setr_epi16(
                    -1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908, -1, 0xb0a, -1, 0xd0c,
                    -1, 0xf0e,
                );
                let both = _mm256_broadcastsi128_si256(bits.into());
                _mm256_castsi256_ps(_mm256_shuffle_epi8(both, to_high_halves)).simd_into(simd)
            }
        );
        widen(self, u16x8::from_slice(self, bits))
    }

    #[inline(always)]
    fn narrow_f16(self, values: [f32x8<Self>; 2]) -> u16x16<Self> {
        kernel!(
            #[inline(always)]
            fn narrow(simd: Avx2, values: f32x8<Avx2>) -> u16x8<Avx2> {
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values.into()).simd_into(simd)
            }
        );
        narrow(self, values[0]).combine(narrow(self, values[1]))
    }

    /// Crosses the 128-bit lanes once, after rounding.
    #[inline(always)]
    fn narrow_bf16(self, values: [f32x8<Self>; 2]) -> u16x16<Self> {
        kernel!(
            #[inline(always)]
            fn narrow(simd: Avx2, first: f32x8<Avx2>, second: f32x8<Avx2>) -> u16x16<Avx2> {
                let mut lows_then_highs = _mm256_broadcastsi128_si256(_mm_setr_epi8(
                    0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,
                ));
                // The compiler would turn four shuffles that it can see into eight.
                // SAFETY: there is no instruction.
                unsafe {
                    asm!(
                        "/* {} */",
                        inout(ymm_reg) lows_then_highs,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
                let first = _mm256_shuffle_epi8(_mm256_castps_si256(first.into()), lows_then_highs);
                let second =
                    _mm256_shuffle_epi8(_mm256_castps_si256(second.into()), lows_then_highs);
                let low = _mm256_unpacklo_epi64(first, second).simd_into(simd);
                let high = _mm256_unpackhi_epi64(first, second).simd_into(simd);
                _mm256_permute4x64_epi64::<0b11_01_10_00>(round_bf16::<Avx2>(low, high).into())
                    .simd_into(simd)
            }
        );
        narrow(self, values[0], values[1])
    }

    /// Crosses the 128-bit lanes once, after packing.
    #[inline(always)]
    fn low_bytes(self, lanes: [i32x8<Self>; 4]) -> u8x32<Self> {
        kernel!(
            #[inline(always)]
            fn pack(simd: Avx2, lanes: [i32x8<Avx2>; 4]) -> u8x32<Avx2> {
                let [a, b, c, d] = each!(lanes, |i| lanes[i] & 0xff);
                let bytes = _mm256_packus_epi16(
                    _mm256_packus_epi32(a.into(), b.into()),
                    _mm256_packus_epi32(c.into(), d.into()),
                );
                let in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                _mm256_permutevar8x32_epi32(bytes, in_order).simd_into(simd)
            }
        );
        pack(self, lanes)
    }
}

/// AVX2's byte product saturates at 16 bits, so operands are widened first.
impl Int8Dot for Avx2 {
    type Simd = Self;
    const GROUP: usize = 2;
    const UNSIGNED_LEFT: bool = false;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(always)]
    fn load(self, operands: &[i8]) -> i32x8<Self> {
        kernel!(
            #[inline(always)]
            fn widen(simd: Avx2, operands: i8x16<Avx2>) -> i32x8<Avx2> {
                _mm256_cvtepi8_epi16(operands.into()).simd_into(simd)
            }
        );
        widen(self, i8x16::from_slice(self, operands))
    }

    #[inline(always)]
    fn dot(self, sums: i32x8<Self>, left: i32x8<Self>, right: i32x8<Self>) -> i32x8<Self> {
        sums + self.pairwise_dot_product_i16x16(left.bitcast(), right.bitcast())
    }
}

impl Isa for Avx512 {
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn write(self, bytes: u8x64<Self>, to: &mut [u8], stores: Stores) {
        if can_stream::<64>(to, stores) {
            // SAFETY: `to` is one aligned vector, `self` proves the instruction, and the job that
            // streams ends with a fence.
            unsafe { _mm512_stream_si512(to.as_mut_ptr().cast(), bytes.into()) }
        } else {
            bytes.store_slice(to);
        }
    }

    #[inline(always)]
    fn load_f16(self, bits: &[u16]) -> f32x16<Self> {
        kernel!(
            #[inline(always)]
            fn widen(simd: Avx512, bits: u16x16<Avx512>) -> f32x16<Avx512> {
                _mm512_cvtph_ps(bits.into()).simd_into(simd)
            }
        );
        widen(self, u16x16::from_slice(self, bits))
    }

    #[inline(always)]
    fn load_bf16(self, bits: &[u16]) -> f32x16<Self> {
        let bits = u16x16::from_slice(self, bits).combine(u16x16::splat(self, 0));
        permute(self, bits.bitcast(), &TO_HIGH_HALVES).bitcast()
    }

    /// Rounds both vectors at once, with their halves interleaved.
    #[inline(always)]
    fn narrow_bf16(self, values: [f32x16<Self>; 2]) -> u16x32<Self> {
        kernel!(
            #[inline(always)]
            fn round(simd: Avx512, low: u8x64<Avx512>, high: u8x64<Avx512>) -> u8x64<Avx512> {
                let high = __m512i::from(high);
                let one = _mm512_set1_epi16(1);
                let excess = _mm512_or_si512(low.into(), _mm512_and_si512(high, one));
                let carries = _mm512_cmpgt_epu16_mask(excess, _mm512_set1_epi16(i16::MIN));
                // As in `round_bf16`, a NaN's payload must not carry into the sign.
                let high = _mm512_min_epu16(high, _mm512_set1_epi16(-2));
                _mm512_mask_adds_epi16(high, carries, high, one).simd_into(simd)
            }
        );
        const LOW_HALVES: u64 = 0x3333_3333_3333_3333;
        let [first, second]: [u8x64<Self>; 2] = [values[0].bitcast(), values[1].bitcast()];
        let low = permute_into(self, first, !LOW_HALVES, second, &SWAP_HALVES);
        let high = permute_into(self, second, LOW_HALVES, first, &SWAP_HALVES);
        permute(self, round(self, low, high), &DEINTERLEAVE).bitcast()
    }

    #[inline(always)]
    fn low_bytes(self, lanes: [i32x16<Self>; 4]) -> u8x64<Self> {
        let mut bytes = permute(self, lanes[0].bitcast(), &LOW_BYTES);
        for (quarter, lanes) in (1..4).zip(&lanes[1..]) {
            let mask = 0xffff << (16 * quarter);
            bytes = permute_into(self, bytes, mask, lanes.bitcast(), &LOW_BYTES);
        }
        bytes
    }

    #[inline(always)]
    fn narrow_f16(self, values: [f32x16<Self>; 2]) -> u16x32<Self> {
        kernel!(
            #[inline(always)]
            fn narrow(simd: Avx512, values: f32x16<Avx512>) -> u16x16<Avx512> {
                _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values.into()).simd_into(simd)
            }
        );
        narrow(self, values[0]).combine(narrow(self, values[1]))
    }
}

impl Int8Dot for Avx512 {
    type Simd = Self;
    const GROUP: usize = 4;
    const UNSIGNED_LEFT: bool = true;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(always)]
    fn dot(self, sums: i32x16<Self>, left: i32x16<Self>, right: i32x16<Self>) -> i32x16<Self> {
        kernel!(
            #[inline(always)]
            fn vnni(simd: Avx512, sums: __m512i, left: __m512i, right: __m512i) -> i32x16<Avx512> {
                _mm512_dpbusd_epi32(sums, left, right).simd_into(simd)
            }
        );
        vnni(self, sums.into(), left.into(), right.into())
    }
}

/// Proof that the processor has AVX512-BF16.
#[derive(Clone, Copy)]
pub(super) struct Bf16Dot(pub(super) Avx512);

impl Bf16Dot {
    pub(super) fn detect(simd: Avx512) -> Option<Self> {
        is_x86_feature_detected!("avx512bf16").then_some(Self(simd))
    }
}

/// Each lane of a factor holds two bf16 values.
impl MultiplyAdd<f32x16<Avx512>> for Bf16Dot {
    #[inline(always)]
    fn multiply_add(
        self,
        sums: f32x16<Avx512>,
        left: f32x16<Avx512>,
        right: f32x16<Avx512>,
    ) -> f32x16<Avx512> {
        kernel!(
            #[inline(always)]
            fn dot(simd: Avx512, sums: __m512, left: __m512, right: __m512) -> f32x16<Avx512> {
                let mut sums = sums;
                // SAFETY: the one caller has a `Bf16Dot`, and only the named registers are touched.
                unsafe {
                    asm!(
                        "vdpbf16ps {0}, {1}, {2}",
                        inout(zmm_reg) sums,
                        in(zmm_reg) left,
                        in(zmm_reg) right,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
                sums.simd_into(simd)
            }
        );
        dot(self.0, sums.into(), left.into(), right.into())
    }
}
