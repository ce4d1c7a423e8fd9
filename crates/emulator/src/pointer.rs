//! Pointers that a C caller hands in. Only C can make these types, and by calling it promises that
//! each is null or valid for the use that CANN documents.

use std::ffi::{CStr, c_char};

use crate::misuse::Rule;
use crate::status::{ACLNN_NULLPTR, INVALID_PARAM, OUT_OF_MEMORY, Outcome, Refusal};

/// An out-parameter.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    ///
    /// C has passed this address for such a parameter.
    pub(crate) unsafe fn at(address: usize) -> Self {
        Self(std::ptr::with_exposed_provenance_mut(address))
    }

    /// Refuses null before the call has any effect.
    pub(crate) fn required(self) -> Outcome<impl FnOnce(T)> {
        if self.0.is_null() {
            return Err(null("a result pointer"));
        }
        // SAFETY: not null, so the caller promised room for one `T`.
        Ok(move |value| unsafe { self.0.write_unaligned(value) })
    }

    /// As `required`, for an array whose length is another argument.
    pub(crate) fn required_array(self) -> Outcome<impl FnOnce(&[T])>
    where
        T: Copy,
    {
        if self.0.is_null() {
            return Err(null("a result pointer"));
        }
        // SAFETY: not null, so the caller promised room for as many as it has asked for.
        Ok(move |values: &[T]| unsafe { self.0.copy_from(values.as_ptr(), values.len()) })
    }

    /// For a parameter that is read as well.
    pub(crate) fn update(self, change: impl FnOnce(T) -> T) -> Outcome {
        let pointer = self.0;
        let write = self.required()?;
        // SAFETY: not null, so the caller promised a `T` there.
        write(change(unsafe { pointer.read_unaligned() }));
        Ok(())
    }

    pub(crate) fn set(self, value: T) -> Outcome {
        self.required().map(|write| write(value))
    }
}

impl Out<c_char> {
    /// Writes NUL-terminated text, which must fit the buffer that CANN documents for the call.
    pub(crate) fn set_text(self, text: &CStr) -> Outcome {
        if self.0.is_null() {
            return Err(null("the text buffer"));
        }
        // SAFETY: the caller promised a buffer of the documented size.
        unsafe { self.0.copy_from(text.as_ptr(), text.count_bytes() + 1) };
        Ok(())
    }
}

impl Out<*mut i64> {
    /// Hands out a copy from the C allocator, which the caller frees.
    pub(crate) fn set_allocated(self, values: &[i64]) -> Outcome {
        let hand_out = self.required()?;
        // SAFETY: any size may be asked for, and the copy fills only a block that was granted.
        unsafe {
            let copy = libc::malloc(size_of_val(values).max(1)).cast::<i64>();
            if copy.is_null() {
                return Err(Refusal::new(OUT_OF_MEMORY, "the host is out of memory"));
            }
            copy.copy_from(values.as_ptr(), values.len());
            hand_out(copy);
        }
        Ok(())
    }
}

/// An input array whose length is another argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Array<T>(*const T);

impl<T> Array<T> {
    /// `None` for a null pointer. `len` must be the length that came with the pointer.
    pub(crate) fn get(&self, len: u64) -> Option<&[T]> {
        // SAFETY: not null, so the caller promised `len` readable elements.
        (!self.0.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.0, len as usize) })
    }
}

/// A NUL-terminated string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(pub(crate) *const c_char);

impl Text {
    pub(crate) fn get(&self) -> Option<std::borrow::Cow<'_, str>> {
        // SAFETY: not null, so the caller promised a terminated string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy())
    }
}

#[cold]
pub(crate) fn null(what: &str) -> Refusal {
    bad_argument(INVALID_PARAM, format!("{what} is null"))
}

/// aclnn's functions have a status of their own for a null pointer.
pub(crate) fn null_in_aclnn(refusal: Refusal) -> Refusal {
    refusal.with_status(ACLNN_NULLPTR)
}

#[cold]
pub(crate) fn bad_argument(status: i32, message: impl Into<Box<str>>) -> Refusal {
    Refusal::misuse(Rule::BadArgument, status, message)
}
