//! Ordering the uses of memory across streams.
//!
//! Memory starts out private to its home stream, where queueing work costs one lock. Once another
//! stream touches it, it is shared for good: its last writer and later readers are tracked, a
//! read waits for the writer, and a write waits for them all.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::stream::StreamState;
use super::{DeviceMemory, Event, Stream, capture, lock};
use crate::{Result, Storage, sys};

/// The waits of this many streams are remembered. Forgetting one only costs another wait.
const REMEMBERED_STREAMS: usize = 64;
/// Stands for any work queued on the home stream so far, which may have used the same addresses.
const UNKNOWN: u64 = u64::MAX;

/// Memory that some work reads, and may write.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub(super) storage: &'a Arc<Storage>,
    /// That of the storage.
    pub(super) memory: &'a DeviceMemory,
    pub(super) writes: bool,
}

/// The queued work that may still use some memory.
pub(super) struct History {
    /// Set under both the home stream's lock and the NPU's `sharing`.
    shared: AtomicBool,
    /// While it is private: the position of the last use.
    last_private_use: AtomicU64,
    /// Once it is shared: the last write, then each stream's last read since.
    uses: Mutex<Vec<Use>>,
}

#[derive(Clone)]
pub(super) struct Use {
    pub(super) stream: Arc<Stream>,
    pub(super) position: u64,
}

impl History {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            shared: AtomicBool::new(false),
            last_private_use: AtomicU64::new(UNKNOWN),
            uses: Mutex::default(),
        }
    }

    #[inline]
    fn is_shared(&self) -> bool {
        self.shared.load(Ordering::Relaxed)
    }

    /// The uses of shared memory; none if it is private.
    #[inline]
    pub(super) fn take_shared_uses(&mut self) -> Vec<Use> {
        self.uses.get_mut().map(std::mem::take).unwrap_or_default()
    }

    fn share(&self, home: &Arc<Stream>) {
        let _state = lock(&home.state);
        let position = match self.last_private_use.load(Ordering::Relaxed) {
            UNKNOWN => home.queued.fetch_add(1, Ordering::Release) + 1,
            position => position,
        };
        let stream = home.clone();
        lock(&self.uses).push(Use { stream, position });
        self.shared.store(true, Ordering::Relaxed);
    }

    fn add_shared_use(&self, new: Use, writes: bool) {
        let mut uses = lock(&self.uses);
        if writes {
            uses.clear();
        }
        let mut readers = uses.iter_mut().skip(1);
        match readers.find(|known| Arc::ptr_eq(&known.stream, &new.stream)) {
            Some(known) => known.position = new.position,
            None => uses.push(new),
        }
    }
}

impl Stream {
    /// Calls `work`, which queues on this stream, once the stream is ordered after the work that
    /// conflicts with `accesses`. Nothing else is queued on the stream or the memory meanwhile.
    ///
    /// `work` uses the handle that it is given, which is another while the thread captures a graph.
    #[inline]
    pub(super) fn enqueue<R>(
        self: &Arc<Self>,
        accesses: &[Access<'_>],
        work: impl FnOnce(&mut StreamState, sys::aclrtStream) -> Result<R>,
    ) -> Result<R> {
        if capture::is_active() {
            return capture::enqueue(self, accesses, work);
        }
        let mut state = lock(&self.state);
        let position = self.queued.load(Ordering::Relaxed) + 1;
        if !self.keeps_private(accesses) {
            drop(state);
            return self.enqueue_shared(accesses, work);
        }
        let result = work(&mut state, self.handle);
        for Access { memory, .. } in accesses {
            memory
                .history
                .last_private_use
                .store(position, Ordering::Relaxed);
        }
        self.queued.store(position, Ordering::Release);
        result
    }

    /// For a launch that joins the stream's [`Queue`](super::Queue), and so has no position yet.
    /// It notes nothing, and says no, if another stream has a part in any of the memory.
    #[inline]
    pub(super) fn note_private_uses(self: &Arc<Self>, accesses: &[Access<'_>]) -> bool {
        let private = self.keeps_private(accesses);
        if private {
            for Access { memory, .. } in accesses {
                let last_use = &memory.history.last_private_use;
                last_use.store(UNKNOWN, Ordering::Relaxed);
            }
        }
        private
    }

    #[inline]
    fn keeps_private(self: &Arc<Self>, accesses: &[Access<'_>]) -> bool {
        accesses.iter().all(|Access { memory, .. }| {
            Arc::ptr_eq(&memory.home, self)
                && !memory.history.is_shared()
                && !memory.awaits_replay()
                && memory.input_block().is_none()
        })
    }

    #[cold]
    fn enqueue_shared<R>(
        self: &Arc<Self>,
        accesses: &[Access<'_>],
        work: impl FnOnce(&mut StreamState, sys::aclrtStream) -> Result<R>,
    ) -> Result<R> {
        for Access { memory, .. } in accesses {
            if memory.awaits_replay() {
                return Err(capture::not_capturable(
                    "the use of its tensors on another thread, before its first replay, \
                     or after its capture has failed",
                ));
            }
            if memory.input_block().is_some() {
                return Err(capture::not_capturable(capture::FOREIGN_INPUT));
            }
            if !memory.history.is_shared() && !Arc::ptr_eq(&memory.home, self) {
                memory.home.drain_queue()?;
            }
        }
        // These may become the last references to their streams, so they outlive the locks.
        let mut earlier = SmallVec::<[Use; 16]>::new();
        let _sharing = lock(&self.npu.sharing);
        for &Access { memory, writes, .. } in accesses {
            if !memory.history.is_shared() && !Arc::ptr_eq(&memory.home, self) {
                memory.history.share(&memory.home);
            }
            let uses = lock(&memory.history.uses);
            let conflicting = if writes { uses.len() } else { 1 };
            earlier.extend(uses.iter().take(conflicting).cloned());
        }
        earlier.iter().try_for_each(|other| self.wait_for(other))?;

        let mut state = lock(&self.state);
        let result = work(&mut state, self.handle);
        // Even a call that failed may have queued part of its work.
        let position = self.queued.fetch_add(1, Ordering::Release) + 1;
        for &Access { memory, writes, .. } in accesses {
            if memory.history.is_shared() {
                let stream = self.clone();
                memory
                    .history
                    .add_shared_use(Use { stream, position }, writes);
            } else {
                memory
                    .history
                    .last_private_use
                    .store(position, Ordering::Relaxed);
            }
        }
        result
    }

    /// Orders this stream's later work after `other`, unless it is known to be so.
    pub(super) fn wait_for(&self, other: &Use) -> Result<()> {
        let Use { stream, position } = other;
        let covers = |&(id, awaited): &(u64, u64)| id == stream.id && awaited >= *position;
        if stream.id == self.id
            || stream.has_finished(*position)
            || lock(&self.state).awaited.iter().any(covers)
        {
            return Ok(());
        }
        Event::record(stream, sys::ACL_EVENT_SYNC)?.make_wait(self)
    }

    pub(super) fn note_awaited(&self, other: &Stream, position: u64) {
        let awaited = &mut lock(&self.state).awaited;
        match awaited.iter_mut().find(|(id, _)| *id == other.id) {
            Some((_, known)) => *known = position.max(*known),
            None => {
                awaited.truncate(REMEMBERED_STREAMS - 1);
                awaited.push_front((other.id, position));
            }
        }
    }
}
