//! Launching a checked call through aclnn.

pub(super) mod launch;
pub(super) mod lowering;
pub(super) mod strided;
