//! The one table of element types.

use crate::{Class::*, Info};

/// Calls the macro `$with` with `docs Variant = row;` for each dtype that a tensor can have.
///
/// `ascend_ops::DType` is declared from it as well. That cannot be a re-export of ours, because it
/// parses with the library's own error type.
#[macro_export]
macro_rules! for_all_dtypes {
    ($with:ident) => {
        $with! {
            /// One byte, zero for false.
            Bool = Info::new("bool", 8, Bool)
                .acl(12, "ACL_BOOL").torch(11, "bool", "Bool").safetensors("BOOL").numpy("b1");
            /// Unsigned 8-bit integer.
            U8 = Info::new("u8", 8, Unsigned)
                .acl(4, "ACL_UINT8").torch(0, "uint8", "Byte").safetensors("U8").numpy("u1");
            /// Signed 8-bit integer.
            I8 = Info::new("i8", 8, Signed)
                .acl(2, "ACL_INT8").torch(1, "int8", "Char").safetensors("I8").numpy("i1");
            /// Signed 16-bit integer.
            I16 = Info::new("i16", 16, Signed).aliases(&["short"])
                .acl(6, "ACL_INT16").torch(2, "int16", "Short").safetensors("I16").numpy("i2");
            /// Unsigned 16-bit integer.
            U16 = Info::new("u16", 16, Unsigned)
                .acl(7, "ACL_UINT16").torch(27, "uint16", "UInt16").safetensors("U16").numpy("u2");
            /// Signed 32-bit integer.
            I32 = Info::new("i32", 32, Signed)
                .acl(3, "ACL_INT32").torch(3, "int32", "Int").safetensors("I32").numpy("i4");
            /// Unsigned 32-bit integer.
            U32 = Info::new("u32", 32, Unsigned)
                .acl(8, "ACL_UINT32").torch(28, "uint32", "UInt32").safetensors("U32").numpy("u4");
            /// Signed 64-bit integer.
            I64 = Info::new("i64", 64, Signed).aliases(&["long"])
                .acl(9, "ACL_INT64").torch(4, "int64", "Long").safetensors("I64").numpy("i8");
            /// Unsigned 64-bit integer.
            U64 = Info::new("u64", 64, Unsigned)
                .acl(10, "ACL_UINT64").torch(29, "uint64", "UInt64").safetensors("U64").numpy("u8");
            /// IEEE half precision.
            F16 = Info::new("f16", 16, Float).aliases(&["fp16", "half"])
                .acl(1, "ACL_FLOAT16").torch(5, "float16", "Half").safetensors("F16").numpy("f2");
            /// The upper half of an `f32`.
            BF16 = Info::new("bf16", 16, Float)
                .acl(27, "ACL_BF16").torch(15, "bfloat16", "BFloat16").safetensors("BF16");
            /// IEEE single precision.
            F32 = Info::new("f32", 32, Float).aliases(&["fp32"])
                .acl(0, "ACL_FLOAT").torch(6, "float32", "Float").safetensors("F32").numpy("f4");
            /// IEEE double precision.
            F64 = Info::new("f64", 64, Float).aliases(&["fp64", "double"])
                .acl(11, "ACL_DOUBLE").torch(7, "float64", "Double").safetensors("F64").numpy("f8");
            /// Signed 4-bit integer, two to a byte, with the even index in the low bits.
            Int4 = Info::new("int4", 4, Signed).aliases(&["i4"])
                .acl(29, "ACL_INT4").torch(16, "quint4x2", "QUInt4x2");
            /// 8-bit float with four exponent bits and no infinity.
            F8E4M3 = Info::new("f8e4m3", 8, Float).acl(36, "ACL_FLOAT8_E4M3FN")
                .torch(24, "float8_e4m3fn", "Float8_e4m3fn").safetensors("F8_E4M3");
            /// 8-bit float with five exponent bits.
            F8E5M2 = Info::new("f8e5m2", 8, Float).acl(35, "ACL_FLOAT8_E5M2")
                .torch(23, "float8_e5m2", "Float8_e5m2").safetensors("F8_E5M2");
            /// Two `f32`, the real part first.
            Complex64 = Info::new("c64", 64, Complex).acl(16, "ACL_COMPLEX64")
                .torch(9, "complex64", "ComplexFloat").safetensors("C64").numpy("c8");
            /// Two `f64`, the real part first.
            Complex128 = Info::new("c128", 128, Complex).acl(17, "ACL_COMPLEX128")
                .torch(10, "complex128", "ComplexDouble").numpy("c16");
        }
    };
}

macro_rules! rows {
    ($($(#[$doc:meta])* $variant:ident = $row:expr;)*) => { &[$($row),*] };
}

/// In the order of [`DType`](crate::DType)'s variants.
pub(crate) const DTYPES: &[Info] = for_all_dtypes!(rows);

impl Info {
    /// As f8e4m3, with NaN in place of negative zero.
    pub const F8E4M3FNUZ: Self = Self::new("f8e4m3fnuz", 8, Float)
        .torch(26, "float8_e4m3fnuz", "Float8_e4m3fnuz")
        .safetensors("F8_E4M3FNUZ");
    /// As f8e5m2, with NaN in place of negative zero, and no infinity.
    pub const F8E5M2FNUZ: Self = Self::new("f8e5m2fnuz", 8, Float)
        .torch(25, "float8_e5m2fnuz", "Float8_e5m2fnuz")
        .safetensors("F8_E5M2FNUZ");
    /// A power of two.
    pub const F8E8M0: Self = Self::new("f8e8m0", 8, Float)
        .acl(37, "ACL_FLOAT8_E8M0")
        .torch(44, "float8_e8m0fnu", "Float8_e8m0fnu")
        .safetensors("F8_E8M0");

    /// Every row: the dtypes, and then the types that no tensor of ours can have.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        DTYPES.iter().chain(FOREIGN)
    }

    /// The type with this `aclDataType`.
    pub fn from_acl(code: i32) -> Option<&'static Self> {
        Self::all().find(|info| info.acl.is_some_and(|acl| acl.code == code))
    }

    /// The type with this `c10::ScalarType`.
    pub fn from_torch(code: i32) -> Option<&'static Self> {
        Self::all().find(|info| info.torch.is_some_and(|torch| torch.code == code))
    }

    /// The type with this name in a safetensors header.
    pub fn from_safetensors(name: &str) -> Option<&'static Self> {
        Self::all().find(|info| info.safetensors == Some(name))
    }
}

/// What files hold and callers pass, so that it can be sized, or refused by name.
#[rustfmt::skip]
const FOREIGN: &[Info] = &[
    Info::F8E4M3FNUZ,
    Info::F8E5M2FNUZ,
    Info::F8E8M0,
    Info::new("f8e5m3fnu", 8, Float).torch(47, "float8_e5m3fnu", "Float8_e5m3fnu"),
    Info::new("hif8", 8, Float).acl(34, "ACL_HIFLOAT8"),
    Info::new("f6e3m2", 6, Float).acl(38, "ACL_FLOAT6_E3M2").safetensors("F6_E3M2"),
    Info::new("f6e2m3", 6, Float).acl(39, "ACL_FLOAT6_E2M3").safetensors("F6_E2M3"),
    Info::new("f4e2m1", 4, Float).acl(40, "ACL_FLOAT4_E2M1").safetensors("F4"),
    Info::new("f4e1m2", 4, Float).acl(41, "ACL_FLOAT4_E1M2"),
    Info::new("f4e2m1x2", 8, Float).torch(45, "float4_e2m1fn_x2", "Float4_e2m1fn_x2"),
    Info::new("c32", 32, Complex).acl(33, "ACL_COMPLEX32").torch(8, "complex32", "ComplexHalf"),
    Info::new("bc32", 32, Complex).torch(46, "bcomplex32", "BComplex32"),
    Info::new("u1", 1, Unsigned).acl(30, "ACL_UINT1"),
    Info::new("qint8", 8, Opaque).torch(12, "qint8", "QInt8"),
    Info::new("quint8", 8, Opaque).torch(13, "quint8", "QUInt8"),
    Info::new("qint32", 32, Opaque).torch(14, "qint32", "QInt32"),
    Info::new("quint2x4", 8, Opaque).torch(17, "quint2x4", "QUInt2x4"),
    Info::new("bits1x8", 8, Opaque).torch(18, "bits1x8", "Bits1x8"),
    Info::new("bits2x4", 8, Opaque).torch(19, "bits2x4", "Bits2x4"),
    Info::new("bits4x2", 8, Opaque).torch(20, "bits4x2", "Bits4x2"),
    Info::new("bits8", 8, Opaque).torch(21, "bits8", "Bits8"),
    Info::new("bits16", 16, Opaque).torch(22, "bits16", "Bits16"),
];
