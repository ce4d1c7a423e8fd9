//! `repeat_interleave` on bytes.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::simd::{CACHE_LINE, Level, Stores, bytes};
use crate::slices::{Indices, row, take};

/// How often the items along the axis appear.
#[derive(Clone, Copy, Debug)]
pub enum Repeats<'a> {
    /// All equally often.
    All(usize),
    /// `[len]`: each as often as its count.
    Each(Indices<'a>),
}

/// Repeats each item along the middle axis, keeping their order.
#[derive(Clone, Copy, Debug)]
pub struct RepeatInterleave<'a> {
    /// `[outer, len, item_bytes]`.
    pub input: &'a [u8],
    /// The shape of `input`.
    pub shape: [usize; 3],
    /// The counts.
    pub repeats: Repeats<'a>,
}

impl RepeatInterleave<'_> {
    /// Writes `out`, `[outer, sum of the counts, item_bytes]`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length, or a count is negative.
    pub fn run(&self, cpu: Cpu, mut out: &mut [u8]) -> Result {
        let [outer, len, item] = self.shape;
        check_len("input", self.input.len(), &self.shape)?;
        let total = match self.repeats {
            Repeats::All(count) => len.saturating_mul(count),
            Repeats::Each(counts) => {
                check_len("repeats", counts.len(), &[len])?;
                checked_total(counts)?
            }
        };
        check_len("out", out.len(), &[outer, total, item])?;
        if out.is_empty() {
            return Ok(());
        }
        let copier = Copier {
            level: cpu.level,
            out_bytes: out.len(),
            item,
        };
        let items = |range: &Range<usize>| &self.input[range.start * item..range.end * item];
        match self.repeats {
            Repeats::All(count) => {
                // Whole vectors of small items keep each thread's output aligned.
                let unit = (CACHE_LINE / item).max(1);
                let covered =
                    |units: Range<usize>| units.start * unit..(units.end * unit).min(outer * len);
                let claim = |units| take(&mut out, covered(units).len() * count * item);
                let work = (unit * item).saturating_mul(count).div_ceil(4);
                cpu.for_shares((outer * len).div_ceil(unit), work, claim, |units, out| {
                    copier.all(items(&covered(units)), count, out);
                });
            }
            Repeats::Each(counts) if outer == 1 => {
                let claim = |range: Range<usize>| {
                    take(&mut out, range.map(|i| counts.get(i) as usize * item).sum())
                };
                let work = (total * item / len).div_ceil(4);
                cpu.for_shares(len, work, claim, |range, out| {
                    copier.each(items(&range), |i| counts.get(range.start + i) as usize, out);
                });
            }
            Repeats::Each(counts) => {
                let claim = |rows: Range<usize>| take(&mut out, rows.len() * total * item);
                cpu.for_rows(outer, len + total * item / 4, claim, |rows, out| {
                    for (index, out) in rows.zip(out.chunks_exact_mut(total * item)) {
                        let input = row(self.input, index, len * item);
                        copier.each(input, |i| counts.get(i) as usize, out);
                    }
                });
            }
        }
        Ok(())
    }
}

/// Writes `index(i)` as often as count `i` says, for each `i` in turn.
///
/// # Errors
///
/// If a count is negative, or the counts do not add up to the length of `out`.
pub fn repeat_indices<T: Copy>(
    counts: Indices,
    index: impl Fn(usize) -> T,
    mut out: &mut [T],
) -> Result {
    check_len("out", out.len(), &[checked_total(counts)?])?;
    for i in 0..counts.len() {
        take(&mut out, counts.get(i) as usize).fill(index(i));
    }
    Ok(())
}

/// The sum of the counts. It saturates, and then matches no slice's length.
fn checked_total(counts: Indices) -> Result<usize> {
    (0..counts.len()).try_fold(0_usize, |total, i| match usize::try_from(counts.get(i)) {
        Ok(count) => Ok(total.saturating_add(count)),
        Err(_) => invalid(
            "repeats",
            format!("must not be negative, but element {i} is {}", counts.get(i)),
        ),
    })
}

#[derive(Clone, Copy)]
struct Copier {
    level: Level,
    /// Of the whole call.
    out_bytes: usize,
    item: usize,
}

impl Copier {
    fn all(self, input: &[u8], count: usize, out: &mut [u8]) {
        let Self { level, item, .. } = self;
        let stores = Stores::for_output(self.out_bytes);
        let done = if 16_usize.is_multiple_of(item) && count <= bytes::MOST_SHUFFLES {
            bytes::repeat_small(level, stores, input, [item, count], out)
        } else {
            0
        };
        self.each(&input[done..], |_| count, &mut out[done * count..]);
    }

    fn each(self, input: &[u8], count: impl Fn(usize) -> usize, mut out: &mut [u8]) {
        match self.item {
            1 => overlapping::<1, 16>(input, count, out),
            2 => overlapping::<2, 8>(input, count, out),
            4 => overlapping::<4, 8>(input, count, out),
            8 => overlapping::<8, 4>(input, count, out),
            item => {
                let streams = Stores::for_copy(self.out_bytes) == Stores::Streaming
                    && item >= bytes::LEAST_STREAMED;
                for (i, from) in input.chunks_exact(item).enumerate() {
                    for to in take(&mut out, count(i) * item).chunks_exact_mut(item) {
                        if streams {
                            bytes::stream(self.level, from, to);
                        } else {
                            to.copy_from_slice(from);
                        }
                    }
                }
            }
        }
    }
}

/// Writes a whole run of copies whatever the count; the next item overwrites the surplus.
fn overlapping<const ITEM: usize, const RUN: usize>(
    input: &[u8],
    count: impl Fn(usize) -> usize,
    out: &mut [u8],
) {
    let out = out.as_chunks_mut::<ITEM>().0;
    let mut at = 0;
    for (i, &item) in input.as_chunks().0.iter().enumerate() {
        let count = count(i);
        match out.get_mut(at..at + RUN) {
            Some(run) if count <= RUN => run.fill(item),
            _ => out[at..at + count].fill(item),
        }
        at += count;
    }
}
