"""torch's dtypes by the names that specs give them."""

import torch

from ._native import plugin

DTYPES = {
    "bool": torch.bool,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i16": torch.int16,
    "u16": torch.uint16,
    "i32": torch.int32,
    "u32": torch.uint32,
    "i64": torch.int64,
    "u64": torch.uint64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "int4": torch.quint4x2,
    "f8e4m3": torch.float8_e4m3fn,
    "f8e5m2": torch.float8_e5m2,
    "c64": torch.complex64,
    "c128": torch.complex128,
}

_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def name_of(dtype: torch.dtype) -> str:
    """The spec's name for `dtype`, or else torch's, for the Rust layer to refuse."""
    return _NAMES.get(dtype) or str(dtype)


def to_dtype(argument: torch.dtype | int | None) -> torch.dtype | None:
    """A dtype argument, which torch turns into a number and torch_npu may give as one."""
    return DTYPES[plugin.dtype_name(argument)] if isinstance(argument, int) else argument
