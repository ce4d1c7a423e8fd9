//! Aligned buffers, and an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

const CACHE_LINE: usize = 64;

/// Elements that start on a cache line, as those of a tensor do.
pub struct Buffer<T> {
    elements: Vec<T>,
    start: usize,
}

impl<T: Copy> Buffer<T> {
    /// `len` elements that repeat `pattern`.
    pub fn cycled(len: usize, pattern: &[T]) -> Self {
        let mut elements = pattern.repeat((len + CACHE_LINE).div_ceil(pattern.len()));
        let start = elements.as_ptr().align_offset(CACHE_LINE);
        elements.truncate(start + len);
        Self { elements, start }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.elements[self.start..]
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements[self.start..]
    }
}

pub struct Counting;

static IN_USE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

impl Counting {
    /// The most bytes that `run` holds at once, on all threads.
    pub fn peak_of(run: impl FnOnce()) -> isize {
        let before = IN_USE.load(Relaxed);
        PEAK.store(before, Relaxed);
        run();
        PEAK.load(Relaxed) - before
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = layout.size().cast_signed();
        PEAK.fetch_max(IN_USE.fetch_add(size, Relaxed) + size, Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size().cast_signed(), Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}
