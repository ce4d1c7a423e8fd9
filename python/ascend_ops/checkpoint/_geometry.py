"""Boxes of indices. A box is `(offsets, lengths)`, and bad geometry is a `ValueError`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from .._native import checkpoint as native

Box = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Block:
    """A box of a reference tensor, and where a model tensor holds it.

    Reference index `offsets + i` is model index `base[d] + sum(i[a] * steps[a][d] for a in axes)`.
    """

    offsets: Sequence[int]
    lengths: Sequence[int]
    base: Sequence[int]
    steps: Sequence[Sequence[int]]


def tile_box(offsets: Sequence[int], lengths: Sequence[int], limit: int) -> Iterator[Box]:
    """Cuts a box into disjoint tiles of at most `limit` elements, lazily and in row-major order."""
    return cast(Iterator[Box], native.tile_box(offsets, lengths, limit))


def local_block_box(
    block: Block, shard_offsets: Sequence[int], shard_shape: Sequence[int]
) -> Box | None:
    """The part of a block that a shard of the model tensor holds, in reference coordinates.

    Whatever the shard, it refuses a block unless each axis longer than 1 moves forwards along one
    model dimension of its own.
    """
    validated = native.Block(block.offsets, block.lengths, block.base, block.steps)
    return cast(Box | None, validated.local_box(shard_offsets, shard_shape))


def box_union_volume(boxes: Iterable[Sequence[Sequence[int]]]) -> int:
    """The number of distinct elements that the boxes cover."""
    return int(native.box_union_volume(boxes))
