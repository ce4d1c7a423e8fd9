//! Repeating items of bytes.

use fearless_simd::prelude::*;

use super::block::MAX_BLOCK;
use super::isa::Isa;
use super::level::{Level, dispatch};
use super::memory::{Stores, prefetch};

/// The most copies that [`repeat_small`] makes.
pub(crate) const MOST_SHUFFLES: usize = 16;

/// [`stream`] gains nothing on fewer bytes: it cannot stream their ragged ends.
pub(crate) const LEAST_STREAMED: usize = 512;

const READ_AHEAD: usize = 2048;

/// Writes `count` copies of each item, whose size divides 16. A vector of input is shuffled into
/// `count` vectors of output. Returns how many bytes of input it used; less than a vector is left.
pub(crate) fn repeat_small(
    level: Level,
    stores: Stores,
    input: &[u8],
    [item, count]: [usize; 2],
    out: &mut [u8],
) -> usize {
    #[inline(always)]
    fn run<S: Isa>(
        simd: S,
        stores: Stores,
        input: &[u8],
        [item, count]: [usize; 2],
        out: &mut [u8],
    ) -> usize {
        let len = 4 * S::LANES;
        let sources = &mut [0; MOST_SHUFFLES * MAX_BLOCK][..count * len];
        for (byte, source) in sources.iter_mut().enumerate() {
            *source = (byte / (item * count) * item + byte % item) as u8;
        }
        for (input, out) in input
            .chunks_exact(len)
            .zip(out.chunks_exact_mut(count * len))
        {
            prefetch(input.as_ptr(), READ_AHEAD);
            let items = S::u8s::from_slice(simd, input);
            for (sources, out) in sources.chunks_exact(len).zip(out.chunks_exact_mut(len)) {
                simd.write(
                    items.swizzle_dyn(S::u8s::from_slice(simd, sources)),
                    out,
                    stores,
                );
            }
        }
        input.len() / len * len
    }
    dispatch!(level, |simd| run(simd, stores, input, [item, count], out))
}

/// Copies `from` past the caches, and prefetches what follows it.
pub(crate) fn stream(level: Level, from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn run<S: Isa>(simd: S, from: &[u8], to: &mut [u8]) {
        let len = 4 * S::LANES;
        let start = to.as_ptr().align_offset(len).min(to.len());
        let end = to.len() - (to.len() - start) % len;
        for (from, to) in from[start..end]
            .chunks_exact(len)
            .zip(to[start..end].chunks_exact_mut(len))
        {
            prefetch(from.as_ptr(), READ_AHEAD);
            simd.write(S::u8s::from_slice(simd, from), to, Stores::Streaming);
        }
        to[..start].copy_from_slice(&from[..start]);
        to[end..].copy_from_slice(&from[end..]);
    }
    dispatch!(level, |simd| run(simd, from, to));
}
