"""Which indices of a DTensor a rank holds."""

from collections.abc import Sequence

from torch.distributed.tensor import Placement, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard


def held_runs(
    shape: Sequence[int],
    placements: Sequence[Placement],
    mesh_shape: Sequence[int],
    coordinate: Sequence[int],
) -> list[list[range]]:
    """Per dimension, the runs of indices that a rank holds. A strided shard can leave several."""
    runs = [[range(length)] for length in shape]
    for placement, ranks, at in zip(placements, mesh_shape, coordinate, strict=True):
        if isinstance(placement, Replicate):
            continue
        if not isinstance(placement, Shard | _StridedShard):
            raise ValueError(f"it is {placement!r}, so no rank holds its values: redistribute it")
        factor = int(placement.split_factor) if isinstance(placement, _StridedShard) else 1
        groups = (_chunk(runs[placement.dim], factor, group) for group in range(factor))
        runs[placement.dim] = [run for group in groups for run in _chunk(group, ranks, at)]
    return runs


def _chunk(runs: list[range], count: int, which: int) -> list[range]:
    """One piece of `torch.chunk` over the joined runs."""
    size = -(-sum(map(len, runs)) // count)
    start = which * size
    kept = []
    for run in runs:
        kept.append(run[max(start, 0) : max(start + size, 0)])
        start -= len(run)
    return [run for run in kept if run]
