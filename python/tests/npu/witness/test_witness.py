"""torch_npu and this package make the same aclnn calls, and get the same results.

A wrong spec would fool our wrapper and our emulator alike. torch_npu was written against the real
CANN, so it is the outside witness of both.
"""

import copy
import functools
import math
import re

import pytest
import torch
from emulated import record
from torch.utils._pytree import tree_leaves
from witness_call import MACHINES
from witness_cases import INT32_REPEATS, PACKING, cases

CASES = [(machine, case) for machine in MACHINES for case in cases(machine) if case is not PACKING]
# The `aclFormat` that both give a tensor of rank 4.
NCHW = 0
ONLY_OURS = {
    "npu_mhc_pre_sinkhorn",
    "npu_mhc_pre_sinkhorn_backward",
    "npu_mhc_pre_clamp_sinkhorn",
    "npu_mhc_pre_clamp_sinkhorn_backward",
}
# torch_npu knows only the newer entry point of each, and fails under CANN 8.1. We use the older.
OLDER_ENTRY_POINTS = {
    "npu_add_rms_norm_dynamic_quant": (
        "aclnnAddRmsNormDynamicQuantV2",
        "aclnnAddRmsNormDynamicQuant",
    ),
    "npu_quant_matmul": ("aclnnQuantMatmulV5", "aclnnQuantMatmulV4"),
}
DIVIDES_BY_KEY_HEADS = ("aclnnFusedInferAttentionScoreV3", "aclnnFusedInferAttentionScoreV4")


def empty_offsets(case, calls):
    """torch_npu passes empty tensors for two offsets. We pass null, which the header allows."""
    for call in calls:
        for arg in call["args"]:
            if arg["name"] in ("x1_offset", "y_offset") and arg["value"]["shape"] == [0]:
                arg["value"] = None
    return calls


def sum_of_repeats(case, calls):
    """torch_npu sums and checks repeats with operators. We copy them, to refuse negative ones."""
    return calls[-1:] if case.operator == "repeat_interleave" else calls


def no_rows(case, calls):
    """torch_npu launches on an empty batch. We do not, since some chips refuse it."""
    return [] if tree_leaves(case.args)[0].shape[0] == 0 else calls


def batch_axis(case, calls):
    """torch_npu passes rotary tensors of rank 3 as they are. We add an axis, for older releases."""
    values = (arg["value"] for call in calls for arg in call["args"])
    for tensor in values if case.operator.startswith("npu_rotary_mul") else []:
        if isinstance(tensor, dict) and len(tensor["shape"]) == 3:
            tensor["strides"].insert(0, math.prod(tensor["shape"]))
            tensor["shape"].insert(0, 1)
            tensor["format"] = NCHW
    return calls


def key_heads(case, calls):
    """torch_npu passes 0 for "as many as the query has". We pass the number, as C divides by it."""
    for call in (call for call in calls if call["call"] in DIVIDES_BY_KEY_HEADS):
        named = {arg["name"]: arg for arg in call["args"]}
        heads = named.get("num_heads") or named["num_query_heads"]
        named["num_key_value_heads"]["value"] = (
            named["num_key_value_heads"]["value"] or heads["value"]
        )
    return calls


def no_bias(case, calls):
    """With no `pse`, torch_npu passes an empty tensor for its gradient. We pass null."""
    for arg in (arg for call in calls for arg in call["args"]):
        if arg["name"] == "dpse" and arg["value"]["shape"] == [0]:
            arg["value"] = None
    return calls


# Each turns torch_npu's calls into the ones that we mean to make.
INTENDED_DIFFERENCES = [empty_offsets, sum_of_repeats, no_rows, batch_axis, key_heads, no_bias]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    @functools.cache
    def on(machine):
        folder = tmp_path_factory.mktemp("witness")
        return record("record_witness.py", folder, MACHINES[machine], machine)

    return on


def comparable(side):
    """The calls, with each address replaced by whose it is: an argument's, or the nth new one."""
    owners = {data: f"argument {index}" for index, data in enumerate(side["storages"])}
    calls = []
    for call in copy.deepcopy(side["calls"]):
        new = []
        values = [arg["value"] for arg in call["args"]]
        values = [item for v in values for item in (v if isinstance(v, list) else [v])]
        for tensor in (value for value in values if isinstance(value, dict) and "data" in value):
            if 0 in tensor["shape"]:
                tensor["data"] = None
            elif tensor["data"] in owners:
                tensor["data"] = owners[tensor["data"]]
            else:
                new.append(tensor["data"])
                tensor["data"] = f"new {new.index(tensor['data'])}"
        calls.append({key: call[key] for key in ["call", "device", "status", "args"]})
    return calls


def assert_same_outputs(ours, theirs):
    for mine, expected in zip(ours["outputs"], theirs["outputs"], strict=True):
        if isinstance(expected, tuple):
            assert mine[0] == expected[0]
            mine, expected = mine[1], expected[1]
        if expected is None or isinstance(expected, int):
            assert mine == expected
        elif expected.dim() == 0:
            # A masked output, which no kernel writes.
            assert (mine.shape, mine.dtype) == (expected.shape, expected.dtype)
        else:
            # Fresh memory is NaN, which equals nothing: an unwritten element fails.
            torch.testing.assert_close(mine, expected, rtol=0, atol=0)


@pytest.mark.parametrize(("machine", "case"), CASES, ids=str)
def test_same_call_and_result(recorded, machine, case):
    theirs, ours = recorded(machine)[str(case)]
    if "8.1" in machine and case is INT32_REPEATS:
        assert all("must have dtype i64" in side["error"] for side in (theirs, ours))
        return
    assert ours["error"] is None
    if "8.1" in machine and case.operator in OLDER_ENTRY_POINTS:
        newer, older = OLDER_ENTRY_POINTS[case.operator]
        assert newer in theirs["error"]
        assert [call["call"] for call in ours["calls"]] == [older]
        theirs, _ = recorded("a2")[str(case)]
    else:
        assert theirs["error"] is None and theirs["calls"]
        expected = comparable(theirs)
        for difference in INTENDED_DIFFERENCES:
            expected = difference(case, expected)
        assert comparable(ours) == expected
    assert_same_outputs(ours, theirs)


def test_the_fused_quantiser_gives_under_9_1_what_torch_npu_gives_under_9_2(recorded, tmp_path):
    name = "npu_add_rms_norm_dynamic_quant"
    older = record("record_witness.py", tmp_path, ["--cann", "9.1"], "a2", name)
    refused = set()
    for case in cases("a2", name):
        theirs, ours = older[str(case)]
        assert ours["error"] is None, case
        assert_same_outputs(ours, recorded("a2")[str(case)][0])
        if theirs["error"] is not None:
            assert theirs["calls"][-1]["status"] == 561103, case
            refused.add(str(case.keywords.get("output_mask") or case.keywords["y_dtype"]))
    # This torch_npu was written for 9.2, so these are the calls that we must make differently.
    assert refused == {"[False, True]", "torch.quint4x2"}


@pytest.mark.parametrize("difference", INTENDED_DIFFERENCES)
def test_each_intended_difference_still_occurs(recorded, difference):
    seen = [(case, recorded("a2")[str(case)][0]) for case in cases("a2")]
    assert any(difference(case, comparable(side)) != comparable(side) for case, side in seen)


@pytest.mark.parametrize(
    "name",
    [
        *("npu_rotary_mul", "npu_mrope", "npu_interleave_rope"),
        *("npu_transpose_batchmatmul", "npu_top_k_top_p"),
        *("npu_quantize", "npu_trans_quant_param"),
        *("npu_add_rms_norm_quant", "npu_dequant_swiglu_quant"),
        *("npu_grouped_matmul", "npu_fused_infer_attention_score", "npu_fusion_attention"),
        *("npu_fused_infer_attention_score_v2", "npu_scatter_pa_kv_cache", "npu_attention_update"),
    ],
)
def test_the_schema_is_torch_npus(recorded, name):
    # The label of a tensor that is changed in place means nothing.
    theirs, ours = (re.sub(r"\(\w+!\)", "(!)", text) for text in recorded("a2")["schemas"][name])
    # An int that we return may be a symbolic size.
    arguments, results = ours.split(" -> ")
    assert f"{arguments} -> {results.replace('SymInt', 'int')}" == theirs


@pytest.mark.parametrize("name", ["npu_apply_rotary_pos_emb", "npu_kv_rmsnorm_rope_cache"])
def test_the_schema_also_says_what_torch_npu_changes_silently(recorded, name):
    theirs, ours = recorded("a2")["schemas"][name]
    assert ours != theirs
    assert re.sub(r"\(a\d+!\)", "", ours) == theirs


def test_the_schemas_of_experts_and_packed_weights_are_torch_npus(recorded):
    schemas = recorded("a2")["schemas"]
    words = ["_moe_", "_weight_", ".List"]
    pairs = [schemas[name] for name in schemas if any(word in name for word in words)]
    assert len(pairs) == 12
    for theirs, ours in pairs:
        assert ours == theirs.replace("ScalarType", "int")


def test_the_schema_of_attention_s_gradient_only_adds_the_mask_of_dropout(recorded):
    theirs, ours = recorded("a2")["schemas"]["npu_fusion_attention_grad"]
    assert ours == theirs.replace(") -> ", ", Tensor? dropout_mask=None) -> ")


def test_every_operator_that_both_have_is_witnessed(recorded):
    has_vendor_function = recorded("950")["operators"]
    assert {name for name, shared in has_vendor_function.items() if not shared} == ONLY_OURS
    witnessed = {case.operator for _, case in CASES} | {PACKING.operator}
    assert witnessed == has_vendor_function.keys() - ONLY_OURS


@pytest.mark.parametrize("machine", MACHINES)
def test_int4_is_packed_on_the_device_as_torch_npu_packs_it_on_the_host(recorded, machine):
    theirs, ours = recorded(machine)[str(PACKING)]
    assert theirs["calls"] == [] != ours["calls"]
    assert_same_outputs(ours, theirs)
