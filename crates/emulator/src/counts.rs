//! The figures by which a test sees leaks and waits.

/// What an emulator holds now, and what it has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Live contexts.
    pub contexts: usize,
    /// Live streams, without the default ones.
    pub streams: usize,
    /// Live events.
    pub events: usize,
    /// Live communicators, one for each rank.
    pub communicators: usize,
    /// Live graphs.
    pub graphs: usize,
    /// Live allocations on all devices.
    pub device_allocations: usize,
    /// Their bytes, with padding.
    pub device_bytes: usize,
    /// Live allocations of pinned memory.
    pub pinned_allocations: usize,
    /// Live descriptors.
    pub descriptors: usize,
    /// Executors that are neither launched nor destroyed.
    pub executors: usize,
    /// Work that has not run yet.
    pub queued: usize,
    /// Operators queued so far.
    pub launches: usize,
    /// Allocations so far, device and pinned.
    pub mallocs: usize,
    /// Calls so far that made the host wait for a device.
    pub synchronizations: usize,
    /// Streams, events and allocations that their owner left for a context's end to release.
    pub reclaimed: usize,
}
