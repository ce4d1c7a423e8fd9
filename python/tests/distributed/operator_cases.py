"""A few calls of every operator, and their comparison with a single process."""

from dataclasses import dataclass

import torch
from rank_helpers import FLOAT, Traffic, spread, whole
from rank_pool import ON_NPU
from torch.distributed.tensor import DTensor, Partial, Replicate
from torch.utils._pytree import tree_leaves

import ascend_ops

N, C = 4, 6


@dataclass
class Case:
    name: str
    arguments: dict
    # The first token axis of each argument that has tokens.
    tokens: dict
    differentiable: tuple = ()
    # Positions of outputs whose order belongs to the device.
    opaque: tuple = ()

    def tensors(self):
        return {name: value for name, value in self.arguments.items() if torch.is_tensor(value)}


def case(name, by_token, differentiable=False, opaque=(), **shared):
    """Arguments in `by_token` have their tokens first, or second if they hold saved steps."""
    arguments = by_token | shared
    tokens = {name: int(name in ("sum_out", "norm_out", "h_res_logits")) for name in by_token}
    floats = [n for n, v in arguments.items() if torch.is_tensor(v) and v.is_floating_point()]
    return Case(name, arguments, tokens, tuple(floats) if differentiable else (), opaque)


def mhc_cases(tokens):
    def rand(*sizes):
        return torch.randn(*tokens, *sizes)

    x, gates = rand(N, C), N * N + 2 * N
    weights = {
        "phi": torch.randn(gates, N * C) / 5,
        "alpha": torch.rand(3),
        "bias": torch.randn(24),
    }
    saved = ("h_pre", "hc_before_norm", "inv_rms", "sum_out", "norm_out", "h_res_logits")
    grads = {"grad_h_in": rand(C), "grad_h_post": rand(N), "grad_h_res": rand(N, N)}
    for name, bounds in [
        ("npu_mhc_pre_sinkhorn", {}),
        ("npu_mhc_pre_clamp_sinkhorn", {"clamp_min": -1.0, "clamp_max": 1.0}),
    ]:
        for flag in (False, True):
            yield case(name, {"x": x}, True, **weights, **bounds, num_iters=3, out_flag=flag)
        outputs = getattr(ascend_ops, name)(x, **weights, **bounds, num_iters=3)
        by_token = grads | {"x": x} | dict(zip(saved, outputs[3:], strict=False))
        yield case(f"{name}_backward", by_token, **weights, **bounds)

    post = {"x": x, "h_res": rand(N, N), "h_out": rand(C), "h_post": rand(N)}
    yield case("npu_mhc_post", post, True)
    yield case("npu_mhc_post", post | {"h_res": rand(N * N)}, True)
    yield case("npu_mhc_post_backward", {"grad_y": rand(N, C)} | post)
    for flag in (0, 1):
        yield case("npu_mhc_sinkhorn", {"x": rand(N, N)}, True, (1, 2), num_iters=3, out_flag=flag)


def eighths(values):
    """Their sums are exact. A product's order of summation depends on how many rows a rank has."""
    return ((values * 8).round() / 8).to(FLOAT)


def block_cases(tokens):
    def rand(*sizes):
        return torch.randn(*tokens, *sizes)

    x, gamma, pair = rand(8), torch.randn(8), {"x1": rand(8), "x2": rand(8)}
    yield case("npu_rms_norm", {"self": x}, True, gamma=gamma)
    rstd = ascend_ops.npu_rms_norm(x, gamma)[1]
    yield case("npu_rms_norm_backward", {"dy": rand(8), "self": x, "rstd": rstd}, gamma=gamma)
    yield case("npu_add_rms_norm", pair, gamma=gamma)
    for options in [
        {"output_mask": [True, False], "beta": torch.randn(8)},
        {"output_mask": [True, True], "smooth_scale1": torch.rand(8) + 1},
        {"output_mask": [False, True], "smooth_scale2": torch.rand(8) + 1},
        {"smooth_scale1": torch.rand(8) + 1, "smooth_scale2": torch.rand(8) + 1},
        {},
    ]:
        yield case("npu_add_rms_norm_dynamic_quant", pair, gamma=gamma, **options)
    narrow = x.to(FLOAT)
    yield case("npu_dynamic_quant", {"input": narrow}, smooth_scales=torch.rand(8, dtype=FLOAT) + 1)
    yield case("npu_dynamic_quant", {"input": narrow}, dst_type=torch.quint4x2)
    yield case("npu_swiglu", {"self": x}, True)
    yield case("npu_swiglu_backward", {"grad_output": rand(4), "self": x})
    heads, tables = rand(2, 4), {"r1": rand(1, 4), "r2": rand(1, 4)}
    yield case("npu_rotary_mul", {"input": heads} | tables, True, rotary_mode="interleave")
    shared = {name: torch.randn(*[1] * len(tokens), 2, 4) for name in tables}
    # Beside one token, a table of one row is that token's own.
    if 1 not in tokens:
        yield case("npu_rotary_mul", {"input": heads}, True, **shared)
        yield case("npu_rotary_mul_backward", {"grad": rand(2, 4), "input": heads}, **shared)
    yield case("repeat_interleave", {"self": rand(3)}, True, repeats=2, dim=-1)
    yield case(
        "repeat_interleave", {"self": rand(3)}, True, repeats=torch.tensor([2, 0, 3]), dim=-1
    )
    if len(tokens) == 1:
        words, table = (
            torch.randint(2**31, (64, 4), dtype=torch.int32),
            eighths(torch.randn(2, 32)),
        )
        tables = {"antiquant_scale": table, "antiquant_offset": -table, "antiquant_group_size": 32}
        yield case("npu_weight_quant_batchmatmul", {"x": eighths(rand(64))}, weight=words, **tables)
        yield case("npu_moe_gating_top_k", {"x": x}, True, k=3, norm_type=1, out_flag=True)
        left, right = (torch.randint(-9, 9, s, dtype=torch.int8) for s in [(*tokens, 8), (8, 5)])
        yield case(
            "npu_quant_matmul",
            {"x1": left, "pertoken_scale": rand()},
            x2=right,
            scale=torch.randn(5),
            bias=torch.randn(5),
            output_dtype=torch.bfloat16,
        )


def token_cases(tokens):
    return [*mhc_cases(tokens), *block_cases(tokens)]


def other_cases():
    """Calls that have no tokens to split."""
    x = torch.randn(5, N, N)
    _, norm, total = ascend_ops.npu_mhc_sinkhorn(x, num_iters=2, out_flag=1)
    groups = {
        "smooth_scales": torch.rand(2, 8, dtype=FLOAT) + 1,
        "group_index": torch.tensor([2, 5]).int(),
    }
    writes = {"indices": torch.tensor([[4], [0], [2]]), "updates": torch.randn(3, 3, 2)}
    counts = torch.tensor([2, 0, 1, 0, 4])
    rows = {"sorted_indices": torch.randperm(10).int(), "probs": torch.rand(5, 2)}
    return [
        case("npu_moe_token_permute", {}, True, tokens=torch.randn(5, 6), indices=counts),
        case("npu_moe_token_unpermute", {}, True, permuted_tokens=torch.randn(10, 6), **rows),
        case("npu_mhc_sinkhorn_backward", {}, grad_y=x, norm=norm, sum=total),
        case("npu_dynamic_quant", {}, input=torch.randn(5, 8, dtype=FLOAT), **groups),
        case("npu_swiglu", {}, True, self=torch.randn(3, 4, 5), dim=1),
        case("npu_scatter_nd_update_", {}, self=torch.randn(5, 3, 2), **writes),
        case("repeat_interleave", {}, repeats=counts),
        case("repeat_interleave", {}, True, self=torch.randn(5, 3), repeats=counts, dim=0),
        case("repeat_interleave", {}, True, self=torch.randn(5, 3), repeats=3),
    ]


def placed(full, mesh, placements):
    """`full` as a DTensor. Under Partial, the ranks hold different terms that sum to it exactly."""
    tensor = spread(full, mesh, [Replicate() if p.is_partial() else p for p in placements])
    local = tensor.to_local()
    for placement, at in zip(placements, mesh.get_coordinate(), strict=True):
        if placement == Partial():
            local = local * (2, -1, 0, 0)[at]
    return DTensor.from_local(local, mesh, placements, shape=full.shape, stride=tensor.stride())


@dataclass
class Run:
    arguments: dict
    outputs: list
    collectives: list


def run(case, tensors, namespace=ascend_ops, used=None):
    """Calls the operator, and differentiates a fixed function of the `used` first outputs."""
    arguments = case.arguments | tensors
    for name in case.differentiable:
        arguments[name].requires_grad_()
    with Traffic() as traffic:
        outputs = tree_leaves(getattr(namespace, case.name)(**arguments))
    terms = [whole(output) for output in outputs[:used] if getattr(output, "requires_grad", False)]
    assert bool(terms) == bool(case.differentiable)
    if terms:
        sum((t.flatten() * torch.arange(t.numel()).cos()).sum() for t in terms).backward()
    return Run(arguments, outputs, traffic.collectives)


def check_against_one_process(case, tensors, namespace=ascend_ops, used=None):
    """`tensors` are the case's, spread over a mesh. Returns their run."""
    expected = run(case, {n: t.detach().clone() for n, t in case.tensors().items()}, used=used)
    actual = run(case, tensors, namespace, used)
    where = f"{case.name} on { {n: getattr(t, 'placements', 'plain') for n, t in tensors.items()} }"

    def compare(ours, single, tolerance):
        torch.testing.assert_close(
            whole(ours), single, rtol=tolerance, atol=tolerance, msg=lambda text: f"{where}: {text}"
        )

    for position, (ours, single) in enumerate(zip(actual.outputs, expected.outputs, strict=True)):
        # A masked output has no dimensions, and an NPU leaves it unwritten.
        if ON_NPU and getattr(single, "ndim", None) == 0:
            assert (ours.shape, ours.dtype) == (single.shape, single.dtype)
        elif position not in case.opaque:
            compare(ours, single, 1e-5)
    for name in case.tensors():
        compare(actual.arguments[name].detach(), expected.arguments[name].detach(), 0)
    for name in case.differentiable:
        compare(actual.arguments[name].grad, expected.arguments[name].grad, 1e-4)
    return actual
