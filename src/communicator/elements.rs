//! Our dtypes and reductions, in HCCL's terms.

use crate::sharding::Reduction;
use crate::sys::{self, HcclDataType, HcclReduceOp};
use crate::{DType, Error, Result};

/// The dtypes that HCCL has on every chip.
fn native(dtype: DType) -> Option<HcclDataType> {
    Some(match dtype {
        DType::I8 => sys::HCCL_DATA_TYPE_INT8,
        DType::I16 => sys::HCCL_DATA_TYPE_INT16,
        DType::I32 => sys::HCCL_DATA_TYPE_INT32,
        DType::I64 => sys::HCCL_DATA_TYPE_INT64,
        DType::U8 => sys::HCCL_DATA_TYPE_UINT8,
        DType::U16 => sys::HCCL_DATA_TYPE_UINT16,
        DType::U32 => sys::HCCL_DATA_TYPE_UINT32,
        DType::U64 => sys::HCCL_DATA_TYPE_UINT64,
        DType::F16 => sys::HCCL_DATA_TYPE_FP16,
        DType::BF16 => sys::HCCL_DATA_TYPE_BFP16,
        DType::F32 => sys::HCCL_DATA_TYPE_FP32,
        DType::F64 => sys::HCCL_DATA_TYPE_FP64,
        _ => return None,
    })
}

/// The count and the type with which `count` elements travel: as bytes, if HCCL lacks the dtype.
pub(super) fn moved(
    operation: &'static str,
    dtype: DType,
    count: usize,
) -> Result<(u64, HcclDataType)> {
    if let Some(code) = native(dtype) {
        return Ok((count as u64, code));
    }
    let bytes = dtype.bytes_for(count);
    if dtype.count_in(bytes) != count {
        let reason = format!("{count} elements of {dtype} are not whole bytes");
        return Err(Error::collective(operation, reason));
    }
    Ok((bytes as u64, sys::HCCL_DATA_TYPE_INT8))
}

/// A mean is a sum here. Which pairs a chip has is left to HCCL, which refuses alike on all ranks.
pub(super) fn reduced(
    operation: &'static str,
    dtype: DType,
    reduction: Reduction,
) -> Result<(HcclDataType, HcclReduceOp)> {
    let op = match (reduction, dtype) {
        (Reduction::All | Reduction::Min, DType::Bool) => {
            return Ok((sys::HCCL_DATA_TYPE_INT8, sys::HCCL_REDUCE_MIN));
        }
        (Reduction::Max, DType::Bool) => {
            return Ok((sys::HCCL_DATA_TYPE_INT8, sys::HCCL_REDUCE_MAX));
        }
        (Reduction::Sum, _) => Some(sys::HCCL_REDUCE_SUM),
        (Reduction::Avg, _) if dtype.is_float() => Some(sys::HCCL_REDUCE_SUM),
        (Reduction::Prod, _) => Some(sys::HCCL_REDUCE_PROD),
        (Reduction::Max, _) => Some(sys::HCCL_REDUCE_MAX),
        (Reduction::Min, _) => Some(sys::HCCL_REDUCE_MIN),
        _ => None,
    };
    native(dtype).zip(op).ok_or_else(|| {
        Error::collective(
            operation,
            format!("{reduction:?} does not apply to {dtype}"),
        )
    })
}
