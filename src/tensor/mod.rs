//! Tensors, and the devices that they live on.

mod create;
mod device;
mod device_copy;
mod dtype;
mod fallible;
mod graph_inputs;
mod host_access;
mod host_block;
#[doc(hidden)]
pub mod host_cache;
mod host_copy;
mod host_memory;
mod layout;
mod layout_views;
mod lend;
mod nz;
mod overlap;
mod packed;
mod read_only;
mod scope;
mod shape;
mod storage;
mod summary;
mod tiling;
mod transfer;
mod views;

use std::ffi::c_void;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use ascend_ops_kernels::Parallel;
pub use ascend_ops_spec::model::Chip;
use device::MemorySpace;
pub use device::{Allocator, Device, DeviceKind};
pub use dtype::{DType, Element};
pub(crate) use fallible::{CollectFallibly, catch_out_of_memory, reserve_or_unwind, zeroed};
pub(crate) use graph_inputs::{CapturedTensor, GraphInputs};
pub use half::{bf16, f16};
pub(crate) use host_access::HostAccess;
pub use host_cache::empty_host_cache;
pub(crate) use host_memory::out_of_memory;
pub use layout::Layout;
pub use lend::RawStorage;
#[doc(hidden)]
pub use nz::Nz;
pub(crate) use shape::unravel_index;
pub use shape::{MAX_RANK, Shape};
pub(crate) use storage::{Owner, Storage};
use summary::Summary;
#[doc(hidden)]
pub use tiling::Tiling;

use crate::runtime::Stream;
use crate::{Error, Result};

/// A strided view of memory on some [`Device`].
///
/// Clones and views share the memory, and allocate nothing. Any thread may use a tensor: on the
/// host, readers and writers take turns, and on an NPU, uses on different streams are ordered.
///
/// ```
/// use ascend_ops::{Device, Tensor};
///
/// let matrix = Tensor::from_slice(&Device::cpu(), &[1, 2, 3, 4, 5, 6], &[2, 3])?;
/// let corner = matrix.transpose(0, 1)?.narrow(0, 1, 2)?;
/// assert_eq!(corner.to_vec::<i32>()?, [2, 5, 3, 6]);
/// # Ok::<(), ascend_ops::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    /// `None` for a meta tensor.
    storage: Option<Arc<Storage>>,
    /// From the view's first byte to its last; `0..0` if it has none.
    addresses: Range<usize>,
    space: MemorySpace,
    summary: Option<Summary>,
    dtype: DType,
    /// Then the storage holds tiles, and the strides only tell whether the matrices are transposed.
    is_nz: bool,
    layout: Layout,
}

impl Tensor {
    /// The one way to make a tensor, so that every view lies inside its storage.
    #[inline(always)]
    fn new(storage: Option<Arc<Storage>>, dtype: DType, layout: Layout) -> Result<Self> {
        let needed = dtype.bytes_for(layout.extent());
        let addresses = match storage.as_deref() {
            Some(&Storage { len: available, .. }) if needed > available => {
                let layout = Box::new(layout);
                return Err(Error::OutOfBounds {
                    dtype,
                    layout,
                    needed,
                    available,
                });
            }
            Some(storage) if needed > 0 => {
                let skipped = dtype.bytes_for(layout.offset() + 1) - dtype.bytes_for(1);
                storage.base.addr() + skipped..storage.base.addr() + needed
            }
            _ => 0..0,
        };
        let space = match storage.as_deref().map(Storage::device_memory) {
            None => MemorySpace::NONE,
            Some(None) => MemorySpace::HOST,
            Some(Some(memory)) => MemorySpace::of(&memory.home),
        };
        Ok(Self {
            storage,
            addresses,
            space,
            summary: Summary::of(dtype, &layout),
            dtype,
            is_nz: false,
            layout,
        })
    }

    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The sizes of a tensor of rank `N`, as in `let [rows, columns] = matrix.dims()?`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`], if it has another rank.
    pub fn dims<const N: usize>(&self) -> Result<[usize; N]> {
        self.shape().try_into().map_err(|_| {
            let shape = self.layout.shape();
            layout::invalid("dims", format!("expected rank {N}, got {shape}"))
        })
    }

    /// Shape, strides and offset.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number of elements.
    #[inline]
    pub fn numel(&self) -> usize {
        self.layout.numel()
    }

    /// Where the data is: `cpu` for host memory, or the NPU stream that the tensor was made on.
    pub fn device(&self) -> Device {
        match (self.home(), &self.storage) {
            (Some(stream), _) => stream.device(),
            (None, Some(_)) => Device::cpu(),
            (None, None) => Device::meta(),
        }
    }

    /// The start of the storage and its length in bytes; `None` for a meta tensor.
    ///
    /// The layout's offset counts from there. Uses of the pointer are not ordered against this
    /// library's.
    #[inline]
    pub fn as_raw(&self) -> Option<(*mut c_void, usize)> {
        self.storage
            .as_ref()
            .map(|storage| (storage.base.cast(), storage.len))
    }

    /// Encodes all that a descriptor says of this tensor, but for its address, in a prefix code.
    #[inline]
    pub(crate) fn encode_view(&self, mut write: impl FnMut(&[usize]) -> Option<()>) -> Option<()> {
        // No `..`: a field that reaches a descriptor and is left out here would get a wrong executor.
        let Self {
            storage,
            addresses: _,
            space: _,
            summary: _,
            dtype,
            is_nz,
            layout,
        } = self;
        let kind = (*dtype as usize) << 8 | layout.shape().len() << 1 | usize::from(*is_nz);
        write(&[kind, layout.offset(), storage.as_ref()?.len])?;
        write(layout.shape())?;
        write(layout.strides())
    }

    /// Whether an operator on `device` can use this tensor.
    #[inline]
    pub(crate) fn is_on(&self, device: &Device) -> bool {
        self.space == device.space
    }

    #[inline]
    pub(crate) fn storage(&self) -> Option<&Arc<Storage>> {
        self.storage.as_ref()
    }

    /// The storage, which must be on `device`.
    #[inline]
    pub(crate) fn storage_on(&self, device: &Device) -> Result<&Arc<Storage>> {
        let storage = self.storage.as_ref().filter(|_| self.is_on(device));
        storage.ok_or_else(|| self.not_on(device))
    }

    #[cold]
    pub(crate) fn not_on(&self, device: &Device) -> Error {
        device.misplaced("a tensor", &self.device())
    }

    /// The stream that an NPU tensor was made on.
    #[inline]
    fn home(&self) -> Option<&Arc<Stream>> {
        Some(&self.storage.as_ref()?.device_memory()?.home)
    }

    /// The start of a host tensor's storage, to be used under a [`HostAccess`]. It is not null.
    #[inline]
    pub(crate) fn host_base(&self) -> Option<*mut u8> {
        let storage = self.storage.as_ref()?;
        storage.host_lock().map(|_| storage.base)
    }

    /// Whether the elements can be borrowed as a slice of their type. Lent host memory, such as a
    /// mapped file with an unpadded header, may start anywhere.
    #[inline]
    pub(crate) fn is_aligned(&self) -> bool {
        let alignment = match self.dtype {
            DType::Complex64 | DType::Complex128 => self.dtype.bytes_for(1) / 2,
            _ => self.dtype.bytes_for(1),
        };
        self.addresses.start & (alignment - 1) == 0
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Tensor({}{}{} on {})",
            self.dtype,
            self.layout,
            if self.is_nz { " in NZ" } else { "" },
            self.device()
        )
    }
}
