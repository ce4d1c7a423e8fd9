"""A row that sees no key is 0. The lists have lengths, in either layout."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

# The rows of one head of one sequence.
Rows = tuple[int | slice, ...]


class Pattern(NamedTuple):
    blocks: Tensor
    block_sizes: list[int]
    query_lengths: list[int] | None
    key_lengths: list[int] | None

    def heads(
        self, query: Tensor, key: Tensor, scale: float
    ) -> Iterator[tuple[Rows, Rows, Tensor]]:
        """The queries, the keys and the scores of each head of each sequence."""
        queries, keys = sequences(query, self.query_lengths), sequences(key, self.key_lengths)
        if (
            not len(queries) == len(keys) == len(self.blocks)
            or self.blocks.shape[1] != query.shape[1]
        ):
            raise ValueError("`blocks` must have a matrix for each head of each sequence")
        group = query.shape[1] // key.shape[1]
        for blocks, rows, columns in zip(self.blocks, queries, keys, strict=True):
            for head in range(0 if query.is_meta else query.shape[1]):
                own, shared = (rows[0], head, *rows[1:]), (columns[0], head // group, *columns[1:])
                scores = scale * query[own] @ key[shared].T
                row_blocks = torch.arange(scores.shape[0]) // self.block_sizes[0]
                column_blocks = torch.arange(scores.shape[1]) // self.block_sizes[1]
                hidden = blocks[head][row_blocks][:, column_blocks] == 0
                yield own, shared, scores.masked_fill(hidden, -torch.inf)


def sequences(tensor: Tensor, lengths: list[int] | None) -> list[Rows]:
    """Where each lies on the axes other than that of the heads."""
    if tensor.dim() == 4:
        lengths = lengths or [tensor.shape[2]] * len(tensor)
        if len(lengths) == len(tensor) and all(0 <= each <= tensor.shape[2] for each in lengths):
            return [(at, slice(length)) for at, length in enumerate(lengths)]
    elif lengths and min(lengths) >= 0 and sum(lengths) <= len(tensor):
        ends = list(accumulate(lengths))
        return [(part,) for part in map(slice, [0, *ends], ends)]
    raise ValueError(f"the lengths {lengths} do not fit a tensor of shape {list(tensor.shape)}")


def weights_of(scores: Tensor, lse: Tensor) -> Tensor:
    return torch.where(scores.isneginf(), 0, (scores - lse).exp())


def forward(
    query: Tensor, key: Tensor, value: Tensor, pattern: Pattern, scale: float
) -> tuple[Tensor, Tensor]:
    out, lse = torch.zeros_like(query), query.new_zeros(*query.shape[:-1], 1)
    for own, shared, scores in pattern.heads(query, key, scale):
        lse[own] = scores.logsumexp(1, keepdim=True)
        out[own] = weights_of(scores, lse[own]) @ value[shared]
    return out, lse


def backward(
    grad: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    out: Tensor,
    lse: Tensor,
    pattern: Pattern,
    scale: float,
) -> tuple[Tensor, Tensor, Tensor]:
    grad_query, grad_key, grad_value = map(torch.zeros_like, [query, key, value])
    lse, mean = lse.view(*query.shape[:-1], 1), (grad * out).sum(-1, keepdim=True)
    for own, shared, scores in pattern.heads(query, key, scale):
        weights = weights_of(scores, lse[own])
        grad_scores = scale * weights * (grad[own] @ value[shared].T - mean[own])
        grad_query[own] = grad_scores @ key[shared]
        grad_key[shared] += grad_scores.T @ query[own]
        grad_value[shared] += weights.T @ grad[own]
    return grad_query, grad_key, grad_value
