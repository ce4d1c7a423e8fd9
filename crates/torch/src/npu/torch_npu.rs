//! The loaded torch_npu: its C functions, and C++ ones where they are faster or it has no others.

use std::ptr;
use std::sync::OnceLock;

use ascend_ops::{MAX_RANK, Nz, Tensor, sys};

use super::allocator::NpuAllocator;
use super::bridge::{self, Function, returned};
use super::guard::Devices;
use super::settings::{CoreLimits, Determinism, unknown_release};
use crate::abi::{Handle, LoadedLibrary, Status, stable_only, torch};
use crate::error::{Error, Result};

const STABLE_STREAM: &str = "aoti_torch_get_current_npu_stream";
const CURRENT_STREAM: &str = "_ZN7c10_npu19getCurrentNPUStreamEa";
const RAW_STREAM: &str = "_ZNK7c10_npu9NPUStream6streamEb";
const ENQUEUE: &str = "_ZN6at_npu6native9OpCommand10RunOpApiV2ERKNSt7__cxx1112basic_stringIcSt11\
    char_traitsIcESaIcEEERKSt8functionIFivEEb";
const FORMAT: &str = "_ZN6at_npu6native14get_npu_formatERKN2at6TensorE";
const STORAGE_SIZES: &str = "_ZN6at_npu6native21get_npu_storage_sizesERKN2at6TensorE";

/// A way to get the current stream, which waits for the task queue.
enum Drain {
    /// It keeps the type of an exception that the queue has deferred.
    Direct {
        current: Function,
        raw: Function,
    },
    Stable(unsafe extern "C" fn(i32, *mut sys::aclrtStream) -> Status),
}

impl Drain {
    fn find(library: &LoadedLibrary) -> Result<Self> {
        let direct = || {
            Ok(Self::Direct {
                current: Function::find(library, CURRENT_STREAM)?,
                raw: Function::find(library, RAW_STREAM)?,
            })
        };
        // SAFETY: the type is that of torch_npu's header.
        let stable = || unsafe { library.get(STABLE_STREAM) }.map(Self::Stable);
        if stable_only() {
            stable().or_else(|_| direct())
        } else {
            direct().or_else(|_| stable())
        }
    }
}

/// What it takes to join the task queue.
#[derive(Clone, Copy)]
pub(super) struct Joining {
    pub(super) enqueue: Function,
    pub(super) limit_cores: Function,
}

pub(crate) struct TorchNpu {
    pub(crate) allocator: NpuAllocator,
    pub(super) devices: Devices,
    /// `None` if the queue has to be drained before each launch.
    pub(super) joining: Option<Joining>,
    drain: Drain,
    determinism: Determinism,
    core_limits: CoreLimits,
    format: Option<Function>,
    storage_sizes: Option<Function>,
}

impl TorchNpu {
    #[inline]
    pub(super) fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<TorchNpu> = OnceLock::new();
        match FOUND.get() {
            Some(found) => Ok(found),
            None => Self::look_up().map(|found| FOUND.get_or_init(|| found)),
        }
    }

    fn look_up() -> Result<Self> {
        let library = LoadedLibrary::find("libtorch_npu.so")?;
        let core_limits = CoreLimits::find(&library);
        let joining = Function::shortcut(&library, ENQUEUE).zip(core_limits.on_queue);
        Ok(Self {
            allocator: NpuAllocator::find(&library),
            devices: Devices::find(&library)?,
            joining: joining.map(|(enqueue, limit_cores)| Joining {
                enqueue,
                limit_cores,
            }),
            drain: Drain::find(&library)?,
            determinism: Determinism::find(&library)?,
            core_limits,
            format: Function::shortcut(&library, FORMAT),
            storage_sizes: Function::find(&library, STORAGE_SIZES).ok(),
        })
    }

    /// Gives CANN torch_npu's settings, as it does itself before a first phase, and returns the
    /// current NPU's current stream. If the queue cannot be joined, this drains it.
    #[inline]
    pub(super) fn prepare_to_launch(&self, index: i32) -> Result<sys::aclrtStream> {
        let stream = match self.core_limits.apply()? {
            Some(stream) if self.joining.is_some() => stream,
            _ => self.drain(index)?,
        };
        self.determinism.apply(|| self.drain(index).map(drop))?;
        Ok(stream)
    }

    /// Waits until the queue has put all its work on the stream, and gives that stream.
    pub(super) fn drain(&self, index: i32) -> Result<sys::aclrtStream> {
        let mut stream = ptr::null_mut();
        match self.drain {
            // SAFETY: the functions are those that the bridge declares.
            Drain::Direct { current, raw } => returned(unsafe {
                bridge::ascend_ops_npu_drain(current, raw, index as i8, &mut stream)
            })?,
            Drain::Stable(get) => {
                // SAFETY: it writes one stream.
                let status = unsafe { get(index, &mut stream) };
                torch().check(status, "drain the NPU's task queue")?;
            }
        }
        Ok(stream)
    }

    /// The `aclFormat` of a tensor's storage, which its shape and strides do not show.
    pub(crate) fn format(&self, tensor: &Handle) -> Result<sys::aclFormat> {
        let Some(get) = self.format else {
            let mut stack = tensor.share()?.into_word();
            // SAFETY: the op takes a tensor and gives an integer.
            unsafe { torch().call(c"npu::get_npu_format", c"", &mut stack) }?;
            return Ok(stack as sys::aclFormat);
        };
        let mut format = 0;
        // SAFETY: a handle points to an `at::Tensor`.
        returned(unsafe { bridge::ascend_ops_npu_format(get, tensor.raw(), &mut format) })?;
        Ok(format as sys::aclFormat)
    }

    /// Refuses `lent`, the tensor in NZ behind `handle`, if its storage was tiled in another way.
    /// A view shares the storage's record, which keeps the shape that the cast gave it.
    pub(crate) fn check_tiles(&self, handle: &Handle, lent: &Tensor) -> Result<()> {
        let get = (self.storage_sizes).ok_or_else(|| unknown_release("tell a tensor's tiles"))?;
        let mut sizes = [0; MAX_RANK + 2];
        let mut rank = sizes.len();
        // SAFETY: a handle points to an `at::Tensor`, and `sizes` has room for `rank` numbers.
        returned(unsafe {
            bridge::ascend_ops_npu_storage_sizes(get, handle.raw(), sizes.as_mut_ptr(), &mut rank)
        })?;
        let nz = Nz::of(lent.dtype(), lent.layout())?;
        let stored = &sizes[..rank];
        if nz.has_other_tiles(stored) {
            return Err(Error::OtherTiles {
                shape: lent.shape().to_vec(),
                needed: nz.storage_dims().to_vec(),
                stored: stored.to_vec(),
            });
        }
        Ok(())
    }
}
