//! The machine behind the C functions: memory, and queues of work that has not run yet.

mod access;
mod heap;
mod queue;
mod transfer;

pub(crate) use access::Access;
pub use heap::Address;
pub(crate) use heap::{Heap, POISON, Place};
pub(crate) use queue::{Mark, Stream, Work};
pub(crate) use transfer::Transfer;
