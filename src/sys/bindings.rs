// Generated from cann.h. Do not edit.

pub type aclError = i32;
pub type aclnnStatus = i32;
pub type aclDataType = i32;
pub type aclFormat = i32;
pub type aclrtMemMallocPolicy = i32;
pub type aclrtMemcpyKind = i32;
pub type aclrtMemAttr = i32;
pub type aclrtStreamStatus = i32;
pub type aclrtEventRecordedStatus = i32;
pub type aclmdlRICaptureStatus = i32;
pub type aclrtContext = *mut ::core::ffi::c_void;
pub type aclrtStream = *mut ::core::ffi::c_void;
pub type aclrtEvent = *mut ::core::ffi::c_void;
pub type aclmdlRI = *mut ::core::ffi::c_void;
#[repr(C)]
#[derive(Debug)]
pub struct aclTensor {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclScalar {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclIntArray {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclFloatArray {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclBoolArray {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclTensorList {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclScalarList {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct aclOpExecutor {
    _unused: [u8; 0],
}
pub const ACL_SUCCESS: aclError = 0;
pub const ACL_ERROR_INVALID_PARAM: aclError = 100000;
pub const ACL_ERROR_UNINITIALIZE: aclError = 100001;
pub const ACL_ERROR_REPEAT_INITIALIZE: aclError = 100002;
pub const ACL_ERROR_REPEAT_FINALIZE: aclError = 100037;
pub const ACL_ERROR_RT_PARAM_INVALID: aclError = 107000;
pub const ACL_ERROR_RT_INVALID_DEVICEID: aclError = 107001;
pub const ACL_ERROR_RT_CONTEXT_NULL: aclError = 107002;
pub const ACL_ERROR_RT_STREAM_CONTEXT: aclError = 107003;
pub const ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID: aclError = 107006;
pub const ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL: aclError = 107007;
pub const ACL_ERROR_RT_ADDR_UNALIGNED: aclError = 107008;
pub const ACL_ERROR_RT_INVALID_HANDLE: aclError = 107017;
pub const ACL_ERROR_RT_STREAM_CAPTURED: aclError = 107027;
pub const ACL_ERROR_RT_EVENT_CAPTURED: aclError = 107028;
pub const ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT: aclError = 107030;
pub const ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD: aclError = 107038;
pub const ACL_ERROR_BAD_ALLOC: aclError = 200000;
pub const ACL_ERROR_API_NOT_SUPPORT: aclError = 200001;
pub const ACL_ERROR_FEATURE_UNSUPPORTED: aclError = 200006;
pub const ACL_ERROR_RT_FEATURE_NOT_SUPPORT: aclError = 207000;
pub const ACL_ERROR_RT_MEMORY_ALLOCATION: aclError = 207001;
pub const ACL_ERROR_RT_MEMORY_FREE: aclError = 207002;
pub const ACL_ERROR_RT_NO_DEVICE: aclError = 207004;
pub const ACL_ERROR_RT_NO_EVENT_RESOURCE: aclError = 207007;
pub const ACL_ERROR_RT_NO_STREAM_RESOURCE: aclError = 207008;
pub const ACL_ERROR_RT_DEVICE_OOM: aclError = 207018;
pub const ACL_ERROR_INTERNAL_ERROR: aclError = 500000;
pub const ACL_ERROR_RT_INTERNAL_ERROR: aclError = 507000;
pub const ACL_ERROR_RT_MODEL_EXECUTE: aclError = 507011;
pub const ACL_ERROR_RT_SYS_DMA: aclError = 507013;
pub const ACL_ERROR_RT_AICORE_TIMEOUT: aclError = 507014;
pub const ACL_ERROR_RT_AICORE_EXCEPTION: aclError = 507015;
pub const ACL_ERROR_RT_AICPU_EXCEPTION: aclError = 507018;
pub const ACL_ERROR_RT_DEV_SETUP_ERROR: aclError = 507033;
pub const ACL_ERROR_RT_VECTOR_CORE_TIMEOUT: aclError = 507034;
pub const ACL_ERROR_RT_VECTOR_CORE_EXCEPTION: aclError = 507035;
pub const ACL_ERROR_RT_STREAM_SYNC_TIMEOUT: aclError = 507046;
pub const ACL_ERROR_RT_EVENT_SYNC_TIMEOUT: aclError = 507047;
pub const ACL_ERROR_RT_DRV_INTERNAL_ERROR: aclError = 507899;
pub const ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED: aclError = 507903;
pub const ACLNN_SUCCESS: aclnnStatus = 0;
pub const ACLNN_ERR_PARAM_NULLPTR: aclnnStatus = 161001;
pub const ACLNN_ERR_PARAM_INVALID: aclnnStatus = 161002;
pub const ACLNN_ERR_RUNTIME_ERROR: aclnnStatus = 361001;
pub const ACLNN_ERR_INNER: aclnnStatus = 561000;
pub const ACLNN_ERR_INNER_INFERSHAPE_ERROR: aclnnStatus = 561001;
pub const ACLNN_ERR_INNER_TILING_ERROR: aclnnStatus = 561002;
pub const ACLNN_ERR_INNER_FIND_KERNEL_ERROR: aclnnStatus = 561003;
pub const ACLNN_ERR_INNER_CREATE_EXECUTOR: aclnnStatus = 561101;
pub const ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR: aclnnStatus = 561102;
pub const ACLNN_ERR_INNER_NULLPTR: aclnnStatus = 561103;
pub const ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND: aclnnStatus = 561107;
pub const ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND: aclnnStatus = 561112;
pub const ACL_DT_UNDEFINED: aclDataType = -1;
pub const ACL_FLOAT: aclDataType = 0;
pub const ACL_FLOAT16: aclDataType = 1;
pub const ACL_INT8: aclDataType = 2;
pub const ACL_INT32: aclDataType = 3;
pub const ACL_UINT8: aclDataType = 4;
pub const ACL_INT16: aclDataType = 6;
pub const ACL_UINT16: aclDataType = 7;
pub const ACL_UINT32: aclDataType = 8;
pub const ACL_INT64: aclDataType = 9;
pub const ACL_UINT64: aclDataType = 10;
pub const ACL_DOUBLE: aclDataType = 11;
pub const ACL_BOOL: aclDataType = 12;
pub const ACL_COMPLEX64: aclDataType = 16;
pub const ACL_COMPLEX128: aclDataType = 17;
pub const ACL_BF16: aclDataType = 27;
pub const ACL_INT4: aclDataType = 29;
pub const ACL_FLOAT8_E5M2: aclDataType = 35;
pub const ACL_FLOAT8_E4M3FN: aclDataType = 36;
pub const ACL_FORMAT_UNDEFINED: aclFormat = -1;
pub const ACL_FORMAT_NCHW: aclFormat = 0;
pub const ACL_FORMAT_NHWC: aclFormat = 1;
pub const ACL_FORMAT_ND: aclFormat = 2;
pub const ACL_FORMAT_NC1HWC0: aclFormat = 3;
pub const ACL_FORMAT_FRACTAL_Z: aclFormat = 4;
pub const ACL_FORMAT_NC1HWC0_C04: aclFormat = 12;
pub const ACL_FORMAT_HWCN: aclFormat = 16;
pub const ACL_FORMAT_NDHWC: aclFormat = 27;
pub const ACL_FORMAT_FRACTAL_NZ: aclFormat = 29;
pub const ACL_FORMAT_NCDHW: aclFormat = 30;
pub const ACL_FORMAT_NDC1HWC0: aclFormat = 32;
pub const ACL_FRACTAL_Z_3D: aclFormat = 33;
pub const ACL_FORMAT_NC: aclFormat = 35;
pub const ACL_FORMAT_NCL: aclFormat = 47;
pub const ACL_FORMAT_FRACTAL_NZ_C0_16: aclFormat = 50;
pub const ACL_FORMAT_FRACTAL_NZ_C0_32: aclFormat = 51;
pub const ACL_MEM_MALLOC_HUGE_FIRST: aclrtMemMallocPolicy = 0;
pub const ACL_MEM_MALLOC_HUGE_ONLY: aclrtMemMallocPolicy = 1;
pub const ACL_MEM_MALLOC_NORMAL_ONLY: aclrtMemMallocPolicy = 2;
pub const ACL_MEMCPY_HOST_TO_HOST: aclrtMemcpyKind = 0;
pub const ACL_MEMCPY_HOST_TO_DEVICE: aclrtMemcpyKind = 1;
pub const ACL_MEMCPY_DEVICE_TO_HOST: aclrtMemcpyKind = 2;
pub const ACL_MEMCPY_DEVICE_TO_DEVICE: aclrtMemcpyKind = 3;
pub const ACL_MEMCPY_DEFAULT: aclrtMemcpyKind = 4;
pub const ACL_DDR_MEM: aclrtMemAttr = 0;
pub const ACL_HBM_MEM: aclrtMemAttr = 1;
pub const ACL_STREAM_STATUS_COMPLETE: aclrtStreamStatus = 0;
pub const ACL_STREAM_STATUS_NOT_READY: aclrtStreamStatus = 1;
pub const ACL_EVENT_RECORDED_STATUS_NOT_READY: aclrtEventRecordedStatus = 0;
pub const ACL_EVENT_RECORDED_STATUS_COMPLETE: aclrtEventRecordedStatus = 1;
pub const ACL_EVENT_SYNC: u32 = 1;
pub const ACL_EVENT_CAPTURE_STREAM_PROGRESS: u32 = 2;
pub const ACL_EVENT_TIME_LINE: u32 = 8;
pub const ACL_EVENT_EXTERNAL: u32 = 0x20;
pub const ACL_MODEL_RI_CAPTURE_STATUS_NONE: aclmdlRICaptureStatus = 0;
pub const ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE: aclmdlRICaptureStatus = 1;
pub const ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED: aclmdlRICaptureStatus = 2;
pub(super) const STATUS_NAMES: &[(i32, &str)] = &[
    (ACL_SUCCESS, "ACL_SUCCESS"),
    (ACL_ERROR_INVALID_PARAM, "ACL_ERROR_INVALID_PARAM"),
    (ACL_ERROR_UNINITIALIZE, "ACL_ERROR_UNINITIALIZE"),
    (ACL_ERROR_REPEAT_INITIALIZE, "ACL_ERROR_REPEAT_INITIALIZE"),
    (ACL_ERROR_REPEAT_FINALIZE, "ACL_ERROR_REPEAT_FINALIZE"),
    (ACL_ERROR_RT_PARAM_INVALID, "ACL_ERROR_RT_PARAM_INVALID"),
    (
        ACL_ERROR_RT_INVALID_DEVICEID,
        "ACL_ERROR_RT_INVALID_DEVICEID",
    ),
    (ACL_ERROR_RT_CONTEXT_NULL, "ACL_ERROR_RT_CONTEXT_NULL"),
    (ACL_ERROR_RT_STREAM_CONTEXT, "ACL_ERROR_RT_STREAM_CONTEXT"),
    (
        ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
        "ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID",
    ),
    (
        ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
        "ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL",
    ),
    (ACL_ERROR_RT_ADDR_UNALIGNED, "ACL_ERROR_RT_ADDR_UNALIGNED"),
    (ACL_ERROR_RT_INVALID_HANDLE, "ACL_ERROR_RT_INVALID_HANDLE"),
    (ACL_ERROR_RT_STREAM_CAPTURED, "ACL_ERROR_RT_STREAM_CAPTURED"),
    (ACL_ERROR_RT_EVENT_CAPTURED, "ACL_ERROR_RT_EVENT_CAPTURED"),
    (
        ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
        "ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT",
    ),
    (
        ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD,
        "ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD",
    ),
    (ACL_ERROR_BAD_ALLOC, "ACL_ERROR_BAD_ALLOC"),
    (ACL_ERROR_API_NOT_SUPPORT, "ACL_ERROR_API_NOT_SUPPORT"),
    (
        ACL_ERROR_FEATURE_UNSUPPORTED,
        "ACL_ERROR_FEATURE_UNSUPPORTED",
    ),
    (
        ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "ACL_ERROR_RT_FEATURE_NOT_SUPPORT",
    ),
    (
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        "ACL_ERROR_RT_MEMORY_ALLOCATION",
    ),
    (ACL_ERROR_RT_MEMORY_FREE, "ACL_ERROR_RT_MEMORY_FREE"),
    (ACL_ERROR_RT_NO_DEVICE, "ACL_ERROR_RT_NO_DEVICE"),
    (
        ACL_ERROR_RT_NO_EVENT_RESOURCE,
        "ACL_ERROR_RT_NO_EVENT_RESOURCE",
    ),
    (
        ACL_ERROR_RT_NO_STREAM_RESOURCE,
        "ACL_ERROR_RT_NO_STREAM_RESOURCE",
    ),
    (ACL_ERROR_RT_DEVICE_OOM, "ACL_ERROR_RT_DEVICE_OOM"),
    (ACL_ERROR_INTERNAL_ERROR, "ACL_ERROR_INTERNAL_ERROR"),
    (ACL_ERROR_RT_INTERNAL_ERROR, "ACL_ERROR_RT_INTERNAL_ERROR"),
    (ACL_ERROR_RT_MODEL_EXECUTE, "ACL_ERROR_RT_MODEL_EXECUTE"),
    (ACL_ERROR_RT_SYS_DMA, "ACL_ERROR_RT_SYS_DMA"),
    (ACL_ERROR_RT_AICORE_TIMEOUT, "ACL_ERROR_RT_AICORE_TIMEOUT"),
    (
        ACL_ERROR_RT_AICORE_EXCEPTION,
        "ACL_ERROR_RT_AICORE_EXCEPTION",
    ),
    (ACL_ERROR_RT_AICPU_EXCEPTION, "ACL_ERROR_RT_AICPU_EXCEPTION"),
    (ACL_ERROR_RT_DEV_SETUP_ERROR, "ACL_ERROR_RT_DEV_SETUP_ERROR"),
    (
        ACL_ERROR_RT_VECTOR_CORE_TIMEOUT,
        "ACL_ERROR_RT_VECTOR_CORE_TIMEOUT",
    ),
    (
        ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
        "ACL_ERROR_RT_VECTOR_CORE_EXCEPTION",
    ),
    (
        ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
        "ACL_ERROR_RT_STREAM_SYNC_TIMEOUT",
    ),
    (
        ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
        "ACL_ERROR_RT_EVENT_SYNC_TIMEOUT",
    ),
    (
        ACL_ERROR_RT_DRV_INTERNAL_ERROR,
        "ACL_ERROR_RT_DRV_INTERNAL_ERROR",
    ),
    (
        ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED,
        "ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED",
    ),
    (ACLNN_SUCCESS, "ACLNN_SUCCESS"),
    (ACLNN_ERR_PARAM_NULLPTR, "ACLNN_ERR_PARAM_NULLPTR"),
    (ACLNN_ERR_PARAM_INVALID, "ACLNN_ERR_PARAM_INVALID"),
    (ACLNN_ERR_RUNTIME_ERROR, "ACLNN_ERR_RUNTIME_ERROR"),
    (ACLNN_ERR_INNER, "ACLNN_ERR_INNER"),
    (
        ACLNN_ERR_INNER_INFERSHAPE_ERROR,
        "ACLNN_ERR_INNER_INFERSHAPE_ERROR",
    ),
    (ACLNN_ERR_INNER_TILING_ERROR, "ACLNN_ERR_INNER_TILING_ERROR"),
    (
        ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
        "ACLNN_ERR_INNER_FIND_KERNEL_ERROR",
    ),
    (
        ACLNN_ERR_INNER_CREATE_EXECUTOR,
        "ACLNN_ERR_INNER_CREATE_EXECUTOR",
    ),
    (
        ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR,
        "ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR",
    ),
    (ACLNN_ERR_INNER_NULLPTR, "ACLNN_ERR_INNER_NULLPTR"),
    (
        ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND,
        "ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND",
    ),
    (
        ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND,
        "ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND",
    ),
];
macro_rules! with_functions { ($callback:ident) => { $callback! {
pub fn aclInit(config_path: *const ::core::ffi::c_char) -> aclError;
pub fn aclGetRecentErrMsg() -> *const ::core::ffi::c_char;
pub fn aclrtGetSocName() -> *const ::core::ffi::c_char;
pub fn aclrtGetDeviceCount(count: *mut u32) -> aclError;
pub fn aclrtSetDevice(device: i32) -> aclError;
pub fn aclrtGetDevice(device: *mut i32) -> aclError;
pub fn aclrtResetDevice(device: i32) -> aclError;
pub fn aclrtGetCurrentContext(context: *mut aclrtContext) -> aclError;
pub fn aclrtSetCurrentContext(context: aclrtContext) -> aclError;
pub fn aclrtCreateStream(stream: *mut aclrtStream) -> aclError;
pub fn aclrtDestroyStream(stream: aclrtStream) -> aclError;
pub fn aclrtSynchronizeStream(stream: aclrtStream) -> aclError;
pub fn aclrtStreamWaitEvent(stream: aclrtStream, event: aclrtEvent) -> aclError;
pub fn aclmdlRICaptureGetInfo(stream: aclrtStream, status: *mut aclmdlRICaptureStatus, graph: *mut aclmdlRI) -> aclError;
pub fn aclrtCreateEventExWithFlag(event: *mut aclrtEvent, flags: u32) -> aclError;
pub fn aclrtDestroyEvent(event: aclrtEvent) -> aclError;
pub fn aclrtRecordEvent(event: aclrtEvent, stream: aclrtStream) -> aclError;
pub fn aclrtQueryEventStatus(event: aclrtEvent, status: *mut aclrtEventRecordedStatus) -> aclError;
pub fn aclrtSynchronizeEvent(event: aclrtEvent) -> aclError;
pub fn aclrtEventElapsedTime(milliseconds: *mut f32, start: aclrtEvent, end: aclrtEvent) -> aclError;
pub fn aclrtMalloc(address: *mut *mut ::core::ffi::c_void, size: usize, policy: aclrtMemMallocPolicy) -> aclError;
pub fn aclrtFree(address: *mut ::core::ffi::c_void) -> aclError;
pub fn aclrtMallocHost(address: *mut *mut ::core::ffi::c_void, size: usize) -> aclError;
pub fn aclrtFreeHost(address: *mut ::core::ffi::c_void) -> aclError;
pub fn aclrtGetMemInfo(kind: aclrtMemAttr, free_bytes: *mut usize, total_bytes: *mut usize) -> aclError;
pub fn aclrtMemcpy(target: *mut ::core::ffi::c_void, capacity: usize, source: *const ::core::ffi::c_void, count: usize, kind: aclrtMemcpyKind) -> aclError;
pub fn aclrtMemcpyAsync(target: *mut ::core::ffi::c_void, capacity: usize, source: *const ::core::ffi::c_void, count: usize, kind: aclrtMemcpyKind, stream: aclrtStream) -> aclError;
pub fn aclrtMemsetAsync(target: *mut ::core::ffi::c_void, capacity: usize, value: i32, count: usize, stream: aclrtStream) -> aclError;
pub fn aclCreateTensor(shape: *const i64, rank: u64, dtype: aclDataType, strides: *const i64, offset: i64, format: aclFormat, storage_shape: *const i64, storage_rank: u64, storage: *mut ::core::ffi::c_void) -> *mut aclTensor;
pub fn aclCreateScalar(value: *mut ::core::ffi::c_void, dtype: aclDataType) -> *mut aclScalar;
pub fn aclCreateIntArray(values: *const i64, count: u64) -> *mut aclIntArray;
pub fn aclCreateFloatArray(values: *const f32, count: u64) -> *mut aclFloatArray;
pub fn aclCreateBoolArray(values: *const bool, count: u64) -> *mut aclBoolArray;
pub fn aclCreateTensorList(tensors: *const *const aclTensor, count: u64) -> *mut aclTensorList;
pub fn aclDestroyTensor(tensor: *const aclTensor) -> aclnnStatus;
pub fn aclDestroyScalar(scalar: *const aclScalar) -> aclnnStatus;
pub fn aclDestroyIntArray(array: *const aclIntArray) -> aclnnStatus;
pub fn aclDestroyFloatArray(array: *const aclFloatArray) -> aclnnStatus;
pub fn aclDestroyBoolArray(array: *const aclBoolArray) -> aclnnStatus;
pub fn aclDestroyTensorList(list: *const aclTensorList) -> aclnnStatus;
pub fn aclDestroyAclOpExecutor(executor: *mut aclOpExecutor) -> aclnnStatus;
} } }
pub(super) use with_functions;
