use ascend_ops::{Allocator as _, Chip as _, DType as _, Device as _, DeviceKind as _, Element as _, Error as _, Layout as _, MAX_RANK as _, Parallel as _, RawStorage as _, Result as _, Shape as _, Tensor as _, bf16 as _, f16 as _, for_each_entry_point as _, golden as _, include_ops as _, op as _, ops as _, phase_one as _, runtime as _, sharding as _, sys as _};
use ascend_ops::golden::{Arguments as _, Case as _, Difference as _, Elements as _, ErrorMap as _, Histogram as _, Mismatch as _, Outcome as _, Standard as _, Tolerance as _, Trial as _, Verdict as _, cases as _, cases_of_size as _, compare as _};
use ascend_ops::op::{Adjustment as _, Axes as _, Axis as _, Backward as _, CType as _, Compare as _, Entry as _, EntryParam as _, Fill as _, Frame as _, Golden as _, Input as _, Kernel as _, Kind as _, Mutated as _, OpError as _, OpErrorKind as _, Operator as _, Output as _, OutputSpec as _, OutputState as _, Param as _, Plan as _, PlannedOutput as _, Refused as _, Registry as _, SampleInput as _, Samples as _, Settings as _, Source as _, SplitPlan as _, Spread as _, Value as _};
use ascend_ops::ops::{ALL as _, add_rms_norm as _, add_rms_norm_dynamic_quant as _, dynamic_quant as _, mhc_post as _, mhc_post_backward as _, mhc_pre_clamp_sinkhorn as _, mhc_pre_clamp_sinkhorn_backward as _, mhc_pre_sinkhorn as _, mhc_pre_sinkhorn_backward as _, mhc_sinkhorn as _, mhc_sinkhorn_backward as _, quant_matmul as _, repeat_interleave as _, repeat_interleave_indices as _, repeat_interleave_int as _, rms_norm as _, rms_norm_backward as _, scatter_nd_update as _, swiglu as _, swiglu_backward as _};
use ascend_ops::ops::add_rms_norm::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::add_rms_norm_dynamic_quant::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::dynamic_quant::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, call_into_unchecked as _, call_unchecked as _, infer as _, prepare as _, prepare_unchecked as _};
use ascend_ops::ops::mhc_post::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_post_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_pre_clamp_sinkhorn::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_pre_sinkhorn::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_pre_sinkhorn_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_sinkhorn::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::mhc_sinkhorn_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::quant_matmul::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::repeat_interleave::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, call_into_unchecked as _, call_unchecked as _, infer as _, prepare as _, prepare_unchecked as _};
use ascend_ops::ops::repeat_interleave_indices::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, call_into_unchecked as _, call_unchecked as _, infer as _, prepare as _, prepare_unchecked as _};
use ascend_ops::ops::repeat_interleave_int::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::rms_norm::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::rms_norm_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::scatter_nd_update::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, call_into_unchecked as _, call_unchecked as _, infer as _, prepare as _, prepare_unchecked as _};
use ascend_ops::ops::swiglu::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::ops::swiglu_backward::{Call as _, OPERATOR as _, Options as _, Outputs as _, call as _, call_into as _, infer as _, prepare as _};
use ascend_ops::runtime::{AclArg as _, Cann as _, DetachedLaunch as _, EntrySymbol as _, Event as _, Launch as _, MemoryStats as _, PinnedBuffer as _, Queue as _, Scalar as _};
use ascend_ops::sys::{ACLNN_ERR_INNER as _, ACLNN_ERR_INNER_CREATE_EXECUTOR as _, ACLNN_ERR_INNER_FIND_KERNEL_ERROR as _, ACLNN_ERR_INNER_INFERSHAPE_ERROR as _, ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR as _, ACLNN_ERR_INNER_NULLPTR as _, ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND as _, ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND as _, ACLNN_ERR_INNER_TILING_ERROR as _, ACLNN_ERR_PARAM_INVALID as _, ACLNN_ERR_PARAM_NULLPTR as _, ACLNN_ERR_RUNTIME_ERROR as _, ACLNN_SUCCESS as _, ACL_BF16 as _, ACL_BOOL as _, ACL_COMPLEX128 as _, ACL_COMPLEX64 as _, ACL_DDR_MEM as _, ACL_DOUBLE as _, ACL_DT_UNDEFINED as _, ACL_ERROR_API_NOT_SUPPORT as _, ACL_ERROR_BAD_ALLOC as _, ACL_ERROR_FEATURE_UNSUPPORTED as _, ACL_ERROR_INTERNAL_ERROR as _, ACL_ERROR_INVALID_PARAM as _, ACL_ERROR_REPEAT_FINALIZE as _, ACL_ERROR_REPEAT_INITIALIZE as _, ACL_ERROR_RT_ADDR_UNALIGNED as _, ACL_ERROR_RT_AICORE_EXCEPTION as _, ACL_ERROR_RT_AICORE_TIMEOUT as _, ACL_ERROR_RT_AICPU_EXCEPTION as _, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT as _, ACL_ERROR_RT_CONTEXT_NULL as _, ACL_ERROR_RT_DEVICE_OOM as _, ACL_ERROR_RT_DEV_SETUP_ERROR as _, ACL_ERROR_RT_DRV_INTERNAL_ERROR as _, ACL_ERROR_RT_EVENT_CAPTURED as _, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT as _, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID as _, ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL as _, ACL_ERROR_RT_FEATURE_NOT_SUPPORT as _, ACL_ERROR_RT_INTERNAL_ERROR as _, ACL_ERROR_RT_INVALID_DEVICEID as _, ACL_ERROR_RT_INVALID_HANDLE as _, ACL_ERROR_RT_MEMORY_ALLOCATION as _, ACL_ERROR_RT_MEMORY_FREE as _, ACL_ERROR_RT_MODEL_EXECUTE as _, ACL_ERROR_RT_NO_DEVICE as _, ACL_ERROR_RT_NO_EVENT_RESOURCE as _, ACL_ERROR_RT_NO_STREAM_RESOURCE as _, ACL_ERROR_RT_PARAM_INVALID as _, ACL_ERROR_RT_STREAM_CAPTURED as _, ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED as _, ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD as _, ACL_ERROR_RT_STREAM_CONTEXT as _, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT as _, ACL_ERROR_RT_SYS_DMA as _, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION as _, ACL_ERROR_RT_VECTOR_CORE_TIMEOUT as _, ACL_ERROR_UNINITIALIZE as _, ACL_EVENT_CAPTURE_STREAM_PROGRESS as _, ACL_EVENT_EXTERNAL as _, ACL_EVENT_RECORDED_STATUS_COMPLETE as _, ACL_EVENT_RECORDED_STATUS_NOT_READY as _, ACL_EVENT_SYNC as _, ACL_EVENT_TIME_LINE as _, ACL_FLOAT as _, ACL_FLOAT16 as _, ACL_FLOAT8_E4M3FN as _, ACL_FLOAT8_E5M2 as _, ACL_FORMAT_FRACTAL_NZ as _, ACL_FORMAT_FRACTAL_NZ_C0_16 as _, ACL_FORMAT_FRACTAL_NZ_C0_32 as _, ACL_FORMAT_FRACTAL_Z as _, ACL_FORMAT_HWCN as _, ACL_FORMAT_NC as _, ACL_FORMAT_NC1HWC0 as _, ACL_FORMAT_NC1HWC0_C04 as _, ACL_FORMAT_NCDHW as _, ACL_FORMAT_NCHW as _, ACL_FORMAT_NCL as _, ACL_FORMAT_ND as _, ACL_FORMAT_NDC1HWC0 as _, ACL_FORMAT_NDHWC as _, ACL_FORMAT_NHWC as _, ACL_FORMAT_UNDEFINED as _, ACL_FRACTAL_Z_3D as _, ACL_HBM_MEM as _, ACL_INT16 as _, ACL_INT32 as _, ACL_INT4 as _, ACL_INT64 as _, ACL_INT8 as _, ACL_MEMCPY_DEFAULT as _, ACL_MEMCPY_DEVICE_TO_DEVICE as _, ACL_MEMCPY_DEVICE_TO_HOST as _, ACL_MEMCPY_HOST_TO_DEVICE as _, ACL_MEMCPY_HOST_TO_HOST as _, ACL_MEM_MALLOC_HUGE_FIRST as _, ACL_MEM_MALLOC_HUGE_ONLY as _, ACL_MEM_MALLOC_NORMAL_ONLY as _, ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE as _, ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED as _, ACL_MODEL_RI_CAPTURE_STATUS_NONE as _, ACL_STREAM_STATUS_COMPLETE as _, ACL_STREAM_STATUS_NOT_READY as _, ACL_SUCCESS as _, ACL_UINT16 as _, ACL_UINT32 as _, ACL_UINT64 as _, ACL_UINT8 as _, Functions as _, PhaseOne as _, PhaseTwo as _, RawArg as _, Resolver as _, SearchPaths as _, aclBoolArray as _, aclDataType as _, aclError as _, aclFloatArray as _, aclFormat as _, aclIntArray as _, aclOpExecutor as _, aclScalar as _, aclScalarList as _, aclTensor as _, aclTensorList as _, aclmdlRI as _, aclmdlRICaptureStatus as _, aclnnStatus as _, aclrtContext as _, aclrtEvent as _, aclrtEventRecordedStatus as _, aclrtMemAttr as _, aclrtMemMallocPolicy as _, aclrtMemcpyKind as _, aclrtStream as _, aclrtStreamStatus as _, status_name as _};
const _: () = { fn f<'this, Any: ascend_ops::Allocator>(a0: &'this Any, a1: ascend_ops::DType, a2: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <Any as ascend_ops::Allocator>::allocate(a0, a1, a2) } };
const _: () = { fn f<'this, Any: ascend_ops::Allocator>(a0: &'this Any, a1: usize) -> ascend_ops::Result<ascend_ops::Tensor> { <Any as ascend_ops::Allocator>::allocate_workspace(a0, a1) } };
const _: () = { fn f(_: &dyn ascend_ops::Allocator) {} };
const _: () = { fn f(x: impl ascend_ops::Allocator) -> impl Send + Sync { x } };
const _: () = { struct Own<Any>(Any); unsafe impl<Any> ascend_ops::Allocator for Own<Any> where Self: Send + Sync { fn allocate(self: &Self, dtype: ascend_ops::DType, shape: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { loop {} }  } };
const _: () = { fn f(x: &ascend_ops::Chip) { match x {
    ascend_ops::Chip::A2 => {}
    ascend_ops::Chip::A3 => {}
    ascend_ops::Chip::Ascend950 => {}
    ascend_ops::Chip::Ascend310P => {}
    ascend_ops::Chip::Ascend310B => {}
    ascend_ops::Chip::Ascend910 => {}
    ascend_ops::Chip::Unknown => {}
    _ => {}
} } };
const _: () = { fn f(a0: &str) -> Option<ascend_ops::Chip> { <ascend_ops::Chip>::from_soc_name(a0) } };
const _: () = { fn f(x: &ascend_ops::DType) { match x {
    ascend_ops::DType::Bool => {}
    ascend_ops::DType::U8 => {}
    ascend_ops::DType::I8 => {}
    ascend_ops::DType::I16 => {}
    ascend_ops::DType::U16 => {}
    ascend_ops::DType::I32 => {}
    ascend_ops::DType::U32 => {}
    ascend_ops::DType::I64 => {}
    ascend_ops::DType::U64 => {}
    ascend_ops::DType::F16 => {}
    ascend_ops::DType::BF16 => {}
    ascend_ops::DType::F32 => {}
    ascend_ops::DType::F64 => {}
    ascend_ops::DType::Int4 => {}
    ascend_ops::DType::F8E4M3 => {}
    ascend_ops::DType::F8E5M2 => {}
    ascend_ops::DType::Complex64 => {}
    ascend_ops::DType::Complex128 => {}
    _ => {}
} } };
const _: () = { fn f(a0: ascend_ops::DType, a1: &[u8], a2: usize) -> f64 { <ascend_ops::DType>::decode(a0, a1, a2) } };
const _: () = { fn f(a0: ascend_ops::DType, a1: f64, a2: &mut [u8], a3: usize) { <ascend_ops::DType>::encode(a0, a1, a2, a3) } };
const _: &[ascend_ops::DType] = <ascend_ops::DType>::ALL;
const _: () = { const fn f(a0: ascend_ops::DType) -> usize { <ascend_ops::DType>::bits(a0) } };
const _: () = { const fn f(a0: ascend_ops::DType) -> &'static str { <ascend_ops::DType>::name(a0) } };
const _: () = { const fn f(a0: ascend_ops::DType) -> ascend_ops::sys::aclDataType { <ascend_ops::DType>::to_acl(a0) } };
const _: () = { const fn f(a0: ascend_ops::sys::aclDataType) -> Option<ascend_ops::DType> { <ascend_ops::DType>::from_acl(a0) } };
const _: () = { const fn f(a0: ascend_ops::DType) -> bool { <ascend_ops::DType>::is_float(a0) } };
const _: () = { const fn f(a0: ascend_ops::DType, a1: usize) -> usize { <ascend_ops::DType>::bytes_for(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::Device) { let ascend_ops::Device { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::Result<()> { <ascend_ops::Device>::empty_cache(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::Result<ascend_ops::runtime::MemoryStats> { <ascend_ops::Device>::memory_stats(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device, a1: &ascend_ops::runtime::EntrySymbol) -> ascend_ops::Result<&'this str> { <ascend_ops::Device>::find_entry(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device, a1: &ascend_ops::runtime::EntrySymbol) -> bool { <ascend_ops::Device>::has_entry(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::Result<ascend_ops::runtime::Event> { <ascend_ops::Device>::record_event(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device, a1: &ascend_ops::runtime::Event) -> ascend_ops::Result<()> { <ascend_ops::Device>::wait_event(a0, a1) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::Device, a1: ascend_ops::sys::aclrtEvent) -> ascend_ops::Result<()> { <ascend_ops::Device>::wait_raw_event(a0, a1) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::Device, a1: &'static ascend_ops::runtime::EntrySymbol, a2: ascend_ops::sys::PhaseOne, a3: &[ascend_ops::runtime::AclArg<'_>]) -> ascend_ops::Result<()> { <ascend_ops::Device>::launch(a0, a1, a2, a3) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::Device, a1: &'static ascend_ops::runtime::EntrySymbol, a2: ascend_ops::sys::PhaseOne, a3: &[ascend_ops::runtime::AclArg<'_>]) -> ascend_ops::Result<ascend_ops::runtime::Launch> { <ascend_ops::Device>::prepare_launch(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device, a1: &mut ascend_ops::runtime::PinnedBuffer, a2: &mut ascend_ops::Tensor) -> ascend_ops::Result<()> { <ascend_ops::Device>::upload(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &mut ascend_ops::runtime::PinnedBuffer) -> ascend_ops::Result<()> { <ascend_ops::Device>::download(a0, a1, a2) } };
const _: () = { fn f(a0: usize) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops::Device>::npu(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops::Device>::new_stream(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<&'this ascend_ops::runtime::Cann> { <ascend_ops::Device>::cann(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<usize> { <ascend_ops::Device>::index(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<&'this str> { <ascend_ops::Device>::soc_name(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<ascend_ops::sys::aclrtStream> { <ascend_ops::Device>::raw_stream(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<ascend_ops::sys::aclrtContext> { <ascend_ops::Device>::raw_context(a0) } };
const _: () = { const fn f() -> ascend_ops::Device { <ascend_ops::Device>::reference() } };
const _: () = { const fn f() -> ascend_ops::Device { <ascend_ops::Device>::cpu() } };
const _: () = { const fn f() -> ascend_ops::Device { <ascend_ops::Device>::meta() } };
const _: () = { fn f(a0: ascend_ops::Device, a1: std::sync::Arc<dyn ascend_ops_kernels::Parallel>) -> ascend_ops::Device { <ascend_ops::Device>::with_parallel(a0, a1) } };
const _: () = { fn f(a0: ascend_ops::Device, a1: std::sync::Arc<dyn ascend_ops::Allocator>) -> ascend_ops::Device { <ascend_ops::Device>::with_allocator(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::DeviceKind { <ascend_ops::Device>::kind(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> Option<ascend_ops::Chip> { <ascend_ops::Device>::chip(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> &'this (dyn ascend_ops_kernels::Parallel) { <ascend_ops::Device>::parallel(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Device) -> ascend_ops::Result<()> { <ascend_ops::Device>::synchronize(a0) } };
const _: () = { fn f(x: &ascend_ops::DeviceKind) { match x {
    ascend_ops::DeviceKind::Reference => {}
    ascend_ops::DeviceKind::Cpu => {}
    ascend_ops::DeviceKind::Meta => {}
    ascend_ops::DeviceKind::Npu => {}
    _ => {}
} } };
const _: () = { const fn f<Any: ascend_ops::Element>() { let _: &ascend_ops::DType = &<Any as ascend_ops::Element>::DTYPE; } };
const _: () = { fn f(x: &ascend_ops::Error) { match x {
    ascend_ops::Error::Op(_0) => {let _: *const Box<ascend_ops::op::OpError> = &raw const *_0;}
    ascend_ops::Error::Kernel(_0) => {let _: *const ascend_ops_kernels::Error = &raw const *_0;}
    ascend_ops::Error::UnknownDType { name: _name, .. } => {let _: *const String = &raw const *_name;}
    ascend_ops::Error::RankTooHigh { rank: _rank, .. } => {let _: *const usize = &raw const *_rank;}
    ascend_ops::Error::Overflow { shape: _shape, .. } => {let _: *const Vec<usize> = &raw const *_shape;}
    ascend_ops::Error::LengthMismatch { dtype: _dtype, shape: _shape, unit: _unit, expected: _expected, actual: _actual, .. } => {let _: *const ascend_ops::DType = &raw const *_dtype; let _: *const Box<ascend_ops::Shape> = &raw const *_shape; let _: *const &'static str = &raw const *_unit; let _: *const usize = &raw const *_expected; let _: *const usize = &raw const *_actual;}
    ascend_ops::Error::DTypeMismatch { expected: _expected, actual: _actual, .. } => {let _: *const ascend_ops::DType = &raw const *_expected; let _: *const ascend_ops::DType = &raw const *_actual;}
    ascend_ops::Error::OutOfBounds { dtype: _dtype, layout: _layout, needed: _needed, available: _available, .. } => {let _: *const ascend_ops::DType = &raw const *_dtype; let _: *const Box<ascend_ops::Layout> = &raw const *_layout; let _: *const usize = &raw const *_needed; let _: *const usize = &raw const *_available;}
    ascend_ops::Error::InvalidLayout { operation: _operation, reason: _reason, .. } => {let _: *const &'static str = &raw const *_operation; let _: *const String = &raw const *_reason;}
    ascend_ops::Error::NoData => {}
    ascend_ops::Error::WrongDevice { what: _what, expected: _expected, actual: _actual, .. } => {let _: *const &'static str = &raw const *_what; let _: *const String = &raw const *_expected; let _: *const String = &raw const *_actual;}
    ascend_ops::Error::NotAnNpu { device: _device, .. } => {let _: *const String = &raw const *_device;}
    ascend_ops::Error::UnsupportedFormat { format: _format, name: _name, .. } => {let _: *const ascend_ops::sys::aclFormat = &raw const *_format; let _: *const &'static str = &raw const *_name;}
    ascend_ops::Error::Misaligned { address: _address, alignment: _alignment, .. } => {let _: *const usize = &raw const *_address; let _: *const usize = &raw const *_alignment;}
    ascend_ops::Error::OutOfMemory { device: _device, bytes: _bytes, source: _source, .. } => {let _: *const String = &raw const *_device; let _: *const usize = &raw const *_bytes; let _: *const Option<Box<ascend_ops::Error>> = &raw const *_source;}
    ascend_ops::Error::Allocator(_0) => {let _: *const Box<dyn std::error::Error + Send + Sync> = &raw const *_0;}
    ascend_ops::Error::CannNotFound { searched: _searched, .. } => {let _: *const Vec<String> = &raw const *_searched;}
    ascend_ops::Error::MissingSymbol { symbol: _symbol, searched: _searched, .. } => {let _: *const String = &raw const *_symbol; let _: *const Vec<String> = &raw const *_searched;}
    ascend_ops::Error::NoSuchDevice { index: _index, count: _count, .. } => {let _: *const usize = &raw const *_index; let _: *const usize = &raw const *_count;}
    ascend_ops::Error::Acl { call: _call, code: _code, message: _message, .. } => {let _: *const String = &raw const *_call; let _: *const Option<i32> = &raw const *_code; let _: *const String = &raw const *_message;}
    ascend_ops::Error::Capturing => {}
    ascend_ops::Error::InvalidLaunch { entry_point: _entry_point, reason: _reason, .. } => {let _: *const &'static str = &raw const *_entry_point; let _: *const String = &raw const *_reason;}
    ascend_ops::Error::Sharding(_0) => {let _: *const Box<ascend_ops_sharding::Error> = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::Layout) { let ascend_ops::Layout { .. } = x;  } };
const _: () = { fn f(a0: &[usize], a1: &[usize], a2: usize) -> ascend_ops::Result<ascend_ops::Layout> { <ascend_ops::Layout>::new(a0, a1, a2) } };
const _: () = { fn f(a0: &[usize]) -> ascend_ops::Result<ascend_ops::Layout> { <ascend_ops::Layout>::contiguous(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> &'this ascend_ops::Shape { <ascend_ops::Layout>::shape(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> &'this [usize] { <ascend_ops::Layout>::strides(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> usize { <ascend_ops::Layout>::offset(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> usize { <ascend_ops::Layout>::numel(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> usize { <ascend_ops::Layout>::extent(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> bool { <ascend_ops::Layout>::is_contiguous(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Layout) -> impl std::iter::ExactSizeIterator<Item = usize> + Clone { <ascend_ops::Layout>::offsets(a0) } };
const _: usize = ascend_ops::MAX_RANK;
const _: () = { fn f(x: &ascend_ops::RawStorage) { let ascend_ops::RawStorage { .. } = x;  } };
const _: () = { fn f(a0: *mut std::ffi::c_void, a1: usize) -> ascend_ops::RawStorage { <ascend_ops::RawStorage>::new(a0, a1) } };
const _: () = { fn f(a0: ascend_ops::RawStorage, a1: ascend_ops::sys::aclFormat) -> ascend_ops::RawStorage { <ascend_ops::RawStorage>::with_format(a0, a1) } };
const _: () = { fn f(a0: ascend_ops::RawStorage, a1: impl Send + Sync + 'static) -> ascend_ops::RawStorage { <ascend_ops::RawStorage>::with_owner(a0, a1) } };
const _: () = { fn f(a0: ascend_ops::RawStorage, a1: impl Send + Sync + 'static) -> ascend_ops::RawStorage { <ascend_ops::RawStorage>::with_stream_ordered_owner(a0, a1) } };
const _: () = { fn f<T, E>(x: ascend_ops::Result<T, E>) -> Result<T, E> { x } };
const _: () = { fn f(x: &ascend_ops::Shape) { let ascend_ops::Shape { .. } = x;  } };
const _: () = { fn f(a0: &[usize]) -> ascend_ops::Result<ascend_ops::Shape> { <ascend_ops::Shape>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Shape) -> usize { <ascend_ops::Shape>::numel(a0) } };
const _: () = { fn f(x: &ascend_ops::Tensor) { let ascend_ops::Tensor { .. } = x;  } };
const _: () = { fn f(a0: ascend_ops::DType, a1: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::meta(a0, a1) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: ascend_ops::DType, a2: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::empty(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: ascend_ops::DType, a2: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::zeros(a0, a1, a2) } };
const _: () = { fn f<T: ascend_ops::Element>(a0: &ascend_ops::Device, a1: &[T], a2: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::from_slice::<T>(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: ascend_ops::DType, a2: &[usize], a3: &[u8]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::from_bytes(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: ascend_ops::DType, a2: &[usize], a3: &[f64]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::from_f64(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: ascend_ops::RawStorage, a2: ascend_ops::DType, a3: ascend_ops::Layout) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::from_raw(a0, a1, a2, a3) } };
const _: () = { fn f<'this, T: ascend_ops::Element>(a0: &'this ascend_ops::Tensor) -> ascend_ops::Result<Vec<T>> { <ascend_ops::Tensor>::to_vec::<T>(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> ascend_ops::Result<Vec<u8>> { <ascend_ops::Tensor>::to_bytes(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> ascend_ops::Result<Vec<f64>> { <ascend_ops::Tensor>::to_f64(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::to(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut ascend_ops::Tensor, a1: &ascend_ops::Tensor) -> ascend_ops::Result<()> { <ascend_ops::Tensor>::copy_from(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> ascend_ops::DType { <ascend_ops::Tensor>::dtype(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> &'this [usize] { <ascend_ops::Tensor>::shape(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> &'this ascend_ops::Layout { <ascend_ops::Tensor>::layout(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> usize { <ascend_ops::Tensor>::numel(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> ascend_ops::Device { <ascend_ops::Tensor>::device(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor) -> Option<(*mut std::ffi::c_void, usize)> { <ascend_ops::Tensor>::as_raw(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: &[usize]) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::view(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: usize, a2: usize) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::transpose(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: usize, a2: usize, a3: usize) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::narrow(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: &[usize], a2: &[usize], a3: usize) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::as_strided(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::Tensor, a1: ascend_ops::DType) -> ascend_ops::Result<ascend_ops::Tensor> { <ascend_ops::Tensor>::view_dtype(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::golden::Arguments) { let ascend_ops::golden::Arguments { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Arguments) -> Vec<ascend_ops::op::Value<'this>> { <ascend_ops::golden::Arguments>::values(a0) } };
const _: () = { fn f(x: &ascend_ops::golden::Case) { let ascend_ops::golden::Case { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Case) -> usize { <ascend_ops::golden::Case>::id(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Case) -> Option<&'this str> { <ascend_ops::golden::Case>::refusal(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Case) -> bool { <ascend_ops::golden::Case>::is_large(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Case) -> bool { <ascend_ops::golden::Case>::is_strided(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Case, a1: &ascend_ops::Device, a2: u64) -> ascend_ops::Result<ascend_ops::golden::Arguments> { <ascend_ops::golden::Case>::arguments(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops::golden::Difference) { let ascend_ops::golden::Difference { tolerance: _tolerance, failures: _failures, count: _count, unwritten: _unwritten, outside: _outside, nan_disagreements: _nan_disagreements, infinity_disagreements: _infinity_disagreements, mean_error: _mean_error, largest_error: _largest_error, largest_distance: _largest_distance, worst: _worst, histogram: _histogram, map: _map, .. } = x; let _: *const ascend_ops::golden::Tolerance = &raw const *_tolerance; let _: *const Vec<String> = &raw const *_failures; let _: *const usize = &raw const *_count; let _: *const usize = &raw const *_unwritten; let _: *const usize = &raw const *_outside; let _: *const usize = &raw const *_nan_disagreements; let _: *const usize = &raw const *_infinity_disagreements; let _: *const f64 = &raw const *_mean_error; let _: *const f64 = &raw const *_largest_error; let _: *const f64 = &raw const *_largest_distance; let _: *const Vec<ascend_ops::golden::Mismatch> = &raw const *_worst; let _: *const ascend_ops::golden::Histogram = &raw const *_histogram; let _: *const ascend_ops::golden::ErrorMap = &raw const *_map; } };
const _: () = { fn f(a0: ascend_ops::golden::Tolerance, a1: String) -> ascend_ops::golden::Difference { <ascend_ops::golden::Difference>::incomparable(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Difference) -> bool { <ascend_ops::golden::Difference>::passed(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Difference) -> impl Iterator<Item = String> { <ascend_ops::golden::Difference>::describe_worst(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Difference) -> f64 { <ascend_ops::golden::Difference>::share_of_tolerance(a0) } };
const _: () = { fn f<'this, Any: ascend_ops::golden::Elements>(a0: &'this Any) -> ascend_ops::DType { <Any as ascend_ops::golden::Elements>::dtype(a0) } };
const _: () = { fn f<'this, Any: ascend_ops::golden::Elements>(a0: &'this Any) -> &'this [usize] { <Any as ascend_ops::golden::Elements>::shape(a0) } };
const _: () = { fn f<'this, Any: ascend_ops::golden::Elements>(a0: &'this Any, a1: usize, a2: &mut [u8]) -> std::io::Result<()> { <Any as ascend_ops::golden::Elements>::read_at(a0, a1, a2) } };
const _: () = { fn f(_: &dyn ascend_ops::golden::Elements) {} };
const _: () = { fn f(x: impl ascend_ops::golden::Elements) -> impl Sized { x } };
const _: () = { struct Own<Any>(Any); impl<Any> ascend_ops::golden::Elements for Own<Any> where Self: Sized { fn dtype(self: &Self) -> ascend_ops::DType { loop {} } fn shape(self: &Self) -> &[usize] { loop {} } fn read_at(self: &Self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> { loop {} } } };
const _: () = { fn f(x: &ascend_ops::golden::ErrorMap) { let ascend_ops::golden::ErrorMap { extent: _extent, cell: _cell, wrapped: _wrapped, .. } = x; let _: *const [usize; 2] = &raw const *_extent; let _: *const [usize; 2] = &raw const *_cell; let _: *const bool = &raw const *_wrapped; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::ErrorMap) -> impl Iterator<Item = &'this [f32]> { <ascend_ops::golden::ErrorMap>::rows(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::ErrorMap) -> Option<String> { <ascend_ops::golden::ErrorMap>::outside(a0) } };
const _: () = { fn f(x: &ascend_ops::golden::Histogram) { let ascend_ops::golden::Histogram { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Histogram) -> impl Iterator<Item = (f64, usize)> { <ascend_ops::golden::Histogram>::bins(a0) } };
const _: () = { fn f(x: &ascend_ops::golden::Mismatch) { let ascend_ops::golden::Mismatch { index: _index, expected: _expected, actual: _actual, error: _error, .. } = x; let _: *const Vec<usize> = &raw const *_index; let _: *const f64 = &raw const *_expected; let _: *const f64 = &raw const *_actual; let _: *const f64 = &raw const *_error; } };
const _: () = { fn f(x: &ascend_ops::golden::Outcome) { let ascend_ops::golden::Outcome { verdict: _verdict, messages: _messages, outputs: _outputs, .. } = x; let _: *const ascend_ops::golden::Verdict = &raw const *_verdict; let _: *const Vec<String> = &raw const *_messages; let _: *const Vec<(&'static str, ascend_ops::golden::Difference)> = &raw const *_outputs; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Outcome) -> bool { <ascend_ops::golden::Outcome>::passed(a0) } };
const _: () = { fn f(x: &ascend_ops::golden::Standard) { let ascend_ops::golden::Standard { .. } = x;  } };
const _: () = { const fn f() -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::cpu() } };
const _: () = { const fn f() -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::hardware() } };
const _: () = { const fn f(a0: ascend_ops::golden::Standard, a1: ascend_ops::Chip) -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::on_chip(a0, a1) } };
const _: () = { const fn f(a0: ascend_ops::golden::Standard, a1: f64) -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::with_step_share(a0, a1) } };
const _: () = { const fn f(a0: ascend_ops::golden::Standard, a1: f64) -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::with_scale_error(a0, a1) } };
const _: () = { const fn f(a0: ascend_ops::golden::Standard, a1: f64) -> ascend_ops::golden::Standard { <ascend_ops::golden::Standard>::with_relative_error(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Standard, a1: &ascend_ops::op::OutputSpec, a2: ascend_ops::DType) -> Option<ascend_ops::golden::Tolerance> { <ascend_ops::golden::Standard>::tolerance(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Standard, a1: ascend_ops::DType, a2: ascend_ops::DType) -> ascend_ops::golden::Tolerance { <ascend_ops::golden::Standard>::tolerance_without_operator(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Standard, a1: &ascend_ops::op::Operator, a2: &[Option<&(dyn ascend_ops::golden::Elements)>], a3: usize, a4: &(dyn ascend_ops::golden::Elements)) -> std::io::Result<Option<ascend_ops::golden::Difference>> { <ascend_ops::golden::Standard>::compare_output(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Standard, a1: &ascend_ops::op::Operator, a2: &[ascend_ops::op::Golden], a3: &[Option<ascend_ops::Tensor>]) -> ascend_ops::Result<Vec<(&'static str, ascend_ops::golden::Difference)>> { <ascend_ops::golden::Standard>::compare_call(a0, a1, a2, a3) } };
const _: () = { fn f(x: &ascend_ops::golden::Tolerance) { let ascend_ops::golden::Tolerance { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Tolerance) -> f64 { <ascend_ops::golden::Tolerance>::limit(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Tolerance) -> Option<f64> { <ascend_ops::golden::Tolerance>::mean_limit(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Tolerance) -> &'static str { <ascend_ops::golden::Tolerance>::unit(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::golden::Tolerance, a1: f64) -> String { <ascend_ops::golden::Tolerance>::describe(a0, a1) } };
const _: () = { fn f<'a>(x: &ascend_ops::golden::Trial<'a>) { let ascend_ops::golden::Trial { .. } = x;  } };
const _: () = { fn f<'a>(a0: &'a ascend_ops::golden::Case, a1: u64) -> ascend_ops::Result<ascend_ops::golden::Trial<'a>> { <ascend_ops::golden::Trial<'a>>::new(a0, a1) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::golden::Trial<'a>, a1: &ascend_ops::Device, a2: &ascend_ops::golden::Standard) -> ascend_ops::golden::Outcome { <ascend_ops::golden::Trial<'a>>::run(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops::golden::Verdict) { match x {
    ascend_ops::golden::Verdict::Agreed => {}
    ascend_ops::golden::Verdict::Refused => {}
    ascend_ops::golden::Verdict::Unsupported => {}
    ascend_ops::golden::Verdict::Failed => {}
    _ => {}
} } };
const _: () = { fn f(a0: &ascend_ops::op::Registry, a1: &ascend_ops::op::Operator) -> ascend_ops::Result<Vec<ascend_ops::golden::Case>> { ascend_ops::golden::cases(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::op::Registry, a1: &ascend_ops::op::Operator, a2: &[(&'static str, ascend_ops::op::Value<'static>)], a3: &[&str]) -> ascend_ops::Result<Vec<ascend_ops::golden::Case>> { ascend_ops::golden::cases_of_size(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &(dyn ascend_ops::golden::Elements), a1: &(dyn ascend_ops::golden::Elements), a2: &ascend_ops::golden::Tolerance) -> std::io::Result<ascend_ops::golden::Difference> { ascend_ops::golden::compare(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops::op::Adjustment) { match x {
    ascend_ops::op::Adjustment::Interval(_0) => {let _: *const std::ops::Range<u64> = &raw const *_0;}
    ascend_ops::op::Adjustment::Size(_0) => {let _: *const u64 = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::op::Axes) { let ascend_ops::op::Axes { args: _args, outputs: _outputs, splittable: _splittable, .. } = x; let _: *const Vec<Option<Vec<ascend_ops::op::Axis>>> = &raw const *_args; let _: *const Vec<Option<Vec<ascend_ops::op::Axis>>> = &raw const *_outputs; let _: *const Vec<&'static str> = &raw const *_splittable; } };
const _: () = { fn f(x: &ascend_ops::op::Axis) { let ascend_ops::op::Axis { name: _name, index: _index, .. } = x; let _: *const &'static str = &raw const *_name; let _: *const usize = &raw const *_index; } };
const _: () = { fn f(x: &ascend_ops::op::Backward) { let ascend_ops::op::Backward { op: _op, saving: _saving, sources: _sources, gradients: _gradients, .. } = x; let _: *const &'static ascend_ops::op::Operator = &raw const *_op; let _: *const &'static [(usize, ascend_ops::op::Value<'static>)] = &raw const *_saving; let _: *const &'static [ascend_ops::op::Source] = &raw const *_sources; let _: *const &'static [(usize, usize)] = &raw const *_gradients; } };
const _: () = { fn f(x: &ascend_ops::op::CType) { match x {
    ascend_ops::op::CType::Tensor => {}
    ascend_ops::op::CType::TensorList => {}
    ascend_ops::op::CType::Scalar => {}
    ascend_ops::op::CType::IntArray => {}
    ascend_ops::op::CType::FloatArray => {}
    ascend_ops::op::CType::BoolArray => {}
    ascend_ops::op::CType::Str => {}
    ascend_ops::op::CType::DataType => {}
    ascend_ops::op::CType::F64 => {}
    ascend_ops::op::CType::F32 => {}
    ascend_ops::op::CType::I64 => {}
    ascend_ops::op::CType::I32 => {}
    ascend_ops::op::CType::I8 => {}
    ascend_ops::op::CType::U64 => {}
    ascend_ops::op::CType::Bool => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::op::Compare) { match x {
    ascend_ops::op::Compare::Float => {}
    ascend_ops::op::Compare::Exact => {}
    ascend_ops::op::Compare::Quantised => {}
    ascend_ops::op::Compare::Scale => {}
    ascend_ops::op::Compare::Opaque => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::op::Entry) { let ascend_ops::op::Entry { name: _name, header: _header, since: _since, library: _library, custom_package: _custom_package, chips: _chips, params: _params, .. } = x; let _: *const &'static str = &raw const *_name; let _: *const Option<&'static str> = &raw const *_header; let _: *const Option<&'static str> = &raw const *_since; let _: *const Option<&'static str> = &raw const *_library; let _: *const bool = &raw const *_custom_package; let _: *const &'static [ascend_ops::Chip] = &raw const *_chips; let _: *const &'static [ascend_ops::op::EntryParam] = &raw const *_params; } };
const _: () = { fn f(x: &ascend_ops::op::EntryParam) { let ascend_ops::op::EntryParam { name: _name, declared: _declared, ctype: _ctype, .. } = x; let _: *const &'static str = &raw const *_name; let _: *const &'static str = &raw const *_declared; let _: *const ascend_ops::op::CType = &raw const *_ctype; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::EntryParam) -> bool { <ascend_ops::op::EntryParam>::is_output(a0) } };
const _: () = { fn f(x: &ascend_ops::op::Fill) { match x {
    ascend_ops::op::Fill::Normal(_0, _1) => {let _: *const f64 = &raw const *_0; let _: *const f64 = &raw const *_1;}
    ascend_ops::op::Fill::Uniform(_0, _1) => {let _: *const f64 = &raw const *_0; let _: *const f64 = &raw const *_1;}
    ascend_ops::op::Fill::Integers(_0, _1) => {let _: *const i64 = &raw const *_0; let _: *const i64 = &raw const *_1;}
    ascend_ops::op::Fill::Ends(_0) => {let _: *const i64 = &raw const *_0;}
    ascend_ops::op::Fill::Positions(_0) => {let _: *const ascend_ops::Shape = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f<'a>(x: &ascend_ops::op::Frame<'a>) { let ascend_ops::op::Frame { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::op::Golden) { let ascend_ops::op::Golden { tensor: _tensor, state: _state, unrounded: _unrounded, .. } = x; let _: *const Option<ascend_ops::Tensor> = &raw const *_tensor; let _: *const ascend_ops::op::OutputState = &raw const *_state; let _: *const Option<Vec<f64>> = &raw const *_unrounded; } };
const _: () = { fn f<'a>(x: &ascend_ops::op::Input<'a>) { let ascend_ops::op::Input { .. } = x;  } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> ascend_ops::DType { <ascend_ops::op::Input<'a>>::dtype(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> &'a [usize] { <ascend_ops::op::Input<'a>>::shape(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> usize { <ascend_ops::op::Input<'a>>::numel(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> bool { <ascend_ops::op::Input<'a>>::is_transposed(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> &'a [u8] { <ascend_ops::op::Input<'a>>::bytes(a0) } };
const _: () = { fn f<'a, 'this, T: bytemuck::Pod>(a0: &'this ascend_ops::op::Input<'a>) -> &'a [T] { <ascend_ops::op::Input<'a>>::slice::<T>(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>, a1: usize) -> f64 { <ascend_ops::op::Input<'a>>::get(a0, a1) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>) -> Vec<f64> { <ascend_ops::op::Input<'a>>::to_f64(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Input<'a>, a1: usize, a2: usize) -> Vec<f64> { <ascend_ops::op::Input<'a>>::row(a0, a1, a2) } };
const _: () = { fn f(x: ascend_ops::op::Kernel) -> fn(ascend_ops::op::Frame<'_>) -> ascend_ops::Result<()> { x } };
const _: () = { fn f(x: &ascend_ops::op::Kind) { match x {
    ascend_ops::op::Kind::Tensor => {}
    ascend_ops::op::Kind::Tensors => {}
    ascend_ops::op::Kind::Int => {}
    ascend_ops::op::Kind::Float => {}
    ascend_ops::op::Kind::Bool => {}
    ascend_ops::op::Kind::Scalar => {}
    ascend_ops::op::Kind::Str => {}
    ascend_ops::op::Kind::DType => {}
    ascend_ops::op::Kind::Ints => {}
    ascend_ops::op::Kind::Floats => {}
    ascend_ops::op::Kind::Bools => {}
    _ => {}
} } };
const _: () = { fn f<'a>(x: &ascend_ops::op::Mutated<'a>) { let ascend_ops::op::Mutated { .. } = x;  } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Mutated<'a>) -> ascend_ops::DType { <ascend_ops::op::Mutated<'a>>::dtype(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Mutated<'a>) -> &'a [usize] { <ascend_ops::op::Mutated<'a>>::shape(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Mutated<'a>) -> &'a [usize] { <ascend_ops::op::Mutated<'a>>::strides(a0) } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Mutated<'a>) -> &'a mut [u8] { <ascend_ops::op::Mutated<'a>>::into_bytes(a0) } };
const _: () = { fn f(x: &ascend_ops::op::OpError) { let ascend_ops::op::OpError { op: _op, entry_point: _entry_point, kind: _kind, .. } = x; let _: *const &'static str = &raw const *_op; let _: *const Option<(&'static str, ascend_ops::Chip)> = &raw const *_entry_point; let _: *const ascend_ops::op::OpErrorKind = &raw const *_kind; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::OpError) -> ascend_ops::sys::aclnnStatus { <ascend_ops::op::OpError>::status(a0) } };
const _: () = { fn f(x: &ascend_ops::op::OpErrorKind) { match x {
    ascend_ops::op::OpErrorKind::Missing { argument: _argument, .. } => {let _: *const &'static str = &raw const *_argument;}
    ascend_ops::op::OpErrorKind::WrongType { argument: _argument, expected: _expected, actual: _actual, .. } => {let _: *const &'static str = &raw const *_argument; let _: *const String = &raw const *_expected; let _: *const String = &raw const *_actual;}
    ascend_ops::op::OpErrorKind::WrongDType { argument: _argument, expected: _expected, actual: _actual, .. } => {let _: *const &'static str = &raw const *_argument; let _: *const Vec<ascend_ops::DType> = &raw const *_expected; let _: *const ascend_ops::DType = &raw const *_actual;}
    ascend_ops::op::OpErrorKind::WrongShape { argument: _argument, expected: _expected, actual: _actual, .. } => {let _: *const &'static str = &raw const *_argument; let _: *const String = &raw const *_expected; let _: *const ascend_ops::Shape = &raw const *_actual;}
    ascend_ops::op::OpErrorKind::WrongDevice { argument: _argument, expected: _expected, actual: _actual, .. } => {let _: *const &'static str = &raw const *_argument; let _: *const String = &raw const *_expected; let _: *const String = &raw const *_actual;}
    ascend_ops::op::OpErrorKind::Overlap { output: _output, other: _other, .. } => {let _: *const &'static str = &raw const *_output; let _: *const Option<&'static str> = &raw const *_other;}
    ascend_ops::op::OpErrorKind::Rule { message: _message, status: _status, .. } => {let _: *const String = &raw const *_message; let _: *const Option<i32> = &raw const *_status;}
    ascend_ops::op::OpErrorKind::NeedsValues => {}
    ascend_ops::op::OpErrorKind::UnsupportedOption { argument: _argument, default: _default, .. } => {let _: *const &'static str = &raw const *_argument; let _: *const String = &raw const *_default;}
    ascend_ops::op::OpErrorKind::UnsupportedChip { chip: _chip, chips: _chips, .. } => {let _: *const ascend_ops::Chip = &raw const *_chip; let _: *const Vec<ascend_ops::Chip> = &raw const *_chips;}
    ascend_ops::op::OpErrorKind::NeedsCustomPackage { symbol: _symbol, searched: _searched, .. } => {let _: *const String = &raw const *_symbol; let _: *const Vec<String> = &raw const *_searched;}
    ascend_ops::op::OpErrorKind::NoKernel { device: _device, .. } => {let _: *const String = &raw const *_device;}
    ascend_ops::op::OpErrorKind::NeedsUnsafe { reason: _reason, .. } => {let _: *const &'static str = &raw const *_reason;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::op::Operator) { let ascend_ops::op::Operator { id: _id, name: _name, overload: _overload, module: _module, doc: _doc, imported: _imported, reads_values: _reads_values, args: _args, outputs: _outputs, entries: _entries, backward: _backward, derivative: _derivative, samples: _samples, spec: _spec, generated: _generated, .. } = x; let _: *const &'static str = &raw const *_id; let _: *const &'static str = &raw const *_name; let _: *const &'static str = &raw const *_overload; let _: *const &'static str = &raw const *_module; let _: *const &'static str = &raw const *_doc; let _: *const bool = &raw const *_imported; let _: *const bool = &raw const *_reads_values; let _: *const &'static [ascend_ops::op::Param] = &raw const *_args; let _: *const &'static [ascend_ops::op::OutputSpec] = &raw const *_outputs; let _: *const &'static [ascend_ops::op::Entry] = &raw const *_entries; let _: *const Option<ascend_ops::op::Backward> = &raw const *_backward; let _: *const Option<&'static str> = &raw const *_derivative; let _: *const ascend_ops::op::Samples = &raw const *_samples; let _: *const &'static str = &raw const *_spec; let _: *const &'static str = &raw const *_generated; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<ascend_ops::op::Axes> { <ascend_ops::op::Operator>::axes(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<ascend_ops::op::Plan> { <ascend_ops::op::Operator>::infer(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<Vec<Option<ascend_ops::Tensor>>> { <ascend_ops::op::Operator>::call(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>], a3: &[Option<&ascend_ops::Tensor>]) -> ascend_ops::Result<()> { <ascend_ops::op::Operator>::call_into(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>], a3: &[Option<&ascend_ops::Tensor>]) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { <ascend_ops::op::Operator>::prepare(a0, a1, a2, a3) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<Vec<Option<ascend_ops::Tensor>>> { <ascend_ops::op::Operator>::call_unchecked(a0, a1, a2) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>], a3: &[Option<&ascend_ops::Tensor>]) -> ascend_ops::Result<()> { <ascend_ops::op::Operator>::call_into_unchecked(a0, a1, a2, a3) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device, a2: &[ascend_ops::op::Value<'_>], a3: &[Option<&ascend_ops::Tensor>]) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { <ascend_ops::op::Operator>::prepare_unchecked(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<Vec<ascend_ops::op::Golden>> { <ascend_ops::op::Operator>::golden(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::Device) -> ascend_ops::Result<()> { <ascend_ops::op::Operator>::probe(a0, a1) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Operator) -> Vec<ascend_ops::op::Value<'a>> { <ascend_ops::op::Operator>::defaults(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &str) -> Option<usize> { <ascend_ops::op::Operator>::position(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator) -> Vec<ascend_ops::Chip> { <ascend_ops::op::Operator>::chips(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator) -> bool { <ascend_ops::op::Operator>::has_reference(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator) -> bool { <ascend_ops::op::Operator>::has_tuned_kernel(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: ascend_ops::op::Kernel) -> ascend_ops::op::Operator { <ascend_ops::op::Operator>::with_kernel(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>], a2: &[(&str, ascend_ops::op::Value<'_>)], a3: &[(&str, usize)]) -> ascend_ops::Result<Vec<ascend_ops::op::SampleInput>> { <ascend_ops::op::Operator>::sample_inputs(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::op::Entry, a2: ascend_ops::Chip, a3: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<u64> { <ascend_ops::op::Operator>::check_entry(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &ascend_ops::op::Entry, a2: ascend_ops::Chip, a3: &[ascend_ops::op::Value<'_>]) -> ascend_ops::Result<()> { <ascend_ops::op::Operator>::compute_entry(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>], a2: &[(&str, ascend_ops_sharding::Layout)]) -> ascend_ops::Result<Vec<Option<ascend_ops_sharding::Layout>>> { <ascend_ops::op::Operator>::infer_layouts(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Operator, a1: &[ascend_ops::op::Value<'_>], a2: &[(&str, ascend_ops_sharding::Layout)]) -> ascend_ops::Result<ascend_ops::op::SplitPlan> { <ascend_ops::op::Operator>::plan_split(a0, a1, a2) } };
const _: () = { fn f<'a>(x: &ascend_ops::op::Output<'a>) { let ascend_ops::op::Output { .. } = x;  } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Output<'a>) -> ascend_ops::DType { <ascend_ops::op::Output<'a>>::dtype(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Output<'a>) -> &'a [usize] { <ascend_ops::op::Output<'a>>::shape(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops::op::Output<'a>) -> usize { <ascend_ops::op::Output<'a>>::numel(a0) } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Output<'a>) -> &'a mut [u8] { <ascend_ops::op::Output<'a>>::into_bytes(a0) } };
const _: () = { fn f<'a, T: bytemuck::Pod>(a0: ascend_ops::op::Output<'a>) -> &'a mut [T] { <ascend_ops::op::Output<'a>>::into_slice::<T>(a0) } };
const _: () = { fn f<'a, 'this>(a0: &'this mut ascend_ops::op::Output<'a>, a1: usize, a2: f64) { <ascend_ops::op::Output<'a>>::set(a0, a1, a2) } };
const _: () = { fn f<'a, 'this>(a0: &'this mut ascend_ops::op::Output<'a>, a1: usize, a2: &[f64]) { <ascend_ops::op::Output<'a>>::set_row(a0, a1, a2) } };
const _: () = { fn f<'a, 'this>(a0: &'this mut ascend_ops::op::Output<'a>, a1: ascend_ops::DType, a2: usize, a3: f64) { <ascend_ops::op::Output<'a>>::set_as(a0, a1, a2, a3) } };
const _: () = { fn f(x: &ascend_ops::op::OutputSpec) { let ascend_ops::op::OutputSpec { name: _name, declared: _declared, doc: _doc, in_place: _in_place, conditional: _conditional, may_be_absent: _may_be_absent, compare: _compare, cpu_tolerance: _cpu_tolerance, hardware_tolerance: _hardware_tolerance, whole_tensor_floor: _whole_tensor_floor, summed: _summed, per: _per, .. } = x; let _: *const &'static str = &raw const *_name; let _: *const &'static str = &raw const *_declared; let _: *const &'static str = &raw const *_doc; let _: *const Option<usize> = &raw const *_in_place; let _: *const bool = &raw const *_conditional; let _: *const bool = &raw const *_may_be_absent; let _: *const ascend_ops::op::Compare = &raw const *_compare; let _: *const Option<f64> = &raw const *_cpu_tolerance; let _: *const Option<f64> = &raw const *_hardware_tolerance; let _: *const bool = &raw const *_whole_tensor_floor; let _: *const bool = &raw const *_summed; let _: *const Option<&'static str> = &raw const *_per; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::OutputSpec, a1: ascend_ops::Chip, a2: usize) -> bool { <ascend_ops::op::OutputSpec>::is_written(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops::op::OutputState) { match x {
    ascend_ops::op::OutputState::Live => {}
    ascend_ops::op::OutputState::Masked => {}
    ascend_ops::op::OutputState::Absent => {}
    ascend_ops::op::OutputState::InPlace => {}
    _ => {}
} } };
const _: () = { fn f(a0: ascend_ops::op::OutputState) -> bool { <ascend_ops::op::OutputState>::is_written(a0) } };
const _: () = { fn f(x: &ascend_ops::op::Param) { let ascend_ops::op::Param { name: _name, declared: _declared, doc: _doc, kind: _kind, optional: _optional, length: _length, default: _default, keyword_only: _keyword_only, mutated: _mutated, lacked: _lacked, symbolic: _symbolic, per: _per, .. } = x; let _: *const &'static str = &raw const *_name; let _: *const &'static str = &raw const *_declared; let _: *const &'static str = &raw const *_doc; let _: *const ascend_ops::op::Kind = &raw const *_kind; let _: *const bool = &raw const *_optional; let _: *const Option<usize> = &raw const *_length; let _: *const Option<ascend_ops::op::Value<'static>> = &raw const *_default; let _: *const bool = &raw const *_keyword_only; let _: *const bool = &raw const *_mutated; let _: *const bool = &raw const *_lacked; let _: *const bool = &raw const *_symbolic; let _: *const Option<&'static str> = &raw const *_per; } };
const _: () = { fn f(x: &ascend_ops::op::Plan) { let ascend_ops::op::Plan { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Plan) -> &'this [ascend_ops::op::PlannedOutput] { <ascend_ops::op::Plan>::outputs(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Plan) -> bool { <ascend_ops::op::Plan>::is_idle(a0) } };
const _: () = { fn f(x: &ascend_ops::op::PlannedOutput) { let ascend_ops::op::PlannedOutput { dtype: _dtype, shape: _shape, state: _state, .. } = x; let _: *const ascend_ops::DType = &raw const *_dtype; let _: *const ascend_ops::Shape = &raw const *_shape; let _: *const ascend_ops::op::OutputState = &raw const *_state; } };
const _: () = { fn f(x: &ascend_ops::op::Refused) { let ascend_ops::op::Refused { set: _set, give: _give, says: _says, .. } = x; let _: *const ascend_ops::op::Settings = &raw const *_set; let _: *const &'static [usize] = &raw const *_give; let _: *const &'static str = &raw const *_says; } };
const _: () = { fn f(x: &ascend_ops::op::Registry) { let ascend_ops::op::Registry { .. } = x;  } };
const _: () = { fn f() -> ascend_ops::op::Registry { <ascend_ops::op::Registry>::builtin() } };
const _: () = { fn f(a0: ascend_ops::op::Registry, a1: &[&'static ascend_ops::op::Operator]) -> ascend_ops::op::Registry { <ascend_ops::op::Registry>::with(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Registry) -> &'this [&'static ascend_ops::op::Operator] { <ascend_ops::op::Registry>::operators(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Registry, a1: &str) -> Option<&'static ascend_ops::op::Operator> { <ascend_ops::op::Registry>::get(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Registry, a1: &str) -> Vec<&'static ascend_ops::op::Operator> { <ascend_ops::op::Registry>::overloads(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::Registry, a1: &ascend_ops::op::Operator) -> Option<&'static ascend_ops::op::Operator> { <ascend_ops::op::Registry>::forward_of(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::op::SampleInput) { let ascend_ops::op::SampleInput { position: _position, dtype: _dtype, shape: _shape, fill: _fill, .. } = x; let _: *const usize = &raw const *_position; let _: *const ascend_ops::DType = &raw const *_dtype; let _: *const ascend_ops::Shape = &raw const *_shape; let _: *const Option<ascend_ops::op::Fill> = &raw const *_fill; } };
const _: () = { fn f(x: &ascend_ops::op::Samples) { let ascend_ops::op::Samples { sizes: _sizes, vary: _vary, choices: _choices, refused: _refused, .. } = x; let _: *const &'static [ascend_ops::op::Settings] = &raw const *_sizes; let _: *const &'static [(usize, &'static [ascend_ops::op::Value<'static>])] = &raw const *_vary; let _: *const &'static [(&'static str, usize)] = &raw const *_choices; let _: *const &'static [ascend_ops::op::Refused] = &raw const *_refused; } };
const _: () = { fn f(x: ascend_ops::op::Settings) -> &'static [(&'static str, ascend_ops::op::Value<'static>)] { x } };
const _: () = { fn f(x: &ascend_ops::op::Source) { match x {
    ascend_ops::op::Source::Arg(_0) => {let _: *const usize = &raw const *_0;}
    ascend_ops::op::Source::Output(_0) => {let _: *const usize = &raw const *_0;}
    ascend_ops::op::Source::Gradient(_0) => {let _: *const usize = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::op::SplitPlan) { let ascend_ops::op::SplitPlan { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::SplitPlan) -> &'this [Option<ascend_ops::op::Spread>] { <ascend_ops::op::SplitPlan>::args(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::SplitPlan) -> &'this [Option<ascend_ops::op::Spread>] { <ascend_ops::op::SplitPlan>::outputs(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::op::SplitPlan, a1: u64) -> ascend_ops::Result<Vec<(usize, ascend_ops::op::Adjustment)>> { <ascend_ops::op::SplitPlan>::adjustments(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::op::Spread) { let ascend_ops::op::Spread { shape: _shape, layout: _layout, .. } = x; let _: *const Vec<u64> = &raw const *_shape; let _: *const ascend_ops_sharding::Layout = &raw const *_layout; } };
const _: () = { fn f<'a>(x: &ascend_ops::op::Value<'a>) { match x {
    ascend_ops::op::Value::None => {}
    ascend_ops::op::Value::Tensor(_0) => {let _: *const &'a ascend_ops::Tensor = &raw const *_0;}
    ascend_ops::op::Value::Tensors(_0) => {let _: *const &'a [ascend_ops::Tensor] = &raw const *_0;}
    ascend_ops::op::Value::Int(_0) => {let _: *const i64 = &raw const *_0;}
    ascend_ops::op::Value::Float(_0) => {let _: *const f64 = &raw const *_0;}
    ascend_ops::op::Value::Bool(_0) => {let _: *const bool = &raw const *_0;}
    ascend_ops::op::Value::Str(_0) => {let _: *const &'a str = &raw const *_0;}
    ascend_ops::op::Value::DType(_0) => {let _: *const ascend_ops::DType = &raw const *_0;}
    ascend_ops::op::Value::Ints(_0) => {let _: *const &'a [i64] = &raw const *_0;}
    ascend_ops::op::Value::Floats(_0) => {let _: *const &'a [f64] = &raw const *_0;}
    ascend_ops::op::Value::Bools(_0) => {let _: *const &'a [bool] = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Value<'a>) -> Option<&'a ascend_ops::Tensor> { <ascend_ops::op::Value<'a>>::tensor(a0) } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Value<'a>) -> &'a [ascend_ops::Tensor] { <ascend_ops::op::Value<'a>>::tensors(a0) } };
const _: () = { fn f() { let _: &'static &[&ascend_ops::op::Operator] = &ascend_ops::ops::ALL; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::add_rms_norm::Call<'a>) { let ascend_ops::ops::add_rms_norm::Call { x1: _x1, x2: _x2, gamma: _gamma, epsilon: _epsilon, y: _y, rstd: _rstd, x: _x, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x1; let _: *const ascend_ops::op::Input<'a> = &raw const *_x2; let _: *const ascend_ops::op::Input<'a> = &raw const *_gamma; let _: *const f64 = &raw const *_epsilon; let _: *const ascend_ops::op::Output<'a> = &raw const *_y; let _: *const ascend_ops::op::Output<'a> = &raw const *_rstd; let _: *const ascend_ops::op::Output<'a> = &raw const *_x; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm::Call<'a>> { <ascend_ops::ops::add_rms_norm::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::add_rms_norm::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::add_rms_norm::Options<'a>) { let ascend_ops::ops::add_rms_norm::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::add_rms_norm::Options<'a> { <ascend_ops::ops::add_rms_norm::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm::Options<'a>, a1: f64) -> ascend_ops::ops::add_rms_norm::Options<'a> { <ascend_ops::ops::add_rms_norm::Options<'a>>::epsilon(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::add_rms_norm::Outputs) { let ascend_ops::ops::add_rms_norm::Outputs { y: _y, rstd: _rstd, x: _x, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y; let _: *const ascend_ops::Tensor = &raw const *_rstd; let _: *const ascend_ops::Tensor = &raw const *_x; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor) -> ascend_ops::ops::add_rms_norm::Outputs { <ascend_ops::ops::add_rms_norm::Outputs>::new(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::add_rms_norm::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm::Outputs> { <ascend_ops::ops::add_rms_norm::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm::Outputs> { ascend_ops::ops::add_rms_norm::call(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm::Options<'_>, a5: &mut ascend_ops::ops::add_rms_norm::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::add_rms_norm::call_into(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::add_rms_norm::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm::Outputs> { ascend_ops::ops::add_rms_norm::infer(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm::Options<'_>, a5: &mut ascend_ops::ops::add_rms_norm::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::add_rms_norm::prepare(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::add_rms_norm_dynamic_quant::Call<'a>) { let ascend_ops::ops::add_rms_norm_dynamic_quant::Call { x1: _x1, x2: _x2, gamma: _gamma, smooth_scale1: _smooth_scale1, smooth_scale2: _smooth_scale2, beta: _beta, epsilon: _epsilon, output_mask: _output_mask, y_dtype: _y_dtype, y1: _y1, y2: _y2, x_out: _x_out, scale1: _scale1, scale2: _scale2, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x1; let _: *const ascend_ops::op::Input<'a> = &raw const *_x2; let _: *const ascend_ops::op::Input<'a> = &raw const *_gamma; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_smooth_scale1; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_smooth_scale2; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_beta; let _: *const f64 = &raw const *_epsilon; let _: *const Option<&'a [bool]> = &raw const *_output_mask; let _: *const Option<ascend_ops::DType> = &raw const *_y_dtype; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_y1; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_y2; let _: *const ascend_ops::op::Output<'a> = &raw const *_x_out; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_scale1; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_scale2; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm_dynamic_quant::Call<'a>> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::add_rms_norm_dynamic_quant::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>) { let ascend_ops::ops::add_rms_norm_dynamic_quant::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::smooth_scale1(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::smooth_scale2(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::beta(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: f64) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::epsilon(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: &'a [bool]) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::output_mask(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>, a1: impl Into<Option<ascend_ops::DType>>) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>>::y_dtype(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs) { let ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs { y1: _y1, y2: _y2, x_out: _x_out, scale1: _scale1, scale2: _scale2, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y1; let _: *const ascend_ops::Tensor = &raw const *_y2; let _: *const ascend_ops::Tensor = &raw const *_x_out; let _: *const ascend_ops::Tensor = &raw const *_scale1; let _: *const ascend_ops::Tensor = &raw const *_scale2; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor, a4: ascend_ops::Tensor) -> ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs { <ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs>::new(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs> { <ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs> { ascend_ops::ops::add_rms_norm_dynamic_quant::call(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'_>, a5: &mut ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::add_rms_norm_dynamic_quant::call_into(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs> { ascend_ops::ops::add_rms_norm_dynamic_quant::infer(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'_>, a5: &mut ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::add_rms_norm_dynamic_quant::prepare(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::dynamic_quant::Call<'a>) { let ascend_ops::ops::dynamic_quant::Call { input: _input, smooth_scales: _smooth_scales, group_index: _group_index, dst_type: _dst_type, y: _y, scale: _scale, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_input; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_smooth_scales; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_group_index; let _: *const Option<ascend_ops::DType> = &raw const *_dst_type; let _: *const ascend_ops::op::Output<'a> = &raw const *_y; let _: *const ascend_ops::op::Output<'a> = &raw const *_scale; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::dynamic_quant::Call<'a>> { <ascend_ops::ops::dynamic_quant::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::dynamic_quant::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::dynamic_quant::Options<'a>) { let ascend_ops::ops::dynamic_quant::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::dynamic_quant::Options<'a> { <ascend_ops::ops::dynamic_quant::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::dynamic_quant::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::dynamic_quant::Options<'a> { <ascend_ops::ops::dynamic_quant::Options<'a>>::smooth_scales(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::dynamic_quant::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::dynamic_quant::Options<'a> { <ascend_ops::ops::dynamic_quant::Options<'a>>::group_index(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::dynamic_quant::Options<'a>, a1: impl Into<Option<ascend_ops::DType>>) -> ascend_ops::ops::dynamic_quant::Options<'a> { <ascend_ops::ops::dynamic_quant::Options<'a>>::dst_type(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::dynamic_quant::Outputs) { let ascend_ops::ops::dynamic_quant::Outputs { y: _y, scale: _scale, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y; let _: *const ascend_ops::Tensor = &raw const *_scale; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor) -> ascend_ops::ops::dynamic_quant::Outputs { <ascend_ops::ops::dynamic_quant::Outputs>::new(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::dynamic_quant::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::dynamic_quant::Outputs> { <ascend_ops::ops::dynamic_quant::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::dynamic_quant::Outputs> { ascend_ops::ops::dynamic_quant::call(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>, a3: &mut ascend_ops::ops::dynamic_quant::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::dynamic_quant::call_into(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>, a3: &mut ascend_ops::ops::dynamic_quant::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::dynamic_quant::call_into_unchecked(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::dynamic_quant::Outputs> { ascend_ops::ops::dynamic_quant::call_unchecked(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::ops::dynamic_quant::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::dynamic_quant::Outputs> { ascend_ops::ops::dynamic_quant::infer(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>, a3: &mut ascend_ops::ops::dynamic_quant::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::dynamic_quant::prepare(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::dynamic_quant::Options<'_>, a3: &mut ascend_ops::ops::dynamic_quant::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::dynamic_quant::prepare_unchecked(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_post::Call<'a>) { let ascend_ops::ops::mhc_post::Call { x: _x, h_res: _h_res, h_out: _h_out, h_post: _h_post, y: _y, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_h_res; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_out; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_post; let _: *const ascend_ops::op::Output<'a> = &raw const *_y; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_post::Call<'a>> { <ascend_ops::ops::mhc_post::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_post::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_post::Options<'a>) { let ascend_ops::ops::mhc_post::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_post::Options<'a> { <ascend_ops::ops::mhc_post::Options<'a>>::new() } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_post::Outputs) { let ascend_ops::ops::mhc_post::Outputs { y: _y, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::mhc_post::Outputs { <ascend_ops::ops::mhc_post::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_post::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_post::Outputs> { <ascend_ops::ops::mhc_post::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: Option<&ascend_ops::Tensor>, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_post::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_post::Outputs> { ascend_ops::ops::mhc_post::call(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: Option<&ascend_ops::Tensor>, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_post::Options<'_>, a6: &mut ascend_ops::ops::mhc_post::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_post::call_into(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: Option<&ascend_ops::Tensor>, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_post::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_post::Outputs> { ascend_ops::ops::mhc_post::infer(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: Option<&ascend_ops::Tensor>, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_post::Options<'_>, a6: &mut ascend_ops::ops::mhc_post::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_post::prepare(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_post_backward::Call<'a>) { let ascend_ops::ops::mhc_post_backward::Call { grad_y: _grad_y, x: _x, h_res: _h_res, h_out: _h_out, h_post: _h_post, grad_x: _grad_x, grad_h_res: _grad_h_res, grad_h_out: _grad_h_out, grad_h_post: _grad_h_post, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_y; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_h_res; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_out; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_post; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_x; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_h_res; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_h_out; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_h_post; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_post_backward::Call<'a>> { <ascend_ops::ops::mhc_post_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_post_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_post_backward::Options<'a>) { let ascend_ops::ops::mhc_post_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_post_backward::Options<'a> { <ascend_ops::ops::mhc_post_backward::Options<'a>>::new() } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_post_backward::Outputs) { let ascend_ops::ops::mhc_post_backward::Outputs { grad_x: _grad_x, grad_h_res: _grad_h_res, grad_h_out: _grad_h_out, grad_h_post: _grad_h_post, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_grad_x; let _: *const ascend_ops::Tensor = &raw const *_grad_h_res; let _: *const ascend_ops::Tensor = &raw const *_grad_h_out; let _: *const ascend_ops::Tensor = &raw const *_grad_h_post; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor) -> ascend_ops::ops::mhc_post_backward::Outputs { <ascend_ops::ops::mhc_post_backward::Outputs>::new(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_post_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_post_backward::Outputs> { <ascend_ops::ops::mhc_post_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: Option<&ascend_ops::Tensor>, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::ops::mhc_post_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_post_backward::Outputs> { ascend_ops::ops::mhc_post_backward::call(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: Option<&ascend_ops::Tensor>, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::ops::mhc_post_backward::Options<'_>, a7: &mut ascend_ops::ops::mhc_post_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_post_backward::call_into(a0, a1, a2, a3, a4, a5, a6, a7) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: Option<&ascend_ops::Tensor>, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_post_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_post_backward::Outputs> { ascend_ops::ops::mhc_post_backward::infer(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: Option<&ascend_ops::Tensor>, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::ops::mhc_post_backward::Options<'_>, a7: &mut ascend_ops::ops::mhc_post_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_post_backward::prepare(a0, a1, a2, a3, a4, a5, a6, a7) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Call<'a>) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn::Call { x: _x, phi: _phi, alpha: _alpha, bias: _bias, hc_mult: _hc_mult, num_iters: _num_iters, hc_eps: _hc_eps, norm_eps: _norm_eps, out_flag: _out_flag, clamp_min: _clamp_min, clamp_max: _clamp_max, h_in: _h_in, h_post: _h_post, h_res: _h_res, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, h_res_logits: _h_res_logits, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const ascend_ops::op::Input<'a> = &raw const *_phi; let _: *const ascend_ops::op::Input<'a> = &raw const *_alpha; let _: *const ascend_ops::op::Input<'a> = &raw const *_bias; let _: *const i64 = &raw const *_hc_mult; let _: *const i64 = &raw const *_num_iters; let _: *const f64 = &raw const *_hc_eps; let _: *const f64 = &raw const *_norm_eps; let _: *const bool = &raw const *_out_flag; let _: *const f64 = &raw const *_clamp_min; let _: *const f64 = &raw const *_clamp_max; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_in; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_post; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_res; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_h_pre; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_hc_before_norm; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_inv_rms; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_sum_out; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_norm_out; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_h_res_logits; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn::Call<'a>> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_pre_clamp_sinkhorn::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::hc_mult(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::num_iters(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::hc_eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::norm_eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: bool) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::out_flag(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::clamp_min(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>>::clamp_max(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs { h_in: _h_in, h_post: _h_post, h_res: _h_res, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, h_res_logits: _h_res_logits, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_h_in; let _: *const ascend_ops::Tensor = &raw const *_h_post; let _: *const ascend_ops::Tensor = &raw const *_h_res; let _: *const ascend_ops::Tensor = &raw const *_h_pre; let _: *const ascend_ops::Tensor = &raw const *_hc_before_norm; let _: *const ascend_ops::Tensor = &raw const *_inv_rms; let _: *const ascend_ops::Tensor = &raw const *_sum_out; let _: *const ascend_ops::Tensor = &raw const *_norm_out; let _: *const ascend_ops::Tensor = &raw const *_h_res_logits; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor, a4: ascend_ops::Tensor, a5: ascend_ops::Tensor, a6: ascend_ops::Tensor, a7: ascend_ops::Tensor, a8: ascend_ops::Tensor) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs>::new(a0, a1, a2, a3, a4, a5, a6, a7, a8) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs> { ascend_ops::ops::mhc_pre_clamp_sinkhorn::call(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'_>, a6: &mut ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_pre_clamp_sinkhorn::call_into(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs> { ascend_ops::ops::mhc_pre_clamp_sinkhorn::infer(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'_>, a6: &mut ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_pre_clamp_sinkhorn::prepare(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Call<'a>) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Call { grad_h_in: _grad_h_in, grad_h_post: _grad_h_post, grad_h_res: _grad_h_res, x: _x, phi: _phi, alpha: _alpha, bias: _bias, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, h_res_logits: _h_res_logits, hc_eps: _hc_eps, clamp_min: _clamp_min, clamp_max: _clamp_max, grad_x: _grad_x, grad_phi: _grad_phi, grad_alpha: _grad_alpha, grad_bias: _grad_bias, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_in; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_post; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_res; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const ascend_ops::op::Input<'a> = &raw const *_phi; let _: *const ascend_ops::op::Input<'a> = &raw const *_alpha; let _: *const ascend_ops::op::Input<'a> = &raw const *_bias; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_pre; let _: *const ascend_ops::op::Input<'a> = &raw const *_hc_before_norm; let _: *const ascend_ops::op::Input<'a> = &raw const *_inv_rms; let _: *const ascend_ops::op::Input<'a> = &raw const *_sum_out; let _: *const ascend_ops::op::Input<'a> = &raw const *_norm_out; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_res_logits; let _: *const f64 = &raw const *_hc_eps; let _: *const f64 = &raw const *_clamp_min; let _: *const f64 = &raw const *_clamp_max; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_x; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_phi; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_alpha; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_bias; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Call<'a>> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>>::hc_eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>>::clamp_min(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>>::clamp_max(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs) { let ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs { grad_x: _grad_x, grad_phi: _grad_phi, grad_alpha: _grad_alpha, grad_bias: _grad_bias, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_grad_x; let _: *const ascend_ops::Tensor = &raw const *_grad_phi; let _: *const ascend_ops::Tensor = &raw const *_grad_alpha; let _: *const ascend_ops::Tensor = &raw const *_grad_bias; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor) -> ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs>::new(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs> { <ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::Tensor, a14: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::call(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::Tensor, a14: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'_>, a15: &mut ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::call_into(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::infer(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::Tensor, a14: &ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'_>, a15: &mut ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::prepare(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_sinkhorn::Call<'a>) { let ascend_ops::ops::mhc_pre_sinkhorn::Call { x: _x, phi: _phi, alpha: _alpha, bias: _bias, hc_mult: _hc_mult, num_iters: _num_iters, hc_eps: _hc_eps, norm_eps: _norm_eps, out_flag: _out_flag, h_in: _h_in, h_post: _h_post, h_res: _h_res, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const ascend_ops::op::Input<'a> = &raw const *_phi; let _: *const ascend_ops::op::Input<'a> = &raw const *_alpha; let _: *const ascend_ops::op::Input<'a> = &raw const *_bias; let _: *const i64 = &raw const *_hc_mult; let _: *const i64 = &raw const *_num_iters; let _: *const f64 = &raw const *_hc_eps; let _: *const f64 = &raw const *_norm_eps; let _: *const bool = &raw const *_out_flag; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_in; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_post; let _: *const ascend_ops::op::Output<'a> = &raw const *_h_res; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_h_pre; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_hc_before_norm; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_inv_rms; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_sum_out; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_norm_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn::Call<'a>> { <ascend_ops::ops::mhc_pre_sinkhorn::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_pre_sinkhorn::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>) { let ascend_ops::ops::mhc_pre_sinkhorn::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::hc_mult(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::num_iters(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::hc_eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::norm_eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>, a1: bool) -> ascend_ops::ops::mhc_pre_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>>::out_flag(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_pre_sinkhorn::Outputs) { let ascend_ops::ops::mhc_pre_sinkhorn::Outputs { h_in: _h_in, h_post: _h_post, h_res: _h_res, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_h_in; let _: *const ascend_ops::Tensor = &raw const *_h_post; let _: *const ascend_ops::Tensor = &raw const *_h_res; let _: *const ascend_ops::Tensor = &raw const *_h_pre; let _: *const ascend_ops::Tensor = &raw const *_hc_before_norm; let _: *const ascend_ops::Tensor = &raw const *_inv_rms; let _: *const ascend_ops::Tensor = &raw const *_sum_out; let _: *const ascend_ops::Tensor = &raw const *_norm_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor, a4: ascend_ops::Tensor, a5: ascend_ops::Tensor, a6: ascend_ops::Tensor, a7: ascend_ops::Tensor) -> ascend_ops::ops::mhc_pre_sinkhorn::Outputs { <ascend_ops::ops::mhc_pre_sinkhorn::Outputs>::new(a0, a1, a2, a3, a4, a5, a6, a7) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_pre_sinkhorn::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn::Outputs> { <ascend_ops::ops::mhc_pre_sinkhorn::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn::Outputs> { ascend_ops::ops::mhc_pre_sinkhorn::call(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_sinkhorn::Options<'_>, a6: &mut ascend_ops::ops::mhc_pre_sinkhorn::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_pre_sinkhorn::call_into(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_pre_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn::Outputs> { ascend_ops::ops::mhc_pre_sinkhorn::infer(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::mhc_pre_sinkhorn::Options<'_>, a6: &mut ascend_ops::ops::mhc_pre_sinkhorn::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_pre_sinkhorn::prepare(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Call<'a>) { let ascend_ops::ops::mhc_pre_sinkhorn_backward::Call { grad_h_in: _grad_h_in, grad_h_post: _grad_h_post, grad_h_res: _grad_h_res, x: _x, phi: _phi, alpha: _alpha, bias: _bias, h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out, hc_eps: _hc_eps, grad_x: _grad_x, grad_phi: _grad_phi, grad_alpha: _grad_alpha, grad_bias: _grad_bias, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_in; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_post; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_h_res; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const ascend_ops::op::Input<'a> = &raw const *_phi; let _: *const ascend_ops::op::Input<'a> = &raw const *_alpha; let _: *const ascend_ops::op::Input<'a> = &raw const *_bias; let _: *const ascend_ops::op::Input<'a> = &raw const *_h_pre; let _: *const ascend_ops::op::Input<'a> = &raw const *_hc_before_norm; let _: *const ascend_ops::op::Input<'a> = &raw const *_inv_rms; let _: *const ascend_ops::op::Input<'a> = &raw const *_sum_out; let _: *const ascend_ops::op::Input<'a> = &raw const *_norm_out; let _: *const f64 = &raw const *_hc_eps; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_x; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_phi; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_alpha; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_bias; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn_backward::Call<'a>> { <ascend_ops::ops::mhc_pre_sinkhorn_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_pre_sinkhorn_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a>) { let ascend_ops::ops::mhc_pre_sinkhorn_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a>>::hc_eps(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs) { let ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs { grad_x: _grad_x, grad_phi: _grad_phi, grad_alpha: _grad_alpha, grad_bias: _grad_bias, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_grad_x; let _: *const ascend_ops::Tensor = &raw const *_grad_phi; let _: *const ascend_ops::Tensor = &raw const *_grad_alpha; let _: *const ascend_ops::Tensor = &raw const *_grad_bias; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor, a2: ascend_ops::Tensor, a3: ascend_ops::Tensor) -> ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs { <ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs>::new(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs> { <ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_pre_sinkhorn_backward::call(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'_>, a14: &mut ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_pre_sinkhorn_backward::call_into(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_pre_sinkhorn_backward::infer(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::Tensor, a6: &ascend_ops::Tensor, a7: &ascend_ops::Tensor, a8: &ascend_ops::Tensor, a9: &ascend_ops::Tensor, a10: &ascend_ops::Tensor, a11: &ascend_ops::Tensor, a12: &ascend_ops::Tensor, a13: &ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'_>, a14: &mut ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_pre_sinkhorn_backward::prepare(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_sinkhorn::Call<'a>) { let ascend_ops::ops::mhc_sinkhorn::Call { x: _x, eps: _eps, num_iters: _num_iters, out_flag: _out_flag, y: _y, norm_out: _norm_out, sum_out: _sum_out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x; let _: *const f64 = &raw const *_eps; let _: *const i64 = &raw const *_num_iters; let _: *const i64 = &raw const *_out_flag; let _: *const ascend_ops::op::Output<'a> = &raw const *_y; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_norm_out; let _: *const Option<ascend_ops::op::Output<'a>> = &raw const *_sum_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn::Call<'a>> { <ascend_ops::ops::mhc_sinkhorn::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_sinkhorn::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_sinkhorn::Options<'a>) { let ascend_ops::ops::mhc_sinkhorn::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_sinkhorn::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_sinkhorn::Options<'a>, a1: f64) -> ascend_ops::ops::mhc_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_sinkhorn::Options<'a>>::eps(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_sinkhorn::Options<'a>>::num_iters(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::mhc_sinkhorn::Options<'a>, a1: i64) -> ascend_ops::ops::mhc_sinkhorn::Options<'a> { <ascend_ops::ops::mhc_sinkhorn::Options<'a>>::out_flag(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_sinkhorn::Outputs) { let ascend_ops::ops::mhc_sinkhorn::Outputs { y: _y, norm_out: _norm_out, sum_out: _sum_out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y; let _: *const Option<ascend_ops::Tensor> = &raw const *_norm_out; let _: *const Option<ascend_ops::Tensor> = &raw const *_sum_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: Option<ascend_ops::Tensor>, a2: Option<ascend_ops::Tensor>) -> ascend_ops::ops::mhc_sinkhorn::Outputs { <ascend_ops::ops::mhc_sinkhorn::Outputs>::new(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_sinkhorn::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn::Outputs> { <ascend_ops::ops::mhc_sinkhorn::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::mhc_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn::Outputs> { ascend_ops::ops::mhc_sinkhorn::call(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::mhc_sinkhorn::Options<'_>, a3: &mut ascend_ops::ops::mhc_sinkhorn::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_sinkhorn::call_into(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::ops::mhc_sinkhorn::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn::Outputs> { ascend_ops::ops::mhc_sinkhorn::infer(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::mhc_sinkhorn::Options<'_>, a3: &mut ascend_ops::ops::mhc_sinkhorn::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_sinkhorn::prepare(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_sinkhorn_backward::Call<'a>) { let ascend_ops::ops::mhc_sinkhorn_backward::Call { grad_y: _grad_y, norm: _norm, sum: _sum, grad_x: _grad_x, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_y; let _: *const ascend_ops::op::Input<'a> = &raw const *_norm; let _: *const ascend_ops::op::Input<'a> = &raw const *_sum; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_x; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn_backward::Call<'a>> { <ascend_ops::ops::mhc_sinkhorn_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::mhc_sinkhorn_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::mhc_sinkhorn_backward::Options<'a>) { let ascend_ops::ops::mhc_sinkhorn_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::mhc_sinkhorn_backward::Options<'a> { <ascend_ops::ops::mhc_sinkhorn_backward::Options<'a>>::new() } };
const _: () = { fn f(x: &ascend_ops::ops::mhc_sinkhorn_backward::Outputs) { let ascend_ops::ops::mhc_sinkhorn_backward::Outputs { grad_x: _grad_x, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_grad_x; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::mhc_sinkhorn_backward::Outputs { <ascend_ops::ops::mhc_sinkhorn_backward::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::mhc_sinkhorn_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn_backward::Outputs> { <ascend_ops::ops::mhc_sinkhorn_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_sinkhorn_backward::call(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_sinkhorn_backward::Options<'_>, a5: &mut ascend_ops::ops::mhc_sinkhorn_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::mhc_sinkhorn_backward::call_into(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::mhc_sinkhorn_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::mhc_sinkhorn_backward::Outputs> { ascend_ops::ops::mhc_sinkhorn_backward::infer(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::mhc_sinkhorn_backward::Options<'_>, a5: &mut ascend_ops::ops::mhc_sinkhorn_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::mhc_sinkhorn_backward::prepare(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::quant_matmul::Call<'a>) { let ascend_ops::ops::quant_matmul::Call { x1: _x1, x2: _x2, scale: _scale, pertoken_scale: _pertoken_scale, bias: _bias, output_dtype: _output_dtype, out: _out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_x1; let _: *const ascend_ops::op::Input<'a> = &raw const *_x2; let _: *const ascend_ops::op::Input<'a> = &raw const *_scale; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_pertoken_scale; let _: *const Option<ascend_ops::op::Input<'a>> = &raw const *_bias; let _: *const Option<ascend_ops::DType> = &raw const *_output_dtype; let _: *const ascend_ops::op::Output<'a> = &raw const *_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::quant_matmul::Call<'a>> { <ascend_ops::ops::quant_matmul::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::quant_matmul::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::quant_matmul::Options<'a>) { let ascend_ops::ops::quant_matmul::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::quant_matmul::Options<'a> { <ascend_ops::ops::quant_matmul::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::quant_matmul::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::quant_matmul::Options<'a> { <ascend_ops::ops::quant_matmul::Options<'a>>::pertoken_scale(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::quant_matmul::Options<'a>, a1: impl Into<Option<&'a ascend_ops::Tensor>>) -> ascend_ops::ops::quant_matmul::Options<'a> { <ascend_ops::ops::quant_matmul::Options<'a>>::bias(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::quant_matmul::Options<'a>, a1: impl Into<Option<ascend_ops::DType>>) -> ascend_ops::ops::quant_matmul::Options<'a> { <ascend_ops::ops::quant_matmul::Options<'a>>::output_dtype(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::quant_matmul::Outputs) { let ascend_ops::ops::quant_matmul::Outputs { out: _out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::quant_matmul::Outputs { <ascend_ops::ops::quant_matmul::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::quant_matmul::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::quant_matmul::Outputs> { <ascend_ops::ops::quant_matmul::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::quant_matmul::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::quant_matmul::Outputs> { ascend_ops::ops::quant_matmul::call(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::quant_matmul::Options<'_>, a5: &mut ascend_ops::ops::quant_matmul::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::quant_matmul::call_into(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::quant_matmul::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::quant_matmul::Outputs> { ascend_ops::ops::quant_matmul::infer(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::quant_matmul::Options<'_>, a5: &mut ascend_ops::ops::quant_matmul::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::quant_matmul::prepare(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave::Call<'a>) { let ascend_ops::ops::repeat_interleave::Call { self_: _self_, repeats: _repeats, dim: _dim, output_size: _output_size, out: _out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const ascend_ops::op::Input<'a> = &raw const *_repeats; let _: *const Option<i64> = &raw const *_dim; let _: *const Option<i64> = &raw const *_output_size; let _: *const ascend_ops::op::Output<'a> = &raw const *_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave::Call<'a>> { <ascend_ops::ops::repeat_interleave::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::repeat_interleave::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave::Options<'a>) { let ascend_ops::ops::repeat_interleave::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::repeat_interleave::Options<'a> { <ascend_ops::ops::repeat_interleave::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::repeat_interleave::Options<'a>, a1: impl Into<Option<i64>>) -> ascend_ops::ops::repeat_interleave::Options<'a> { <ascend_ops::ops::repeat_interleave::Options<'a>>::dim(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::repeat_interleave::Options<'a>, a1: impl Into<Option<i64>>) -> ascend_ops::ops::repeat_interleave::Options<'a> { <ascend_ops::ops::repeat_interleave::Options<'a>>::output_size(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::repeat_interleave::Outputs) { let ascend_ops::ops::repeat_interleave::Outputs { out: _out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::repeat_interleave::Outputs { <ascend_ops::ops::repeat_interleave::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::repeat_interleave::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave::Outputs> { <ascend_ops::ops::repeat_interleave::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave::Outputs> { ascend_ops::ops::repeat_interleave::call(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::repeat_interleave::call_into(a0, a1, a2, a3, a4) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::repeat_interleave::call_into_unchecked(a0, a1, a2, a3, a4) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave::Outputs> { ascend_ops::ops::repeat_interleave::call_unchecked(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave::Outputs> { ascend_ops::ops::repeat_interleave::infer(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::repeat_interleave::prepare(a0, a1, a2, a3, a4) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::repeat_interleave::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::repeat_interleave::prepare_unchecked(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave_indices::Call<'a>) { let ascend_ops::ops::repeat_interleave_indices::Call { repeats: _repeats, output_size: _output_size, out: _out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_repeats; let _: *const Option<i64> = &raw const *_output_size; let _: *const ascend_ops::op::Output<'a> = &raw const *_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_indices::Call<'a>> { <ascend_ops::ops::repeat_interleave_indices::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::repeat_interleave_indices::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave_indices::Options<'a>) { let ascend_ops::ops::repeat_interleave_indices::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::repeat_interleave_indices::Options<'a> { <ascend_ops::ops::repeat_interleave_indices::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::repeat_interleave_indices::Options<'a>, a1: impl Into<Option<i64>>) -> ascend_ops::ops::repeat_interleave_indices::Options<'a> { <ascend_ops::ops::repeat_interleave_indices::Options<'a>>::output_size(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::repeat_interleave_indices::Outputs) { let ascend_ops::ops::repeat_interleave_indices::Outputs { out: _out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::repeat_interleave_indices::Outputs { <ascend_ops::ops::repeat_interleave_indices::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::repeat_interleave_indices::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_indices::Outputs> { <ascend_ops::ops::repeat_interleave_indices::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_indices::Outputs> { ascend_ops::ops::repeat_interleave_indices::call(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>, a3: &mut ascend_ops::ops::repeat_interleave_indices::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::repeat_interleave_indices::call_into(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>, a3: &mut ascend_ops::ops::repeat_interleave_indices::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::repeat_interleave_indices::call_into_unchecked(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_indices::Outputs> { ascend_ops::ops::repeat_interleave_indices::call_unchecked(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::ops::repeat_interleave_indices::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_indices::Outputs> { ascend_ops::ops::repeat_interleave_indices::infer(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>, a3: &mut ascend_ops::ops::repeat_interleave_indices::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::repeat_interleave_indices::prepare(a0, a1, a2, a3) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::repeat_interleave_indices::Options<'_>, a3: &mut ascend_ops::ops::repeat_interleave_indices::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::repeat_interleave_indices::prepare_unchecked(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave_int::Call<'a>) { let ascend_ops::ops::repeat_interleave_int::Call { self_: _self_, repeats: _repeats, dim: _dim, output_size: _output_size, out: _out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const i64 = &raw const *_repeats; let _: *const Option<i64> = &raw const *_dim; let _: *const Option<i64> = &raw const *_output_size; let _: *const ascend_ops::op::Output<'a> = &raw const *_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_int::Call<'a>> { <ascend_ops::ops::repeat_interleave_int::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::repeat_interleave_int::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::repeat_interleave_int::Options<'a>) { let ascend_ops::ops::repeat_interleave_int::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::repeat_interleave_int::Options<'a> { <ascend_ops::ops::repeat_interleave_int::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::repeat_interleave_int::Options<'a>, a1: impl Into<Option<i64>>) -> ascend_ops::ops::repeat_interleave_int::Options<'a> { <ascend_ops::ops::repeat_interleave_int::Options<'a>>::dim(a0, a1) } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::repeat_interleave_int::Options<'a>, a1: impl Into<Option<i64>>) -> ascend_ops::ops::repeat_interleave_int::Options<'a> { <ascend_ops::ops::repeat_interleave_int::Options<'a>>::output_size(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::repeat_interleave_int::Outputs) { let ascend_ops::ops::repeat_interleave_int::Outputs { out: _out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::repeat_interleave_int::Outputs { <ascend_ops::ops::repeat_interleave_int::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::repeat_interleave_int::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_int::Outputs> { <ascend_ops::ops::repeat_interleave_int::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: i64, a3: &ascend_ops::ops::repeat_interleave_int::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_int::Outputs> { ascend_ops::ops::repeat_interleave_int::call(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: i64, a3: &ascend_ops::ops::repeat_interleave_int::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave_int::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::repeat_interleave_int::call_into(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: i64, a2: &ascend_ops::ops::repeat_interleave_int::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::repeat_interleave_int::Outputs> { ascend_ops::ops::repeat_interleave_int::infer(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: i64, a3: &ascend_ops::ops::repeat_interleave_int::Options<'_>, a4: &mut ascend_ops::ops::repeat_interleave_int::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::repeat_interleave_int::prepare(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::rms_norm::Call<'a>) { let ascend_ops::ops::rms_norm::Call { self_: _self_, gamma: _gamma, epsilon: _epsilon, y: _y, rstd: _rstd, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const ascend_ops::op::Input<'a> = &raw const *_gamma; let _: *const f64 = &raw const *_epsilon; let _: *const ascend_ops::op::Output<'a> = &raw const *_y; let _: *const ascend_ops::op::Output<'a> = &raw const *_rstd; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::rms_norm::Call<'a>> { <ascend_ops::ops::rms_norm::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::rms_norm::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::rms_norm::Options<'a>) { let ascend_ops::ops::rms_norm::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::rms_norm::Options<'a> { <ascend_ops::ops::rms_norm::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::rms_norm::Options<'a>, a1: f64) -> ascend_ops::ops::rms_norm::Options<'a> { <ascend_ops::ops::rms_norm::Options<'a>>::epsilon(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::rms_norm::Outputs) { let ascend_ops::ops::rms_norm::Outputs { y: _y, rstd: _rstd, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_y; let _: *const ascend_ops::Tensor = &raw const *_rstd; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor) -> ascend_ops::ops::rms_norm::Outputs { <ascend_ops::ops::rms_norm::Outputs>::new(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::rms_norm::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::rms_norm::Outputs> { <ascend_ops::ops::rms_norm::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::rms_norm::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::rms_norm::Outputs> { ascend_ops::ops::rms_norm::call(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::rms_norm::Options<'_>, a4: &mut ascend_ops::ops::rms_norm::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::rms_norm::call_into(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::rms_norm::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::rms_norm::Outputs> { ascend_ops::ops::rms_norm::infer(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::rms_norm::Options<'_>, a4: &mut ascend_ops::ops::rms_norm::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::rms_norm::prepare(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::rms_norm_backward::Call<'a>) { let ascend_ops::ops::rms_norm_backward::Call { dy: _dy, self_: _self_, gamma: _gamma, rstd: _rstd, dx: _dx, dgamma: _dgamma, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_dy; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const ascend_ops::op::Input<'a> = &raw const *_gamma; let _: *const ascend_ops::op::Input<'a> = &raw const *_rstd; let _: *const ascend_ops::op::Output<'a> = &raw const *_dx; let _: *const ascend_ops::op::Output<'a> = &raw const *_dgamma; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::rms_norm_backward::Call<'a>> { <ascend_ops::ops::rms_norm_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::rms_norm_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::rms_norm_backward::Options<'a>) { let ascend_ops::ops::rms_norm_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::rms_norm_backward::Options<'a> { <ascend_ops::ops::rms_norm_backward::Options<'a>>::new() } };
const _: () = { fn f(x: &ascend_ops::ops::rms_norm_backward::Outputs) { let ascend_ops::ops::rms_norm_backward::Outputs { dx: _dx, dgamma: _dgamma, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_dx; let _: *const ascend_ops::Tensor = &raw const *_dgamma; } };
const _: () = { fn f(a0: ascend_ops::Tensor, a1: ascend_ops::Tensor) -> ascend_ops::ops::rms_norm_backward::Outputs { <ascend_ops::ops::rms_norm_backward::Outputs>::new(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::rms_norm_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::rms_norm_backward::Outputs> { <ascend_ops::ops::rms_norm_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::rms_norm_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::rms_norm_backward::Outputs> { ascend_ops::ops::rms_norm_backward::call(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::rms_norm_backward::Options<'_>, a6: &mut ascend_ops::ops::rms_norm_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::rms_norm_backward::call_into(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::rms_norm_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::rms_norm_backward::Outputs> { ascend_ops::ops::rms_norm_backward::infer(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::Tensor, a5: &ascend_ops::ops::rms_norm_backward::Options<'_>, a6: &mut ascend_ops::ops::rms_norm_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::rms_norm_backward::prepare(a0, a1, a2, a3, a4, a5, a6) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::scatter_nd_update::Call<'a>) { let ascend_ops::ops::scatter_nd_update::Call { indices: _indices, updates: _updates, self_: _self_, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_indices; let _: *const ascend_ops::op::Input<'a> = &raw const *_updates; let _: *const ascend_ops::op::Mutated<'a> = &raw const *_self_; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::scatter_nd_update::Call<'a>> { <ascend_ops::ops::scatter_nd_update::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::scatter_nd_update::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::scatter_nd_update::Options<'a>) { let ascend_ops::ops::scatter_nd_update::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::scatter_nd_update::Options<'a> { <ascend_ops::ops::scatter_nd_update::Options<'a>>::new() } };
const _: () = { fn f(x: &ascend_ops::ops::scatter_nd_update::Outputs) { let ascend_ops::ops::scatter_nd_update::Outputs { .. } = x;  } };
const _: () = { fn f() -> ascend_ops::ops::scatter_nd_update::Outputs { <ascend_ops::ops::scatter_nd_update::Outputs>::new() } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::scatter_nd_update::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::scatter_nd_update::Outputs> { <ascend_ops::ops::scatter_nd_update::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::scatter_nd_update::Outputs> { ascend_ops::ops::scatter_nd_update::call(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>, a5: &mut ascend_ops::ops::scatter_nd_update::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::scatter_nd_update::call_into(a0, a1, a2, a3, a4, a5) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>, a5: &mut ascend_ops::ops::scatter_nd_update::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::scatter_nd_update::call_into_unchecked(a0, a1, a2, a3, a4, a5) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::scatter_nd_update::Outputs> { ascend_ops::ops::scatter_nd_update::call_unchecked(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::scatter_nd_update::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::scatter_nd_update::Outputs> { ascend_ops::ops::scatter_nd_update::infer(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>, a5: &mut ascend_ops::ops::scatter_nd_update::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::scatter_nd_update::prepare(a0, a1, a2, a3, a4, a5) } };
const _: () = { unsafe fn f(a0: &ascend_ops::Device, a1: &mut ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::Tensor, a4: &ascend_ops::ops::scatter_nd_update::Options<'_>, a5: &mut ascend_ops::ops::scatter_nd_update::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::scatter_nd_update::prepare_unchecked(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::swiglu::Call<'a>) { let ascend_ops::ops::swiglu::Call { self_: _self_, dim: _dim, out: _out, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const i64 = &raw const *_dim; let _: *const ascend_ops::op::Output<'a> = &raw const *_out; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::swiglu::Call<'a>> { <ascend_ops::ops::swiglu::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::swiglu::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::swiglu::Options<'a>) { let ascend_ops::ops::swiglu::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::swiglu::Options<'a> { <ascend_ops::ops::swiglu::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::swiglu::Options<'a>, a1: i64) -> ascend_ops::ops::swiglu::Options<'a> { <ascend_ops::ops::swiglu::Options<'a>>::dim(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::swiglu::Outputs) { let ascend_ops::ops::swiglu::Outputs { out: _out, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_out; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::swiglu::Outputs { <ascend_ops::ops::swiglu::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::swiglu::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::swiglu::Outputs> { <ascend_ops::ops::swiglu::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::swiglu::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::swiglu::Outputs> { ascend_ops::ops::swiglu::call(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::swiglu::Options<'_>, a3: &mut ascend_ops::ops::swiglu::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::swiglu::call_into(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::ops::swiglu::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::swiglu::Outputs> { ascend_ops::ops::swiglu::infer(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::swiglu::Options<'_>, a3: &mut ascend_ops::ops::swiglu::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::swiglu::prepare(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::swiglu_backward::Call<'a>) { let ascend_ops::ops::swiglu_backward::Call { grad_output: _grad_output, self_: _self_, dim: _dim, grad_input: _grad_input, parallel: _parallel, .. } = x; let _: *const ascend_ops::op::Input<'a> = &raw const *_grad_output; let _: *const ascend_ops::op::Input<'a> = &raw const *_self_; let _: *const i64 = &raw const *_dim; let _: *const ascend_ops::op::Output<'a> = &raw const *_grad_input; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; } };
const _: () = { fn f<'a>(a0: ascend_ops::op::Frame<'a>) -> ascend_ops::Result<ascend_ops::ops::swiglu_backward::Call<'a>> { <ascend_ops::ops::swiglu_backward::Call<'a>>::new(a0) } };
const _: () = { fn f() { let _: &'static ascend_ops::op::Operator = &ascend_ops::ops::swiglu_backward::OPERATOR; } };
const _: () = { fn f<'a>(x: &ascend_ops::ops::swiglu_backward::Options<'a>) { let ascend_ops::ops::swiglu_backward::Options { .. } = x;  } };
const _: () = { const fn f<'a>() -> ascend_ops::ops::swiglu_backward::Options<'a> { <ascend_ops::ops::swiglu_backward::Options<'a>>::new() } };
const _: () = { fn f<'a>(a0: ascend_ops::ops::swiglu_backward::Options<'a>, a1: i64) -> ascend_ops::ops::swiglu_backward::Options<'a> { <ascend_ops::ops::swiglu_backward::Options<'a>>::dim(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::ops::swiglu_backward::Outputs) { let ascend_ops::ops::swiglu_backward::Outputs { grad_input: _grad_input, .. } = x; let _: *const ascend_ops::Tensor = &raw const *_grad_input; } };
const _: () = { fn f(a0: ascend_ops::Tensor) -> ascend_ops::ops::swiglu_backward::Outputs { <ascend_ops::ops::swiglu_backward::Outputs>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::ops::swiglu_backward::Outputs, a1: &ascend_ops::Device) -> ascend_ops::Result<ascend_ops::ops::swiglu_backward::Outputs> { <ascend_ops::ops::swiglu_backward::Outputs>::zeros_on(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::swiglu_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::swiglu_backward::Outputs> { ascend_ops::ops::swiglu_backward::call(a0, a1, a2, a3) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::swiglu_backward::Options<'_>, a4: &mut ascend_ops::ops::swiglu_backward::Outputs) -> ascend_ops::Result<()> { ascend_ops::ops::swiglu_backward::call_into(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: &ascend_ops::Tensor, a1: &ascend_ops::Tensor, a2: &ascend_ops::ops::swiglu_backward::Options<'_>) -> ascend_ops::Result<ascend_ops::ops::swiglu_backward::Outputs> { ascend_ops::ops::swiglu_backward::infer(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: &ascend_ops::Tensor, a2: &ascend_ops::Tensor, a3: &ascend_ops::ops::swiglu_backward::Options<'_>, a4: &mut ascend_ops::ops::swiglu_backward::Outputs) -> ascend_ops::Result<Option<ascend_ops::runtime::Launch>> { ascend_ops::ops::swiglu_backward::prepare(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'a>(x: &ascend_ops::runtime::AclArg<'a>) { match x {
    ascend_ops::runtime::AclArg::Null => {}
    ascend_ops::runtime::AclArg::Input(_0) => {let _: *const &'a ascend_ops::Tensor = &raw const *_0;}
    ascend_ops::runtime::AclArg::Output(_0) => {let _: *const &'a ascend_ops::Tensor = &raw const *_0;}
    ascend_ops::runtime::AclArg::Inputs(_0) => {let _: *const &'a [ascend_ops::Tensor] = &raw const *_0;}
    ascend_ops::runtime::AclArg::Outputs(_0) => {let _: *const &'a [ascend_ops::Tensor] = &raw const *_0;}
    ascend_ops::runtime::AclArg::Scalar(_0) => {let _: *const ascend_ops::runtime::Scalar = &raw const *_0;}
    ascend_ops::runtime::AclArg::Ints(_0) => {let _: *const &'a [i64] = &raw const *_0;}
    ascend_ops::runtime::AclArg::Floats(_0) => {let _: *const &'a [f64] = &raw const *_0;}
    ascend_ops::runtime::AclArg::Bools(_0) => {let _: *const &'a [bool] = &raw const *_0;}
    ascend_ops::runtime::AclArg::Str(_0) => {let _: *const &'a str = &raw const *_0;}
    ascend_ops::runtime::AclArg::F64(_0) => {let _: *const f64 = &raw const *_0;}
    ascend_ops::runtime::AclArg::F32(_0) => {let _: *const f32 = &raw const *_0;}
    ascend_ops::runtime::AclArg::I64(_0) => {let _: *const i64 = &raw const *_0;}
    ascend_ops::runtime::AclArg::I32(_0) => {let _: *const i32 = &raw const *_0;}
    ascend_ops::runtime::AclArg::I8(_0) => {let _: *const i8 = &raw const *_0;}
    ascend_ops::runtime::AclArg::U64(_0) => {let _: *const u64 = &raw const *_0;}
    ascend_ops::runtime::AclArg::Bool(_0) => {let _: *const bool = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops::runtime::Cann) { let ascend_ops::runtime::Cann { .. } = x;  } };
const _: () = { fn f() -> ascend_ops::Result<ascend_ops::runtime::Cann> { <ascend_ops::runtime::Cann>::load() } };
const _: () = { fn f(a0: &ascend_ops::sys::SearchPaths) -> ascend_ops::Result<ascend_ops::runtime::Cann> { <ascend_ops::runtime::Cann>::load_from(a0) } };
const _: () = { fn f(a0: impl ascend_ops::sys::Resolver + 'static) -> ascend_ops::Result<ascend_ops::runtime::Cann> { <ascend_ops::runtime::Cann>::from_resolver(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann) -> &'this [String] { <ascend_ops::runtime::Cann>::libraries(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann) -> &'this ascend_ops::sys::Functions { <ascend_ops::runtime::Cann>::functions(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann) -> ascend_ops::Result<usize> { <ascend_ops::runtime::Cann>::device_count(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann) -> ascend_ops::Result<String> { <ascend_ops::runtime::Cann>::soc_name(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann, a1: usize) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops::runtime::Cann>::device(a0, a1) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::runtime::Cann, a1: ascend_ops::sys::aclrtStream) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops::runtime::Cann>::device_from_raw_stream(a0, a1) } };
const _: () = { unsafe fn f<'this>(a0: &'this ascend_ops::runtime::Cann, a1: ascend_ops::sys::aclrtStream, a2: std::sync::Arc<dyn ascend_ops::runtime::Queue>) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops::runtime::Cann>::device_from_queued_stream(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann, a1: &str, a2: i32) -> ascend_ops::Result<()> { <ascend_ops::runtime::Cann>::check(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Cann, a1: &ascend_ops::runtime::EntrySymbol) -> ascend_ops::Result<&'this str> { <ascend_ops::runtime::Cann>::entry_library(a0, a1) } };
const _: () = { fn f(x: &ascend_ops::runtime::DetachedLaunch) { let ascend_ops::runtime::DetachedLaunch { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::DetachedLaunch) -> &'static str { <ascend_ops::runtime::DetachedLaunch>::entry_point(a0) } };
const _: () = { fn f(a0: ascend_ops::runtime::DetachedLaunch) -> ascend_ops::Result<()> { <ascend_ops::runtime::DetachedLaunch>::submit(a0) } };
const _: () = { fn f(x: &ascend_ops::runtime::EntrySymbol) { let ascend_ops::runtime::EntrySymbol { .. } = x;  } };
const _: () = { const fn f(a0: &'static str) -> ascend_ops::runtime::EntrySymbol { <ascend_ops::runtime::EntrySymbol>::new(a0) } };
const _: () = { const fn f<'this>(a0: &'this ascend_ops::runtime::EntrySymbol) -> &'static str { <ascend_ops::runtime::EntrySymbol>::name(a0) } };
const _: () = { fn f(x: &ascend_ops::runtime::Event) { let ascend_ops::runtime::Event { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Event) -> ascend_ops::Result<bool> { <ascend_ops::runtime::Event>::is_complete(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Event) -> ascend_ops::Result<()> { <ascend_ops::runtime::Event>::synchronize(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Event, a1: &ascend_ops::runtime::Event) -> ascend_ops::Result<std::time::Duration> { <ascend_ops::runtime::Event>::elapsed_since(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Event) -> ascend_ops::sys::aclrtEvent { <ascend_ops::runtime::Event>::as_raw(a0) } };
const _: () = { fn f(x: &ascend_ops::runtime::Launch) { let ascend_ops::runtime::Launch { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::Launch) -> usize { <ascend_ops::runtime::Launch>::workspace_size(a0) } };
const _: () = { fn f(a0: ascend_ops::runtime::Launch) -> ascend_ops::Result<()> { <ascend_ops::runtime::Launch>::submit(a0) } };
const _: () = { fn f(a0: ascend_ops::runtime::Launch, a1: &mut ascend_ops::Tensor) -> ascend_ops::Result<()> { <ascend_ops::runtime::Launch>::submit_with(a0, a1) } };
const _: () = { unsafe fn f(a0: ascend_ops::runtime::Launch) -> ascend_ops::Result<ascend_ops::runtime::DetachedLaunch> { <ascend_ops::runtime::Launch>::detach(a0) } };
const _: () = { fn f(x: &ascend_ops::runtime::MemoryStats) { let ascend_ops::runtime::MemoryStats { in_use: _in_use, reserved: _reserved, free: _free, total: _total, .. } = x; let _: *const usize = &raw const *_in_use; let _: *const usize = &raw const *_reserved; let _: *const usize = &raw const *_free; let _: *const usize = &raw const *_total; } };
const _: () = { fn f(x: &ascend_ops::runtime::PinnedBuffer) { let ascend_ops::runtime::PinnedBuffer { .. } = x;  } };
const _: () = { fn f(a0: &ascend_ops::Device, a1: usize) -> ascend_ops::Result<ascend_ops::runtime::PinnedBuffer> { <ascend_ops::runtime::PinnedBuffer>::new(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::PinnedBuffer) -> usize { <ascend_ops::runtime::PinnedBuffer>::len(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops::runtime::PinnedBuffer) -> bool { <ascend_ops::runtime::PinnedBuffer>::is_empty(a0) } };
const _: () = { fn f<'this>(a0: &'this mut ascend_ops::runtime::PinnedBuffer) -> ascend_ops::Result<&'this mut [u8]> { <ascend_ops::runtime::PinnedBuffer>::bytes(a0) } };
const _: () = { fn f<'this, Any: ascend_ops::runtime::Queue>(a0: &'this Any, a1: ascend_ops::runtime::DetachedLaunch) -> ascend_ops::Result<()> { <Any as ascend_ops::runtime::Queue>::push(a0, a1) } };
const _: () = { fn f<'this, Any: ascend_ops::runtime::Queue>(a0: &'this Any) -> ascend_ops::Result<()> { <Any as ascend_ops::runtime::Queue>::drain(a0) } };
const _: () = { fn f(_: &dyn ascend_ops::runtime::Queue) {} };
const _: () = { fn f(x: impl ascend_ops::runtime::Queue) -> impl Send + Sync { x } };
const _: () = { struct Own<Any>(Any); unsafe impl<Any> ascend_ops::runtime::Queue for Own<Any> where Self: Send + Sync { fn push(self: &Self, launch: ascend_ops::runtime::DetachedLaunch) -> ascend_ops::Result<()> { loop {} } fn drain(self: &Self) -> ascend_ops::Result<()> { loop {} } } };
const _: () = { fn f(x: &ascend_ops::runtime::Scalar) { match x {
    ascend_ops::runtime::Scalar::Int(_0) => {let _: *const i64 = &raw const *_0;}
    ascend_ops::runtime::Scalar::Float(_0) => {let _: *const f64 = &raw const *_0;}
    ascend_ops::runtime::Scalar::Bool(_0) => {let _: *const bool = &raw const *_0;}
    _ => {}
} } };
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_CREATE_EXECUTOR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_INFERSHAPE_ERROR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_NULLPTR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_INNER_TILING_ERROR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_PARAM_INVALID;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_PARAM_NULLPTR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_ERR_RUNTIME_ERROR;
const _: ascend_ops::sys::aclnnStatus = ascend_ops::sys::ACLNN_SUCCESS;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_BF16;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_BOOL;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_COMPLEX128;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_COMPLEX64;
const _: ascend_ops::sys::aclrtMemAttr = ascend_ops::sys::ACL_DDR_MEM;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_DOUBLE;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_DT_UNDEFINED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_API_NOT_SUPPORT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_BAD_ALLOC;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_FEATURE_UNSUPPORTED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_INTERNAL_ERROR;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_INVALID_PARAM;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_REPEAT_FINALIZE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_REPEAT_INITIALIZE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_ADDR_UNALIGNED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_AICORE_EXCEPTION;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_AICORE_TIMEOUT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_AICPU_EXCEPTION;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_CONTEXT_NULL;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_DEVICE_OOM;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_DEV_SETUP_ERROR;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_DRV_INTERNAL_ERROR;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_EVENT_CAPTURED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_EVENT_SYNC_TIMEOUT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_INTERNAL_ERROR;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_INVALID_DEVICEID;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_INVALID_HANDLE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_MEMORY_ALLOCATION;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_MEMORY_FREE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_MODEL_EXECUTE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_NO_DEVICE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_NO_EVENT_RESOURCE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_NO_STREAM_RESOURCE;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_PARAM_INVALID;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_STREAM_CAPTURED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_STREAM_CONTEXT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_SYS_DMA;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_RT_VECTOR_CORE_TIMEOUT;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_ERROR_UNINITIALIZE;
const _: u32 = ascend_ops::sys::ACL_EVENT_CAPTURE_STREAM_PROGRESS;
const _: u32 = ascend_ops::sys::ACL_EVENT_EXTERNAL;
const _: ascend_ops::sys::aclrtEventRecordedStatus = ascend_ops::sys::ACL_EVENT_RECORDED_STATUS_COMPLETE;
const _: ascend_ops::sys::aclrtEventRecordedStatus = ascend_ops::sys::ACL_EVENT_RECORDED_STATUS_NOT_READY;
const _: u32 = ascend_ops::sys::ACL_EVENT_SYNC;
const _: u32 = ascend_ops::sys::ACL_EVENT_TIME_LINE;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_FLOAT;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_FLOAT16;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_FLOAT8_E4M3FN;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_FLOAT8_E5M2;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_FRACTAL_NZ;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_FRACTAL_NZ_C0_16;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_FRACTAL_NZ_C0_32;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_FRACTAL_Z;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_HWCN;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NC;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NC1HWC0;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NC1HWC0_C04;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NCDHW;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NCHW;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NCL;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_ND;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NDC1HWC0;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NDHWC;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_NHWC;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FORMAT_UNDEFINED;
const _: ascend_ops::sys::aclFormat = ascend_ops::sys::ACL_FRACTAL_Z_3D;
const _: ascend_ops::sys::aclrtMemAttr = ascend_ops::sys::ACL_HBM_MEM;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_INT16;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_INT32;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_INT4;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_INT64;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_INT8;
const _: ascend_ops::sys::aclrtMemcpyKind = ascend_ops::sys::ACL_MEMCPY_DEFAULT;
const _: ascend_ops::sys::aclrtMemcpyKind = ascend_ops::sys::ACL_MEMCPY_DEVICE_TO_DEVICE;
const _: ascend_ops::sys::aclrtMemcpyKind = ascend_ops::sys::ACL_MEMCPY_DEVICE_TO_HOST;
const _: ascend_ops::sys::aclrtMemcpyKind = ascend_ops::sys::ACL_MEMCPY_HOST_TO_DEVICE;
const _: ascend_ops::sys::aclrtMemcpyKind = ascend_ops::sys::ACL_MEMCPY_HOST_TO_HOST;
const _: ascend_ops::sys::aclrtMemMallocPolicy = ascend_ops::sys::ACL_MEM_MALLOC_HUGE_FIRST;
const _: ascend_ops::sys::aclrtMemMallocPolicy = ascend_ops::sys::ACL_MEM_MALLOC_HUGE_ONLY;
const _: ascend_ops::sys::aclrtMemMallocPolicy = ascend_ops::sys::ACL_MEM_MALLOC_NORMAL_ONLY;
const _: ascend_ops::sys::aclmdlRICaptureStatus = ascend_ops::sys::ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
const _: ascend_ops::sys::aclmdlRICaptureStatus = ascend_ops::sys::ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
const _: ascend_ops::sys::aclmdlRICaptureStatus = ascend_ops::sys::ACL_MODEL_RI_CAPTURE_STATUS_NONE;
const _: ascend_ops::sys::aclrtStreamStatus = ascend_ops::sys::ACL_STREAM_STATUS_COMPLETE;
const _: ascend_ops::sys::aclrtStreamStatus = ascend_ops::sys::ACL_STREAM_STATUS_NOT_READY;
const _: ascend_ops::sys::aclError = ascend_ops::sys::ACL_SUCCESS;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_UINT16;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_UINT32;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_UINT64;
const _: ascend_ops::sys::aclDataType = ascend_ops::sys::ACL_UINT8;
const _: () = { fn f(x: &ascend_ops::sys::Functions) { let ascend_ops::sys::Functions { aclInit: _aclInit, aclGetRecentErrMsg: _aclGetRecentErrMsg, aclrtGetSocName: _aclrtGetSocName, aclrtGetDeviceCount: _aclrtGetDeviceCount, aclrtSetDevice: _aclrtSetDevice, aclrtGetDevice: _aclrtGetDevice, aclrtResetDevice: _aclrtResetDevice, aclrtGetCurrentContext: _aclrtGetCurrentContext, aclrtSetCurrentContext: _aclrtSetCurrentContext, aclrtCreateStream: _aclrtCreateStream, aclrtDestroyStream: _aclrtDestroyStream, aclrtSynchronizeStream: _aclrtSynchronizeStream, aclrtStreamWaitEvent: _aclrtStreamWaitEvent, aclmdlRICaptureGetInfo: _aclmdlRICaptureGetInfo, aclrtCreateEventExWithFlag: _aclrtCreateEventExWithFlag, aclrtDestroyEvent: _aclrtDestroyEvent, aclrtRecordEvent: _aclrtRecordEvent, aclrtQueryEventStatus: _aclrtQueryEventStatus, aclrtSynchronizeEvent: _aclrtSynchronizeEvent, aclrtEventElapsedTime: _aclrtEventElapsedTime, aclrtMalloc: _aclrtMalloc, aclrtFree: _aclrtFree, aclrtMallocHost: _aclrtMallocHost, aclrtFreeHost: _aclrtFreeHost, aclrtGetMemInfo: _aclrtGetMemInfo, aclrtMemcpy: _aclrtMemcpy, aclrtMemcpyAsync: _aclrtMemcpyAsync, aclrtMemsetAsync: _aclrtMemsetAsync, aclCreateTensor: _aclCreateTensor, aclCreateScalar: _aclCreateScalar, aclCreateIntArray: _aclCreateIntArray, aclCreateFloatArray: _aclCreateFloatArray, aclCreateBoolArray: _aclCreateBoolArray, aclCreateTensorList: _aclCreateTensorList, aclDestroyTensor: _aclDestroyTensor, aclDestroyScalar: _aclDestroyScalar, aclDestroyIntArray: _aclDestroyIntArray, aclDestroyFloatArray: _aclDestroyFloatArray, aclDestroyBoolArray: _aclDestroyBoolArray, aclDestroyTensorList: _aclDestroyTensorList, aclDestroyAclOpExecutor: _aclDestroyAclOpExecutor, .. } = x; let _: *const unsafe extern "C" fn(*const std::ffi::c_char) -> ascend_ops::sys::aclError = &raw const *_aclInit; let _: *const unsafe extern "C" fn() -> *const std::ffi::c_char = &raw const *_aclGetRecentErrMsg; let _: *const unsafe extern "C" fn() -> *const std::ffi::c_char = &raw const *_aclrtGetSocName; let _: *const unsafe extern "C" fn(*mut u32) -> ascend_ops::sys::aclError = &raw const *_aclrtGetDeviceCount; let _: *const unsafe extern "C" fn(i32) -> ascend_ops::sys::aclError = &raw const *_aclrtSetDevice; let _: *const unsafe extern "C" fn(*mut i32) -> ascend_ops::sys::aclError = &raw const *_aclrtGetDevice; let _: *const unsafe extern "C" fn(i32) -> ascend_ops::sys::aclError = &raw const *_aclrtResetDevice; let _: *const unsafe extern "C" fn(*mut ascend_ops::sys::aclrtContext) -> ascend_ops::sys::aclError = &raw const *_aclrtGetCurrentContext; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtContext) -> ascend_ops::sys::aclError = &raw const *_aclrtSetCurrentContext; let _: *const unsafe extern "C" fn(*mut ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtCreateStream; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtDestroyStream; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtSynchronizeStream; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtStream, ascend_ops::sys::aclrtEvent) -> ascend_ops::sys::aclError = &raw const *_aclrtStreamWaitEvent; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtStream, *mut ascend_ops::sys::aclmdlRICaptureStatus, *mut ascend_ops::sys::aclmdlRI) -> ascend_ops::sys::aclError = &raw const *_aclmdlRICaptureGetInfo; let _: *const unsafe extern "C" fn(*mut ascend_ops::sys::aclrtEvent, u32) -> ascend_ops::sys::aclError = &raw const *_aclrtCreateEventExWithFlag; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtEvent) -> ascend_ops::sys::aclError = &raw const *_aclrtDestroyEvent; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtEvent, ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtRecordEvent; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtEvent, *mut ascend_ops::sys::aclrtEventRecordedStatus) -> ascend_ops::sys::aclError = &raw const *_aclrtQueryEventStatus; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtEvent) -> ascend_ops::sys::aclError = &raw const *_aclrtSynchronizeEvent; let _: *const unsafe extern "C" fn(*mut f32, ascend_ops::sys::aclrtEvent, ascend_ops::sys::aclrtEvent) -> ascend_ops::sys::aclError = &raw const *_aclrtEventElapsedTime; let _: *const unsafe extern "C" fn(*mut *mut std::ffi::c_void, usize, ascend_ops::sys::aclrtMemMallocPolicy) -> ascend_ops::sys::aclError = &raw const *_aclrtMalloc; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void) -> ascend_ops::sys::aclError = &raw const *_aclrtFree; let _: *const unsafe extern "C" fn(*mut *mut std::ffi::c_void, usize) -> ascend_ops::sys::aclError = &raw const *_aclrtMallocHost; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void) -> ascend_ops::sys::aclError = &raw const *_aclrtFreeHost; let _: *const unsafe extern "C" fn(ascend_ops::sys::aclrtMemAttr, *mut usize, *mut usize) -> ascend_ops::sys::aclError = &raw const *_aclrtGetMemInfo; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void, usize, *const std::ffi::c_void, usize, ascend_ops::sys::aclrtMemcpyKind) -> ascend_ops::sys::aclError = &raw const *_aclrtMemcpy; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void, usize, *const std::ffi::c_void, usize, ascend_ops::sys::aclrtMemcpyKind, ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtMemcpyAsync; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void, usize, i32, usize, ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclError = &raw const *_aclrtMemsetAsync; let _: *const unsafe extern "C" fn(*const i64, u64, ascend_ops::sys::aclDataType, *const i64, i64, ascend_ops::sys::aclFormat, *const i64, u64, *mut std::ffi::c_void) -> *mut ascend_ops::sys::aclTensor = &raw const *_aclCreateTensor; let _: *const unsafe extern "C" fn(*mut std::ffi::c_void, ascend_ops::sys::aclDataType) -> *mut ascend_ops::sys::aclScalar = &raw const *_aclCreateScalar; let _: *const unsafe extern "C" fn(*const i64, u64) -> *mut ascend_ops::sys::aclIntArray = &raw const *_aclCreateIntArray; let _: *const unsafe extern "C" fn(*const f32, u64) -> *mut ascend_ops::sys::aclFloatArray = &raw const *_aclCreateFloatArray; let _: *const unsafe extern "C" fn(*const bool, u64) -> *mut ascend_ops::sys::aclBoolArray = &raw const *_aclCreateBoolArray; let _: *const unsafe extern "C" fn(*const *const ascend_ops::sys::aclTensor, u64) -> *mut ascend_ops::sys::aclTensorList = &raw const *_aclCreateTensorList; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclTensor) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyTensor; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclScalar) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyScalar; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclIntArray) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyIntArray; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclFloatArray) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyFloatArray; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclBoolArray) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyBoolArray; let _: *const unsafe extern "C" fn(*const ascend_ops::sys::aclTensorList) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyTensorList; let _: *const unsafe extern "C" fn(*mut ascend_ops::sys::aclOpExecutor) -> ascend_ops::sys::aclnnStatus = &raw const *_aclDestroyAclOpExecutor; } };
const _: () = { fn f(x: ascend_ops::sys::PhaseOne) -> unsafe fn(*const std::ffi::c_void, &[ascend_ops::sys::RawArg], *mut u64, *mut *mut ascend_ops::sys::aclOpExecutor) -> ascend_ops::sys::aclnnStatus { x } };
const _: () = { fn f(x: ascend_ops::sys::PhaseTwo) -> unsafe extern "C" fn(*mut std::ffi::c_void, u64, *mut ascend_ops::sys::aclOpExecutor, ascend_ops::sys::aclrtStream) -> ascend_ops::sys::aclnnStatus { x } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> *mut std::ffi::c_void { x.ptr } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> f64 { x.f64 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> f32 { x.f32 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> i64 { x.i64 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> i32 { x.i32 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> i8 { x.i8 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> u64 { x.u64 } };
const _: () = { unsafe fn f(x: ascend_ops::sys::RawArg) -> bool { x.bool } };
const _: () = { fn f<'this, Any: ascend_ops::sys::Resolver>(a0: &'this Any) -> Vec<String> { <Any as ascend_ops::sys::Resolver>::libraries(a0) } };
const _: () = { fn f<'this, Any: ascend_ops::sys::Resolver>(a0: &'this Any, a1: usize, a2: &std::ffi::CStr) -> Option<std::ptr::NonNull<std::ffi::c_void>> { <Any as ascend_ops::sys::Resolver>::symbol(a0, a1, a2) } };
const _: () = { fn f(_: &dyn ascend_ops::sys::Resolver) {} };
const _: () = { fn f(x: impl ascend_ops::sys::Resolver) -> impl Send + Sync { x } };
const _: () = { struct Own<Any>(Any); unsafe impl<Any> ascend_ops::sys::Resolver for Own<Any> where Self: Send + Sync { fn libraries(self: &Self) -> Vec<String> { loop {} } fn symbol(self: &Self, library: usize, name: &std::ffi::CStr) -> Option<std::ptr::NonNull<std::ffi::c_void>> { loop {} } } };
const _: () = { fn f(x: &ascend_ops::sys::SearchPaths) { let ascend_ops::sys::SearchPaths { home: _home, opp: _opp, custom_packages: _custom_packages, .. } = x; let _: *const Option<std::path::PathBuf> = &raw const *_home; let _: *const Option<std::path::PathBuf> = &raw const *_opp; let _: *const Vec<std::path::PathBuf> = &raw const *_custom_packages; } };
const _: () = { fn f() -> ascend_ops::sys::SearchPaths { <ascend_ops::sys::SearchPaths>::from_env() } };
const _: () = { fn f(x: &ascend_ops::sys::aclBoolArray) { let ascend_ops::sys::aclBoolArray { .. } = x;  } };
const _: () = { fn f(x: ascend_ops::sys::aclDataType) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclError) -> i32 { x } };
const _: () = { fn f(x: &ascend_ops::sys::aclFloatArray) { let ascend_ops::sys::aclFloatArray { .. } = x;  } };
const _: () = { fn f(x: ascend_ops::sys::aclFormat) -> i32 { x } };
const _: () = { fn f(x: &ascend_ops::sys::aclIntArray) { let ascend_ops::sys::aclIntArray { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::sys::aclOpExecutor) { let ascend_ops::sys::aclOpExecutor { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::sys::aclScalar) { let ascend_ops::sys::aclScalar { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::sys::aclScalarList) { let ascend_ops::sys::aclScalarList { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::sys::aclTensor) { let ascend_ops::sys::aclTensor { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops::sys::aclTensorList) { let ascend_ops::sys::aclTensorList { .. } = x;  } };
const _: () = { fn f(x: ascend_ops::sys::aclmdlRI) -> *mut std::ffi::c_void { x } };
const _: () = { fn f(x: ascend_ops::sys::aclmdlRICaptureStatus) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclnnStatus) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtContext) -> *mut std::ffi::c_void { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtEvent) -> *mut std::ffi::c_void { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtEventRecordedStatus) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtMemAttr) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtMemMallocPolicy) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtMemcpyKind) -> i32 { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtStream) -> *mut std::ffi::c_void { x } };
const _: () = { fn f(x: ascend_ops::sys::aclrtStreamStatus) -> i32 { x } };
const _: () = { fn f(a0: i32) -> Option<&'static str> { ascend_ops::sys::status_name(a0) } };
const _: () = { fn f(x: ascend_ops::Chip) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::DType) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = ascend_ops::Error> { x } };
const _: () = { fn f(x: ascend_ops::Device) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display { x } };
const _: () = { fn f(x: ascend_ops::DeviceKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::Error) -> impl From<ascend_ops::op::OpError> + From<ascend_ops_kernels::Error> + From<ascend_ops_sharding::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { x } };
const _: () = { fn f(x: ascend_ops::Layout) -> impl Clone + Copy + Eq + From<ascend_ops::Shape> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::RawStorage) -> impl Unpin { x } };
const _: () = { fn f(x: ascend_ops::Shape) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::ops::Deref<Target = [usize]> + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::Tensor) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::golden::Arguments) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::golden::Case) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display { x } };
const _: () = { fn f(x: ascend_ops::golden::Difference) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::ErrorMap) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::Histogram) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::Mismatch) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::Outcome) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::Standard) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::golden::Tolerance) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops::golden::Trial<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::golden::Verdict) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Adjustment) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Axes) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Axis) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Backward) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::CType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Compare) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Entry) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::EntryParam) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::Fill) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops::op::Frame<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::op::Golden) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::op::Input<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Kind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops::op::Mutated<'a>) -> impl Send + Sync + Unpin + std::panic::RefUnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::OpError) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::OpErrorKind) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Operator) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::op::Output<'a>) -> impl Send + Sync + Unpin + std::panic::RefUnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::OutputSpec) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::OutputState) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Param) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::Plan) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::PlannedOutput) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Refused) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::Registry) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::SampleInput) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Samples) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::op::Source) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::SplitPlan) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Spread) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::op::Value<'_>) -> impl From<ascend_ops::runtime::Scalar> + std::fmt::Display { x } };
const _: () = { fn f<'a, T: Into<ascend_ops::op::Value<'a>>>(x: ascend_ops::op::Value<'a>) -> impl From<Option<T>> { x } };
const _: () = { fn f<'a>(x: ascend_ops::op::Value<'a>) -> impl Clone + Copy + From<&'a [ascend_ops::Tensor]> + From<&'a [bool]> + From<&'a [f64]> + From<&'a [i64]> + From<&'a ascend_ops::Tensor> + From<&'a str> + From<ascend_ops::DType> + From<bool> + From<f64> + From<i64> + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::add_rms_norm::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::add_rms_norm::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::add_rms_norm::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::add_rms_norm::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::add_rms_norm_dynamic_quant::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::add_rms_norm_dynamic_quant::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::dynamic_quant::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::dynamic_quant::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::dynamic_quant::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::dynamic_quant::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_post::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_post::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_post::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_post::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_post_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_post_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_post_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_post_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_clamp_sinkhorn_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_sinkhorn::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_sinkhorn::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_sinkhorn::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_sinkhorn::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_sinkhorn_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_pre_sinkhorn_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_pre_sinkhorn_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_sinkhorn::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_sinkhorn::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_sinkhorn::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_sinkhorn::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_sinkhorn_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_sinkhorn_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::mhc_sinkhorn_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::mhc_sinkhorn_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::quant_matmul::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::quant_matmul::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::quant_matmul::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::quant_matmul::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave_indices::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave_indices::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave_indices::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave_indices::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave_int::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave_int::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::repeat_interleave_int::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::repeat_interleave_int::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::rms_norm::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::rms_norm::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::rms_norm::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::rms_norm::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::rms_norm_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::rms_norm_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::rms_norm_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::rms_norm_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::scatter_nd_update::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::scatter_nd_update::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::scatter_nd_update::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::scatter_nd_update::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::swiglu::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::swiglu::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::swiglu::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::swiglu::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::swiglu_backward::Call<'a>) -> impl Send + Sync + Unpin { x } };
const _: () = { fn f(x: ascend_ops::ops::swiglu_backward::Options<'_>) -> impl Default { x } };
const _: () = { fn f<'a>(x: ascend_ops::ops::swiglu_backward::Options<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::ops::swiglu_backward::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f<'a>(x: ascend_ops::runtime::AclArg<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::Cann) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::DetachedLaunch) -> impl Send + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::EntrySymbol) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::runtime::Event) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::Launch) -> impl Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::MemoryStats) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::runtime::PinnedBuffer) -> impl Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops::runtime::Scalar) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::Functions) -> impl Send + Sync + Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::RawArg) -> impl Clone + Copy + Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::SearchPaths) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclBoolArray) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclFloatArray) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclIntArray) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclOpExecutor) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclScalar) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclScalarList) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclTensor) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops::sys::aclTensorList) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: bool) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: f32) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: f64) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: half::bf16) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: half::f16) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: i16) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: i32) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: i64) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: i8) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: u16) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: u32) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: u64) -> impl ascend_ops::Element { x } };
const _: () = { fn f(x: u8) -> impl ascend_ops::Element { x } };
use ascend_ops_cann::{export as _};
use ascend_ops_cli::{CommandLine as _, package as _};
const _: () = { fn f(x: &ascend_ops_cli::CommandLine) { let ascend_ops_cli::CommandLine { .. } = x;  } };
const _: () = { fn f() -> ascend_ops_cli::CommandLine { <ascend_ops_cli::CommandLine>::new() } };
const _: () = { fn f(a0: ascend_ops_cli::CommandLine, a1: &[&'static ascend_ops::op::Operator]) -> ascend_ops_cli::CommandLine { <ascend_ops_cli::CommandLine>::with_operators(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_cli::CommandLine, a1: ascend_ops_emulator::Package) -> ascend_ops_cli::CommandLine { <ascend_ops_cli::CommandLine>::with_package(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_cli::CommandLine) -> std::process::ExitCode { <ascend_ops_cli::CommandLine>::main(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_cli::CommandLine, a1: impl IntoIterator<Item = impl Into<std::ffi::OsString>>) -> u8 { <ascend_ops_cli::CommandLine>::run(a0, a1) } };
const _: () = { fn f(x: ascend_ops_cli::CommandLine) -> impl Default + Send + Sync + Unpin { x } };
use ascend_ops_codegen::{Error as _, Specs as _};
const _: () = { fn f(x: &ascend_ops_codegen::Error) { match x {
    ascend_ops_codegen::Error::Spec { file: _file, line: _line, column: _column, message: _message, .. } => {let _: *const std::path::PathBuf = &raw const *_file; let _: *const usize = &raw const *_line; let _: *const usize = &raw const *_column; let _: *const String = &raw const *_message;}
    ascend_ops_codegen::Error::Io { path: _path, source: _source, .. } => {let _: *const std::path::PathBuf = &raw const *_path; let _: *const std::io::Error = &raw const *_source;}
    ascend_ops_codegen::Error::Headers(_0) => {let _: *const String = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_codegen::Specs) { let ascend_ops_codegen::Specs { .. } = x;  } };
const _: () = { fn f(a0: impl AsRef<std::path::Path>) -> Result<ascend_ops_codegen::Specs, ascend_ops_codegen::Error> { <ascend_ops_codegen::Specs>::read(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_codegen::Specs) -> Result<(), ascend_ops_codegen::Error> { <ascend_ops_codegen::Specs>::generate(a0) } };
const _: () = { fn f(x: ascend_ops_codegen::Error) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { x } };
const _: () = { fn f(x: ascend_ops_codegen::Specs) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
use ascend_ops_emulator::{Builder as _, Counts as _, Emulator as _, Error as _, Misuse as _, Package as _, Release as _, Rule as _, open_device as _, package as _};
const _: () = { fn f(x: &ascend_ops_emulator::Builder) { let ascend_ops_emulator::Builder { .. } = x;  } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: &str) -> Result<(ascend_ops::Device, Option<ascend_ops_emulator::Emulator>), ascend_ops_emulator::Error> { <ascend_ops_emulator::Builder>::open_device(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: impl Into<String>) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::soc(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: usize) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::devices(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: usize) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::memory(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: ascend_ops_emulator::Release) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::release(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: impl Into<String>) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::hide(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: bool) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::custom_operators(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: ascend_ops_emulator::Package) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::custom_package(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: u64) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::workspace(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: bool) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::repeatable_executors(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: bool) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::no_compute(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: bool) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::record_calls(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder, a1: impl Into<std::path::PathBuf>) -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Builder>::trace(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_emulator::Builder) -> Result<ascend_ops_emulator::Emulator, ascend_ops_emulator::Error> { <ascend_ops_emulator::Builder>::build(a0) } };
const _: () = { fn f(x: &ascend_ops_emulator::Counts) { let ascend_ops_emulator::Counts { contexts: _contexts, streams: _streams, events: _events, device_allocations: _device_allocations, device_bytes: _device_bytes, pinned_allocations: _pinned_allocations, descriptors: _descriptors, executors: _executors, queued: _queued, launches: _launches, mallocs: _mallocs, synchronizations: _synchronizations, reclaimed: _reclaimed, .. } = x; let _: *const usize = &raw const *_contexts; let _: *const usize = &raw const *_streams; let _: *const usize = &raw const *_events; let _: *const usize = &raw const *_device_allocations; let _: *const usize = &raw const *_device_bytes; let _: *const usize = &raw const *_pinned_allocations; let _: *const usize = &raw const *_descriptors; let _: *const usize = &raw const *_executors; let _: *const usize = &raw const *_queued; let _: *const usize = &raw const *_launches; let _: *const usize = &raw const *_mallocs; let _: *const usize = &raw const *_synchronizations; let _: *const usize = &raw const *_reclaimed; } };
const _: () = { fn f(x: &ascend_ops_emulator::Emulator) { let ascend_ops_emulator::Emulator { .. } = x;  } };
const _: () = { fn f() -> ascend_ops_emulator::Builder { <ascend_ops_emulator::Emulator>::builder() } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) -> ascend_ops::Result<ascend_ops::runtime::Cann> { <ascend_ops_emulator::Emulator>::cann(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator, a1: usize) -> ascend_ops::Result<ascend_ops::Device> { <ascend_ops_emulator::Emulator>::device(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator, a1: &str) -> Option<std::ptr::NonNull<std::ffi::c_void>> { <ascend_ops_emulator::Emulator>::function(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) -> Vec<ascend_ops_emulator::Misuse> { <ascend_ops_emulator::Emulator>::misuses(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) -> Vec<ascend_ops_emulator::Misuse> { <ascend_ops_emulator::Emulator>::take_misuses(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) -> ascend_ops_emulator::Counts { <ascend_ops_emulator::Emulator>::counts(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) -> Vec<&'static str> { <ascend_ops_emulator::Emulator>::take_calls(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator, a1: impl FnMut(&str) -> Option<i32> + Send + 'static) { <ascend_ops_emulator::Emulator>::fail_when(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator, a1: &str, a2: i32) { <ascend_ops_emulator::Emulator>::fail_next(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator, a1: i32) { <ascend_ops_emulator::Emulator>::fault_next_kernel(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_emulator::Emulator) { <ascend_ops_emulator::Emulator>::stop_failing(a0) } };
const _: () = { fn f(x: &ascend_ops_emulator::Error) { match x {
    ascend_ops_emulator::Error::UnknownSoc(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_emulator::Error::UnknownRelease(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_emulator::Error::UnknownDevice(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_emulator::Error::TooManyDevices(_0) => {let _: *const usize = &raw const *_0;}
    ascend_ops_emulator::Error::TooManyEmulators => {}
    ascend_ops_emulator::Error::Trace { path: _path, source: _source, .. } => {let _: *const std::path::PathBuf = &raw const *_path; let _: *const std::io::Error = &raw const *_source;}
    ascend_ops_emulator::Error::Device(_0) => {let _: *const ascend_ops::Error = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_emulator::Misuse) { let ascend_ops_emulator::Misuse { call: _call, rule: _rule, detail: _detail, .. } = x; let _: *const &'static str = &raw const *_call; let _: *const ascend_ops_emulator::Rule = &raw const *_rule; let _: *const String = &raw const *_detail; } };
const _: () = { fn f(x: &ascend_ops_emulator::Package) { let ascend_ops_emulator::Package { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops_emulator::Release) { match x {
    ascend_ops_emulator::Release::V8_1 => {}
    ascend_ops_emulator::Release::V9_1 => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_emulator::Rule) { match x {
    ascend_ops_emulator::Rule::NotInitialized => {}
    ascend_ops_emulator::Rule::NoContext => {}
    ascend_ops_emulator::Rule::WrongContext => {}
    ascend_ops_emulator::Rule::DeadHandle => {}
    ascend_ops_emulator::Rule::BadArgument => {}
    ascend_ops_emulator::Rule::BadFree => {}
    ascend_ops_emulator::Rule::FreeInUse => {}
    ascend_ops_emulator::Rule::HostRace => {}
    ascend_ops_emulator::Rule::StreamRace => {}
    ascend_ops_emulator::Rule::PinnedChanged => {}
    ascend_ops_emulator::Rule::WrongMemory => {}
    ascend_ops_emulator::Rule::Alignment => {}
    ascend_ops_emulator::Rule::OutOfBounds => {}
    ascend_ops_emulator::Rule::BadLayout => {}
    ascend_ops_emulator::Rule::DescriptorLifetime => {}
    ascend_ops_emulator::Rule::DescriptorRewritten => {}
    ascend_ops_emulator::Rule::ExecutorReuse => {}
    ascend_ops_emulator::Rule::ExecutorLeak => {}
    ascend_ops_emulator::Rule::Workspace => {}
    ascend_ops_emulator::Rule::OutputOverlap => {}
    ascend_ops_emulator::Rule::AddressSetter => {}
    ascend_ops_emulator::Rule::EventUse => {}
    ascend_ops_emulator::Rule::Capture => {}
    ascend_ops_emulator::Rule::KernelInput => {}
    _ => {}
} } };
const _: () = { fn f(a0: &str) -> Result<ascend_ops::Device, ascend_ops_emulator::Error> { ascend_ops_emulator::open_device(a0) } };
const _: () = { fn f(x: ascend_ops_emulator::Builder) -> impl Clone + Default + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug { x } };
const _: () = { fn f<'de>(x: ascend_ops_emulator::Builder) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_emulator::Counts) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_emulator::Emulator) -> impl Clone + Send + Sync + Unpin + ascend_ops::sys::Resolver + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops_emulator::Error) -> impl From<ascend_ops::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { x } };
const _: () = { fn f(x: ascend_ops_emulator::Misuse) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_emulator::Package) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { x } };
const _: () = { fn f(x: ascend_ops_emulator::Release) -> impl Clone + Copy + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = ascend_ops_emulator::Error> { x } };
const _: () = { fn f<'de>(x: ascend_ops_emulator::Release) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_emulator::Rule) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
use ascend_ops_import::{Import as _, Imported as _, Skipped as _};
const _: () = { fn f(x: &ascend_ops_import::Import) { let ascend_ops_import::Import { specs: _specs, skipped: _skipped, hand_written: _hand_written, .. } = x; let _: *const Vec<ascend_ops_import::Imported> = &raw const *_specs; let _: *const Vec<ascend_ops_import::Skipped> = &raw const *_skipped; let _: *const Vec<String> = &raw const *_hand_written; } };
const _: () = { fn f(a0: impl AsRef<std::path::Path>) -> Result<ascend_ops_import::Import, ascend_ops_codegen::Error> { <ascend_ops_import::Import>::read(a0) } };
const _: () = { fn f(x: &ascend_ops_import::Imported) { let ascend_ops_import::Imported { id: _id, line: _line, custom: _custom, file_name: _file_name, text: _text, folded: _folded, warnings: _warnings, drops_fallback: _drops_fallback, .. } = x; let _: *const String = &raw const *_id; let _: *const usize = &raw const *_line; let _: *const bool = &raw const *_custom; let _: *const String = &raw const *_file_name; let _: *const String = &raw const *_text; let _: *const Vec<String> = &raw const *_folded; let _: *const Vec<String> = &raw const *_warnings; let _: *const bool = &raw const *_drops_fallback; } };
const _: () = { fn f(x: &ascend_ops_import::Skipped) { let ascend_ops_import::Skipped { id: _id, line: _line, reason: _reason, .. } = x; let _: *const String = &raw const *_id; let _: *const usize = &raw const *_line; let _: *const String = &raw const *_reason; } };
const _: () = { fn f(x: ascend_ops_import::Import) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_import::Imported) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_import::Skipped) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
use ascend_ops_kernels::{AddRmsNorm as _, AddRmsNormDynamicQuant as _, Bias as _, Cpu as _, DynamicQuant as _, Error as _, Floats as _, FloatsMut as _, Indices as _, Level as _, MhcPost as _, MhcPostGradients as _, MhcPre as _, MhcPreBackward as _, MhcPreGradients as _, MhcPreOutputs as _, MhcPreSaved as _, MhcSinkhorn as _, MhcSinkhornBackward as _, MhcWeights as _, Parallel as _, QuantMatmul as _, QuantType as _, Quantized as _, Rayon as _, RepeatInterleave as _, Repeats as _, Result as _, RmsNorm as _, RmsNormBackward as _, ScatterNdUpdate as _, Serial as _, SwiGlu as _, repeat_indices as _};
const _: () = { fn f<'a>(x: &ascend_ops_kernels::AddRmsNorm<'a>) { let ascend_ops_kernels::AddRmsNorm { x1: _x1, x2: _x2, gamma: _gamma, epsilon: _epsilon } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x1; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x2; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_gamma; let _: *const f64 = &raw const *_epsilon; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::AddRmsNorm<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>, a3: &mut [f32], a4: ascend_ops_kernels::FloatsMut<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::AddRmsNorm<'_>>::run(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::AddRmsNormDynamicQuant<'a>) { let ascend_ops_kernels::AddRmsNormDynamicQuant { x1: _x1, x2: _x2, gamma: _gamma, beta: _beta, smooth: _smooth, epsilon: _epsilon } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x1; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x2; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_gamma; let _: *const Option<ascend_ops_kernels::Floats<'a>> = &raw const *_beta; let _: *const [Option<ascend_ops_kernels::Floats<'a>>; 2] = &raw const *_smooth; let _: *const f64 = &raw const *_epsilon; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::AddRmsNormDynamicQuant<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>, a3: [Option<ascend_ops_kernels::Quantized<'_>>; 2]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::AddRmsNormDynamicQuant<'_>>::run(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Bias<'a>) { match x {
    ascend_ops_kernels::Bias::Integer(_0) => {let _: *const &'a [i32] = &raw const *_0;}
    ascend_ops_kernels::Bias::Float(_0) => {let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_0;}
} } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Cpu<'a>) { let ascend_ops_kernels::Cpu { parallel: _parallel, level: _level } = x; let _: *const &'a (dyn ascend_ops_kernels::Parallel) = &raw const *_parallel; let _: *const ascend_ops_kernels::Level = &raw const *_level; } };
const _: () = { fn f<'a>(a0: &'a (dyn ascend_ops_kernels::Parallel)) -> ascend_ops_kernels::Result<ascend_ops_kernels::Cpu<'a>> { <ascend_ops_kernels::Cpu<'a>>::new(a0) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::DynamicQuant<'a>) { let ascend_ops_kernels::DynamicQuant { x: _x, smooth: _smooth, group_ends: _group_ends } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const Option<ascend_ops_kernels::Floats<'a>> = &raw const *_smooth; let _: *const Option<ascend_ops_kernels::Indices<'a>> = &raw const *_group_ends; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::DynamicQuant<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::Quantized<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::DynamicQuant<'_>>::run(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_kernels::Error) { match x {
    ascend_ops_kernels::Error::Length { name: _name, expected: _expected, actual: _actual } => {let _: *const &'static str = &raw const *_name; let _: *const Vec<usize> = &raw const *_expected; let _: *const usize = &raw const *_actual;}
    ascend_ops_kernels::Error::Format { name: _name, expected: _expected, actual: _actual } => {let _: *const &'static str = &raw const *_name; let _: *const &'static str = &raw const *_expected; let _: *const &'static str = &raw const *_actual;}
    ascend_ops_kernels::Error::Value { name: _name, problem: _problem } => {let _: *const &'static str = &raw const *_name; let _: *const String = &raw const *_problem;}
    _ => {}
} } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Floats<'a>) { match x {
    ascend_ops_kernels::Floats::F16(_0) => {let _: *const &'a [half::f16] = &raw const *_0;}
    ascend_ops_kernels::Floats::BF16(_0) => {let _: *const &'a [half::bf16] = &raw const *_0;}
    ascend_ops_kernels::Floats::F32(_0) => {let _: *const &'a [f32] = &raw const *_0;}
} } };
const _: () = { fn f<'a>(a0: ascend_ops_kernels::Floats<'a>, a1: std::ops::Range<usize>) -> ascend_ops_kernels::Floats<'a> { <ascend_ops_kernels::Floats<'a>>::slice(a0, a1) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::FloatsMut<'a>) { match x {
    ascend_ops_kernels::FloatsMut::F16(_0) => {let _: *const &'a mut [half::f16] = &raw const *_0;}
    ascend_ops_kernels::FloatsMut::BF16(_0) => {let _: *const &'a mut [half::bf16] = &raw const *_0;}
    ascend_ops_kernels::FloatsMut::F32(_0) => {let _: *const &'a mut [f32] = &raw const *_0;}
} } };
const _: () = { fn f<'a, 'this>(a0: &'this mut ascend_ops_kernels::FloatsMut<'a>, a1: usize) -> ascend_ops_kernels::FloatsMut<'a> { <ascend_ops_kernels::FloatsMut<'a>>::take(a0, a1) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Indices<'a>) { match x {
    ascend_ops_kernels::Indices::I32(_0) => {let _: *const &'a [i32] = &raw const *_0;}
    ascend_ops_kernels::Indices::I64(_0) => {let _: *const &'a [i64] = &raw const *_0;}
} } };
const _: () = { fn f(x: &ascend_ops_kernels::Level) { let ascend_ops_kernels::Level { .. } = x;  } };
const _: () = { fn f() -> Vec<ascend_ops_kernels::Level> { <ascend_ops_kernels::Level>::available() } };
const _: () = { fn f() -> ascend_ops_kernels::Result<ascend_ops_kernels::Level> { <ascend_ops_kernels::Level>::selected() } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPost<'a>) { let ascend_ops_kernels::MhcPost { shape: _shape, x: _x, h_res: _h_res, h_out: _h_out, h_post: _h_post } = x; let _: *const [usize; 3] = &raw const *_shape; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const Option<&'a [f32]> = &raw const *_h_res; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_h_out; let _: *const &'a [f32] = &raw const *_h_post; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcPost<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcPost<'_>>::run(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcPost<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::Floats<'_>, a3: ascend_ops_kernels::MhcPostGradients<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcPost<'_>>::backward(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPostGradients<'a>) { let ascend_ops_kernels::MhcPostGradients { x: _x, h_res: _h_res, h_out: _h_out, h_post: _h_post } = x; let _: *const ascend_ops_kernels::FloatsMut<'a> = &raw const *_x; let _: *const &'a mut [f32] = &raw const *_h_res; let _: *const ascend_ops_kernels::FloatsMut<'a> = &raw const *_h_out; let _: *const &'a mut [f32] = &raw const *_h_post; } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPre<'a>) { let ascend_ops_kernels::MhcPre { shape: _shape, x: _x, weights: _weights, iterations: _iterations, hc_eps: _hc_eps, norm_eps: _norm_eps, clamp: _clamp } = x; let _: *const [usize; 3] = &raw const *_shape; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const ascend_ops_kernels::MhcWeights<'a> = &raw const *_weights; let _: *const usize = &raw const *_iterations; let _: *const f64 = &raw const *_hc_eps; let _: *const f64 = &raw const *_norm_eps; let _: *const Option<[f32; 2]> = &raw const *_clamp; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcPre<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::MhcPreOutputs<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcPre<'_>>::run(a0, a1, a2) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPreBackward<'a>) { let ascend_ops_kernels::MhcPreBackward { shape: _shape, grad_h_in: _grad_h_in, grad_h_post: _grad_h_post, grad_h_res: _grad_h_res, x: _x, weights: _weights, saved: _saved, hc_eps: _hc_eps, clamp: _clamp } = x; let _: *const [usize; 3] = &raw const *_shape; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_grad_h_in; let _: *const &'a [f32] = &raw const *_grad_h_post; let _: *const &'a [f32] = &raw const *_grad_h_res; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const ascend_ops_kernels::MhcWeights<'a> = &raw const *_weights; let _: *const ascend_ops_kernels::MhcPreSaved<&'a [f32]> = &raw const *_saved; let _: *const f64 = &raw const *_hc_eps; let _: *const Option<([f32; 2], &'a [f32])> = &raw const *_clamp; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcPreBackward<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::MhcPreGradients<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcPreBackward<'_>>::run(a0, a1, a2) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPreGradients<'a>) { let ascend_ops_kernels::MhcPreGradients { x: _x, phi: _phi, alpha: _alpha, bias: _bias } = x; let _: *const ascend_ops_kernels::FloatsMut<'a> = &raw const *_x; let _: *const &'a mut [f32] = &raw const *_phi; let _: *const &'a mut [f32] = &raw const *_alpha; let _: *const &'a mut [f32] = &raw const *_bias; } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcPreOutputs<'a>) { let ascend_ops_kernels::MhcPreOutputs { h_in: _h_in, h_post: _h_post, h_res: _h_res, saved: _saved, logits: _logits } = x; let _: *const ascend_ops_kernels::FloatsMut<'a> = &raw const *_h_in; let _: *const &'a mut [f32] = &raw const *_h_post; let _: *const &'a mut [f32] = &raw const *_h_res; let _: *const Option<ascend_ops_kernels::MhcPreSaved<&'a mut [f32]>> = &raw const *_saved; let _: *const Option<&'a mut [f32]> = &raw const *_logits; } };
const _: () = { fn f<Slice>(x: &ascend_ops_kernels::MhcPreSaved<Slice>) { let ascend_ops_kernels::MhcPreSaved { h_pre: _h_pre, hc_before_norm: _hc_before_norm, inv_rms: _inv_rms, sum_out: _sum_out, norm_out: _norm_out } = x; let _: *const Slice = &raw const *_h_pre; let _: *const Slice = &raw const *_hc_before_norm; let _: *const Slice = &raw const *_inv_rms; let _: *const Slice = &raw const *_sum_out; let _: *const Slice = &raw const *_norm_out; } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcSinkhorn<'a>) { let ascend_ops_kernels::MhcSinkhorn { x: _x, streams: _streams, iterations: _iterations, eps: _eps } = x; let _: *const &'a [f32] = &raw const *_x; let _: *const usize = &raw const *_streams; let _: *const usize = &raw const *_iterations; let _: *const f64 = &raw const *_eps; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcSinkhorn<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: &mut [f32], a3: Option<[&mut [f32]; 2]>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcSinkhorn<'_>>::run(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcSinkhornBackward<'a>) { let ascend_ops_kernels::MhcSinkhornBackward { grad_y: _grad_y, streams: _streams, norm: _norm, sum: _sum } = x; let _: *const &'a [f32] = &raw const *_grad_y; let _: *const usize = &raw const *_streams; let _: *const &'a [f32] = &raw const *_norm; let _: *const &'a [f32] = &raw const *_sum; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::MhcSinkhornBackward<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: &mut [f32]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::MhcSinkhornBackward<'_>>::run(a0, a1, a2) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::MhcWeights<'a>) { let ascend_ops_kernels::MhcWeights { phi: _phi, alpha: _alpha, bias: _bias } = x; let _: *const &'a [f32] = &raw const *_phi; let _: *const &'a [f32] = &raw const *_alpha; let _: *const &'a [f32] = &raw const *_bias; } };
const _: () = { fn f<'this, Any: ascend_ops_kernels::Parallel>(a0: &'this Any) -> usize { <Any as ascend_ops_kernels::Parallel>::threads(a0) } };
const _: () = { fn f<'this, Any: ascend_ops_kernels::Parallel>(a0: &'this Any, a1: usize, a2: &(dyn Fn(usize) + Sync)) { <Any as ascend_ops_kernels::Parallel>::run(a0, a1, a2) } };
const _: () = { fn f(_: &dyn ascend_ops_kernels::Parallel) {} };
const _: () = { fn f(x: impl ascend_ops_kernels::Parallel) -> impl Send + Sync { x } };
const _: () = { struct Own<Any>(Any); impl<Any> ascend_ops_kernels::Parallel for Own<Any> where Self: Send + Sync { fn threads(self: &Self) -> usize { loop {} } fn run(self: &Self, tasks: usize, task: &(dyn Fn(usize) + Sync)) { loop {} } } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::QuantMatmul<'a>) { let ascend_ops_kernels::QuantMatmul { sizes: _sizes, x: _x, weights: _weights, transposed: _transposed, scale: _scale, token_scale: _token_scale, bias: _bias } = x; let _: *const [usize; 3] = &raw const *_sizes; let _: *const &'a [i8] = &raw const *_x; let _: *const &'a [i8] = &raw const *_weights; let _: *const bool = &raw const *_transposed; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_scale; let _: *const Option<&'a [f32]> = &raw const *_token_scale; let _: *const Option<ascend_ops_kernels::Bias<'a>> = &raw const *_bias; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::QuantMatmul<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::QuantMatmul<'_>>::run(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_kernels::QuantType) { match x {
    ascend_ops_kernels::QuantType::Int8 => {}
    ascend_ops_kernels::QuantType::Int4 => {}
    ascend_ops_kernels::QuantType::E4M3 => {}
    ascend_ops_kernels::QuantType::E5M2 => {}
    _ => {}
} } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Quantized<'a>) { let ascend_ops_kernels::Quantized { kind: _kind, values: _values, scales: _scales } = x; let _: *const ascend_ops_kernels::QuantType = &raw const *_kind; let _: *const &'a mut [u8] = &raw const *_values; let _: *const &'a mut [f32] = &raw const *_scales; } };
const _: () = { fn f(x: &ascend_ops_kernels::Rayon) { let ascend_ops_kernels::Rayon = x;  } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::RepeatInterleave<'a>) { let ascend_ops_kernels::RepeatInterleave { input: _input, shape: _shape, repeats: _repeats } = x; let _: *const &'a [u8] = &raw const *_input; let _: *const [usize; 3] = &raw const *_shape; let _: *const ascend_ops_kernels::Repeats<'a> = &raw const *_repeats; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::RepeatInterleave<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: &mut [u8]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::RepeatInterleave<'_>>::run(a0, a1, a2) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::Repeats<'a>) { match x {
    ascend_ops_kernels::Repeats::All(_0) => {let _: *const usize = &raw const *_0;}
    ascend_ops_kernels::Repeats::Each(_0) => {let _: *const ascend_ops_kernels::Indices<'a> = &raw const *_0;}
} } };
const _: () = { fn f<T>(x: ascend_ops_kernels::Result<T>) -> Result<T, ascend_ops_kernels::Error> { x } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::RmsNorm<'a>) { let ascend_ops_kernels::RmsNorm { x: _x, gamma: _gamma, epsilon: _epsilon } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_gamma; let _: *const f64 = &raw const *_epsilon; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::RmsNorm<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>, a3: &mut [f32]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::RmsNorm<'_>>::run(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::RmsNormBackward<'a>) { let ascend_ops_kernels::RmsNormBackward { dy: _dy, x: _x, gamma: _gamma, rstd: _rstd } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_dy; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_gamma; let _: *const &'a [f32] = &raw const *_rstd; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::RmsNormBackward<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>, a3: &mut [f32]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::RmsNormBackward<'_>>::run(a0, a1, a2, a3) } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::ScatterNdUpdate<'a>) { let ascend_ops_kernels::ScatterNdUpdate { sizes: _sizes, strides: _strides, element_bytes: _element_bytes, depth: _depth, count: _count, indices: _indices, updates: _updates } = x; let _: *const &'a [usize] = &raw const *_sizes; let _: *const &'a [usize] = &raw const *_strides; let _: *const usize = &raw const *_element_bytes; let _: *const usize = &raw const *_depth; let _: *const usize = &raw const *_count; let _: *const ascend_ops_kernels::Indices<'a> = &raw const *_indices; let _: *const &'a [u8] = &raw const *_updates; } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_kernels::ScatterNdUpdate<'_>, a1: ascend_ops_kernels::Cpu<'_>, a2: &mut [u8]) -> ascend_ops_kernels::Result { <ascend_ops_kernels::ScatterNdUpdate<'_>>::run(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_kernels::Serial) { let ascend_ops_kernels::Serial = x;  } };
const _: () = { fn f<'a>(x: &ascend_ops_kernels::SwiGlu<'a>) { let ascend_ops_kernels::SwiGlu { x: _x, half: _half } = x; let _: *const ascend_ops_kernels::Floats<'a> = &raw const *_x; let _: *const usize = &raw const *_half; } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops_kernels::SwiGlu<'a>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::FloatsMut<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::SwiGlu<'a>>::run(a0, a1, a2) } };
const _: () = { fn f<'a, 'this>(a0: &'this ascend_ops_kernels::SwiGlu<'a>, a1: ascend_ops_kernels::Cpu<'_>, a2: ascend_ops_kernels::Floats<'_>, a3: ascend_ops_kernels::FloatsMut<'_>) -> ascend_ops_kernels::Result { <ascend_ops_kernels::SwiGlu<'a>>::backward(a0, a1, a2, a3) } };
const _: () = { fn f<T: Copy>(a0: ascend_ops_kernels::Indices<'_>, a1: impl Fn(usize) -> T, a2: &mut [T]) -> ascend_ops_kernels::Result { ascend_ops_kernels::repeat_indices::<T>(a0, a1, a2) } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::AddRmsNorm<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::AddRmsNormDynamicQuant<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Bias<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Cpu<'a>) -> impl Clone + Copy + Send + Sync + Unpin { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::DynamicQuant<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_kernels::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Floats<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::FloatsMut<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Indices<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_kernels::Level) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPost<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPostGradients<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPre<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPreBackward<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPreGradients<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcPreOutputs<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { x } };
const _: () = { fn f<Slice: Clone>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl Clone { x } };
const _: () = { fn f<Slice: Copy>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl Copy { x } };
const _: () = { fn f<Slice: std::fmt::Debug>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl std::fmt::Debug { x } };
const _: () = { fn f<Slice>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl Send where Slice: Send { x } };
const _: () = { fn f<Slice>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl Sync where Slice: Sync { x } };
const _: () = { fn f<Slice>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl Unpin where Slice: Unpin { x } };
const _: () = { fn f<Slice>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl std::panic::RefUnwindSafe where Slice: std::panic::RefUnwindSafe { x } };
const _: () = { fn f<Slice>(x: ascend_ops_kernels::MhcPreSaved<Slice>) -> impl std::panic::UnwindSafe where Slice: std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcSinkhorn<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcSinkhornBackward<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::MhcWeights<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::QuantMatmul<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_kernels::QuantType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Quantized<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_kernels::Rayon) -> impl Clone + Copy + Send + Sync + Unpin + ascend_ops_kernels::Parallel + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::RepeatInterleave<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::Repeats<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::RmsNorm<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::RmsNormBackward<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::ScatterNdUpdate<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_kernels::Serial) -> impl Clone + Copy + Send + Sync + Unpin + ascend_ops_kernels::Parallel + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_kernels::SwiGlu<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
use ascend_ops_sharding::{AllToAllSplits as _, Error as _, Layout as _, Mesh as _, Piece as _, Placement as _, RaggedShard as _, Reduction as _, Result as _, rule as _};
use ascend_ops_sharding::rule::{Axis as _, Counts as _, Operand as _, Repeat as _, Rule as _};
const _: () = { fn f(x: &ascend_ops_sharding::AllToAllSplits) { let ascend_ops_sharding::AllToAllSplits { input_splits: _input_splits, output_splits: _output_splits } = x; let _: *const Vec<u64> = &raw const *_input_splits; let _: *const Vec<u64> = &raw const *_output_splits; } };
const _: () = { fn f(x: &ascend_ops_sharding::Error) { match x {
    ascend_ops_sharding::Error::Invalid(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_sharding::Error::Unsupported(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_sharding::Error::Split { operator: _operator, argument: _argument, dimension: _dimension, axis: _axis, reason: _reason, .. } => {let _: *const String = &raw const *_operator; let _: *const String = &raw const *_argument; let _: *const String = &raw const *_dimension; let _: *const usize = &raw const *_axis; let _: *const String = &raw const *_reason;}
    ascend_ops_sharding::Error::Placement { operator: _operator, argument: _argument, placement: _placement, .. } => {let _: *const String = &raw const *_operator; let _: *const String = &raw const *_argument; let _: *const ascend_ops_sharding::Placement = &raw const *_placement;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_sharding::Layout) { let ascend_ops_sharding::Layout { .. } = x;  } };
const _: usize = <ascend_ops_sharding::Layout>::MAX_DIMS;
const _: () = { fn f(a0: &ascend_ops_sharding::Mesh, a1: usize) -> ascend_ops_sharding::Result<ascend_ops_sharding::Layout> { <ascend_ops_sharding::Layout>::replicated(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops_sharding::Mesh, a1: &[&[&str]]) -> ascend_ops_sharding::Result<ascend_ops_sharding::Layout> { <ascend_ops_sharding::Layout>::from_axis_names(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops_sharding::Mesh, a1: &[&[i64]]) -> ascend_ops_sharding::Result<ascend_ops_sharding::Layout> { <ascend_ops_sharding::Layout>::from_tensor_map(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_sharding::Layout, a1: &str, a2: ascend_ops_sharding::Reduction) -> ascend_ops_sharding::Result<ascend_ops_sharding::Layout> { <ascend_ops_sharding::Layout>::with_partial(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout) -> &'this ascend_ops_sharding::Mesh { <ascend_ops_sharding::Layout>::mesh(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout) -> usize { <ascend_ops_sharding::Layout>::ndim(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout) -> Vec<Vec<i64>> { <ascend_ops_sharding::Layout>::tensor_map(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout) -> &'this [Option<ascend_ops_sharding::Reduction>] { <ascend_ops_sharding::Layout>::partial(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout, a1: &[u64], a2: u64) -> ascend_ops_sharding::Result<Vec<u64>> { <ascend_ops_sharding::Layout>::local_shape(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout, a1: &[u64], a2: u64) -> ascend_ops_sharding::Result<Vec<ascend_ops_sharding::Piece>> { <ascend_ops_sharding::Layout>::pieces(a0, a1, a2) } };
const _: () = { fn f(a0: &ascend_ops_sharding::Mesh, a1: &[ascend_ops_sharding::Placement], a2: usize) -> ascend_ops_sharding::Result<ascend_ops_sharding::Layout> { <ascend_ops_sharding::Layout>::from_placements(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Layout) -> Vec<ascend_ops_sharding::Placement> { <ascend_ops_sharding::Layout>::placements(a0) } };
const _: () = { fn f(x: &ascend_ops_sharding::Mesh) { let ascend_ops_sharding::Mesh { .. } = x;  } };
const _: u64 = <ascend_ops_sharding::Mesh>::MAX_RANKS;
const _: usize = <ascend_ops_sharding::Mesh>::MAX_AXES;
const _: () = { fn f(a0: &[u64], a1: &[impl AsRef<str>]) -> ascend_ops_sharding::Result<ascend_ops_sharding::Mesh> { <ascend_ops_sharding::Mesh>::new(a0, a1) } };
const _: () = { fn f(a0: &[u64], a1: &[impl AsRef<str>], a2: &[u64]) -> ascend_ops_sharding::Result<ascend_ops_sharding::Mesh> { <ascend_ops_sharding::Mesh>::with_ranks(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Mesh) -> &'this [u64] { <ascend_ops_sharding::Mesh>::shape(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Mesh) -> &'this [String] { <ascend_ops_sharding::Mesh>::names(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Mesh) -> &'this [u64] { <ascend_ops_sharding::Mesh>::ranks(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Mesh, a1: &str) -> ascend_ops_sharding::Result<usize> { <ascend_ops_sharding::Mesh>::axis(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::Mesh, a1: u64) -> ascend_ops_sharding::Result<Vec<u64>> { <ascend_ops_sharding::Mesh>::coordinate(a0, a1) } };
const _: () = { fn f(x: &ascend_ops_sharding::Piece) { let ascend_ops_sharding::Piece { offsets: _offsets, lengths: _lengths } = x; let _: *const Vec<u64> = &raw const *_offsets; let _: *const Vec<u64> = &raw const *_lengths; } };
const _: () = { fn f(x: &ascend_ops_sharding::Placement) { match x {
    ascend_ops_sharding::Placement::Replicate => {}
    ascend_ops_sharding::Placement::Shard(_0) => {let _: *const i64 = &raw const *_0;}
    ascend_ops_sharding::Placement::StridedShard { dim: _dim, split_factor: _split_factor } => {let _: *const i64 = &raw const *_dim; let _: *const u64 = &raw const *_split_factor;}
    ascend_ops_sharding::Placement::Partial(_0) => {let _: *const ascend_ops_sharding::Reduction = &raw const *_0;}
    ascend_ops_sharding::Placement::Ragged(_0) => {let _: *const ascend_ops_sharding::RaggedShard = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_sharding::RaggedShard) { let ascend_ops_sharding::RaggedShard { .. } = x;  } };
const _: () = { fn f(a0: &[usize], a1: &[u64]) -> ascend_ops_sharding::Result<ascend_ops_sharding::RaggedShard> { <ascend_ops_sharding::RaggedShard>::new(a0, a1) } };
const _: () = { fn f(a0: u64, a1: u64) -> ascend_ops_sharding::Result<ascend_ops_sharding::RaggedShard> { <ascend_ops_sharding::RaggedShard>::from_shard(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard) -> std::ops::Range<usize> { <ascend_ops_sharding::RaggedShard>::dims(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard) -> impl std::iter::ExactSizeIterator<Item = u64> { <ascend_ops_sharding::RaggedShard>::local_units(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard, a1: &[u64], a2: usize) -> ascend_ops_sharding::Result<std::ops::Range<u64>> { <ascend_ops_sharding::RaggedShard>::slice(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard, a1: &[u64]) -> ascend_ops_sharding::Result<Vec<u64>> { <ascend_ops_sharding::RaggedShard>::splits(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard, a1: &ascend_ops_sharding::RaggedShard, a2: &[u64], a3: usize) -> ascend_ops_sharding::Result<ascend_ops_sharding::AllToAllSplits> { <ascend_ops_sharding::RaggedShard>::all_to_all_splits(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::RaggedShard, a1: &[u64], a2: usize) -> ascend_ops_sharding::Result<Vec<ascend_ops_sharding::Piece>> { <ascend_ops_sharding::RaggedShard>::pieces(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_sharding::Reduction) { match x {
    ascend_ops_sharding::Reduction::Sum => {}
    ascend_ops_sharding::Reduction::Avg => {}
    ascend_ops_sharding::Reduction::Max => {}
    ascend_ops_sharding::Reduction::Min => {}
    ascend_ops_sharding::Reduction::Prod => {}
    ascend_ops_sharding::Reduction::All => {}
    _ => {}
} } };
const _: () = { fn f(a0: ascend_ops_sharding::Reduction) -> &'static str { <ascend_ops_sharding::Reduction>::torch_name(a0) } };
const _: () = { fn f<T, E>(x: ascend_ops_sharding::Result<T, E>) -> Result<T, E> { x } };
const _: () = { fn f(x: &ascend_ops_sharding::rule::Axis) { match x {
    ascend_ops_sharding::rule::Axis::Split(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_sharding::rule::Axis::Whole(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_sharding::rule::Axis::Repeat(_0) => {let _: *const ascend_ops_sharding::rule::Repeat = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_sharding::rule::Counts) { match x {
    ascend_ops_sharding::rule::Counts::Uniform(_0) => {let _: *const u64 = &raw const *_0;}
    ascend_ops_sharding::rule::Counts::PerIndex(_0) => {let _: *const Vec<u64> = &raw const *_0;}
    ascend_ops_sharding::rule::Counts::Unknown => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_sharding::rule::Operand) { let ascend_ops_sharding::rule::Operand { .. } = x;  } };
const _: () = { fn f(a0: impl Into<String>, a1: Vec<ascend_ops_sharding::rule::Axis>) -> ascend_ops_sharding::rule::Operand { <ascend_ops_sharding::rule::Operand>::new(a0, a1) } };
const _: () = { fn f(a0: ascend_ops_sharding::rule::Operand, a1: Vec<String>) -> ascend_ops_sharding::rule::Operand { <ascend_ops_sharding::rule::Operand>::summed_over(a0, a1) } };
const _: () = { fn f(x: &ascend_ops_sharding::rule::Repeat) { let ascend_ops_sharding::rule::Repeat { .. } = x;  } };
const _: () = { fn f(a0: impl Into<String>, a1: u64, a2: ascend_ops_sharding::rule::Counts) -> ascend_ops_sharding::Result<ascend_ops_sharding::rule::Repeat> { <ascend_ops_sharding::rule::Repeat>::new(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_sharding::rule::Rule) { let ascend_ops_sharding::rule::Rule { .. } = x;  } };
const _: () = { fn f(a0: impl Into<String>, a1: Vec<ascend_ops_sharding::rule::Operand>, a2: Vec<ascend_ops_sharding::rule::Operand>) -> ascend_ops_sharding::rule::Rule { <ascend_ops_sharding::rule::Rule>::new(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::rule::Rule, a1: &[ascend_ops_sharding::Layout]) -> ascend_ops_sharding::Result<Vec<ascend_ops_sharding::Layout>> { <ascend_ops_sharding::rule::Rule>::infer(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_sharding::rule::Rule, a1: &[ascend_ops_sharding::Layout], a2: &[u64]) -> ascend_ops_sharding::Result<Vec<ascend_ops_sharding::Layout>> { <ascend_ops_sharding::rule::Rule>::nearest_accepted(a0, a1, a2) } };
const _: () = { fn f(x: ascend_ops_sharding::AllToAllSplits) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Layout) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Mesh) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Piece) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Placement) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::RaggedShard) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::Reduction) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = ascend_ops_sharding::Error> { x } };
const _: () = { fn f(x: ascend_ops_sharding::rule::Axis) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::rule::Counts) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::rule::Operand) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::rule::Repeat) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_sharding::rule::Rule) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
use ascend_ops_torch::{extension as _};
use ascend_ops_weights::{Block as _, Conversions as _, Counts as _, Coverage as _, DType as _, Difference as _, Error as _, Findings as _, Holder as _, Kind as _, Region as _, Report as _, ReportFolder as _, Result as _, Shard as _, Summary as _, TensorReport as _, Tiles as _, Verdict as _, Verifier as _, box_union_volume as _, local_block_box as _, tile_box as _};
const _: () = { fn f(x: &ascend_ops_weights::Block) { let ascend_ops_weights::Block { .. } = x;  } };
const _: () = { fn f(a0: ascend_ops_weights::Region, a1: &[u64], a2: &[impl AsRef<[i64]>]) -> ascend_ops_weights::Result<ascend_ops_weights::Block> { <ascend_ops_weights::Block>::new(a0, a1, a2) } };
const _: () = { fn f(x: &ascend_ops_weights::Conversions) { let ascend_ops_weights::Conversions { .. } = x;  } };
const _: () = { fn f(a0: impl AsRef<std::path::Path>) -> ascend_ops_weights::Result<ascend_ops_weights::Conversions> { <ascend_ops_weights::Conversions>::read(a0) } };
const _: () = { fn f(a0: &str) -> ascend_ops_weights::Result<ascend_ops_weights::Conversions> { <ascend_ops_weights::Conversions>::from_yaml(a0) } };
const _: () = { fn f(x: &ascend_ops_weights::Counts) { let ascend_ops_weights::Counts { elements: _elements, exact_reference_mismatches: _exact_reference_mismatches, load_dtype_mismatches: _load_dtype_mismatches, nonfinite_elements: _nonfinite_elements, max_abs_error: _max_abs_error, max_load_dtype_abs_error: _max_load_dtype_abs_error, .. } = x; let _: *const u64 = &raw const *_elements; let _: *const u64 = &raw const *_exact_reference_mismatches; let _: *const u64 = &raw const *_load_dtype_mismatches; let _: *const u64 = &raw const *_nonfinite_elements; let _: *const f64 = &raw const *_max_abs_error; let _: *const f64 = &raw const *_max_load_dtype_abs_error; } };
const _: () = { fn f(x: &ascend_ops_weights::Coverage) { let ascend_ops_weights::Coverage { covered: _covered, total: _total, first_missing: _first_missing, .. } = x; let _: *const u64 = &raw const *_covered; let _: *const u64 = &raw const *_total; let _: *const Option<Vec<u64>> = &raw const *_first_missing; } };
const _: () = { fn f(x: &ascend_ops_weights::DType) { match x {
    ascend_ops_weights::DType::Bool => {}
    ascend_ops_weights::DType::U8 => {}
    ascend_ops_weights::DType::I8 => {}
    ascend_ops_weights::DType::U16 => {}
    ascend_ops_weights::DType::I16 => {}
    ascend_ops_weights::DType::U32 => {}
    ascend_ops_weights::DType::I32 => {}
    ascend_ops_weights::DType::U64 => {}
    ascend_ops_weights::DType::I64 => {}
    ascend_ops_weights::DType::F8E4M3 => {}
    ascend_ops_weights::DType::F8E4M3Fnuz => {}
    ascend_ops_weights::DType::F8E5M2 => {}
    ascend_ops_weights::DType::F8E5M2Fnuz => {}
    ascend_ops_weights::DType::F8E8M0 => {}
    ascend_ops_weights::DType::F16 => {}
    ascend_ops_weights::DType::BF16 => {}
    ascend_ops_weights::DType::F32 => {}
    ascend_ops_weights::DType::F64 => {}
    _ => {}
} } };
const _: () = { fn f(a0: ascend_ops_weights::DType) -> usize { <ascend_ops_weights::DType>::size(a0) } };
const _: () = { fn f(x: &ascend_ops_weights::Difference) { let ascend_ops_weights::Difference { reference_index: _reference_index, reference_file: _reference_file, reference: _reference, expected: _expected, actual: _actual, model_tensor: _model_tensor, model_index: _model_index, model_dtype: _model_dtype, holder: _holder, .. } = x; let _: *const Option<Vec<u64>> = &raw const *_reference_index; let _: *const Option<String> = &raw const *_reference_file; let _: *const String = &raw const *_reference; let _: *const String = &raw const *_expected; let _: *const String = &raw const *_actual; let _: *const String = &raw const *_model_tensor; let _: *const Vec<u64> = &raw const *_model_index; let _: *const String = &raw const *_model_dtype; let _: *const ascend_ops_weights::Holder = &raw const *_holder; } };
const _: () = { fn f(x: &ascend_ops_weights::Error) { match x {
    ascend_ops_weights::Error::Geometry(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_weights::Error::Conversions(_0) => {let _: *const String = &raw const *_0;}
    ascend_ops_weights::Error::File { path: _path, problem: _problem, .. } => {let _: *const std::path::PathBuf = &raw const *_path; let _: *const String = &raw const *_problem;}
    ascend_ops_weights::Error::Input(_0) => {let _: *const String = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_weights::Findings) { let ascend_ops_weights::Findings { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops_weights::Holder) { match x {
    ascend_ops_weights::Holder::Rank(_0) => {let _: *const u32 = &raw const *_0;}
    ascend_ops_weights::Holder::File(_0) => {let _: *const String = &raw const *_0;}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_weights::Kind) { match x {
    ascend_ops_weights::Kind::Weight => {}
    ascend_ops_weights::Kind::Padding => {}
    ascend_ops_weights::Kind::Model => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_weights::Region) { let ascend_ops_weights::Region { .. } = x;  } };
const _: () = { fn f(a0: &[u64], a1: &[u64]) -> ascend_ops_weights::Result<ascend_ops_weights::Region> { <ascend_ops_weights::Region>::new(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Region) -> &'this [u64] { <ascend_ops_weights::Region>::offsets(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Region) -> &'this [u64] { <ascend_ops_weights::Region>::lengths(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Region) -> u64 { <ascend_ops_weights::Region>::volume(a0) } };
const _: () = { fn f(x: &ascend_ops_weights::Report) { let ascend_ops_weights::Report { passed: _passed, reference: _reference, summary: _summary, missing_files: _missing_files, ignored: _ignored, tensors: _tensors, .. } = x; let _: *const bool = &raw const *_passed; let _: *const String = &raw const *_reference; let _: *const ascend_ops_weights::Summary = &raw const *_summary; let _: *const Vec<String> = &raw const *_missing_files; let _: *const Vec<String> = &raw const *_ignored; let _: *const Vec<ascend_ops_weights::TensorReport> = &raw const *_tensors; } };
const _: () = { fn f(x: &ascend_ops_weights::ReportFolder) { let ascend_ops_weights::ReportFolder { .. } = x;  } };
const _: () = { fn f(a0: impl AsRef<std::path::Path>) -> ascend_ops_weights::Result<ascend_ops_weights::ReportFolder> { <ascend_ops_weights::ReportFolder>::create(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::ReportFolder, a1: &ascend_ops_weights::Report) -> ascend_ops_weights::Result<()> { <ascend_ops_weights::ReportFolder>::write(a0, a1) } };
const _: () = { fn f<T, E>(x: ascend_ops_weights::Result<T, E>) -> Result<T, E> { x } };
const _: () = { fn f<'a>(x: &ascend_ops_weights::Shard<'a>) { let ascend_ops_weights::Shard { .. } = x;  } };
const _: () = { fn f<'a>(a0: &'a str, a1: ascend_ops_weights::Region, a2: ascend_ops_weights::DType, a3: &'a [u8]) -> ascend_ops_weights::Result<ascend_ops_weights::Shard<'a>> { <ascend_ops_weights::Shard<'a>>::new(a0, a1, a2, a3) } };
const _: () = { fn f(x: &ascend_ops_weights::Summary) { let ascend_ops_weights::Summary { exact_tensors: _exact_tensors, dtype_cast_tensors: _dtype_cast_tensors, mismatched_tensors: _mismatched_tensors, incomplete_tensors: _incomplete_tensors, reference_elements: _reference_elements, reference_elements_covered: _reference_elements_covered, model_elements: _model_elements, model_elements_covered: _model_elements_covered, counts: _counts, .. } = x; let _: *const u64 = &raw const *_exact_tensors; let _: *const u64 = &raw const *_dtype_cast_tensors; let _: *const u64 = &raw const *_mismatched_tensors; let _: *const u64 = &raw const *_incomplete_tensors; let _: *const u64 = &raw const *_reference_elements; let _: *const u64 = &raw const *_reference_elements_covered; let _: *const u64 = &raw const *_model_elements; let _: *const u64 = &raw const *_model_elements_covered; let _: *const ascend_ops_weights::Counts = &raw const *_counts; } };
const _: () = { fn f(x: &ascend_ops_weights::TensorReport) { let ascend_ops_weights::TensorReport { name: _name, kind: _kind, result: _result, counts: _counts, coverage: _coverage, first_difference: _first_difference, mismatched_in: _mismatched_in, note: _note, .. } = x; let _: *const String = &raw const *_name; let _: *const ascend_ops_weights::Kind = &raw const *_kind; let _: *const ascend_ops_weights::Verdict = &raw const *_result; let _: *const ascend_ops_weights::Counts = &raw const *_counts; let _: *const ascend_ops_weights::Coverage = &raw const *_coverage; let _: *const Option<Box<ascend_ops_weights::Difference>> = &raw const *_first_difference; let _: *const Vec<ascend_ops_weights::Holder> = &raw const *_mismatched_in; let _: *const Option<String> = &raw const *_note; } };
const _: () = { fn f(x: &ascend_ops_weights::Tiles) { let ascend_ops_weights::Tiles { .. } = x;  } };
const _: () = { fn f(x: &ascend_ops_weights::Verdict) { match x {
    ascend_ops_weights::Verdict::Mismatch => {}
    ascend_ops_weights::Verdict::Incomplete => {}
    ascend_ops_weights::Verdict::DtypeCast => {}
    ascend_ops_weights::Verdict::Exact => {}
    _ => {}
} } };
const _: () = { fn f(x: &ascend_ops_weights::Verifier) { let ascend_ops_weights::Verifier { .. } = x;  } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: impl AsRef<std::path::Path>, a2: impl Fn(u64, u64) + Sync) -> ascend_ops_weights::Result<ascend_ops_weights::Report> { <ascend_ops_weights::Verifier>::verify_files(a0, a1, a2) } };
const _: () = { fn f(a0: impl AsRef<std::path::Path>, a1: &ascend_ops_weights::Conversions, a2: usize) -> ascend_ops_weights::Result<ascend_ops_weights::Verifier> { <ascend_ops_weights::Verifier>::new(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier) -> ascend_ops_weights::Findings { <ascend_ops_weights::Verifier>::findings(a0) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: &str) -> bool { <ascend_ops_weights::Verifier>::expects(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: &mut ascend_ops_weights::Findings, a2: &ascend_ops_weights::Holder, a3: &str, a4: &[u64], a5: u32) -> ascend_ops_weights::Result<bool> { <ascend_ops_weights::Verifier>::announce(a0, a1, a2, a3, a4, a5) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: &mut ascend_ops_weights::Findings, a2: &str) { <ascend_ops_weights::Verifier>::ignore(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: &mut ascend_ops_weights::Findings, a2: &ascend_ops_weights::Holder, a3: &[ascend_ops_weights::Shard<'_>]) -> ascend_ops_weights::Result<()> { <ascend_ops_weights::Verifier>::compare(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this ascend_ops_weights::Verifier, a1: impl IntoIterator<Item = ascend_ops_weights::Findings>) -> ascend_ops_weights::Result<ascend_ops_weights::Report> { <ascend_ops_weights::Verifier>::report(a0, a1) } };
const _: () = { fn f(a0: &[ascend_ops_weights::Region]) -> ascend_ops_weights::Result<u64> { ascend_ops_weights::box_union_volume(a0) } };
const _: () = { fn f(a0: &ascend_ops_weights::Block, a1: &ascend_ops_weights::Region) -> ascend_ops_weights::Result<Option<ascend_ops_weights::Region>> { ascend_ops_weights::local_block_box(a0, a1) } };
const _: () = { fn f(a0: &ascend_ops_weights::Region, a1: u64) -> ascend_ops_weights::Result<ascend_ops_weights::Tiles> { ascend_ops_weights::tile_box(a0, a1) } };
const _: () = { fn f(x: (Vec<u64>, Vec<u64>)) -> impl From<ascend_ops_weights::Region> { x } };
const _: () = { fn f(x: ascend_ops_weights::Block) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Conversions) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Counts) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'de>(x: ascend_ops_weights::Counts) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_weights::Coverage) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::DType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = ascend_ops_weights::Error> { x } };
const _: () = { fn f(x: ascend_ops_weights::Difference) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'de>(x: ascend_ops_weights::Difference) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_weights::Error) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Findings) -> impl Clone + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'de>(x: ascend_ops_weights::Findings) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_weights::Holder) -> impl Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'de>(x: ascend_ops_weights::Holder) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_weights::Kind) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Region) -> impl Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + TryFrom<(Vec<u64>, Vec<u64>), Error = ascend_ops_weights::Error> + Unpin + serde::Serialize + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'de>(x: ascend_ops_weights::Region) -> impl serde::Deserialize<'de> { x } };
const _: () = { fn f(x: ascend_ops_weights::Report) -> impl Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::ReportFolder) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f<'a>(x: ascend_ops_weights::Shard<'a>) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Summary) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::TensorReport) -> impl Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Tiles) -> impl Clone + Iterator<Item = ascend_ops_weights::Region> + Send + Sync + Unpin + std::fmt::Debug + std::iter::FusedIterator + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Verdict) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { x } };
const _: () = { fn f(x: ascend_ops_weights::Verifier) -> impl Send + Sync + Unpin { x } };
