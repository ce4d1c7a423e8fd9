//! The loaded torch_npu: its C functions, and faster C++ ones where it has them.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use ascend_ops::sys;

use crate::abi::{
    Handle, Loaded, RawHandle, Status, TorchDevice, Word, stable_only, symbols, torch,
};
use crate::error::{Error, Result};

/// A C++ function, which only the bridge can call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Function(NonNull<c_void>);

// SAFETY: it is the address of code.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

unsafe extern "C-unwind" {
    safe fn ascend_ops_npu_rethrow();
}

unsafe extern "C" {
    fn ascend_ops_npu_stream(
        current: Function,
        raw: Function,
        device: i8,
        stream: *mut sys::aclrtStream,
    ) -> bool;
    fn ascend_ops_npu_device(get: Function, device: &mut i32) -> bool;
    fn ascend_ops_npu_format(get: Function, tensor: RawHandle, format: *mut i64) -> bool;
    fn ascend_ops_npu_empty(
        empty: Function,
        sizes: *const i64,
        strides: *const i64,
        rank: usize,
        dtype: i8,
        tensor: &mut Word,
    ) -> bool;
}

/// Throws again what torch_npu threw on this thread, if anything.
pub(crate) fn throw_if_thrown() {
    ascend_ops_npu_rethrow();
}

/// The result of a call through the bridge.
#[inline]
pub(super) fn returned(normally: bool) -> Result<()> {
    if normally { Ok(()) } else { Err(Error::Thrown) }
}

symbols! {
    /// What torch_npu offers to compiled models.
    struct Shim {
        aoti_torch_create_npu_guard: unsafe extern "C" fn(i32, *mut *mut c_void) -> Status,
        aoti_torch_delete_npu_guard: unsafe extern "C" fn(*mut c_void) -> Status,
        aoti_torch_get_current_npu_stream: unsafe extern "C" fn(i32, *mut sys::aclrtStream) -> Status,
    }
}

symbols! {
    /// Its allocator without tensors, which not every release offers.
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

/// What it takes to join the task queue.
struct Joining {
    current_stream: Function,
    raw_stream: Function,
    enqueue: Function,
}

const CURRENT_STREAM: &str = "_ZN7c10_npu19getCurrentNPUStreamEa";
const RAW_STREAM: &str = "_ZNK7c10_npu9NPUStream6streamEb";
const ENQUEUE: &str = "_ZN6at_npu6native9OpCommand10RunOpApiV2ERKNSt7__cxx1112basic_stringIcSt11\
    char_traitsIcESaIcEEERKSt8functionIFivEEb";
const CURRENT_DEVICE: &str = "_ZN7c10_npu9GetDeviceEPi";
const FORMAT: &str = "_ZN6at_npu6native14get_npu_formatERKN2at6TensorE";
const EMPTY: &str = "_ZN6at_npu6native17empty_strided_npuEN3c108ArrayRefIlEES3_NS1_10ScalarTypeE";

/// The C++ functions are private to torch_npu, so each has a fallback. Their names hold their
/// parameters' types: one that changes is no longer found.
pub(crate) struct TorchNpu {
    shim: Shim,
    raw: Option<RawAllocator>,
    current_device: Option<Function>,
    queue: Option<Joining>,
    format: Option<Function>,
    empty: Option<Function>,
}

/// Makes the previous NPU current again when it is dropped.
pub(super) struct DeviceGuard(&'static Shim, *mut c_void);

impl Drop for DeviceGuard {
    fn drop(&mut self) {
        // SAFETY: we own the guard.
        unsafe { (self.0.aoti_torch_delete_npu_guard)(self.1) };
    }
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
        let library = Loaded::find("libtorch_npu.so")?;
        let private = |name| {
            // SAFETY: these symbols are functions.
            unsafe { library.get::<Function>(name) }
                .ok()
                .filter(|_| !stable_only())
        };
        let queue = || {
            Some(Joining {
                current_stream: private(CURRENT_STREAM)?,
                raw_stream: private(RAW_STREAM)?,
                enqueue: private(ENQUEUE)?,
            })
        };
        // SAFETY: the types are those of torch_npu's headers.
        let (shim, raw) = unsafe { (Shim::find(&library)?, RawAllocator::find(&library).ok()) };
        Ok(Self {
            shim,
            raw: raw.filter(|_| !stable_only()),
            current_device: private(CURRENT_DEVICE),
            queue: queue(),
            format: private(FORMAT),
            empty: private(EMPTY),
        })
    }

    /// Whether this NPU is known to be the thread's current one.
    pub(super) fn is_current(&self, index: i32) -> Result<bool> {
        let Some(get) = self.current_device else {
            return Ok(false);
        };
        let mut current = -1;
        // SAFETY: the function is the one that the bridge declares.
        returned(unsafe { ascend_ops_npu_device(get, &mut current) }).map(|()| current == index)
    }

    pub(super) fn make_current(&'static self, index: i32) -> Result<DeviceGuard> {
        let mut guard = ptr::null_mut();
        // SAFETY: it writes one new guard.
        let status = unsafe { (self.shim.aoti_torch_create_npu_guard)(index, &mut guard) };
        torch()
            .check(status, "switch to the tensors' NPU")
            .map(|()| DeviceGuard(&self.shim, guard))
    }

    /// `OpCommand::RunOpApiV2`, if the queue can be joined.
    pub(super) fn enqueue(&self) -> Option<Function> {
        self.queue.as_ref().map(|queue| queue.enqueue)
    }

    /// The NPU's current stream. If the queue cannot be joined, this drains it.
    pub(super) fn stream(&self, index: i32) -> Result<sys::aclrtStream> {
        let Some(Joining {
            current_stream,
            raw_stream,
            ..
        }) = self.queue
        else {
            return self.drain(index);
        };
        let mut stream = ptr::null_mut();
        // SAFETY: the functions are those that the bridge declares.
        let normally =
            unsafe { ascend_ops_npu_stream(current_stream, raw_stream, index as i8, &mut stream) };
        returned(normally).map(|()| stream)
    }

    /// Waits until the queue has put all its work on the stream, and gives that stream.
    pub(super) fn drain(&self, index: i32) -> Result<sys::aclrtStream> {
        let mut stream = ptr::null_mut();
        // SAFETY: it writes one stream.
        let status = unsafe { (self.shim.aoti_torch_get_current_npu_stream)(index, &mut stream) };
        torch()
            .check(status, "drain the NPU's task queue")
            .map(|()| stream)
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
        returned(unsafe { ascend_ops_npu_format(get, tensor.raw(), &mut format) })?;
        Ok(format as sys::aclFormat)
    }

    /// An uninitialised tensor on the current NPU, which `place` names.
    pub(crate) fn empty(
        &self,
        sizes: &[i64],
        strides: &[i64],
        dtype: i32,
        place: TorchDevice,
    ) -> Result<Handle> {
        let Some(empty) = self.empty else {
            return Handle::empty(sizes, strides, dtype, place);
        };
        assert_eq!(sizes.len(), strides.len());
        let (sizes, strides, rank) = (sizes.as_ptr(), strides.as_ptr(), sizes.len());
        let mut handle = 0;
        // SAFETY: both arrays have `rank` elements, and it writes one new handle if it returns.
        unsafe {
            returned(ascend_ops_npu_empty(
                empty,
                sizes,
                strides,
                rank,
                dtype as i8,
                &mut handle,
            ))?;
            Ok(Handle::from_word(handle))
        }
    }

    /// Memory from torch's allocator, for the current stream. It costs less than a tensor.
    pub(crate) fn scratch(&'static self, bytes: usize) -> Option<Result<Scratch>> {
        let (raw, mut base) = (self.raw.as_ref()?, ptr::null_mut());
        // SAFETY: it writes one address.
        let status =
            unsafe { (raw.aoti_torch_npu_caching_allocator_raw_alloc)(bytes as u64, &mut base) };
        Some(
            torch()
                .check(status, "allocate a workspace")
                .map(|()| Scratch { raw, base }),
        )
    }
}
