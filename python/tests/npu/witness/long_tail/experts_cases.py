import torch
from long_tail.c_calls import aclnn
from long_tail.evaluation import Case

F = torch.nn.functional
npu = torch.ops.npu

# The experts of three tokens. Sorted by expert, the entries are those of the tokens in `SOURCES`.
EXPERTS = [[2, 0], [0, 1], [0, 2]]
SOURCES = [0, 1, 2, 1, 0, 2]
ROW_OF_ENTRY = [4, 0, 1, 3, 2, 5]


def ints(values, device="npu"):
    return torch.tensor(values, dtype=torch.int32).to(device)


def known(values):
    return ints(values, "cpu")


def symmetric(values):
    scale = values.abs().amax(-1) / 127
    return (values / scale[:, None]).round().char(), scale


def routed_with_capacity(x):
    outputs = x.new_empty(3, 2, 4), ints([0] * 6), None, ints([0] * 3)
    return aclnn(
        "aclnnMoeInitRoutingV2", x, ints(EXPERTS), 0, 2, 3, 1, 0, True, *outputs, gives=[8, 9, 11]
    )


def round_trip(tokens, probs, gains, pads):
    """Each expert multiplies by its gain. With `pads`, each takes its first two places."""
    routes = F.one_hot(torch.tensor(EXPERTS)).sum(1).bool()
    if tokens.is_cpu:
        taken = torch.tensor([[1, 1, 1], [1, 1, 0], [0, 0, 1]]) if pads else routes
        return tokens * ((probs**2 * taken) @ gains)[:, None]
    rows, row_probs, indices = npu.npu_moe_token_permute_with_routing_map(
        tokens, routes.npu(), probs=probs, num_out_tokens=6, drop_and_pad=pads
    )
    row_gains = gains[ints([0, 0, 1, 1, 2, 2] if pads else [0, 0, 0, 1, 2, 2])]
    return npu.npu_moe_token_unpermute_with_routing_map(
        rows * (row_probs * row_gains)[:, None],
        indices,
        tokens.shape,
        probs=probs,
        routing_map=routes.npu(),
        drop_and_pad=pads,
    )


def two_experts(x, weight1, weight2, bias):
    chosen = [0, 1, 1]
    hidden = F.gelu(torch.einsum("mh,mhn->mn", x, weight1[chosen]) + bias[chosen])
    return torch.einsum("mn,mnh->mh", hidden, weight2[chosen])


def in_int8(x, weight1, weight2, scale1, scale2):
    if x.is_cpu:
        hidden = ((x @ weight1.long() * scale1).relu() * 4 - 3).round().clamp(-128, 127)
        return hidden @ weight2.float() * scale2
    scale1, scale2 = (
        each.cpu().float().view(torch.int32).long().npu() for each in (scale1, scale2)
    )
    numbers = {"scale": torch.tensor([4.0]).npu(), "offset": torch.tensor([-3.0]).npu()}
    return npu.npu_ffn(
        x.char(), weight1, weight2, "relu", deq_scale1=scale1, deq_scale2=scale2, **numbers
    )


WEIGHTS = "i(4, 8, low=-9, high=9).char(), i(8, 4, low=-9, high=9).char()"

CASES = [
    Case(
        "npu.npu_moe_gating_top_k_softmax_v2(x(3, 8), k=2, output_softmax=True)",
        expected="(a := (p := x(3, 8).softmax(1)).topk(2))[0], a[1].int(), p",
    ),
    Case(
        "npu.npu_moe_gating_top_k_softmax_v2(x(2, 8), k=2, finished=ints([0, 1]).bool(), renorm=1)[:2]",
        expected="(a := x(2, 8).topk(2))[0].softmax(1), known([a[1][0].tolist(), [8, 8]])",
    ),
    Case(
        "npu.npu_moe_gating_top_k(x(2, 4), 2, input_ids=ints([2, 0]), tid2eid=ints(EXPERTS),"
        " norm_type=1, routed_scaling_factor=2.0)[:2]",
        expected="2 * F.normalize(x(2, 4).sigmoid().gather(1, a := known([[0, 2], [2, 0]])), 1), a",
    ),
    Case(
        "npu.npu_moe_compute_expert_tokens(ints([0, 0, 2, 2, 2]), 4)",
        expected="known([2, 2, 5, 5])",
    ),
    Case(
        "npu.npu_moe_init_routing(x(3, 4), ints([[0, 3], [1, 4], [2, 5]]), ints(EXPERTS), 2)",
        expected="x(3, 4)[SOURCES[:4]], known([4, 1, 2, 0, 3, 5]), known([0, 0, 0, 1, 2, 2])",
    ),
    Case(
        "aclnn('aclnnMoeInitRoutingV2', x(3, 4), ints(EXPERTS), 0, 0, 3, 0, 1, False, x(6, 4),"
        " ints([0] * 6), ints([0] * 3), None, gives=[8, 9, 10])",
        expected="x(3, 4)[SOURCES], known(ROW_OF_ENTRY), known([3, 4, 6])",
    ),
    Case(
        "routed_with_capacity(x(3, 4))",
        expected="F.pad(x(3, 4), [0, 0, 0, 1])[known([[0, 1], [1, 3], [0, 2]])],"
        " known([4, 0, 1, 2, -1, 5]), known([3, 1, 2])",
    ),
    Case(
        "npu.npu_moe_init_routing_quant(x(3, 4), ints(EXPERTS), scale=u(3, 4), active_num=0,"
        " expert_num=3, quant_mode=1)[::4]",
        expected="symmetric(x(3, 4)[SOURCES] * u(3, 4)[[0, 0, 0, 1, 2, 2]])",
    ),
    Case(
        "npu.npu_moe_init_routing_quant(x(3, 4), ints(EXPERTS), scale=32 * u(1), offset=x(1),"
        " active_num=0, expert_num=3, quant_mode=0)[0]",
        expected="(x(3, 4)[SOURCES] * 32 * u(1) + x(1)).round().char()",
    ),
    Case(
        "aclnn('aclnnMoeFinalizeRouting', x(4, 3), x(2, 3), None, x(1, 3), u(2, 2), ints([3, 2, 0, 1]),"
        " ints([[0, 0], [0, 0]]), x(2, 3))",
        expected="(lambda rows, skip, bias, w: skip + w[:, :1] * (rows[[3, 2]] + bias)"
        " + w[:, 1:] * (rows[:2] + bias))(x(4, 3), x(2, 3), x(1, 3), u(2, 2))",
    ),
    Case(
        "npu.npu_moe_re_routing(x(5, 4), ints([[1, 2], [1, 1]]), per_token_scales=u(5).float())",
        torch.float16,
        expected="x(5, 4)[a := known([0, 3, 1, 2, 4])], u(5)[a], a, known([2, 3])",
    ),
    *[
        Case(f"grads(lambda *a: round_trip(*a, x(3), {pads}), x(3, 4), u(3, 3))")
        for pads in [False, True]
    ],
    Case(
        "npu.npu_ffn(x(3, 4), x(2, 4, 8), x(2, 8, 4), 'gelu', expert_tokens=[1, 2], bias1=x(2, 8))",
        torch.float16,
        expected="two_experts(x(3, 4), x(2, 4, 8), x(2, 8, 4), x(2, 8))",
    ),
    Case(
        "npu.npu_ffn(x(2, 3, 4), x(4, 16), x(8, 4), 'swiglu', inner_precise=1)",
        torch.float16,
        expected="((a := x(2, 3, 4) @ x(4, 16))[..., :8] * F.silu(a[..., 8:])) @ x(8, 4)",
    ),
    Case(
        f"npu.npu_ffn(x(3, 4), {WEIGHTS}, 'silu', antiquant_scale1=u(8), antiquant_scale2=u(4),"
        " antiquant_offset1=x(8), antiquant_offset2=x(4))",
        torch.float16,
        expected="(lambda a, w1, w2, s1, s2, o1, o2: F.silu(a @ ((w1 + o1) * s1)) @ ((w2 + o2) * s2))"
        f"(x(3, 4), {WEIGHTS}, u(8), u(4), x(8), x(4))",
    ),
    Case(f"in_int8(i(3, 4, high=9), {WEIGHTS}, u(8), u(4))", torch.float16),
    *[
        Case(
            "npu.npu_grouped_matmul_add(x(2, 3, 4).float(), x(5, 3), x(5, 4), ints([2, 5]).long())",
            torch.float16,
            expected="x(2, 3, 4) + torch.stack([a.T @ b for a, b in"
            " zip(x(5, 3).split([2, 3]), x(5, 4).split([2, 3]))])",
            soc=soc,
        )
        for soc in ["a2", "950"]
    ],
]
