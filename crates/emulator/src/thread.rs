//! What CANN keeps for each thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::handle::Handle;
use crate::slots;

/// How long an ending thread waits for another to launch its executors. CANN waits a minute.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

// The first two have no destructor, so a client's own thread-local destructors can still call in.
thread_local! {
    static ID: Cell<u64> = const { Cell::new(0) };
    /// For each slot: the emulator that held it when the context was set, and that context.
    static CONTEXTS: [Cell<(u64, Handle)>; slots::COUNT] =
        const { [const { Cell::new((0, Handle::NULL)) }; slots::COUNT] };
    static EXIT: Exit = const { Exit { slots: Cell::new(0) } };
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

/// Has the end of this thread check for executors that it made in `slot`.
pub(crate) fn watch_exit(slot: usize) {
    // Fails only when the thread is already past that check.
    let _ = EXIT.try_with(|exit| exit.slots.set(exit.slots.get() | 1 << slot));
}

struct Exit {
    slots: Cell<u64>,
}

impl Drop for Exit {
    fn drop(&mut self) {
        let deadline = Instant::now() + EXIT_PATIENCE;
        for slot in (0..slots::COUNT).filter(|slot| self.slots.get() >> slot & 1 == 1) {
            let waiting = || slots::with(slot, |state| state.has_executors_of(id())) == Some(true);
            while waiting() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
            slots::with(slot, |state| state.report_executors_of(id()));
        }
    }
}
