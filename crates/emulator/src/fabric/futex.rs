//! How a rank sleeps until another has done something for it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// A counter in shared memory, which threads of any process can wait on.
#[repr(transparent)]
pub(crate) struct Doorbell(AtomicU32);

impl Doorbell {
    /// Take it before looking for something to do, and [`wait`](Self::wait) misses no ring.
    pub fn rings(&self) -> u32 {
        self.0.load(Ordering::SeqCst)
    }

    pub fn ring(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
        // SAFETY: the word is live and aligned.
        unsafe { libc::syscall(libc::SYS_futex, self.0.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
    }

    /// Sleeps unless it has rung more often than `rings`. It may wake early.
    pub fn wait(&self, rings: u32, limit: Duration) {
        let limit = libc::timespec {
            tv_sec: limit.as_secs() as libc::time_t,
            tv_nsec: limit.subsec_nanos().into(),
        };
        let word = self.0.as_ptr();
        // SAFETY: the word is live and aligned, and the limit outlives the call.
        unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAIT, rings, &limit) };
    }
}
