"""Calls that both torch_npu and this package can make."""

import itertools

import torch
from witness_call import MACHINES, Case, Drawn

NEW = ("a2", "950")
HALVES = [torch.float16, torch.bfloat16]
FLOATS = [*HALVES, torch.float32]
LAYOUTS = ["dense", "transposed", "sliced"]


INT32_REPEATS = Case("repeat_interleave", [Drawn((3,), torch.int32, values=[2, 0, 3])])
# Of a stack of matrices, torch_npu packs only the first on A2 and A3.
PACKING = Case(
    "npu_convert_weight_to_int4pack", [Drawn((6, 16), torch.int32, values=[*range(-48, 48)])]
)


def fused_quantiser():
    name = "npu_add_rms_norm_dynamic_quant"
    masks = [None, [True, True], [True, False], [False, True]]
    for dtype, mask, one, two in itertools.product(HALVES, masks, [False, True], [False, True]):
        first, second = mask or (True, one)
        if (one and not first) or (two and not second):
            continue
        x, row = Drawn((4, 16), dtype), Drawn((16,), dtype)
        smooth = {key: row for key, on in [("smooth_scale1", one), ("smooth_scale2", two)] if on}
        yield Case(name, [x, x, row], {**smooth, "output_mask": mask}, NEW)
    for dtype, layout, shape in itertools.product(HALVES, LAYOUTS, [(4, 16), (2, 3, 16)]):
        args = [Drawn(shape, dtype, layout), Drawn(shape, dtype), Drawn((16,), dtype)]
        yield Case(name, args, {"beta": Drawn((16,), dtype, "sliced"), "epsilon": 0.25}, NEW)
    x, row = Drawn((2, 1, 3, 16), torch.bfloat16), Drawn((16,), torch.bfloat16)
    for y_dtype in [torch.int8, torch.quint4x2]:
        yield Case(name, [x, x, row], {"y_dtype": y_dtype}, NEW)
    for y_dtype in [torch.float8_e4m3fn, torch.float8_e5m2]:
        yield Case(name, [x, x, row], {"y_dtype": y_dtype}, ("950",))
    yield Case(name, [x, x, row], {"smooth_scale1": row})
    no_rows = Drawn((0, 16), torch.bfloat16)
    yield Case(name, [no_rows, no_rows, row], {}, NEW)


def norms_and_activations():
    for dtype, layout, rows in itertools.product(FLOATS, LAYOUTS, [(4,), (2, 3)]):
        x, dense = Drawn((*rows, 16), dtype, layout), Drawn((*rows, 16), dtype)
        gamma, half = Drawn((16,), dtype), Drawn((*rows, 8), dtype, layout)
        yield Case("npu_rms_norm", [x, gamma, 0.25])
        yield Case("npu_rms_norm_backward", [dense, x, gamma, Drawn((*rows, 1))])
        yield Case("npu_add_rms_norm", [x, dense, gamma])
        yield Case("npu_swiglu", [x])
        yield Case("npu_swiglu_backward", [half, x])
    x = Drawn((2, 4, 16), torch.float16)
    yield Case("npu_rms_norm", [x, Drawn((4, 16), torch.float16)])
    yield Case("npu_rms_norm", [x, Drawn((16,))])
    yield Case("npu_swiglu", [x, 1])
    yield Case("npu_swiglu_backward", [Drawn((1, 4, 16), torch.float16), x, 0])


def w8a8():
    for dtype, layout in itertools.product(HALVES, LAYOUTS):
        x, groups = Drawn((2, 3, 16), dtype, layout), Drawn((2,), torch.int32, values=[2, 6])
        for keywords in [
            {},
            {"smooth_scales": Drawn((16,), dtype)},
            {"smooth_scales": Drawn((2, 16), dtype), "group_index": groups},
            {"dst_type": torch.quint4x2},
        ]:
            yield Case("npu_dynamic_quant", [x], keywords)
        yield Case("npu_dynamic_quant", [x], {"dst_type": torch.float8_e4m3fn}, ("950",))

        x1, x2 = Drawn((5, 32), torch.int8, below=99), Drawn((32, 16), torch.int8, layout, 99)
        for bias in [None, Drawn((16,), torch.int32, below=999), Drawn((16,))]:
            keywords = {"pertoken_scale": Drawn((5,)), "bias": bias, "output_dtype": dtype}
            yield Case("npu_quant_matmul", [x1, x2, Drawn((16,))], keywords)
    keywords = {"pertoken_scale": Drawn((5,)), "output_dtype": torch.bfloat16}
    batched = Drawn((2, 5, 32), torch.int8, below=99)
    yield Case("npu_quant_matmul", [batched, x2, Drawn((16,), torch.bfloat16)], keywords)


def static_quantisation():
    for dtype, layout in itertools.product(FLOATS, LAYOUTS):
        x, row = Drawn((2, 3, 16), dtype, layout), Drawn((16,), dtype)
        yield Case("npu_quantize", [x, row, row, torch.qint8, -1, False])
        zeros = Drawn((3,), torch.int32, below=99)
        yield Case("npu_quantize", [x, Drawn((3,)), zeros, torch.quint8])
    yield Case("npu_quantize", [x, row, None, torch.int8], {"div_mode": False})
    yield Case("npu_quantize", [x, Drawn((1,)), None, torch.qint8, -1])

    name, scale = "npu_trans_quant_param", Drawn((16,), layout="sliced")
    yield Case(name, [scale])
    yield Case(name, [Drawn((1,)), scale, None])
    yield Case(name, [Drawn((1, 16)), Drawn((1, 16)), 1], {}, NEW)

    packed = Drawn((16,), torch.int64, values=[2**46 + 0x3C000000 + (n << 20) for n in range(16)])
    for layout, bias in itertools.product(LAYOUTS, [None, Drawn((16,), torch.int32, below=999)]):
        x1, x2 = Drawn((5, 32), torch.int8, below=99), Drawn((32, 16), torch.int8, layout, 99)
        for scale, dtype in [
            (Drawn((16,)), torch.bfloat16),
            (Drawn((16,), torch.bfloat16), torch.bfloat16),
            (packed, torch.float16),
            (Drawn((1,)), torch.int32),
        ]:
            yield Case("npu_quant_matmul", [x1, x2, scale], {"bias": bias, "output_dtype": dtype})

    name = "npu_add_rms_norm_quant"
    pairs = [(torch.float16, torch.float32, torch.int32), (torch.bfloat16,) * 3]
    for (dtype, of_scales, of_zeros), layout in itertools.product(pairs, LAYOUTS):
        x, gamma = Drawn((2, 3, 16), dtype, layout), Drawn((16,), dtype)
        args = [x, x, gamma, Drawn((16,), of_scales), Drawn((16,), of_zeros, below=9)]
        yield Case(name, args, {"epsilon": 0.25}, written={1: 0})
        yield Case(name, [*args, gamma], {}, NEW, written={1: 0})
    yield Case(name, [*args[:4], None], {"div_mode": False}, NEW, written={1: 0})


def between_int8_products():
    name, dynamic = "npu_dequant_swiglu_quant", {"activate_left": True, "quant_mode": 1}
    counts = {"group_index": Drawn((3,), torch.int64, values=[2, 0, 3])}
    for layout in LAYOUTS:
        x, tokens = Drawn((5, 64), torch.int32, layout, 9), {"activation_scale": Drawn((5,))}
        yield Case(name, [x], dynamic | tokens | {"weight_scale": Drawn((64,))})
        scales = {"weight_scale": Drawn((3, 64)), "quant_scale": Drawn((3, 32))}
        yield Case(name, [x], dynamic | tokens | scales | counts)
    for dtype in HALVES:
        yield Case(name, [Drawn((5, 64), dtype)], dynamic | counts)
        yield Case(name, [Drawn((2, 3, 64), dtype)], {"quant_mode": 1})
    options = dynamic | {"dst_type": torch.int8, "activate_dim": 1}
    yield Case(name, [Drawn((5, 64), dtype)], options, ("950",))


def hyper_connections():
    for dtype, layout, tokens in itertools.product(HALVES, LAYOUTS, [(3,), (2, 3)]):
        x, h_res = Drawn((*tokens, 4, 128), dtype, layout), Drawn((*tokens, 4, 4), layout=layout)
        args = [x, h_res, Drawn((*tokens, 128), dtype), Drawn((*tokens, 4))]
        yield Case("npu_mhc_post", args, {}, NEW)
        yield Case("npu_mhc_post_backward", [Drawn(x.shape, dtype), *args], {}, NEW)
    yield Case("npu_mhc_post", [args[0], None, *args[2:]], {}, ("950",))
    for layout, shape in itertools.product(LAYOUTS, [(3, 4, 4), (1, 3, 6, 6)]):
        x, saved = Drawn(shape, layout=layout), 2 * 5 * 3 * 8
        for keywords in [{}, {"eps": 0.125, "num_iters": 5, "out_flag": 1}]:
            yield Case("npu_mhc_sinkhorn", [x], keywords, ("950",))
        sums = Drawn((saved,), values=[1 + index % 3 for index in range(saved)])
        yield Case(
            "npu_mhc_sinkhorn_backward", [x, Drawn((saved * shape[-1],)), sums], {}, ("950",)
        )


def indexing():
    for dtype, layout in itertools.product([torch.bfloat16, torch.int64], LAYOUTS):
        x = Drawn((2, 3, 4), dtype, layout, below=99)
        counts = Drawn((3,), torch.int64, values=[2, 0, 3])
        yield Case("repeat_interleave", [x, 2])
        yield Case("repeat_interleave", [x, 3, 1])
        yield Case("repeat_interleave", [x, 3, -1])
        yield Case("repeat_interleave", [x, counts, 1], {"output_size": 5})
        yield Case("repeat_interleave", [x, counts, -2])
        yield Case("repeat_interleave", [x, Drawn((24,), torch.int64, below=3)])
        for index in [torch.int32, torch.int64]:
            places = Drawn((2, 2), index, values=[1, 2, 0, 1])
            yield Case("npu_scatter_nd_update_", [x, places, Drawn((2, 4), dtype, below=99)])
    yield Case("repeat_interleave", [Drawn((3,), torch.int64, values=[2, 0, 3])])
    yield INT32_REPEATS


def rotary():
    for dtype, layout, mode in itertools.product(FLOATS, LAYOUTS, ["half", "interleave"]):
        x, table = Drawn((2, 3, 4, 16), dtype, layout), Drawn((1, 3, 1, 16), dtype)
        yield Case("npu_rotary_mul", [x, table, table, mode])
        # Otherwise torch_npu leaves the tables' gradients uninitialised.
        learnt = Drawn(table.shape, dtype, requires_grad=True)
        yield Case("npu_rotary_mul_backward", [Drawn(x.shape, dtype), x, learnt, table, mode])
    x, table = Drawn((2, 3, 4, 16)), Drawn((2, 1, 4, 16), layout="sliced")
    yield Case("npu_rotary_mul", [x, table, table])
    x, table = Drawn((5, 4, 16)), Drawn((5, 1, 16))
    yield Case("npu_rotary_mul", [x, table, table], {}, NEW)
    learnt = Drawn(table.shape, requires_grad=True)
    yield Case("npu_rotary_mul_backward", [x, x, learnt, table], {}, NEW)


def serving_rotary():
    # Without sections, torch_npu passes a list that no longer exists.
    positions, plain = Drawn((5,), torch.int64, below=9), {"mrope_section": [0, 0, 0]}
    for dtype, layout, mode in itertools.product(FLOATS, ["dense", "sliced"], ["half", None]):
        heads = [Drawn((5, 256), dtype, layout), Drawn((5, 128), dtype, layout)]
        args = [positions, *heads, Drawn((9, 64), dtype), 64]
        yield Case("npu_mrope", args, plain | {"rotary_mode": mode})
    yield Case("npu_mrope", [*args[:4], 128], plain | {"rotary_mode": "interleave"})
    yield Case("npu_mrope", args, plain | {"cache_mode": "interleave"}, NEW)

    name = "npu_apply_rotary_pos_emb"
    for dtype, layout, tokens, machines, options in [
        *((dtype, "dense", (2, 3), tuple(MACHINES), []) for dtype in FLOATS),
        (torch.bfloat16, "sliced", (5,), NEW, ["TND"]),
        (torch.bfloat16, "dense", (5,), ("950",), ["TND", "interleave"]),
        (torch.float16, "transposed", (2, 3), ("950",), ["SBND"]),
    ]:
        tensors = [Drawn((*tokens, heads, 128), dtype, layout) for heads in (4, 2, 1, 1)]
        yield Case(name, [*tensors, *options], {}, machines)
    tensors = [Drawn((2, heads, 3, 16)) for heads in (4, 2, 1, 1)]
    yield Case(name, [*tensors, "BNSD"], {}, ("950",))


def latent_attention():
    for dtype, layout in itertools.product(HALVES, LAYOUTS):
        table = Drawn((3, 1, 2, 64), dtype)
        yield Case("npu_interleave_rope", [Drawn((3, 4, 2, 64), dtype, layout), table, table])
        slots = Drawn((6,), torch.int64, values=[17, 0, -1, 31, 5, 16])
        args = [Drawn((3, 1, 2, 576), dtype, layout), Drawn((512,), dtype), table, table, slots]
        args += [Drawn((2, 16, 1, width), dtype) for width in (64, 512)]
        for mode in ["PA", "PA_BNSD"]:
            options = {"cache_mode": mode, "is_output_kv": True, "epsilon": 0.25}
            yield Case("npu_kv_rmsnorm_rope_cache", args, options)
    name = "npu_transpose_batchmatmul"
    for dtype, layout in itertools.product(FLOATS, LAYOUTS):
        args = [Drawn((5, 3, 32), dtype, layout), Drawn((3, 32, 16), dtype, layout)]
        yield Case(name, args, {"perm_x1": [1, 0, 2], "perm_y": [1, 0, 2]}, NEW)
    yield Case(name, [Drawn((3, 5, 32)), args[1]], {"batch_split_factor": None}, NEW)
    orders = {"perm_x1": [1, 0, 2], "perm_x2": [0, 2, 1]}
    yield Case(name, [args[0], Drawn((3, 16, 32))], orders, NEW)


def sampling():
    k = Drawn((3,), torch.int32, values=[1, 7, 40])
    for dtype, layout in itertools.product(FLOATS, LAYOUTS):
        logits, p = Drawn((3, 40), dtype, layout), Drawn((3,), dtype, values=[0.9, 0.5, 1.0])
        for filters in [{"p": p}, {"k": k}, {"p": p, "k": k}]:
            yield Case("npu_top_k_top_p", [logits], filters, NEW)


def gating():
    grouped = {"group_count": 4, "k_group": 2, "group_select_mode": 1, "norm_type": 1}
    for dtype, layout in itertools.product(FLOATS, ["dense", "sliced"]):
        x, name = Drawn((5, 16), dtype, layout), "npu_moe_gating_top_k"
        options = {"bias": Drawn((16,), dtype), "routed_scaling_factor": 2.5, "out_flag": True}
        yield Case(name, [x, 3], grouped | options)
        yield Case(name, [x, 3], {"group_select_mode": 1, "renorm": 1}, NEW, {2: 0})
        yield Case(f"{name}_softmax", [x], {"k": 3})
        saved = [Drawn((5, 16)), Drawn((5, 3), dtype), Drawn((5, 3), torch.int32, below=16)]
        yield Case(f"{name}_backward", saved, {"norm_type": 1, "eps": 0.5}, NEW)
    yield Case(f"{name}_softmax", [Drawn((2, 3, 8)), Drawn((2, 3), torch.bool, below=2), 2])


def routing():
    experts = Drawn((3, 2), torch.int32, values=[3, 0, 1, 3, 2, 1])
    rows = Drawn((6,), torch.int32, values=[4, 0, 1, 5, 3, 2])
    counted = {"expert_num": 4, "expert_tokens_num_type": 1, "expert_tokens_num_flag": True}
    every = counted | {"active_num": 6, "active_expert_range": [0, 4]}
    some = every | {"active_expert_range": [1, 3]}
    for dtype, layout in itertools.product(FLOATS, ["dense", "sliced"]):
        x, expanded = Drawn((3, 16), dtype, layout), Drawn((6, 16), dtype, layout)
        name, probs = "npu_moe_init_routing_v2", Drawn((3, 2), dtype)
        yield Case(name, [x, experts], every, written={3: 0})
        yield Case(name, [x, experts], some | {"quant_mode": 1}, written={0: 3, 3: 3})
        yield Case("npu_moe_token_permute", [x, experts])
        yield Case("npu_moe_token_permute_grad_v2", [expanded, rows, 3, dtype, 2])
        yield Case("npu_moe_token_unpermute", [expanded, rows, probs])
        args = [x, rows, 6, dtype, probs, False, None, expanded]
        yield Case("npu_moe_token_unpermute_grad_v2", args)
        name, bias = "npu_moe_finalize_routing", Drawn((4, 16), dtype)
        yield Case(name, [expanded, None, None, None, probs, rows, experts, 2])
        yield Case(name, [expanded, x, x, bias, probs, rows, experts])
    yield Case(name, [expanded, None, None, None, None, rows, None, 2, 2], {}, NEW)
    name, quantised = "npu_moe_init_routing_v2", Drawn((3, 16), torch.int8, below=99)
    yield Case(name, [quantised, experts], every | {"scale": Drawn((3,))})
    yield Case(name, [x, experts], {"expert_num": 4}, NEW, {2: 0, 3: 0})
    for kept in (4, -1, 9):
        yield Case("npu_moe_token_permute", [x, Drawn((3, 2), torch.int64, below=4), kept])
    yield Case("npu_moe_token_permute", [quantised, Drawn((3,), torch.int32, below=2)])
    yield Case("npu_moe_token_unpermute", [expanded, rows], {"restore_shape": [6, 16]})
    yield Case("npu_moe_token_unpermute", [Drawn((6, 16), torch.bfloat16), rows, probs])
    yield Case("npu_moe_token_unpermute_grad_v2", [expanded, rows, 6, dtype], {}, ("a2",))


def grouped_matmul():
    name, ends = "npu_grouped_matmul", Drawn((3,), torch.int64, values=[2, 2, 7])
    counts = {"group_list": Drawn((3,), torch.int64, values=[2, 0, 5]), "group_list_type": 1}
    by_rows, by_depth = ({"split_item": 2, "group_type": kind} for kind in (0, 2))
    for dtype, layout in itertools.product(FLOATS, LAYOUTS):
        x, stack = Drawn((7, 16), dtype), Drawn((3, 16, 8), dtype, layout)
        wide = torch.float16 if dtype == torch.float16 else torch.float32
        weights, biases = [Drawn((16, 8), dtype, layout)] * 3, [Drawn((8,), wide)] * 3
        yield Case(name, [[x], [stack]], by_rows | {"group_list": ends})
        yield Case(name, [[x], [stack]], by_rows | counts | {"bias": [Drawn((3, 8), wide)]})
        yield Case(name, [[x], weights], by_rows | counts | {"bias": biases, "split_item": 3})
        pieces = [Drawn((rows, 16), dtype) for rows in (2, 1, 4)]
        yield Case(name, [pieces, weights], by_rows)
        yield Case(name, [pieces, weights], {"bias": biases, "group_type": -1})
    for dtype, groups in itertools.product(FLOATS, [{"group_list": ends}, counts]):
        args = [[Drawn((16, 7), dtype, "transposed")], [Drawn((7, 8), dtype)]]
        yield Case(name, args, by_depth | groups)
    options = {"bias": [], "tuning_config": [2], "output_dtype": torch.float32}
    yield Case(name, [[Drawn((7, 16), layout="sliced")], [stack]], by_rows | counts | options)
    ragged = [[Drawn((2, 3, 16)), Drawn((5, 4))], [Drawn((16, 8)), Drawn((4, 6))]]
    yield Case(name, ragged, {"split_item": 1, "group_type": -1})


def listed_groups():
    name, x = "npu_grouped_matmul", Drawn((7, 16), torch.float16)
    weights, tables = [Drawn((16, 8), torch.float16)] * 3, [Drawn((8,), torch.float16)] * 3
    for split_item in range(4):
        options = {"group_list": [2, 2, 7], "split_item": split_item, "bias": tables}
        yield Case(name, [[x], weights], options)
        ends = [7, 14, 21] if split_item >= 2 else []
        yield Case(name, [[x] * 3, weights], options | {"group_list": ends})
    quantised = {"group_list": [1, 3, 7], "antiquant_scale": tables, "antiquant_offset": tables}
    yield Case(name, [[x], [Drawn((16, 8), torch.int8, below=99)] * 3], quantised)


def quantised_groups():
    name, x = "npu_grouped_matmul", Drawn((7, 16), torch.int8, below=9)
    groups = {"group_list": Drawn((3,), torch.int64, values=[2, 0, 5]), "group_list_type": 1}
    groups |= {"split_item": 2, "group_type": 0}
    for (dtype, scale), layout in itertools.product(
        [(torch.bfloat16, torch.bfloat16), (torch.float16, torch.float32)], LAYOUTS[:2]
    ):
        weight = Drawn((3, 16, 8), torch.int8, layout, below=9)
        scales = groups | {"scale": [Drawn((3, 8), scale)], "output_dtype": dtype}
        yield Case(name, [[x], [weight]], scales | {"per_token_scale": [Drawn((7,))]})
        yield Case(name, [[x], [weight]], scales | {"bias": [Drawn((3, 8), torch.int32, below=99)]})
        yield Case(name, [[x], [weight]], groups | {"output_dtype": torch.int32})
        packed = Drawn((3, 16, 1), torch.int32, below=2**31)
        for weights, shape in [(weight, (3, 8)), (packed, (3, 2, 8))][: 1 + (layout == "dense")]:
            tables = {f"antiquant_{key}": [Drawn(shape, dtype)] for key in ("scale", "offset")}
            yield Case(name, [[Drawn((7, 16), dtype)], [weights]], groups | tables)


def weight_only():
    name = "npu_weight_quant_batchmatmul"
    for dtype, layout in itertools.product(HALVES, LAYOUTS[:2]):
        x, row, table = Drawn((3, 64), dtype), Drawn((16,), dtype), Drawn((2, 16), dtype, layout)
        bias = Drawn((16,), torch.float16 if dtype == torch.float16 else torch.float32)
        yield Case(name, [x, Drawn((64, 16), torch.int8, layout, 99), row, row], {"bias": bias})
        packed = Drawn((64, 2) if layout == "dense" else (8, 16), torch.int32, layout, 2**31)
        yield Case(name, [x, packed, table, table], {"antiquant_group_size": 32})
        yield Case(name, [x, packed, table], {"antiquant_group_size": 32, "inner_precise": 1})
    yield PACKING


def tiled_weights():
    groups = {"group_list": Drawn((2,), torch.int64, values=[2, 5]), "split_item": 2}
    groups |= {"group_type": 0}
    half, x = torch.float16, Drawn((5, 64), torch.int8, below=99)
    to_half = {"output_dtype": half}
    for layout in ["nz", "zn"]:
        weight = Drawn((64, 40), torch.int8, layout, 99)
        keywords = to_half | {"pertoken_scale": Drawn((5,))}
        yield Case("npu_quant_matmul", [x, weight, Drawn((40,))], keywords, NEW)
        args = [Drawn((5, 64), half), weight, Drawn((40,), half)]
        yield Case("npu_weight_quant_batchmatmul", args, {}, NEW)
        args = [[Drawn((5, 64), half)], [Drawn((2, 64, 32), half, layout)]]
        yield Case("npu_grouped_matmul", args, groups, NEW)
        args = [[x], [Drawn((2, 64, 32), torch.int8, layout, 99)]]
        yield Case("npu_grouped_matmul", args, groups | to_half | {"scale": [Drawn((2, 32))]}, NEW)
    args = [Drawn((5, 128), half), Drawn((128, 8), torch.int32, "nz", 2**31), Drawn((2, 64), half)]
    yield Case("npu_weight_quant_batchmatmul", args, {"antiquant_group_size": 64}, ("a2",))
    args = [Drawn((3, 5, 32), half), Drawn((3, 32, 48), half, "nz")]
    yield Case("npu_transpose_batchmatmul", args, {}, NEW)


def attention():
    name = "npu_fused_infer_attention_score"
    common = {"input_layout": "TND", "num_heads": 4, "num_key_value_heads": 2, "scale": 0.125}
    common |= {"actual_seq_lengths": [3, 4, 6]}
    table = Drawn((3, 2), torch.int32, values=[4, 1, 0, -1, 5, 2])
    paged = {"block_table": table, "block_size": 16, "actual_seq_lengths_kv": [20, 7, 32]}
    causal = {"sparse_mode": 3, "atten_mask": Drawn((2048, 2048), torch.int8, "causal")}
    window = causal | {"sparse_mode": 4, "pre_tokens": 5, "next_tokens": 0}
    for dtype, block, mode in itertools.product(
        HALVES, [(16, 128), (2, 16, 64)], [{}, causal, window]
    ):
        cache, flag = Drawn((6, *block), dtype), {"softmax_lse_flag": dtype == torch.float16}
        args = [Drawn((6, 4, 64), dtype), cache, cache]
        yield Case(name, args, common | paged | mode | flag, NEW)
    yield Case(name, [Drawn((6, 4, 64), dtype, "sliced"), cache, cache], common | paged, NEW)
    query, keys = Drawn((6, 4, 128), dtype), Drawn((9, 2, 128), dtype)
    unpaged = common | {"actual_seq_lengths_kv": [4, 6, 9]}
    yield Case(name, [query, keys, keys], unpaged | causal)
    yield Case(name, [Drawn((6, 4, 192), dtype), Drawn((9, 2, 192), dtype), keys], unpaged)
    keys = Drawn((9, 4, 128), dtype)
    yield Case(name, [query, keys, keys], unpaged | {"num_key_value_heads": 0})
    ropes = {"query_rope": Drawn((6, 4, 64), dtype), "key_rope": Drawn((9, 4, 64), dtype)}
    prefill = unpaged | causal | ropes | {"num_key_value_heads": 4, "softmax_lse_flag": True}
    yield Case(name, [query, keys, keys], prefill)

    heads = {"num_heads": 4, "num_key_value_heads": 2, "scale": 0.125}
    cache = Drawn((6, 16, 128), dtype)
    for layout, shape in [("BSND", (3, 1, 4, 64)), ("BSH", (3, 1, 256))]:
        yield Case(
            name, [Drawn(shape, dtype), cache, cache], heads | paged | {"input_layout": layout}
        )
    biased = {"atten_mask": Drawn((2, 1, 3, 5), torch.bool, below=2), "inner_precise": 2}
    biased |= {"pse_shift": Drawn((1, 4, 3, 5), dtype), "softmax_lse_flag": True}
    lengths = {"actual_seq_lengths": [3, 2], "actual_seq_lengths_kv": [4]}
    for layout, shapes, mode in [
        ("BNSD", [(2, 4, 3, 16), (2, 2, 5, 16)], biased),
        ("BNSD_BSND", [(2, 4, 3, 16), (2, 2, 5, 16)], causal | {"sparse_mode": 2}),
        ("BSND", [(2, 3, 4, 16), (2, 5, 2, 16)], causal),
        ("BSH", [(2, 3, 64), (2, 5, 32)], lengths),
    ]:
        query, keys = (Drawn(shape, dtype) for shape in shapes)
        yield Case(name, [query, keys, keys], heads | mode | {"input_layout": layout})

    latent, second = Drawn((6, 1, 16, 512), dtype), "npu_fused_infer_attention_score_v2"
    decode = paged | {"num_key_value_heads": 1, "key_rope": Drawn((6, 1, 16, 64), dtype)}
    keywords = {"input_layout": "BSND", "num_heads": 2, "query_rope": Drawn((3, 1, 2, 64), dtype)}
    yield Case(name, [Drawn((3, 1, 2, 512), dtype), latent, latent], decode | keywords)
    decode["actual_seq_kvlen"] = decode.pop("actual_seq_lengths_kv")
    for layout, rows, ends in [("BNSD_NBSD", (3, 2, 1), None), ("TND_NTD", (3, 2), [1, 2, 3])]:
        keywords = {"input_layout": layout, "num_query_heads": 2, "actual_seq_qlen": ends}
        keywords["query_rope"] = Drawn((*rows, 64), dtype)
        yield Case(second, [Drawn((*rows, 512), dtype), latent, latent], decode | keywords, NEW)
    keywords = {"input_layout": "TND", "num_query_heads": 4, "num_key_value_heads": 2}
    keywords |= {"actual_seq_qlen": [3, 4, 6], "actual_seq_kvlen": [20, 7, 32], "block_size": 16}
    keywords |= {"block_table": table, "learnable_sink": Drawn((4,), dtype), "softmax_scale": 0.125}
    for mode in [causal, window | {"return_softmax_lse": True}]:
        yield Case(second, [Drawn((6, 4, 64), dtype), cache, cache], keywords | mode, NEW)


def attention_for_training():
    dtype, template = torch.bfloat16, Drawn((2048, 2048), torch.bool, "causal")
    causal = {"atten_mask": template, "sparse_mode": 3}
    window = causal | {"sparse_mode": 4, "pre_tockens": 2, "next_tockens": 0}
    ends = {"actual_seq_qlen": [2, 6], "actual_seq_kvlen": [3, 9]}
    biased = {"atten_mask": Drawn((2, 1, 3, 5), torch.bool, below=2), "inner_precise": 2}
    biased["pse"] = Drawn((1, 4, 3, 5), dtype)
    for layout, rows, keys, mode, machines in [
        ("BSND", (2, 3, 4, 16), (2, 5, 2, 16), {}, MACHINES),
        ("BSND", (2, 3, 4, 16), (2, 5, 2, 16), causal, MACHINES),
        ("BNSD", (2, 4, 3, 16), (2, 2, 5, 16), causal | {"sparse_mode": 2}, MACHINES),
        ("BNSD", (2, 4, 3, 16), (2, 2, 5, 16), biased, MACHINES),
        ("SBH", (3, 2, 64), (5, 2, 32), causal, MACHINES),
        ("BSH", (2, 3, 64), (2, 5, 32), window, MACHINES),
        ("TND", (6, 4, 16), (9, 2, 16), ends, MACHINES),
        ("TND", (6, 4, 16), (9, 2, 16), ends | window, MACHINES),
        ("TND", (6, 4, 16), (9, 2, 16), ends | causal | {"softmax_layout": "TND"}, NEW),
    ]:
        query, key = Drawn(rows, dtype), Drawn(keys, dtype)
        args = [query, key, key, 4, layout]
        yield Case("npu_fusion_attention", args, mode | {"scale": 0.25}, tuple(machines))
        shape = (6, 4, 8) if layout == "TND" else (2, 4, 3, 8)
        saved = {"softmax_max": Drawn(shape), "attention_in": query, "scale_value": 0.25}
        saved["softmax_sum"] = Drawn(shape, values=[2.0] * 192)
        args = [query, key, key, query, 4, layout]
        written = {3: 0} if "pse" in mode else {}
        yield Case("npu_fusion_attention_grad", args, mode | saved, tuple(machines), written)
    dropout = {"keep_prob": 0.5, "dropout_mask": Drawn((16,), torch.uint8, below=256), "seed": 7}
    yield Case("npu_fusion_attention", [query, key, key, 4, "TND"], ends | dropout)


def caches_and_parts():
    for dtype, index, mode in [
        (torch.bfloat16, torch.int32, "Norm"),
        (torch.int8, torch.int64, None),
    ]:
        tokens = [Drawn((3, 2, 32), dtype, "sliced", 99), Drawn((3, 2, 16), dtype, below=99)]
        caches = [Drawn((2, 4, 2, width), dtype, below=99) for width in (32, 16)]
        args = [*tokens, *caches, Drawn((3,), index, values=[6, -1, 1])]
        yield Case("npu_scatter_pa_kv_cache", args, {"cache_mode": mode}, NEW)
    for dtype, update_type in itertools.product(FLOATS, [0, 1]):
        parts = [[Drawn((5,))] * 3, [Drawn((5, 16), dtype)] * 3]
        yield Case("npu_attention_update", [*parts, update_type], {}, NEW)


def cases(machine, operator=None):
    families = [fused_quantiser, norms_and_activations, w8a8, hyper_connections, indexing]
    families += [rotary, grouped_matmul, attention, attention_for_training, caches_and_parts]
    families += [serving_rotary, latent_attention, sampling]
    families += [gating, routing, listed_groups, quantised_groups, weight_only]
    families += [static_quantisation, between_int8_products, tiled_weights]
    on_machine = [case for family in families for case in family() if machine in case.machines]
    return [case for case in on_machine if operator in (None, case.operator)]
