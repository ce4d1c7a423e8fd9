//! Reports the executors that a thread leaves behind when it ends.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::handle::SLOTS;
use crate::{slots, thread};

/// How long an ending thread waits for another to launch its executors. CANN waits a minute.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

thread_local! {
    static EXIT: Exit = const { Exit { slots: Cell::new(0) } };
}

/// Has the end of this thread check for executors that it made in `slot`.
pub(crate) fn watch(slot: usize) {
    // Fails only when the thread is already past that check.
    let _ = EXIT.try_with(|exit| exit.slots.set(exit.slots.get() | 1 << slot));
}

struct Exit {
    slots: Cell<u64>,
}

impl Drop for Exit {
    fn drop(&mut self) {
        let deadline = Instant::now() + EXIT_TIMEOUT;
        for slot in (0..SLOTS).filter(|slot| self.slots.get() >> slot & 1 == 1) {
            let waiting =
                || slots::with(slot, |state| state.has_executors_of(thread::id())) == Some(true);
            while waiting() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
            slots::with(slot, |state| state.report_executors_of(thread::id()));
        }
    }
}
