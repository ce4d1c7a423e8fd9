"""Attention, against `scaled_dot_product_attention`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from case import Case, Function, Peer, bf16, ops
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention as sdpa

HEAD, BLOCK, KEYS = 128, 128, 2048
TEMPLATE = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
ROUNDED_WEIGHTS = 2**-7
"""In bf16, PyTorch rounds the softmax's weights."""


def causal(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return sdpa(query, key, value, is_causal=True, enable_gqa=True)


def decode(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return sdpa(query, key, value, enable_gqa=True)


def decode_by_groups(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """The heads that share keys pass for tokens, so that those keys are read only once."""
    grouped = query.view(*key.shape[:2], -1, query.shape[-1])
    return sdpa(grouped, key, value).reshape(query.shape)


def _in_f32(formula: Function, *heads: Tensor) -> Tensor:
    return formula(*(tensor.float() for tensor in heads)).bfloat16()


def _in_both_dtypes(name: str, formula: Function) -> list[Peer]:
    """Without bf16 instructions, widening first can be the faster."""
    return [Peer(name, formula), Peer(f"{name} in f32", partial(_in_f32, formula))]


def _prefill(query: Tensor, key: Tensor, value: Tensor) -> Any:
    return ops.npu_fused_infer_attention_score(
        query,
        key,
        value,
        atten_mask=TEMPLATE,
        sparse_mode=3,
        input_layout="BNSD",
        scale=HEAD**-0.5,
        num_heads=query.shape[1],
        num_key_value_heads=key.shape[1],
    )[0]


def _train(query: Tensor, key: Tensor, value: Tensor) -> Any:
    options = {"atten_mask": TEMPLATE, "sparse_mode": 2, "scale": query.shape[-1] ** -0.5}
    return ops.npu_fusion_attention(query, key, value, query.shape[1], "BNSD", **options)[0]


def _paged(query: Tensor, key: Tensor, value: Tensor, table: Tensor) -> Any:
    return ops.npu_fused_infer_attention_score(
        query,
        key,
        value,
        block_table=table,
        block_size=BLOCK,
        actual_seq_lengths_kv=[KEYS],
        input_layout="BNSD",
        scale=HEAD**-0.5,
        num_heads=query.shape[1],
        num_key_value_heads=key.shape[2] // HEAD,
    )[0]


def _paged_inputs(sequences: int) -> list[Tensor]:
    heads, key_heads = 32, 4
    blocks = sequences * KEYS // BLOCK
    cache = (blocks, BLOCK, key_heads * HEAD)
    table = torch.randperm(blocks).int().view(sequences, -1)
    return [*bf16((sequences, heads, 1, HEAD), cache, cache), table]


def _unpaged(query: Tensor, key: Tensor, value: Tensor, table: Tensor) -> list[Tensor]:
    def gathered(cache: Tensor) -> Tensor:
        return cache[table].flatten(1, 2).unflatten(2, (-1, HEAD)).transpose(1, 2).contiguous()

    return [query, gathered(key), gathered(value)]


def cases() -> Iterator[Case]:
    infer = partial(Case, "npu_fused_infer_attention_score", floor=ROUNDED_WEIGHTS)
    peers = _in_both_dtypes("SDPA", causal)
    for tokens in (1024, 4096):
        key = (1, 2, tokens, HEAD)
        inputs = partial(bf16, (1, 8, tokens, HEAD), key, key)
        yield infer(f"causal, {tokens} tokens", 1.2, inputs, _prefill, peers)
    for tokens in (1024, 4096):
        inputs = partial(bf16, *[(1, 8, tokens, 64)] * 3)
        shape = f"causal, {tokens} tokens, forward and backward"
        yield Case("npu_fusion_attention", shape, 1, inputs, _train, peers, backward=True)
    peers = [Peer("SDPA", decode), *_in_both_dtypes("SDPA by groups", decode_by_groups)]
    peers = [replace(peer, arrange=_unpaged) for peer in peers]
    for sequences in (1, 32):
        inputs = partial(_paged_inputs, sequences)
        yield infer(f"paged decode, {sequences} x {KEYS} keys", 2, inputs, _paged, peers)
