//! PyTorch's stable C ABI, found at run time in the torch that the process has loaded.

mod handle;
mod pool;
mod stack;
mod symbols;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

pub(crate) use handle::{Handle, RawHandle, TorchDevice};
pub(crate) use pool::{TorchPool, is_forked};
pub(crate) use stack::{Returned, Slot, SlotKind};
pub(crate) use symbols::{LoadedLibrary, symbols};

use crate::error::{Error, Result};

/// One argument or result of a kernel: a `StableIValue`.
pub(crate) type Word = u64;

/// A kernel as the dispatcher calls it: the stack, then the counts of arguments and results.
pub(crate) type BoxedKernel = unsafe extern "C-unwind" fn(*mut Word, u64, u64);

pub(crate) type Status = i32;
type Opaque = *mut c_void;

/// The ABI that we are written against, torch 2.10's. Later releases keep to it.
const ABI_VERSION: u64 = 2 << 56 | 10 << 48;

symbols! {
    /// The functions of `c/shim.h` that torch 2.10 has.
    pub(crate) struct Shim {
        aoti_torch_library_init_impl: unsafe extern "C" fn(
            *const c_char, *const c_char, *const c_char, u32, *mut Opaque) -> Status,
        torch_library_impl: unsafe extern "C" fn(Opaque, *const c_char, BoxedKernel, u64) -> Status,
        torch_call_dispatcher: unsafe extern "C" fn(
            *const c_char, *const c_char, *mut Word, u64) -> Status,
        aoti_torch_check: unsafe extern "C-unwind" fn(
            bool, *const c_char, *const c_char, u32, *const c_char),
        aoti_torch_grad_mode_is_enabled: unsafe extern "C" fn() -> bool,
        aoti_torch_device_type_cpu: unsafe extern "C" fn() -> i32,
        aoti_torch_device_type_privateuse1: unsafe extern "C" fn() -> i32,

        aoti_torch_empty_strided: unsafe extern "C" fn(
            i64, *const i64, *const i64, i32, i32, i32, *mut RawHandle) -> Status,
        aoti_torch_new_uninitialized_tensor: unsafe extern "C" fn(*mut RawHandle) -> Status,
        aoti_torch_new_tensor_handle: unsafe extern "C" fn(RawHandle, *mut RawHandle) -> Status,
        aoti_torch_delete_tensor_object: unsafe extern "C" fn(RawHandle) -> Status,
        aoti_torch_is_defined: unsafe extern "C" fn(RawHandle, *mut bool) -> Status,
        aoti_torch_get_dim: unsafe extern "C" fn(RawHandle, *mut i64) -> Status,
        aoti_torch_get_sizes: unsafe extern "C" fn(RawHandle, *mut *const i64) -> Status,
        aoti_torch_get_strides: unsafe extern "C" fn(RawHandle, *mut *const i64) -> Status,
        aoti_torch_get_storage_offset: unsafe extern "C" fn(RawHandle, *mut i64) -> Status,
        aoti_torch_get_storage_size: unsafe extern "C" fn(RawHandle, *mut i64) -> Status,
        aoti_torch_get_dtype: unsafe extern "C" fn(RawHandle, *mut i32) -> Status,
        aoti_torch_get_device_type: unsafe extern "C" fn(RawHandle, *mut i32) -> Status,
        aoti_torch_get_device_index: unsafe extern "C" fn(RawHandle, *mut i32) -> Status,
        torch_get_const_data_ptr: unsafe extern "C" fn(RawHandle, *mut *mut u8) -> Status,
        torch_get_mutable_data_ptr: unsafe extern "C" fn(RawHandle, *mut *mut u8) -> Status,

        torch_new_list_reserve_size: unsafe extern "C" fn(usize, *mut Opaque) -> Status,
        torch_list_push_back: unsafe extern "C" fn(Opaque, Word) -> Status,
        torch_list_size: unsafe extern "C" fn(Opaque, *mut usize) -> Status,
        torch_list_get_item: unsafe extern "C" fn(Opaque, usize, *mut Word) -> Status,
        torch_delete_list: unsafe extern "C" fn(Opaque) -> Status,
        torch_string_c_str: unsafe extern "C" fn(Opaque, *mut *const c_char) -> Status,
        torch_delete_string: unsafe extern "C" fn(Opaque) -> Status,

        torch_get_num_threads: unsafe extern "C" fn(*mut u32) -> Status,
        torch_parallel_for: unsafe extern "C" fn(
            i64, i64, i64, unsafe extern "C" fn(i64, i64, Opaque), Opaque) -> Status,
    }
}

/// The loaded torch.
pub(crate) struct Torch {
    pub(crate) shim: Shim,
    /// Frees the box of an optional argument. Any result is ignored.
    delete_box: unsafe extern "C" fn(*mut Word),
    /// The message of this thread's last failure. Before 2.13 torch prints it instead.
    last_error: Option<unsafe extern "C" fn() -> *const c_char>,
    pub(crate) cpu: i32,
    pub(crate) npu: i32,
}

static TORCH: OnceLock<Torch> = OnceLock::new();

/// The loaded torch. Kernels are registered only after [`Torch::find`] has succeeded.
pub(crate) fn torch() -> &'static Torch {
    TORCH.get().expect("torch is found before any kernel runs")
}

impl Torch {
    /// Finds the ABI in the torch that Python has imported.
    pub(crate) fn find() -> Result<&'static Self> {
        if let Some(found) = TORCH.get() {
            return Ok(found);
        }
        let library = LoadedLibrary::find("libtorch_cpu.so")?;
        // SAFETY: the types are those of torch's headers. Before 2.13 the box comes from C++'s
        // `new`, and torch's own headers free it with `delete`.
        let found = unsafe {
            let shim = Shim::find(&library)?;
            Self {
                delete_box: library
                    .get("torch_delete_stable_ivalue")
                    .or_else(|_| library.get("_ZdlPv"))?,
                last_error: library
                    .get("torch_exception_get_what_without_backtrace")
                    .ok(),
                cpu: (shim.aoti_torch_device_type_cpu)(),
                npu: (shim.aoti_torch_device_type_privateuse1)(),
                shim,
            }
        };
        Ok(TORCH.get_or_init(|| found))
    }

    /// Makes `kernel` the implementation of `namespace::name` for a dispatch key, for good.
    ///
    /// # Safety
    ///
    /// `kernel` must read and write the stack as that operator's schema lays it out.
    pub(crate) unsafe fn register(
        &self,
        namespace: &str,
        name: &str,
        key: &CStr,
        kernel: BoxedKernel,
    ) -> Result<()> {
        // The library keeps pointers to these, and is itself never freed.
        let namespace = CString::new(namespace)?.into_raw();
        let name = CString::new(name)?;
        let mut library = ptr::null_mut();
        // SAFETY: the strings are terminated, and the caller vouches for the kernel.
        unsafe {
            let init = self.shim.aoti_torch_library_init_impl;
            let file = c"ascend-ops-torch".as_ptr();
            self.check(
                init(namespace, key.as_ptr(), file, 0, &mut library),
                "open a library",
            )?;
            let status =
                (self.shim.torch_library_impl)(library, name.as_ptr(), kernel, ABI_VERSION);
            self.check(status, "register a kernel")
        }
    }

    /// Calls an operator through the dispatcher.
    ///
    /// # Safety
    ///
    /// `stack` must hold its arguments, which it consumes, and have room for its results.
    pub(crate) unsafe fn call(&self, name: &CStr, overload: &CStr, stack: *mut Word) -> Result<()> {
        let call = self.shim.torch_call_dispatcher;
        // SAFETY: the names are terminated, and the stack is laid out for that operator.
        let status = unsafe { call(name.as_ptr(), overload.as_ptr(), stack, ABI_VERSION) };
        self.check(status, "call an operator")
    }

    pub(crate) fn grad_is_enabled(&self) -> bool {
        // SAFETY: it reads a thread-local flag.
        unsafe { (self.shim.aoti_torch_grad_mode_is_enabled)() }
    }

    /// Turns a status into a result. `action` completes "torch could not".
    #[inline]
    pub(crate) fn check(&self, status: Status, action: &'static str) -> Result<()> {
        if status == 0 {
            Ok(())
        } else {
            Err(self.failure(action))
        }
    }

    #[cold]
    fn failure(&self, action: &'static str) -> Error {
        let cause = match self.last_error {
            // SAFETY: the text is terminated, and lives until this thread's next failure.
            Some(last) => unsafe { CStr::from_ptr(last()) }
                .to_string_lossy()
                .into_owned(),
            None => "it has printed the cause".to_owned(),
        };
        Error::Torch { action, cause }
    }
}

/// Whether the user has asked us to leave alone all that is private to torch and torch_npu.
pub(crate) fn stable_only() -> bool {
    std::env::var_os("ASCEND_OPS_STABLE_ONLY").is_some_and(|value| value == "1")
}

/// A message for C.
pub(crate) fn c_text(message: &str) -> CString {
    CString::new(message.replace('\0', " ")).unwrap_or_default()
}
