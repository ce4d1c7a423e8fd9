"""`repeat_interleave` on DTensors, against torch's own on the whole tensor."""

import itertools

import pytest
import torch
from rank_helpers import Traffic, assert_same, on_axis, spread, whole
from torch.distributed.tensor import DTensor, Replicate, Shard
from torch.testing import assert_close

import ascend_ops
from ascend_ops.distributed import RaggedShard, RaggedTensor


def test_every_split_count_and_dim_with_gradients(mesh):
    every = itertools.product([Replicate(), Shard(0), Shard(1)], repeat=mesh.ndim)
    for placements, rows, dim in itertools.product(every, (4, 5), (None, 0, -1)):
        full = torch.randn(rows, 3, requires_grad=True)
        length = full.numel() if dim is None else full.shape[dim]
        for repeats in (2, 0, torch.tensor([3]), torch.randint(0, 4, (length,))):
            # torch_npu's own refuses a count of 0.
            counts = repeats.cpu() if torch.is_tensor(repeats) else repeats
            expected = torch.repeat_interleave(full.cpu(), counts, dim).to(full.device)
            size = expected.shape[dim or 0] if rows == 5 else None
            x = spread(full, mesh, placements).requires_grad_()
            actual = whole(ascend_ops.repeat_interleave(x, repeats, dim, output_size=size))
            assert_same(actual, expected)
            weight = torch.randn(expected.shape)
            [gradient] = torch.autograd.grad(actual, x, weight)
            assert_close(gradient.full_tensor(), *torch.autograd.grad(expected, full, weight))


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
def test_uneven_results_are_ragged_and_need_no_collective(mesh):
    counts = torch.tensor([1, 0, 2, 1, 3, 1, 0, 4])
    for function in (ascend_ops.repeat_interleave, torch.ops.ascend_ops.repeat_interleave):
        for rows, repeats, dim, placement in [
            (4, counts, None, RaggedShard((0,), (4, 8))),
            (4, spread(counts, mesh, [Replicate()]), None, RaggedShard((0,), (4, 8))),
            (4, counts[:4], 0, RaggedShard((0,), (1, 3))),
            (5, 2, None, RaggedShard((0,), (12, 8))),
            (4, 2, None, Shard(0)),
            (4, 3, 0, Shard(0)),
            (4, 0 * counts, None, Replicate()),
        ]:
            x = spread(torch.randn(rows, 2), mesh, [Shard(0)])
            with Traffic() as traffic:
                result = function(x, repeats, dim)
            assert not traffic.collectives and result.placements == (placement,)
            assert type(result) is (RaggedTensor if isinstance(placement, RaggedShard) else DTensor)


def test_split_counts_do_not_broadcast(mesh):
    # Each rank holds one count, which on its own would apply to every column.
    full, counts = torch.randn(4, mesh.shape[-1]), torch.arange(1, 2 * mesh.shape[-1], 2)
    x, split = (spread(tensor, mesh, on_axis(mesh, Shard(0))) for tensor in (full, counts))
    result = ascend_ops.repeat_interleave(input=x, repeats=split, dim=1)
    assert result.placements == x.placements
    assert_same(result.full_tensor(), full.repeat_interleave(counts, 1))


def test_one_rank_s_bad_count_raises_on_all(mesh):
    x = spread(torch.randn(4, 2), mesh, on_axis(mesh, Shard(0)))
    for counts, size, cause in [
        ([1, 1, 1, -1], None, "must not be negative"),
        ([1, 1, 1, 2], 4, "the repeats give 5"),
        ([1, 1], None, "1 or 4 elements"),
    ]:
        with Traffic() as traffic, pytest.raises(RuntimeError, match=cause):
            ascend_ops.repeat_interleave(x, torch.tensor(counts), 0, output_size=size)
        assert not traffic.collectives
