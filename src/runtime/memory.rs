//! Device memory, whose release is ordered after the work that uses it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{mem, ptr};

use super::event::RawEvent;
use super::graph_memory::GraphMemory;
use super::order::History;
use super::pool::Block;
use super::{Stream, capture, lock};
use crate::{Owner, Result, Storage, sys};

/// The device memory behind a tensor's storage.
pub(crate) struct DeviceMemory {
    /// The stream that it was made on, and returns to.
    pub(crate) home: Arc<Stream>,
    pub(super) history: History,
    source: Source,
}

enum Source {
    Pool(Block),
    Graph(Block, Arc<GraphMemory>),
    /// A part of the block that holds all inputs of one graph.
    GraphInput(Arc<Storage>),
    Lent(Loan),
}

/// What keeps lent memory alive, and for how long.
#[derive(Default)]
pub(crate) enum Loan {
    #[default]
    Unowned,
    /// Dropped once the queued work is done.
    Owned(Owner),
    /// Dropped at once, since the memory's next user comes later in the home stream.
    StreamOrdered { _owner: Owner },
}

impl DeviceMemory {
    /// `len` bytes from the stream's pool, or from that of the graph which this thread is
    /// capturing, and their address, which is null if there are none.
    pub(crate) fn allocate(home: &Arc<Stream>, len: usize) -> Result<(Self, *mut u8)> {
        if len == 0 {
            return Ok((Self::lent(home, Loan::Unowned), ptr::null_mut()));
        }
        if capture::is_active() {
            return Self::allocate_in(capture::memory(home)?, len);
        }
        let block = home.allocate(len)?;
        let base = ptr::with_exposed_provenance_mut(block.address);
        Ok((Self::new(home, Source::Pool(block)), base))
    }

    #[cold]
    fn allocate_in(graph: Arc<GraphMemory>, len: usize) -> Result<(Self, *mut u8)> {
        let block = graph.allocate(len)?;
        let base = ptr::with_exposed_provenance_mut(block.address);
        let home = graph.home.clone();
        Ok((Self::new(&home, Source::Graph(block, graph)), base))
    }

    /// Whether it is of a graph that has never run.
    #[inline]
    pub(super) fn awaits_replay(&self) -> bool {
        matches!(&self.source, Source::Graph(_, graph) if !graph.was_replayed.load(Ordering::Acquire))
    }

    /// A part of `block`. Only the capture that is given that block may use it.
    pub(crate) fn input_in(home: &Arc<Stream>, block: &Arc<Storage>) -> Self {
        Self::new(home, Source::GraphInput(block.clone()))
    }

    /// The block of a graph's inputs, if this is one of them.
    #[inline]
    pub(super) fn input_block(&self) -> Option<&Arc<Storage>> {
        match &self.source {
            Source::GraphInput(block) => Some(block),
            _ => None,
        }
    }

    pub(super) fn lies_in(&self, graph: &Arc<GraphMemory>) -> bool {
        matches!(&self.source, Source::Graph(_, own) if Arc::ptr_eq(own, graph))
    }

    #[inline]
    pub(crate) fn lent(home: &Arc<Stream>, loan: Loan) -> Self {
        Self::new(home, Source::Lent(loan))
    }

    /// Whether dropping this gives the memory back to someone.
    #[inline]
    pub(super) fn has_owner(&self) -> bool {
        !matches!(self.source, Source::Lent(Loan::Unowned))
    }

    #[inline]
    fn new(home: &Arc<Stream>, source: Source) -> Self {
        Self {
            home: home.clone(),
            history: History::new(),
            source,
        }
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        let home = &self.home;
        let uses = self.history.take_shared_uses();
        let ordered = uses.iter().all(|other| {
            home.failure.keep(home.wait_for(other)).is_some()
                || other.stream.wait_deferring_errors()
        });
        match mem::replace(&mut self.source, Source::Lent(Loan::Unowned)) {
            // Another stream may still be using it, so it can never be given to anyone.
            source if !ordered => mem::forget(source),
            Source::Pool(block) => lock(&home.state).pool.give_back(block),
            Source::Graph(block, graph) => graph.give_back(block),
            Source::Lent(Loan::Owned(owner)) => home.retire(owner),
            Source::GraphInput(_) | Source::Lent(Loan::Unowned | Loan::StreamOrdered { .. }) => {}
        }
    }
}

/// The owner of lent memory that only queued work still uses.
pub(super) struct Retired {
    _owner: Owner,
    position: u64,
    /// Without one, the owner stays until the stream is known to have passed `position`.
    event: Option<RawEvent>,
}

impl Retired {
    pub(super) fn release(mut self, stream: &Stream) {
        if let Some(event) = &mut self.event {
            event.destroy(stream);
        }
    }
}

impl Stream {
    /// Keeps `owner` until the work that is queued now is done.
    pub(super) fn retire(&self, owner: Owner) {
        self.release_retired();
        let mut state = lock(&self.state);
        let position = self.queued.fetch_add(1, Ordering::Release) + 1;
        let event = RawEvent::record(self, sys::ACL_EVENT_CAPTURE_STREAM_PROGRESS);
        state.retired.push_back(Retired {
            _owner: owner,
            position,
            event: self.failure.keep(event),
        });
    }

    /// Drops the owners whose work is done. They are the caller's code, so no lock is held.
    pub(super) fn release_retired(&self) {
        let is_done = |oldest: &mut Retired| {
            let reached = |event: &RawEvent| self.failure.keep(event.is_reached(self));
            self.has_finished(oldest.position)
                || oldest.event.as_ref().and_then(reached) == Some(true)
        };
        let take_oldest = || lock(&self.state).retired.pop_front_if(is_done);
        while let Some(retired) = take_oldest() {
            retired.release(self);
        }
    }
}
