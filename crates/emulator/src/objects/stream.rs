//! Streams and graphs, and the work that they hold.

use std::collections::VecDeque;

use super::context::CoreLimits;
use super::launch::Launch;
use crate::device::{Access, Transfer};
use crate::handle::Handle;
use crate::status::Refusal;

#[derive(Clone)]
pub(crate) enum Work {
    Launch(Launch),
    Transfer(Transfer),
    Record(Handle),
    /// Until a stream has run this many pieces of work.
    Wait(Handle, u64),
}

impl Work {
    pub fn accesses(&self) -> &[Access] {
        match self {
            Self::Launch(launch) => launch.accesses(),
            Self::Transfer(transfer) => transfer.accesses(),
            Self::Record(_) | Self::Wait(..) => &[],
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Launch(launch) => launch.name(),
            Self::Transfer(transfer) => transfer.name(),
            Self::Record(_) => "aclrtRecordEvent",
            Self::Wait(..) => "aclrtStreamWaitEvent",
        }
    }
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
}

/// A point in a stream, with all that precedes it.
#[derive(Clone)]
pub(crate) struct StreamPoint {
    pub stream: Handle,
    pub position: u64,
    pub after: VectorClock,
}

pub(crate) struct Stream {
    pub context: Handle,
    pub device: usize,
    pub is_default: bool,
    /// The graph that takes this stream's work for now.
    pub capture: Option<Handle>,
    pub stops_on_fault: bool,
    pub core_limits: CoreLimits,
    pub queue: VecDeque<Work>,
    pub finished: u64,
    /// How far the host has asked about without getting a yes.
    pub polled: u64,
    pub after: VectorClock,
    pub fault: Option<Refusal>,
}

impl Stream {
    pub fn new(context: Handle, device: usize, is_default: bool) -> Self {
        Self {
            context,
            device,
            is_default,
            capture: None,
            stops_on_fault: false,
            core_limits: CoreLimits::default(),
            queue: VecDeque::new(),
            finished: 0,
            polled: 0,
            after: VectorClock::default(),
            fault: None,
        }
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn submitted(&self) -> u64 {
        self.finished + self.queue.len() as u64
    }

    pub fn mark(&self, handle: Handle) -> StreamPoint {
        StreamPoint {
            stream: handle,
            position: self.submitted(),
            after: self.after.clone(),
        }
    }
}

/// Captured work, which each replay queues again.
pub(crate) struct Graph {
    pub thread: u64,
    pub mode: i32,
    pub work: Vec<Work>,
}
