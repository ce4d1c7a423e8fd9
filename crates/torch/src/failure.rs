//! A failed call, as `trampolines.cpp` takes it to throw a C++ exception.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use pyo3::ffi::{self, PyGILState_STATE};
use pyo3::prelude::*;

use crate::abi::{c_text, torch};

/// C++ reads the fields up to `minus_one`.
#[repr(C)]
pub(crate) struct Failure {
    /// Called while the exception is on its way.
    release: extern "C" fn(Box<Self>),
    /// `aoti_torch_check`, which throws what Python sees as a `RuntimeError`.
    check: *const c_void,
    /// Points into `text`.
    message: *const c_char,
    /// `THPUtils_unpackLongs`. See [`Failure::python`].
    unpack_longs: *const c_void,
    /// The tuple `(-1,)` if a Python exception is pending, and else null.
    minus_one: *mut ffi::PyObject,
    text: CString,
    /// What to restore, if the GIL has been taken for the throw.
    gil: Option<PyGILState_STATE>,
}

impl Failure {
    /// Becomes what torch_npu threw on this thread, if it did, or else a `RuntimeError`.
    #[cold]
    pub(crate) fn message(message: &str) -> Box<Self> {
        extern "C" fn release(_: Box<Failure>) {}
        let mut failure = Box::new(Self {
            release,
            check: torch().shim.aoti_torch_check as *const c_void,
            message: ptr::null(),
            unpack_longs: ptr::null(),
            minus_one: ptr::null_mut(),
            text: c_text(message),
            gil: None,
        });
        failure.message = failure.text.as_ptr();
        failure
    }

    /// Raises `exception` through the dispatcher, as it is. That takes a C++ exception of torch's
    /// own type, which its integer parser throws on reading -1 while a Python error is pending.
    #[cold]
    pub(crate) fn python(exception: PyErr, unpack_longs: *const c_void) -> Box<Self> {
        let mut failure = Self::message("out of memory while raising an exception");
        // SAFETY: Python is running, and `drop` gives the GIL back on this same thread.
        failure.gil = Some(unsafe { ffi::PyGILState_Ensure() });
        Python::attach(|py| {
            if let Ok(minus_one) = (-1,).into_pyobject(py) {
                failure.unpack_longs = unpack_longs;
                failure.minus_one = minus_one.into_ptr();
                exception.restore(py);
            }
        });
        failure
    }
}

impl Drop for Failure {
    fn drop(&mut self) {
        if let Some(state) = self.gil.take() {
            // SAFETY: this thread has held the GIL since `python`, and the tuple is ours or null.
            unsafe {
                ffi::Py_DecRef(self.minus_one);
                ffi::PyGILState_Release(state);
            }
        }
    }
}
