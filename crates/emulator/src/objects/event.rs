//! Events.

use std::time::Instant;

use super::stream::StreamPoint;
use crate::handle::Handle;

/// Which call made an event, and with what flags.
#[derive(Clone, Copy)]
pub(crate) enum EventKind {
    Plain,
    WithFlags(u32),
    Ex(u32),
}

const EXTERNAL: u32 = 0x20;
/// `ACL_EVENT_SYNC`, the flag that a plain event has in its place, and `ACL_EVENT_EXTERNAL`.
const AWAITABLE: u32 = 0x1 | 0x4 | EXTERNAL;

impl EventKind {
    /// Whether it is a flag that a graph shares with other streams, and no part of a capture.
    pub fn is_external(self) -> bool {
        matches!(self, Self::WithFlags(EXTERNAL))
    }

    pub fn is_awaitable(self) -> bool {
        self.has(AWAITABLE)
    }

    pub fn has(self, flag: u32) -> bool {
        match self {
            Self::Plain => true,
            Self::WithFlags(flags) | Self::Ex(flags) => flags & flag != 0,
        }
    }
}

pub(crate) struct Event {
    pub context: Handle,
    pub kind: EventKind,
    /// The latest record.
    pub mark: Option<StreamPoint>,
    /// The graph that is being captured with its latest record, and where in that.
    pub captured: Option<(Handle, StreamPoint)>,
    pub reached_at: Option<Instant>,
    /// Whether a reset follows that record, so that it orders no further stream.
    pub was_reset: bool,
}

impl Event {
    /// Notes that `stream` has run the record at `position`, unless a later one replaced it.
    pub fn reach(&mut self, stream: Handle, position: u64, at: Instant) {
        if self
            .mark
            .as_ref()
            .is_some_and(|mark| (mark.stream, mark.position) == (stream, position))
        {
            self.reached_at = Some(at);
        }
    }
}
