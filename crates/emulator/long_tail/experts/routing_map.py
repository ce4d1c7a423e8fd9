"""An entry is one choice of an expert by a token. Rows are sorted by expert.

With `pads`, every expert has as many rows, and `indices` has the token of each row. Without it,
every token has as many entries, and `indices` has the row of each entry.
"""

import torch
from torch import Tensor


def owners(count: int, parts: int) -> Tensor:
    """Which of some equal parts each of `count` things is in."""
    if not parts or count % parts:
        raise ValueError(f"{count} rows cannot be shared out evenly among {parts}")
    return torch.arange(parts).repeat_interleave(count // parts)


def permute(
    tokens: Tensor, routes: Tensor, probs: Tensor | None, count: int, pads: bool
) -> tuple[Tensor, Tensor | None, Tensor]:
    if pads:
        experts = owners(count, routes.shape[1])
        ranked = routes.T.argsort(descending=True, stable=True)
        sources = indices = ranked[:, : count // len(ranked)].flatten()
    else:
        experts, sources = torch.where(routes.T)
        indices = sources.argsort(stable=True)
    return tokens[sources], None if probs is None else probs[sources, experts], indices


def permute_gradients(
    grad: Tensor,
    grad_row_probs: Tensor | None,
    indices: Tensor,
    routes: Tensor,
    tokens: int,
    experts: int,
    pads: bool,
) -> tuple[Tensor, Tensor | None]:
    sources = indices if pads else owners(len(grad), tokens)[indices.argsort()]
    grad_tokens = grad.new_zeros(tokens, grad.shape[1]).index_add_(0, sources, grad)
    if grad_row_probs is None:
        return grad_tokens, None
    grad_probs = grad.new_zeros(tokens, experts)
    columns = owners(len(grad), experts) if pads else torch.where(routes.T)[0]
    grad_probs[sources, columns] = grad_row_probs
    return grad_tokens, grad_probs


def unpermute(
    rows: Tensor, indices: Tensor, routes: Tensor, probs: Tensor | None, pads: bool, count: int
) -> tuple[Tensor | None, ...]:
    tokens = indices if pads else owners(len(rows), count)
    values, weights = rows if pads else rows.index_select(0, indices), None
    if probs is not None:
        weights = probs[tokens, owners(len(rows), probs.shape[1])] if pads else probs[routes.bool()]
        values = values * weights[:, None]
    out = rows.new_zeros(count, rows.shape[1]).index_add_(0, tokens, values)
    if not pads:
        return out, None, None, weights
    token_of_entry, row_of_entry = indices.sort(stable=True)
    return out, row_of_entry, token_of_entry, weights


def unpermute_gradients(
    grad: Tensor,
    row_of_entry: Tensor,
    token_of_entry: Tensor,
    routes: Tensor,
    rows: Tensor,
    probs: Tensor | None,
    pads: bool,
) -> tuple[Tensor, Tensor | None]:
    count = len(row_of_entry)
    tokens = token_of_entry if pads else owners(count, len(grad))
    values, grad_probs = grad.index_select(0, tokens), None
    if probs is not None:
        experts = owners(count, probs.shape[1])[row_of_entry] if pads else torch.where(routes)[1]
        grad_probs = torch.zeros_like(probs)
        grad_probs[tokens, experts] = (values * rows[row_of_entry]).sum(1)
        values = values * probs[tokens, experts, None]
    return torch.zeros_like(values).index_copy_(0, row_of_entry, values), grad_probs
