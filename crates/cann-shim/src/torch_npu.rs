//! What torch_npu decides without a call to CANN: to run an operator on the CPU, to take its legacy
//! path, or to give up for want of a function. Its warnings and failed checks tell of each.

use std::ffi::{CStr, c_char, c_int};
use std::sync::OnceLock;

use ascend_ops_emulator::drop_in;

use crate::{EMULATOR, SLOT};

/// With `ACL_OP_INIT_MODE=2`, this is how each call on the legacy path fails.
const LEGACY_IS_OFF: &str = "Acl op is disabled";
const LEGACY_PATH: &CStr = c"[emulator] torch_npu chose its legacy path (aclop) for this call, \
    and that is not emulated. It does so for most convolutions if \
    torch.npu.config.allow_internal_format is True, under jit_compile, for tensors in private \
    formats, for LSTMCell and most LSTMs, and where the played CANN has no aclnn function for the call.";

/// Each of its messages about a fallback has one of these.
const FALLBACKS: [&str; 3] = ["to run on the CPU", "is running on CPU", "fall back to CPU"];

#[repr(C)]
struct Listener {
    warned: unsafe extern "C" fn(*const c_char),
    failed: unsafe extern "C" fn(*const c_char) -> *const c_char,
}

unsafe extern "C" {
    fn ascend_ops_hook_torch_npu(listener: Listener) -> c_int;
}

static IS_HOOKED: OnceLock<bool> = OnceLock::new();

/// Does nothing in a process without torch_npu, or for a second time. It is for the start of a library.
pub(crate) fn install_hooks() {
    if IS_HOOKED.get().is_some() {
        return;
    }
    // SAFETY: the loader starts one library at a time, so no other thread is in it.
    let outcome = unsafe { ascend_ops_hook_torch_npu(Listener { warned, failed }) };
    if outcome != 0 && !IS_HOOKED.get_or_init(|| outcome > 0) {
        eprintln!(
            "ascend-ops emulator: this build of torch_npu cannot be hooked, so the summary and \
             --strict miss its fallbacks to the CPU and the functions that it does not find"
        );
    }
}

pub(crate) fn is_hooked() -> bool {
    IS_HOOKED.get() == Some(&true)
}

/// # Safety
///
/// `text` is a terminated string.
unsafe extern "C" fn warned(text: *const c_char) {
    // SAFETY: `text` is terminated, and outlives this call.
    let message = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    if FALLBACKS.iter().any(|sign| message.contains(sign)) {
        // As in `'aten::logit'`, in `kernel [sinc]`, or at the start.
        let qualified = names(&message).find(|name| name.contains("::"));
        let rest = message.split_once('[').map_or(&*message, |(_, rest)| rest);
        let operator = qualified.or_else(|| names(rest).next());
        drop_in::report_cpu_fallback(*SLOT, operator.unwrap_or(&message));
    }
}

/// Gives the text to raise.
///
/// # Safety
///
/// `text` is a terminated string.
unsafe extern "C" fn failed(text: *const c_char) -> *const c_char {
    // SAFETY: `text` is terminated, and outlives this call.
    let message = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    if message.starts_with(LEGACY_IS_OFF) {
        let what = "its legacy path (aclop), which it chose for an operator,";
        drop_in::report_not_emulated(*SLOT, "torch_npu", what);
        return LEGACY_PATH.as_ptr();
    }
    if let Some((name, what)) = missing(&message)
        && !is_left_out_on_purpose(name)
    {
        drop_in::report_not_emulated(*SLOT, name, what);
    }
    text
}

/// The name of what a failed check did not find, and what that is.
fn missing(message: &str) -> Option<(&str, &str)> {
    // torch_npu's profiler catches the exception, and goes on.
    const PROFILING: &str = "no profile is written, since profiling the device";
    let function = message.strip_prefix("Failed to find function");
    let name = names(function.unwrap_or(message)).next()?;
    let what = match function {
        Some(_) if name.starts_with("aclprof") => PROFILING,
        Some(_) => "this function",
        None if message.contains(" not in libopapi.so") => "this operator",
        // It also tries other libraries, and does without them.
        None if ["libmspti.so:", "libmsprofiler.so:"].contains(&name) => PROFILING,
        None => return None,
    };
    Some((name.trim_end_matches(':'), what))
}

/// The played release lacks it, as it does on hardware, or it is hidden.
fn is_left_out_on_purpose(function: &str) -> bool {
    drop_in::is_shipped(function) || drop_in::any_function(&EMULATOR, function).is_some()
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_:.".contains(it));
    words
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty())
}
