//! The raw C ABI of CANN, and the loader that finds it.
//!
//! Types, constants and functions keep their C names, under which CANN's manual describes them.

#[allow(missing_docs, non_camel_case_types)]
#[rustfmt::skip]
mod bindings;
mod call;
mod functions;
mod hccl;
mod loader;
mod resolver;
mod search;

pub use bindings::*;
#[doc(hidden)]
pub use call::Prototype;
pub use call::{PhaseOne, PhaseTwo, RawArg};
pub use functions::Functions;
pub(crate) use hccl::Hccl;
pub(crate) use loader::Toolkit;
pub use resolver::Resolver;
pub use search::SearchPaths;

/// The C name of a status code, if this library knows it.
pub fn status_name(code: i32) -> Option<&'static str> {
    name_in(STATUS_NAMES, code)
}

/// Likewise, for what the C function `call` has returned. HCCL numbers its own codes from 1.
pub(crate) fn status_name_for(call: &str, code: i32) -> Option<&'static str> {
    if call.starts_with("Hccl") {
        name_in(HCCL_STATUS_NAMES, code)
    } else {
        status_name(code)
    }
}

fn name_in(names: &[(i32, &'static str)], code: i32) -> Option<&'static str> {
    let known = names.iter().find(|(value, _)| *value == code);
    known.map(|(_, name)| *name)
}
