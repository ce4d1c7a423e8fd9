//! How the two phases of an aclnn operator are called.

use std::ffi::c_void;

use super::{aclOpExecutor, aclnnStatus, aclrtStream};

/// One argument of an operator's first phase. The operator's prototype says which field is set.
#[derive(Clone, Copy)]
#[repr(C)]
pub union RawArg {
    /// A descriptor, a C string or null.
    pub ptr: *mut c_void,
    /// A `double`.
    pub f64: f64,
    /// A `float`.
    pub f32: f32,
    /// An `int64_t`.
    pub i64: i64,
    /// An `int32_t` or a C enum.
    pub i32: i32,
    /// An `int8_t`.
    pub i8: i8,
    /// A `uint64_t`.
    pub u64: u64,
    /// A `bool`.
    pub bool: bool,
}

/// Calls `function`, an `aclnn…GetWorkspaceSize`, through its exact prototype.
///
/// Floating-point arguments travel in registers of their own, so each prototype needs its own
/// such adapter.
pub type PhaseOne = unsafe fn(
    function: *const c_void,
    args: &[RawArg],
    workspace_size: *mut u64,
    executor: *mut *mut aclOpExecutor,
) -> aclnnStatus;

/// The second phase, which has the same prototype for every operator.
pub type PhaseTwo = unsafe extern "C" fn(
    workspace: *mut c_void,
    workspace_size: u64,
    executor: *mut aclOpExecutor,
    stream: aclrtStream,
) -> aclnnStatus;

/// The [`PhaseOne`] for a prototype, given as the [`RawArg`] field of each parameter but for the
/// last two. See [`Device::launch`](crate::Device::launch).
#[macro_export]
macro_rules! phase_one {
    (@type ptr) => { *mut ::std::ffi::c_void };
    (@type $number:ident) => { $number };
    ($($field:ident),+ $(,)?) => {
        $crate::phase_one!(@typed unsafe extern "C" fn(
            $($crate::phase_one!(@type $field),)+
            *mut u64,
            *mut *mut $crate::sys::aclOpExecutor,
        ) -> $crate::sys::aclnnStatus; $($field),+)
    };
    (@typed $prototype:ty; $($field:ident),+) => {{
        unsafe fn adapter(
            function: *const ::std::ffi::c_void,
            args: &[$crate::sys::RawArg],
            workspace_size: *mut u64,
            executor: *mut *mut $crate::sys::aclOpExecutor,
        ) -> $crate::sys::aclnnStatus {
            if args.len() != [$(stringify!($field)),+].len() {
                return $crate::sys::ACLNN_ERR_PARAM_INVALID;
            }
            let mut taken = 0;
            let mut next = || {
                taken += 1;
                args[taken - 1]
            };
            // SAFETY: whoever launches promises that the prototype and the arguments match.
            unsafe {
                let function = ::std::mem::transmute::<*const ::std::ffi::c_void, $prototype>(function);
                function($(next().$field as _,)+ workspace_size, executor)
            }
        }
        adapter as $crate::sys::PhaseOne
    }};
}
