//! What the handles of a C caller stand for.

mod communicator;
mod context;
mod event;
mod flag;
mod graph;
mod launch;
mod stream;
mod virtual_memory;

pub(crate) use communicator::{Collective, Communicator, Group, Pending};
pub(crate) use context::{Context, CoreLimits, DeviceState};
pub(crate) use event::{Event, EventKind};
pub(crate) use flag::{Condition, Flag};
pub(crate) use graph::{Graph, Node, TaskGroup};
pub(crate) use launch::Launch;
pub(crate) use stream::{EarlyResult, FlagWrite, OpenWait, Stream, StreamPoint, Work};
pub(crate) use virtual_memory::{Mapping, Physical, Reservation};
