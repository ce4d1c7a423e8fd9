//! Launching a checked call through aclnn.

mod bounded;
pub(super) mod composed;
pub(super) mod launch;
pub(super) mod lowering;
pub(super) mod strided;
