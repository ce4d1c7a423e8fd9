"""Queries and keys are split by head alike, and only into whole key heads."""

import pytest
import torch
from operator_cases import case, check_against_one_process
from rank_helpers import spread
from torch.distributed.tensor import Replicate, Shard


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
@pytest.mark.parametrize(("key_heads", "expected"), [(2, Shard(1)), (3, Replicate())])
def test_heads_side_by_side(mesh, key_heads, expected):
    heads = {"query": torch.randn(5, 6 * 16), "key": torch.randn(5, key_heads * 16)}
    tables = {"positions": torch.arange(5), "cos_sin_cache": torch.randn(5, 16)}
    call = case("npu_mrope", {}, **heads, **tables, head_size=16)
    tensors = {
        name: spread(tensor, mesh, [Shard(1) if name in heads else Replicate()])
        for name, tensor in call.tensors().items()
    }
    outputs = check_against_one_process(call, tensors).outputs
    assert [output.placements for output in outputs] == [(expected,)] * 2
