//! What CANN keeps for each thread.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::handle::{Handle, SLOTS};

// These have no destructor, so a client's own thread-local destructors can still call in.
thread_local! {
    static ID: Cell<u64> = const { Cell::new(0) };
    /// For each slot: the emulator that held it when the context was set, and that context.
    static CONTEXTS: [Cell<(u64, Handle)>; SLOTS] =
        const { [const { Cell::new((0, Handle::NULL)) }; SLOTS] };
}

/// A number that no other thread or emulator gets.
pub(crate) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(crate) fn id() -> u64 {
    if ID.get() == 0 {
        ID.set(unique());
    }
    ID.get()
}

/// Whether the calling thread has this name, as the kernel knows it.
pub(crate) fn has_name(name: &CStr) -> bool {
    let mut own = [0; 16];
    // SAFETY: the kernel writes at most 16 bytes.
    unsafe { libc::prctl(libc::PR_GET_NAME, own.as_mut_ptr()) };
    own.starts_with(name.to_bytes_with_nul())
}

/// How many threads the process has.
pub(crate) fn count() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mut lines = status.lines();
    let count = lines.find_map(|line| line.strip_prefix("Threads:"))?;
    count.trim().parse().ok()
}

pub(crate) fn context(slot: usize, emulator: u64) -> Handle {
    let (owner, context) = CONTEXTS.with(|contexts| contexts[slot].get());
    if owner == emulator {
        context
    } else {
        Handle::NULL
    }
}

pub(crate) fn set_context(slot: usize, emulator: u64, context: Handle) {
    CONTEXTS.with(|contexts| contexts[slot].set((emulator, context)));
}
