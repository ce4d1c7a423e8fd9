//! Walking a row a few vectors at a time. The ragged end runs the same code on zero padding, so
//! an element's result does not depend on where in the row it lies.

use bytemuck::Pod;

use super::isa::{Element, Isa, Load, MAX_LANES};
use super::memory::{CACHE_LINE, Stores, ahead_among, prefetch};

/// The elements in the widest block.
pub(super) const MAX_BLOCK: usize = 4 * MAX_LANES;

/// How far [`Block::read`] prefetches. Hardware prefetchers stop at the end of a page.
const READ_AHEAD_BYTES: usize = 2048;

/// `N` vectors of a row. At a tuned level, `whole` is a constant wherever a block is used.
#[derive(Clone, Copy)]
pub(super) struct Block<S, const N: usize> {
    pub(super) simd: S,
    pub(super) at: usize,
    pub(super) whole: bool,
}

/// Runs `$body` for each block of `$vectors` vectors in `$range`. A ragged block reaches to the
/// end of the rows that the body uses, so only a range that ends with them may have one.
macro_rules! for_blocks {
    ($simd:expr, $range:expr, $vectors:literal, |$block:ident| $body:expr) => {{
        use $crate::simd::{block::Block, isa::is_tuned};
        let simd = $simd;
        let std::ops::Range { start: mut at, end } = $range;
        let width = $vectors * $crate::simd::isa::Isa::lanes(simd);
        // These are the very checks that slicing makes, so rows of length `end` need no more.
        while is_tuned(simd) && at <= end && end - at >= width {
            let $block = Block::<_, $vectors> {
                simd,
                at,
                whole: true,
            };
            $body;
            at += width;
        }
        // The ragged end or, at a level that is not tuned, every block.
        while at < end {
            let $block = Block::<_, $vectors> {
                simd,
                at,
                whole: !is_tuned(simd) && end - at >= width,
            };
            $body;
            if is_tuned(simd) {
                break;
            }
            at += width;
        }
    }};
}
pub(super) use for_blocks;

/// A copy of `$array` with `$value` at each index `$i`. A closure for `array::from_fn` would be
/// compiled without the level's instructions.
macro_rules! each {
    ($array:expr, |$i:ident| $value:expr) => {{
        let mut array = $array;
        let mut $i = 0;
        while $i < array.len() {
            array[$i] = $value;
            $i += 1;
        }
        array
    }};
}
pub(super) use each;

impl<S: Isa, const N: usize> Block<S, N> {
    const WIDTH: usize = N * S::LANES;

    #[inline(always)]
    pub(super) fn load<T: Load>(self, row: &[T]) -> [S::f32s; N] {
        if S::TUNED {
            self.load_inline(row)
        } else {
            self.load_outlined(row)
        }
    }

    #[inline(never)]
    fn load_outlined<T: Load>(self, row: &[T]) -> [S::f32s; N] {
        self.load_inline(row)
    }

    #[inline(always)]
    fn load_inline<T: Load>(self, row: &[T]) -> [S::f32s; N] {
        let buffer;
        let from = if self.whole {
            &row[self.at..][..Self::WIDTH]
        } else {
            buffer = padded::<T, MAX_BLOCK>(row, self.at);
            &buffer[..Self::WIDTH]
        };
        let zeros = [self.simd.splat(0.0); N];
        each!(zeros, |i| T::load(
            self.simd,
            &from[i * S::LANES..][..S::LANES]
        ))
    }

    /// Loads from a row that comes from memory, and prefetches further on.
    #[inline(always)]
    pub(super) fn read<T: Load>(self, row: &[T]) -> [S::f32s; N] {
        self.prefetch(row, READ_AHEAD_BYTES / size_of::<T>());
        self.load(row)
    }

    /// [`read`](Self::read) for one of several rows. See [`ahead_among`]. A kernel whose `stores`
    /// are cached is small, so its rows are probably in a cache too.
    #[inline(always)]
    pub(super) fn read_among<T: Load>(
        self,
        row: &[T],
        next: usize,
        stores: Stores,
    ) -> [S::f32s; N] {
        let bytes = match stores {
            Stores::Cached => READ_AHEAD_BYTES / 4,
            Stores::Streaming => READ_AHEAD_BYTES,
        };
        self.prefetch(row, ahead_among(row, self.at, bytes, next));
        self.load(row)
    }

    /// Prefetches the block `ahead` elements further on.
    #[inline(always)]
    pub(super) fn prefetch<T>(self, row: &[T], ahead: usize) {
        let per_line = CACHE_LINE / size_of::<T>();
        for line in 0..Self::WIDTH.div_ceil(per_line) {
            prefetch(row.as_ptr(), self.at + ahead + line * per_line);
        }
    }

    /// `N` must be even.
    #[inline(always)]
    pub(super) fn store<T: Element>(self, values: [S::f32s; N], row: &mut [T], stores: Stores) {
        if S::TUNED {
            self.store_inline(values, row, stores);
        } else {
            self.store_outlined(values, row);
        }
    }

    #[inline(never)]
    fn store_outlined<T: Element>(self, values: [S::f32s; N], row: &mut [T]) {
        self.store_inline(values, row, Stores::Cached);
    }

    #[inline(always)]
    fn store_inline<T: Element>(self, values: [S::f32s; N], row: &mut [T], stores: Stores) {
        let mut buffer = [T::zeroed(); MAX_BLOCK];
        let (to, stores) = if self.whole {
            (
                &mut row[self.at..][..Self::WIDTH],
                stores.of(Self::WIDTH * size_of::<T>()),
            )
        } else {
            (&mut buffer[..Self::WIDTH], Stores::Cached)
        };
        for i in 0..N / 2 {
            let to = &mut to[2 * i * S::LANES..][..2 * S::LANES];
            T::store(self.simd, [values[2 * i], values[2 * i + 1]], to, stores);
        }
        if !self.whole {
            copy_prefix(&buffer, &mut row[self.at..]);
        }
    }
}

impl<S: Isa> Block<S, 4> {
    /// Stores a byte for each element.
    #[inline(always)]
    pub(super) fn store_bytes(self, bytes: S::u8s, row: &mut [u8], stores: Stores) {
        if self.whole {
            self.simd.write(
                bytes,
                &mut row[self.at..][..Self::WIDTH],
                stores.of(Self::WIDTH),
            );
        } else {
            let mut buffer = [0; MAX_BLOCK];
            self.simd
                .write(bytes, &mut buffer[..Self::WIDTH], Stores::Cached);
            copy_prefix(&buffer, &mut row[self.at..]);
        }
    }
}

/// `row[at..at + N]`, with zeros past the end of the row.
#[cold]
#[inline(never)]
pub(super) fn padded<T: Pod, const N: usize>(row: &[T], at: usize) -> [T; N] {
    let mut buffer = [T::zeroed(); N];
    copy_prefix(row.get(at..).unwrap_or_default(), &mut buffer);
    buffer
}

#[inline(never)]
fn copy_prefix<T: Copy>(from: &[T], to: &mut [T]) {
    let len = from.len().min(to.len());
    to[..len].copy_from_slice(&from[..len]);
}
