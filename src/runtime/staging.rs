//! Uploads that do not wait: the bytes go through pinned blocks, which a stream reuses.

use std::ptr;
use std::sync::{Arc, Mutex};

use super::copy::Region;
use super::{Stream, capture, lock};
use crate::{Result, Storage, sys};

const SMALLEST_BLOCK: usize = 4096;

/// Pinned memory whose length is a power of two.
#[derive(Clone, Copy)]
struct PinnedBlock {
    address: usize,
    len: usize,
}

/// A stream's blocks that no copy uses.
#[derive(Clone, Default)]
pub(super) struct SpareBlocks(Arc<Mutex<Vec<PinnedBlock>>>);

impl SpareBlocks {
    pub(super) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    fn take(&self, len: usize) -> Option<PinnedBlock> {
        let mut spare = lock(&self.0);
        let position = spare.iter().rposition(|block| block.len == len)?;
        Some(spare.swap_remove(position))
    }
}

/// A block that becomes spare when this is dropped. It does not keep its stream alive.
struct BlockInUse(PinnedBlock, SpareBlocks);

impl Drop for BlockInUse {
    fn drop(&mut self) {
        let Self(block, SpareBlocks(spare)) = self;
        lock(spare).push(*block);
    }
}

impl Stream {
    /// Queues a copy of `bytes` to the start of `target`, which is on this NPU.
    pub(crate) fn queue_upload(
        self: &Arc<Self>,
        target: &Arc<Storage>,
        bytes: &[u8],
    ) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let target = Region::new(target, 0..bytes.len(), true)?;
        let _context = self.enter()?;
        // A replay would copy whatever the block holds by then.
        capture::refuse(
            "the upload of a read-only tensor: make it beforehand, or make it an input",
        )?;
        self.refuse_capture()?;
        let block = self.pinned_block(bytes.len())?;
        let source = ptr::with_exposed_provenance_mut::<u8>(block.address);
        // SAFETY: the block is long enough, and nothing else uses it until it is spare again, which
        // `retire` puts off until the copy is done. The target is listed in the accesses.
        let queued = unsafe {
            source.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.queue_copy(
                &[target.access],
                (target.start, target.len),
                (source.cast(), bytes.len()),
                sys::ACL_MEMCPY_HOST_TO_DEVICE,
            )
        };
        self.retire(Box::new(BlockInUse(block, self.spare_blocks.clone())));
        queued
    }

    /// The stream's context is current.
    fn pinned_block(&self, least: usize) -> Result<PinnedBlock> {
        let len = least.next_power_of_two().max(SMALLEST_BLOCK);
        if let Some(block) = self.spare_blocks.take(len) {
            return Ok(block);
        }
        let mut address = ptr::null_mut();
        // SAFETY: the call writes only to `address`, a local.
        unsafe { acl!(self.cann, aclrtMallocHost(&mut address, len)) }?;
        if address.is_null() {
            return Err(self.cann.failure("aclrtMallocHost", None));
        }
        let address = address.expose_provenance();
        Ok(PinnedBlock { address, len })
    }

    /// The stream's context is current.
    pub(super) fn free_spare_blocks(&self) {
        let spare = std::mem::take(&mut *lock(&self.spare_blocks.0));
        for block in spare {
            let address = ptr::with_exposed_provenance_mut(block.address);
            // SAFETY: the block is one whole `aclrtMallocHost`, and no copy uses a spare one.
            self.failure
                .keep(unsafe { acl!(self.cann, aclrtFreeHost(address)) });
        }
    }
}
