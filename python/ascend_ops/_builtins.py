"""The functions of the spec language, by their names in Rust. Sizes may be symbolic.

Each may assume that its Rust twin has accepted the call.
"""

import ctypes
import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._subclasses import FakeTensor

from ._dtypes import name_of
from ._native import plugin


class NoShapeError(Exception):
    """The outputs of a call cannot be worked out. The message says why."""


def _reduce(shape: list[int], axes: list[int], keep: bool) -> list[int]:
    reduced = {axis % max(len(shape), 1) for axis in axes} or range(len(shape))
    return [1 if i in reduced else size for i, size in enumerate(shape) if keep or i not in reduced]


def _replace(shape: list[int], axis: int, size: int) -> list[int]:
    return [size if i == axis % len(shape) else old for i, old in enumerate(shape)]


def _broadcasts(shape: list[int], target: list[int]) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(own == size or own == 1 for own, size in pairs)


def _is_sorted(values: Sequence[int]) -> bool:
    return all(first <= second for first, second in itertools.pairwise(values))


def _span(ends: Sequence[int], index: int) -> int:
    return ends[index] - (ends[index - 1] if index % len(ends) else 0)


def _least(values: Sequence[Any]) -> Any:
    return functools.reduce(torch.sym_min, values) if values else 0


def _greatest(values: Sequence[Any]) -> Any:
    return functools.reduce(torch.sym_max, values) if values else 0


def _dense_rows(tensor: Tensor) -> bool:
    return tensor.is_contiguous() or tensor.shape[-1] == 1 or tensor.stride(-1) == 1


def _transposed(tensor: Tensor) -> bool:
    return tensor.ndim >= 2 and not tensor.is_contiguous() and tensor.mT.is_contiguous()


def _category(dtype: torch.dtype) -> int:
    """From 0 on: bool, integer, float, complex."""
    if dtype.is_complex:
        return 3
    if dtype.is_floating_point:
        return 2
    return 0 if dtype == torch.bool else 1


def _with_weaker(strong: torch.dtype, weak: torch.dtype) -> torch.dtype:
    """A tensor of rank 0, or a number, counts only if its category is the higher."""
    if strong.is_floating_point and weak.is_complex:
        return torch.complex128 if strong == torch.float64 else torch.complex64
    return weak if _category(weak) > _category(strong) else strong


def _result_type(*tensors: Tensor) -> torch.dtype:
    groups = [[t.dtype for t in tensors if t.ndim], [t.dtype for t in tensors if not t.ndim]]
    common = [functools.reduce(torch.promote_types, group) for group in groups if group]
    return functools.reduce(_with_weaker, common)


def _dtype_of_scalar(scalar: object) -> torch.dtype:
    # `torch.result_type` would follow the default dtype, which the kernel does not.
    if isinstance(scalar, bool):
        return torch.bool
    return torch.int64 if isinstance(scalar, int) else torch.float32


def _result_type_with_scalar(tensor: Tensor, scalar: object) -> torch.dtype:
    return _with_weaker(tensor.dtype, _dtype_of_scalar(scalar))


def _cann_promote(first: torch.dtype, second: torch.dtype) -> torch.dtype:
    real, other = sorted((first, second), key=_category)
    if other.is_complex and real in (torch.uint16, torch.uint32, torch.uint64):
        return torch.complex128 if real == torch.uint64 else other
    return torch.promote_types(first, second)


def _has_values(tensor: Tensor) -> bool:
    return not (tensor.is_meta or isinstance(tensor, FakeTensor))


def _values(tensor: Tensor) -> list[int]:
    if not _has_values(tensor):
        raise NoShapeError("its outputs depend on a test of values, which a fake tensor lacks")
    return [int(value) for value in tensor.flatten().tolist()]


def _size_from(reduce: Callable[[list[int]], int]) -> Callable[[Tensor], Any]:
    def size(tensor: Tensor) -> Any:
        if _has_values(tensor):
            return reduce(_values(tensor))
        return torch.library.get_ctx().new_dynamic_size()

    return size


def _rows(tensor: Tensor, width: int) -> list[list[int]]:
    values = _values(tensor)
    return [values[start : start + width] for start in range(0, len(values), width or 1)]


def _within(indices: Tensor, sizes: list[int], padding: int | None = None) -> bool:
    return all(
        0 <= index < size or index == row[0] == padding
        for row in _rows(indices, len(sizes))
        for index, size in zip(row, sizes, strict=False)
    )


def _used_blocks_are_within(table: Tensor, blocks: int, lengths: list[int], size: int) -> bool:
    rows = _rows(table, table.shape[-1] if table.ndim else 1)
    counts = [math.ceil(max(length, 0) / max(size, 1)) for length in lengths]
    return all(
        used <= len(row) and all(0 <= block < blocks for block in row[:used])
        for used, row in zip(counts, itertools.chain(rows, itertools.repeat([])), strict=False)
    )


def _is_set_above_diagonal(mask: Tensor) -> bool:
    return mask.ndim >= 2 and _values(mask != 0) == _values(mask.new_ones(mask.shape).triu(1))


BUILTINS: dict[str, Callable[..., Any]] = {
    "rank": lambda tensor: tensor.ndim,
    "shape": lambda tensor: list(tensor.shape),
    "numel": lambda tensor: tensor.numel(),
    "dtype": lambda tensor: tensor.dtype,
    "dtype_of_scalar": _dtype_of_scalar,
    "dtype_of_scalars": lambda scalars: torch.float32,  # The kernel gets a list of floats.
    "contiguous": lambda tensor: tensor.is_contiguous(),
    "dense_rows": _dense_rows,
    "transposed": _transposed,
    "tiled": lambda tensor: False,  # A fake tensor has no format.
    "len": len,
    "count_scalars": len,
    "prod": math.prod,
    "min": torch.sym_min,
    "max": torch.sym_max,
    "least_of": _least,
    "greatest_of": _greatest,
    "sum_of": sum,
    "is_sorted": _is_sorted,
    "span": _span,
    "wrap": lambda axis, rank: axis % max(rank, 1),
    "distinct_axes": lambda axes, rank: len({axis % max(rank, 1) for axis in axes}) == len(axes),
    "ones": lambda count: [1] * count,
    "broadcast": lambda first, second: list(torch.broadcast_shapes(first, second)),
    "broadcasts": _broadcasts,
    "reduce": _reduce,
    "replace": _replace,
    "range": lambda count: list(range(count)),
    "promote": torch.promote_types,
    "result_type": _result_type,
    "result_type_with_scalar": _result_type_with_scalar,
    "result_type_with_scalars": lambda tensor, scalars: _result_type_with_scalar(tensor, 0.0),
    "result_type_of_three": _result_type,
    "result_type_of": lambda tensors: _result_type(*tensors),
    "cann_promote": _cann_promote,
    "can_cast": torch.can_cast,
    "is_complex": lambda dtype: dtype.is_complex,
    "is_float": lambda dtype: dtype.is_floating_point,
    "is_integer": lambda dtype: _category(dtype) == 1,
    "acl_code": lambda dtype: plugin.acl_code(name_of(dtype)),
    "number": float,
    "ceil": math.ceil,
    "sqrt": lambda value: math.sqrt(value) if value >= 0 else math.nan,
    "single": lambda value: ctypes.c_float(float(value)).value,
    "sum_of_values": _size_from(sum),
    "least_value": _size_from(_least),
    "greatest_value": _size_from(_greatest),
    "count_values": lambda tensor, start, end: sum(start <= x < end for x in _values(tensor)),
    "values_are_sorted": lambda tensor: _is_sorted(_values(tensor)),
    "values_are_within": _within,
    "within_or_padding": _within,
    "used_blocks_are_within": _used_blocks_are_within,
    "is_set_above_diagonal": _is_set_above_diagonal,
}


def float_quotient(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)
