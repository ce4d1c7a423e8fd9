//! `repeat_interleave` on bytes.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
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
    pub fn run(&self, cpu: Cpu, mut out: &mut [u8]) -> Result {
        let [outer, len, item] = self.shape;
        check_len("input", self.input.len(), &self.shape)?;
        let total = self.checked_total()?;
        check_len("out", out.len(), &[outer, total, item])?;
        if out.is_empty() {
            return Ok(());
        }
        let input = self.input;
        match self.repeats {
            Repeats::All(count) => {
                let claim = |items: Range<usize>| take(&mut out, items.len() * count * item);
                cpu.for_rows(
                    outer * len,
                    (count * item).div_ceil(4),
                    claim,
                    |items, out| {
                        repeat_all(
                            &input[items.start * item..items.end * item],
                            item,
                            count,
                            out,
                        );
                    },
                );
            }
            Repeats::Each(counts) if outer == 1 => {
                let claim = |items: Range<usize>| {
                    take(&mut out, items.map(|i| counts.get(i) as usize * item).sum())
                };
                cpu.for_rows(
                    len,
                    (total * item / len).div_ceil(4),
                    claim,
                    |items, out| {
                        let input = &input[items.start * item..items.end * item];
                        repeat_each(input, item, |i| counts.get(items.start + i) as usize, out);
                    },
                );
            }
            Repeats::Each(counts) => {
                let claim = |rows: Range<usize>| take(&mut out, rows.len() * total * item);
                cpu.for_rows(outer, len + total * item / 4, claim, |rows, out| {
                    for (index, out) in rows.zip(out.chunks_exact_mut(total * item)) {
                        repeat_each(
                            row(input, index, len * item),
                            item,
                            |i| counts.get(i) as usize,
                            out,
                        );
                    }
                });
            }
        }
        Ok(())
    }

    /// The sum of the counts. It saturates, and then matches no slice's length.
    fn checked_total(&self) -> Result<usize> {
        let len = self.shape[1];
        let counts = match self.repeats {
            Repeats::All(count) => return Ok(len.saturating_mul(count)),
            Repeats::Each(counts) => counts,
        };
        check_len("repeats", counts.len(), &[len])?;
        (0..len).try_fold(0_usize, |total, i| match usize::try_from(counts.get(i)) {
            Ok(count) => Ok(total.saturating_add(count)),
            Err(_) => invalid(
                "repeats",
                format!("must not be negative, but element {i} is {}", counts.get(i)),
            ),
        })
    }
}

fn repeat_all(input: &[u8], item: usize, count: usize, out: &mut [u8]) {
    /// With both sizes constant, the compiler turns this into vector shuffles.
    fn fixed<const ITEM: usize, const COUNT: usize>(input: &[u8], out: &mut [u8]) {
        let groups = out.as_chunks_mut::<ITEM>().0.as_chunks_mut::<COUNT>().0;
        groups
            .iter_mut()
            .zip(input.as_chunks().0)
            .for_each(|(group, &item)| *group = [item; COUNT]);
    }
    match (item, count) {
        (_, 1) => out.copy_from_slice(input),
        (1, 2) => fixed::<1, 2>(input, out),
        (2, 2) => fixed::<2, 2>(input, out),
        (4, 2) => fixed::<4, 2>(input, out),
        (1, 4) => fixed::<1, 4>(input, out),
        (2, 4) => fixed::<2, 4>(input, out),
        _ => repeat_each(input, item, |_| count, out),
    }
}

fn repeat_each(input: &[u8], item: usize, count: impl Fn(usize) -> usize, mut out: &mut [u8]) {
    /// Writes a whole run of copies whatever the count; the next item overwrites the surplus.
    fn small<const ITEM: usize, const RUN: usize>(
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
    match item {
        1 => small::<1, 16>(input, count, out),
        2 => small::<2, 8>(input, count, out),
        4 => small::<4, 4>(input, count, out),
        8 => small::<8, 4>(input, count, out),
        _ => {
            for (i, bytes) in input.chunks_exact(item).enumerate() {
                (0..count(i)).for_each(|_| take(&mut out, item).copy_from_slice(bytes));
            }
        }
    }
}
