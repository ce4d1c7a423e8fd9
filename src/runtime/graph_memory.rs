//! The memory of one graph: a pool of its own, so that no replay writes what others were given.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::pool::{Block, Pool, Request};
use super::{Stream, lock};
use crate::Result;

/// Its segments are blocks of the home stream's pool. They go back there, in stream order, once
/// the graph and its tensors are dropped.
pub(super) struct GraphMemory {
    /// The stream that replays the graph.
    pub(super) home: Arc<Stream>,
    /// Until the first replay, its tensors hold nothing that their operators made.
    pub(super) was_replayed: AtomicBool,
    pool: Mutex<Pool>,
    segments: Mutex<Vec<Block>>,
}

impl GraphMemory {
    pub(super) fn new(home: &Arc<Stream>) -> Self {
        Self {
            home: home.clone(),
            was_replayed: AtomicBool::new(false),
            pool: Mutex::default(),
            segments: Mutex::default(),
        }
    }

    pub(super) fn allocate(&self, len: usize) -> Result<Block> {
        let request = Request::new(len);
        if let Some(block) = lock(&self.pool).take(request) {
            return Ok(block);
        }
        let segment = self.home.allocate(len)?;
        lock(&self.segments).push(segment);
        Ok(lock(&self.pool).take_new(segment.address, request.least(), request))
    }

    pub(super) fn give_back(&self, block: Block) {
        lock(&self.pool).give_back(block);
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        let pool = &mut lock(&self.home.state).pool;
        for segment in lock(&self.segments).drain(..) {
            pool.give_back(segment);
        }
    }
}
