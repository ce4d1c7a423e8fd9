//! The runtime's C functions: one list, from which each slot gets its own copy.

use std::ffi::{c_char, c_void};

use crate::acl::{CannVersion, MemoryProperties, NO_TIMEOUT, OVERFLOW_TO_INFINITY, RUNS_ON_HOST};
use crate::aclnn::{Numbering, data_type_size, launch_cache};
use crate::argument::{DescriptorKind, TensorDesc};
use crate::device::Address;
use crate::handle::{Handle, SLOTS};
use crate::hccl::{self, RootInfo, SendRecvItem};
use crate::objects::EventKind;
use crate::pointer::{Array, Out, Text};
use crate::release::Release;
use crate::slots::{self, Locked};
use crate::status::UNINITIALIZED;

/// Calls `$callback!` with every runtime function, as `name(parameters) -> result, since release => body`.
/// The result is a status unless given.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_runtime_function {
    ($callback:ident) => { $callback! {
        aclInit(_config: Text) => |s| s.init();
        aclFinalize() => |s| s.finalize();
        aclFinalizeReference(left: Out<u64>), since V8_5 => |s| s.finalize_reference(left);
        aclnnInit(_config: Text) => |s| s.init_aclnn();
        aclnnFinalize() => |s| s.finalize_aclnn();
        aclGetRecentErrMsg() -> *const c_char => |s| s.take_error_text();
        aclrtGetSocName() -> *const c_char => |s| Ok(s.settings.soc.as_ptr());
        aclrtGetVersion(major: Out<i32>, minor: Out<i32>, patch: Out<i32>) => |s| s.interface_version(major, minor, patch);
        aclsysGetCANNVersion(package: i32, version: Out<CannVersion>) => |s| s.package_version(package, version);
        aclsysGetVersionStr(package: Text, version: Out<c_char>), since V8_5 => |s| s.package_version_text(package, version);
        aclsysGetVersionNum(package: Text, version: Out<i32>), since V8_5 => |s| s.package_version_number(package, version);
        aclrtGetRunMode(mode: Out<i32>) => |_| mode.set(RUNS_ON_HOST);
        aclrtSetSysParamOpt(option: i32, value: i64) => |s| s.set_option(option, value);
        aclrtGetSysParamOpt(option: i32, value: Out<i64>) => |s| s.option(option, value);
        aclrtCtxSetSysParamOpt(option: i32, value: i64) => |s| s.set_context_option(option, value);
        aclrtCtxGetSysParamOpt(option: i32, value: Out<i64>) => |s| s.context_option(option, value);
        aclrtSetDeviceSatMode(mode: i32) => |s| s.set_overflow_mode(mode);
        aclrtGetDeviceSatMode(mode: Out<i32>) => |_| mode.set(OVERFLOW_TO_INFINITY);
        // No kernel hangs here, so no time limit ever expires.
        aclrtSetOpExecuteTimeOut(_seconds: u32) => |s| s.check_initialized(UNINITIALIZED);
        // Nor does this one: ranks that would wait for ever are found, and a slow rank is no error.
        aclrtSetOpWaitTimeout(_seconds: u32) => |s| s.check_initialized(UNINITIALIZED);

        aclrtGetDeviceCount(count: Out<u32>) => |s| count.set(s.devices.len() as u32);
        aclGetDeviceCapability(device: i32, which: i32, value: Out<i64>) => |s| s.capability(device, which, value);
        aclrtSetDevice(device: i32) => |s| s.set_device(device);
        aclrtGetDevice(device: Out<i32>) => |s| s.get_device(device);
        aclrtGetPrimaryCtxState(device: i32, flags: usize, active: Out<i32>), since V8_5 => |s| s.primary_context_state(device, flags, active);
        aclrtResetDevice(device: i32) => |s| s.reset_device(device, false);
        aclrtResetDeviceForce(device: i32) => |s| s.reset_device(device, true);
        aclrtSynchronizeDevice() => |s| s.synchronize_device(NO_TIMEOUT);
        aclrtSynchronizeDeviceWithTimeout(timeout: i32) => |s| s.synchronize_device(timeout);
        aclrtDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) => |s| s.can_access_peer(can, device, peer);
        aclrtDeviceEnablePeerAccess(peer: i32, _flags: u32) => |s| s.set_peer_access(peer, true);
        aclrtDeviceDisablePeerAccess(peer: i32) => |s| s.set_peer_access(peer, false);
        aclrtCreateContext(context: Out<Handle>, device: i32) => |s| s.create_context(context, device);
        aclrtDestroyContext(context: Handle) => |s| s.destroy_context(context);
        aclrtSetCurrentContext(context: Handle) => |s| s.set_current_context(context);
        aclrtGetCurrentContext(context: Out<Handle>) => |s| s.get_current_context(context);

        aclrtCreateStream(stream: Out<Handle>) => |s| s.create_stream(stream);
        aclrtCreateStreamWithConfig(stream: Out<Handle>, _priority: u32, _flags: u32) => |s| s.create_stream(stream);
        aclrtDestroyStream(stream: Handle) => |s| s.destroy_stream(stream);
        aclrtDestroyStreamForce(stream: Handle) => |s| s.destroy_stream(stream);
        aclrtSynchronizeStream(stream: Handle) => |s| s.synchronize_stream(stream, NO_TIMEOUT);
        aclrtSynchronizeStreamWithTimeout(stream: Handle, timeout: i32) => |s| s.synchronize_stream(stream, timeout);
        aclrtStreamQuery(stream: Handle, status: Out<i32>) => |s| s.query_stream(stream, status);
        aclrtSetStreamFailureMode(stream: Handle, mode: u64) => |s| s.set_failure_mode(stream, mode);
        aclrtSetStreamAttribute(stream: Handle, attribute: i32, value: Array<u64>), since V8_5 => |s| s.set_stream_attribute(stream, attribute, value);
        aclrtStreamGetId(stream: Handle, id: Out<i32>) => |s| id.set(s.any_stream(stream)?.index() as i32);
        aclrtStreamWaitEvent(stream: Handle, event: Handle) => |s| s.wait_event(stream, event);
        aclrtValueWrite(word: Address, value: u64, flags: u32, stream: Handle), since V8_5 => |s| s.write_value(word, value, flags, stream);
        aclrtValueWait(word: Address, operand: u64, comparison: u32, stream: Handle), since V8_5 => |s| s.wait_value(word, operand, comparison, stream);

        aclrtGetDeviceResLimit(device: i32, core: i32, limit: Out<u32>), since V8_5 => |s| s.device_limit(device, core, limit);
        aclrtSetDeviceResLimit(device: i32, core: i32, limit: u32), since V8_5 => |s| s.set_device_limit(device, core, limit);
        aclrtResetDeviceResLimit(device: i32), since V8_5 => |s| s.reset_device_limits(device);
        aclrtGetStreamResLimit(stream: Handle, core: i32, limit: Out<u32>), since V8_5 => |s| s.stream_limit(stream, core, limit);
        aclrtSetStreamResLimit(stream: Handle, core: i32, limit: u32), since V8_5 => |s| s.set_stream_limit(stream, core, limit);
        aclrtResetStreamResLimit(stream: Handle), since V8_5 => |s| s.reset_stream_limits(stream);
        aclrtUseStreamResInCurrentThread(stream: Handle), since V8_5 => |s| s.use_stream_limits(stream);
        aclrtUnuseStreamResInCurrentThread(stream: Handle), since V8_5 => |s| s.stop_using_stream_limits(stream);
        aclrtGetResInCurrentThread(core: i32, limit: Out<u32>), since V8_5 => |s| s.thread_limit(core, limit);

        aclmdlRICaptureBegin(stream: Handle, mode: i32) => |s| s.begin_capture(stream, mode);
        aclmdlRICaptureEnd(stream: Handle, graph: Out<Handle>) => |s| s.end_capture(stream, graph);
        aclmdlRIExecuteAsync(graph: Handle, stream: Handle) => |s| s.replay(graph, stream);
        aclmdlRICaptureThreadExchangeMode(mode: Out<i32>) => |s| s.exchange_capture_mode(mode);
        aclmdlRIGetId(graph: Handle, id: Out<u32>), since V9_1 => |s| s.graphs.get(graph).and_then(|_| id.set(graph.index() as u32));
        aclmdlRIDestroy(graph: Handle) => |s| s.destroy_graph(graph);
        aclmdlRICaptureTaskGrpBegin(stream: Handle) => |s| s.begin_task_group(stream);
        aclmdlRICaptureTaskGrpEnd(stream: Handle, group: Out<Handle>) => |s| s.end_task_group(stream, group);
        aclmdlRICaptureTaskUpdateBegin(stream: Handle, group: Handle) => |s| s.begin_task_update(stream, group);
        aclmdlRICaptureTaskUpdateEnd(stream: Handle) => |s| s.end_task_update(stream);
        aclmdlRICaptureGetInfo(stream: Handle, status: Out<i32>, graph: Out<Handle>) => |s| s.capture_info(stream, status, graph);

        aclrtCreateEvent(event: Out<Handle>) => |s| s.create_event(event, EventKind::Plain);
        aclrtCreateEventWithFlag(event: Out<Handle>, flags: u32) => |s| s.create_event(event, EventKind::WithFlags(flags));
        aclrtCreateEventExWithFlag(event: Out<Handle>, flags: u32) => |s| s.create_event(event, EventKind::Ex(flags));
        aclrtDestroyEvent(event: Handle) => |s| s.destroy_event(event);
        aclrtRecordEvent(event: Handle, stream: Handle) => |s| s.record_event(event, stream);
        aclrtResetEvent(event: Handle, stream: Handle) => |s| s.reset_event(event, stream);
        aclrtQueryEventStatus(event: Handle, status: Out<i32>) => |s| s.query_event(event, status);
        aclrtSynchronizeEvent(event: Handle) => |s| s.synchronize_event(event, NO_TIMEOUT);
        aclrtSynchronizeEventWithTimeout(event: Handle, timeout: i32) => |s| s.synchronize_event(event, timeout);
        aclrtEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) => |s| s.elapsed_time(milliseconds, start, end);

        aclrtMalloc(address: Out<Address>, size: usize, policy: i32) => |s| s.malloc(address, size, policy, true);
        aclrtMallocAlign32(address: Out<Address>, size: usize, policy: i32) => |s| s.malloc(address, size, policy, false);
        aclrtFree(address: Address) => |s| s.free(address, true);
        aclrtFreeWithDevSync(address: Address), since V8_5 => |s| s.synchronize_device(NO_TIMEOUT).and_then(|()| s.free(address, true));
        aclrtMallocHost(address: Out<Address>, size: usize) => |s| s.malloc_host(address, size);
        aclrtFreeHost(address: Address) => |s| s.free(address, false);
        aclrtGetMemInfo(attribute: i32, free: Out<usize>, total: Out<usize>) => |s| s.memory_info(attribute, free, total);
        aclrtMemGetAllocationGranularity(properties: Array<MemoryProperties>, option: i32, granularity: Out<usize>) => |s| s.granularity(properties, option, granularity);
        aclrtReserveMemAddress(address: Out<Address>, size: usize, alignment: usize, wanted: Address, flags: u64) => |s| s.reserve_addresses(address, size, alignment, wanted, flags);
        aclrtReleaseMemAddress(address: Address) => |s| s.release_addresses(address);
        aclrtMallocPhysical(handle: Out<Handle>, size: usize, properties: Array<MemoryProperties>, flags: u64) => |s| s.malloc_physical(handle, size, properties, flags);
        aclrtFreePhysical(handle: Handle) => |s| s.free_physical(handle);
        aclrtMapMem(address: Address, size: usize, offset: usize, handle: Handle, flags: u64) => |s| s.map_memory(address, size, offset, handle, flags);
        aclrtUnmapMem(address: Address) => |s| s.unmap_memory(address);
        aclrtMemcpy(to: Address, room: usize, from: Address, count: usize, kind: i32) => |s| s.memcpy(to, room, from, count, kind, None);
        aclrtMemcpyAsync(to: Address, room: usize, from: Address, count: usize, kind: i32, stream: Handle) => |s| s.memcpy(to, room, from, count, kind, Some(stream));
        aclrtMemset(to: Address, room: usize, value: i32, count: usize) => |s| s.memset(to, room, value, count, None);
        aclrtMemsetAsync(to: Address, room: usize, value: i32, count: usize, stream: Handle) => |s| s.memset(to, room, value, count, Some(stream));
        aclDataTypeSize(dtype: i32) -> usize => |_| Ok(data_type_size(dtype));
        aclFloat16ToFloat(value: u16) -> f32 => |_| Ok(half::f16::from_bits(value).to_f32());
        aclFloatToFloat16(value: f32) -> u16 => |_| Ok(half::f16::from_f32(value).to_bits());

        aclCreateTensor(view: Array<i64>, rank: u64, dtype: i32, strides: Array<i64>, offset: i64, format: i32, storage: Array<i64>, storage_rank: u64, data: Address) -> Handle
            => |s| s.create_tensor(TensorDesc::new((view, rank), dtype, strides, offset, format, (storage, storage_rank), data)?);
        aclCreateScalar(value: Array<u8>, dtype: i32) -> Handle => |s| s.create_scalar(value, dtype);
        aclCreateIntArray(values: Array<i64>, len: u64) -> Handle => |s| s.create_ints(values, len);
        aclCreateFloatArray(values: Array<f32>, len: u64) -> Handle => |s| s.create_floats(values, len);
        aclCreateBoolArray(values: Array<u8>, len: u64) -> Handle => |s| s.create_bools(values, len);
        aclCreateTensorList(tensors: Array<Handle>, len: u64) -> Handle => |s| s.create_list(tensors, len, DescriptorKind::TensorList);
        aclCreateScalarList(scalars: Array<Handle>, len: u64) -> Handle => |s| s.create_list(scalars, len, DescriptorKind::ScalarList);
        aclDestroyTensor(tensor: Handle) => |s| s.destroy_descriptor(tensor, DescriptorKind::Tensor);
        aclDestroyScalar(scalar: Handle) => |s| s.destroy_descriptor(scalar, DescriptorKind::Scalar);
        aclDestroyIntArray(array: Handle) => |s| s.destroy_descriptor(array, DescriptorKind::IntArray);
        aclDestroyFloatArray(array: Handle) => |s| s.destroy_descriptor(array, DescriptorKind::FloatArray);
        aclDestroyBoolArray(array: Handle) => |s| s.destroy_descriptor(array, DescriptorKind::BoolArray);
        aclDestroyTensorList(list: Handle) => |s| s.destroy_descriptor(list, DescriptorKind::TensorList);
        aclDestroyScalarList(list: Handle) => |s| s.destroy_descriptor(list, DescriptorKind::ScalarList);
        aclGetViewShape(tensor: Handle, dims: Out<*mut i64>, rank: Out<u64>) => |s| s.read_dims(tensor, dims, rank, |t| &t.shape);
        aclGetViewStrides(tensor: Handle, dims: Out<*mut i64>, rank: Out<u64>) => |s| s.read_dims(tensor, dims, rank, |t| &t.strides);
        aclGetStorageShape(tensor: Handle, dims: Out<*mut i64>, rank: Out<u64>) => |s| s.read_dims(tensor, dims, rank, |t| &t.storage);
        aclGetViewOffset(tensor: Handle, offset: Out<i64>) => |s| s.read_tensor(tensor, offset, |t| t.offset);
        aclGetFormat(tensor: Handle, format: Out<i32>) => |s| s.read_tensor(tensor, format, |t| t.format);
        aclGetDataType(tensor: Handle, dtype: Out<i32>) => |s| s.read_tensor(tensor, dtype, |t| t.dtype);
        aclGetRawTensorAddr(tensor: Handle, data: Out<Address>) => |s| s.read_tensor(tensor, data, |t| t.data);
        aclGetIntArraySize(array: Handle, len: Out<u64>) => |s| s.read_len(array, len, DescriptorKind::IntArray);
        aclGetFloatArraySize(array: Handle, len: Out<u64>) => |s| s.read_len(array, len, DescriptorKind::FloatArray);
        aclGetBoolArraySize(array: Handle, len: Out<u64>) => |s| s.read_len(array, len, DescriptorKind::BoolArray);
        aclGetTensorListSize(list: Handle, len: Out<u64>) => |s| s.read_len(list, len, DescriptorKind::TensorList);
        aclGetScalarListSize(list: Handle, len: Out<u64>) => |s| s.read_len(list, len, DescriptorKind::ScalarList);

        aclnnCalculateMatmulWeightSize(shape: Handle, size: Out<u64>) => |s| s.weight_size(shape, None, size);
        aclnnCalculateMatmulWeightSizeV2(shape: Handle, dtype: i32, size: Out<u64>) => |s| s.weight_size(shape, Some(dtype), size);
        aclnnNpuFormatCastCalculateSizeAndFormat(tensor: Handle, format: i32, factor: i32, dims: Out<*mut i64>, rank: Out<u64>, actual: Out<i32>), since V8_5
            => |s| s.cast_storage(tensor, [format, factor], (dims, rank), actual);

        aclDestroyAclOpExecutor(executor: Handle) => |s| s.destroy_executor(executor);
        aclSetAclOpExecutorRepeatable(executor: Handle) => |s| s.make_repeatable(executor);
        aclSetTensorAddr(executor: Handle, index: usize, tensor: Handle, data: Address) => |s| s.set_address(executor, Numbering::InputsThenOutputs, index, tensor, data);
        aclSetInputTensorAddr(executor: Handle, index: usize, tensor: Handle, data: Address) => |s| s.set_address(executor, Numbering::Inputs, index, tensor, data);
        aclSetOutputTensorAddr(executor: Handle, index: usize, tensor: Handle, data: Address) => |s| s.set_address(executor, Numbering::Outputs, index, tensor, data);

        HcclGetRootInfo(info: Out<RootInfo>) => |s| s.make_root_info(info);
        HcclCommInitRootInfo(size: u32, info: Array<RootInfo>, rank: u32, comm: Out<Handle>) => |s| s.init_from_root((size, rank), info, None, comm);
        HcclCommInitRootInfoConfig(size: u32, info: Array<RootInfo>, rank: u32, config: Array<u8>, comm: Out<Handle>) => |s| s.init_from_root((size, rank), info, Some(config), comm);
        HcclCommInitAll(size: u32, devices: Array<i32>, comms: Out<Handle>) => |s| s.init_all(size, devices, comms);
        HcclCreateSubCommConfig(parent: Array<Handle>, size: u32, ranks: Array<u32>, id: u64, rank: u32, config: Array<u8>, comm: Out<Handle>)
            => |s| s.split_communicator(parent, (size, ranks), (id, rank), config, comm);
        HcclCommDestroy(comm: Handle) => |s| s.destroy_communicator(comm);
        HcclGetRankSize(comm: Handle, size: Out<u32>) => |s| size.set(s.communicator(comm)?.member.size as u32);
        HcclGetRankId(comm: Handle, rank: Out<u32>) => |s| rank.set(s.communicator(comm)?.member.rank as u32);
        HcclGetCommName(comm: Handle, name: Out<c_char>) => |s| s.communicator_name(comm, name);
        HcclGetCommAsyncError(comm: Handle, result: Out<i32>) => |s| s.asynchronous_error(comm, result);
        HcclGetErrorString(result: i32) -> *const c_char => |_| Ok(hccl::error_string(result));
        HcclGetCommConfigCapability() -> u32 => |s| Ok(s.config_capability());
        HcclSetConfig(option: i32, value: i32) => |s| s.hccl_option(option).map(|it| *it = value);
        HcclGetConfig(option: i32, value: Out<i32>) => |s| value.set(*s.hccl_option(option)?);

        HcclAllReduce(send: Address, receive: Address, count: u64, dtype: i32, op: i32, comm: Handle, stream: Handle)
            => |s| s.all_reduce([send, receive], count, (dtype, op), (comm, stream));
        HcclReduce(send: Address, receive: Address, count: u64, dtype: i32, op: i32, root: u32, comm: Handle, stream: Handle)
            => |s| s.reduce([send, receive], count, (dtype, op), root, (comm, stream));
        HcclReduceScatter(send: Address, receive: Address, count: u64, dtype: i32, op: i32, comm: Handle, stream: Handle)
            => |s| s.reduce_scatter([send, receive], count, (dtype, op), (comm, stream));
        HcclReduceScatterV(send: Address, counts: Array<u64>, offsets: Array<u64>, receive: Address, count: u64, dtype: i32, op: i32, comm: Handle, stream: Handle)
            => |s| s.reduce_scatter_uneven((send, counts, offsets), (receive, count), (dtype, op), (comm, stream));
        HcclBroadcast(buffer: Address, count: u64, dtype: i32, root: u32, comm: Handle, stream: Handle) => |s| s.broadcast(buffer, count, dtype, root, (comm, stream));
        HcclScatter(send: Address, receive: Address, count: u64, dtype: i32, root: u32, comm: Handle, stream: Handle)
            => |s| s.scatter([send, receive], count, dtype, root, (comm, stream));
        HcclAllGather(send: Address, receive: Address, count: u64, dtype: i32, comm: Handle, stream: Handle) => |s| s.all_gather([send, receive], count, dtype, (comm, stream));
        HcclAllGatherV(send: Address, count: u64, receive: Address, counts: Array<u64>, offsets: Array<u64>, dtype: i32, comm: Handle, stream: Handle)
            => |s| s.all_gather_uneven((send, count), (receive, counts, offsets), dtype, (comm, stream));
        HcclAlltoAll(send: Address, send_count: u64, send_dtype: i32, receive: Address, count: u64, dtype: i32, comm: Handle, stream: Handle)
            => |s| s.all_to_all([send, receive], [send_count, count], [send_dtype, dtype], (comm, stream));
        HcclAlltoAllV(send: Address, send_counts: Array<u64>, send_offsets: Array<u64>, send_dtype: i32, receive: Address, counts: Array<u64>, offsets: Array<u64>, dtype: i32, comm: Handle, stream: Handle)
            => |s| s.all_to_all_uneven((send, send_counts, send_offsets), (receive, counts, offsets), [send_dtype, dtype], (comm, stream));
        HcclAlltoAllVC(send: Address, matrix: Array<u64>, send_dtype: i32, receive: Address, dtype: i32, comm: Handle, stream: Handle), since V8_5
            => |s| s.all_to_all_by_matrix([send, receive], matrix, [send_dtype, dtype], (comm, stream));
        HcclBarrier(comm: Handle, stream: Handle) => |s| s.barrier((comm, stream));
        HcclSend(buffer: Address, count: u64, dtype: i32, peer: u32, comm: Handle, stream: Handle) => |s| s.send_or_receive(SendRecvItem::send(buffer, count, dtype, peer), comm, stream);
        HcclRecv(buffer: Address, count: u64, dtype: i32, peer: u32, comm: Handle, stream: Handle) => |s| s.send_or_receive(SendRecvItem::receive(buffer, count, dtype, peer), comm, stream);
        HcclBatchSendRecv(items: Array<SendRecvItem>, len: u32, comm: Handle, stream: Handle) => |s| s.send_and_receive(items, len, comm, stream);
        HcclGroupStart(), since V9_0 => |s| s.start_group();
        HcclGroupEnd(), since V9_0 => |s| s.end_group();
    } };
}

/// How a body's result reaches C.
trait Returns: Sized {
    type Success;

    fn from_result(result: Result<Self::Success, i32>) -> Self;
}

impl Returns for i32 {
    type Success = ();

    fn from_result(result: Result<(), i32>) -> i32 {
        result.err().unwrap_or(0)
    }
}

macro_rules! fails_as {
    ($($type:ty = $failure:expr),*) => {$(
        impl Returns for $type {
            type Success = Self;

            fn from_result(result: Result<Self, i32>) -> Self {
                result.unwrap_or($failure)
            }
        }
    )*};
}

fails_as!(Handle = Handle::NULL, *const c_char = std::ptr::null(), usize = 0, u32 = 0, f32 = f32::NAN, u16 = 0);

/// The first of its arguments: an optional part of a row, followed by its default.
macro_rules! first {
    (type $chosen:ty $(, $rest:ty)?) => {
        $chosen
    };
    ($chosen:ident $(, $rest:ident)?) => {
        Release::$chosen
    };
}

macro_rules! define {
    ($($name:ident($($param:ident: $type:ty),*) $(-> $result:ty)? $(, since $release:ident)? => $body:expr;)*) => {
        /// The functions with the slot as an argument, so that the copies are only a jump each.
        #[allow(non_snake_case, clippy::too_many_arguments)]
        mod shared {
            use super::*;
            $(
                #[inline(never)]
                pub(super) fn $name($($param: $type,)* slot: usize) -> first!(type $($result,)? i32) {
                    Returns::from_result(call(slot, stringify!($name), $body))
                }
            )*
        }

        #[allow(non_snake_case, clippy::just_underscores_and_digits)]
        mod slotted {
            use super::*;
            $(
                pub(super) extern "C" fn $name<const SLOT: usize>($($param: $type),*) -> first!(type $($result,)? i32) {
                    shared::$name($($param,)* SLOT)
                }
            )*
        }

        const NAMES: &[(&str, Release)] = &[$((stringify!($name), first!($($release,)? V8_1))),*];

        const fn addresses<const SLOT: usize>() -> [*const c_void; NAMES.len()] {
            [$(slotted::$name::<SLOT> as *const c_void),*]
        }
    };
}

for_each_runtime_function!(define);

fn call<T>(
    slot: usize,
    name: &'static str,
    body: impl FnOnce(&mut Locked) -> crate::status::Outcome<T>,
) -> Result<T, i32> {
    slots::enter(slot, name, |state| {
        state.admit(name)?;
        body(state).map_err(|refusal| hccl::with_hccl_result(name, refusal))
    })
}

macro_rules! by_slot {
    ($($eights:literal)*) => {
        &[$(
            addresses::<{ $eights * 8 }>(), addresses::<{ $eights * 8 + 1 }>(),
            addresses::<{ $eights * 8 + 2 }>(), addresses::<{ $eights * 8 + 3 }>(),
            addresses::<{ $eights * 8 + 4 }>(), addresses::<{ $eights * 8 + 5 }>(),
            addresses::<{ $eights * 8 + 6 }>(), addresses::<{ $eights * 8 + 7 }>(),
        )*]
    };
}

const ADDRESSES: &[[*const c_void; NAMES.len()]; SLOTS] = by_slot!(0 1 2 3 4 5 6 7);

/// A slot's copy of a function, and the first release that has it.
pub(crate) fn find(slot: usize, name: &str) -> Option<(*const c_void, Release)> {
    if let Some(index) = NAMES.iter().position(|(known, _)| *known == name) {
        return Some((ADDRESSES[slot][index], NAMES[index].1));
    }
    let (_, address) = launch_cache::FUNCTIONS
        .iter()
        .find(|(known, _)| *known == name)?;
    Some((*address, Release::V8_1))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let of_cache = launch_cache::FUNCTIONS.iter().map(|(name, _)| *name);
    NAMES.iter().map(|(name, _)| *name).chain(of_cache)
}
