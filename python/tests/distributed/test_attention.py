"""Attention is split by batch and by head, with its attributes, and only into whole groups."""

import pytest
import torch
from operator_cases import case, check_against_one_process
from rank_helpers import FLOAT, spread
from torch.distributed.tensor import Replicate, Shard

INFERENCE = "npu_fused_infer_attention_score"


def rand(*sizes):
    return torch.randn(sizes, dtype=FLOAT)


def run(mesh, call, **axes):
    """`axes` has, for a tensor, the axis that each axis of the mesh splits."""

    def placements(name):
        dims = axes.get(name, [None] * mesh.ndim)
        return [Replicate() if dim is None else Shard(dim) for dim in dims]

    tensors = {name: spread(t, mesh, placements(name)) for name, t in call.tensors().items()}
    return check_against_one_process(call, tensors)


def paged_decoding(key_heads):
    return case(
        INFERENCE,
        {},
        query=rand(4, 1, 12 * 16),
        key=rand(8, 16, key_heads * 16),
        value=rand(8, 16, key_heads * 16),
        block_table=torch.randperm(8).int().view(4, 2),
        actual_seq_lengths_kv=[32, 1, 17, 21],
        num_heads=12,
        num_key_value_heads=key_heads,
        block_size=16,
        softmax_lse_flag=True,
    )


@pytest.mark.parametrize("mesh", [(2, 2)], indirect=True)
@pytest.mark.parametrize("key_heads", [4, 1])
def test_decoding_by_batch_and_by_head_needs_no_collective(mesh, key_heads):
    cache = [None, 2 if key_heads > 1 else None]
    axes = {"query": [0, 2], "key": cache, "value": cache, "block_table": [0, None]}
    split = run(mesh, paged_decoding(key_heads), **axes)
    assert not split.collectives
    placements = [output.placements for output in split.outputs]
    assert placements == [(Shard(0), Shard(2)), (Shard(0), Shard(1))]


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
def test_a_split_through_a_group_of_heads_is_gathered(mesh):
    split = run(mesh, paged_decoding(3), query=[2], key=[2], value=[2])
    assert split.outputs[0].placements == (Replicate(),)


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
def test_sinks_go_with_their_heads(mesh):
    tensors = {
        "query": rand(5, 4, 128),
        "key": rand(7, 2, 128),
        "value": rand(7, 2, 128),
    }
    lengths = {"actual_seq_qlen": [2, 5], "actual_seq_kvlen": [3, 7], "input_layout": "TND"}
    heads = {"num_query_heads": 4, "num_key_value_heads": 2, "learnable_sink": rand(4)}
    call = case(f"{INFERENCE}_v2", {}, **tensors, **lengths, **heads)
    split = run(mesh, call, query=[1], key=[1], value=[1])
    assert not split.collectives and split.outputs[0].placements == (Shard(1),)


@pytest.mark.parametrize("mesh", [(2, 2)], indirect=True)
def test_training_by_batch_and_by_head_needs_no_collective(mesh):
    tensors = {
        "query": torch.randn(3, 2, 4 * 5),
        "key": torch.randn(6, 2, 10),
        "value": torch.randn(6, 2, 6),
    }
    mask = torch.rand(2, 1, 3, 6) < 0.3
    call = case(
        "npu_fusion_attention", {}, True, **tensors, head_num=4, input_layout="SBH", atten_mask=mask
    )
    split = run(mesh, call, **dict.fromkeys(tensors, (1, 2)), atten_mask=[0, None])
    assert not split.collectives
    assert split.arguments["key"].grad.placements == (Shard(1), Shard(2))
