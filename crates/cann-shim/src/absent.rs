//! Names that torch_npu needs in order to load, for parts of CANN that are not emulated.
//!
//! None reads its arguments, so none declares them: in the C ABI the caller cleans up.

use std::ffi::{CStr, c_char};

use ascend_ops_emulator::drop_in;

const LEGACY: &str = "the legacy single-operator interface";

fn refuse(call: &'static str, what: &str) -> i32 {
    // torch_npu makes dozens of these calls for one operator, and reads none of their results. Its
    // launch then fails, and is reported once.
    if what == LEGACY && crate::torch_npu::is_hooked() {
        return 0;
    }
    drop_in::refuse(*crate::SLOT, call, what)
}

/// Each function reports that `what` is not emulated, and returns its type's failure.
macro_rules! refused {
    ($($what:expr => $($name:ident $(-> $type:ty = $failure:expr)?),*;)*) => {$($(
        refused!(@one $what, $name $($type, $failure)?);
    )*)*};
    (@one $what:expr, $name:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> i32 {
            refuse(stringify!($name), $what)
        }
    };
    (@one $what:expr, $name:ident $type:ty, $failure:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> $type {
            refuse(stringify!($name), $what);
            $failure
        }
    };
}

refused! {
    LEGACY =>
        aclCreateDataBuffer -> usize = 0, aclCreateTensorDesc -> usize = 0, aclopCreateAttr -> usize = 0,
        aclGetTensorDescNumDims -> usize = 0, aclGetTensorDescFormat -> i32 = -1, aclGetTensorDescType -> i32 = -1,
        aclGetTensorDescDimV2, aclSetTensorDescName, aclSetTensorFormat, aclSetTensorPlaceMent, aclSetTensorShape,
        aclopSetAttrBool, aclopSetAttrDataType, aclopSetAttrFloat, aclopSetAttrInt, aclopSetAttrListBool,
        aclopSetAttrListFloat, aclopSetAttrListInt, aclopSetAttrListListInt, aclopSetAttrString;
    "profiling" =>
        MsprofGetHashId -> u64 = 0, MsprofSysCycleTime -> u64 = 0, MsprofRegisterCallback,
        MsprofReportAdditionalInfo, MsprofReportApi, MsprofReportCompactInfo;
    "dumping" =>
        aclmdlFinalizeDump, aclmdlInitDump, aclmdlSetDump;
    "device code" =>
        aclrtBinaryGetFunction, aclrtBinaryLoadFromData, aclrtGetFunctionAddr, rtDevBinaryRegister,
        rtFunctionRegister, rtGetC2cCtrlAddr, rtKernelLaunch;
    "memory that processes share" =>
        aclrtDeviceGetBareTgid, aclrtMemExportToShareableHandle, aclrtMemImportFromShareableHandle,
        aclrtMemSetPidToShareableHandle;
    "a stream callback" =>
        aclrtProcessReport;
}

/// These have no work to do.
macro_rules! no_ops {
    ($($name:ident),*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> i32 {
            0
        }
    )*};
}

// Their constructors only ever returned null.
no_ops!(aclDestroyDataBuffer, aclDestroyTensorDesc, aclopDestroyAttr);
// Options of the compiler, which is refused when it is used.
no_ops!(aclSetCompileopt);
// CANN's log is off.
no_ops!(aclAppLog);

#[unsafe(no_mangle)]
unsafe extern "C" fn aclopCompileAndExecute(operator: *const c_char) -> i32 {
    // SAFETY: the caller passes the operator's name as a terminated string.
    let name = (!operator.is_null()).then(|| unsafe { CStr::from_ptr(operator) });
    let what = format!(
        "the legacy operator {}",
        name.unwrap_or_default().to_string_lossy()
    );
    drop_in::refuse(*crate::SLOT, "aclopCompileAndExecute", &what)
}
