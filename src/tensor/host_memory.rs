//! Host memory that is always initialised, yet is not cleared when nobody needs that.
//!
//! Fresh pages come zeroed from the kernel, and a reused block holds what its last tensor left.

use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

use crate::{Error, Result};

const ALIGNMENT: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// Smaller blocks are cheaper to clear than to look up.
const SMALLEST_CACHED: usize = 4 << 10;
const CACHED_BYTES: usize = 256 << 20;
const CACHED_BLOCKS: usize = 32;

/// Freed blocks, oldest first. It is only ever tried, so a `fork` cannot leave it blocking.
static CACHE: Mutex<VecDeque<Block>> = Mutex::new(VecDeque::new());

/// Initialised bytes, aligned for any vector load.
pub(super) struct HostMemory(Option<Block>);

impl HostMemory {
    /// At least `len` bytes of any value.
    pub(super) fn any(len: usize) -> Result<Self> {
        take_cached(len).map_or_else(|| Self::zeroed(len), |block| Ok(Self(Some(block))))
    }

    /// At least `len` zero bytes.
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let block = Block::zeroed(len).or_else(|| {
            CACHE.try_lock().ok()?.clear();
            Block::zeroed(len)
        });
        block
            .map(|block| Self(Some(block)))
            .ok_or_else(|| out_of_memory(len))
    }

    pub(super) fn base(&self) -> *mut u8 {
        self.0
            .as_ref()
            .map_or(ptr::null_mut(), |block| block.base.as_ptr())
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        let Some(block) = self.0.take() else { return };
        if (SMALLEST_CACHED..=CACHED_BYTES).contains(&block.len)
            && let Ok(mut cache) = CACHE.try_lock()
        {
            cache.push_back(block);
            while cache.len() > CACHED_BLOCKS
                || cache.iter().map(|block| block.len).sum::<usize>() > CACHED_BYTES
            {
                cache.pop_front();
            }
        }
    }
}

#[cold]
pub(crate) fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory {
        device: "the host".into(),
        bytes,
        source: None,
    }
}

/// The most recently freed block that is at most an eighth too long.
fn take_cached(len: usize) -> Option<Block> {
    if len < SMALLEST_CACHED {
        return None;
    }
    let mut cache = CACHE.try_lock().ok()?;
    let position = cache
        .iter()
        .rposition(|block| (len..=len + len / 8).contains(&block.len))?;
    cache.remove(position)
}

struct Block {
    base: NonNull<u8>,
    len: usize,
    /// What the allocator returned, which `base` is rounded up from.
    allocation: (NonNull<u8>, Layout),
}

// SAFETY: a block owns its allocation, and gives no access to it by itself.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    fn zeroed(len: usize) -> Option<Self> {
        let alignment = if len >= 2 * HUGE_PAGE {
            HUGE_PAGE
        } else {
            ALIGNMENT
        };
        // Asked for a large alignment, the system allocator clears by hand instead of using
        // `calloc`, so the block is aligned here.
        let layout = Layout::array::<u8>(len.checked_add(alignment)?).ok()?;
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        // SAFETY: the allocation is `alignment` bytes longer than the block.
        let base = unsafe { start.add(start.addr().get().wrapping_neg() % alignment) };
        #[cfg(target_os = "linux")]
        if alignment == HUGE_PAGE {
            // Faulting in small pages costs several times what a kernel does with them.
            // SAFETY: the range is ours, and advice changes no contents. A refusal is harmless.
            unsafe { libc::madvise(base.as_ptr().cast(), len, libc::MADV_HUGEPAGE) };
        }
        Some(Self {
            base,
            len,
            allocation: (start, layout),
        })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let (start, layout) = self.allocation;
        // SAFETY: this is what `zeroed` allocated.
        unsafe { alloc::dealloc(start.as_ptr(), layout) };
    }
}
