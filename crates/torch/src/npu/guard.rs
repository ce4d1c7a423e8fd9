//! The thread's current NPU, as torch_npu knows it.

use std::ffi::c_void;
use std::ptr;

use super::bridge::{self, Function, returned};
use crate::abi::{LoadedLibrary, Status, symbols, torch};
use crate::error::Result;

const GET_DEVICE: &str = "_ZN7c10_npu9GetDeviceEPi";
const SET_DEVICE: &str = "_ZN7c10_npu9SetDeviceEa";
const MAYBE_SET_DEVICE: &str = "_ZN7c10_npu14MaybeSetDeviceEa";

symbols! {
    /// The guard that torch_npu offers to compiled models.
    pub(super) struct Shim {
        aoti_torch_create_npu_guard: unsafe extern "C" fn(i32, *mut *mut c_void) -> Status,
        aoti_torch_delete_npu_guard: unsafe extern "C" fn(*mut c_void) -> Status,
    }
}

pub(super) enum Devices {
    /// The C guard, which is skipped if `get` shows that it is not needed.
    Stable { shim: Shim, get: Option<Function> },
    /// What that guard calls, for torch_npu 2.10.0, which lacks it.
    Direct {
        get: Function,
        set: Function,
        /// Unlike `set`, it does not open an NPU that the process has never used.
        restore: Function,
    },
}

impl Devices {
    pub(super) fn find(library: &LoadedLibrary) -> Result<Self> {
        // SAFETY: the types are those of torch_npu's headers.
        if let Ok(shim) = unsafe { Shim::find(library) } {
            let get = Function::shortcut(library, GET_DEVICE);
            return Ok(Self::Stable { shim, get });
        }
        Ok(Self::Direct {
            get: Function::find(library, GET_DEVICE)?,
            set: Function::find(library, SET_DEVICE)?,
            restore: Function::find(library, MAYBE_SET_DEVICE)?,
        })
    }

    /// `None` if that NPU is known to be current already.
    #[inline]
    pub(super) fn make_current(&'static self, index: i32) -> Result<Option<DeviceGuard>> {
        match *self {
            Self::Stable { ref shim, get } => {
                if get.map(current).transpose()? == Some(index) {
                    return Ok(None);
                }
                let mut guard = ptr::null_mut();
                // SAFETY: it writes one new guard.
                let status = unsafe { (shim.aoti_torch_create_npu_guard)(index, &mut guard) };
                torch().check(status, "switch to the tensors' NPU")?;
                Ok(Some(DeviceGuard::Stable { shim, guard }))
            }
            Self::Direct { get, set, restore } => {
                let previous = current(get)?;
                if previous == index {
                    return Ok(None);
                }
                // SAFETY: the function is the one that the bridge declares.
                returned(unsafe { bridge::ascend_ops_npu_set_device(set, index as i8) })?;
                Ok(Some(DeviceGuard::Direct { restore, previous }))
            }
        }
    }
}

/// -1 if torch_npu cannot tell.
fn current(get: Function) -> Result<i32> {
    let mut index = -1;
    // SAFETY: `get` is `GetDevice`, which the bridge declares.
    returned(unsafe { bridge::ascend_ops_npu_device(get, &mut index) })?;
    Ok(index)
}

/// Makes the previous NPU current again when it is dropped.
pub(super) enum DeviceGuard {
    Stable {
        shim: &'static Shim,
        guard: *mut c_void,
    },
    Direct {
        restore: Function,
        previous: i32,
    },
}

impl Drop for DeviceGuard {
    fn drop(&mut self) {
        match *self {
            Self::Stable { shim, guard } => {
                // SAFETY: we own the guard.
                unsafe { (shim.aoti_torch_delete_npu_guard)(guard) };
            }
            // SAFETY: the function is the one that the bridge declares.
            Self::Direct { restore, previous } => unsafe {
                bridge::ascend_ops_npu_restore_device(restore, previous as i8);
            },
        }
    }
}
