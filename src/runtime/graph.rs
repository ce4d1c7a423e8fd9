//! A graph of CANN's, with all the memory that it uses.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::arguments::Operands;
use super::graph_memory::GraphMemory;
use super::order::Use;
use super::{DeviceMemory, Stream, Update, capture};
use crate::{Result, Storage, sys};

pub(crate) struct CapturedGraph {
    /// Null until the capture has ended.
    handle: sys::aclmdlRI,
    is_capturing: bool,
    /// It is captured and updated on this stream, which has no other work.
    side: Arc<Stream>,
    memory: Arc<GraphMemory>,
    /// All that other work could also use, each with whether a replay writes it.
    storages: Vec<(Arc<Storage>, bool)>,
    /// What the updated tasks share.
    workspace: Option<Workspace>,
    last_replay: Use,
}

struct Workspace {
    _memory: DeviceMemory,
    address: *mut u8,
    len: usize,
}

// SAFETY: any thread may replay or destroy a graph under its context, which each method enters.
unsafe impl Send for CapturedGraph {}

impl CapturedGraph {
    /// Captures what `work` queues on this thread, to be replayed on `home`. Of all graphs' inputs,
    /// it may use only those in the block `inputs`.
    pub(crate) fn capture<T>(
        home: &Arc<Stream>,
        inputs: &Arc<Storage>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(Self, T)> {
        if !home.owned {
            return Err(capture::not_capturable(capture::LENT_STREAM));
        }
        let mut graph = Self {
            handle: ptr::null_mut(),
            is_capturing: false,
            side: Stream::create(&home.cann, home.npu.clone())?,
            memory: Arc::new(GraphMemory::new(home)),
            storages: Vec::new(),
            workspace: None,
            last_replay: Use {
                stream: home.clone(),
                position: 0,
            },
        };
        graph.begin()?;
        let (result, storages) = capture::record(&graph.side, &graph.memory, inputs, work);
        graph.storages = storages;
        let ended = graph.end();
        let value = result?;
        ended.map(|()| (graph, value))
    }

    fn begin(&mut self) -> Result<()> {
        let side = &self.side;
        let _context = side.enter()?;
        // The other modes would refuse the blocking copies of unrelated threads.
        let mode = sys::ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is ours, and `drop` ends the capture at the latest.
        unsafe { acl!(side.cann, aclmdlRICaptureBegin(side.handle, mode)) }?;
        self.is_capturing = true;
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let side = &self.side;
        let _context = side.enter_to_release()?;
        // SAFETY: the stream is capturing, and the call writes only to `handle`.
        let ended = unsafe { acl!(side.cann, aclmdlRICaptureEnd(side.handle, &mut self.handle)) };
        // Most failures end the capture too.
        self.is_capturing = ended.is_err() && side.query_capture_status().unwrap_or(false);
        ended
    }

    /// Lets go of storages whose memory the caller keeps, and uses only on the home stream.
    pub(crate) fn release(&mut self, is_callers: impl Fn(&Arc<Storage>) -> bool) {
        self.storages.retain(|(storage, _)| !is_callers(storage));
    }

    /// Queues new arguments for the graph's task groups, between the last replay and the next.
    ///
    /// # Safety
    ///
    /// `update` has all the groups of this graph. If this fails, another update succeeds before
    /// the next replay.
    pub(crate) unsafe fn update(&mut self, update: &mut Update) -> Result<()> {
        let home = &self.memory.home;
        let side = &self.side;
        let needed = update.workspace_size();
        if needed > self.workspace.as_ref().map_or(0, |it| it.len) {
            // The need may rise with each step.
            let len = needed.saturating_add(needed / 2);
            self.workspace = None;
            let (_memory, address) = DeviceMemory::allocate(home, len)?;
            self.workspace = Some(Workspace {
                _memory,
                address,
                len,
            });
        }
        let workspace = (self.workspace.as_ref()).map_or(ptr::null_mut(), |it| it.address);
        let _context = side.enter()?;
        side.wait_for(&self.last_replay)?;
        // SAFETY: only this graph uses the stream and the workspace, and its tasks run in turn.
        side.enqueue(&[], |_, _| unsafe { update.queue(side, workspace) })?;
        home.wait_for(&Use {
            stream: side.clone(),
            position: side.queued.load(Ordering::Acquire),
        })
    }

    pub(crate) fn replay(&mut self) -> Result<()> {
        let home = &self.memory.home;
        let _context = home.enter()?;
        home.refuse_capture()?;
        let was_replayed = &self.memory.was_replayed;
        let mut operands = Operands::of(&self.storages);
        // No other work can have used those.
        operands.0.retain(|access| !access.memory.awaits_replay());
        let queued = home.enqueue(&operands.0, |_, stream| {
            // SAFETY: the graph is ours. All its memory is kept until it is dropped, and is then
            // released after this work.
            unsafe { acl!(home.cann, aclmdlRIExecuteAsync(self.handle, stream)) }?;
            was_replayed.store(true, Ordering::Release);
            Ok(())
        });
        self.last_replay.position = home.queued.load(Ordering::Acquire);
        queued
    }
}

impl Drop for CapturedGraph {
    fn drop(&mut self) {
        if self.is_capturing {
            let ended = self.end();
            self.memory.home.failure.keep(ended);
        }
        let home = &self.memory.home;
        let side = &self.side;
        // A graph that may still be running, or being updated, is leaked.
        let is_idle = |stream: &Stream, position| {
            stream.has_finished(position) || stream.wait_deferring_errors()
        };
        if !self.handle.is_null()
            && is_idle(home, self.last_replay.position)
            && is_idle(side, side.queued.load(Ordering::Acquire))
        {
            let destroyed = home.enter_to_release().and_then(|_context| {
                // SAFETY: the graph is ours, and no queued work refers to it.
                unsafe { acl!(home.cann, aclmdlRIDestroy(self.handle)) }
            });
            home.failure.keep(destroyed);
        }
    }
}
