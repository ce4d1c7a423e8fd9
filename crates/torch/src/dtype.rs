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
    dtype.ok_or_else(|| Error::UnknownDType(unsupported_name(number)))
}

/// What a user calls a dtype that we lack.
#[cold]
fn unsupported_name(number: i64) -> String {
    let name = match number {
        8 => "torch.complex32",
        12 => "torch.qint8",
        13 => "torch.quint8",
        14 => "torch.qint32",
        17 => "torch.quint2x4",
        18 => "torch.bits1x8",
        19 => "torch.bits2x4",
        20 => "torch.bits4x2",
        21 => "torch.bits8",
        22 => "torch.bits16",
        25 => "torch.float8_e5m2fnuz",
        26 => "torch.float8_e4m3fnuz",
        30..=36 => return format!("torch.uint{}", number - 29),
        37..=43 => return format!("torch.int{}", number - 36),
        44 => "torch.float8_e8m0fnu",
        45 => "torch.float4_e2m1fn_x2",
        46 => "torch.bcomplex32",
        289 => "CANN's complex32",
        290 => "CANN's hifloat8",
        293 => "CANN's float8_e8m0",
        294 => "CANN's float6_e3m2",
        295 => "CANN's float6_e2m3",
        296 => "CANN's float4_e2m1",
        297 => "CANN's float4_e1m2",
        _ => return format!("number {number}"),
    };
    name.to_owned()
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
