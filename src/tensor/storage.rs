//! The memory behind tensors.

use std::ptr;
use std::sync::RwLock;

use super::host_memory::HostMemory;
use super::read_only::ReadOnlyValues;
use crate::runtime::{DeviceMemory, Loan};
use crate::{Device, DeviceKind};

/// Whatever keeps lent memory alive.
pub(crate) type Owner = Box<dyn Send + Sync>;

/// A range of memory that any number of views share.
pub(crate) struct Storage {
    pub(crate) base: *mut u8,
    pub(crate) len: usize,
    location: Location,
    pub(super) read_only: Option<Box<ReadOnlyValues>>,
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
        Self::new(base, len, Location::Npu(memory))
    }

    fn on_host(base: *mut u8, len: usize, backing: Backing) -> Self {
        let location = Location::Host {
            lock: RwLock::new(()),
            _backing: backing,
        };
        Self::new(base, len, location)
    }

    #[inline]
    fn new(base: *mut u8, len: usize, location: Location) -> Self {
        Self {
            base,
            len,
            location,
            read_only: None,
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
