//! Tensors, and the devices that they live on.

pub use ascend_ops_kernels::Parallel;
