//! An entry point seen from the other side, for whatever stands in for CANN.

mod conversion;
pub(super) mod phases;
pub(super) mod recover;
