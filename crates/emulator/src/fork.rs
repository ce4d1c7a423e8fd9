//! Keeps `fork` from copying a lock that another thread holds, which the child could never take.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Once;

use crate::slots::AllLocks;

thread_local! {
    // It has no destructor, so a thread can fork while it ends.
    static HELD: Cell<Option<ManuallyDrop<AllLocks>>> = const { Cell::new(None) };
}

extern "C" fn before() {
    HELD.set(Some(ManuallyDrop::new(AllLocks::take())));
}

extern "C" fn in_parent() {
    if let Some(locks) = HELD.take() {
        ManuallyDrop::into_inner(locks).release_in_parent();
    }
}

extern "C" fn in_child() {
    if let Some(locks) = HELD.take() {
        ManuallyDrop::into_inner(locks).release_in_child();
    }
}

/// From now on, a fork waits for the locks that other threads hold, and the kernels that they run.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // SAFETY: the handlers only take and release our locks, and glibc forgets them if this
        // library is unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    });
}
