//! The functions of bridge.cpp. Each takes the C++ function that it is to call, and says whether
//! that returned.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use ascend_ops::sys;

use crate::abi::{LoadedLibrary, RawHandle, Word, stable_only};
use crate::error::{Error, Result};

/// A C++ function, which only the bridge can call. Its name holds its parameters' types, so one
/// that changes is no longer found.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Function(NonNull<c_void>);

// SAFETY: it is the address of code, which any thread may hold.
unsafe impl Send for Function {}
// SAFETY: it is never changed.
unsafe impl Sync for Function {}

impl Function {
    pub(super) fn find(library: &LoadedLibrary, name: &'static str) -> Result<Self> {
        // SAFETY: this is only the symbol's address.
        unsafe { library.get(name) }
    }

    /// A function that the stable C ABI can stand in for.
    pub(super) fn shortcut(library: &LoadedLibrary, name: &'static str) -> Option<Self> {
        Self::find(library, name).ok().filter(|_| !stable_only())
    }
}

/// Opaque to C++.
pub(super) type Job = c_void;

unsafe extern "C" {
    pub(super) fn ascend_ops_npu_call(function: Function) -> bool;
    pub(super) fn ascend_ops_npu_apply_level(
        apply: Function,
        level: i64,
        deterministic: bool,
    ) -> bool;
    pub(super) fn ascend_ops_npu_stream(get: Function, stream: &mut sys::aclrtStream) -> bool;
    pub(super) fn ascend_ops_npu_drain(
        current: Function,
        raw: Function,
        device: i8,
        stream: &mut sys::aclrtStream,
    ) -> bool;
    pub(super) fn ascend_ops_npu_format(get: Function, tensor: RawHandle, format: &mut i64)
    -> bool;
    pub(super) fn ascend_ops_npu_storage_sizes(
        get: Function,
        tensor: RawHandle,
        sizes: *mut i64,
        rank: &mut usize,
    ) -> bool;
    pub(super) fn ascend_ops_npu_device(get: Function, device: &mut i32) -> bool;
    pub(super) fn ascend_ops_npu_set_device(set: Function, device: i8) -> bool;
    pub(super) fn ascend_ops_npu_restore_device(set: Function, device: i8);
    pub(super) fn ascend_ops_npu_empty(
        empty: Function,
        sizes: *const i64,
        strides: *const i64,
        rank: usize,
        dtype: i8,
        tensor: &mut Word,
    ) -> bool;
    pub(super) fn ascend_ops_npu_aten_empty(
        empty: Function,
        sizes: *const i64,
        rank: usize,
        dtype: i8,
        device_type: i8,
        index: i8,
        tensor: &mut Word,
    ) -> bool;
    pub(super) fn ascend_ops_npu_enqueue(
        enqueue: Function,
        limit_cores: Function,
        stream: sys::aclrtStream,
        name: *const u8,
        name_length: usize,
        job: *mut Job,
        run: unsafe extern "C" fn(*mut Job) -> *const c_char,
        release: unsafe extern "C" fn(*mut Job),
    ) -> bool;
}

/// The result of a call through the bridge.
#[inline]
pub(super) fn returned(normally: bool) -> Result<()> {
    if normally { Ok(()) } else { Err(Error::Thrown) }
}
