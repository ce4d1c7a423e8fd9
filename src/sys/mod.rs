//! The raw C ABI of CANN, and the loader that finds it.
//!
//! Types, constants and functions keep their C names, under which CANN's manual describes them.

#[allow(missing_docs, non_camel_case_types)]
#[rustfmt::skip]
mod bindings;
mod call;
mod functions;
mod loader;
mod resolver;
mod search;

pub use bindings::*;
#[doc(hidden)]
pub use call::Prototype;
pub use call::{PhaseOne, PhaseTwo, RawArg};
pub use functions::Functions;
pub(crate) use loader::Toolkit;
pub use resolver::Resolver;
pub use search::SearchPaths;

/// The C name of a status code, if this library knows it.
pub fn status_name(code: i32) -> Option<&'static str> {
    let known = STATUS_NAMES.iter().find(|(value, _)| *value == code);
    known.map(|(_, name)| *name)
}
