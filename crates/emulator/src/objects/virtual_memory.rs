//! Memory that a program maps itself: addresses and physical memory, each without the other.

use std::collections::BTreeMap;

use crate::device::{Address, Pages, SavedChunks};
use crate::handle::Handle;

/// A range of device addresses.
pub(crate) struct Reservation {
    pub size: usize,
    pub pages: Pages,
    /// By their first address.
    pub mappings: BTreeMap<Address, Mapping>,
}

#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    pub size: usize,
    pub device: usize,
    /// It may have been freed since. Then the memory goes with the mapping.
    pub physical: Handle,
}

pub(crate) struct Physical {
    pub device: usize,
    /// Whole pages.
    pub size: usize,
    pub page_size: usize,
    /// `None` while it is mapped.
    pub contents: Option<SavedChunks>,
}
