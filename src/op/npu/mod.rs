//! Launching a checked call through aclnn.

mod address_indices;
mod bounded;
pub(super) mod choice;
pub(super) mod composed;
mod launch;
mod lowering;
mod strided;
pub(super) mod varying;
