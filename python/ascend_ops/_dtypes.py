"""torch's dtypes by the names that specs give them."""

import torch

from ._native import plugin

DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, in_torch) for name, in_torch in plugin.dtype_names()
}

_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def name_of(dtype: torch.dtype) -> str:
    """The spec's name for `dtype`, or else torch's, for the Rust layer to refuse."""
    return _NAMES.get(dtype) or str(dtype)


def to_dtype(argument: torch.dtype | int | None) -> torch.dtype | None:
    """A dtype argument, which torch turns into a number and torch_npu may give as one."""
    return DTYPES[plugin.dtype_name(argument)] if isinstance(argument, int) else argument
