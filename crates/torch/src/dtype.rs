//! Dtypes by the numbers of torch's `ScalarType`.

use ascend_ops::DType;
use ascend_ops_dtype::{self as table, Info};

use crate::error::{Error, Result};

/// torch_npu names a dtype that torch lacks by its `aclDataType` plus this.
const ACL_BASE: i64 = 256;

/// The dtype that an argument names.
#[inline]
pub(crate) fn from_argument(number: i64) -> Result<DType> {
    let of_torch = || table::DType::from_torch(number.try_into().ok()?);
    let of_acl = || table::DType::from_acl(acl_code(number)?);
    let dtype = of_torch().or_else(of_acl).map(DType::from);
    let dtype = dtype.or_else(|| storage_of_quantised(number));
    dtype.ok_or_else(|| Error::UnknownDType(unsupported_name(number)))
}

/// torch_npu takes the name of a quantised dtype for the integers that hold it.
#[cold]
fn storage_of_quantised(number: i64) -> Option<DType> {
    match Info::from_torch(number.try_into().ok()?)?.torch?.name {
        "qint8" => Some(DType::I8),
        "quint8" => Some(DType::U8),
        _ => None,
    }
}

fn acl_code(number: i64) -> Option<i32> {
    number.checked_sub(ACL_BASE)?.try_into().ok()
}

/// What a user calls a dtype that we lack.
#[cold]
fn unsupported_name(number: i64) -> String {
    let of_torch = || Info::from_torch(number.try_into().ok()?)?.torch;
    let of_acl = || Info::from_acl(acl_code(number)?)?.acl;
    match (number, of_torch(), of_acl()) {
        (_, Some(torch), _) => format!("torch.{}", torch.name),
        (_, _, Some(acl)) => format!("CANN's {}", acl.name["ACL_".len()..].to_lowercase()),
        // Integers of 1 to 7 bits, which are only placeholders in torch.
        (30..=36, ..) => format!("torch.uint{}", number - 29),
        (37..=43, ..) => format!("torch.int{}", number - 36),
        _ => format!("number {number}"),
    }
}

pub(crate) fn to_argument(dtype: DType) -> i64 {
    table::DType::from(dtype).torch().code.into()
}

/// The number under which torch allocates tensors of `dtype`.
#[inline]
pub(crate) fn of_tensor(dtype: DType) -> Result<i32> {
    match dtype {
        // `quint4x2` serves as a name only: such a tensor would need a quantiser.
        DType::Int4 => Err(Error::NoTorchDType(dtype)),
        _ => Ok(table::DType::from(dtype).torch().code),
    }
}

/// Each dtype's name in specs, and in the module `torch`.
pub(crate) fn names() -> Vec<(&'static str, &'static str)> {
    let all = table::DType::ALL.iter();
    all.map(|dtype| (dtype.name(), dtype.torch().name))
        .collect()
}
