//! One allocation of host memory, ours or another allocator's.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

const ALIGNMENT: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// Gives a block back to an allocator that is not ours.
pub type Deleter = unsafe extern "C" fn(*mut u8);

/// Host memory, which goes back to its allocator when this is dropped.
pub struct HostBlock {
    base: NonNull<u8>,
    len: usize,
    origin: Origin,
}

enum Origin {
    /// What Rust's allocator returned, which `base` is rounded up from. All of it is initialised.
    Ours(NonNull<u8>, Layout),
    Foreign(Deleter),
}

// SAFETY: a block owns its allocation, and any thread may free that.
unsafe impl Send for HostBlock {}
// SAFETY: a shared block gives out its address and length, and never touches the memory.
unsafe impl Sync for HostBlock {}

impl HostBlock {
    /// Zero bytes, aligned for any vector load.
    pub(super) fn zeroed(len: usize) -> Option<Self> {
        let alignment = if wants_huge_pages(len) {
            HUGE_PAGE
        } else {
            ALIGNMENT
        };
        // Asked for a large alignment, the system allocator clears by hand instead of using
        // `calloc`, so the block is aligned here.
        let layout = Layout::array::<u8>(len.checked_add(alignment)?).ok()?;
        // SAFETY: the layout is not empty, as it includes `alignment` bytes.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        // SAFETY: the allocation is `alignment` bytes longer than the block.
        let base = unsafe { start.add(start.addr().get().wrapping_neg() % alignment) };
        advise_huge_pages(base.as_ptr(), len);
        Some(Self {
            base,
            len,
            origin: Origin::Ours(start, layout),
        })
    }

    /// Takes over `len` bytes of another allocator, which need not be initialised.
    ///
    /// # Safety
    ///
    /// Nothing else uses or frees them, and any thread may call `deleter(base)` to free them.
    pub unsafe fn foreign(base: NonNull<u8>, len: usize, deleter: Deleter) -> Self {
        Self {
            base,
            len,
            origin: Origin::Foreign(deleter),
        }
    }

    /// The address and the length. The memory is not freed.
    pub fn into_raw(self) -> (*mut u8, usize) {
        let block = ManuallyDrop::new(self);
        (block.base(), block.len)
    }

    pub(super) fn base(&self) -> *mut u8 {
        self.base.as_ptr()
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Whether it comes from the allocator that has this deleter, or from ours if there is none.
    pub(super) fn is_from(&self, allocator: Option<Deleter>) -> bool {
        match (&self.origin, allocator) {
            (Origin::Ours(..), None) => true,
            (Origin::Foreign(own), Some(deleter)) => ptr::fn_addr_eq(*own, deleter),
            _ => false,
        }
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        match self.origin {
            // SAFETY: `zeroed` allocated `start` with this layout, and only this drop frees it.
            Origin::Ours(start, layout) => unsafe { alloc::dealloc(start.as_ptr(), layout) },
            // SAFETY: `foreign` was given the memory for good, with the function that frees it.
            Origin::Foreign(deleter) => unsafe { deleter(self.base()) },
        }
    }
}

fn wants_huge_pages(len: usize) -> bool {
    len >= 2 * HUGE_PAGE
}

/// For fresh memory: faulting in small pages costs several times what a kernel does with them.
pub fn advise_huge_pages(base: *mut u8, len: usize) {
    #[cfg(target_os = "linux")]
    if wants_huge_pages(len) {
        let skipped = base.addr().wrapping_neg() % HUGE_PAGE;
        let start = base.wrapping_add(skipped).cast();
        // SAFETY: this advice changes no contents, wherever it points. A refusal is harmless.
        unsafe { libc::madvise(start, len - skipped, libc::MADV_HUGEPAGE) };
    }
}
