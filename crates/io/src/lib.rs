//! The files that ascend-ops reads and writes. Nothing here is a stable interface: programs use
//! `ascend_ops::io`.

#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod output;
