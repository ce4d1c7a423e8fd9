//! What each instruction set supplies, and the element formats built on it.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use half::{bf16, f16};

use super::memory::Stores;

/// The most f32 lanes of any level.
pub(super) const MAX_LANES: usize = 16;

/// 16-bit conversions and streaming stores. A `load` takes one vector's worth of elements.
pub(super) trait Isa: Simd {
    const LANES: usize = <Self::f32s as SimdBase<Self>>::LEN;

    /// Whether there are 32 vector registers, rather than 16.
    const MANY_REGISTERS: bool;

    /// Whether its loops are worth the copies that make them fast. At the scalar level, which few
    /// processors need, those would be the largest part of this crate's build.
    const TUNED: bool = true;

    fn load_f16(self, bits: &[u16]) -> Self::f32s;
    fn load_bf16(self, bits: &[u16]) -> Self::f32s;
    fn narrow_f16(self, values: [Self::f32s; 2]) -> Self::u16s;

    #[inline(always)]
    fn narrow_bf16(self, [first, second]: [Self::f32s; 2]) -> Self::u16s {
        let (low, high) = first
            .bitcast::<Self::u16s>()
            .deinterleave(second.bitcast::<Self::u16s>());
        round_bf16::<Self>(low, high)
    }

    /// The lowest byte of each lane.
    #[inline(always)]
    fn low_bytes(self, [a, b, c, d]: [Self::i32s; 4]) -> Self::u8s {
        a.narrow(b).narrow(c.narrow(d)).bitcast()
    }

    /// Stores one vector. Only x86 needs telling to stream; Arm cores notice it themselves.
    #[inline(always)]
    fn write(self, bytes: Self::u8s, to: &mut [u8], _: Stores) {
        bytes.store_slice(to);
    }

    /// The sum of the lanes of each vector.
    #[inline(always)]
    fn sum_each(self, [a, b, c, d]: [Self::f32s; 4]) -> [f32; 4] {
        [
            a.reduce_sum(),
            b.reduce_sum(),
            c.reduce_sum(),
            d.reduce_sum(),
        ]
    }

    /// Has `sums` computed before anything later is loaded. In a tile that fills the registers, an
    /// early load would spill a sum.
    #[inline(always)]
    fn settle(self, sums: [Self::f32s; 3]) -> [Self::f32s; 3] {
        sums
    }

    #[inline(always)]
    fn lanes(self) -> usize {
        Self::LANES
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::f32s {
        Self::f32s::splat(self, value)
    }
}

/// [`Isa::TUNED`], where the level's type has no name.
#[inline(always)]
pub(super) fn is_tuned<S: Isa>(_: S) -> bool {
    S::TUNED
}

/// Rounds f32 values, given as their halves, to nearest-even. A NaN must be quiet, as every
/// result of arithmetic is; saturation keeps its payload from carrying into the sign.
#[inline(always)]
pub(super) fn round_bf16<S: Simd>(low: S::u16s, high: S::u16s) -> S::u16s {
    let carry = (low | (high & 1)).saturating_sub(0x8000).min(1);
    high.min(0xfffe)
        .bitcast::<S::i16s>()
        .saturating_add(carry.bitcast::<S::i16s>())
        .bitcast()
}

/// Exact sums of int8 products. An i32 lane, a *word*, holds `GROUP` consecutive operands.
pub(super) trait Int8Dot: Copy {
    type Simd: Isa;

    /// 4 bytes, or 2 values widened to 16 bits.
    const GROUP: usize;

    /// Whether `dot` reads the bytes of its left operand as unsigned.
    const UNSIGNED_LEFT: bool;

    fn simd(self) -> Self::Simd;

    /// Loads `GROUP` operands for each lane.
    #[inline(always)]
    fn load(self, operands: &[i8]) -> Words<Self> {
        <Self::Simd as Simd>::i8s::from_slice(self.simd(), operands).bitcast()
    }

    /// Adds to each lane of `sums` the dot product of that lane's operands.
    fn dot(self, sums: Words<Self>, left: Words<Self>, right: Words<Self>) -> Words<Self>;
}

pub(super) type Words<D> = <<D as Int8Dot>::Simd as Simd>::i32s;

/// A format that is read as f32.
pub(super) trait Load: Pod {
    fn load<S: Isa>(simd: S, from: &[Self]) -> S::f32s;
}

impl Load for i8 {
    #[inline(always)]
    fn load<S: Isa>(simd: S, from: &[Self]) -> S::f32s {
        let mut lanes = [0; MAX_LANES];
        for (lane, &value) in lanes.iter_mut().zip(&from[..S::LANES]) {
            *lane = i32::from(value);
        }
        S::i32s::from_slice(simd, &lanes[..S::LANES]).to_float()
    }
}

/// One that is also written. Stores take two vectors, which fill one 16-bit vector.
pub(super) trait Element: Load {
    fn store<S: Isa>(simd: S, values: [S::f32s; 2], to: &mut [Self], stores: Stores);
}

impl Load for f32 {
    #[inline(always)]
    fn load<S: Isa>(simd: S, from: &[Self]) -> S::f32s {
        S::f32s::from_slice(simd, from)
    }
}

impl Element for f32 {
    #[inline(always)]
    fn store<S: Isa>(simd: S, values: [S::f32s; 2], to: &mut [Self], stores: Stores) {
        let (first, second) = to.split_at_mut(S::LANES);
        simd.write(values[0].bitcast(), cast_slice_mut(first), stores);
        simd.write(values[1].bitcast(), cast_slice_mut(second), stores);
    }
}

impl Load for f16 {
    #[inline(always)]
    fn load<S: Isa>(simd: S, from: &[Self]) -> S::f32s {
        simd.load_f16(cast_slice(from))
    }
}

impl Element for f16 {
    #[inline(always)]
    fn store<S: Isa>(simd: S, values: [S::f32s; 2], to: &mut [Self], stores: Stores) {
        simd.write(
            simd.narrow_f16(values).bitcast(),
            cast_slice_mut(to),
            stores,
        );
    }
}

impl Load for bf16 {
    #[inline(always)]
    fn load<S: Isa>(simd: S, from: &[Self]) -> S::f32s {
        simd.load_bf16(cast_slice(from))
    }
}

impl Element for bf16 {
    #[inline(always)]
    fn store<S: Isa>(simd: S, values: [S::f32s; 2], to: &mut [Self], stores: Stores) {
        simd.write(
            simd.narrow_bf16(values).bitcast(),
            cast_slice_mut(to),
            stores,
        );
    }
}
