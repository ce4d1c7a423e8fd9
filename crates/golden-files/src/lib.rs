//! The golden files of `ascend-ops run` and `ascend-ops compare`: sets of tensors with the record
//! of their call, and how two sets are compared. Nothing here is a stable interface.

#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod names;
