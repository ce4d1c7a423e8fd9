"""Hyper-connections."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, Function, bf16, eager_and_compiled, ops
from torch import Tensor
from torch.nn import functional

STREAMS, STREAM_WIDTH = 4, 4096
CLAMP = 30.0
EPS = 1e-6
ITERATIONS = 20


def mhc_pre(
    x: Tensor, phi: Tensor, alpha: Tensor, bias: Tensor, bound: float | None = None
) -> tuple[Tensor, ...]:
    n, streams = x.shape[1], x.float()
    flat = streams.flatten(1)
    mixes = functional.linear(flat, phi) * torch.rsqrt(flat.square().mean(-1, keepdim=True) + EPS)
    h_pre = torch.sigmoid(alpha[0] * mixes[:, :n] + bias[:n]) + EPS
    h_post = 2 * torch.sigmoid(alpha[1] * mixes[:, n : 2 * n] + bias[n : 2 * n])
    logits = (alpha[2] * mixes[:, 2 * n :] + bias[2 * n :]).unflatten(1, (n, n))
    if bound is not None:
        logits = logits.clamp(-bound, bound)
    h_res = logits.softmax(-1) + EPS
    h_res = h_res / (h_res.sum(-2, keepdim=True) + EPS)
    for _ in range(ITERATIONS - 1):
        h_res = h_res / (h_res.sum(-1, keepdim=True) + EPS)
        h_res = h_res / (h_res.sum(-2, keepdim=True) + EPS)
    return (h_pre[..., None] * streams).sum(1).to(x.dtype), h_post, h_res.flatten(1)


def mhc_post(x: Tensor, h_res: Tensor, h_out: Tensor, h_post: Tensor) -> Tensor:
    mixed = h_res.mT @ x.float()
    return (mixed + h_post[..., None] * h_out.float()[:, None]).to(x.dtype)


def mhc_post_broadcast(x: Tensor, h_res: Tensor, h_out: Tensor, h_post: Tensor) -> Tensor:
    """Without a matrix product, so that the compiler can make one loop of it."""
    mixed = (h_res[..., None] * x.float()[:, :, None]).sum(1)
    return (mixed + h_post[..., None] * h_out.float()[:, None]).to(x.dtype)


def mhc_layer(x: Tensor, phi: Tensor, alpha: Tensor, bias: Tensor) -> Tensor:
    """A hyper-connection around a sublayer that returns its input."""
    h_in, h_post, h_res = mhc_pre(x, phi, alpha, bias)
    return mhc_post(x, h_res.unflatten(1, (x.shape[1], -1)), h_in, h_post)


def _pre_inputs(tokens: int) -> list[Tensor]:
    logits, width = STREAMS * (STREAMS + 2), STREAMS * STREAM_WIDTH
    phi = torch.randn(logits, width) / width**0.5
    return [*bf16((tokens, STREAMS, STREAM_WIDTH)), phi, torch.ones(3), torch.randn(logits)]


def _post_inputs(tokens: int) -> list[Tensor]:
    x, h_out = bf16((tokens, STREAMS, STREAM_WIDTH), (tokens, STREAM_WIDTH))
    return [x, torch.rand(tokens, STREAMS, STREAMS), h_out, torch.rand(tokens, STREAMS)]


def _pre(*inputs: Tensor) -> Any:
    return ops.npu_mhc_pre_sinkhorn(*inputs, out_flag=False)[:3]


def _pre_clamp(*inputs: Tensor) -> Any:
    return ops.npu_mhc_pre_clamp_sinkhorn(
        *inputs, out_flag=False, clamp_min=-CLAMP, clamp_max=CLAMP
    )[:3]


def _layer(x: Tensor, *weights: Tensor) -> Any:
    h_in, h_post, h_res = ops.npu_mhc_pre_sinkhorn(x, *weights)[:3]
    return ops.npu_mhc_post(x, h_res.unflatten(1, (STREAMS, STREAMS)), h_in, h_post)


def cases() -> Iterator[Case]:
    shape = f"[{{}},{STREAMS},{STREAM_WIDTH}]".format
    pres: list[tuple[str, Function, Function]] = [
        ("npu_mhc_pre_sinkhorn", _pre, mhc_pre),
        ("npu_mhc_pre_clamp_sinkhorn", _pre_clamp, partial(mhc_pre, bound=CLAMP)),
    ]
    for name, ours, formula in pres:
        for tokens, target in [(1, 4), (48, 4), (2048, 6)]:
            inputs = partial(_pre_inputs, tokens)
            yield Case(name, shape(tokens), target, inputs, ours, eager_and_compiled(formula))
    peers = eager_and_compiled(mhc_post) + eager_and_compiled(mhc_post_broadcast, "broadcast")
    for tokens in (48, 2048):
        inputs = partial(_post_inputs, tokens)
        yield Case("npu_mhc_post", shape(tokens), 3, inputs, ops.npu_mhc_post, peers)
    yield Case(
        "mHC forward and backward",
        shape(2048),
        5,
        partial(_pre_inputs, 2048),
        _layer,
        eager_and_compiled(mhc_layer),
        backward=True,
    )
