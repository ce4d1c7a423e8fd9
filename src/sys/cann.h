/* The part of CANN's C ABI that this library relies on.
 *
 * `bindings.rs` is generated from this file; a build with the feature `bindgen` checks that it is
 * current, and compares every function and constant with CANN's own headers. C enums are written
 * as plain integers, because they gain values between releases. */
#ifndef ASCEND_OPS_CANN_H
#define ASCEND_OPS_CANN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t aclError;
typedef int32_t aclnnStatus;
typedef int32_t aclDataType;
typedef int32_t aclFormat;
typedef int32_t aclrtMemMallocPolicy;
typedef int32_t aclrtMemcpyKind;
typedef int32_t aclrtMemAttr;
typedef int32_t aclrtStreamStatus;
typedef int32_t aclrtEventRecordedStatus;
typedef int32_t aclmdlRICaptureStatus;
typedef int32_t aclmdlRICaptureMode;
typedef int32_t aclCANNPackageName;

typedef void *aclrtContext;
typedef void *aclrtStream;
typedef void *aclrtEvent;
typedef void *aclmdlRI;
typedef void *aclrtTaskGrp;

typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalarList aclScalarList;
typedef struct aclOpExecutor aclOpExecutor;

typedef struct aclCANNPackageVersion {
    char version[128];
    char parts[384];
} aclCANNPackageVersion;

/* Status codes of the runtime. */
static const aclError ACL_SUCCESS = 0;
static const aclError ACL_ERROR_INVALID_PARAM = 100000;
static const aclError ACL_ERROR_UNINITIALIZE = 100001;
static const aclError ACL_ERROR_REPEAT_INITIALIZE = 100002;
static const aclError ACL_ERROR_REPEAT_FINALIZE = 100037;
static const aclError ACL_ERROR_RT_PARAM_INVALID = 107000;
static const aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
static const aclError ACL_ERROR_RT_CONTEXT_NULL = 107002;
static const aclError ACL_ERROR_RT_STREAM_CONTEXT = 107003;
static const aclError ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID = 107006;
static const aclError ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL = 107007;
static const aclError ACL_ERROR_RT_ADDR_UNALIGNED = 107008;
static const aclError ACL_ERROR_RT_INVALID_HANDLE = 107017;
static const aclError ACL_ERROR_RT_STREAM_CAPTURED = 107027;
static const aclError ACL_ERROR_RT_EVENT_CAPTURED = 107028;
static const aclError ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT = 107030;
static const aclError ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD = 107038;
static const aclError ACL_ERROR_BAD_ALLOC = 200000;
static const aclError ACL_ERROR_API_NOT_SUPPORT = 200001;
static const aclError ACL_ERROR_FEATURE_UNSUPPORTED = 200006;
static const aclError ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
static const aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
static const aclError ACL_ERROR_RT_MEMORY_FREE = 207002;
static const aclError ACL_ERROR_RT_NO_DEVICE = 207004;
static const aclError ACL_ERROR_RT_NO_EVENT_RESOURCE = 207007;
static const aclError ACL_ERROR_RT_NO_STREAM_RESOURCE = 207008;
static const aclError ACL_ERROR_RT_DEVICE_OOM = 207018;
static const aclError ACL_ERROR_INTERNAL_ERROR = 500000;
static const aclError ACL_ERROR_RT_INTERNAL_ERROR = 507000;
static const aclError ACL_ERROR_RT_MODEL_EXECUTE = 507011;
static const aclError ACL_ERROR_RT_SYS_DMA = 507013;
static const aclError ACL_ERROR_RT_AICORE_TIMEOUT = 507014;
static const aclError ACL_ERROR_RT_AICORE_EXCEPTION = 507015;
static const aclError ACL_ERROR_RT_AICPU_EXCEPTION = 507018;
static const aclError ACL_ERROR_RT_DEV_SETUP_ERROR = 507033;
static const aclError ACL_ERROR_RT_VECTOR_CORE_TIMEOUT = 507034;
static const aclError ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;
static const aclError ACL_ERROR_RT_STREAM_SYNC_TIMEOUT = 507046;
static const aclError ACL_ERROR_RT_EVENT_SYNC_TIMEOUT = 507047;
static const aclError ACL_ERROR_RT_DRV_INTERNAL_ERROR = 507899;
static const aclError ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED = 507903;

/* Status codes of operators. */
static const aclnnStatus ACLNN_SUCCESS = 0;
static const aclnnStatus ACLNN_ERR_PARAM_NULLPTR = 161001;
static const aclnnStatus ACLNN_ERR_PARAM_INVALID = 161002;
static const aclnnStatus ACLNN_ERR_RUNTIME_ERROR = 361001;
static const aclnnStatus ACLNN_ERR_INNER = 561000;
static const aclnnStatus ACLNN_ERR_INNER_INFERSHAPE_ERROR = 561001;
static const aclnnStatus ACLNN_ERR_INNER_TILING_ERROR = 561002;
static const aclnnStatus ACLNN_ERR_INNER_FIND_KERNEL_ERROR = 561003;
static const aclnnStatus ACLNN_ERR_INNER_CREATE_EXECUTOR = 561101;
static const aclnnStatus ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR = 561102;
static const aclnnStatus ACLNN_ERR_INNER_NULLPTR = 561103;
static const aclnnStatus ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND = 561107;
static const aclnnStatus ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND = 561112;

/* Element types. */
static const aclDataType ACL_DT_UNDEFINED = -1;
static const aclDataType ACL_FLOAT = 0;
static const aclDataType ACL_FLOAT16 = 1;
static const aclDataType ACL_INT8 = 2;
static const aclDataType ACL_INT32 = 3;
static const aclDataType ACL_UINT8 = 4;
static const aclDataType ACL_INT16 = 6;
static const aclDataType ACL_UINT16 = 7;
static const aclDataType ACL_UINT32 = 8;
static const aclDataType ACL_INT64 = 9;
static const aclDataType ACL_UINT64 = 10;
static const aclDataType ACL_DOUBLE = 11;
static const aclDataType ACL_BOOL = 12;
static const aclDataType ACL_COMPLEX64 = 16;
static const aclDataType ACL_COMPLEX128 = 17;
static const aclDataType ACL_BF16 = 27;
static const aclDataType ACL_INT4 = 29;
static const aclDataType ACL_FLOAT8_E5M2 = 35;
static const aclDataType ACL_FLOAT8_E4M3FN = 36;

/* Memory formats. */
static const aclFormat ACL_FORMAT_UNDEFINED = -1;
static const aclFormat ACL_FORMAT_NCHW = 0;
static const aclFormat ACL_FORMAT_NHWC = 1;
static const aclFormat ACL_FORMAT_ND = 2;
static const aclFormat ACL_FORMAT_NC1HWC0 = 3;
static const aclFormat ACL_FORMAT_FRACTAL_Z = 4;
static const aclFormat ACL_FORMAT_NC1HWC0_C04 = 12;
static const aclFormat ACL_FORMAT_HWCN = 16;
static const aclFormat ACL_FORMAT_NDHWC = 27;
static const aclFormat ACL_FORMAT_FRACTAL_NZ = 29;
static const aclFormat ACL_FORMAT_NCDHW = 30;
static const aclFormat ACL_FORMAT_NDC1HWC0 = 32;
static const aclFormat ACL_FRACTAL_Z_3D = 33;
static const aclFormat ACL_FORMAT_NC = 35;
static const aclFormat ACL_FORMAT_NCL = 47;
static const aclFormat ACL_FORMAT_FRACTAL_NZ_C0_16 = 50;
static const aclFormat ACL_FORMAT_FRACTAL_NZ_C0_32 = 51;

/* Page sizes for device memory. */
static const aclrtMemMallocPolicy ACL_MEM_MALLOC_HUGE_FIRST = 0;
static const aclrtMemMallocPolicy ACL_MEM_MALLOC_HUGE_ONLY = 1;
static const aclrtMemMallocPolicy ACL_MEM_MALLOC_NORMAL_ONLY = 2;

/* Directions of a copy. */
static const aclrtMemcpyKind ACL_MEMCPY_HOST_TO_HOST = 0;
static const aclrtMemcpyKind ACL_MEMCPY_HOST_TO_DEVICE = 1;
static const aclrtMemcpyKind ACL_MEMCPY_DEVICE_TO_HOST = 2;
static const aclrtMemcpyKind ACL_MEMCPY_DEVICE_TO_DEVICE = 3;
static const aclrtMemcpyKind ACL_MEMCPY_DEFAULT = 4;

/* Kinds of device memory. */
static const aclrtMemAttr ACL_DDR_MEM = 0;
static const aclrtMemAttr ACL_HBM_MEM = 1;

/* Whether a stream is idle. */
static const aclrtStreamStatus ACL_STREAM_STATUS_COMPLETE = 0;
static const aclrtStreamStatus ACL_STREAM_STATUS_NOT_READY = 1;

/* Whether an event was reached. The polarity is the opposite of a stream's. */
static const aclrtEventRecordedStatus ACL_EVENT_RECORDED_STATUS_NOT_READY = 0;
static const aclrtEventRecordedStatus ACL_EVENT_RECORDED_STATUS_COMPLETE = 1;

/* Event flags. */
static const uint32_t ACL_EVENT_SYNC = 1;
static const uint32_t ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2;
static const uint32_t ACL_EVENT_TIME_LINE = 8;
static const uint32_t ACL_EVENT_EXTERNAL = 0x20;

/* Whether a stream is capturing a graph. */
static const aclmdlRICaptureStatus ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0;
static const aclmdlRICaptureStatus ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1;
static const aclmdlRICaptureStatus ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED = 2;

/* A capture that forbids nothing on other streams. */
static const aclmdlRICaptureMode ACL_MODEL_RI_CAPTURE_MODE_RELAXED = 2;

/* The package whose version is asked for. */
static const aclCANNPackageName ACL_PKG_NAME_CANN = 0;
static const aclCANNPackageName ACL_PKG_NAME_DRIVER = 7;

/* Process, devices and contexts. */
aclError aclInit(const char *config_path);
const char *aclGetRecentErrMsg(void);
const char *aclrtGetSocName(void);
aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion *version);
aclError aclrtGetDeviceCount(uint32_t *count);
aclError aclrtSetDevice(int32_t device);
aclError aclrtGetDevice(int32_t *device);
aclError aclrtResetDevice(int32_t device);
aclError aclrtGetCurrentContext(aclrtContext *context);
aclError aclrtSetCurrentContext(aclrtContext context);

/* Streams and events. */
aclError aclrtCreateStream(aclrtStream *stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status, aclmdlRI *graph);
aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flags);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status);
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtEventElapsedTime(float *milliseconds, aclrtEvent start, aclrtEvent end);

/* Graphs. */
aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *graph);
aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream);
aclError aclmdlRIDestroy(aclmdlRI graph);
aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream);
aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp *group);
aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp group);
aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream);

/* Memory. */
aclError aclrtMalloc(void **address, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtFree(void *address);
aclError aclrtMallocHost(void **address, size_t size);
aclError aclrtFreeHost(void *address);
aclError aclrtGetMemInfo(aclrtMemAttr kind, size_t *free_bytes, size_t *total_bytes);
aclError aclrtMemcpy(void *target, size_t capacity, const void *source, size_t count,
                     aclrtMemcpyKind kind);
aclError aclrtMemcpyAsync(void *target, size_t capacity, const void *source, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream);
aclError aclrtMemsetAsync(void *target, size_t capacity, int32_t value, size_t count,
                          aclrtStream stream);

/* Operator arguments and executors. */
aclTensor *aclCreateTensor(const int64_t *shape, uint64_t rank, aclDataType dtype,
                           const int64_t *strides, int64_t offset, aclFormat format,
                           const int64_t *storage_shape, uint64_t storage_rank, void *storage);
aclScalar *aclCreateScalar(void *value, aclDataType dtype);
aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count);
aclFloatArray *aclCreateFloatArray(const float *values, uint64_t count);
aclBoolArray *aclCreateBoolArray(const bool *values, uint64_t count);
aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count);
aclScalarList *aclCreateScalarList(const aclScalar *const *scalars, uint64_t count);
aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **shape, uint64_t *rank);
aclnnStatus aclDestroyTensor(const aclTensor *tensor);
aclnnStatus aclDestroyScalar(const aclScalar *scalar);
aclnnStatus aclDestroyIntArray(const aclIntArray *array);
aclnnStatus aclDestroyFloatArray(const aclFloatArray *array);
aclnnStatus aclDestroyBoolArray(const aclBoolArray *array);
aclnnStatus aclDestroyTensorList(const aclTensorList *list);
aclnnStatus aclDestroyScalarList(const aclScalarList *list);
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor);
aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor);
aclnnStatus aclSetInputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor,
                                  void *address);
aclnnStatus aclSetOutputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor,
                                   void *address);

/* HCCL, which is loaded apart from the rest. */
typedef int32_t HcclResult;
typedef int32_t HcclDataType;
typedef int32_t HcclReduceOp;
typedef void *HcclComm;

static const uint32_t HCCL_ROOT_INFO_BYTES = 4108;
typedef struct HcclRootInfoDef {
    char internal[4108];
} HcclRootInfo;

static const HcclResult HCCL_SUCCESS = 0;
static const HcclResult HCCL_E_PARA = 1;
static const HcclResult HCCL_E_PTR = 2;
static const HcclResult HCCL_E_MEMORY = 3;
static const HcclResult HCCL_E_INTERNAL = 4;
static const HcclResult HCCL_E_NOT_SUPPORT = 5;
static const HcclResult HCCL_E_NOT_FOUND = 6;
static const HcclResult HCCL_E_UNAVAIL = 7;
static const HcclResult HCCL_E_SYSCALL = 8;
static const HcclResult HCCL_E_TIMEOUT = 9;
static const HcclResult HCCL_E_OPEN_FILE_FAILURE = 10;
static const HcclResult HCCL_E_TCP_CONNECT = 11;
static const HcclResult HCCL_E_ROCE_CONNECT = 12;
static const HcclResult HCCL_E_TCP_TRANSFER = 13;
static const HcclResult HCCL_E_ROCE_TRANSFER = 14;
static const HcclResult HCCL_E_RUNTIME = 15;
static const HcclResult HCCL_E_DRV = 16;
static const HcclResult HCCL_E_PROFILING = 17;
static const HcclResult HCCL_E_CCE = 18;
static const HcclResult HCCL_E_NETWORK = 19;
static const HcclResult HCCL_E_AGAIN = 20;
static const HcclResult HCCL_E_REMOTE = 21;
static const HcclResult HCCL_E_SUSPENDING = 22;

static const HcclDataType HCCL_DATA_TYPE_INT8 = 0;
static const HcclDataType HCCL_DATA_TYPE_INT16 = 1;
static const HcclDataType HCCL_DATA_TYPE_INT32 = 2;
static const HcclDataType HCCL_DATA_TYPE_FP16 = 3;
static const HcclDataType HCCL_DATA_TYPE_FP32 = 4;
static const HcclDataType HCCL_DATA_TYPE_INT64 = 5;
static const HcclDataType HCCL_DATA_TYPE_UINT64 = 6;
static const HcclDataType HCCL_DATA_TYPE_UINT8 = 7;
static const HcclDataType HCCL_DATA_TYPE_UINT16 = 8;
static const HcclDataType HCCL_DATA_TYPE_UINT32 = 9;
static const HcclDataType HCCL_DATA_TYPE_FP64 = 10;
static const HcclDataType HCCL_DATA_TYPE_BFP16 = 11;

static const HcclReduceOp HCCL_REDUCE_SUM = 0;
static const HcclReduceOp HCCL_REDUCE_PROD = 1;
static const HcclReduceOp HCCL_REDUCE_MAX = 2;
static const HcclReduceOp HCCL_REDUCE_MIN = 3;

HcclResult HcclGetRootInfo(HcclRootInfo *root_info);
HcclResult HcclCommInitRootInfo(uint32_t n_ranks, const HcclRootInfo *root_info, uint32_t rank,
                                HcclComm *comm);
HcclResult HcclCommInitAll(uint32_t n_dev, int32_t *devices, HcclComm *comms);
HcclResult HcclCommDestroy(HcclComm comm);
HcclResult HcclAllReduce(void *send_buf, void *recv_buf, uint64_t count, HcclDataType data_type,
                         HcclReduceOp op, HcclComm comm, aclrtStream stream);
HcclResult HcclReduce(void *send_buf, void *recv_buf, uint64_t count, HcclDataType data_type,
                      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatter(void *send_buf, void *recv_buf, uint64_t recv_count,
                             HcclDataType data_type, HcclReduceOp op, HcclComm comm,
                             aclrtStream stream);
HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType data_type, uint32_t root,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclScatter(void *send_buf, void *recv_buf, uint64_t recv_count, HcclDataType data_type,
                       uint32_t root, HcclComm comm, aclrtStream stream);
HcclResult HcclAllGather(void *send_buf, void *recv_buf, uint64_t send_count,
                         HcclDataType data_type, HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAll(const void *send_buf, uint64_t send_count, HcclDataType send_type,
                        const void *recv_buf, uint64_t recv_count, HcclDataType recv_type,
                        HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllV(const void *send_buf, const void *send_counts, const void *sdispls,
                         HcclDataType send_type, const void *recv_buf, const void *recv_counts,
                         const void *rdispls, HcclDataType recv_type, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclSend(void *send_buf, uint64_t count, HcclDataType data_type, uint32_t dest_rank,
                    HcclComm comm, aclrtStream stream);
HcclResult HcclRecv(void *recv_buf, uint64_t count, HcclDataType data_type, uint32_t src_rank,
                    HcclComm comm, aclrtStream stream);
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);

#endif
