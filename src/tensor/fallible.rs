//! Vectors whose size follows a tensor's, so that a lack of memory is an error and not an abort.

use std::iter;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::host_memory::out_of_memory;
use crate::Result;

/// The bytes of a request that failed.
struct AllocFailure(usize);

fn reserved<T>(len: usize) -> Result<Vec<T>, AllocFailure> {
    let mut vector = Vec::new();
    match vector.try_reserve_exact(len) {
        Ok(()) => Ok(vector),
        Err(_) => Err(AllocFailure(len.saturating_mul(size_of::<T>()))),
    }
}

/// An empty vector with room for `len` items. It fails as [`CollectFallibly::collect_or_unwind`] does.
pub(crate) fn reserve_or_unwind<T>(len: usize) -> Vec<T> {
    reserved(len).unwrap_or_else(|failure| resume_unwind(Box::new(failure)))
}

/// In place of `collect`, which aborts the process for want of memory.
pub(crate) trait CollectFallibly: ExactSizeIterator + Sized {
    fn collect_or_fail(self) -> Result<Vec<Self::Item>> {
        let mut items = reserved(self.len()).map_err(|AllocFailure(bytes)| out_of_memory(bytes))?;
        items.extend(self);
        Ok(items)
    }

    /// For a reference function, whose helpers return no errors. It runs in [`catch_out_of_memory`].
    fn collect_or_unwind(self) -> Vec<Self::Item> {
        let mut items = reserve_or_unwind(self.len());
        items.extend(self);
        items
    }
}

impl<I: ExactSizeIterator> CollectFallibly for I {}

/// Turns the unwinding of [`CollectFallibly::collect_or_unwind`] into an error. Panics pass on.
#[inline]
pub(crate) fn catch_out_of_memory(run: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| match payload.downcast_ref() {
        Some(&AllocFailure(bytes)) => Err(out_of_memory(bytes)),
        None => resume_unwind(payload),
    })
}

pub(crate) fn zeroed(len: usize) -> Result<Vec<u8>> {
    iter::repeat_n(0, len).collect_or_fail()
}
