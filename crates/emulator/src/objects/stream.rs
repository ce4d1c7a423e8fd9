//! Streams, and the work that they hold.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::communicator::Collective;
use super::context::CoreLimits;
use super::flag::{Condition, Flag};
use super::launch::Launch;
use crate::device::{Access, Transfer};
use crate::handle::Handle;
use crate::status::{Outcome, Refusal};
use crate::variant::OutputShapes;

#[derive(Clone)]
pub(crate) enum Work {
    Launch(Launch),
    Transfer(Transfer),
    Collective(Arc<Collective>),
    Record(Handle),
    /// Until a stream has run this many pieces of work.
    Wait(Handle, u64),
    /// Of `aclrtValueWrite`. It races with nothing, since other streams are meant to watch the word.
    Store(Access, u64),
    /// For a flag that is yet to be set. The write that sets it turns this into a `Wait`.
    /// It fails if its stream no longer lists it as open.
    OpenWait,
    /// Replaces a task of a graph, which this access stands for.
    Update(Access),
}

impl Work {
    pub fn accesses(&self) -> &[Access] {
        match self {
            Self::Launch(launch) => launch.accesses(),
            Self::Transfer(transfer) => transfer.accesses(),
            Self::Collective(collective) => &collective.accesses,
            Self::Update(task) => std::slice::from_ref(task),
            Self::Record(_) | Self::Wait(..) | Self::Store(..) | Self::OpenWait => &[],
        }
    }

    /// Whether the order of this work and of `accesses` matters.
    pub fn conflicts_with(&self, accesses: &[Access]) -> bool {
        let conflicts = |own: &Access| accesses.iter().any(|other| other.conflicts_with(own));
        self.accesses().iter().any(conflicts)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Launch(launch) => launch.name(),
            Self::Transfer(transfer) => transfer.name(),
            Self::Collective(collective) => collective.name,
            Self::Record(_) => "aclrtRecordEvent",
            Self::Wait(..) => "aclrtStreamWaitEvent",
            Self::Store(..) => "aclrtValueWrite",
            Self::OpenWait => "a stream's wait",
            Self::Update(_) => "the update of a task group",
        }
    }
}

/// What has come of work that has run ahead of the host.
pub(crate) struct EarlyResult {
    pub outcome: Outcome<OutputShapes>,
    pub at: Instant,
}

/// For each other stream, how much of its work comes first.
#[derive(Clone, Default)]
pub(crate) struct VectorClock(pub Vec<(Handle, u64)>);

impl VectorClock {
    pub fn position(&self, stream: Handle) -> u64 {
        self.0
            .iter()
            .find(|(known, _)| *known == stream)
            .map_or(0, |(_, position)| *position)
    }

    pub fn advance(&mut self, stream: Handle, to: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == stream) {
            Some((_, position)) => *position = to.max(*position),
            None => self.0.push((stream, to)),
        }
    }

    /// Adds `point`, and all that precedes it.
    pub fn follow(&mut self, point: &StreamPoint) {
        self.advance(point.stream, point.position);
        for &(stream, position) in &point.after.0 {
            self.advance(stream, position);
        }
    }
}

/// A point in a stream, with all that precedes it.
#[derive(Clone)]
pub(crate) struct StreamPoint {
    pub stream: Handle,
    pub position: u64,
    pub after: VectorClock,
}

/// A value for a flag, and the point at which a stream writes it.
#[derive(Clone)]
pub(crate) struct FlagWrite {
    pub value: u64,
    pub point: StreamPoint,
}

/// What there is to know of a [`Work::OpenWait`].
pub(crate) struct OpenWait {
    pub position: u64,
    pub flag: Flag,
    pub condition: Condition,
    /// The stream's own write after it, which counts only once the wait is over.
    pub then: Option<FlagWrite>,
    /// When the host first waited for it.
    pub awaited_since: Option<Instant>,
}

pub(crate) struct Stream {
    pub context: Handle,
    pub device: usize,
    pub is_default: bool,
    /// The graph that takes this stream's work for now.
    pub capture: Option<Handle>,
    /// The task group that this stream's launches replace for now, and how many have.
    pub update: Option<(Handle, usize)>,
    /// Oldest first.
    pub open_waits: Vec<OpenWait>,
    pub stops_on_fault: bool,
    pub core_limits: CoreLimits,
    /// All that the host has not waited for.
    pub queue: VecDeque<Work>,
    /// One for each of the oldest in `queue` that have run already, for a collective's sake.
    pub ran: VecDeque<EarlyResult>,
    pub finished: u64,
    /// How far the host has asked about without getting a yes.
    pub polled: u64,
    /// How much work it had when a watchdog first found it busy, and when that was.
    pub watched: Option<(u64, Instant)>,
    pub after: VectorClock,
    pub fault: Option<Refusal>,
    /// A collective's failure that the host has not heard of, and the position at which it came
    /// into this stream. On hardware nothing after it would run, here or in a stream that waits.
    pub broken: Option<(u64, Refusal)>,
}

impl Stream {
    pub fn new(context: Handle, device: usize, is_default: bool) -> Self {
        Self {
            context,
            device,
            is_default,
            capture: None,
            update: None,
            open_waits: Vec::new(),
            stops_on_fault: false,
            core_limits: CoreLimits::default(),
            queue: VecDeque::new(),
            ran: VecDeque::new(),
            finished: 0,
            polled: 0,
            watched: None,
            after: VectorClock::default(),
            fault: None,
            broken: None,
        }
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn submitted(&self) -> u64 {
        self.finished + self.queue.len() as u64
    }

    /// The position of the last work that has run, whether the host knows or not.
    pub fn executed(&self) -> u64 {
        self.finished + self.ran.len() as u64
    }

    pub fn next_to_run(&self) -> Option<&Work> {
        self.queue.get(self.ran.len())
    }

    /// The fault that makes it skip further work, if it is to stop on one.
    pub fn stopping_fault(&self) -> Option<&Refusal> {
        if !self.stops_on_fault {
            return None;
        }
        let ahead = || self.ran.iter().find_map(|ran| ran.outcome.as_ref().err());
        self.fault.as_ref().or_else(ahead)
    }

    /// Why no collective can run on it, so that the other ranks get an error and not its garbage.
    pub fn fault_that_spreads(&self) -> Option<&Refusal> {
        let broken = self.broken.as_ref().map(|(_, fault)| fault);
        broken.or_else(|| self.stopping_fault())
    }

    /// Notes that the next work to run fails because of a collective.
    pub fn break_with(&mut self, fault: &Refusal) {
        let position = self.executed() + 1;
        self.broken.get_or_insert_with(|| (position, fault.clone()));
    }

    pub fn note_ran(&mut self, outcome: Outcome<OutputShapes>) {
        let at = Instant::now();
        self.ran.push_back(EarlyResult { outcome, at });
    }

    pub fn end_collective(&mut self, outcome: Outcome) {
        let outcome = outcome.inspect_err(|fault| self.break_with(fault));
        self.note_ran(outcome.map(|()| OutputShapes::new()));
    }

    /// How far its order is settled. What follows an open wait may yet be put after anything.
    pub fn settled(&self) -> u64 {
        self.open_waits
            .first()
            .map_or(u64::MAX, |wait| wait.position)
    }

    /// Turns the open wait at `index` into one for `other` to reach `position`.
    pub fn close_wait(&mut self, index: usize, other: Handle, position: u64) -> OpenWait {
        let wait = self.open_waits.remove(index);
        self.queue[(wait.position - self.finished - 1) as usize] = Work::Wait(other, position);
        wait
    }

    pub fn mark(&self, handle: Handle) -> StreamPoint {
        StreamPoint {
            stream: handle,
            position: self.submitted(),
            after: self.after.clone(),
        }
    }
}
