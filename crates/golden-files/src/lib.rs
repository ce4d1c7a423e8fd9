//! The work behind `ascend-ops check`, `run` and `compare`: running sample cases on devices, making
//! a call from files or dimensions, and writing and comparing golden files. Nothing here is a stable
//! interface.

#[doc(hidden)]
pub mod call;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod device;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod run;
