//! Memory from torch_npu's allocator.
//!
//! The C ABI turns an exception into a status, but programs catch `torch.OutOfMemoryError` by its
//! type. So what fails there is tried again in C++, where the exception is kept.

use std::ffi::c_void;
use std::ptr;

use super::bridge::{self, Function, returned};
use crate::abi::{Handle, LoadedLibrary, Status, TorchDevice, stable_only, symbols};
use crate::error::Result;

/// From torch_npu 2.14 on. It skips the dispatcher.
const EMPTY_STRIDED: &str =
    "_ZN6at_npu6native17empty_strided_npuEN3c108ArrayRefIlEES3_NS1_10ScalarTypeE";
/// What `at::empty` calls, in the torch that torch_npu links.
const ATEN_EMPTY: &str = "_ZN2at4_ops19empty_memory_format4callEN3c108ArrayRefINS2_6SymIntEEESt8\
    optionalINS2_10ScalarTypeEES6_INS2_6LayoutEES6_INS2_6DeviceEES6_IbES6_INS2_12MemoryFormatEE";
/// Its name shows that a `c10::DeviceIndex` is one byte, which that of [`ATEN_EMPTY`] does not.
const TAKES_BYTE_INDEX: &str = "_ZN7c10_npu9SetDeviceEa";

symbols! {
    /// The allocator without tensors, which not every release offers.
    struct RawAllocator {
        aoti_torch_npu_caching_allocator_raw_alloc: unsafe extern "C" fn(u64, *mut *mut c_void) -> Status,
        aoti_torch_npu_caching_allocator_raw_delete: unsafe extern "C" fn(*mut c_void) -> Status,
    }
}

/// Memory that goes back to torch's allocator when it is dropped, to be reused in stream order.
pub(crate) struct Scratch {
    raw: &'static RawAllocator,
    pub(crate) base: *mut c_void,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: we own the memory.
        unsafe { (self.raw.aoti_torch_npu_caching_allocator_raw_delete)(self.base) };
    }
}

pub(crate) struct NpuAllocator {
    raw: Option<RawAllocator>,
    empty_strided: Option<Function>,
    aten_empty: Option<Function>,
    stable_first: bool,
}

impl NpuAllocator {
    pub(super) fn find(library: &LoadedLibrary) -> Self {
        // SAFETY: the types are those of torch_npu's headers.
        let raw = unsafe { RawAllocator::find(library) };
        let aten_empty = Function::find(library, TAKES_BYTE_INDEX)
            .and_then(|_| Function::find(library, ATEN_EMPTY));
        Self {
            raw: raw.ok().filter(|_| !stable_only()),
            empty_strided: Function::shortcut(library, EMPTY_STRIDED),
            aten_empty: aten_empty.ok(),
            stable_first: stable_only(),
        }
    }

    /// An uninitialised tensor on the current NPU, which `place` names. `strides` are contiguous.
    pub(crate) fn empty(
        &self,
        sizes: &[i64],
        strides: &[i64],
        dtype: i32,
        place: TorchDevice,
    ) -> Result<Handle> {
        if let Some(function) = self.empty_strided {
            return empty_strided(function, sizes, strides, dtype);
        }
        let stable = || Handle::empty(sizes, strides, dtype, place);
        match self.aten_empty {
            None => stable(),
            Some(function) if self.stable_first => {
                stable().or_else(|_| aten_empty(function, sizes, dtype, place))
            }
            Some(function) => aten_empty(function, sizes, dtype, place),
        }
    }

    /// Memory for the current stream, which costs less than a tensor. `None` if this torch_npu
    /// offers none, or has none left.
    pub(crate) fn scratch(&'static self, bytes: usize) -> Option<Scratch> {
        let raw = self.raw.as_ref()?;
        let mut base = ptr::null_mut();
        // SAFETY: it writes one address.
        let status =
            unsafe { (raw.aoti_torch_npu_caching_allocator_raw_alloc)(bytes as u64, &mut base) };
        (status == 0).then(|| Scratch { raw, base })
    }
}

fn empty_strided(function: Function, sizes: &[i64], strides: &[i64], dtype: i32) -> Result<Handle> {
    assert_eq!(sizes.len(), strides.len());
    let mut handle = 0;
    // SAFETY: both arrays have that many elements, and it writes one new handle if it returns.
    unsafe {
        returned(bridge::ascend_ops_npu_empty(
            function,
            sizes.as_ptr(),
            strides.as_ptr(),
            sizes.len(),
            dtype as i8,
            &mut handle,
        ))?;
        Ok(Handle::from_word(handle))
    }
}

fn aten_empty(
    function: Function,
    sizes: &[i64],
    dtype: i32,
    (device_type, index): TorchDevice,
) -> Result<Handle> {
    let mut handle = 0;
    // SAFETY: the array has that many elements, and it writes one new handle if it returns.
    unsafe {
        returned(bridge::ascend_ops_npu_aten_empty(
            function,
            sizes.as_ptr(),
            sizes.len(),
            dtype as i8,
            device_type as i8,
            index as i8,
            &mut handle,
        ))?;
        Ok(Handle::from_word(handle))
    }
}
