//! Freed blocks of host memory, kept for later tensors: the library's own, and a framework's.
//!
//! The C library gives a large block back to the system when it is freed, and the system clears
//! each page of the next one, which takes as long as most kernels do.

use std::sync::Mutex;
use std::time::Duration;
use std::{mem, thread};

use arrayvec::ArrayVec;

pub use super::host_block::{Deleter, HostBlock, advise_huge_pages};

/// The most bytes that are kept.
pub const CAPACITY: usize = 256 << 20;
const MAX_BLOCKS: usize = 32;
/// Smaller blocks are cheaper to clear than to look up.
const SMALLEST: usize = 4 << 10;

type Blocks = ArrayVec<HostBlock, MAX_BLOCKS>;

/// Oldest first. The lock is only ever tried, so a `fork` cannot leave it blocking.
static CACHE: Mutex<Blocks> = Mutex::new(Blocks::new_const());

/// The latest block that holds `len` bytes and is at most an eighth too long. It comes from the
/// allocator that has this deleter, or from ours if there is none.
pub fn take(len: usize, allocator: Option<Deleter>) -> Option<HostBlock> {
    if !(SMALLEST..=CAPACITY).contains(&len) {
        return None;
    }
    let fits = |block: &HostBlock| {
        (len..=len + len / 8).contains(&block.len()) && block.is_from(allocator)
    };
    let mut cache = CACHE.try_lock().ok()?;
    let position = cache.iter().rposition(fits)?;
    Some(cache.remove(position))
}

/// Keeps a block, at the cost of the oldest ones if need be, or else frees it.
#[inline]
pub fn keep(block: HostBlock) {
    if (SMALLEST..=CAPACITY).contains(&block.len()) {
        insert(block);
    }
}

fn insert(block: HostBlock) {
    // Declared before the guard, so that the slow freeing comes after the lock is released.
    let mut evicted = Blocks::new();
    let Ok(mut cache) = CACHE.try_lock() else {
        return;
    };
    while cache.is_full() || bytes_of(&cache) + block.len() > CAPACITY {
        evicted.push(cache.remove(0));
    }
    cache.push(block);
}

/// Frees the host memory that is kept for later tensors, and returns how many bytes that was.
///
/// Live tensors are not affected. [`Device::empty_cache`](crate::Device::empty_cache) does the
/// same for an NPU.
pub fn empty_host_cache() -> usize {
    // Another thread holds the lock for an instant, but in a forked child it may be held for good.
    for _ in 0..1000 {
        if let Ok(blocks) = CACHE.try_lock().map(|mut cache| mem::take(&mut *cache)) {
            return bytes_of(&blocks);
        }
        thread::sleep(Duration::from_millis(1));
    }
    0
}

fn bytes_of(blocks: &[HostBlock]) -> usize {
    blocks.iter().map(HostBlock::len).sum()
}
