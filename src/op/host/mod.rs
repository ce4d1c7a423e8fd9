//! Running a checked call on the CPU.

pub(super) mod bounded;
pub(super) mod compute;
pub(super) mod each_element;
pub(super) mod elementwise;
pub(super) mod frame;
pub(super) mod python;
pub(super) mod spans;
pub(super) mod tensors;
