//! The bodies of the ACL runtime's functions.

mod capture;
mod captured_event;
mod context;
mod cores;
mod event;
mod flags;
mod memory;
mod process;
mod stream;
mod task_group;
mod version;
mod virtual_memory;

pub(crate) use cores::Core;
pub(crate) use process::{OVERFLOW_TO_INFINITY, RUNS_ON_HOST};
pub(crate) use stream::NO_TIMEOUT;
pub(crate) use version::CannVersion;
pub(crate) use virtual_memory::MemoryProperties;
