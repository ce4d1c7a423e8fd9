"""Choosing experts, and sending tokens to them and back."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, Function, bf16, eager_and_compiled, ops
from torch import Tensor

HIDDEN, CHOSEN = 2048, 8
EXPERTS = 128
GROUPED_EXPERTS, GROUPS, KEPT_GROUPS, SCALE = 256, 8, 4, 2.5


def softmax_gating(logits: Tensor) -> tuple[Tensor, ...]:
    weights, experts = logits.float().softmax(-1).topk(CHOSEN)
    return (weights / weights.sum(-1, keepdim=True)).to(logits.dtype), experts.int()


def grouped_gating(logits: Tensor, bias: Tensor) -> tuple[Tensor, ...]:
    p = logits.float().sigmoid()
    scores = (p + bias).unflatten(1, (GROUPS, -1))
    group_scores = scores.topk(2, sorted=False).values.sum(-1)
    kept = group_scores.topk(KEPT_GROUPS, sorted=False).indices
    dropped = torch.ones_like(group_scores, dtype=torch.bool).scatter(1, kept, False)
    experts = scores.masked_fill(dropped[..., None], -torch.inf).flatten(1).topk(CHOSEN).indices
    weights = p.gather(1, experts)
    return (weights / weights.sum(-1, keepdim=True) * SCALE).to(logits.dtype), experts.int()


def init_routing(x: Tensor, experts: Tensor) -> tuple[Tensor, ...]:
    choices = experts.flatten()
    order = choices.argsort(stable=True)
    rows = torch.empty_like(choices).scatter(0, order, torch.arange(len(order), dtype=torch.int32))
    counts = torch.zeros(EXPERTS, dtype=torch.int64).index_add(0, choices, torch.ones_like(order))
    return x.index_select(0, order // CHOSEN), rows, counts


def unpermute(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    chosen = table.index_select(0, rows).unflatten(0, weights.shape)
    return (chosen.float() * weights.float()[..., None]).sum(1).to(table.dtype)


def _softmax_gating(logits: Tensor) -> Any:
    return ops.npu_moe_gating_top_k.default(logits, CHOSEN, renorm=1)[:2]


def _grouped_gating(logits: Tensor, bias: Tensor) -> Any:
    return ops.npu_moe_gating_top_k.default(
        logits,
        CHOSEN,
        bias=bias,
        k_group=KEPT_GROUPS,
        group_count=GROUPS,
        group_select_mode=1,
        norm_type=1,
        routed_scaling_factor=SCALE,
    )[:2]


def _init_routing(x: Tensor, experts: Tensor) -> Any:
    return ops.npu_moe_init_routing_v2.default(
        x, experts, expert_num=EXPERTS, expert_tokens_num_type=1, expert_tokens_num_flag=True
    )[:3]


def _distinct_logits(tokens: int, experts: int) -> Tensor:
    """`topk` does not say which of equals it takes."""
    return ((torch.rand(tokens, experts).argsort() - experts // 2) / 32).bfloat16()


def _softmax_inputs(tokens: int) -> list[Tensor]:
    return [_distinct_logits(tokens, EXPERTS)]


def _grouped_inputs(tokens: int) -> list[Tensor]:
    """Without tokens that have a near tie, which the peers' f32 may decide the other way."""
    bias = (torch.randn(GROUPED_EXPERTS) / 10).bfloat16()
    logits = _distinct_logits(2 * tokens, GROUPED_EXPERTS)
    gaps = (logits.double().sigmoid() + bias).sort().values.diff()
    return [logits[gaps.amin(1) > 1e-6][:tokens], bias]


def _routing_inputs(tokens: int) -> list[Tensor]:
    return [*bf16((tokens, HIDDEN)), torch.rand(tokens, EXPERTS).topk(CHOSEN).indices.int()]


def _unpermute_inputs(tokens: int) -> list[Tensor]:
    rows = torch.randperm(tokens * CHOSEN).int()
    return [*bf16((len(rows), HIDDEN)), rows, torch.rand(tokens, CHOSEN).bfloat16()]


def cases() -> Iterator[Case]:
    gating, unpermuting = "npu_moe_gating_top_k", ops.npu_moe_token_unpermute.default
    forms: list[tuple[str, str, Function, Function, Function]] = [
        (gating, ", softmax", _softmax_inputs, _softmax_gating, softmax_gating),
        (gating, ", sigmoid in groups", _grouped_inputs, _grouped_gating, grouped_gating),
        ("npu_moe_init_routing_v2", "", _routing_inputs, _init_routing, init_routing),
        ("npu_moe_token_unpermute", "", _unpermute_inputs, unpermuting, unpermute),
    ]
    for operator, form, inputs, ours, formula in forms:
        for tokens in (48, 2048):
            peers = eager_and_compiled(formula)
            yield Case(operator, f"{tokens} tokens{form}", 2, partial(inputs, tokens), ours, peers)
