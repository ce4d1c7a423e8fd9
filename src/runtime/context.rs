//! The thread's current context, which is borrowed for each call and then put back.

use std::ptr;

use super::Cann;
use crate::{Result, sys};

/// Puts back the context that the thread had, which another user of ACL may count on.
///
/// A thread that had none keeps ours, since ACL cannot unset a context.
pub(super) struct ContextGuard<'a> {
    cann: &'a Cann,
    /// Null if there is nothing to put back.
    previous: sys::aclrtContext,
}

impl<'a> ContextGuard<'a> {
    /// Notes the thread's context, ahead of a call that changes it.
    #[inline]
    pub(super) fn current(cann: &'a Cann) -> Self {
        let mut previous = ptr::null_mut();
        // SAFETY: the call writes only to `previous`, a local.
        if unsafe { acl!(cann, aclrtGetCurrentContext(&mut previous)) }.is_err() {
            previous = ptr::null_mut();
        }
        Self { cann, previous }
    }

    /// Makes `context` current until the result is dropped.
    ///
    /// # Safety
    ///
    /// `context` is live.
    #[inline]
    pub(super) unsafe fn enter(cann: &'a Cann, context: sys::aclrtContext) -> Result<Self> {
        let mut guard = Self::current(cann);
        if guard.previous == context {
            guard.previous = ptr::null_mut();
        } else {
            // SAFETY: the caller promises that `context` is live.
            unsafe { acl!(cann, aclrtSetCurrentContext(context)) }?;
        }
        Ok(guard)
    }
}

impl Drop for ContextGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.previous.is_null() {
            // A context that has been destroyed meanwhile is refused, and nobody needs it back.
            // SAFETY: the runtime gave out this handle, and checks it.
            let _ = unsafe { acl!(self.cann, aclrtSetCurrentContext(self.previous)) };
        }
    }
}
