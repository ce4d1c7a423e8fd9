"""Where a ragged tensor lives, and the moves of its flat data between placements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate, Shard

from .._native import distributed as native
from ._collectives import MeshLine, coordinate, join
from ._layout import AnyPlacement, Layout
from ._ragged_shard import RaggedShard, ragged_all_to_all_splits, ragged_slice, ragged_splits
from ._redistribute import redistribute


@dataclass(frozen=True)
class RaggedSpec:
    """A global shape, cut by `shard` along one mesh axis and replicated along the others."""

    mesh: DeviceMesh
    axis: int
    shard: RaggedShard
    shape: tuple[int, ...]

    @staticmethod
    def checked(
        mesh: DeviceMesh, placements: Sequence[AnyPlacement], shape: Sequence[int]
    ) -> RaggedSpec:
        """Validates arguments that all ranks share, without communication."""
        axis, shard = ragged_axis(mesh, placements)
        ragged_splits(shape, shard)
        return RaggedSpec(mesh, axis, shard, tuple(map(int, shape)))

    @property
    def line(self) -> MeshLine:
        return MeshLine(self.mesh, self.axis)

    @property
    def coordinate(self) -> int:
        return coordinate(self.mesh)[self.axis]

    @property
    def placements(self) -> tuple[AnyPlacement, ...]:
        return tuple(self.shard if i == self.axis else Replicate() for i in range(self.mesh.ndim))

    @property
    def splits(self) -> list[int]:
        return ragged_splits(self.shape, self.shard)

    @property
    def interval(self) -> slice:
        return slice(*ragged_slice(self.shape, self.shard, self.coordinate))

    def cuts_like(self, other: RaggedSpec) -> bool:
        """Whether every rank holds the same elements under both."""
        if (self.mesh, self.axis, self.shape) != (other.mesh, other.axis, other.shape):
            return False
        return self.shard == other.shard or self.splits == other.splits

    def take(self, full: Tensor) -> Tensor:
        """This rank's interval of a tensor that it has whole, in fresh storage."""
        return full.reshape(-1)[self.interval].to(self.mesh.device_type, copy=True)

    def scatter(self, full: Tensor, source: int) -> Tensor:
        """This rank's interval of the tensor at coordinate `source`."""
        line = self.line
        splits = self.splits
        sent = [0] * len(splits)
        received = [0] * len(splits)
        received[source] = splits[line.coordinate]
        if line.coordinate != source:
            return line.all_to_all(full.new_empty(0, device=self.mesh.device_type), sent, received)
        return line.all_to_all(
            full.to(self.mesh.device_type).contiguous().view(-1), splits, received
        )

    def gather(self, local: Tensor) -> Tensor:
        """The whole tensor."""
        return self.line.all_gather(local, self.splits).view(self.shape)

    def resplit(self, local: Tensor, target: RaggedSpec) -> Tensor:
        """This rank's interval under `target`."""
        if self.cuts_like(target):
            return local.clone()
        if self.axis != target.axis:
            return target.take(self.gather(local))
        me = self.coordinate
        sent, received = ragged_all_to_all_splits(self.shape, self.shard, target.shard, me)
        before, kept, after = local.split([sum(sent[:me]), sent[me], sum(sent[me + 1 :])])
        sent[me] = received[me] = 0
        arrived = self.line.all_to_all(join([before, after]), sent, received)
        from_before = sum(received[:me])
        return join([arrived[:from_before], kept, arrived[from_before:]])

    def from_dtensor(self, tensor: DTensor) -> Tensor:
        """This rank's interval of a DTensor on the same mesh."""
        placement = tensor.placements[self.axis]
        is_sum = type(placement) is Partial and placement.reduce_op == "sum"
        if tensor.numel() == 0:
            return tensor.to_local().new_empty(0)
        if not is_sum and not self._only_splits_rows(tensor.placements):
            return self.take(redistribute(tensor, self._only(Replicate())).to_local())
        local = redistribute(tensor, self._only(placement)).to_local()
        local = local.contiguous().view(-1)
        if not is_sum:
            return self._by_rows().resplit(local, self)
        splits = self.splits
        own = splits[self.coordinate]
        terms = self.line.all_to_all(local, splits, [own] * len(splits))
        return terms.view(len(splits), own).sum(0, dtype=terms.dtype)

    def to_dtensor(self, local: Tensor, placements: Sequence[Placement]) -> DTensor:
        """The same tensor as a DTensor."""
        held: Placement = Replicate()
        if placements[self.axis] == Partial("sum"):
            data = local.new_zeros(self.shape)
            held = Partial("sum")
            data.view(-1)[self.interval] = local
        elif self._only_splits_rows(placements) and 0 not in self.shape:
            data = self.resplit(local, self._by_rows()).view(-1, *self.shape[1:])
            held = Shard(0)
        else:
            data = self.gather(local)
        tensor = wrap_dtensor(data, self.mesh, self._only(held), self.shape)
        return wrap_dtensor(place(tensor, placements), self.mesh, placements, self.shape)

    def _only(self, placement: Placement) -> list[Placement]:
        return [placement if axis == self.axis else Replicate() for axis in range(self.mesh.ndim)]

    def _only_splits_rows(self, placements: Sequence[Placement]) -> bool:
        """Whether the ragged axis, and no other, splits dimension 0."""
        axes = [axis for axis, other in enumerate(placements) if getattr(other, "dim", None) == 0]
        return axes == [self.axis] and placements[self.axis] == Shard(0)

    def _by_rows(self) -> RaggedSpec:
        """`Shard(0)`, which is a ragged cut too."""
        rows = native.RaggedShard.from_shard(self.shape[0], self.mesh.size(self.axis))
        return RaggedSpec(self.mesh, self.axis, RaggedShard((0,), rows.local_units()), self.shape)


def ragged_axis(mesh: DeviceMesh, placements: Sequence[AnyPlacement]) -> tuple[int, RaggedShard]:
    """The ragged mesh axis and its placement, after the checks that need no shape."""
    coordinate(mesh)
    for axis, placement in enumerate(placements):
        if isinstance(placement, RaggedShard):
            Layout.from_placements(mesh, placements, len(placement.dims))
            return axis, placement
    raise ValueError(f"expected a RaggedShard among the placements, got {placements}")


def place(tensor: DTensor, placements: Sequence[Placement]) -> Tensor:
    """This rank's part of `tensor` under `placements`, which unlike DTensor's may turn Partial."""
    pairs = list(zip(tensor.placements, placements, strict=True))
    whole = [Replicate() if new.is_partial() and new != old else new for old, new in pairs]
    data = redistribute(tensor, whole).to_local()
    # The first rank's term is the value, and the others are neutral, or equal to it.
    for (old, new), at in zip(pairs, coordinate(tensor.device_mesh), strict=True):
        if isinstance(new, Partial) and new != old and at:
            neutral = {"sum": 0, "product": 1}.get(new.reduce_op)
            data = data if neutral is None else torch.full_like(data, neutral)
    return data


def wrap_dtensor(
    local: Tensor, mesh: DeviceMesh, placements: Sequence[Placement], shape: Sequence[int]
) -> DTensor:
    """Like `DTensor.from_local`, which without a shape takes all shards to be equal."""
    strides = torch._prims_common.make_contiguous_strides_for(tuple(shape))
    return DTensor.from_local(
        local.contiguous(), mesh, placements, shape=torch.Size(shape), stride=tuple(strides)
    )
