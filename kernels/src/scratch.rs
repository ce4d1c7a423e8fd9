//! Cache-line aligned working memory, reused from call to call on each thread.
//!
//! Memory whose size follows the input comes from here, so that a lack of it is an error.

use std::cell::RefCell;
use std::iter;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::simd::CACHE_LINE;

/// Larger buffers go back to the allocator.
const KEPT_BYTES: usize = 2 << 20;

thread_local! {
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Scratch<T> {
    buffer: Vec<u8>,
    start: usize,
    bytes: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Scratch<T> {
    /// Holds `len` elements with whatever values the last user left.
    pub(crate) fn new(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let buffer = spare_buffer(bytes.saturating_add(CACHE_LINE))?;
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Ok(Self {
            buffer,
            start,
            bytes,
            element: PhantomData,
        })
    }

    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let mut scratch = Self::new(len)?;
        bytemuck::fill_zeroes(&mut scratch);
        Ok(scratch)
    }
}

/// `Vec::with_capacity`, which would abort the process for want of memory.
pub(crate) fn try_with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut empty = Vec::new();
    if empty.try_reserve_exact(len).is_err() {
        let bytes = len.saturating_mul(size_of::<T>());
        return Err(Error::OutOfMemory { bytes });
    }
    Ok(empty)
}

/// `collect`, which would abort the process for want of memory.
pub(crate) fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = try_with_capacity(items.len())?;
    collected.extend(items);
    Ok(collected)
}

/// The smallest spare buffer that holds `bytes`, or a new one in place of one that does not.
fn spare_buffer(bytes: usize) -> Result<Vec<u8>> {
    let spare = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let best = (0..spare.len()).min_by_key(|&i| (spare[i].len() < bytes, spare[i].len()))?;
        Some(spare.swap_remove(best)).filter(|buffer| buffer.len() >= bytes)
    });
    match spare {
        Ok(Some(buffer)) => Ok(buffer),
        _ => try_collect(iter::repeat_n(0, bytes)),
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        if self.buffer.len() <= KEPT_BYTES {
            let buffer = std::mem::take(&mut self.buffer);
            // A thread that is exiting has no list any more, and simply frees the buffer.
            let _ = SPARE.try_with(|spare| spare.borrow_mut().push(buffer));
        }
    }
}

impl<T: Pod> Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.buffer[self.start..][..self.bytes])
    }
}

impl<T: Pod> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.buffer[self.start..][..self.bytes])
    }
}

/// A row stride for 32-bit elements that holds `len` rounded up to whole tiles, and is an odd
/// number of cache lines, so that the rows of a panel fall into different cache sets.
pub(crate) fn panel_stride(len: usize) -> usize {
    len.next_multiple_of(64) + 16
}
