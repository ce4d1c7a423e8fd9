//! Tensors over memory that someone else owns.

use std::ffi::c_void;
use std::sync::Arc;

use super::Storage;
use crate::runtime::{DeviceMemory, Loan};
use crate::{DType, Device, DeviceKind, Error, Layout, Result, Tensor, sys};

/// aclnn reads a storage in units of this many bytes.
const NPU_ALIGNMENT: usize = 32;

/// Memory that a frontend lends to [`Tensor::from_raw`].
pub struct RawStorage {
    base: *mut u8,
    len: usize,
    format: sys::aclFormat,
    loan: Loan,
}

impl RawStorage {
    /// `len` bytes of plain strided memory from `base` on, which may be null if `len` is 0.
    ///
    /// `base` is the start of the allocation. A view's own start belongs in the layout's offset.
    #[inline]
    pub fn new(base: *mut c_void, len: usize) -> Self {
        Self {
            base: base.cast(),
            len,
            format: sys::ACL_FORMAT_ND,
            loan: Loan::Unowned,
        }
    }

    /// States the storage's `aclFormat`, so that a tiled one is not misread.
    #[inline]
    #[must_use]
    pub fn with_format(mut self, format: sys::aclFormat) -> Self {
        self.format = format;
        self
    }

    /// Keeps `owner` until the last view is dropped and the work queued on the memory is done.
    ///
    /// On an NPU that costs an event, and the owner is dropped by a later call: at the latest, by
    /// the next [`Device::synchronize`].
    #[must_use]
    pub fn with_owner(mut self, owner: impl Send + Sync + 'static) -> Self {
        self.loan = Loan::Owned(Box::new(owner));
        self
    }

    /// Keeps `owner` only until the last view or launch is dropped, which is enough for memory
    /// from a stream-ordered allocator such as PyTorch's.
    #[must_use]
    pub fn with_stream_ordered_owner(mut self, owner: impl Send + Sync + 'static) -> Self {
        let _owner = Box::new(owner);
        self.loan = Loan::StreamOrdered { _owner };
        self
    }
}

impl Tensor {
    /// A view of lent memory on `device`.
    ///
    /// On the host any address will do, but operators work on a copy of a tensor that is not
    /// aligned for its dtype.
    ///
    /// Of the tiled formats it takes only [`FRACTAL_NZ`](Self::to_nz), with 32 bytes in a row of a
    /// tile. The tiles must be the whole storage.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfBounds`] if the layout reaches past the storage; [`Error::Misaligned`] if the
    /// base is null or, on an NPU, not a multiple of 32; and [`Error::UnsupportedFormat`].
    ///
    /// # Safety
    ///
    /// - The storage is memory of `device`, and is writable if the tensor is ever an output.
    /// - It stays valid until its owner is dropped. With no owner or a stream-ordered one, it
    ///   stays valid while any view, [`Launch`](crate::runtime::Launch) or [`Graph`](crate::Graph)
    ///   uses it, and afterwards for the work already queued on the device's stream.
    /// - On the host, nothing else writes it during a call of this library that uses it, nor
    ///   reads it during one that writes it. On an NPU, other uses are ordered against each
    ///   stream that uses the tensor. A second tensor lent from the same memory counts as something else.
    #[inline(always)]
    pub unsafe fn from_raw(
        device: &Device,
        storage: RawStorage,
        dtype: DType,
        layout: Layout,
    ) -> Result<Self> {
        let RawStorage {
            base,
            len,
            format,
            loan,
        } = storage;
        check_format(format)?;
        let aligned_to = |alignment| {
            if len == 0 {
                Ok(())
            } else {
                check_alignment(base, alignment)
            }
        };
        let storage = match (device.stream(), device.kind()) {
            (Some(stream), _) => {
                aligned_to(NPU_ALIGNMENT)?;
                Some(Storage::on_npu(base, len, DeviceMemory::lent(stream, loan)))
            }
            (_, DeviceKind::Meta) => None,
            _ => {
                aligned_to(1)?;
                Some(Storage::lent_host(base, len, loan).made_on(device))
            }
        };
        let tensor = Self::new(storage.map(Arc::new), dtype, layout);
        match format {
            sys::ACL_FORMAT_FRACTAL_NZ => tensor?.into_nz(),
            _ => tensor,
        }
    }
}

#[inline]
fn check_alignment(base: *mut u8, alignment: usize) -> Result<()> {
    let address = base.addr();
    if address == 0 || address & (alignment - 1) != 0 {
        return Err(Error::Misaligned { address, alignment });
    }
    Ok(())
}

#[inline]
fn check_format(format: sys::aclFormat) -> Result<()> {
    let name = match format {
        // These only name the axes of strided memory.
        sys::ACL_FORMAT_ND
        | sys::ACL_FORMAT_NC
        | sys::ACL_FORMAT_NCL
        | sys::ACL_FORMAT_NCHW
        | sys::ACL_FORMAT_NHWC
        | sys::ACL_FORMAT_HWCN
        | sys::ACL_FORMAT_NCDHW
        | sys::ACL_FORMAT_NDHWC => return Ok(()),
        sys::ACL_FORMAT_FRACTAL_NZ => return Ok(()),
        sys::ACL_FORMAT_FRACTAL_NZ_C0_16 => "FRACTAL_NZ_C0_16",
        sys::ACL_FORMAT_FRACTAL_NZ_C0_32 => "FRACTAL_NZ_C0_32",
        sys::ACL_FORMAT_FRACTAL_Z => "FRACTAL_Z",
        sys::ACL_FRACTAL_Z_3D => "FRACTAL_Z_3D",
        sys::ACL_FORMAT_NC1HWC0 => "NC1HWC0",
        sys::ACL_FORMAT_NC1HWC0_C04 => "NC1HWC0_C04",
        sys::ACL_FORMAT_NDC1HWC0 => "NDC1HWC0",
        _ => "unknown",
    };
    Err(Error::UnsupportedFormat { format, name })
}
