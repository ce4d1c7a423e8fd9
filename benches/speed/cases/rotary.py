"""Rotary position embeddings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, bf16, eager_and_compiled, ops
from torch import Tensor

HEADS, KEY_HEADS, HEAD = 32, 8, 128
POSITIONS = 4096


def rotary_mul(x: Tensor, cos: Tensor, sin: Tensor, mode: str) -> Tensor:
    wide = x.float()
    if mode == "half":
        first, second = wide.chunk(2, -1)
        rotated = torch.cat([-second, first], -1)
    else:
        rotated = torch.stack([-wide[..., 1::2], wide[..., ::2]], -1).flatten(-2)
    return (wide * cos.float() + rotated * sin.float()).to(x.dtype)


def mrope(positions: Tensor, query: Tensor, key: Tensor, cache: Tensor, size: int) -> list[Tensor]:
    cos, sin = (half.repeat(1, 1, 2) for half in cache[positions, None].chunk(2, -1))
    heads = (x.unflatten(1, (-1, size)) for x in (query, key))
    return [rotary_mul(x, cos, sin, "half").flatten(1) for x in heads]


def _rotary_inputs(x: tuple[int, ...], table: tuple[int, ...], mode: str) -> list[Any]:
    return [*bf16(x, table, table), mode]


def _mrope_inputs(tokens: int) -> list[Any]:
    tensors = bf16((tokens, HEADS * HEAD), (tokens, KEY_HEADS * HEAD), (POSITIONS, HEAD))
    return [torch.randperm(POSITIONS)[:tokens], *tensors, HEAD]


def cases() -> Iterator[Case]:
    for tokens in (48, 4096):
        for layout, x, table, mode in [
            ("BNSD", (1, HEADS, tokens, HEAD), (1, 1, tokens, HEAD), "half"),
            ("BSND", (1, tokens, HEADS, HEAD), (1, tokens, 1, HEAD), "interleave"),
        ]:
            yield Case(
                "npu_rotary_mul",
                f"{tokens} tokens, {layout}, {mode}",
                2,
                partial(_rotary_inputs, x, table, mode),
                ops.npu_rotary_mul.default,
                eager_and_compiled(rotary_mul),
            )
    for tokens in (48, 4096):
        inputs = partial(_mrope_inputs, tokens)
        peers = eager_and_compiled(mrope)
        yield Case("npu_mrope", f"{tokens} tokens", 2, inputs, ops.npu_mrope.default, peers)
