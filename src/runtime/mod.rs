//! Safe ownership of contexts, streams, events, memory and launches.
//!
//! An NPU [`Device`](crate::Device) is one stream. Whatever is made on it keeps it alive, and each
//! call makes its context current and then puts the thread's own back.
//!
//! | Type | `Send` | `Sync` |
//! |---|---|---|
//! | [`Cann`], [`Device`](crate::Device), [`Tensor`](crate::Tensor), [`Event`], [`PinnedBuffer`] | yes | yes |
//! | [`DetachedLaunch`] | yes | no |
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
mod context;
mod copy;
#[cfg(feature = "libffi")]
mod dynamic;
mod entry;
mod event;
mod launch;
mod memory;
mod order;
mod phases;
mod pinned;
pub(crate) mod platform;
mod pool;
mod queue;
mod staging;
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use allocation::MemoryStats;
pub use arguments::{AclArg, Scalar, Scalars};
pub use cann::Cann;
pub use entry::EntrySymbol;
pub use event::Event;
pub use launch::{DetachedLaunch, Launch};
pub(crate) use memory::{DeviceMemory, Loan};
pub use pinned::PinnedBuffer;
pub use queue::Queue;
pub(crate) use stream::Stream;

/// No state here is left half changed by a panic, so poisoning is ignored.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
