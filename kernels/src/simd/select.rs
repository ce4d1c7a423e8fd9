//! What choosing experts and tokens needs in f64: many exponentials, and the greatest few of a row.

use std::f64::consts::{LN_2, LOG2_E};
use std::hint::black_box;

use fearless_simd::prelude::*;

use super::block::each;
use super::isa::Isa;
use super::level::{Level, dispatch, vectorized};

/// The values that are handled at once: whole vectors at every level.
const GROUP: usize = 16;

/// It has few bits, so its product with a whole number is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 32 << 32);
/// The last term is what `LN_2` itself lacks.
const LN_2_LOW: f64 = LN_2 - LN_2_HIGH + 2.319_046_813_846_3e-17;

/// Adding this rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64 + 1023.0;

/// Of `exp`, the highest power first. Within ±ln(2)/2 it is off by less than a unit in the last place.
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut power = 2;
    while power < 14 {
        terms[13 - power] = terms[14 - power] / power as f64;
        power += 1;
    }
    terms
};

/// Replaces each value by its exponential. Equal values get equal results, wherever they lie.
#[inline(never)]
pub(crate) fn exponentials(level: Level, values: &mut [f64]) {
    dispatch!(level, |simd| exponentials_at(simd, values));
}

/// Fills `out` with the softmax of `logits`.
pub(crate) fn softmax(level: Level, logits: &[f64], out: &mut [f64]) {
    let greater = |peak: f64, x: f64| if x > peak { x } else { peak };
    vectorized(
        level,
        #[inline(always)]
        || {
            let peak = fold(logits, f64::NEG_INFINITY, greater);
            for (out, x) in out.iter_mut().zip(logits) {
                *out = x - peak;
            }
            exponentials(level, out);
            let inverse = 1.0 / fold(out, 0.0, |sum, x| sum + x);
            for out in out {
                *out *= inverse;
            }
        },
    );
}

/// Fills `out` with the sigmoids of `logits`.
pub(crate) fn sigmoids(level: Level, logits: &[f64], out: &mut [f64]) {
    vectorized(
        level,
        #[inline(always)]
        || {
            for (out, x) in out.iter_mut().zip(logits) {
                *out = -x;
            }
            exponentials(level, out);
            for out in out {
                *out = 1.0 / (1.0 + *out);
            }
        },
    );
}

/// In chains that the compiler can vectorise. Unlike a general fold, it is quick on a short row.
#[inline(always)]
fn fold(values: &[f64], identity: f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<GROUP>();
    let mut chains = [identity; GROUP];
    for group in groups {
        chains = each!(chains, |i| combine(chains[i], group[i]));
    }
    // Through memory, or the compiler picks narrow vectors to suit the steps below.
    let mut chains = black_box(chains);
    for half in [8, 4, 2, 1] {
        for i in 0..half {
            chains[i] = combine(chains[i], chains[i + half]);
        }
    }
    rest.iter().copied().fold(chains[0], combine)
}

#[inline(always)]
fn exponentials_at<S: Isa>(simd: S, values: &mut [f64]) {
    let lanes = S::LANES / 2;
    let splat = S::f64s::splat;
    let zero = splat(simd, 0.0);
    let mut padded = [0.0; 2 * GROUP];
    // Four vectors go in step, as each is one long chain.
    for chunk in values.chunks_mut(4 * lanes) {
        let len = chunk.len();
        let whole_chunk = if len == 4 * lanes {
            &mut *chunk
        } else {
            padded[..len].copy_from_slice(chunk);
            &mut padded[..4 * lanes]
        };
        let x = each!([zero; 4], |v| S::f64s::from_slice(
            simd,
            &whole_chunk[v * lanes..][..lanes]
        ));
        // Arithmetic that underflows is slow on some processors, and masks make that common.
        let bounded = each!(x, |v| {
            let x = x[v].simd_gt(710.0).select(splat(simd, 710.0), x[v]);
            x.simd_lt(-746.0).select(zero, x)
        });
        let whole = each!(x, |v| bounded[v].mul_add(LOG2_E, ROUNDER) - ROUNDER);
        let rest = each!(x, |v| whole[v]
            .mul_add(-LN_2_LOW, whole[v].mul_add(-LN_2_HIGH, bounded[v])));
        let mut series = [splat(simd, TAYLOR[0]); 4];
        for &coefficient in &TAYLOR[1..] {
            series = each!(x, |v| series[v].mul_add(rest[v], coefficient));
        }
        for v in 0..4 {
            // Two factors reach the subnormals and infinity, which one cannot.
            let half = whole[v].mul_add(0.5, ROUNDER);
            let other_half = whole[v] - (half - ROUNDER) + ROUNDER;
            let first: S::f64s = (half.bitcast::<S::u64s>() << 52).bitcast();
            let second: S::f64s = (other_half.bitcast::<S::u64s>() << 52).bitcast();
            let result = x[v]
                .simd_lt(-746.0)
                .select(zero, series[v] * first * second);
            result.store_slice(&mut whole_chunk[v * lanes..][..lanes]);
        }
        if len < 4 * lanes {
            chunk.copy_from_slice(&padded[..len]);
        }
    }
}

/// The most values that [`find_greatest`] ranks against each other.
const MOST_CANDIDATES: usize = 2 * GROUP;

/// Fills `places` with those of the greatest values, from the greatest on, and of equals the first.
/// It is for a few of many, and gives `false` if they are too many or too close, or there is a NaN.
///
/// The values are dealt into classes. As many class maxima as are wanted give a bound, which few
/// others reach. Those are ranked by counting, which takes no branch.
pub(crate) fn find_greatest(level: Level, values: &[f64], places: &mut [i64]) -> bool {
    let wanted = places.len();
    if !(1..=GROUP.min(values.len())).contains(&wanted) {
        return false;
    }
    dispatch!(level, |simd| greatest_at(simd, values, places))
}

#[inline(always)]
fn greatest_at<S: Isa>(simd: S, values: &[f64], places: &mut [i64]) -> bool {
    let lanes = S::LANES / 2;
    let (groups, rest) = values.as_chunks::<GROUP>();
    let mut maxima = [f64::NEG_INFINITY; GROUP];
    for (maximum, &value) in maxima.iter_mut().zip(rest) {
        *maximum = value;
    }
    let mut has_nan = false;
    for at in (0..GROUP).step_by(lanes) {
        let mut greatest = S::f64s::from_slice(simd, &maxima[at..][..lanes]);
        let mut nans = greatest.is_nan();
        for group in groups {
            let values = S::f64s::from_slice(simd, &group[at..][..lanes]);
            greatest = greatest.max(values);
            nans |= values.is_nan();
        }
        has_nan |= nans.any_true();
        greatest.store_slice(&mut maxima[at..][..lanes]);
    }
    if has_nan {
        return false;
    }
    let mut bounds = S::f64s::splat(simd, f64::INFINITY);
    for at in (0..GROUP).step_by(lanes) {
        let own = S::f64s::from_slice(simd, &maxima[at..][..lanes]);
        let mut greater = S::i64s::splat(simd, 0);
        for &other in &maxima {
            greater -= own.simd_lt(other).to_vector();
        }
        let is_wanted = greater.simd_lt(places.len() as i64);
        bounds = is_wanted.select(bounds.min(own), bounds);
    }
    let bound = bounds.reduce_min();

    let mut candidates = [f64::NEG_INFINITY; MOST_CANDIDATES];
    let mut origins = [0; MOST_CANDIDATES];
    let mut count = 0;
    for (index, chunk) in values.chunks(u64::BITS as usize).enumerate() {
        let mut reaching = 0_u64;
        let vectors = chunk.chunks_exact(lanes);
        let whole = chunk.len() - vectors.remainder().len();
        for (at, &value) in (whole..).zip(vectors.remainder()) {
            reaching |= u64::from(value >= bound) << at;
        }
        for (v, vector) in vectors.enumerate() {
            let reaches = S::f64s::from_slice(simd, vector).simd_ge(bound);
            reaching |= reaches.to_bitmask() << (v * lanes);
        }
        if count + reaching.count_ones() as usize > MOST_CANDIDATES {
            return false;
        }
        while reaching != 0 {
            let at = reaching.trailing_zeros() as usize;
            candidates[count] = chunk[at];
            origins[count] = index * u64::BITS as usize + at;
            count += 1;
            reaching &= reaching - 1;
        }
    }
    let mut in_order = [0; MOST_CANDIDATES];
    for first in (0..count).step_by(GROUP) {
        let own = &candidates.as_chunks().0[first / GROUP];
        let ranks = ranks(simd, &candidates[..count], first, own);
        for (&rank, &origin) in ranks.iter().zip(&origins[first..count]) {
            in_order[rank as usize % MOST_CANDIDATES] = origin as i64;
        }
    }
    places.copy_from_slice(&in_order[..places.len()]);
    true
}

/// How many of `all` come before each of `own`, which are those from `first` on.
#[inline(always)]
fn ranks<S: Isa>(simd: S, all: &[f64], first: usize, own: &[f64; GROUP]) -> [i64; GROUP] {
    const NUMBERS: [i64; GROUP] = each!([0; GROUP], |i| i as i64);
    let lanes = S::LANES / 2;
    let mut ranks = [0; GROUP];
    for at in (0..GROUP.min(all.len() - first)).step_by(lanes) {
        let values = S::f64s::from_slice(simd, &own[at..][..lanes]);
        let numbers = S::i64s::from_slice(simd, &NUMBERS[at..][..lanes]) + first as i64;
        let mut counts = S::i64s::splat(simd, 0);
        for (number, &other) in (0_i64..).zip(all) {
            let is_before =
                values.simd_lt(other) | (values.simd_eq(other) & numbers.simd_gt(number));
            counts -= is_before.to_vector();
        }
        counts.store_slice(&mut ranks[at..][..lanes]);
    }
    ranks
}
