"""Layout inference from Python, with no process group."""

import pytest
import torch
from torch.distributed.tensor import Replicate, Shard

import ascend_ops
from ascend_ops.distributed import Layout, RaggedShard, infer_layouts


def on_2x2(*tensor_map, **options):
    return Layout((2, 2), ("dp", "tp"), tensor_map, **({"rank_list": (7, 5, 3, 1)} | options))


WEIGHTS = on_2x2(None, None), on_2x2(None), on_2x2(None)


@pytest.mark.parametrize(
    "operator",
    [
        "npu_mhc_pre_clamp_sinkhorn",
        "MHC_pre_clamp_sinkhorn",
        "ascend_ops::npu_mhc_pre_clamp_sinkhorn",
        ascend_ops.npu_mhc_pre_clamp_sinkhorn,
        torch.ops.ascend_ops.npu_mhc_pre_clamp_sinkhorn,
        torch.ops.ascend_ops.npu_mhc_pre_clamp_sinkhorn.default,
    ],
)
def test_the_token_split_of_mhc_pre(operator):
    outputs = infer_layouts(operator, on_2x2("dp", "tp", None, None), *WEIGHTS, clamp_max=30.0)
    sums, matrices = on_2x2(None, "dp", "tp", None), on_2x2(None, "dp", "tp", None, None)
    assert outputs == (*[on_2x2("dp", "tp", None)] * 6, sums, matrices, matrices)


def test_switched_off_outputs():
    outputs = infer_layouts("mhc_pre_sinkhorn", on_2x2("dp", None, None), *WEIGHTS, out_flag=False)
    assert {output.placements for output in outputs[3:]} == {(Replicate(), Replicate())}
    x = on_2x2("dp", None, None)
    assert infer_layouts("mhc_sinkhorn", x) == (x, None, None)


def test_sizes_and_counts_decide_a_repeat():
    rows = on_2x2("dp", None), torch.empty(4, 2, device="meta")
    [even] = infer_layouts("repeat_interleave", input=rows, repeats=2)
    assert even.placements == (Shard(0), Replicate())
    [ragged] = infer_layouts("repeat_interleave", rows, torch.tensor([1, 0, 2, 1, 3, 1, 0, 4]))
    assert ragged.placements == (RaggedShard((0,), (4, 8)), Replicate())
    assert infer_layouts("repeat_interleave", rows[0], on_2x2(None), 1) == (rows[0],)


@pytest.mark.parametrize(
    ("error", "cause", "arguments"),
    [
        (ValueError, r"dimension C \(axis 2\) of `x`", (on_2x2(None, None, "tp"), *WEIGHTS)),
        (ValueError, "`x` is Partial", (on_2x2(-1, -1, -1, partial={"dp": "sum"}), *WEIGHTS)),
        (ValueError, "different meshes", (on_2x2(-1, -1, -1, rank_list=None), *WEIGHTS)),
        (ValueError, "of rank 3 to 4", (on_2x2(None), *WEIGHTS)),
        (ValueError, "needs a layout", [torch.ones(1)] * 4),
        (
            ValueError,
            "`phi` must",
            ((on_2x2(1, -1, -1), torch.ones(2, 4, 8)), *[torch.ones(3)] * 3),
        ),
        (TypeError, "missing the argument 'bias'", WEIGHTS),
        (TypeError, "`x` must be Tensor", (1, *WEIGHTS)),
        (TypeError, "pair", ((on_2x2(-1, -1, -1), (2, 4, 8)), *WEIGHTS)),
    ],
)
def test_refusals(error, cause, arguments):
    with pytest.raises(error, match=cause):
        infer_layouts("npu_mhc_pre_sinkhorn", *arguments)


def test_an_unknown_operator():
    with pytest.raises(ValueError, match=r"no operator 'softmax'.*npu_swiglu"):
        infer_layouts("softmax", on_2x2())
