//! What a thread does differently while it captures a graph.
//!
//! Its work goes to a stream that nobody else knows, and its new tensors come from the graph's
//! memory. So other threads use the device as before, and so does a destructor on this one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use super::graph_memory::GraphMemory;
use super::order::Access;
use super::stream::StreamState;
use super::{DeviceMemory, Stream, lock};
use crate::{Error, Result, Storage, sys};

thread_local! {
    /// Apart from the recording, since every launch asks.
    static IS_ACTIVE: Cell<bool> = const { Cell::new(false) };
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

pub(super) struct Recording {
    /// The stream that CANN is capturing.
    side: Arc<Stream>,
    memory: Arc<GraphMemory>,
    /// The block of the graph's inputs.
    inputs: Arc<Storage>,
    /// By address: each storage that the work uses, and whether it writes it.
    used: BTreeMap<usize, (Weak<Storage>, bool)>,
    /// Those outside the graph's memory. The rest may be dropped, so that later work reuses them.
    kept: Vec<Arc<Storage>>,
}

/// Whether this thread is capturing a graph.
#[inline]
pub(crate) fn is_active() -> bool {
    IS_ACTIVE.get()
}

/// Fails if this thread is capturing a graph.
#[inline]
pub(crate) fn refuse(what: &str) -> Result<()> {
    if is_active() {
        Err(not_capturable(what))
    } else {
        Ok(())
    }
}

#[cold]
pub(crate) fn not_capturable(what: impl Into<String>) -> Error {
    Error::NotCapturable { what: what.into() }
}

/// Ends the thread's capture, even after a panic.
struct CaptureGuard;

impl Drop for CaptureGuard {
    fn drop(&mut self) {
        IS_ACTIVE.set(false);
        drop(RECORDING.take());
    }
}

/// Calls `check`, which may neither wait for a device nor queue work.
pub(crate) fn without_device<R>(check: impl FnOnce() -> R) -> R {
    let _guard = CaptureGuard;
    IS_ACTIVE.set(true);
    check()
}

/// Calls `work` with its launches sent to `side`. Also gives the storages that those use and that
/// still exist, each with whether it is written.
pub(super) fn record<R>(
    side: &Arc<Stream>,
    memory: &Arc<GraphMemory>,
    inputs: &Arc<Storage>,
    work: impl FnOnce() -> R,
) -> (R, Vec<(Arc<Storage>, bool)>) {
    let _guard = CaptureGuard;
    IS_ACTIVE.set(true);
    RECORDING.set(Some(Recording {
        side: side.clone(),
        memory: memory.clone(),
        inputs: inputs.clone(),
        used: BTreeMap::new(),
        kept: Vec::new(),
    }));
    let result = work();
    let storages = RECORDING.with_borrow(|recording| {
        let used = recording.iter().flat_map(|it| it.used.values());
        used.filter_map(|(storage, writes)| Some((storage.upgrade()?, *writes)))
            .collect()
    });
    (result, storages)
}

/// Calls `visit` with this thread's recording, if that can take the work of `stream`.
fn with_recording<R>(stream: &Stream, visit: impl FnOnce(&mut Recording) -> R) -> Result<R> {
    RECORDING.with_borrow_mut(|recording| match recording {
        None => Err(not_capturable("work that is queued during a replay")),
        Some(_) if !stream.owned => Err(not_capturable(LENT_STREAM)),
        Some(recording) if !stream.shares_npu_with(&recording.side) => {
            Err(not_capturable("work on another NPU"))
        }
        Some(recording) => Ok(visit(recording)),
    })
}

pub(super) const LENT_STREAM: &str = "work on a stream that another framework owns";

/// Such work would be neither checked again, nor ordered against the upload of new values.
pub(super) const FOREIGN_INPUT: &str =
    "the use of an input on another thread, or outside the capture that it was given to";

/// Where the new tensors of `stream` come from.
pub(super) fn memory(stream: &Stream) -> Result<Arc<GraphMemory>> {
    with_recording(stream, |recording| recording.memory.clone())
}

/// [`Stream::enqueue`] during a capture. The work of all streams goes to one, and so keeps the
/// order of the calls.
#[cold]
pub(super) fn enqueue<R>(
    stream: &Stream,
    accesses: &[Access<'_>],
    work: impl FnOnce(&mut StreamState, sys::aclrtStream) -> Result<R>,
) -> Result<R> {
    let side = with_recording(stream, |recording| {
        let noted = accesses
            .iter()
            .try_for_each(|access| recording.note(access));
        noted.map(|()| recording.side.clone())
    })??;
    work(&mut lock(&side.state), side.handle)
}

impl Recording {
    fn is_foreign_input(&self, memory: &DeviceMemory) -> bool {
        (memory.input_block()).is_some_and(|block| !Arc::ptr_eq(block, &self.inputs))
    }

    fn note(&mut self, access: &Access<'_>) -> Result<()> {
        if self.is_foreign_input(access.memory) {
            return Err(not_capturable(FOREIGN_INPUT));
        }
        let is_own = access.memory.lies_in(&self.memory);
        if !is_own && access.memory.awaits_replay() {
            return Err(not_capturable(
                "a tensor of another graph that has never been replayed",
            ));
        }
        let address = Arc::as_ptr(access.storage).addr();
        let (_, writes) = self.used.entry(address).or_insert_with(|| {
            if !is_own {
                self.kept.push(access.storage.clone());
            }
            (Arc::downgrade(access.storage), false)
        });
        *writes |= access.writes;
        Ok(())
    }
}

impl Storage {
    /// Fails for an input of a graph, unless this thread is capturing that graph or checking a replay.
    pub(crate) fn refuse_foreign_input(&self) -> Result<()> {
        let is_foreign = |memory: &DeviceMemory| {
            RECORDING.with_borrow(|recording| match recording {
                Some(recording) => recording.is_foreign_input(memory),
                None => memory.input_block().is_some() && !is_active(),
            })
        };
        match self.device_memory() {
            Some(memory) if is_foreign(memory) => Err(not_capturable(FOREIGN_INPUT)),
            _ => Ok(()),
        }
    }

    /// Whether it belongs to the graph that this thread is capturing, which keeps its bytes even
    /// if it is dropped.
    pub(crate) fn is_being_captured(&self) -> bool {
        RECORDING.with_borrow(|recording| {
            let both = recording.as_ref().zip(self.device_memory());
            both.is_some_and(|(recording, memory)| memory.lies_in(&recording.memory))
        })
    }
}
