"""One rank's part of the check, which needs no communication."""

import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor

from ._ranks import Ranks
from ._shards import LocalBox, host_tiles, identity, local_boxes, mesh_ranks

PROGRESS_SECONDS = 5.0


Shapes = dict[str, tuple[int, ...]]


def plain_shards(session: Any, state: Mapping[str, Any]) -> Shapes:
    """The plain tensors that the conversions call one rank's part, with their shapes."""
    return {
        name: tuple(value.shape)
        for name, value in state.items()
        if isinstance(value, Tensor) and mesh_ranks(value) is None and session.is_plain_shard(name)
    }


def compare_state(
    session: Any, state: Mapping[str, Any], shards: Sequence[Shapes], ranks: Ranks, verbose: bool
) -> None:
    """Announces every tensor first, so that one which cannot be read fails at once.

    `shards` has the `plain_shards` of each rank.
    """
    wanted = _announce(session, state, shards, ranks)
    total = sum(box.nbytes for boxes in wanted.values() for _, box in boxes)
    done = 0
    reported = time.monotonic()
    for name, boxes in wanted.items():
        for offsets, tile in host_tiles(boxes):
            session.compare(name, offsets, tile)
            done += tile.nbytes
            if verbose and time.monotonic() - reported >= PROGRESS_SECONDS:
                reported = time.monotonic()
                print(f"rank {ranks.own} has compared {done / total:.0%}", file=sys.stderr)


def _announce(
    session: Any, state: Mapping[str, Any], shards: Sequence[Shapes], ranks: Ranks
) -> dict[str, list[LocalBox]]:
    group = set(ranks.all)
    wanted = {}
    tensors = {name: value for name, value in state.items() if isinstance(value, Tensor)}
    expected = {identity(tensor) for name, tensor in tensors.items() if session.expects(name)}
    position = ranks.all.index(ranks.own)
    for name, value in state.items():
        # A second name for an expected tensor, as a tied head is, holds nothing of its own.
        if name not in tensors or (not session.expects(name) and identity(value) in expected):
            session.ignore(name)
            continue
        holders = group.intersection(mesh_ranks(value) or [ranks.own])
        place = None
        if name in shards[position]:
            parts = [(at, shapes[name]) for at, shapes in enumerate(shards) if name in shapes]
            place = session.place_plain_shard(name, parts, position)
        shape, offsets = place or (value.shape, None)
        if ranks.own in holders and session.announce(name, shape, len(holders)):
            try:
                wanted[name] = local_boxes(value, offsets)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    return wanted
