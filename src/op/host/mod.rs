//! Running a checked call on the CPU.

pub(super) mod compute;
pub(super) mod frame;
