"""The ragged placement and its geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .._native import distributed as native


# Not a torch Placement: a stock DTensor would accept one, and then mislabel its data.
@dataclass(frozen=True, init=False)
class RaggedShard:
    """Cuts a flattened tensor into one interval per rank, in proportion to `local_units`.

    `dims` is `(0, ..., k-1)`: cuts fall only between indices of the first k dimensions, whose
    number must be divisible by `sum(local_units)`. A rank with zero units holds nothing.
    """

    dims: tuple[int, ...]
    local_units: tuple[int, ...]
    _native: Any = field(repr=False, compare=False)

    def __init__(self, dims: Sequence[int], local_units: Sequence[int]) -> None:
        shard = native.RaggedShard(dims, local_units)
        vars(self).update(
            dims=tuple(shard.dims()), local_units=tuple(shard.local_units()), _native=shard
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return RaggedShard, (self.dims, self.local_units)


def ragged_slice(shape: Sequence[int], placement: RaggedShard, rank: int) -> tuple[int, int]:
    """The start and end of what `rank`, a coordinate on the ragged axis, holds when flattened."""
    interval: tuple[int, int] = _geometry("placement", placement).slice(shape, rank)
    return interval


def ragged_splits(shape: Sequence[int], placement: RaggedShard) -> list[int]:
    """The number of elements that each rank holds."""
    splits: list[int] = _geometry("placement", placement).splits(shape)
    return splits


def ragged_all_to_all_splits(
    shape: Sequence[int], source: RaggedShard, target: RaggedShard, rank: int
) -> tuple[list[int], list[int]]:
    """How many elements `rank` sends to each rank, and receives from each, to reach `target`."""
    splits: tuple[list[int], list[int]] = _geometry("source", source).all_to_all_splits(
        _geometry("target", target), shape, rank
    )
    return splits


def _geometry(name: str, placement: object) -> Any:
    if not isinstance(placement, RaggedShard):
        raise ValueError(f"{name}: expected a RaggedShard, got {placement!r}")
    return placement._native
