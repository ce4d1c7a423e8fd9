"""What the shape functions that are generated from specs run on. Sizes may be symbolic."""

import functools
import math
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._dtypes import DTYPES, to_dtype


class Output(NamedTuple):
    """One output of a call. If it is not live, it is a placeholder that holds no result."""

    dtype: torch.dtype
    shape: list[int]
    live: bool = True


def split_shape(tensor: Tensor | None, *widths: int | EllipsisType | None) -> list[Any]:
    """Cuts a shape into sizes (for `None`), groups of a given rank, and the rest (for `...`)."""
    if tensor is None:
        return [0 if width is None else [] for width in widths]
    sizes = list(tensor.shape)
    rest = len(sizes) - sum(1 if width is None else width for width in widths if width is not ...)
    pieces: list[Any] = []
    for width in widths:
        if width is None:
            pieces.append(sizes.pop(0))
        else:
            count = rest if width is ... else width
            pieces.append(sizes[:count])
            del sizes[:count]
    return pieces


def _reduce(shape: list[int], axes: list[int], keep: bool) -> list[int]:
    reduced = {axis % max(len(shape), 1) for axis in axes} or range(len(shape))
    return [1 if i in reduced else size for i, size in enumerate(shape) if keep or i not in reduced]


def _replace(shape: list[int], axis: int, size: int) -> list[int]:
    replaced = list(shape)
    replaced[axis] = size
    return replaced


def _unknown_size(_: Tensor) -> torch.SymInt:
    return torch.library.get_ctx().new_dynamic_size()


# The functions of the spec language.
_BUILTINS: dict[str, Callable[..., Any]] = {
    "rank": lambda tensor: tensor.ndim,
    "shape": lambda tensor: list(tensor.shape),
    "numel": lambda tensor: tensor.numel(),
    "dtype": lambda tensor: tensor.dtype,
    "contiguous": lambda tensor: tensor.is_contiguous(),
    "len": len,
    "prod": math.prod,
    "min": torch.sym_min,
    "max": torch.sym_max,
    "wrap": lambda axis, rank: axis % max(rank, 1),
    "ones": lambda count: [1] * count,
    "broadcast": lambda first, second: list(torch.broadcast_shapes(first, second)),
    "reduce": _reduce,
    "replace": _replace,
    "range": lambda count: list(range(count)),
    "promote": torch.promote_types,
    "result_type": torch.result_type,
    "result_type_with_scalar": torch.result_type,
    "is_float": lambda dtype: dtype.is_floating_point,
    "sum_of_values": _unknown_size,
    "least_value": _unknown_size,
    "greatest_value": _unknown_size,
}


class OnlyInRustError(Exception):
    """A shape depends on a function that has no symbolic form."""


def builtin(name: str | None) -> Callable[..., Any]:
    if name not in _BUILTINS:
        raise OnlyInRustError
    return _BUILTINS[name]


# The global names of generated code.
ENVIRONMENT = {
    "DTYPES": DTYPES,
    "Output": Output,
    "Sequence": Sequence,
    "Tensor": Tensor,
    "builtin": builtin,
    "cache": functools.cache,
    "inf": math.inf,
    "split_shape": split_shape,
    "to_dtype": to_dtype,
    "torch": torch,
}
