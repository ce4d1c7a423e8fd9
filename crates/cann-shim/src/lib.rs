//! The emulator as one shared library that exports CANN's C names.
//!
//! `ascend-ops emulate` links each of CANN's library names to this one file, so a process has one
//! emulator however many of those names it opens.

mod absent;
mod exports;
mod forward;
mod torch_npu;
mod withdraw;

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::sync::LazyLock;

use ascend_ops_emulator::{Emulator, drop_in};

#[doc(hidden)]
pub use ascend_ops_emulator as emulator;
#[doc(hidden)]
pub use exports::register;
#[doc(hidden)]
pub use forward::Export;

const COULD_NOT_RUN: i32 = 2;

static EMULATOR: LazyLock<Emulator> = LazyLock::new(|| {
    drop_in::start(&exports::own().packages).unwrap_or_else(|error| give_up(error))
});

static SLOT: LazyLock<usize> = LazyLock::new(|| drop_in::slot(&EMULATOR));

/// Ends the process: a library's start has no caller to return an error to.
fn give_up(reason: impl Display) -> ! {
    eprintln!("ascend-ops emulator: {reason}");
    std::process::exit(COULD_NOT_RUN)
}

unsafe extern "C" {
    safe fn ascend_ops_forget_cuda_allocator_options();
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    // Such as the harness of a crate's unit tests, which exports nothing.
    if withdraw::is_in_executable() {
        return;
    }
    ascend_ops_forget_cuda_allocator_options();
    let emulator = &*EMULATOR;
    // Finding it takes the emulator's lock, which is free now.
    LazyLock::force(&SLOT);
    torch_npu::install_hooks();
    let mut lacking = Vec::new();
    for export in exports::all() {
        if let Some(function) = emulator.function(export.name) {
            export.set_target(function.as_ptr());
        } else {
            let function = drop_in::any_function(emulator, export.name);
            export.set_target(function.expect("the names come from the emulator's own lists"));
            lacking.push(export.name);
        }
    }
    if let Err(error) = withdraw::withdraw(lacking.into_iter()) {
        give_up(format!(
            "cannot hide the functions that this CANN lacks: {error}"
        ))
    }
}

/// [`drop_in::MARKER`], which keeps a report from passing the emulator off as hardware.
#[unsafe(no_mangle)]
extern "C" fn ascend_ops_is_emulator() {}

/// Fills the jump table of the library that `ascend-ops emulate` puts in front of this one.
///
/// # Safety
///
/// `names` is terminated strings, of which the last is empty, and `table` has room for the others.
#[unsafe(no_mangle)]
unsafe extern "C" fn ascend_ops_bind(mut table: *mut *const c_void, mut names: *const c_char) {
    // In a process that loaded the emulator before torch_npu, this is the next chance.
    torch_npu::install_hooks();
    // SAFETY: `names` stops at the empty string that ends it, and `table` moves once for each other.
    unsafe {
        while *names != 0 {
            let name = CStr::from_ptr(names);
            let text = name.to_string_lossy();
            let served = drop_in::any_function(&EMULATOR, &text);
            let Some(function) = served.or_else(|| drop_in::refusing_function(&text)) else {
                give_up(format!(
                    "cannot export {name:?}: no spec of this run has it any longer, \
                     or the specs have left no room for it"
                ))
            };
            table.write(function);
            table = table.add(1);
            names = names.add(name.count_bytes() + 1);
        }
    }
}
