//! Where CANN's C functions come from.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// A source of CANN's C functions: an installed toolkit, or something that stands in for one.
///
/// Operators are looked for from the first library to the last, and both phases must be in the
/// same one. The runtime's functions are looked for from the last library to the first.
///
/// # Safety
///
/// An address must be that of a C function with the prototype and the behaviour that CANN gives
/// its name, and must stay callable until the process ends.
pub unsafe trait Resolver: Send + Sync {
    /// The libraries, as they should appear in messages. Their number and order never change.
    fn libraries(&self) -> Vec<String>;

    /// The address of `name` in the library at this position of [`libraries`](Self::libraries).
    fn symbol(&self, library: usize, name: &CStr) -> Option<NonNull<c_void>>;

    /// HCCL's libraries, unless they are among the others. It is asked when HCCL is first used.
    fn load_hccl(&self) -> Option<Box<dyn Resolver>> {
        None
    }
}
