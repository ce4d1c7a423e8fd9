//! Values that another thread may use only while the thread that made them lives.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

/// Whether the owner is gone. A value is used under the read lock.
type Ended = Arc<RwLock<bool>>;

/// A thread's side. Dropping it waits until each of its [`Pending`] values is used or dropped.
/// Those that are left when its patience ends are never touched again.
pub(super) struct Owner {
    ended: Ended,
    patience: Duration,
    process: u32,
}

impl Owner {
    pub(super) fn new(patience: Duration) -> Self {
        Self {
            ended: Ended::default(),
            patience,
            process: process::id(),
        }
    }

    pub(super) fn hand_over<T>(&self, value: T) -> Pending<T> {
        Pending {
            value: Some(value),
            ended: self.ended.clone(),
        }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // The user of the values is not in a forked child, and may have held the lock.
        if process::id() != self.process {
            return;
        }
        let start = Instant::now();
        while Arc::strong_count(&self.ended) > 1 && start.elapsed() < self.patience {
            thread::sleep(Duration::from_micros(500));
        }
        *self.ended.write().unwrap_or_else(PoisonError::into_inner) = true;
    }
}

/// A value on its way to another thread.
pub(super) struct Pending<T> {
    value: Option<T>,
    ended: Ended,
}

impl<T> Pending<T> {
    /// Gives the value to `consume`, while its owner is held back. If the owner is gone already,
    /// the value is leaked and the result is `None`.
    pub(super) fn consume<R>(mut self, consume: impl FnOnce(T) -> R) -> Option<R> {
        self.take_if_owned(consume)
    }

    fn take_if_owned<R>(&mut self, consume: impl FnOnce(T) -> R) -> Option<R> {
        let value = self.value.take()?;
        let ended = self.ended.read().unwrap_or_else(PoisonError::into_inner);
        if *ended {
            mem::forget(value);
            return None;
        }
        Some(consume(value))
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.take_if_owned(drop);
    }
}
