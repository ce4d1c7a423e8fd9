//! Top-k and top-p filtering of logits, by selection: nothing is sorted.

use bytemuck::{cast_slice, cast_slice_mut};

use super::block::{Blocks, typed};
use super::copy::fill;
use super::elements::{Grid, Source};
use super::fold::{MAX, SUM};
use super::number::{F32, F64, Number, Wide};
use super::view::{View, ViewMut};
use super::{DType, Scalar};
use crate::error::{Result, check_len, invalid};
use crate::scratch::Scratch;
use crate::simd::select::exponentials;
use crate::simd::vectorized;
use crate::slices::row_mut;
use crate::{Cpu, Level};

/// The logits that are searched together. Most such runs have none that is kept.
const RUN: usize = 32;

/// How many dropped logits are written at a time.
const FILLED: usize = 1024;

/// Copies `logits`, `[B, V]`, with minus infinity for those that a row's `k` or `p` rules out.
///
/// `k` drops what is below the `k`-th greatest, if there is one. Of the rest, `p` drops the least
/// while their probabilities add up to at most `1 - p`, the earlier of equals first, and never all.
pub fn top_k_top_p(
    cpu: Cpu,
    logits: View,
    k: Option<&[i32]>,
    p: Option<&[f64]>,
    out: ViewMut,
) -> Result {
    let &[rows, width] = logits.shape() else {
        return invalid("logits", "must be a matrix");
    };
    if u32::try_from(width).is_err() {
        return invalid("logits", "must have rows of fewer than 2^32 values");
    }
    out.expect_shape("out", logits.shape())?;
    check_len("k", k.map_or(rows, <[_]>::len), &[rows])?;
    check_len("p", p.map_or(rows, <[_]>::len), &[rows])?;
    if out.numel() == 0 {
        return Ok(());
    }
    // The output is never widened: it gets the bits of this, and those of the logits that stay.
    let dtype = out.dtype;
    let size = dtype.bytes_for(1);
    let mut dropped = Scratch::new(FILLED * size)?;
    let lowest = Scalar::Float(f64::NEG_INFINITY);
    fill(
        cpu,
        lowest,
        ViewMut::packed(dtype, &[FILLED], &mut dropped)?,
    )?;

    let source = Source::new(logits);
    let dropped = &*dropped;
    Grid::of_rows(cpu, rows, 2 * width).run(cpu, &mut [out], &|tiles| {
        let tile = &mut tiles[0];
        let mut widener = Blocks::new(cpu.level, DType::F32);
        let mut reader = Blocks::new(cpu.level, dtype);
        let mut writer = Blocks::new(cpu.level, dtype);
        let mut keys = Scratch::<u64>::new(width)?;
        for row in tile.rows() {
            let range = row * width..(row + 1) * width;
            let k = k.and_then(|k| usize::try_from(k[row]).ok());
            let k = k.filter(|k| (1..width).contains(k));
            let logits = typed(widener.read(&source, range.clone())?);
            let kept = filter(cpu.level, logits, k, p.map(|p| p[row]), &mut keys)?;

            let given = reader.read(&source, range.clone())?;
            let out = writer.open(tile, &range)?;
            if let Some(kept) = kept {
                for part in out.chunks_mut(dropped.len()) {
                    part.copy_from_slice(&dropped[..part.len()]);
                }
                for &key in kept {
                    let index = index_in(key);
                    row_mut(out, index, size).copy_from_slice(&given[index * size..][..size]);
                }
            } else {
                out.copy_from_slice(given);
            }
            writer.close(tile, range)?;
        }
        Ok(())
    })
}

/// The keys of the logits that stay, or `None` for all of them.
fn filter<'a>(
    level: Level,
    logits: &[F32],
    k: Option<usize>,
    p: Option<f64>,
    buffer: &'a mut [u64],
) -> Result<Option<&'a [u64]>> {
    Ok(Some(match (k, p) {
        (None, None) => return Ok(None),
        (Some(k), None) => top_k(level, logits, buffer, k)?,
        (Some(k), Some(p)) => top_p_among(logits, top_k(level, logits, buffer, k)?, p)?,
        (None, Some(p)) => top_p(level, logits, buffer, p)?,
    }))
}

/// It rises with the value, is the same for both zeros, and is greatest for NaN.
fn rank(F32(value): F32) -> u32 {
    const SIGN: u32 = 1 << 31;
    match value {
        _ if value.is_nan() => u32::MAX,
        _ if value < 0.0 => !value.to_bits(),
        _ => value.to_bits() | SIGN,
    }
}

/// A key is a logit's rank above its index, so keys are in the order of a stable sort.
fn key_of(logit: F32, index: usize) -> u64 {
    u64::from(rank(logit)) << 32 | index as u64
}

fn index_in(key: u64) -> usize {
    key as u32 as usize
}

/// Fills the start of `buffer` with the keys of those logits that are not below `bound`.
fn keys_from<'a>(level: Level, logits: &[F32], bound: F32, buffer: &'a mut [u64]) -> &'a mut [u64] {
    let mut count = 0;
    vectorized(
        level,
        #[inline(always)]
        || {
            let (runs, rest) = logits.as_chunks::<RUN>();
            let mut take = |first: usize, run: &[F32]| {
                for (index, &logit) in (first..).zip(run) {
                    let is_below = logit < bound;
                    buffer[count] = key_of(logit, index);
                    count += usize::from(!is_below);
                }
            };
            for (number, run) in runs.iter().enumerate() {
                // A search that does not stop within a run vectorises.
                if !run.iter().fold(true, |all, &logit| all & (logit < bound)) {
                    take(number * RUN, run);
                }
            }
            take(runs.len() * RUN, rest);
        },
    );
    &mut buffer[..count]
}

/// A value that `k` logits reach, and few more: the `k`-th greatest among the maxima of some classes.
/// If there is a NaN, all logits reach it.
fn bound_of_top_k(level: Level, logits: &[F32], k: usize) -> Result<F32> {
    let classes = k.saturating_mul(4).next_multiple_of(8 * RUN);
    if classes > logits.len() / 2 {
        return Ok(F32::LOWEST);
    }
    let mut maxima = Scratch::new(classes)?;
    maxima.fill(F32::LOWEST);
    (MAX.loops(Wide::F32).across)(level, cast_slice(logits), cast_slice_mut(&mut maxima));
    if maxima.iter().any(|maximum| maximum.is_nan()) {
        return Ok(F32::LOWEST);
    }
    Ok(*(maxima.select_nth_unstable_by_key(classes - k, |&maximum| rank(maximum))).1)
}

/// The keys of the logits that are not below the `k`-th greatest.
fn top_k<'a>(
    level: Level,
    logits: &[F32],
    buffer: &'a mut [u64],
    k: usize,
) -> Result<&'a mut [u64]> {
    let keys = keys_from(level, logits, bound_of_top_k(level, logits, k)?, buffer);
    let mut first_kept = keys.len() - k;
    let least = logits[index_in(*keys.select_nth_unstable(first_kept).1)];
    if least.is_nan() {
        return Ok(keys);
    }
    // Its equals stay too.
    for at in (0..first_kept).rev() {
        if keys[at] >> 32 == u64::from(rank(least)) {
            first_kept -= 1;
            keys.swap(at, first_kept);
        }
    }
    Ok(&mut keys[first_kept..])
}

/// Those of `keys` that `p` keeps, if they are all that is left of a row.
fn top_p_among<'a>(logits: &[F32], keys: &'a mut [u64], p: f64) -> Result<&'a mut [u64]> {
    let logit = |key| logits[index_in(key)].to_f64();
    let peak = keys.iter().max().map_or(0.0, |&key| logit(key));
    let mut weights = Scratch::<f64>::new(logits.len())?;
    let mut total = 0.0;
    for &key in &*keys {
        let weight = (logit(key) - peak).exp();
        weights[index_in(key)] = weight;
        total += weight;
    }
    Ok(drop_least(&weights, keys, (1.0 - p) * total))
}

/// The keys that `p` keeps of a whole row.
fn top_p<'a>(level: Level, logits: &[F32], buffer: &'a mut [u64], p: f64) -> Result<&'a mut [u64]> {
    let peak = MAX.of(level, logits).to_f64();
    let mut weights = Scratch::<f64>::new(logits.len())?;
    for (weight, logit) in weights.iter_mut().zip(logits) {
        *weight = logit.to_f64() - peak;
    }
    exponentials(level, &mut weights);
    let F64(total) = SUM.of(level, cast_slice(&weights));
    let droppable = (1.0 - p) * total;

    // However many are below this, they weigh less than half of what may be dropped.
    let negligible = (droppable / (2 * logits.len()) as f64).clamp(0.0, 0.5);
    let bound = F32::from_f64(peak + negligible.ln()).0.next_down();
    let keys = keys_from(level, logits, F32(bound), buffer);
    let weight_of = |&key: &u64| weights[index_in(key)];
    let dropped = match keys.len() {
        all if all == logits.len() => 0.0,
        _ => total - keys.iter().map(weight_of).sum::<f64>(),
    };
    Ok(drop_least(&weights, keys, droppable - dropped))
}

/// What is left of `keys` without the least, whose `weights` add up to at most `droppable`.
fn drop_least<'a>(weights: &[f64], keys: &'a mut [u64], mut droppable: f64) -> &'a mut [u64] {
    let weigh = |keys: &[u64]| -> f64 { keys.iter().map(|&key| weights[index_in(key)]).sum() };
    // The keys before `start` are dropped, and the greatest before `end` stays.
    let mut start = 0;
    let mut end = keys.len();
    while end - start > 1 {
        let middle = start.midpoint(end);
        keys[start..end].select_nth_unstable(middle - start);
        let lower = weigh(&keys[start..middle]);
        if lower <= droppable {
            start = middle;
            droppable -= lower;
        } else {
            end = middle;
        }
    }
    &mut keys[start..]
}
