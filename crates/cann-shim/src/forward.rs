//! Exported names that only jump, to a function that is chosen when the library is loaded.
//!
//! A name can be defined once in a link. A jump lets another crate's operator take the name of a
//! built-in one, whatever its prototype.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("CANN's libraries exist for x86-64 and aarch64 only");

/// An exported name, and where it leads.
#[repr(C)]
pub struct Export {
    /// First, since the jump reads it at the address of the whole.
    target: AtomicPtr<c_void>,
    pub(crate) name: &'static str,
}

impl Export {
    /// One that leads nowhere yet.
    pub const fn new(name: &'static str) -> Self {
        Self {
            target: AtomicPtr::new(std::ptr::null_mut()),
            name,
        }
    }

    pub(crate) fn set_target(&self, function: *const c_void) {
        self.target.store(function.cast_mut(), Ordering::Release);
    }
}

/// Exports a name, and evaluates to its `&'static Export`. The jump touches no argument: both C
/// ABIs set its register aside for such stubs.
#[doc(hidden)]
#[macro_export]
macro_rules! forward {
    ($name:expr) => {{
        static EXPORT: $crate::Export = $crate::Export::new($name);

        #[cfg(target_arch = "x86_64")]
        #[unsafe(naked)]
        #[unsafe(export_name = $name)]
        unsafe extern "C" fn jump() {
            ::core::arch::naked_asm!(
                "mov r11, qword ptr [rip + {export}@GOTPCREL]",
                "jmp qword ptr [r11]",
                export = sym EXPORT,
            )
        }

        #[cfg(target_arch = "aarch64")]
        #[unsafe(naked)]
        #[unsafe(export_name = $name)]
        unsafe extern "C" fn jump() {
            ::core::arch::naked_asm!(
                "adrp x16, :got:{export}",
                "ldr x16, [x16, :got_lo12:{export}]",
                "ldr x16, [x16]",
                "br x16",
                export = sym EXPORT,
            )
        }

        &EXPORT
    }};
}

/// As `forward!`, for both phases of an operator.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_operator {
    ($name:ident) => {
        &[
            $crate::forward!(concat!(stringify!($name), "GetWorkspaceSize")),
            $crate::forward!(stringify!($name)),
        ]
    };
}
