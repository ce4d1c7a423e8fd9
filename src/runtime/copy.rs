//! Copies and fills, in stream order. Each range lies within its storage.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use super::order::Access;
use super::{Stream, capture};
use crate::{Error, Result, Storage, sys};

/// Some bytes of a storage on an NPU.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub(super) access: Access<'a>,
    pub(super) start: *mut c_void,
    pub(super) len: usize,
}

impl<'a> Region<'a> {
    pub(super) fn new(
        storage: &'a Arc<Storage>,
        bytes: Range<usize>,
        writes: bool,
    ) -> Result<Self> {
        assert!(
            bytes.end <= storage.len,
            "every view lies inside its storage"
        );
        let memory = storage.device_memory().ok_or(Error::NoData)?;
        Ok(Self {
            access: Access {
                storage,
                memory,
                writes,
            },
            start: storage.base.wrapping_add(bytes.start).cast(),
            len: bytes.len(),
        })
    }

    /// Calls `copy` while no work on the memory is queued. `aclrtMemcpy` waits for no stream.
    fn while_idle(&self, copy: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
        capture::refuse(if self.access.writes {
            "a copy from the host, which waits for the device: make the tensor beforehand"
        } else {
            "a read of values on the device, which waits for it: indices must be read-only, \
                 so compute them on the host and pass them as another input; \
                 only operators can read the graph's inputs"
        })?;
        let stream = &self.access.memory.home;
        let _context = stream.enter()?;
        // The long wait is made first, so that other threads are not locked out during it.
        stream.synchronize()?;
        if self.len == 0 {
            return Ok(());
        }
        stream.enqueue(&[self.access], |_, _| {
            stream.wait_until_idle()?;
            copy(stream)
        })
    }

    fn download(&self, stream: &Stream, target: &mut [u8]) -> Result<()> {
        let to = target.as_mut_ptr().cast();
        let kind = sys::ACL_MEMCPY_DEVICE_TO_HOST;
        // SAFETY: the region borrows its storage and lies within it, and the runtime refuses to
        // copy more than `target.len()` bytes.
        unsafe {
            acl!(
                stream.cann,
                aclrtMemcpy(to, target.len(), self.start, self.len, kind)
            )
        }
    }

    fn upload(&self, stream: &Stream, source: &[u8]) -> Result<()> {
        let from = source.as_ptr().cast();
        let kind = sys::ACL_MEMCPY_HOST_TO_DEVICE;
        // SAFETY: the region borrows its storage and lies within it, and the runtime refuses a
        // source that is longer.
        unsafe {
            acl!(
                stream.cann,
                aclrtMemcpy(self.start, self.len, from, source.len(), kind)
            )
        }
    }
}

impl Storage {
    /// Copies from `start` on to the host, after the queued work.
    pub(crate) fn download(self: &Arc<Self>, start: usize, target: &mut [u8]) -> Result<()> {
        let region = Region::new(self, start..start + target.len(), false)?;
        region.while_idle(|stream| region.download(stream, target))
    }

    /// Overwrites from `start` on, after the queued work.
    pub(crate) fn upload(self: &Arc<Self>, start: usize, source: &[u8]) -> Result<()> {
        let region = Region::new(self, start..start + source.len(), true)?;
        region.while_idle(|stream| region.upload(stream, source))
    }

    /// Downloads into `scratch`, lets `change` edit it, and uploads it, with no work between.
    pub(crate) fn edit(
        self: &Arc<Self>,
        start: usize,
        scratch: &mut [u8],
        change: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let region = Region::new(self, start..start + scratch.len(), true)?;
        region.while_idle(|stream| {
            region.download(stream, scratch)?;
            change(scratch);
            region.upload(stream, scratch)
        })
    }
}

impl Stream {
    /// Queues the clearing of each of `runs`, none of which is empty.
    pub(crate) fn fill_zero(
        self: &Arc<Self>,
        storage: &Arc<Storage>,
        mut runs: impl Iterator<Item = Range<usize>>,
    ) -> Result<()> {
        self.drain_queue()?;
        let _context = self.enter()?;
        self.enqueue(&[Region::new(storage, 0..0, true)?.access], |_, stream| {
            runs.try_for_each(|run| {
                let Region { start, len, .. } = Region::new(storage, run, true)?;
                // SAFETY: the run lies within the storage, whose release `enqueue` orders after
                // this fill.
                unsafe { acl!(self.cann, aclrtMemsetAsync(start, len, 0, len, stream)) }
            })
        })
    }

    /// Queues a copy within this NPU between ranges that do not overlap.
    pub(crate) fn copy(
        self: &Arc<Self>,
        (source, from): (&Arc<Storage>, Range<usize>),
        (target, to): (&Arc<Storage>, Range<usize>),
    ) -> Result<()> {
        let from = Region::new(source, from, false)?;
        let to = Region::new(target, to, true)?;
        let kind = sys::ACL_MEMCPY_DEVICE_TO_DEVICE;
        // SAFETY: both sides are device memory that is listed in the accesses, so other uses and
        // its release are ordered after the copy.
        unsafe {
            self.queue_copy(
                &[from.access, to.access],
                (to.start, to.len),
                (from.start, from.len),
                kind,
            )
        }
    }

    /// Queues a copy. Each side is an address and a length.
    ///
    /// # Safety
    ///
    /// Both sides stay valid, and are not otherwise used, until the stream has made the copy.
    /// For device memory, listing it in `accesses` sees to that.
    pub(super) unsafe fn queue_copy(
        self: &Arc<Self>,
        accesses: &[Access<'_>],
        (to, capacity): (*mut c_void, usize),
        (from, len): (*mut c_void, usize),
        kind: sys::aclrtMemcpyKind,
    ) -> Result<()> {
        if len == 0 {
            return Ok(());
        }
        self.drain_queue()?;
        let _context = self.enter()?;
        self.enqueue(accesses, |_, stream| {
            // SAFETY: the caller promises that both sides stay valid, and are not otherwise used,
            // until the stream has made the copy.
            unsafe {
                acl!(
                    self.cann,
                    aclrtMemcpyAsync(to, capacity, from, len, kind, stream)
                )
            }
        })
    }
}
