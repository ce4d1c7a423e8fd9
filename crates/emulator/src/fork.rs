//! Keeps `fork` from copying a lock that another thread holds, which the child could never take.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Once;

use crate::slots::{self, AllLocks};

thread_local! {
    // It has no destructor, so a thread can fork while it ends.
    static HELD: Cell<Option<ManuallyDrop<AllLocks>>> = const { Cell::new(None) };
}

extern "C" fn before() {
    HELD.set(Some(ManuallyDrop::new(slots::lock_all())));
}

extern "C" fn after() {
    drop(HELD.take().map(ManuallyDrop::into_inner));
}

/// From now on, a fork waits for the calls that other threads are making.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // SAFETY: the handlers only take and release our locks, and glibc forgets them if this
        // library is unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
    });
}
