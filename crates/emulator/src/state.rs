//! Everything that one emulator holds.

use std::collections::{BTreeMap, HashMap};
use std::ffi::c_char;
use std::sync::Arc;

use crate::argument::Descriptor;
use crate::counts::Counts;
use crate::device::{Address, Heap, HeldWrites};
use crate::error_text::ErrorText;
use crate::fabric::Region;
use crate::handle::{Handle, HandleKind, Table};
use crate::objects::{
    Communicator, Context, DeviceState, Event, FlagWrite, Graph, Group, Launch, Physical,
    Reservation, Stream, TaskGroup,
};
use crate::rules::Rules;
use crate::settings::Settings;
use crate::status::{Outcome, Refusal};
use crate::thread;
use crate::trace_file::TraceFile;

pub(crate) type FailureHook = Box<dyn FnMut(&str) -> Option<i32> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    Fresh,
    /// With the number of `aclInit` calls that no finalisation has matched.
    Running(u64),
    Finalized,
}

pub(crate) struct State {
    pub slot: usize,
    pub id: u64,
    pub settings: Arc<Settings>,
    pub lifecycle: Lifecycle,
    pub aclnn_initialized: bool,
    pub options: HashMap<i32, i64>,
    pub devices: Vec<DeviceState>,
    pub contexts: Table<Context>,
    pub streams: Table<Stream>,
    /// The streams that have queued work.
    pub busy: Vec<Handle>,
    /// The streams whose next work some thread is running, outside the lock.
    pub running: Vec<Handle>,
    /// The C calls that have given up the lock, and will take it again.
    pub unlocked_calls: usize,
    /// Whether the emulator's end is waiting for those calls.
    pub is_ending: bool,
    pub events: Table<Event>,
    /// The latest write to each word that streams may wait for, at least until it has run.
    pub written_words: Vec<(Address, FlagWrite)>,
    pub graphs: Table<Graph>,
    pub task_groups: Table<TaskGroup>,
    /// What each thread has chosen to forbid itself during a capture.
    pub capture_modes: HashMap<u64, i32>,
    /// For each thread, the stream whose core limits apply to it.
    pub limiting_streams: HashMap<u64, Handle>,
    pub communicators: Table<Communicator>,
    /// The memory of each root info that ranks have yet to open.
    pub roots: Vec<Region>,
    /// For each thread that is between `HcclGroupStart` and `HcclGroupEnd`.
    pub groups: HashMap<u64, Group>,
    pub hccl_deterministic: i32,
    pub heap: Heap,
    pub held_writes: HeldWrites,
    pub physical: Table<Physical>,
    /// By their first address.
    pub reservations: BTreeMap<Address, Reservation>,
    pub descriptors: Table<Descriptor>,
    pub executors: Table<Launch>,
    /// Finished launches, whose buffers the next ones reuse.
    pub spare_launches: Vec<Launch>,
    /// Only the running totals; `counts` adds the live objects.
    pub totals: Counts,
    pub rules: Rules,
    pub calls: Vec<&'static str>,
    pub failure_hooks: Vec<FailureHook>,
    pub next_fault: Option<i32>,
    pub trace: Option<TraceFile>,
    error_texts: HashMap<u64, ErrorText>,
}

impl State {
    pub fn new(slot: usize, settings: Arc<Settings>, trace: Option<TraceFile>) -> Self {
        Self {
            slot,
            id: thread::unique(),
            lifecycle: Lifecycle::Fresh,
            aclnn_initialized: false,
            options: HashMap::new(),
            devices: vec![DeviceState::default(); settings.devices],
            contexts: Table::new(HandleKind::Context, slot),
            streams: Table::new(HandleKind::Stream, slot),
            busy: Vec::new(),
            running: Vec::new(),
            unlocked_calls: 0,
            is_ending: false,
            events: Table::new(HandleKind::Event, slot),
            written_words: Vec::new(),
            graphs: Table::new(HandleKind::Graph, slot),
            task_groups: Table::new(HandleKind::TaskGroup, slot),
            capture_modes: HashMap::new(),
            limiting_streams: HashMap::new(),
            communicators: Table::new(HandleKind::Communicator, slot),
            roots: Vec::new(),
            groups: HashMap::new(),
            hccl_deterministic: 0,
            held_writes: HeldWrites::default(),
            heap: Heap::new(settings.devices, settings.memory),
            physical: Table::new(HandleKind::PhysicalMemory, slot),
            reservations: BTreeMap::new(),
            descriptors: Table::new(HandleKind::Descriptor, slot),
            executors: Table::new(HandleKind::Executor, slot),
            spare_launches: Vec::new(),
            totals: Counts::default(),
            rules: Rules::new(settings.allowed.clone(), settings.strict),
            calls: Vec::new(),
            failure_hooks: Vec::new(),
            next_fault: None,
            trace,
            error_texts: HashMap::new(),
            settings,
        }
    }

    pub fn counts(&self) -> Counts {
        let created = |(_, stream): &(_, &Stream)| !stream.is_default;
        Counts {
            contexts: self.contexts.len(),
            streams: self.streams.iter().filter(created).count(),
            events: self.events.len(),
            communicators: self.communicators.len(),
            graphs: self.graphs.len(),
            device_allocations: self.heap.count(|device| device.is_some()) + self.physical.len(),
            device_bytes: (0..self.devices.len())
                .map(|device| self.heap.used(device))
                .sum(),
            pinned_allocations: self.heap.count(|device| device.is_none()),
            descriptors: self.descriptors.len(),
            executors: self.executors.len(),
            queued: self.streams.iter().map(|(_, stream)| stream.queued()).sum(),
            ..self.totals
        }
    }

    /// Starts a call: records it, and fails it if a test has asked for that.
    #[inline]
    pub fn admit(&mut self, call: &'static str) -> Outcome {
        if self.settings.record_calls {
            self.calls.push(call);
        }
        match self.failure_hooks.iter_mut().find_map(|hook| hook(call)) {
            Some(status) => Err(Refusal::new(status, "injected failure")),
            None => Ok(()),
        }
    }

    /// Ends a call that failed, and returns its status.
    #[cold]
    pub fn refuse(&mut self, call: &'static str, refusal: Refusal) -> i32 {
        self.rules.call = call;
        self.rules.record(&refusal);
        let text = self.error_texts.entry(thread::id()).or_default();
        text.push(call, &refusal);
        refusal.status
    }

    /// This thread's unread messages, or null.
    pub fn take_error_text(&mut self) -> Outcome<*const c_char> {
        let text = self.error_texts.get_mut(&thread::id());
        Ok(text.map_or(std::ptr::null(), ErrorText::take))
    }
}
