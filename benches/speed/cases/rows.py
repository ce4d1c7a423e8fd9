"""Norms, quantisers and SwiGLU."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, Function, Peer, bf16, eager_and_compiled, ops
from torch import Tensor
from torch.nn import functional

HIDDEN = 7168
EPS = 1e-6
FUSED_QUANTISER = ops.npu_add_rms_norm_dynamic_quant.default


def _normalised(x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
    rstd = torch.rsqrt(x.square().mean(-1, keepdim=True) + EPS)
    return x * rstd * gamma.float(), rstd


def _quantised(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.abs().amax(-1, keepdim=True) / 127
    return (x / scale).round().to(torch.int8), scale.squeeze(-1)


def rms_norm(x: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    y, rstd = _normalised(x.float(), gamma)
    return y.to(x.dtype), rstd


def add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    total = x1.float() + x2.float()
    y, rstd = _normalised(total, gamma)
    return y.to(x1.dtype), rstd, total.to(x1.dtype)


def dynamic_quant(x: Tensor) -> tuple[Tensor, ...]:
    return _quantised(x.float())


def add_rms_norm_dynamic_quant(
    x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor
) -> tuple[Tensor, ...]:
    total = x1.float() + x2.float()
    y, scale = _quantised(_normalised(total, gamma)[0] * smooth.float())
    return y, total.to(x1.dtype), scale


def in_two_stages(x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor) -> tuple[Tensor, ...]:
    """Inductor compiles the whole formula badly. This has it compile the halves apart."""
    total = x1.float() + x2.float()
    smoothed = _normalised(total, gamma)[0] * smooth.float()
    total = total.to(x1.dtype)
    torch._dynamo.graph_break()
    y, scale = _quantised(smoothed)
    return y, total, scale


def scales_first(x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor) -> tuple[Tensor, ...]:
    """Likewise, but it reads the inputs twice in place of storing a matrix of f32."""
    total = x1.float() + x2.float()
    weight = gamma.float() * smooth.float()
    peak = (total * weight).abs().amax(-1) / 127
    scale = peak * torch.rsqrt(total.square().mean(-1) + EPS)
    factor = peak.reciprocal()[:, None]
    total = total.to(x1.dtype)
    torch._dynamo.graph_break()
    y = ((x1.float() + x2.float()) * weight * factor).round().to(torch.int8)
    return y, total, scale


def swiglu(x: Tensor) -> Tensor:
    gate, value = x.float().chunk(2, -1)
    return (functional.silu(gate) * value).to(x.dtype)


def _fused_quantiser(x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor) -> Any:
    y, _, total, scale, _ = FUSED_QUANTISER(x1, x2, gamma, smooth_scale1=smooth)
    return y, total, scale


def cases() -> Iterator[Case]:
    vector = (HIDDEN,)
    for rows, target in [(1, 4), (48, 4), (4096, 8)]:
        matrix = (rows, HIDDEN)
        yield Case(
            "npu_add_rms_norm_dynamic_quant",
            f"[{rows},{HIDDEN}]",
            target,
            partial(bf16, matrix, matrix, vector, vector),
            _fused_quantiser,
            [
                *eager_and_compiled(add_rms_norm_dynamic_quant),
                Peer("compiled in two stages", in_two_stages, compiled=True),
                Peer("compiled, scales first", scales_first, compiled=True),
            ],
        )
    # With the number of matrices and of vectors that each takes.
    plain: list[tuple[Function, int, int]] = [
        (rms_norm, 1, 1),
        (add_rms_norm, 2, 1),
        (dynamic_quant, 1, 0),
        (swiglu, 1, 0),
    ]
    for formula, matrices, vectors in plain:
        name = f"npu_{formula.__name__}"
        for rows in (48, 4096):
            inputs = partial(bf16, *[(rows, HIDDEN)] * matrices, *[vector] * vectors)
            ours = getattr(ops, name).default
            yield Case(name, f"[{rows},{HIDDEN}]", 2, inputs, ours, eager_and_compiled(formula))
