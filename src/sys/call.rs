//! How the two phases of an aclnn operator are called.

use std::ffi::c_void;

use super::{ACLNN_ERR_PARAM_INVALID, aclOpExecutor, aclnnStatus, aclrtStream};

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
        <unsafe extern "C" fn(
            $($crate::phase_one!(@type $field),)+
            *mut u64,
            *mut *mut $crate::sys::aclOpExecutor,
        ) -> $crate::sys::aclnnStatus as $crate::sys::Prototype>::ADAPTER
    };
}

/// The type of an `aclnn…GetWorkspaceSize` with up to 64 parameters before its last two.
#[doc(hidden)]
pub trait Prototype {
    const ADAPTER: PhaseOne;
}

/// A C type that a field of [`RawArg`] carries.
pub trait Parameter {
    /// # Safety
    ///
    /// That field is the one that is set.
    unsafe fn read(arg: RawArg) -> Self;
}

macro_rules! parameters {
    ($($(<$pointee:ident>)? $field:ident: $type:ty),*) => {$(
        impl$(<$pointee>)? Parameter for $type {
            #[inline(always)]
            unsafe fn read(arg: RawArg) -> Self {
                // SAFETY: the caller promises that this field is set.
                unsafe { arg.$field as _ }
            }
        }
    )*};
}

parameters!(<T> ptr: *const T, <T> ptr: *mut T, f64: f64, f32: f32, bool: bool);
parameters!(i64: i64, i32: i32, i8: i8, u64: u64);

/// Implements [`Prototype`] for functions of these parameters, and of each shorter list.
macro_rules! prototypes {
    (@exactly $($param:ident)*) => {
        impl<$($param: Parameter),*> Prototype
            for unsafe extern "C" fn($($param,)* *mut u64, *mut *mut aclOpExecutor) -> aclnnStatus
        {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            const ADAPTER: PhaseOne = |function, args, workspace_size, executor| {
                let &[$($param),*] = args else {
                    return ACLNN_ERR_PARAM_INVALID;
                };
                // SAFETY: a `PhaseOne` is unsafe to call, and whoever launches promises that the
                // prototype and the arguments match.
                unsafe {
                    let function = std::mem::transmute::<*const c_void, Self>(function);
                    function($($param::read($param),)* workspace_size, executor)
                }
            };
        }
    };
    () => { prototypes!(@exactly); };
    ($first:ident $($rest:ident)*) => {
        prototypes!(@exactly $first $($rest)*);
        prototypes!($($rest)*);
    };
}

prototypes!(
    A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7
    E0 E1 E2 E3 E4 E5 E6 E7 F0 F1 F2 F3 F4 F5 F6 F7 G0 G1 G2 G3 G4 G5 G6 G7 H0 H1 H2 H3 H4 H5 H6 H7
);
