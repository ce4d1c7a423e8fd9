//! What each format calls an element type.

/// Safetensors' name (or else PyTorch's), the bits, PyTorch's name, and its storage class.
const TYPES: &[(&str, u32, Option<&str>, Option<&str>)] = &[
    ("BOOL", 8, Some("bool"), Some("BoolStorage")),
    ("U8", 8, Some("uint8"), Some("ByteStorage")),
    ("I8", 8, Some("int8"), Some("CharStorage")),
    ("U16", 16, Some("uint16"), None),
    ("I16", 16, Some("int16"), Some("ShortStorage")),
    ("U32", 32, Some("uint32"), None),
    ("I32", 32, Some("int32"), Some("IntStorage")),
    ("U64", 64, Some("uint64"), None),
    ("I64", 64, Some("int64"), Some("LongStorage")),
    ("F4", 4, None, None),
    ("F6_E2M3", 6, None, None),
    ("F6_E3M2", 6, None, None),
    ("F8_E4M3", 8, Some("float8_e4m3fn"), None),
    ("F8_E4M3FNUZ", 8, Some("float8_e4m3fnuz"), None),
    ("F8_E5M2", 8, Some("float8_e5m2"), None),
    ("F8_E5M2FNUZ", 8, Some("float8_e5m2fnuz"), None),
    ("F8_E8M0", 8, Some("float8_e8m0fnu"), None),
    ("F16", 16, Some("float16"), Some("HalfStorage")),
    ("BF16", 16, Some("bfloat16"), Some("BFloat16Storage")),
    ("F32", 32, Some("float32"), Some("FloatStorage")),
    ("F64", 64, Some("float64"), Some("DoubleStorage")),
    ("C64", 64, Some("complex64"), Some("ComplexFloatStorage")),
    ("complex32", 32, Some("complex32"), None),
    (
        "complex128",
        128,
        Some("complex128"),
        Some("ComplexDoubleStorage"),
    ),
    ("float4_e2m1fn_x2", 8, Some("float4_e2m1fn_x2"), None),
];

/// The width of a [`StoredTensor`](super::StoredTensor)'s element, if its type is known.
pub fn dtype_bits(name: &str) -> Option<u32> {
    let found = TYPES.iter().find(|(known, ..)| *known == name);
    found.map(|(_, bits, ..)| *bits)
}

/// Our name and the bits, for the name of a `torch.dtype` or of a storage class.
pub(super) fn from_torch(name: &str) -> Option<(&'static str, u32)> {
    let found = TYPES
        .iter()
        .find(|(.., dtype, storage)| [dtype, storage].contains(&&Some(name)));
    found.map(|(name, bits, ..)| (*name, *bits))
}
