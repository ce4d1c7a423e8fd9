"""Uneven collectives on flat tensors, built from calls that every backend has.

Data travels and is joined as bytes, since backends and chips lack some dtypes.
"""

import zlib
from collections.abc import Sequence

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh


class MeshLine:
    """The ranks that differ from this one on one mesh axis only, indexed by that coordinate."""

    def __init__(self, mesh: DeviceMesh, axis: int) -> None:
        position = coordinate(mesh)
        line = tuple(slice(None) if other == axis else at for other, at in enumerate(position))
        self.ranks: list[int] = mesh.mesh[line].tolist()
        self.coordinate = position[axis]
        self.group = mesh.get_group(axis)
        # A process group may order its ranks differently from the mesh.
        coordinates = {rank: index for index, rank in enumerate(self.ranks)}
        self.group_order = [coordinates[rank] for rank in dist.get_process_group_ranks(self.group)]
        self.is_permuted = self.group_order != sorted(self.group_order)

    def all_to_all(self, data: Tensor, sent: Sequence[int], received: Sequence[int]) -> Tensor:
        """Sends consecutive parts of `data` to each coordinate, and joins what arrives."""
        if len(self.ranks) == 1:
            return data.clone()
        if self.is_permuted:
            parts = data.split(list(sent))
            data = join([parts[peer] for peer in self.group_order])
        sent = [sent[peer] for peer in self.group_order]
        received = [received[peer] for peer in self.group_order]
        result = data.new_empty(sum(received))
        width = data.element_size()
        dist.all_to_all_single(
            _as_bytes(result),
            _as_bytes(data),
            [count * width for count in received],
            [count * width for count in sent],
            group=self.group,
        )
        if self.is_permuted:
            arrived = dict(zip(self.group_order, result.split(received), strict=True))
            result = join([arrived[peer] for peer in range(len(self.ranks))])
        return result

    def all_gather(self, data: Tensor, sizes: Sequence[int]) -> Tensor:
        """Joins the `data` of all coordinates, which have these sizes."""
        dtype = data.dtype
        sizes = [size * data.element_size() for size in sizes]
        data = _as_bytes(data)
        result = data.new_empty(sum(sizes))
        longest = max(sizes)
        parts = result.split(sizes)
        if 0 < longest * len(sizes) <= 2 * len(result):
            padded = data.new_empty(len(sizes), longest)
            own = data.new_zeros(longest)
            own[: len(data)] = data
            dist.all_gather(list(padded), own, group=self.group)
            for peer, row in zip(self.group_order, padded, strict=True):
                parts[peer].copy_(row[: sizes[peer]])
        else:
            # Padding such unequal parts would take up to a whole tensor per rank.
            parts[self.coordinate].copy_(data)
            for rank, part in zip(self.ranks, parts, strict=True):
                if len(part):
                    dist.broadcast(part, rank, group=self.group)
        return result.view(dtype)


def join(parts: Sequence[Tensor]) -> Tensor:
    """`torch.cat` of flat tensors, for every dtype."""
    return torch.cat([_as_bytes(part) for part in parts]).view(parts[0].dtype)


def coordinate(mesh: DeviceMesh) -> Sequence[int]:
    """This rank's position on each mesh axis."""
    position = mesh.get_coordinate()
    if position is None:
        raise ValueError(f"rank {dist.get_rank()} is not in {mesh}")
    return position


def agree(mesh: DeviceMesh, error: Exception | None, shared: str) -> None:
    """Raises on every rank if one has an `error`, or if they differ in the text `shared`."""
    digest = zlib.crc32(shared.encode()) >> 1
    failed = -1 if error is None else dist.get_rank()
    status = torch.tensor([failed, digest, -digest], dtype=torch.int32, device=mesh.device_type)
    for group in mesh.get_all_groups():
        dist.all_reduce(status, dist.ReduceOp.MAX, group=group)
    failed, highest, negated_lowest = status.tolist()
    if error is not None:
        raise error
    if failed >= 0:
        raise ValueError(f"rank {failed} passed a bad tensor; its own error gives the cause")
    if highest != -negated_lowest:
        raise ValueError(f"the ranks passed different arguments; this one has {shared}")


def _as_bytes(data: Tensor) -> Tensor:
    data = data.resolve_conj().resolve_neg().contiguous()
    # Fewer than two elements count as contiguous with any stride, which `view` refuses.
    return data.as_strided(data.shape, (1,)).view(torch.uint8)
