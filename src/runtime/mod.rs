//! Safe ownership of contexts, streams, events, memory and launches.
//!
//! An NPU [`Device`](crate::Device) is one stream. Whatever is made on it keeps it alive, and each
//! call makes its context current and then puts the thread's own back.
//!
//! | Type | `Send` | `Sync` |
//! |---|---|---|
//! | [`Cann`], [`Device`](crate::Device), [`Tensor`](crate::Tensor), [`Event`], [`PinnedBuffer`], [`Communicator`](crate::Communicator) | yes | yes |
//! | [`DetachedLaunch`], [`Graph`](crate::Graph) | yes | no |
//! | [`Launch`] | no | no |

/// Calls a function of the runtime, and turns its status into a `Result`.
macro_rules! acl {
    ($cann:expr, $function:ident($($arg:expr),* $(,)?)) => {
        $cann.check(stringify!($function), ($cann.functions().$function)($($arg),*))
    };
}

mod allocation;
mod arguments;
mod cann;
pub(crate) mod capture;
mod context;
mod copy;
mod deferred_error;
mod descriptors;
#[cfg(feature = "libffi")]
mod dynamic;
mod entry;
mod event;
mod graph;
mod graph_memory;
mod hccl;
mod launch;
mod memory;
mod npu;
mod order;
mod phases;
mod pinned;
pub(crate) mod platform;
mod pool;
mod queue;
mod reuse;
mod staging;
mod stream;
mod task_group;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use allocation::MemoryStats;
pub use arguments::{AclArg, Scalar, Scalars};
pub use cann::Cann;
pub use entry::EntrySymbol;
pub use event::Event;
pub(crate) use graph::CapturedGraph;
pub use hccl::RootInfo;
pub(crate) use hccl::{Buffer, RawCommunicator};
pub use launch::{DetachedLaunch, Launch};
pub(crate) use memory::{DeviceMemory, Loan};
pub use pinned::PinnedBuffer;
pub use queue::Queue;
pub(crate) use reuse::AddressIndex;
pub(crate) use stream::Stream;
pub(crate) use task_group::{TaskGroup, Update};

/// No state here is left half changed by a panic, so poisoning is ignored.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
