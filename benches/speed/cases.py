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
EXPERTS, EXPERT_DEPTH, EXPERT_WIDTH, INT4_GROUP = 16, 2048, 1536, 128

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
    floor: float = 1e-5
    """What a peer may lose to rounding, as a share of the largest value."""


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


def _int4_weights(*shape: int) -> list[Tensor]:
    """With scales and offsets for which the weights are exact in bf16, as the peers make them."""
    *experts, depth, width = shape
    table = (*experts, depth // INT4_GROUP, width)
    packed = ops.npu_convert_weight_to_int4pack(torch.randint(-8, 8, shape, dtype=torch.int32))
    scale, offset = torch.randint(-8, -4, table).exp2(), torch.randint(-2, 2, table)
    return [packed, scale.bfloat16(), offset.bfloat16()]


def _weight_only_inputs(rows: int, bits: int) -> list[Any]:
    """The first is the weight and its scales, as PyTorch's own kernel takes them."""
    x, square = _bf16((rows, MATMUL_WIDTH)), (MATMUL_WIDTH, MATMUL_WIDTH)
    if bits == 4:
        words, scale, offset = _int4_weights(*square)
        unsigned = formulas.unpacked(words).T.contiguous() + 8
        packed = torch._convert_weight_to_int4pack_for_cpu(unsigned, 2)
        return [(packed, torch.stack([scale, scale * offset], -1)), *x, words, scale, offset]
    weight = torch.randint(-128, 128, square, dtype=torch.int8)
    scale = torch.randint(-12, -8, square[1:]).exp2().bfloat16()
    return [(weight.T.contiguous(), scale), *x, weight, scale]


def _weight_only(group: int, _: Any, *inputs: Tensor) -> Any:
    return ops.npu_weight_quant_batchmatmul(*inputs, antiquant_group_size=group)


def _weight_only_cases() -> Iterator[Case]:
    peers = [lambda _, *inputs: formulas.weight_only_matmul(*inputs), formulas.packed_matmul]
    for bits, group in [(8, 0), (4, INT4_GROUP)]:
        for rows in (1, 48, 512):
            inputs, ours = partial(_weight_only_inputs, rows, bits), partial(_weight_only, group)
            shape = f"M={rows}, int{bits}"
            yield Case("npu_weight_quant_batchmatmul", shape, 1, inputs, ours, peers)


def _grouped_inputs(form: str, counts: list[int]) -> list[Tensor]:
    rows, shape = sum(counts), (EXPERTS, EXPERT_DEPTH, EXPERT_WIDTH)
    (x,) = _bf16((rows, EXPERT_DEPTH))
    if form == "W8A8":
        x, weight = (torch.randint(-128, 128, s, dtype=torch.int8) for s in (x.shape, shape))
        return [x, weight, *_bf16(shape[::2]), torch.rand(rows)]
    if form == "weight gradient":
        return [x.T, *_bf16((rows, EXPERT_WIDTH))]
    return [x, *(_int4_weights(*shape) if form == "W4A16" else _bf16(shape))]


def _grouped(names: list[str], options: dict[str, Any], x: Tensor, *weights: Tensor) -> Any:
    lists = {name: [tensor] for name, tensor in zip(names, weights, strict=True)}
    return ops.npu_grouped_matmul.default([x], **lists, **options)[0]


def _grouped_cases() -> Iterator[Case]:
    forms: list[tuple[str, list[str], Function, tuple[int, ...]]] = [
        ("bf16", [], formulas.grouped_matmul, (32, 2048)),
        ("W8A8", ["scale", "per_token_scale"], formulas.grouped_w8a8, (32, 2048)),
        ("W4A16", ["antiquant_scale", "antiquant_offset"], formulas.grouped_matmul, (32, 2048)),
        ("weight gradient", [], formulas.grouped_weight_gradient, (2048,)),
    ]
    for form, names, formula, sizes in forms:
        for rows in sizes:
            counts = [rows // EXPERTS * (1 + expert % 2 * 2) // 2 for expert in range(EXPERTS)]
            options = {"group_list": torch.tensor(counts), "group_list_type": 1, "split_item": 2}
            options |= {"group_type": 2 * ("gradient" in form), "output_dtype": torch.bfloat16}
            yield Case(
                "npu_grouped_matmul",
                f"M={rows}, {form}",
                1,
                partial(_grouped_inputs, form, counts),
                partial(_grouped, ["weight", *names], options),
                [partial(formula, counts)],
            )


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


TEMPLATE = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
BLOCK = 128


def _infer(query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Any:
    heads = {"num_heads": query.shape[1], "num_key_value_heads": key.shape[1]}
    return ops.npu_fused_infer_attention_score(
        query, key, value, input_layout="BNSD", scale=query.shape[-1] ** -0.5, **heads, **options
    )[0]


def _paged(query: Tensor, key: Tensor, value: Tensor, table: Tensor) -> Any:
    return ops.npu_fused_infer_attention_score(
        query,
        key,
        value,
        block_table=table,
        block_size=BLOCK,
        actual_seq_lengths_kv=[table.shape[1] * BLOCK],
        input_layout="BNSD",
        scale=HEAD**-0.5,
        num_heads=query.shape[1],
        num_key_value_heads=key.shape[2] // HEAD,
    )[0]


def _paged_inputs(batch: int, blocks: int) -> list[Tensor]:
    cache = (batch * blocks, BLOCK, HEADS * HEAD // 4)
    table = torch.randperm(batch * blocks).int().view(batch, blocks)
    return [*_bf16((batch, HEADS, 1, HEAD), cache, cache), table]


def _train(query: Tensor, key: Tensor, value: Tensor) -> Any:
    causal = {"atten_mask": TEMPLATE, "sparse_mode": 2, "scale": query.shape[-1] ** -0.5}
    return ops.npu_fusion_attention(query, key, value, query.shape[1], "BNSD", **causal)[0]


def _heads(query: tuple[int, ...], key: tuple[int, ...], dtype: torch.dtype) -> list[Tensor]:
    return [torch.randn(shape).to(dtype) for shape in (query, key, key)]


def _attention_cases() -> Iterator[Case]:
    # PyTorch rounds the weights to bf16.
    case = partial(Case, "npu_fused_infer_attention_score", floor=2**-7)
    prefill = partial(_infer, atten_mask=TEMPLATE, sparse_mode=3)
    for dtype, name in [(torch.bfloat16, "bf16"), (torch.float32, "f32")]:
        inputs = partial(_heads, (1, HEADS, 1024, HEAD), (1, HEADS // 4, 1024, HEAD), dtype)
        yield case(f"prefill of 1024, {name}", 1, inputs, prefill, [formulas.causal_attention])
        inputs = partial(_heads, (2, 8, 1024, 64), (2, 8, 1024, 64), dtype)
        shape, peers = f"forward and backward, {name}", [formulas.causal_attention]
        yield Case("npu_fusion_attention", shape, 1, inputs, _train, peers, backward=True)
    for batch in (1, 16):
        shapes = (batch, HEADS, 1, HEAD), (batch, HEADS // 4, 2048, HEAD)
        inputs = partial(_heads, *shapes, torch.bfloat16)
        yield case(f"decoding {batch} x 2048", 1, inputs, _infer, [formulas.attention])
    inputs = partial(_paged_inputs, 16, 2048 // BLOCK)
    yield case("decoding 16 x 2048, paged", 1, inputs, _paged, [formulas.paged_attention])


def cases() -> list[Case]:
    families = [_row_cases, _mhc_cases, _matmul_cases, _weight_only_cases, _grouped_cases]
    families += [_repeat_cases, _rotary_cases, _attention_cases]
    return [case for family in families for case in family()]
