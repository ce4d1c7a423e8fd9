//! `HcclResult`.

use std::ffi::c_char;

use crate::fabric::{Cause, Failure};
use crate::misuse::Rule;
use crate::status::{API_NOT_SUPPORTED, CONTEXT_NULL, INVALID_PARAM, Refusal};

pub(super) const PARAMETER: i32 = 1;
pub(super) const POINTER: i32 = 2;
pub(super) const INTERNAL: i32 = 4;
pub(super) const NOT_SUPPORTED: i32 = 5;
pub(super) const SYSTEM_CALL: i32 = 8;
pub(super) const TIMEOUT: i32 = 9;
const RUNTIME: i32 = 15;
pub(super) const REMOTE: i32 = 21;

/// Gives an HCCL function's refusal an `HcclResult`, if it has a status of the runtime.
#[cold]
pub(crate) fn with_hccl_result(function: &str, refusal: Refusal) -> Refusal {
    let status = match refusal.status {
        status if status < INVALID_PARAM || !function.starts_with("Hccl") => status,
        INVALID_PARAM => POINTER,
        API_NOT_SUPPORTED => NOT_SUPPORTED,
        CONTEXT_NULL => RUNTIME,
        _ => PARAMETER,
    };
    refusal.with_status(status)
}

/// A communicator's failure, with the rule that was broken.
pub(super) fn refusal(failure: Failure, status: i32) -> Refusal {
    match failure.cause {
        Cause::Mismatch => Refusal::misuse(Rule::RankMismatch, status, failure.text),
        Cause::Deadlock => Refusal::misuse(Rule::Deadlock, status, failure.text),
        Cause::Lost | Cause::Late => Refusal::new(status, failure.text),
    }
}

pub(crate) fn error_string(result: i32) -> *const c_char {
    let text = match result {
        0 => c"no error",
        PARAMETER => c"an argument is wrong",
        POINTER => c"a pointer is null",
        INTERNAL => c"an internal error",
        NOT_SUPPORTED => c"not supported",
        SYSTEM_CALL => c"a system call failed",
        TIMEOUT => c"timed out",
        RUNTIME => c"a call of the runtime failed",
        REMOTE => c"another rank is lost",
        _ => c"an error that the emulator does not give",
    };
    text.as_ptr()
}
