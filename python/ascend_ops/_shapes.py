"""What the shape functions that are generated from specs run on. Sizes may be symbolic."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._builtins import BUILTINS, NoShapeError, float_quotient
from ._dtypes import DTYPES, to_dtype


class Output(NamedTuple):
    """One output of a call. If it is not live, it is a placeholder that holds no result."""

    dtype: torch.dtype
    shape: list[int]
    live: bool = True


def size_within(bound: Any) -> Any:
    """A size that the kernel will find."""
    if isinstance(bound, int) and bound == 0:
        return 0
    size = torch.library.get_ctx().new_dynamic_size()
    torch._check(size <= bound)
    return size


# How many axes an item of a pattern takes: one (`None`), a given number, or the rest (`...`).
Width = int | EllipsisType | None
# A shape whose guard holds: for each item, its width and the dimension that it defines, if any.
Candidate = list[tuple[Width, int | None]]
Tensors = Tensor | Sequence[Tensor] | None


def _each(tensors: Tensors) -> Sequence[Tensor]:
    return [tensors] if isinstance(tensors, Tensor) else tensors or []


def shared_dtype(tensors: Tensors, otherwise: torch.dtype) -> torch.dtype:
    return next((tensor.dtype for tensor in _each(tensors)), otherwise)


def _split_shape(tensor: Tensor, candidates: list[Candidate | None]) -> dict[int | None, list[int]]:
    """The sizes of each dimension, by the first candidate whose rank fits."""
    for items in (items for items in candidates if items is not None):
        widths = [1 if width is None else width for width, _ in items]
        rest = tensor.ndim - sum(width for width in widths if width is not ...)
        if rest == 0 or (rest > 0 and ... in widths):
            sizes = iter(tensor.shape)
            return {
                slot: list(itertools.islice(sizes, rest if width is ... else width))
                for width, (_, slot) in zip(widths, items, strict=True)
            }
    # Only a call with sizes that depend on data comes here unchecked.
    raise NoShapeError(f"a tensor has rank {tensor.ndim}, which fits none of its declared shapes")


def bind_dims(
    tensors: Tensors, kinds: list[str], candidates: Callable[[int], list[Candidate | None]]
) -> list[Any]:
    """The dimensions that an argument defines. One that it lacks is 0, or an empty group."""
    split = [_split_shape(tensor, candidates(i)) for i, tensor in enumerate(_each(tensors))]
    bound = []
    for slot, kind in enumerate(kinds):
        groups = [pieces.get(slot, []) for pieces in split or [{}]]
        values: list[Any] = groups
        if kind in ("size", "sizes"):
            values = [group[0] if group else 0 for group in groups]
        bound.append(values[: len(split)] if kind in ("sizes", "groups") else values[0])
    return bound


class OnlyInRustError(Exception):
    """A result depends on a Rust function that the spec names."""


def builtin(name: str | None) -> Callable[..., Any]:
    if name is None:
        raise OnlyInRustError
    return BUILTINS[name]


# The global names of generated code.
ENVIRONMENT = {
    "DTYPES": DTYPES,
    "Output": Output,
    "Sequence": Sequence,
    "Tensor": Tensor,
    "bind_dims": bind_dims,
    "builtin": builtin,
    "cache": functools.cache,
    "float_quotient": float_quotient,
    "inf": math.inf,
    "shared_dtype": shared_dtype,
    "to_dtype": to_dtype,
    "torch": torch,
}
