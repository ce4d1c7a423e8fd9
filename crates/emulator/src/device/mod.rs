//! Memory: allocations, the bytes that work touches, copies and fills.

mod access;
mod address;
mod heap;
mod held;
mod transfer;

pub(crate) use access::{Access, first_overwrite};
pub use address::Address;
pub(crate) use heap::{Contents, Heap, MemoryKind, POISON, Pages, reserve};
pub(crate) use held::HeldWrites;
pub(crate) use transfer::Transfer;
