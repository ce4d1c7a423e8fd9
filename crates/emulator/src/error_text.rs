//! The text behind `aclGetRecentErrMsg`, of which each thread has its own.

use std::ffi::c_char;

use crate::status::Refusal;

/// A bound on what a program that fails in a loop can pile up.
const MAX_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct ErrorText {
    unread: Vec<u8>,
    handed_out: Vec<u8>,
    /// What was handed out before, kept so that a stale pointer reads garbage and does not crash.
    expired: Vec<u8>,
}

impl ErrorText {
    pub fn push(&mut self, call: &str, refusal: &Refusal) {
        if !refusal.message.is_empty() && self.unread.len() < MAX_BYTES {
            self.unread
                .extend(format!("[emulator] {call}: {refusal}\n").bytes());
        }
    }

    /// Hands out the unread messages, or null, and overwrites the text that it handed out last.
    pub fn take(&mut self) -> *const c_char {
        if let Some((_terminator, stale)) = self.handed_out.split_last_mut() {
            stale.fill(b'?');
            self.expired = std::mem::take(&mut self.handed_out);
        }
        if self.unread.is_empty() {
            return std::ptr::null();
        }
        self.handed_out = std::mem::take(&mut self.unread);
        self.handed_out.push(0);
        self.handed_out.as_ptr().cast()
    }
}
