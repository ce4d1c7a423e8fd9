"""What is measured: the operators, their inputs and their targets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import formulas
import torch
from torch import Tensor

import ascend_ops  # noqa: F401  (registers the operators)

HIDDEN, STREAMS, STREAM_WIDTH, MATMUL_WIDTH = 7168, 4, 4096, 4096
HEADS, HEAD = 32, 128
CLAMP = 30.0

Function = Callable[..., Any]
ops = torch.ops.ascend_ops
FUSED_QUANTISER = ops.npu_add_rms_norm_dynamic_quant.default


@dataclass(frozen=True)
class Case:
    operator: str
    shape: str
    target: float
    """The least speed-up over the fastest peer that we aim for."""
    inputs: Callable[[], Sequence[Any]]
    ours: Function
    formulas: Sequence[Function]
    """Each is run eagerly and compiled."""
    backward: bool = False


def _bf16(*shapes: tuple[int, ...]) -> list[Tensor]:
    return [torch.randn(shape).bfloat16() for shape in shapes]


def _fused_quantiser(x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor) -> Any:
    y, _, total, scale, _ = FUSED_QUANTISER(x1, x2, gamma, smooth_scale1=smooth)
    return y, total, scale


def _row_cases() -> Iterator[Case]:
    vector = (HIDDEN,)
    for rows, target in [(1, 4), (48, 4), (4096, 8)]:
        x = (rows, HIDDEN)
        yield Case(
            "npu_add_rms_norm_dynamic_quant",
            f"[{rows},{HIDDEN}]",
            target,
            partial(_bf16, x, x, vector, vector),
            _fused_quantiser,
            [formulas.add_rms_norm_dynamic_quant],
        )
    # With the number of matrices and of vectors that each takes.
    plain: list[tuple[Function, int, int]] = [
        (formulas.rms_norm, 1, 1),
        (formulas.add_rms_norm, 2, 1),
        (formulas.dynamic_quant, 1, 0),
        (formulas.swiglu, 1, 0),
    ]
    for formula, matrices, vectors in plain:
        name = f"npu_{formula.__name__}"
        for rows in (48, 4096):
            inputs = partial(_bf16, *[(rows, HIDDEN)] * matrices, *[vector] * vectors)
            yield Case(name, f"[{rows},{HIDDEN}]", 2, inputs, getattr(ops, name), [formula])


def _pre_inputs(tokens: int) -> list[Tensor]:
    logits, width = STREAMS * (STREAMS + 2), STREAMS * STREAM_WIDTH
    phi = torch.randn(logits, width) / width**0.5
    return [*_bf16((tokens, STREAMS, STREAM_WIDTH)), phi, torch.ones(3), torch.randn(logits)]


def _post_inputs(tokens: int) -> list[Tensor]:
    x, h_out = _bf16((tokens, STREAMS, STREAM_WIDTH), (tokens, STREAM_WIDTH))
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


def _mhc_cases() -> Iterator[Case]:
    shape = f"[{{}},{STREAMS},{STREAM_WIDTH}]".format
    pres: list[tuple[str, Function, Function]] = [
        ("npu_mhc_pre_sinkhorn", _pre, formulas.mhc_pre),
        ("npu_mhc_pre_clamp_sinkhorn", _pre_clamp, partial(formulas.mhc_pre, bound=CLAMP)),
    ]
    for name, ours, formula in pres:
        for tokens, target in [(1, 4), (48, 4), (2048, 6)]:
            yield Case(name, shape(tokens), target, partial(_pre_inputs, tokens), ours, [formula])
    posts = [formulas.mhc_post, formulas.mhc_post_broadcast]
    for tokens in (48, 2048):
        inputs = partial(_post_inputs, tokens)
        yield Case("npu_mhc_post", shape(tokens), 3, inputs, ops.npu_mhc_post, posts)
    inputs = partial(_pre_inputs, 2048)
    yield Case(
        "mHC forward and backward", shape(2048), 5, inputs, _layer, [formulas.mhc_layer], True
    )


def _matmul_inputs(rows: int, transposed: bool) -> list[Tensor]:
    x, weight = (
        torch.randint(-128, 128, (height, MATMUL_WIDTH), dtype=torch.int8)
        for height in (rows, MATMUL_WIDTH)
    )
    return [x, weight.T if transposed else weight, torch.rand(MATMUL_WIDTH), torch.rand(rows)]


def _matmul(x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor) -> Any:
    return ops.npu_quant_matmul(
        x, weight, scale, pertoken_scale=token_scale, output_dtype=torch.bfloat16
    )


def _matmul_cases() -> Iterator[Case]:
    for transposed, layout in [(False, "[K,N]"), (True, "[N,K]")]:
        for rows in (1, 48, 512):
            inputs = partial(_matmul_inputs, rows, transposed)
            shape = f"M={rows}, weights {layout}"
            yield Case("npu_quant_matmul", shape, 1, inputs, _matmul, [formulas.quant_matmul])


def _repeat_inputs(dim: int, kind: str) -> list[Any]:
    (x,) = _bf16((4096, 1024))
    return [x, 3 if kind == "int" else torch.randint(0, 7, (x.shape[dim],)), dim]


def _repeat_cases() -> Iterator[Case]:
    for dim in (0, 1):
        for kind in ("int", "tensor"):
            yield Case(
                "repeat_interleave",
                f"dim {dim}, {kind} repeats",
                1,
                partial(_repeat_inputs, dim, kind),
                ops.repeat_interleave,
                [torch.repeat_interleave],
            )


def _rotary_inputs(x: tuple[int, ...], table: tuple[int, ...], mode: str) -> list[Any]:
    return [*_bf16(x, table, table), mode]


def _mrope_inputs(tokens: int) -> list[Any]:
    tensors = _bf16((tokens, HEADS * HEAD), (tokens, HEADS * HEAD // 4), (4096, HEAD))
    return [torch.randperm(4096)[:tokens], *tensors, HEAD]


def _rotary_cases() -> Iterator[Case]:
    for tokens in (48, 4096):
        for name, x, table, mode in [
            ("BNSD", (1, HEADS, tokens, HEAD), (1, 1, tokens, HEAD), "half"),
            ("BSND", (1, tokens, HEADS, HEAD), (1, tokens, 1, HEAD), "interleave"),
        ]:
            inputs = partial(_rotary_inputs, x, table, mode)
            shape = f"{tokens} tokens, {name}, {mode}"
            yield Case(
                "npu_rotary_mul", shape, 2, inputs, ops.npu_rotary_mul, [formulas.rotary_mul]
            )
        inputs = partial(_mrope_inputs, tokens)
        yield Case("npu_mrope", f"{tokens} tokens", 2, inputs, ops.npu_mrope, [formulas.mrope])


def cases() -> list[Case]:
    return [*_row_cases(), *_mhc_cases(), *_matmul_cases(), *_repeat_cases(), *_rotary_cases()]
