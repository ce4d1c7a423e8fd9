//! A forked child has only one thread. It must inherit no lock that another held, and wait for no pool.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};

use ascend_ops::Device;
use ascend_ops_kernels::Serial;

use crate::slots::{self, AllLocks};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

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

extern "C" fn in_child() {
    IS_CHILD.store(true, Ordering::Relaxed);
    after();
}

/// The device that kernels run on.
pub(crate) fn cpu() -> Device {
    if IS_CHILD.load(Ordering::Relaxed) {
        Device::cpu().with_parallel(Arc::new(Serial))
    } else {
        Device::cpu()
    }
}

/// From now on, a fork waits for the calls that other threads are making.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // SAFETY: the handlers only take and release our locks, and glibc forgets them if this
        // library is unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(after), Some(in_child)) };
    });
}
