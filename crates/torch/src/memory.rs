//! torch's tensors as the library's, without a copy: arguments, outputs and workspaces.

use std::cell::{Cell, RefCell};

use ascend_ops::{Allocator, DType, Device, Layout, RawStorage, Tensor, sys};

use crate::abi::{Handle, TorchDevice, torch};
use crate::arguments::ArgVec;
use crate::error::{Error, Result};
use crate::npu::{Scratch, TorchNpu};
use crate::{dtype, pages};

thread_local! {
    /// What [`TorchAllocator`] has made on this thread, with the address at which it was lent.
    static ALLOCATED: RefCell<ArgVec<(usize, Handle)>> = RefCell::default();
    /// The last workspace, which is needed until its launch has been queued.
    static WORKSPACE: Cell<Option<Scratch>> = const { Cell::new(None) };
}

/// The tensor behind `handle`, on `device`.
///
/// # Safety
///
/// The tensor is on that device, and `handle` outlives every use of the result on the host.
#[inline]
pub(crate) unsafe fn lend(
    handle: &Handle,
    device: &Device,
    format: sys::aclFormat,
    write: bool,
) -> Result<Tensor> {
    let dtype = dtype::from_argument(handle.dtype()?.into())?;
    let geometry = handle.geometry()?;
    // torch has no negative sizes, strides or offsets.
    let [sizes, strides] = [geometry.sizes, geometry.strides].map(bytemuck::cast_slice);
    let offset = geometry.offset as usize;
    let layout = Layout::new(sizes, strides, offset)?;
    // An empty tensor's data is null whatever its offset, and so is that of a freed storage.
    let storage = match geometry.storage_bytes as usize {
        bytes if bytes > 0 && layout.numel() > 0 => {
            let base = handle.data(write)?.wrapping_sub(dtype.bytes_for(offset));
            RawStorage::new(base.cast(), bytes)
        }
        _ => RawStorage::new(std::ptr::null_mut(), 0),
    };
    // SAFETY: this is the tensor's storage. torch leaves races between threads to the program,
    // and its NPU allocator reuses memory only in the order of the stream.
    Ok(unsafe { Tensor::from_raw(device, storage.with_format(format), dtype, layout) }?)
}

/// Takes tensors from torch's allocator. Only a kernel may use it, inside [`Allocations`].
pub(crate) struct TorchAllocator {
    /// The device, without this allocator.
    pub(crate) device: Device,
    pub(crate) place: TorchDevice,
    pub(crate) npu: Option<&'static TorchNpu>,
}

impl TorchAllocator {
    pub(crate) fn cpu() -> Self {
        Self {
            device: Device::cpu(),
            place: (torch().cpu, 0),
            npu: None,
        }
    }

    /// Where a new tensor starts. Its handle goes to [`ALLOCATED`].
    fn empty(&self, dtype: DType, layout: &Layout, bytes: usize) -> Result<*mut u8> {
        // A layout's sizes and strides fit an `i64`.
        let [sizes, strides] = [layout.shape(), layout.strides()].map(bytemuck::cast_slice);
        let number = dtype::of_tensor(dtype)?;
        let handle = match self.npu {
            Some(npu) => npu.allocator.empty(sizes, strides, number, self.place)?,
            None => Handle::empty(sizes, strides, number, self.place)?,
        };
        let mut base = handle.data(true)?;
        if self.npu.is_none() {
            // SAFETY: the tensor is new, and that is its storage.
            base = unsafe { pages::prepare(&handle, base, bytes) };
        }
        let lent = if bytes == 0 { 0 } else { base.addr() };
        ALLOCATED.with_borrow_mut(|allocated| allocated.push((lent, handle)));
        Ok(base)
    }
}

// SAFETY: torch's allocators give out memory that nothing else uses.
unsafe impl Allocator for TorchAllocator {
    fn allocate(&self, dtype: DType, shape: &[usize]) -> ascend_ops::Result<Tensor> {
        let layout = Layout::contiguous(shape)?;
        let bytes = dtype.bytes_for(layout.numel());
        let base = self
            .empty(dtype, &layout, bytes)
            .map_err(Error::into_library)?;
        let storage = RawStorage::new(base.cast(), bytes);
        // SAFETY: the memory is new, and its handle is kept until the kernel ends.
        unsafe { Tensor::from_raw(&self.device, storage, dtype, layout) }
    }

    fn allocate_workspace(&self, bytes: usize) -> ascend_ops::Result<Tensor> {
        // If the cheap way fails, a tensor's allocation throws the exception that says why.
        let Some(scratch) = self.npu.and_then(|npu| npu.allocator.scratch(bytes)) else {
            return self.allocate(DType::U8, &[bytes]);
        };
        let storage = RawStorage::new(scratch.base, bytes);
        WORKSPACE.set(Some(scratch));
        // SAFETY: the memory is new, and is reused only by work that is queued after this launch.
        unsafe {
            Tensor::from_raw(
                &self.device,
                storage,
                DType::U8,
                Layout::contiguous(&[bytes])?,
            )
        }
    }
}

/// 0 for an empty tensor.
fn address(tensor: &Tensor) -> usize {
    match tensor.as_raw() {
        Some((base, 1..)) => base.addr(),
        _ => 0,
    }
}

/// Spans one kernel. Whatever it has allocated and not claimed goes back to torch at the end.
pub(crate) struct Allocations(());

impl Allocations {
    pub(crate) fn begin() -> Self {
        Self(())
    }

    /// The torch tensor behind an output. Empty ones share an address, so claim them in order.
    #[inline]
    pub(crate) fn claim(&self, output: &Tensor) -> Handle {
        ALLOCATED.with_borrow_mut(|allocated| {
            let position = allocated
                .iter()
                .position(|(lent, _)| *lent == address(output));
            allocated
                .remove(position.expect("every output comes from torch's allocator"))
                .1
        })
    }
}

impl Drop for Allocations {
    #[inline]
    fn drop(&mut self) {
        ALLOCATED.with_borrow_mut(ArgVec::clear);
        WORKSPACE.set(None);
    }
}
