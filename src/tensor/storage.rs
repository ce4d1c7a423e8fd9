//! The memory behind tensors, and who may touch it.

use std::ptr;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::host_memory::HostMemory;
use super::read_only::Fixed;
use crate::runtime::{DeviceMemory, Loan};
use crate::{Device, DeviceKind, Tensor};

/// Whatever keeps lent memory alive.
pub(crate) type Owner = Box<dyn Send + Sync>;

/// A stretch of memory that any number of views share.
pub(crate) struct Storage {
    pub(crate) base: *mut u8,
    pub(crate) len: usize,
    location: Location,
    pub(super) fixed: Option<Box<Fixed>>,
    /// Whether it was made on `reference`, where the methods of its tensors then run.
    pub(super) is_for_reference: bool,
}

enum Location {
    Host { lock: RwLock<()>, _backing: Backing },
    Npu(DeviceMemory),
}

enum Backing {
    Ours { _memory: HostMemory },
    Lent { _loan: Loan },
}

// SAFETY: `base` points into memory that the storage owns or is lent, which is tied to no thread.
unsafe impl Send for Storage {}
// SAFETY: threads reach host memory only under `lock`, and device memory only in stream order.
unsafe impl Sync for Storage {}

impl Storage {
    pub(super) fn host(memory: HostMemory, len: usize) -> Self {
        Self::on_host(memory.base(), len, Backing::Ours { _memory: memory })
    }

    pub(super) fn lent_host(base: *mut u8, len: usize, loan: Loan) -> Self {
        // Even an empty slice needs an address that is aligned and not null.
        let base = if len == 0 {
            ptr::dangling_mut::<u128>().cast()
        } else {
            base
        };
        Self::on_host(base, len, Backing::Lent { _loan: loan })
    }

    #[inline]
    pub(super) fn on_npu(base: *mut u8, len: usize, memory: DeviceMemory) -> Self {
        let location = Location::Npu(memory);
        Self {
            base,
            len,
            location,
            fixed: None,
            is_for_reference: false,
        }
    }

    fn on_host(base: *mut u8, len: usize, backing: Backing) -> Self {
        let location = Location::Host {
            lock: RwLock::new(()),
            _backing: backing,
        };
        Self {
            base,
            len,
            location,
            fixed: None,
            is_for_reference: false,
        }
    }

    pub(super) fn made_on(mut self, device: &Device) -> Self {
        self.is_for_reference = device.kind() == DeviceKind::Reference;
        self
    }

    #[inline]
    pub(super) fn host_lock(&self) -> Option<&RwLock<()>> {
        match &self.location {
            Location::Host { lock, .. } => Some(lock),
            Location::Npu(_) => None,
        }
    }

    #[inline]
    pub(crate) fn device_memory(&self) -> Option<&DeviceMemory> {
        match &self.location {
            Location::Host { .. } => None,
            Location::Npu(memory) => Some(memory),
        }
    }
}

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
