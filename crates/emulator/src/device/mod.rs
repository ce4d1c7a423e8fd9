//! Memory: allocations, the bytes that work touches, copies and fills.

mod access;
mod address;
mod heap;
mod held;
mod transfer;

pub(crate) use access::{Access, first_overwrite};
pub use address::Address;
pub(crate) use heap::{Heap, MemoryKind, POISON, Pages, SavedChunks, reserve};
pub(crate) use held::HeldWrites;
pub(crate) use transfer::Transfer;
