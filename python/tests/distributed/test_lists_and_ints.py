"""The operators of `test_ops` on DTensors."""

import pytest
import torch
from extension_module import load
from rank_helpers import Traffic, on_axis, spread
from rank_pool import ON_NPU
from torch.distributed.tensor import Shard
from torch.testing import assert_close

from ascend_ops.distributed import infer_layouts

cpu_only = pytest.mark.skipif(ON_NPU, reason="these operators have no form for an NPU")


def whole(tensors):
    return [tensor.full_tensor() for tensor in tensors]


def test_a_downstream_operator_is_split_with_its_gradient(mesh, extension_file):
    full, weight, rows = torch.randn(3, 4), torch.randn(3), [Shard(0)] * mesh.ndim
    x = spread(full, mesh, rows).requires_grad_()
    with Traffic() as traffic:
        sums, _ = load(extension_file).row_sums(x)
    assert not traffic.collectives and list(sums.placements) == rows
    (sums.full_tensor() * weight).sum().backward()
    assert_close(whole([sums, x.grad]), [full.sum(1), weight[:, None].expand(3, 4)])


@cpu_only
def test_a_call_with_lists_runs_on_whole_tensors(mesh, extension_file):
    ops = load(extension_file)
    full = [torch.randn(8, 4), torch.randn(4, 4), torch.randn(4)]
    first, second, factor = (
        spread(tensor, mesh, on_axis(mesh, Shard(0))).requires_grad_() for tensor in full
    )
    ys = ops.scale_each([first, second], factor)
    assert all(placement.is_replicate() for y in ys for placement in y.placements)
    assert_close(whole(ys), [x * full[2] for x in full[:2]])
    ys[0].full_tensor().sum().backward()
    assert_close(whole([first.grad, factor.grad]), [full[2].expand(8, 4), full[0].sum(0)])
    assert ops.cut(spread(torch.empty(0, 4), mesh, first.placements), []) == []
    with pytest.raises(ValueError, match="the tensors of `xs` must be replicated"):
        infer_layouts("scale_each", [first], factor)


@cpu_only
@pytest.mark.parametrize("inference", [False, True])
def test_a_change_in_place_shows_in_split_tensors(mesh, extension_file, inference):
    ops, split = load(extension_file), on_axis(mesh, Shard(0))
    full, part = [torch.randn(8, 4), torch.randn(4, 4)], torch.randn(8, 4)
    with torch.inference_mode(inference):
        totals = [spread(tensor, mesh, split) for tensor in full]
        ops.add_each_(totals, [part, spread(part[:4], mesh, split)])
        assert_close(whole(ops.exchange(totals, 2.0)), [full[0] + part, full[1] + part[:4]])
        assert ops.store(totals[0], spread(part, mesh, split)) is None
        assert_close(whole(totals), [part, torch.full((4, 4), 2.0)])
    assert all(total.placements == tuple(split) for total in totals)


@pytest.mark.parametrize("inference", [False, True])
def test_an_int_is_that_of_the_global_call(mesh, extension_file, inference):
    load(extension_file)
    x, split = torch.randn(8, 3), on_axis(mesh, Shard(0))
    with torch.inference_mode(inference):
        sums, count, squares = torch.ops.test_ops.row_sums.with_squares(spread(x, mesh, split), 2)
        assert (count, sums.placements) == (24, tuple(split))
        assert_close(whole([sums, squares]), [x.sum(1), x.square().sum(1)])


@cpu_only
def test_a_size_that_the_kernel_finds_is_that_of_the_global_call(mesh, extension_file):
    x = torch.arange(8.0).cos()
    values, positions = load(extension_file).positives(spread(x, mesh, on_axis(mesh, Shard(0))))
    assert_close(whole([values, positions]), [x[x > 0], (x > 0).nonzero()])
