//! Runs a program with the emulator as its CANN, for `ascend-ops emulate`. Nothing here is a stable
//! interface.

mod child;
mod findings;
mod front;
mod launch;
mod library;
mod toolkit;
mod trace;

#[doc(hidden)]
pub use findings::Findings;
#[doc(hidden)]
pub use launch::Launch;
