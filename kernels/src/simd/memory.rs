//! Hints that keep memory busy: prefetches, and stores that bypass the caches.

pub(crate) const CACHE_LINE: usize = 64;

/// How a kernel writes its large outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stores {
    Cached,
    /// Past the caches, which saves reading each line before it is overwritten. Only a job of
    /// `Cpu::for_each` may stream, and it must not touch what it streamed again.
    Streaming,
}

impl Stores {
    /// Smaller outputs may still be in a cache when the next operator reads them.
    const STREAMED_BYTES: usize = 8 << 20;

    pub(crate) fn for_output(bytes: usize) -> Self {
        if bytes >= Self::STREAMED_BYTES {
            Self::Streaming
        } else {
            Self::Cached
        }
    }

    /// The same for an output that is only copied. The C library's copy does not read a line before
    /// overwriting it either, and is the faster while the last-level cache holds the output.
    pub(crate) fn for_copy(bytes: usize) -> Self {
        Self::for_output(bytes / 4)
    }

    /// How to write `bytes` at a time. Streaming part of a cache line is slower than not streaming.
    #[inline(always)]
    pub(super) fn of(self, bytes: usize) -> Self {
        if bytes >= CACHE_LINE {
            self
        } else {
            Self::Cached
        }
    }

    /// Orders this thread's streamed stores before whatever it does next.
    pub(crate) fn fence() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

/// Compiles `$body` once for each way of storing, so that its loop need not ask which it is.
macro_rules! for_stores {
    ($simd:ident, $stores:ident, $body:expr) => {
        if $crate::simd::isa::is_tuned($simd) && $stores == Stores::Streaming {
            let $stores = Stores::Streaming;
            $body
        } else {
            let $stores = Stores::Cached;
            $body
        }
    };
}
pub(super) use for_stores;

/// Asks for the cache line of `start[index]`, which may lie anywhere and is about to be used.
#[inline(always)]
pub(super) fn prefetch<T>(start: *const T, index: usize) {
    prefetch_into::<1>(start.wrapping_add(index).cast());
}

/// [`prefetch`] for a line that is needed later, and would only crowd the first-level cache.
#[inline(always)]
pub(super) fn prefetch_far<T>(start: *const T, index: usize) {
    prefetch_into::<2>(start.wrapping_add(index).cast());
}

#[inline(always)]
fn prefetch_into<const CACHE: u8>(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match CACHE {
            1 => _mm_prefetch::<_MM_HINT_T0>(address),
            _ => _mm_prefetch::<_MM_HINT_T1>(address),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register or memory.
    unsafe {
        std::arch::asm!(
            "prfm pldl{}keep, [{}]",
            const CACHE,
            in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// The distance from `row[at]` to what is read `bytes` later, when several rows are read side by
/// side. The row that takes this one's place afterwards starts `next` elements after it.
#[inline(always)]
pub(super) fn ahead_among<T>(row: &[T], at: usize, bytes: usize, next: usize) -> usize {
    let ahead = (bytes / size_of::<T>()).min(row.len());
    if at + ahead < row.len() {
        ahead
    } else {
        ahead + next - row.len()
    }
}

/// The part of a matrix that is needed next, prefetched in portions while arithmetic goes on.
pub(crate) struct Lookahead {
    row: *const u8,
    offset: usize,
    row_bytes: usize,
    stride: usize,
    lines_left: usize,
    lines_per_step: usize,
}

impl Lookahead {
    /// `rows` stretches of `row_bytes`, `stride` bytes apart, from `matrix[start]` on.
    pub(crate) fn new(matrix: &[u8], start: usize, [rows, row_bytes, stride]: [usize; 3]) -> Self {
        let rows = if start < matrix.len() { rows } else { 0 };
        Self {
            row: matrix.as_ptr().wrapping_add(start),
            offset: 0,
            row_bytes,
            stride,
            lines_left: rows * row_bytes.div_ceil(CACHE_LINE),
            lines_per_step: 0,
        }
    }

    pub(super) fn spread_over(&mut self, steps: usize) {
        self.lines_per_step = self.lines_left.div_ceil(steps.max(1));
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        let lines = self.lines_per_step.min(self.lines_left);
        self.lines_left -= lines;
        for _ in 0..lines {
            prefetch_far(self.row, self.offset);
            self.offset += CACHE_LINE;
            if self.offset >= self.row_bytes {
                (self.row, self.offset) = (self.row.wrapping_add(self.stride), 0);
            }
        }
    }
}
