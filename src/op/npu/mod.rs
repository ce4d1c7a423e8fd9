//! Launching a checked call through aclnn.

mod address_indices;
mod bounded;
pub(super) mod composed;
pub(super) mod launch;
pub(super) mod lowering;
pub(super) mod strided;
pub(super) mod varying;
