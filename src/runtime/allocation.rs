//! Filling a stream's pool from the runtime, and emptying it again.

use std::ptr;
use std::sync::atomic::Ordering;

use super::cann::ignore_status;
use super::pool::{Block, Request, Segment};
use super::{Stream, capture, lock};
use crate::{Device, Error, Result, sys};

/// The memory of an NPU, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStats {
    /// What tensors hold of the pools of all its streams, padding included.
    pub in_use: usize,
    /// What those pools hold, in use or cached.
    pub reserved: usize,
    /// What the runtime has left.
    pub free: usize,
    /// What the device has.
    pub total: usize,
}

impl Stream {
    /// A block for `len` bytes, which work on this stream may use at once.
    pub(super) fn allocate(&self, len: usize) -> Result<Block> {
        if self.may_capture() {
            let _context = self.enter()?;
            self.refuse_capture()?;
        }
        let request = Request::new(len);
        if let Some(block) = lock(&self.state).pool.take(request) {
            return Ok(block);
        }
        match self.grow(request.whole_pages(), request) {
            Err(error) if is_exhaustion(&error) => {}
            other => return other,
        }
        let streams = self.npu.streams();
        let _reclaiming = lock(&self.npu.reclaiming);
        for stream in &streams {
            stream.failure.keep(stream.empty_cache());
        }
        self.grow(request.least(), request).map_err(|error| {
            if !is_exhaustion(&error) {
                return error;
            }
            Error::OutOfMemory {
                device: format!("npu:{}", self.npu.index),
                bytes: len,
                source: Some(Box::new(error)),
            }
        })
    }

    fn grow(&self, size: usize, request: Request) -> Result<Block> {
        let _context = self.enter()?;
        let mut address = ptr::null_mut();
        let policy = sys::ACL_MEM_MALLOC_HUGE_FIRST;
        // SAFETY: `aclrtMalloc` writes only to `address`, a local.
        unsafe { acl!(self.cann, aclrtMalloc(&mut address, size, policy)) }?;
        let address = address.expose_provenance();
        Ok(lock(&self.state).pool.take_new(address, size, request))
    }

    /// Gives unused segments back to the runtime, which frees at once, so the stream must catch up.
    fn empty_cache(&self) -> Result<()> {
        let _context = self.enter()?;
        if self.is_capturing()? {
            return Ok(());
        }
        let (mut segments, has_retired) = {
            let mut state = lock(&self.state);
            (state.pool.take_unused(), !state.retired.is_empty())
        };
        let mut outcome = Ok(());
        if (has_retired || !segments.is_empty()) && self.wait_deferring_errors() {
            self.release_retired();
            segments.retain(|&segment| {
                // SAFETY: the segment left the pool before the stream went idle, so no queued work
                // uses it.
                let freed = unsafe { self.free_segment(segment) };
                let is_kept = freed.is_err();
                if is_kept {
                    outcome = freed;
                }
                is_kept
            });
        }
        self.free_spare_blocks();
        let pool = &mut lock(&self.state).pool;
        for segment in segments {
            pool.put_back(segment);
        }
        outcome
    }

    /// # Safety
    ///
    /// The segment has left the pool, and no queued work uses it.
    pub(super) unsafe fn free_segment(&self, segment: Segment) -> Result<()> {
        let _context = self.enter()?;
        let address = ptr::with_exposed_provenance_mut(segment.address);
        // SAFETY: a segment is one whole `aclrtMalloc`, and the caller promises that neither the
        // pool nor queued work still uses it.
        unsafe { acl!(self.cann, aclrtFree(address)) }
    }

    /// A graph's replay would use the pool's memory after the pool has given it to others. The
    /// stream's context is current.
    #[inline]
    pub(super) fn refuse_capture(&self) -> Result<()> {
        if self.is_capturing()? {
            return Err(Error::Capturing);
        }
        Ok(())
    }

    #[inline]
    fn may_capture(&self) -> bool {
        self.npu.exposed.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn is_capturing(&self) -> Result<bool> {
        Ok(self.may_capture() && self.query_capture_status()?)
    }

    /// The stream's context is current.
    #[inline]
    pub(super) fn query_capture_status(&self) -> Result<bool> {
        let mut status = sys::ACL_MODEL_RI_CAPTURE_STATUS_NONE;
        let mut graph = ptr::null_mut();
        // SAFETY: `self` keeps the stream alive, and the call writes only to `status` and `graph`.
        let asked = unsafe {
            acl!(
                self.cann,
                aclmdlRICaptureGetInfo(self.handle, &mut status, &mut graph)
            )
        };
        ignore_status(asked, sys::ACL_ERROR_RT_FEATURE_NOT_SUPPORT)?;
        Ok(status != sys::ACL_MODEL_RI_CAPTURE_STATUS_NONE)
    }
}

fn is_exhaustion(error: &Error) -> bool {
    const CODES: [i32; 3] = [
        sys::ACL_ERROR_RT_MEMORY_ALLOCATION,
        sys::ACL_ERROR_RT_DEVICE_OOM,
        sys::ACL_ERROR_BAD_ALLOC,
    ];
    matches!(error, Error::Acl { code: Some(code), .. } if CODES.contains(code))
}

impl Device {
    /// Gives the memory that the pools of this NPU have cached back to the runtime, and destroys
    /// the executors that its streams keep. It waits for each stream that has such memory.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`], on any other device.
    pub fn empty_cache(&self) -> Result<()> {
        let npu = &self.require_stream()?.npu;
        capture::refuse("`empty_cache`, which waits for the device")?;
        let streams = npu.streams();
        streams.iter().for_each(|stream| stream.destroy_executors());
        let _reclaiming = lock(&npu.reclaiming);
        streams.iter().try_for_each(|stream| stream.empty_cache())
    }

    /// How much memory this NPU has, and how much of it this library holds.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`], on any other device.
    pub fn memory_stats(&self) -> Result<MemoryStats> {
        let stream = self.require_stream()?;
        let mut in_use = 0;
        let mut reserved = 0;
        let mut free = 0;
        let mut total = 0;
        for stream in stream.npu.streams() {
            let pool = &lock(&stream.state).pool;
            in_use += pool.in_use();
            reserved += pool.reserved();
        }
        let _context = stream.enter()?;
        // SAFETY: the call writes only to `free` and `total`, which are locals.
        unsafe {
            acl!(
                stream.cann,
                aclrtGetMemInfo(sys::ACL_HBM_MEM, &mut free, &mut total)
            )
        }?;
        Ok(MemoryStats {
            in_use,
            reserved,
            free,
            total,
        })
    }
}
