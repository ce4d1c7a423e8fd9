//! The memory behind large CPU outputs.
//!
//! The C library gives a large block back to the system when it is freed, and the system clears
//! each page of the next one, which takes as long as most kernels do. So we keep a few freed blocks,
//! and hand out the latest that fits, which may even be in a cache still. They stay torch's own, in
//! ordinary storages: only the function that frees them is ours.

mod storage;

use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use self::storage::{DataPtr, Deleter};
use crate::abi::{Handle, is_forked};
use crate::gate::knows_torch;

/// The C library never gives smaller blocks back one by one.
const LARGE: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;
const KEPT_BYTES: usize = 256 << 20;
const KEPT_BLOCKS: usize = 32;

/// That of torch's CPU allocator.
static DELETER: OnceLock<Deleter> = OnceLock::new();

static BLOCKS: Mutex<Blocks> = Mutex::new(Blocks {
    in_use: BTreeMap::new(),
    kept: VecDeque::new(),
});

/// Each block is an exposed address and a length.
struct Blocks {
    in_use: BTreeMap<usize, usize>,
    /// Oldest first.
    kept: VecDeque<(usize, usize)>,
}

impl Blocks {
    /// The latest that is at most an eighth too long.
    fn take_fitting(&mut self, bytes: usize) -> Option<(usize, usize)> {
        let fits = |&(_, len): &(usize, usize)| (bytes..=bytes + bytes / 8).contains(&len);
        self.kept.remove(self.kept.iter().rposition(fits)?)
    }

    /// The address of the oldest, if too much is kept.
    fn take_excess(&mut self) -> Option<usize> {
        let bytes: usize = self.kept.iter().map(|&(_, len)| len).sum();
        let too_much = bytes > KEPT_BYTES || self.kept.len() > KEPT_BLOCKS;
        Some(self.kept.pop_front_if(|_| too_much)?.0)
    }
}

/// `None` in a forked child, where the lock may be held by a thread that is gone.
fn blocks() -> Option<MutexGuard<'static, Blocks>> {
    (!is_forked()).then(|| BLOCKS.lock().unwrap_or_else(PoisonError::into_inner))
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
        if bytes >= 2 * HUGE_PAGE {
            advise_huge_pages(base, bytes);
        }
        base
    })
}

/// Has the storage's block come back to us. If a kept one fits, that takes its place and is returned.
///
/// # Safety
///
/// As for [`prepare`].
unsafe fn exchange(tensor: &Handle, base: *mut u8, bytes: usize) -> Option<*mut u8> {
    if bytes > KEPT_BYTES || !knows_torch() || is_forked() {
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
    let mut blocks = blocks().filter(|_| ptr::fn_addr_eq(deleter, pointer.deleter))?;
    let kept = blocks.take_fitting(bytes);
    let (address, len) = kept.unwrap_or((base.expose_provenance(), bytes));
    blocks.in_use.insert(address, len);
    drop(blocks);

    let data = ptr::with_exposed_provenance_mut(address);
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
    let free = DELETER.get().expect("a block came with its deleter");
    let Some(mut blocks) = blocks() else {
        // SAFETY: the block is of torch's allocator, and its storage is done with it.
        return unsafe { free(base) };
    };
    let block = blocks.in_use.remove_entry(&base.addr());
    blocks.kept.extend(block);
    while let Some(oldest) = blocks.take_excess() {
        // SAFETY: it was kept, so no storage refers to it.
        unsafe { free(ptr::with_exposed_provenance_mut(oldest)) };
    }
}

/// Faulting in fresh small pages costs several times what a kernel does with them.
fn advise_huge_pages(base: *mut u8, bytes: usize) {
    let skipped = base.addr().wrapping_neg() % HUGE_PAGE;
    let length = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
    let start = base.wrapping_add(skipped).cast();
    // SAFETY: the range lies in the tensor, and advice changes no contents. A refusal is harmless.
    unsafe { libc::madvise(start, length, libc::MADV_HUGEPAGE) };
}
