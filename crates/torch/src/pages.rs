//! The memory behind large CPU outputs.
//!
//! Once freed it goes to the library's cache of host blocks, and serves a later output. The blocks
//! stay torch's own, in storages like any other: only the function that frees them is ours.

mod storage;

use std::collections::BTreeMap;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ascend_ops::host_cache::{self, Deleter, HostBlock};

use self::storage::DataPtr;
use crate::abi::{Handle, is_forked};
use crate::gate::knows_torch;

/// The C library never gives smaller blocks back one by one.
const LARGE: usize = 128 << 10;

/// That of torch's CPU allocator.
static DELETER: OnceLock<Deleter> = OnceLock::new();

/// The length of each block that is in a storage, by its address. A deleter is told only that.
static LENGTHS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// `None` in a forked child, where the lock may be held by a thread that is gone.
///
/// It is held around calls to the cache, which would let the second of two threads miss.
fn lengths() -> Option<MutexGuard<'static, BTreeMap<usize, usize>>> {
    (!is_forked()).then(|| LENGTHS.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Makes a tensor's memory cheap to write, and returns where it starts now.
///
/// # Safety
///
/// Nothing else refers to the tensor or its storage, which is `bytes` on the CPU from `base` on.
#[inline]
pub(crate) unsafe fn prepare(tensor: &Handle, base: *mut u8, bytes: usize) -> *mut u8 {
    if bytes < LARGE {
        return base;
    }
    // SAFETY: the caller has the only reference to the tensor and its storage.
    unsafe { exchange(tensor, base, bytes) }.unwrap_or_else(|| {
        host_cache::advise_huge_pages(base, bytes);
        base
    })
}

/// Has the storage's block come back to us. If a kept one fits, that takes its place and is returned.
///
/// # Safety
///
/// As for [`prepare`].
unsafe fn exchange(tensor: &Handle, base: *mut u8, bytes: usize) -> Option<*mut u8> {
    if bytes > host_cache::CAPACITY || !knows_torch() || is_forked() {
        return None;
    }
    static LAYOUT_HOLDS: OnceLock<bool> = OnceLock::new();
    // SAFETY: a handle points to an `at::Tensor`, which starts with a pointer.
    let inner = unsafe { *tensor.raw().cast::<*mut u8>() };
    if !LAYOUT_HOLDS.get_or_init(|| storage::has_known_layout(inner, base, bytes)) {
        return None;
    }
    // SAFETY: the layout has been probed, and nothing else refers to the storage.
    let pointer = unsafe { &mut *storage::data_ptr(inner) };
    // A program may have given torch another allocator.
    if pointer.data != base || pointer.context != base {
        return None;
    }
    let deleter = *DELETER.get_or_init(|| pointer.deleter);
    let mut lengths = lengths().filter(|_| ptr::fn_addr_eq(deleter, pointer.deleter))?;
    let kept = host_cache::take(bytes, Some(deleter)).map(HostBlock::into_raw);
    let (data, len) = kept.unwrap_or((base, bytes));
    lengths.insert(data.addr(), len);
    drop(lengths);

    *pointer = DataPtr {
        data,
        deleter: keep,
        context: data,
    };
    kept?;
    // SAFETY: the storage no longer refers to `base`.
    unsafe { deleter(base) };
    Some(data)
}

/// # Safety
///
/// [`exchange`] has put `base` in a storage, which is done with it.
unsafe extern "C" fn keep(base: *mut u8) {
    let free = *DELETER.get().expect("a block came with its deleter");
    let mut lengths = lengths();
    let len = lengths
        .as_mut()
        .and_then(|lengths| lengths.remove(&base.addr()));
    match NonNull::new(base).zip(len) {
        // SAFETY: the storage is done with the block, and torch frees memory on any thread.
        Some((base, len)) => host_cache::keep(unsafe { HostBlock::foreign(base, len, free) }),
        // SAFETY: the block is of torch's allocator, and its storage is done with it.
        None => unsafe { free(base) },
    }
}
