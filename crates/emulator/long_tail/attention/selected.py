"""An index of -1 selects nothing. In TND the lengths are where each sequence ends."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor


def sequences(tensor: Tensor, lengths: Tensor | None) -> list[Tensor]:
    """The numbers of each one's tokens, counted over all axes before the heads."""
    tokens = torch.arange(tensor.shape[:-2].numel()).view(tensor.shape[:-2])
    if lengths is None:
        return list(tokens)
    if tensor.dim() == 3:
        return [tokens[torch.arange(*part)] for part in pairwise([0, *lengths.tolist()])]
    return [row[torch.arange(size)] for row, size in zip(tokens, lengths.tolist(), strict=True)]


class Batch(NamedTuple):
    query_lengths: Tensor | None
    key_lengths: Tensor | None
    block_table: Tensor | None
    mode: int

    def queries(self, query: Tensor, key: Tensor) -> Iterator[tuple[int, Tensor]]:
        """The token of each query, and those of the keys that it may see."""
        if self.block_table is None or self.key_lengths is None:
            keys = sequences(key, self.key_lengths)
        else:
            slots = self.block_table[:, :, None] * key.shape[1] + torch.arange(key.shape[1])
            lengths = self.key_lengths.tolist()
            keys = [row.flatten()[torch.arange(n)] for row, n in zip(slots, lengths, strict=True)]
        for own, seen in zip(sequences(query, self.query_lengths), keys, strict=True):
            for later, token in enumerate(reversed(own.tolist())):
                yield token, seen[: max(len(seen) - later, 0)] if self.mode == 3 else seen


def index(
    query: Tensor, key: Tensor, weights: Tensor, count: int, batch: Batch
) -> tuple[Tensor, Tensor]:
    queries, keys, weights = query.flatten(0, -3), key.flatten(0, -2), weights.flatten(0, -2)
    indices = torch.full([len(queries), count], -1)
    scores = torch.full(indices.shape, -torch.inf)
    for token, seen in batch.queries(query, key):
        found = weights[token] @ (queries[token] @ keys.index_select(0, seen).T).relu()
        best, order = (each[:count] for each in found.sort(descending=True, stable=True))
        scores[token, : len(best)], indices[token, : len(best)] = best, order
    shape = [*query.shape[:-2], 1, count]
    return indices.view(shape), scores.view(shape)


def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    indices: Tensor,
    block_size: int,
    sinks: Tensor | None,
    batch: Batch,
    statistics: Tensor | None,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """A query that sees no key gives 0."""
    queries, keys, values = query.flatten(0, -3), key.flatten(0, -2), value.flatten(0, -2)
    out = queries.new_zeros(*queries.shape[:2], values.shape[1])
    most, total = queries.new_zeros(2, *queries.shape[:2])
    sinks = torch.full(queries.shape[1:2], -torch.inf) if sinks is None else sinks
    for token, seen in batch.queries(query, key):
        blocks = indices.flatten(0, -2)[token]
        places = (blocks[blocks >= 0, None] * block_size + torch.arange(block_size)).flatten()
        chosen = seen[places[places < len(seen)]]
        if not len(chosen):
            continue
        scores = torch.cat([queries[token] @ keys.index_select(0, chosen).T, sinks[:, None]], 1)
        most[token] = scores.amax(1)
        total[token] = (scores - most[token, :, None]).exp().sum(1)
        out[token] = scores.softmax(1)[:, :-1] @ values[chosen]
    out = out.view(*query.shape[:-1], -1)
    if statistics is None:
        return out, None, None
    return out, most.view(statistics.shape), total.view(statistics.shape)
