"""Layouts, and their conversion to and from DTensor placements."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import Partial, Placement, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard

from .._native import distributed as native
from ._ragged_shard import RaggedShard

AnyPlacement = Placement | RaggedShard
MeshAxis = int | str | None


class Layout:
    """How a tensor is spread over a mesh. Needs no process group.

    `tensor_map` has one entry per tensor dimension: the mesh axis that splits it, or a tuple of
    axes, outermost first. An axis is given by name, or by its number **from the right**; `None`,
    `"None"` and -1 leave the dimension whole. `partial` maps axis names to pending reductions.
    `rank_list` holds the global ranks in row-major order, and defaults to 0, 1, 2, ...
    """

    _native: Any

    def __init__(
        self,
        mesh_shape: Sequence[int],
        axis_names: Sequence[str],
        tensor_map: Sequence[MeshAxis | Sequence[MeshAxis]],
        *,
        partial: Mapping[str, str] | None = None,
        rank_list: Sequence[int] | None = None,
    ) -> None:
        if isinstance(axis_names, str) or not all(isinstance(name, str) for name in axis_names):
            raise ValueError(f"axis_names: expected a tuple of strings, got {axis_names!r}")
        if not isinstance(tensor_map, tuple | list):
            raise ValueError(f"tensor_map: expected one entry per dimension, got {tensor_map!r}")
        mesh = native.Mesh(mesh_shape, axis_names, rank_list)
        entries = [entry if isinstance(entry, tuple | list) else [entry] for entry in tensor_map]
        numbers = [[_axis_number(mesh, axis) for axis in entry] for entry in entries]
        self._native = native.Layout(mesh, numbers, list((partial or {}).items()))

    @staticmethod
    def from_placements(
        mesh: DeviceMesh | Layout, placements: Sequence[AnyPlacement], ndim: int
    ) -> Layout:
        """The layout of a tensor with `ndim` dimensions, on a device mesh or another layout's."""
        grid = mesh._native.mesh() if isinstance(mesh, Layout) else _native_mesh(mesh)
        encoded = [encode_placement(placement) for placement in placements]
        return Layout._wrap(native.Layout.from_placements(grid, encoded, ndim))

    @staticmethod
    def _wrap(layout: Any) -> Layout:
        wrapper = object.__new__(Layout)
        wrapper._native = layout
        return wrapper

    @property
    def mesh_shape(self) -> tuple[int, ...]:
        """The size of each mesh axis."""
        return tuple(self._native.mesh().shape())

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The name of each mesh axis."""
        return tuple(self._native.mesh().names())

    @property
    def rank_list(self) -> tuple[int, ...]:
        """The global ranks, in row-major order."""
        return tuple(self._native.mesh().ranks())

    @property
    def tensor_map(self) -> tuple[int | tuple[int, ...], ...]:
        """Per tensor dimension: -1, or the mesh axes that split it, numbered from the right."""
        entries = (axes or [-1] for axes in self._native.tensor_map())
        return tuple(axes[0] if len(axes) == 1 else tuple(axes) for axes in entries)

    @property
    def partial(self) -> dict[str, str]:
        """The pending reductions, by axis name."""
        pairs = zip(self.axis_names, self._native.partial(), strict=True)
        return {name: reduction for name, reduction in pairs if reduction}

    @property
    def placements(self) -> tuple[AnyPlacement, ...]:
        """One DTensor placement, or `RaggedShard`, per mesh axis."""
        return tuple(decode_placement(placement) for placement in self._native.placements())

    def local_shape(self, shape: Sequence[int], rank: int) -> tuple[int, ...]:
        """The shape of what a global rank holds of a tensor of `shape`. Ragged shards are flat."""
        return tuple(self._native.local_shape(shape, rank))

    def boxes(self, shape: Sequence[int], rank: int) -> list[tuple[tuple[int, ...], ...]]:
        """The offsets and lengths of each box that a global rank holds: one, unless ragged."""
        pieces = self._native.pieces(shape, rank)
        return [(tuple(offsets), tuple(lengths)) for offsets, lengths in pieces]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __reduce__(self) -> tuple[Any, ...]:
        build = functools.partial(Layout, partial=self.partial, rank_list=self.rank_list)
        arguments = (self.mesh_shape, self.axis_names, self.tensor_map)
        if any(isinstance(placement, RaggedShard) for placement in self.placements):
            ndim = len(self.tensor_map)
            return Layout.from_placements, (build(*arguments), self.placements, ndim)
        return build, arguments

    def __repr__(self) -> str:
        mesh = dict(zip(self.axis_names, self.mesh_shape, strict=True))
        return f"Layout(mesh={mesh}, tensor_map={self.tensor_map}, placements={self.placements})"


def _axis_number(mesh: Any, axis: object) -> int:
    if axis is None or axis == "None":
        return -1
    if isinstance(axis, str):
        return int(mesh.number(axis))
    if type(axis) is not int or axis.bit_length() > 63:
        raise ValueError(f"tensor_map: {axis!r} is not a mesh axis")
    return axis


@functools.lru_cache(maxsize=64)
def _native_mesh(mesh: DeviceMesh) -> Any:
    return native.Mesh(tuple(mesh.shape), axis_names(mesh), mesh.mesh.flatten().tolist())


def axis_names(mesh: DeviceMesh) -> Sequence[str]:
    return mesh.mesh_dim_names or [f"dim{axis}" for axis in range(mesh.ndim)]


def without_partial(placements: Sequence[AnyPlacement]) -> list[AnyPlacement]:
    """The placements once each pending reduction is done."""
    return [Replicate() if isinstance(p, Partial) else p for p in placements]


def encode_placement(placement: object) -> object:
    """A placement as plain data, which the native half of any wheel takes."""
    if isinstance(placement, RaggedShard):
        return placement.dims, placement.local_units
    if isinstance(placement, _StridedShard):
        return placement.dim, placement.split_factor
    if isinstance(placement, Shard):
        return placement.dim, 1
    if isinstance(placement, Replicate):
        return None
    # Subclasses of Partial stand for other reductions than their `reduce_op`.
    if type(placement) is Partial:
        return placement.reduce_op
    raise ValueError(f"expected Replicate, Shard, Partial or RaggedShard, got {placement!r}")


def decode_placement(placement: Any) -> AnyPlacement:
    match placement:
        case None:
            return Replicate()
        case (dim, 1):
            return Shard(dim)
        case (int(dim), split_factor):
            return _StridedShard(dim, split_factor=split_factor)
        case str():
            return Partial(placement)
    return RaggedShard(*placement)
