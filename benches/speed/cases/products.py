"""Matrix products: int8, weight-only and grouped."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, Function, Peer, bf16, eager_and_compiled, ops
from torch import Tensor

WIDTH, INT4_GROUP = 4096, 128
EXPERT_DEPTH, EXPERT_WIDTH = 2048, 768

# Below AVX-512, PyTorch has plain loops for these, and a product in f32 is far faster.
HAS_BF16_PRODUCT = torch.ops.mkldnn._is_mkldnn_bf16_supported()
HAS_INT8_PRODUCT = torch.backends.cpu.get_cpu_capability() == "AVX512"


def widened_product(x: Tensor, weight: Tensor) -> Tensor:
    return (x.float() @ weight.float()).to(x.dtype)


def product(x: Tensor, weight: Tensor) -> Tensor:
    return x @ weight if HAS_BF16_PRODUCT else widened_product(x, weight)


def quant_matmul(x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor) -> Tensor:
    sums = torch._int_mm(x, weight) if HAS_INT8_PRODUCT else x.float() @ weight.float()
    return (sums * scale * token_scale[:, None]).bfloat16()


def quant_matmul_by_int8pack(
    x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor
) -> Tensor:
    sums = torch._weight_int8pack_mm(x.bfloat16(), weight.T, torch.ones_like(scale).bfloat16())
    return (sums * scale * token_scale[:, None]).bfloat16()


def unpacked(words: Tensor) -> Tensor:
    return (words[..., None] << torch.arange(28, -4, -4, dtype=torch.int32) >> 28).flatten(-2)


def weight_only(x: Tensor, weight: Tensor, scale: Tensor, offset: Tensor | None = None) -> Tensor:
    """The inputs' weights are exact in bf16."""
    if offset is None:
        return product(x, weight.to(x.dtype) * scale)
    groups = unpacked(weight).to(x.dtype).view(len(scale), -1, scale.shape[1])
    return product(x, ((groups + offset[:, None]) * scale[:, None]).flatten(0, 1))


def int4_product(x: Tensor, packed: Tensor, scales: Tensor) -> Tensor:
    return torch._weight_int4pack_mm_for_cpu(x, packed, INT4_GROUP, scales)


def _for_int4_product(x: Tensor, words: Tensor, scale: Tensor, offset: Tensor) -> list[Tensor]:
    packed = torch._convert_weight_to_int4pack_for_cpu(unpacked(words).T.contiguous() + 8, 2)
    return [x, packed, torch.stack([scale, scale * offset], -1)]


def _for_int8_product(x: Tensor, weight: Tensor, scale: Tensor) -> list[Tensor]:
    return [x, weight.T.contiguous(), scale]


def _depth_first(x: Tensor, weight: Tensor, *others: Tensor) -> list[Tensor]:
    """With the weights laid out as a `Linear` has them."""
    return [x, weight.mT.contiguous().mT, *others]


def _int8(*shape: int) -> Tensor:
    return torch.randint(-128, 128, shape, dtype=torch.int8)


def _int4_weights(*shape: int) -> list[Tensor]:
    """With scales and offsets for which the weights are exact in bf16, as the peers make them."""
    *experts, depth, width = shape
    table = (*experts, depth // INT4_GROUP, width)
    packed = ops.npu_convert_weight_to_int4pack(torch.randint(-8, 8, shape, dtype=torch.int32))
    scale, offset = torch.randint(-8, -4, table).exp2(), torch.randint(-2, 2, table)
    return [packed, scale.bfloat16(), offset.bfloat16()]


def _quant_inputs(rows: int, transposed: bool) -> list[Tensor]:
    x, weight = _int8(rows, WIDTH), _int8(WIDTH, WIDTH)
    return [x, weight.T if transposed else weight, torch.rand(WIDTH), torch.rand(rows)]


def _quant_matmul(x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor) -> Any:
    return ops.npu_quant_matmul.default(
        x, weight, scale, pertoken_scale=token_scale, output_dtype=torch.bfloat16
    )


def _quant_cases() -> Iterator[Case]:
    peers = eager_and_compiled(quant_matmul)
    if not HAS_INT8_PRODUCT:
        packed = Peer("int8pack_mm", quant_matmul_by_int8pack, arrange=_depth_first)
        peers = [Peer("mm in f32", quant_matmul), packed]
    for transposed, layout in [(False, "[K,N]"), (True, "[N,K]")]:
        for rows in (1, 48, 512):
            inputs = partial(_quant_inputs, rows, transposed)
            shape = f"M={rows}, weights {layout}"
            yield Case("npu_quant_matmul", shape, 1, inputs, _quant_matmul, peers)


def _weight_only_inputs(rows: int, bits: int) -> list[Tensor]:
    (x,) = bf16((rows, WIDTH))
    if bits == 4:
        return [x, *_int4_weights(WIDTH, WIDTH)]
    return [x, _int8(WIDTH, WIDTH), torch.randint(-12, -8, [WIDTH]).exp2().bfloat16()]


def _weight_only_cases() -> Iterator[Case]:
    forms = [
        (8, 0, Peer("int8pack_mm", torch._weight_int8pack_mm, arrange=_for_int8_product)),
        (4, INT4_GROUP, Peer("int4pack_mm", int4_product, arrange=_for_int4_product)),
    ]
    for bits, group, packed in forms:
        for rows in (1, 16, 512):
            yield Case(
                "npu_weight_quant_batchmatmul",
                f"M={rows}, int{bits}",
                1,
                partial(_weight_only_inputs, rows, bits),
                partial(ops.npu_weight_quant_batchmatmul.default, antiquant_group_size=group),
                [packed, Peer("dequantised", weight_only)],
            )


def each_group(function: Function, counts: list[int], x: Tensor, *weights: Tensor) -> Tensor:
    groups = enumerate(x.split(counts))
    results = [function(rows, *(w[at] for w in weights)) for at, rows in groups if counts[at]]
    return torch.cat(results)


def grouped_w8a8(function: Function, counts: list[int], *inputs: Tensor) -> Tensor:
    x, weight, scale, token_scale = inputs
    groups = zip(x.split(counts), weight, scale.float(), token_scale.split(counts), strict=True)
    return torch.cat([function(*group) for group in groups if len(group[0])])


def grouped_weight_gradient(counts: list[int], x: Tensor, grad: Tensor) -> Tensor:
    pairs = zip(x.split(counts, 1), grad.split(counts), strict=True)
    return torch.stack([product(left, right) for left, right in pairs])


def _counts(rows: int, experts: int) -> list[int]:
    """One token's rows go to different experts. Of many, every other expert gets thrice as many."""
    if rows < experts:
        return [int(expert % (experts // rows) == 0) for expert in range(experts)]
    return [rows // experts * (1 + expert % 2 * 2) // 2 for expert in range(experts)]


def _grouped_inputs(form: str, counts: list[int]) -> list[Tensor]:
    rows, shape = sum(counts), (len(counts), EXPERT_DEPTH, EXPERT_WIDTH)
    (x,) = bf16((rows, EXPERT_DEPTH))
    if form == "W8A8":
        return [_int8(*x.shape), _int8(*shape), *bf16(shape[::2]), torch.rand(rows)]
    if form == "weight gradient":
        return [x.T, *bf16((rows, EXPERT_WIDTH))]
    return [x, *(_int4_weights(*shape) if form == "W4A16" else bf16(shape))]


def _grouped_peers(form: str, counts: list[int]) -> list[Peer]:
    if form == "W8A8":
        loops = {"loop": quant_matmul, "int8pack_mm": quant_matmul_by_int8pack}
        return [
            Peer(name, partial(grouped_w8a8, function, counts), arrange=_depth_first)
            for name, function in loops.items()
        ]
    if form == "weight gradient":
        return [Peer("loop", partial(grouped_weight_gradient, counts))]
    if form == "W4A16":

        def packed(x: Tensor, *weights: Tensor) -> list[Any]:
            experts = [_for_int4_product(x, *own)[1:] for own in zip(*weights, strict=True)]
            return [x, *zip(*experts, strict=True)]

        return [
            Peer("int4pack_mm", partial(each_group, int4_product, counts), arrange=packed),
            Peer("dequantised", partial(each_group, weight_only, counts)),
        ]
    ends = torch.tensor(counts).cumsum(0).int()
    functions: dict[str, Function] = {
        "mm": partial(each_group, torch.mm, counts),
        "mm in f32": partial(each_group, widened_product, counts),
        "_grouped_mm": partial(torch._grouped_mm, offs=ends),
    }
    peers = [Peer(f"{name}, [N,K]", it, arrange=_depth_first) for name, it in functions.items()]
    # Without oneDNN, a bf16 product of many rows with this layout takes seconds.
    if not HAS_BF16_PRODUCT and sum(counts) > len(counts):
        functions = {"mm in f32": functions["mm in f32"]}
    return peers + [Peer(name, function) for name, function in functions.items()]


def _grouped(names: list[str], options: dict[str, Any], x: Tensor, *weights: Tensor) -> Any:
    lists = {name: [tensor] for name, tensor in zip(names, weights, strict=True)}
    return ops.npu_grouped_matmul.default([x], **lists, **options)[0]


def _grouped_cases() -> Iterator[Case]:
    # With the number of experts, our names for the weights, and the target for each size.
    forms: list[tuple[str, int, list[str], dict[int, float]]] = [
        ("bf16", 64, [], {8: 1.5, 2048: 1}),
        ("W8A8", 16, ["scale", "per_token_scale"], {8: 1, 2048: 1}),
        ("W4A16", 16, ["antiquant_scale", "antiquant_offset"], {8: 1, 2048: 1}),
        ("weight gradient", 16, [], {2048: 1}),
    ]
    for form, experts, names, targets in forms:
        for rows, target in targets.items():
            counts = _counts(rows, experts)
            options = {
                "group_list": torch.tensor(counts),
                "group_list_type": 1,
                "group_type": 2 if form == "weight gradient" else 0,
                "split_item": 2,
                "output_dtype": torch.bfloat16,
            }
            yield Case(
                "npu_grouped_matmul",
                f"M={rows}, {experts} experts, {form}",
                target,
                partial(_grouped_inputs, form, counts),
                partial(_grouped, ["weight", *names], options),
                _grouped_peers(form, counts),
            )


def cases() -> Iterator[Case]:
    yield from _quant_cases()
    yield from _weight_only_cases()
    yield from _grouped_cases()
