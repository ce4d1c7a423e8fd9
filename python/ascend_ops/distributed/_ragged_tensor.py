"""A tensor that is cut into unequal flat intervals, and its differentiable conversions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

import torch
from torch import Tensor
from torch.distributed.checkpoint.metadata import (
    ChunkStorageMetadata,
    MetadataIndex,
    TensorProperties,
)
from torch.distributed.checkpoint.planner import TensorWriteData, WriteItem, WriteItemType
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Placement, Replicate

from ._collectives import agree
from ._layout import AnyPlacement, Layout, without_partial
from ._ragged_shard import RaggedShard
from ._ragged_spec import RaggedSpec, ragged_axis
from ._safetensors import RaggedBox

Placements = AnyPlacement | Sequence[AnyPlacement]


class RaggedTensor(Tensor):
    """A tensor of which each rank holds one flat interval, as a `RaggedShard` says.

    It has the global shape. Make one with `distribute_ragged` or `from_local`. It supports
    elementwise operations, whole-tensor norms, autograd and torch.distributed.checkpoint.
    """

    _local: Tensor
    _spec: RaggedSpec

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @staticmethod
    def __new__(cls, local: Tensor, spec: RaggedSpec) -> RaggedTensor:
        tensor = Tensor._make_wrapper_subclass(
            cls, spec.shape, dtype=local.dtype, device=local.device
        )
        tensor._local = local
        tensor._spec = spec
        return tensor

    @staticmethod
    def from_local(
        local: Tensor, device_mesh: DeviceMesh, placements: Placements, shape: Sequence[int]
    ) -> RaggedTensor:
        """Joins the ranks' contiguous pieces, without a copy, into a tensor of global `shape`.

        All ranks must call it: they exchange a status, so that a bad piece raises everywhere.
        """
        spec = RaggedSpec.checked(device_mesh, _as_tuple(placements), shape)
        dtype = getattr(local, "dtype", None)
        agree(device_mesh, _piece_error(local, spec), f"{dtype} {spec.shape} {spec.placements}")
        return wrap_ragged(local, spec)

    @property
    def device_mesh(self) -> DeviceMesh:
        """The mesh."""
        return self._spec.mesh

    @property
    def placements(self) -> tuple[AnyPlacement, ...]:
        """One `RaggedShard`, and `Replicate` on every other mesh axis."""
        return self._spec.placements

    def to_local(self) -> Tensor:
        """This rank's interval, as a 1-D tensor that shares its storage."""
        spec = self._spec
        return move(
            self,
            lambda tensor: tensor._local.view_as(tensor._local),
            lambda grad: wrap_ragged(grad.contiguous(), spec),
        )

    def redistribute(self, placements: Placements) -> RaggedTensor | DTensor:
        """This tensor under other placements: ragged if one is a `RaggedShard`, else a DTensor.

        A change of units or `dims`, or to `Shard(0)`, on the same mesh axis is one all-to-all
        of the elements that change owner.
        """
        return _redistribute(self, _as_tuple(placements))

    def full_tensor(self, *, grad_placements: Sequence[Placement] | None = None) -> Tensor:
        """The whole tensor, on every rank.

        Its gradient is taken to be the same on all ranks. If each computes a term of it, pass
        `Partial()` in `grad_placements`.
        """
        replicated = cast(DTensor, self.redistribute([Replicate()] * self.device_mesh.ndim))
        return replicated.to_local(grad_placements=grad_placements)

    def local_boxes(self) -> list[tuple[tuple[int, ...], Tensor]]:
        """This rank's interval as boxes of the global tensor: the offsets and a view of each."""
        spec = self._spec
        boxes = spec.shard._native.pieces(spec.shape, spec.coordinate)
        parts = self._local.split([math.prod(lengths) for _, lengths in boxes]) if boxes else []
        return [
            (tuple(offsets), part.view(lengths))
            for (offsets, lengths), part in zip(boxes, parts, strict=True)
        ]

    @classmethod
    def __torch_dispatch__(  # type: ignore[override]
        cls, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        from ._ragged_ops import dispatch  # It imports this module.

        return dispatch(func, args, kwargs or {})

    def __tensor_flatten__(self) -> tuple[list[str], RaggedSpec]:
        return ["_local"], self._spec

    @staticmethod
    def __tensor_unflatten__(
        inner: dict[str, Tensor], spec: RaggedSpec, size: Any, stride: Any
    ) -> RaggedTensor:
        return RaggedTensor(inner["_local"], spec)

    def __repr__(self) -> str:  # type: ignore[override]
        spec = self._spec
        return (
            f"RaggedTensor(shape={spec.shape}, placements={spec.placements}, local={self._local})"
        )

    # The three methods below are torch.distributed.checkpoint's protocol.

    def __create_chunk_list__(self) -> list[ChunkStorageMetadata]:
        return [ChunkStorageMetadata(at, box.shape) for at, box in self._stored_boxes().items()]

    def __create_write_items__(self, fqn: str, tensor: object) -> list[WriteItem]:
        properties = TensorProperties.create_from_tensor(self._local)
        return [
            RaggedBox(
                MetadataIndex(fqn, chunk.offsets),
                WriteItemType.SHARD,
                tensor_data=TensorWriteData(chunk, properties, self.shape),
            )
            for chunk in self.__create_chunk_list__()
        ]

    def __get_tensor_shard__(self, index: MetadataIndex) -> Tensor:
        return self._stored_boxes()[torch.Size(index.offset or ())]

    def _stored_boxes(self) -> dict[torch.Size, Tensor]:
        # With no box on any rank, the name would be missing from the checkpoint.
        if self.numel() == 0:
            return {torch.Size([0] * self.ndim): self._local.view(self.shape)}
        return {torch.Size(offsets): box for offsets, box in self.local_boxes()}


def distribute_ragged(
    tensor: Tensor,
    device_mesh: DeviceMesh,
    placements: Placements,
    *,
    src_data_rank: int | None = None,
) -> RaggedTensor:
    """Cuts a whole tensor, or a DTensor on `device_mesh`, as `placements` say.

    By default each rank slices its own copy of a whole tensor, with no communication. With
    `src_data_rank`, a coordinate on the ragged axis, that rank's values are scattered; the others
    pass a tensor of the same shape and dtype, which may be on the meta device.
    """
    placements = _as_tuple(placements)
    if isinstance(tensor, DTensor | RaggedTensor):
        if tensor.device_mesh != device_mesh:
            raise ValueError(f"the tensor is on {tensor.device_mesh}, not on {device_mesh}")
        if src_data_rank is not None:
            raise ValueError("src_data_rank applies to a whole tensor, not to a distributed one")
        ragged_axis(device_mesh, placements)
        return cast(RaggedTensor, _redistribute(tensor, placements))

    if src_data_rank is None:
        spec = RaggedSpec.checked(device_mesh, placements, _plain(tensor).shape)
    else:
        spec = _agree_on_scatter(tensor, device_mesh, placements, src_data_rank)

    def cut(full: Tensor) -> RaggedTensor:
        local = spec.take(full) if src_data_rank is None else spec.scatter(full, src_data_rank)
        return RaggedTensor(local, spec)

    device = tensor.device
    return cast(RaggedTensor, move(tensor, cut, lambda grad: grad.full_tensor().to(device)))


def wrap_ragged(local: Tensor, spec: RaggedSpec) -> RaggedTensor:
    """`from_local` for a piece that is known to fit."""
    shape = local.shape
    ragged = move(
        local,
        lambda piece: RaggedTensor(piece.detach().view(-1), spec),
        lambda grad: (
            cast(RaggedTensor, _redistribute(grad, spec.placements)).to_local().view(shape)
        ),
    )
    return cast(RaggedTensor, ragged)


def _redistribute(
    tensor: RaggedTensor | DTensor, placements: Sequence[AnyPlacement]
) -> RaggedTensor | DTensor:
    mesh = tensor.device_mesh
    placements = Layout.from_placements(mesh, placements, tensor.ndim).placements
    target = None
    if any(isinstance(placement, RaggedShard) for placement in placements):
        target = RaggedSpec.checked(mesh, placements, tensor.shape)

    def convert(source: RaggedTensor | DTensor) -> Tensor:
        if isinstance(source, RaggedTensor) and target is not None:
            return RaggedTensor(source._spec.resplit(source._local, target), target)
        if isinstance(source, RaggedTensor):
            return source._spec.to_dtensor(source._local, cast(list[Placement], placements))
        assert target is not None
        return RaggedTensor(target.from_dtensor(source), target)

    # Each term of a sum has the whole gradient.
    back = without_partial(tensor.placements)
    moved = move(tensor, convert, lambda grad: _redistribute(grad, back))
    return cast(RaggedTensor | DTensor, moved)


class _Move(torch.autograd.Function):
    """A change of where values live. The gradient makes the opposite change."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor, there: Any, back: Any) -> Any:
        ctx.back = back
        ctx.set_materialize_grads(False)
        return there(tensor)

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        return None if grads[0] is None else ctx.back(grads[0]), None, None


def move(tensor: Tensor, there: Callable[[Any], Tensor], back: Callable[[Any], Tensor]) -> Tensor:
    return cast(Tensor, _Move.apply(tensor, there, back))


def _as_tuple(placements: Placements) -> tuple[AnyPlacement, ...]:
    return tuple(placements) if isinstance(placements, Sequence) else (placements,)


def _plain(tensor: object) -> Tensor:
    if not isinstance(tensor, Tensor) or isinstance(tensor, DTensor | RaggedTensor):
        raise ValueError(f"expected a plain tensor, got {type(tensor).__name__}")
    return tensor


def _piece_error(local: object, spec: RaggedSpec) -> ValueError | None:
    size = spec.interval.stop - spec.interval.start
    device = spec.mesh.device_type
    try:
        piece = _plain(local)
    except ValueError as error:
        return error
    if piece.numel() != size:
        return ValueError(f"this rank's piece needs {size} elements, but has {piece.numel()}")
    if not piece.is_contiguous():
        return ValueError("this rank's piece is not contiguous")
    if piece.device.type != device:
        return ValueError(f"this rank's piece is on {piece.device}, but the mesh is on {device}")
    return None


def _agree_on_scatter(
    tensor: Tensor, mesh: DeviceMesh, placements: Sequence[AnyPlacement], source: int
) -> RaggedSpec:
    axis, _ = ragged_axis(mesh, placements)
    if type(source) is not int or not 0 <= source < mesh.size(axis):
        raise ValueError(
            f"src_data_rank: expected a coordinate below {mesh.size(axis)}, got {source!r}"
        )
    # The tensor is this rank's own, so whatever depends on it may fail here alone.
    try:
        spec = RaggedSpec.checked(mesh, placements, _plain(tensor).shape)
        if tensor.is_meta and spec.coordinate == source:
            raise ValueError("the source rank's tensor is on the meta device, and has no values")
    except ValueError as error:
        agree(mesh, error, "")
        raise
    agree(mesh, None, f"{tensor.dtype} {spec.shape} {spec.placements} from rank {source}")
    return spec
