"""Redistributes a DTensor on NPUs where torch itself cannot.

torch pads uneven pieces before a collective, and CANN refuses to pad a piece that is empty in
another dimension too. torch also adds a dimension to move a split, and CANN has at most eight.
Such tensors go through their whole value here.
"""

from collections.abc import Sequence

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard

from ._collectives import coordinate
from ._held import held_runs

MAX_DIMENSIONS = 8


def redistribute(tensor: DTensor, placements: Sequence[Placement]) -> DTensor:
    """`DTensor.redistribute`, for a caller that needs no gradient."""
    if cann_would_refuse(tensor, placements):
        whole = [Replicate()] * tensor.device_mesh.ndim
        tensor = _joined(tensor).redistribute(placements=whole)
    return tensor.redistribute(placements=placements)


def cann_would_refuse(tensor: DTensor, target: Sequence[Placement]) -> bool:
    """Whether some rank may meet one of those refusals. Every rank gets the same answer."""
    mesh = tensor.device_mesh
    if mesh.device_type != "npu" or tuple(tensor.placements) == tuple(target):
        return False
    splits = [p for p in (*tensor.placements, *target) if hasattr(p, "dim")]
    if any(type(split) is not Shard for split in splits):
        return False
    if 0 in tensor.shape:
        return True
    if len({split.dim for split in splits}) < 2:
        return False
    # The last rank has the smallest piece, and on the way an axis may split either of its two.
    last = [size - 1 for size in mesh.shape]
    sizes = list(tensor.shape)
    for placements in (tensor.placements, target):
        sizes = [len(part) for part in _box(sizes, mesh, placements, last)]
    return 0 in sizes or tensor.ndim >= MAX_DIMENSIONS


def _joined(tensor: DTensor) -> DTensor:
    """`tensor` with `Replicate` for each `Shard`: a sum of bytes, of which one rank has each."""
    mesh = tensor.device_mesh
    local = tensor.to_local()
    whole = local.new_zeros(tensor.shape)
    box = _box(tensor.shape, mesh, tensor.placements, coordinate(mesh))
    if local.numel():
        whole[tuple(slice(part.start, part.stop) for part in box)] = local
    for axis, placement in enumerate(tensor.placements):
        if placement.is_shard() and whole.numel():
            dist.all_reduce(whole.view(-1).view(torch.int8), group=mesh.get_group(axis))
    placements = [Replicate() if p.is_shard() else p for p in tensor.placements]
    return DTensor.from_local(whole, mesh, placements, shape=whole.shape, stride=whole.stride())


def _box(
    shape: Sequence[int], mesh: DeviceMesh, placements: Sequence[Placement], position: Sequence[int]
) -> list[range]:
    """The indices that the rank at `position` holds, in whole or as a term of a sum."""
    splits = [p if isinstance(p, Shard) else Replicate() for p in placements]
    return [
        runs[0] if runs else range(0) for runs in held_runs(shape, splits, mesh.shape, position)
    ]
