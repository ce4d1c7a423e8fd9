//! An owned reference to a torch tensor.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::{ptr, slice};

use super::stack::new_list;
use super::{Status, Word, torch};
use crate::error::Result;

/// An `AtenTensorHandle`: a pointer to an `at::Tensor` on the heap.
pub(crate) type RawHandle = *mut c_void;

/// A device's type and index.
pub(crate) type TorchDevice = (i32, i32);

/// Owns one reference to a tensor, which may be undefined: Python's `None`.
pub(crate) struct Handle(RawHandle);

/// Where a tensor's elements are.
pub(crate) struct Geometry<'a> {
    pub(crate) sizes: &'a [i64],
    pub(crate) strides: &'a [i64],
    pub(crate) offset: i64,
    pub(crate) storage_bytes: i64,
}

impl Handle {
    /// # Safety
    ///
    /// `word` must be a tensor's handle that nothing else will free.
    pub(crate) unsafe fn from_word(word: Word) -> Self {
        Self(word as RawHandle)
    }

    pub(crate) fn into_word(self) -> Word {
        ManuallyDrop::new(self).0 as Word
    }

    pub(crate) fn raw(&self) -> RawHandle {
        self.0
    }

    pub(crate) fn undefined() -> Result<Self> {
        let torch = torch();
        let mut raw = ptr::null_mut();
        // SAFETY: it writes one new handle.
        let status = unsafe { (torch.shim.aoti_torch_new_uninitialized_tensor)(&mut raw) };
        torch.check(status, "make a tensor").map(|()| Self(raw))
    }

    /// An uninitialised tensor from torch's allocator for that device.
    pub(crate) fn empty(
        sizes: &[i64],
        strides: &[i64],
        dtype: i32,
        (device, index): TorchDevice,
    ) -> Result<Self> {
        assert_eq!(sizes.len(), strides.len());
        let torch = torch();
        let mut raw = ptr::null_mut();
        let rank = sizes.len() as i64;
        let empty = torch.shim.aoti_torch_empty_strided;
        // SAFETY: both arrays have `rank` elements, and it writes one new handle.
        let status = unsafe {
            empty(
                rank,
                sizes.as_ptr(),
                strides.as_ptr(),
                dtype,
                device,
                index,
                &mut raw,
            )
        };
        torch.check(status, "allocate a tensor").map(|()| Self(raw))
    }

    /// The same tensor with a `shape` of no more elements, which keep their place and their values.
    pub(crate) fn shrunk(self, shape: &[usize]) -> Result<Self> {
        let sizes = new_list(shape.iter().map(|&size| size as Word))?;
        // The last argument, a memory format, is absent.
        let mut stack = [self.into_word(), sizes, 0];
        // SAFETY: these are the arguments of `resize_`, which consumes them and returns one tensor.
        unsafe {
            torch().call(c"aten::resize_", c"", stack.as_mut_ptr())?;
            Ok(Self::from_word(stack[0]))
        }
    }

    #[inline]
    fn get<T: Default>(&self, get: unsafe extern "C" fn(RawHandle, *mut T) -> Status) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the handle is live, and each getter of the shim writes one `T`.
        let status = unsafe { get(self.0, &mut value) };
        torch().check(status, "describe a tensor").map(|()| value)
    }

    /// Another reference to the same tensor.
    pub(crate) fn share(&self) -> Result<Self> {
        self.get(torch().shim.aoti_torch_new_tensor_handle)
            .map(Self)
    }

    pub(crate) fn is_defined(&self) -> bool {
        matches!(self.get(torch().shim.aoti_torch_is_defined), Ok(true))
    }

    /// The number of its `ScalarType`.
    pub(crate) fn dtype(&self) -> Result<i32> {
        self.get(torch().shim.aoti_torch_get_dtype)
    }

    pub(crate) fn device(&self) -> Result<TorchDevice> {
        let shim = &torch().shim;
        Ok((
            self.get(shim.aoti_torch_get_device_type)?,
            self.get(shim.aoti_torch_get_device_index)?,
        ))
    }

    pub(crate) fn geometry(&self) -> Result<Geometry<'_>> {
        let shim = &torch().shim;
        let rank = self.get(shim.aoti_torch_get_dim)? as usize;
        let array = |start: *const i64| match rank {
            0 => &[][..],
            // SAFETY: sizes and strides have `rank` elements, and live as long as the tensor.
            _ => unsafe { slice::from_raw_parts(start, rank) },
        };
        Ok(Geometry {
            sizes: array(self.get(shim.aoti_torch_get_sizes)?),
            strides: array(self.get(shim.aoti_torch_get_strides)?),
            offset: self.get(shim.aoti_torch_get_storage_offset)?,
            storage_bytes: self.get(shim.aoti_torch_get_storage_size)?,
        })
    }

    /// Its first element, or null if it has none. Asking to write ends any copy-on-write sharing.
    pub(crate) fn data(&self, write: bool) -> Result<*mut u8> {
        let shim = &torch().shim;
        self.get(if write {
            shim.torch_get_mutable_data_ptr
        } else {
            shim.torch_get_const_data_ptr
        })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: we own the handle.
        unsafe { (torch().shim.aoti_torch_delete_tensor_object)(self.0) };
    }
}
