//! Dtypes by the numbers of torch's `ScalarType`.

use ascend_ops::DType;

use crate::error::{Error, Result};

/// torch_npu names a dtype that torch lacks by its `aclDataType` plus this.
const ACL_BASE: i64 = 256;

macro_rules! scalar_types {
    ($($number:literal: $dtype:ident),*) => {
        #[inline]
        fn from_number(number: i64) -> Option<DType> {
            match number {
                $($number => Some(DType::$dtype),)*
                _ => None,
            }
        }

        #[inline]
        fn number(dtype: DType) -> Option<i32> {
            match dtype {
                $(DType::$dtype => Some($number),)*
                _ => None,
            }
        }
    };
}

scalar_types!(
    0: U8, 1: I8, 2: I16, 3: I32, 4: I64, 5: F16, 6: F32, 7: F64, 9: Complex64, 10: Complex128,
    11: Bool, 15: BF16, 16: Int4, 23: F8E5M2, 24: F8E4M3, 27: U16, 28: U32, 29: U64
);

/// The dtype that an argument names.
#[inline]
pub(crate) fn from_argument(number: i64) -> Result<DType> {
    let of_acl = || DType::from_acl(number.checked_sub(ACL_BASE)?.try_into().ok()?);
    let dtype = from_number(number).or_else(of_acl);
    dtype.ok_or_else(|| Error::UnknownDType(format!("number {number}")))
}

pub(crate) fn to_argument(dtype: DType) -> i64 {
    number(dtype).map_or(ACL_BASE + i64::from(dtype.to_acl()), i64::from)
}

/// The number under which torch allocates tensors of `dtype`.
#[inline]
pub(crate) fn of_tensor(dtype: DType) -> Result<i32> {
    // `quint4x2` serves as a name only: such a tensor would need a quantiser.
    number(dtype)
        .filter(|_| dtype != DType::Int4)
        .ok_or(Error::NoTorchDType(dtype))
}
