"""Making ragged tensors, and moving them between placements."""

import itertools

import pytest
import torch
import torch.distributed as dist
from rank_helpers import Traffic, assert_same, on_axis, own_part, ragged
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard

from ascend_ops.distributed import RaggedShard, RaggedTensor, distribute_ragged


def whole_numbers(*shape):
    return torch.randint(1, 9, shape).float()


def test_slicing_and_gathering(mesh):
    for shape, choice in itertools.product([(10,), (10, 3), (0, 3), (10, 0)], range(3)):
        full, placements = torch.randn(shape), ragged(mesh, choice)
        with Traffic() as traffic:
            tensor = distribute_ragged(full, mesh, placements)
        assert not traffic.collectives
        assert tensor.shape == shape and list(tensor.placements) == placements
        assert_same(tensor.to_local(), own_part(full, mesh, placements))
        assert tensor.to_local().untyped_storage().nbytes() == tensor.to_local().nbytes
        assert_same(tensor.full_tensor(), full)


def test_every_dtype_travels(mesh):
    for dtype in (torch.bool, torch.int16, torch.bfloat16, torch.float8_e4m3fn, torch.complex64):
        full = torch.randint(0, 3, (10, 1)).to(dtype)
        tensor = distribute_ragged(full, mesh, ragged(mesh), src_data_rank=1)
        for choice in (0, 1, 2):
            gathered = tensor.redistribute(ragged(mesh, choice)).full_tensor()
            assert_same(gathered.view(torch.uint8), full.view(torch.uint8))


def test_scattering_takes_the_source_values(mesh):
    full = torch.randn(3, 10).T
    for source, choice in itertools.product((0, mesh.shape[-1] - 1), range(3)):
        is_source = mesh.get_coordinate()[-1] == source
        given = full if is_source else torch.zeros(10, 3, device="meta" if choice else None)
        tensor = distribute_ragged(given, mesh, ragged(mesh, choice), src_data_rank=source)
        assert_same(tensor.to_local(), own_part(full, mesh, ragged(mesh, choice)))


def test_local_pieces_are_joined_without_a_copy(mesh):
    full, placements = torch.randn(10, 3), ragged(mesh, 1)
    piece = own_part(full, mesh, placements).view(-1, 3).requires_grad_()
    tensor = RaggedTensor.from_local(piece, mesh, placements, full.shape)
    assert tensor.to_local().data_ptr() == piece.data_ptr()
    assert_same(tensor.full_tensor(), full)
    tensor.full_tensor().square().sum().backward()
    assert_same(piece.grad, 2 * piece.detach())


def test_a_resplit_sends_only_what_changes_owner(mesh):
    full = torch.arange(600.0).view(10, 20, 3)
    for before, after in itertools.permutations(range(3), 2):
        source, target = ragged(mesh, before), ragged(mesh, after, dims=(0, 1))
        tensor = distribute_ragged(full, mesh, source)
        with Traffic() as traffic:
            moved = tensor.redistribute(target)
        held, wanted = own_part(full, mesh, source), own_part(full, mesh, target)
        assert_same(moved.to_local(), wanted)
        assert traffic.collectives == ["alltoall_base_"]
        received, sent = (buffer.view(torch.float32) for buffer in traffic.arguments[0][:2])
        assert_same(sent, held[~torch.isin(held, wanted)])
        assert_same(received, wanted[~torch.isin(wanted, held)])
        assert traffic.largest_bytes <= max(held.nbytes, wanted.nbytes, 64)


def test_changing_only_dims_sends_nothing(mesh):
    tensor = distribute_ragged(torch.randn(10, 2), mesh, ragged(mesh))
    with Traffic() as traffic:
        moved = tensor.redistribute(ragged(mesh, dims=(0, 1)))
    assert not traffic.collectives and moved.placements[-1].dims == (0, 1)
    assert_same(moved.to_local(), tensor.to_local())


def test_row_shards_take_one_all_to_all_each_way(mesh):
    tensor = distribute_ragged(torch.randn(10, 2), mesh, ragged(mesh, 1))
    with Traffic() as traffic:
        rows = tensor.redistribute(on_axis(mesh, Shard(0)))
        distribute_ragged(rows, mesh, ragged(mesh))
    assert traffic.collectives == ["alltoall_base_"] * 2


def test_dtensors_convert_both_ways_with_gradients(mesh):
    choices = [Replicate(), Shard(0), Shard(1), Partial()]
    full, weight = whole_numbers(5, 2, 3), whole_numbers(5, 2, 3)
    for placements, axis in itertools.product(
        itertools.product(choices, repeat=mesh.ndim), range(mesh.ndim)
    ):
        source, target = (ragged(mesh, choice, (0, 1), axis) for choice in (0, 1))
        start = distribute_ragged(full, mesh, source).requires_grad_()
        middle = start.redistribute(placements)
        assert isinstance(middle, DTensor) and middle.placements == placements
        assert_same(middle.full_tensor(), full)
        end = distribute_ragged(middle, mesh, target)
        assert_same(end.to_local(), own_part(full, mesh, target))
        (end.to_local() * own_part(weight, mesh, target)).sum().backward()
        assert_same(start.grad.to_local(), own_part(weight, mesh, source))


def test_every_reduction_converts(mesh):
    terms, placements = whole_numbers(mesh.shape[-1], 10, 2), ragged(mesh, 1)
    reductions = {"sum": torch.sum, "avg": torch.mean, "max": torch.amax, "product": torch.prod}
    for name, reduce in reductions.items():
        partial, expected = on_axis(mesh, Partial(name)), reduce(terms, 0)
        pending = DTensor.from_local(terms[mesh.get_coordinate()[-1]], mesh, partial)
        tensor = distribute_ragged(pending, mesh, placements)
        assert_same(tensor.to_local(), own_part(expected, mesh, placements))
        assert_same(tensor.redistribute(partial).full_tensor(), expected)


def test_gradients_are_summed_only_when_partial(mesh):
    full = torch.randn(10, 2, requires_grad=True)
    distribute_ragged(full, mesh, ragged(mesh, 1)).full_tensor().sum().backward()
    assert_same(full.grad, torch.ones(10, 2))
    full.grad = None
    tensor = distribute_ragged(full, mesh, ragged(mesh, 1), src_data_rank=0)
    tensor.full_tensor(grad_placements=[Partial()] * mesh.ndim).sum().backward()
    assert_same(full.grad, torch.full((10, 2), float(mesh.size())))


@pytest.mark.parametrize("mesh", [(2, 2)], indirect=True)
def test_moving_to_another_mesh_axis(mesh):
    full, target = torch.randn(10, 2), ragged(mesh, axis=0)
    moved = distribute_ragged(full, mesh, ragged(mesh)).redistribute(target)
    assert_same(moved.to_local(), own_part(full, mesh, target))


@pytest.mark.parametrize("mesh", [(4,)], indirect=True)
def test_a_mesh_whose_ranks_are_out_of_order(mesh):
    mesh, full = DeviceMesh(mesh.device_type, [2, 0, 3, 1]), torch.randn(10, 2)
    tensor = distribute_ragged(full, mesh, ragged(mesh, 1), src_data_rank=2)
    for choice in range(3):
        tensor = tensor.redistribute(ragged(mesh, choice))
        assert_same(tensor.to_local(), own_part(full, mesh, ragged(mesh, choice)))
        assert_same(tensor.full_tensor(), full)


def test_shared_errors_raise_before_any_communication(mesh):
    full, good = torch.zeros(10, 2), ragged(mesh)
    tensor = distribute_ragged(full, mesh, good)
    three_ranks = on_axis(mesh, RaggedShard((0,), (1, 1, 3)))
    thirds = on_axis(mesh, RaggedShard((0,), (1, 2, 0, 0)[: mesh.shape[-1]]))
    calls = [
        ("has 3 entries", lambda: distribute_ragged(full, mesh, three_ranks, src_data_rank=0)),
        ("src_data_rank", lambda: distribute_ragged(full, mesh, good, src_data_rank=4)),
        ("not divisible", lambda: distribute_ragged(full, mesh, thirds)),
        ("expected a RaggedShard", lambda: distribute_ragged(full, mesh, on_axis(mesh, Shard(0)))),
        ("not divisible", lambda: RaggedTensor.from_local(full, mesh, good, (7, 2))),
        ("not divisible", lambda: tensor.redistribute(thirds)),
        ("out of range", lambda: tensor.redistribute(on_axis(mesh, Shard(2)))),
        ("placements, got", lambda: tensor.redistribute([*good, Replicate()])),
    ]
    with Traffic() as traffic:
        for cause, call in calls:
            with pytest.raises(ValueError, match=cause):
                call()
        if mesh.ndim == 2:
            with pytest.raises(NotImplementedError, match="must be Replicate"):
                tensor.redistribute([Shard(1), good[1]])
    assert not traffic.collectives


def test_one_rank_s_error_raises_on_all_after_one_status_exchange(mesh):
    full, placements, is_culprit = torch.zeros(10, 2), ragged(mesh), dist.get_rank() == 1
    piece = own_part(full, mesh, placements)

    def join(bad):
        RaggedTensor.from_local(bad if is_culprit else piece, mesh, placements, full.shape)

    def scatter(bad):
        distribute_ragged(bad if is_culprit else full, mesh, placements, src_data_rank=1)

    blamed, differ = "rank 1 passed a bad tensor", "different arguments"
    for call, bad, own_cause, others_cause in [
        (join, piece[1:], "needs .* elements", blamed),
        (join, piece.repeat(2)[::2], "not contiguous", blamed),
        (join, None, "got NoneType", blamed),
        (join, piece.half(), differ, differ),
        (scatter, full[1:], "not divisible", blamed),
        (scatter, full.to("meta"), "no values", blamed),
        (scatter, full[:, :1], differ, differ),
    ]:
        cause = own_cause if is_culprit else others_cause
        with Traffic() as traffic, pytest.raises(ValueError, match=cause):
            call(bad)
        assert traffic.collectives == ["allreduce_"] * mesh.ndim
