//! The memory behind tensors, and who may touch it.

use std::ptr;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::host_memory::HostMemory;
use crate::Tensor;
use crate::runtime::{DeviceMemory, Loan};

/// Whatever keeps lent memory alive.
pub(crate) type Owner = Box<dyn Send + Sync>;

/// A stretch of memory that any number of views share.
pub(crate) struct Storage {
    pub(crate) base: *mut u8,
    pub(crate) len: usize,
    place: Place,
}

enum Place {
    Host { lock: RwLock<()>, _backing: Backing },
    Npu(DeviceMemory),
}

enum Backing {
    Ours { _memory: HostMemory },
    Lent { _loan: Loan },
}

// SAFETY: host memory is only reached under `lock`, and device memory in stream order.
unsafe impl Send for Storage {}
// SAFETY: as above.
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
        let place = Place::Npu(memory);
        Self { base, len, place }
    }

    fn on_host(base: *mut u8, len: usize, backing: Backing) -> Self {
        let place = Place::Host {
            lock: RwLock::new(()),
            _backing: backing,
        };
        Self { base, len, place }
    }

    #[inline]
    pub(super) fn host_lock(&self) -> Option<&RwLock<()>> {
        match &self.place {
            Place::Host { lock, .. } => Some(lock),
            Place::Npu(_) => None,
        }
    }

    #[inline]
    pub(crate) fn device_memory(&self) -> Option<&DeviceMemory> {
        match &self.place {
            Place::Host { .. } => None,
            Place::Npu(memory) => Some(memory),
        }
    }
}

/// The right to read some host tensors and to write others, until it is dropped.
pub(crate) struct HostAccess<'a> {
    _claims: Vec<Claim<'a>>,
}

struct Claim<'a> {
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
        let mut claims = Vec::with_capacity(16);
        claims.extend(reads.chain(writes).filter_map(|(tensor, writes)| {
            let lock = tensor.storage.as_ref()?.host_lock()?;
            Some(Claim {
                lock,
                writes,
                reading: None,
                writing: None,
            })
        }));
        claims.sort_unstable_by_key(|claim| (ptr::from_ref(claim.lock), !claim.writes));
        claims.dedup_by_key(|claim| ptr::from_ref(claim.lock));
        // Any bytes are a valid tensor, so a panic under the lock breaks nothing.
        for claim in &mut claims {
            if claim.writes {
                claim.writing = Some(claim.lock.write().unwrap_or_else(PoisonError::into_inner));
            } else {
                claim.reading = Some(claim.lock.read().unwrap_or_else(PoisonError::into_inner));
            }
        }
        Self { _claims: claims }
    }
}
