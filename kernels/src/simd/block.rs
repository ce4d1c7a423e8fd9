//! Walking a row a few vectors at a time. The ragged end runs the same code on zero padding, so
//! an element's result does not depend on where in the row it lies.

use bytemuck::Pod;

use super::isa::{Element, Isa, MAX_LANES};

/// A position in a row. Whether it is `whole` is a constant wherever a block is used.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) at: usize,
    pub(super) whole: bool,
}

/// Runs `$body` for each block of `$width` elements in a row of `$len`. The rows that the body
/// reads and writes must have exactly that length.
macro_rules! for_blocks {
    ($len:expr, $width:expr, |$block:ident| $body:expr) => {{
        let (len, width) = ($len, $width);
        let mut at = 0;
        while at + width <= len {
            let $block = $crate::simd::block::Block { at, whole: true };
            $body;
            at += width;
        }
        if at < len {
            let $block = $crate::simd::block::Block { at, whole: false };
            $body;
        }
    }};
}
pub(super) use for_blocks;

impl Block {
    /// Loads the block's vector number `index`.
    #[inline(always)]
    pub(super) fn load<S: Isa, T: Element>(self, simd: S, row: &[T], index: usize) -> S::f32s {
        let at = self.at + index * S::LANES;
        if self.whole {
            T::load(simd, &row[at..at + S::LANES])
        } else {
            T::load(simd, &padded::<T, MAX_LANES>(row, at)[..S::LANES])
        }
    }

    /// Stores the block's first two vectors.
    #[inline(always)]
    pub(super) fn store<S: Isa, T: Element>(self, simd: S, values: [S::f32s; 2], row: &mut [T]) {
        if self.whole {
            T::store(simd, values, &mut row[self.at..self.at + 2 * S::LANES]);
        } else {
            let mut buffer = [T::zeroed(); 2 * MAX_LANES];
            T::store(simd, values, &mut buffer[..2 * S::LANES]);
            copy_prefix(&buffer, &mut row[self.at..]);
        }
    }
}

/// `row[at..at + N]`, with zeros past the end of the row.
#[inline(never)]
pub(super) fn padded<T: Pod, const N: usize>(row: &[T], at: usize) -> [T; N] {
    let mut buffer = [T::zeroed(); N];
    copy_prefix(row.get(at..).unwrap_or_default(), &mut buffer);
    buffer
}

#[inline(never)]
pub(super) fn copy_prefix<T: Copy>(from: &[T], to: &mut [T]) {
    let len = from.len().min(to.len());
    to[..len].copy_from_slice(&from[..len]);
}
