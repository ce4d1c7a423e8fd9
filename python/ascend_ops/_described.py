"""Arguments as the native half takes and gives them, outside a real call."""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._dtypes import DTYPES, name_of


class UnknownSizeError(Exception):
    """A size depends on data, so there is no example of it."""


class _DescribedTensor(tuple[str, list[int], bytes | None]):
    """A dtype, a shape and perhaps the packed elements. Earlier plugins take only these three."""

    strides: list[int]


def _describe(tensor: Tensor, number: Callable[[Any], int], data: bytes | None) -> _DescribedTensor:
    described = _DescribedTensor((name_of(tensor.dtype), list(map(number, tensor.shape)), data))
    described.strides = list(map(number, tensor.stride()))
    return described


def size_hint(size: Any) -> int:
    """The value that a symbolic size has in the call being traced. It adds no guard."""
    hint = getattr(size.node, "hint", None) if isinstance(size, torch.SymInt) else size
    if hint is None:
        raise UnknownSizeError
    return int(hint)


def without_data(value: Any, number: Callable[[Any], int] = int) -> Any:
    """An argument, or a list of them. `number` makes an integer of a size that may be symbolic."""
    if isinstance(value, Tensor):
        return _describe(value, number, None)
    if isinstance(value, list | tuple):
        return [without_data(item, number) for item in value]
    if isinstance(value, torch.dtype):
        return name_of(value)
    return number(value) if isinstance(value, torch.SymInt) else value


def with_data(value: Any) -> Any:
    """Likewise, with a copy of each tensor's elements."""
    if isinstance(value, list | tuple):
        return [with_data(item) for item in value]
    if not isinstance(value, Tensor):
        return without_data(value)
    packed = value.detach().cpu().resolve_conj().resolve_neg().contiguous()
    if packed.numel() and not packed.data_ptr():
        raise TypeError(f"a {type(value).__name__} has no elements of its own to read")
    data = bytes((ctypes.c_char * packed.nbytes).from_address(packed.data_ptr()))
    return _describe(value, int, data)


def from_native(value: Any, device: torch.device | str = "cpu") -> Any:
    """An argument or an output that the native half has made. Tensors keep their strides."""
    match value:
        case list():
            return [from_native(item, device) for item in value]
        case tuple((dtype,)):
            return DTYPES[dtype]
        case tuple((dtype, shape, _, _, storage)) if not storage:
            return torch.empty(shape, dtype=DTYPES[dtype], device=device)
        case tuple((dtype, shape, strides, offset, storage)):
            flat = torch.frombuffer(storage, dtype=DTYPES[dtype]).to(device, copy=True)
            return flat.as_strided(shape, strides, offset).detach()
    return value
