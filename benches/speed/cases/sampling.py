"""Top-k and top-p filtering of logits."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, eager_and_compiled, ops
from torch import Tensor

VOCABULARY, K, P = 152064, 50, 0.9


def _nucleus(logits: Tensor, best: Tensor, places: Tensor, p: Tensor) -> Tensor:
    """`best` are the logits at `places`, the greatest first."""
    probabilities = best.float().softmax(-1)
    dropped = probabilities.cumsum(-1) - probabilities >= p[:, None]
    kept = best.masked_fill(dropped, -torch.inf)
    return torch.full_like(logits, -torch.inf).scatter_(1, places, kept)


def top_k_top_p(logits: Tensor, p: Tensor, _: Tensor) -> Tensor:
    """It knows that all rows have one `k`, and so need not sort them."""
    return _nucleus(logits, *logits.topk(K), p)


def top_p(logits: Tensor, p: Tensor) -> Tensor:
    return _nucleus(logits, *logits.sort(descending=True), p)


def _inputs(rows: int, with_k: bool) -> list[Any]:
    """The likely tokens have distinct logits, since the peers treat equals in no fixed way."""
    logits = (2 * torch.randn(rows, VOCABULARY)).clamp(max=7.5)
    likely = 8 + torch.arange(128) / 16
    for row in logits:
        row[torch.randperm(VOCABULARY)[: len(likely)]] = likely
    inputs = [logits.bfloat16(), torch.full([rows], P).bfloat16()]
    return inputs + [torch.full([rows], K, dtype=torch.int32)] * with_k


def cases() -> Iterator[Case]:
    for form, formula in [("k and p", top_k_top_p), ("p alone", top_p)]:
        for rows in (1, 32):
            yield Case(
                "npu_top_k_top_p",
                f"[{rows},{VOCABULARY}], {form}",
                2,
                partial(_inputs, rows, formula is top_k_top_p),
                ops.npu_top_k_top_p.default,
                eager_and_compiled(formula),
            )
