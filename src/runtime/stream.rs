//! A stream: its life, its context, and waits for it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{mem, ptr};

use super::context::ContextGuard;
use super::deferred_error::DeferredError;
use super::memory::Retired;
use super::npu::Npu;
use super::pool::Pool;
use super::reuse::ExecutorCache;
use super::staging::SpareBlocks;
use super::{Cann, Queue, capture, lock};

use crate::{Device, Result, sys};

/// A stream with its pool. Work on it is numbered, and a *position* is such a number.
pub(crate) struct Stream {
    pub(crate) cann: Cann,
    pub(crate) npu: Arc<Npu>,
    pub(super) handle: sys::aclrtStream,
    pub(super) queue: Option<Arc<dyn Queue>>,
    context: sys::aclrtContext,
    /// An owned stream is destroyed in the end, and holds one count of `aclrtSetDevice`.
    pub(super) owned: bool,
    /// Unlike an address, never used again.
    pub(crate) id: u64,
    /// The position of the last work queued. It changes only under the lock on `state`.
    pub(super) queued: AtomicU64,
    /// A position up to which the work is known to be done.
    pub(super) finished: AtomicU64,
    pub(super) state: Mutex<StreamState>,
    pub(super) spare_blocks: SpareBlocks,
    /// A lent stream has none: its owner may change CANN's settings between calls, or shut it down.
    pub(super) executors: Option<Arc<ExecutorCache>>,
    pub(super) failure: Arc<DeferredError>,
}

#[derive(Default)]
pub(super) struct StreamState {
    pub(super) pool: Pool,
    /// For some other streams, by id: the position that this one has been made to wait for.
    pub(super) awaited: VecDeque<(u64, u64)>,
    /// Oldest first.
    pub(super) retired: VecDeque<Retired>,
}

// SAFETY: ACL lets any thread use a stream while its context is current, which `enter` sees to.
unsafe impl Send for Stream {}
// SAFETY: ACL lets several threads use a stream at once, and what changes on our side is atomic or
// under a lock.
unsafe impl Sync for Stream {}

impl Stream {
    /// A new stream in the NPU's default context.
    pub(super) fn create(cann: &Cann, npu: Arc<Npu>) -> Result<Arc<Self>> {
        let mut context = ptr::null_mut();
        let mut handle = ptr::null_mut();
        let _context = ContextGuard::current(cann);
        // SAFETY: the calls write only to `context` and `handle`, and the reset gives back only the
        // count that `aclrtSetDevice` has just taken.
        unsafe {
            acl!(cann, aclrtSetDevice(npu.index as i32))?;
            acl!(cann, aclrtGetCurrentContext(&mut context))
                .and_then(|()| acl!(cann, aclrtCreateStream(&mut handle)))
                .inspect_err(|_| _ = acl!(cann, aclrtResetDevice(npu.index as i32)))?;
        }
        Ok(Self::register(cann, npu, (context, handle), None, true))
    }

    pub(super) fn borrow(
        cann: &Cann,
        npu: Arc<Npu>,
        (context, handle): (sys::aclrtContext, sys::aclrtStream),
        queue: Option<Arc<dyn Queue>>,
    ) -> Arc<Self> {
        npu.exposed.store(true, Ordering::Relaxed);
        Self::register(cann, npu, (context, handle), queue, false)
    }

    fn register(
        cann: &Cann,
        npu: Arc<Npu>,
        (context, handle): (sys::aclrtContext, sys::aclrtStream),
        queue: Option<Arc<dyn Queue>>,
        owned: bool,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let failure = Arc::default();
        let executors = (owned && npu.reuses_executors)
            .then(|| Arc::new(ExecutorCache::new(cann, context, &failure)));
        let stream = Arc::new(Self {
            cann: cann.clone(),
            npu: npu.clone(),
            handle,
            queue,
            context,
            owned,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            queued: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            state: Mutex::default(),
            spare_blocks: SpareBlocks::default(),
            executors,
            failure,
        });
        npu.add_stream(&stream);
        stream
    }

    /// Makes the stream's context current until the result is dropped.
    #[inline]
    pub(super) fn enter(&self) -> Result<ContextGuard<'_>> {
        // SAFETY: our count keeps the context alive, or else its lender does.
        unsafe { ContextGuard::enter(&self.cann, self.context) }
    }

    /// As `enter`, where a failure would leak something and a second try can do no harm.
    pub(super) fn enter_to_release(&self) -> Result<ContextGuard<'_>> {
        self.enter().or_else(|_| self.enter())
    }

    /// Whether the two can use each other's memory.
    #[inline]
    pub(crate) fn shares_npu_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.npu, &other.npu)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        capture::refuse("a wait for the device")?;
        self.drain_queue()?;
        self.wait_until_idle()?;
        self.release_retired();
        self.failure.report()?;
        self.npu.failure.report()
    }

    /// Unlike `synchronize`, it takes no lock and runs no code of the caller's.
    pub(super) fn wait_until_idle(&self) -> Result<()> {
        let _context = self.enter()?;
        let position = self.queued.load(Ordering::Acquire);
        // SAFETY: an owned stream is destroyed only after its last wait, and a lender promises to
        // keep a lent one alive.
        unsafe { acl!(self.cann, aclrtSynchronizeStream(self.handle)) }?;
        self.finished.fetch_max(position, Ordering::Release);
        Ok(())
    }

    /// Waits on behalf of nobody, and says whether the stream is now known to be idle. A kernel's
    /// fault fails the first wait, so it is kept for the stream's user, and a second wait decides.
    pub(super) fn wait_deferring_errors(&self) -> bool {
        (0..2).any(|_| self.failure.keep(self.wait_until_idle()).is_some())
    }

    #[inline]
    pub(super) fn has_finished(&self, position: u64) -> bool {
        self.finished.load(Ordering::Acquire) >= position
    }

    pub(super) fn destroy_executors(&self) {
        if let Some(executors) = &self.executors {
            executors.clear();
        }
    }

    fn close(&self, state: StreamState) -> Result<()> {
        // Memory that queued work may still use is leaked rather than freed.
        let mut state = mem::ManuallyDrop::new(state);
        let _context = self.enter_to_release()?;
        let mut idle = self.wait_deferring_errors();
        if self.owned {
            // SAFETY: the stream is ours, and nothing refers to it any more.
            let destroyed = unsafe { acl!(self.cann, aclrtDestroyStream(self.handle)) };
            idle |= self.failure.keep(destroyed).is_some();
        }
        if idle {
            let mut state = mem::take(&mut *state);
            state
                .retired
                .drain(..)
                .for_each(|retired| retired.release(self));
            for segment in state.pool.take_unused() {
                // SAFETY: the stream is idle, and the segment has left the pool.
                self.failure.keep(unsafe { self.free_segment(segment) });
            }
        }
        self.free_spare_blocks();
        if self.owned {
            // SAFETY: it gives back the count that `create` took.
            unsafe { acl!(self.cann, aclrtResetDevice(self.npu.index as i32)) }?;
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.destroy_executors();
        let state = mem::take(&mut *lock(&self.state));
        // A lender may have shut ACL down by now, so its stream is left alone if it can be.
        let has_memory = state.pool.reserved() > 0 || !self.spare_blocks.is_empty();
        if self.owned || has_memory || !state.retired.is_empty() {
            self.failure.keep(self.close(state));
        }
        self.npu.failure.keep(self.failure.report());
    }
}

impl Device {
    /// A new stream on the NPU with this index, from the CANN that [`Cann::load`] finds.
    ///
    /// # Errors
    ///
    /// Those of [`Cann::load`] and [`Cann::device`].
    pub fn npu(index: usize) -> Result<Self> {
        Cann::load()?.device(index)
    }

    /// Another stream on the same NPU, which takes its memory from a pool of its own.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`](crate::Error::NotAnNpu), on any other device.
    pub fn new_stream(&self) -> Result<Self> {
        let stream = self.require_stream()?;
        let stream = Stream::create(&stream.cann, stream.npu.clone())?;
        Ok(Self::on_stream(stream).with_composition(self.composition()))
    }

    /// The CANN that drives an NPU.
    #[inline]
    pub fn cann(&self) -> Option<&Cann> {
        self.stream().map(|stream| &stream.cann)
    }

    /// The index of an NPU among the visible ones.
    pub fn index(&self) -> Option<usize> {
        self.stream().map(|stream| stream.npu.index)
    }

    /// The name of an NPU's chip, such as `Ascend910B3`.
    pub fn soc_name(&self) -> Option<&str> {
        self.stream().map(|stream| stream.npu.soc_name.as_str())
    }

    /// The stream of an NPU, which stays valid while this device lives.
    pub fn raw_stream(&self) -> Option<sys::aclrtStream> {
        let stream = self.stream()?;
        stream.npu.exposed.store(true, Ordering::Relaxed);
        Some(stream.handle)
    }

    /// The context that must be current for calls on [`raw_stream`](Self::raw_stream).
    pub fn raw_context(&self) -> Option<sys::aclrtContext> {
        self.stream().map(|stream| stream.context)
    }
}
