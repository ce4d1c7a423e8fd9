//! One NPU, as its streams share it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};

use super::deferred_error::DeferredError;
use super::platform::Platform;
use super::{Stream, lock};
use crate::op::Composition;

/// What the streams of one NPU have in common.
pub(crate) struct Npu {
    pub(crate) index: usize,
    pub(crate) platform: Platform,
    /// What its devices start with.
    pub(crate) composition: Composition,
    pub(super) reuses_executors: bool,
    pub(super) soc_name: String,
    /// Held while work is queued on memory that several streams use. Taken before a stream's lock.
    pub(super) sharing: Mutex<()>,
    /// Held while caches are emptied, so that nobody gives up on memory that is about to be free.
    pub(super) reclaiming: Mutex<()>,
    /// Held during a call of HCCL's, which takes one at a time for a device. No lock is taken under it.
    pub(super) collectives: Mutex<()>,
    /// Held while a communicator is made, for the same reason.
    pub(super) joining: Mutex<()>,
    /// Whether other code knows one of the streams. Until then, none can be capturing a graph.
    pub(super) exposed: AtomicBool,
    streams: Mutex<Vec<Weak<Stream>>>,
    /// What went wrong while a stream was dropped.
    pub(super) failure: DeferredError,
}

impl Npu {
    pub(super) fn new(
        index: usize,
        soc_name: String,
        platform: Platform,
        composition: Composition,
        reuses_executors: bool,
    ) -> Self {
        Self {
            index,
            platform,
            composition,
            reuses_executors,
            soc_name,
            sharing: Mutex::default(),
            reclaiming: Mutex::default(),
            collectives: Mutex::default(),
            joining: Mutex::default(),
            exposed: AtomicBool::default(),
            streams: Mutex::default(),
            failure: DeferredError::default(),
        }
    }

    pub(super) fn streams(&self) -> Vec<Arc<Stream>> {
        lock(&self.streams)
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }

    pub(super) fn add_stream(&self, stream: &Arc<Stream>) {
        let mut streams = lock(&self.streams);
        streams.retain(|stream| stream.strong_count() > 0);
        streams.push(Arc::downgrade(stream));
    }
}
