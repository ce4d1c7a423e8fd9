//! A few rows times int4 weights, with the depth shared among threads.
//!
//! A row of int4 is so short that threads with a part of each would read the same memory.

use super::DType;
use super::block::{Blocks, typed};
use super::dequantize::Dequantizer;
use super::elements::Source;
use super::panels::sizes;
use super::view::View;
use crate::Cpu;
use crate::error::Result;
use crate::scratch::Scratch;
use crate::simd::int4::STRIP;

/// More slabs keep more threads busy, but each has sums that must be added. So their number is the
/// square root of the depth in these units: 2 from a depth of 512, and 4 from 2,048.
const DEPTH_UNIT: usize = 128;

/// Slabs start at multiples of this, as the usual groups do.
const ALIGNMENT: usize = 32;

/// The most strips of a job, so that the rows that it prefetches fit the cache.
const MOST_STRIPS: usize = 64;

/// `a @ b` with its scales, as `[strips, rows, STRIP]` at the start of the result. No size may be
/// 0. The slabs depend only on the depth, so the threads do not change the rounding.
pub(super) fn sums(
    cpu: Cpu,
    threads: usize,
    [a, b]: [View; 2],
    dequantizer: &Dequantizer,
) -> Result<Scratch<[f32; STRIP]>> {
    let [rows, depth, columns] = sizes(a, b);
    let slabs = 1 << (depth / DEPTH_UNIT).max(1).isqrt().ilog2();
    let start = |slab: usize| (depth.div_ceil(slabs).next_multiple_of(ALIGNMENT) * slab).min(depth);
    let strips = columns.div_ceil(STRIP);
    let job_strips = strips.div_ceil(threads.div_ceil(slabs)).min(MOST_STRIPS);

    let mut sums = Scratch::new(slabs * strips * rows)?;
    let by_slab = sums.chunks_mut(strips * rows).enumerate();
    let jobs = by_slab.flat_map(|(slab, sums)| {
        let parts = sums.chunks_mut(job_strips * rows).enumerate();
        parts.map(move |(index, sums)| (slab, index * job_strips * STRIP, sums))
    });
    cpu.try_for_each(threads, jobs, |(slab, column, sums)| {
        let steps = start(slab)..start(slab + 1);
        let left = Source::new(a.with(a.layout.narrow(1, steps.clone())));
        let mut blocks = Blocks::new(cpu.level, DType::F32);
        let left = typed(blocks.read(&left, 0..rows * steps.len())?);
        let weights = b.with(b.layout.narrow(1, column..columns));
        let weights = dequantizer.int4_weights(weights, column);
        // Summed in place, each pass would have the processor prefetch the next job's sums away.
        let mut own = Scratch::new(sums.len())?;
        weights.multiply(cpu.level, left, steps, &mut own);
        sums.copy_from_slice(&own);
        Ok(())
    })?;

    let (totals, others) = sums.as_flattened_mut().split_at_mut(strips * rows * STRIP);
    for slab in others.chunks(totals.len()) {
        for (total, sum) in totals.iter_mut().zip(slab) {
            *total += sum;
        }
    }
    Ok(sums)
}
