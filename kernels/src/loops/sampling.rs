//! Top-k and top-p filtering of logits, by selection: nothing is sorted.

use super::lanes::{Lane, Lanes};
use super::number::{F32, Number};
use super::view::{View, ViewMut};
use crate::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::scratch::Scratch;

/// Copies `logits`, `[B, V]`, with minus infinity for those that a row's `k` or `p` rules out.
///
/// `k` drops what is below the `k`-th greatest, if there is one. Of the rest, `p` drops the least
/// while their probabilities add up to at most `1 - p`, the earlier of equals first, and never all.
pub fn top_k_top_p(
    cpu: Cpu,
    logits: View,
    k: Option<&[i32]>,
    p: Option<&[f64]>,
    mut out: ViewMut,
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
    let lanes = Lanes {
        axes: &[1],
        inputs: [logits],
        outputs: [out.reborrow()],
        indices: None,
    };
    lanes.run(cpu, &|lane: Lane<F32, 1, 1>| {
        let ([logits], [out]) = (lane.inputs, lane.outputs);
        let mut keys = Scratch::<u64>::new(width)?;
        for (index, (key, &logit)) in keys.iter_mut().zip(logits).enumerate() {
            *key = u64::from(rank(logit)) << 32 | index as u64;
        }
        let mut kept = &mut *keys;
        if let Some(k) = k {
            kept = top_k(logits, kept, k[lane.number]);
        }
        if let Some(p) = p {
            kept = top_p(logits, kept, p[lane.number])?;
        }
        out.fill(F32::LOWEST);
        for &mut key in kept {
            out[index_in(key)] = logits[index_in(key)];
        }
        Ok(())
    })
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
fn index_in(key: u64) -> usize {
    key as u32 as usize
}

fn top_k<'a>(logits: &[F32], keys: &'a mut [u64], k: i32) -> &'a mut [u64] {
    let Some(k) = usize::try_from(k)
        .ok()
        .filter(|k| (1..keys.len()).contains(k))
    else {
        return keys;
    };
    let mut first_kept = keys.len() - k;
    let least = logits[index_in(*keys.select_nth_unstable(first_kept).1)];
    if least.is_nan() {
        return keys;
    }
    // Its equals stay too.
    for at in (0..first_kept).rev() {
        if keys[at] >> 32 == u64::from(rank(least)) {
            first_kept -= 1;
            keys.swap(at, first_kept);
        }
    }
    &mut keys[first_kept..]
}

fn top_p<'a>(logits: &[F32], keys: &'a mut [u64], p: f64) -> Result<&'a mut [u64]> {
    let logit = |key| logits[index_in(key)].to_f64();
    let peak = keys.iter().max().map_or(0.0, |&key| logit(key));
    let mut weights = Scratch::<f64>::new(logits.len())?;
    for &key in &*keys {
        weights[index_in(key)] = (logit(key) - peak).exp();
    }
    let weigh = |keys: &[u64]| -> f64 { keys.iter().map(|&key| weights[index_in(key)]).sum() };
    let mut droppable = (1.0 - p) * weigh(keys);
    // The keys before `start` are dropped, and the greatest before `end` stays.
    let (mut start, mut end) = (0, keys.len());
    while end - start > 1 {
        let middle = start.midpoint(end);
        keys[start..end].select_nth_unstable(middle - start);
        let lower = weigh(&keys[start..middle]);
        if lower <= droppable {
            (start, droppable) = (middle, droppable - lower);
        } else {
            end = middle;
        }
    }
    Ok(&mut keys[start..])
}
