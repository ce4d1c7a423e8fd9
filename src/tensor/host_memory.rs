//! Host memory that is always initialised, yet is not cleared when nobody needs that.
//!
//! Fresh pages come zeroed from the kernel, and a reused block holds what its last tensor left.

use std::ptr;

use super::host_block::HostBlock;
use super::host_cache;
use crate::{Error, Result};

/// Initialised bytes, aligned for any vector load.
pub(super) struct HostMemory(Option<HostBlock>);

impl HostMemory {
    /// At least `len` bytes of any value.
    pub(super) fn any(len: usize) -> Result<Self> {
        host_cache::take(len, None).map_or_else(|| Self::zeroed(len), |block| Ok(Self(Some(block))))
    }

    /// At least `len` zero bytes.
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let block = HostBlock::zeroed(len).or_else(|| {
            host_cache::empty_host_cache();
            HostBlock::zeroed(len)
        });
        block
            .map(|block| Self(Some(block)))
            .ok_or_else(|| out_of_memory(len))
    }

    pub(super) fn base(&self) -> *mut u8 {
        self.0.as_ref().map_or(ptr::null_mut(), HostBlock::base)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Some(block) = self.0.take() {
            host_cache::keep(block);
        }
    }
}

#[cold]
pub(crate) fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory {
        device: "the host".into(),
        bytes,
        source: None,
    }
}
