"""What this rank holds of a tensor, as boxes of plain values."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor

from ..distributed import RaggedTensor
from ..distributed._held import held_runs
from ._geometry import tile_box

# The most bytes that are copied from a device, or out of a strided tensor, at a time.
STAGING_BYTES = 32 << 20

LocalBox = tuple[tuple[int, ...], Tensor]


def mesh_ranks(tensor: Tensor) -> list[int] | None:
    """The global ranks that share a tensor, unless it is a plain one."""
    if isinstance(tensor, DTensor | RaggedTensor):
        return tensor.device_mesh.mesh.flatten().tolist()
    return None


def _local_part(tensor: Tensor) -> Tensor:
    return tensor.to_local() if isinstance(tensor, DTensor | RaggedTensor) else tensor


def identity(tensor: Tensor) -> Hashable:
    """Equal for two tensors that are the same memory, read in the same way."""
    local = _local_part(tensor)
    if not _is_plain(local):
        return id(tensor)
    distribution = getattr(tensor, "device_mesh", None), getattr(tensor, "placements", None)
    view = local.storage_offset(), local.shape, local.stride(), local.dtype, local.is_neg()
    return local.untyped_storage(), view, tensor.shape, distribution


def local_boxes(tensor: Tensor, offsets: Sequence[int] | None) -> list[LocalBox]:
    """Each box that this rank holds, at its global offsets. Only a plain shard needs `offsets`."""
    _require_values(_local_part(tensor))
    if isinstance(tensor, RaggedTensor):
        return tensor.local_boxes()
    if isinstance(tensor, DTensor):
        return list(_dtensor_boxes(tensor))
    return [(tuple(offsets or [0] * tensor.ndim), tensor)]


def host_tiles(boxes: list[LocalBox]) -> Iterator[LocalBox]:
    """The same values as small contiguous tiles on the CPU."""
    for offsets, box in boxes:
        for start, lengths in tile_box([0] * box.ndim, box.shape, STAGING_BYTES // box.itemsize):
            tile = box[tuple(slice(at, at + n) for at, n in zip(start, lengths, strict=True))]
            corner = tuple(a + b for a, b in zip(offsets, start, strict=True))
            yield corner, tile.cpu().resolve_neg().contiguous()


def _is_plain(tensor: Tensor) -> bool:
    is_wrapper = type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__
    is_special = is_wrapper or tensor.is_quantized or tensor.is_nested
    return tensor.layout == torch.strided and not is_special


def _require_values(local: Tensor) -> None:
    if not _is_plain(local):
        raise ValueError(
            f"expected a dense tensor, a DTensor or a RaggedTensor, got a {type(local).__name__} "
            f"of {local.dtype} with layout {local.layout}"
        )
    if local.is_meta:
        raise ValueError("it is on the meta device, so it has no values")
    # FSDP frees a parameter by shrinking its storage under it.
    steps = zip(local.shape, local.stride(), strict=True)
    end = local.storage_offset() + sum((length - 1) * stride for length, stride in steps) + 1
    if local.is_cpu and local.numel() and local.untyped_storage().nbytes() < end * local.itemsize:
        raise ValueError("its storage has been freed")


def _dtensor_boxes(tensor: DTensor) -> Iterator[LocalBox]:
    mesh = tensor.device_mesh
    local = tensor.to_local()
    runs = held_runs(tensor.shape, tensor.placements, mesh.shape, mesh.get_coordinate() or ())
    shape = tuple(sum(map(len, dim_runs)) for dim_runs in runs)
    if shape != local.shape and (local.numel() or 0 not in shape):
        raise ValueError(
            f"its local shape is {tuple(local.shape)}, but {tensor.placements} over "
            f"{tuple(tensor.shape)} give this rank {shape}"
        )
    # Each run with its place in the local tensor.
    placed = [zip(each, itertools.accumulate(map(len, each)), strict=True) for each in runs]
    for choice in itertools.product(*placed):
        window = tuple(slice(end - len(run), end) for run, end in choice)
        yield tuple(run.start for run, _ in choice), local[window]
