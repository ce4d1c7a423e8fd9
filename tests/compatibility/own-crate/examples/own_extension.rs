//! This crate's operators as a Python extension module.

ascend_ops_torch::extension!(own_extension, own_ops::ops::ALL);
