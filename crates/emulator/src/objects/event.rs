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

impl EventKind {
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
