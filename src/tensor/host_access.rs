//! The locks under which threads take turns with host memory.

use std::ptr;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::Tensor;

/// The right to read some host tensors and to write others, until it is dropped.
pub(crate) struct HostAccess<'a> {
    _locks: Vec<StorageLock<'a>>,
}

struct StorageLock<'a> {
    lock: &'a RwLock<()>,
    writes: bool,
    reading: Option<RwLockReadGuard<'a, ()>>,
    writing: Option<RwLockWriteGuard<'a, ()>>,
}

impl<'a> HostAccess<'a> {
    /// Locks each host storage once, in the order of their addresses, so that no two callers can
    /// wait for each other. Tensors elsewhere are ignored.
    pub(crate) fn lock(
        reads: impl IntoIterator<Item = &'a Tensor>,
        writes: impl IntoIterator<Item = &'a Tensor>,
    ) -> Self {
        let reads = reads.into_iter().map(|tensor| (tensor, false));
        let writes = writes.into_iter().map(|tensor| (tensor, true));
        let mut locks = Vec::with_capacity(16);
        locks.extend(reads.chain(writes).filter_map(|(tensor, writes)| {
            let lock = tensor.storage.as_ref()?.host_lock()?;
            Some(StorageLock {
                lock,
                writes,
                reading: None,
                writing: None,
            })
        }));
        locks.sort_unstable_by_key(|storage| (ptr::from_ref(storage.lock), !storage.writes));
        locks.dedup_by_key(|storage| ptr::from_ref(storage.lock));
        // Any bytes are a valid tensor, so a panic under the lock breaks nothing.
        for storage in &mut locks {
            if storage.writes {
                storage.writing =
                    Some(storage.lock.write().unwrap_or_else(PoisonError::into_inner));
            } else {
                storage.reading = Some(storage.lock.read().unwrap_or_else(PoisonError::into_inner));
            }
        }
        Self { _locks: locks }
    }
}
