"""Layouts and ragged geometry from Python."""

import itertools
import pickle

import pytest
import torch
import torch.distributed as dist
from rank_helpers import assert_same, spread
from torch.distributed.tensor import Partial, Replicate, Shard
from torch.distributed.tensor._utils import _compute_local_shape_and_global_offset
from torch.distributed.tensor.placement_types import _StridedShard

from ascend_ops.distributed import (
    Layout,
    RaggedShard,
    ragged_all_to_all_splits,
    ragged_slice,
    ragged_splits,
)


def on_2x2(tensor_map, **options):
    return Layout((2, 2), ("dp", "tp"), tensor_map, **options)


@pytest.mark.parametrize(
    ("names", "numbers", "placements"),
    [
        (("dp", None), (1, -1), (Shard(0), Replicate())),
        (("tp", "dp"), (0, 1), (Shard(1), Shard(0))),
        ((("dp", "tp"), "None"), ((1, 0), -1), (Shard(0), Shard(0))),
        ((("tp", "dp"), None), ((0, 1), -1), (_StridedShard(0, split_factor=2), Shard(0))),
    ],
)
def test_names_numbers_and_placements_agree(names, numbers, placements):
    layout = on_2x2(names)
    assert layout.tensor_map == numbers
    assert layout.placements == placements
    assert {layout} == {on_2x2(numbers), Layout.from_placements(layout, placements, 2)}


def test_partial_and_ragged_layouts_convert_and_pickle():
    partial = on_2x2(("dp",), partial={"tp": "prod"}, rank_list=(3, 2, 1, 0))
    assert partial.placements == (Shard(0), Partial("product"))
    assert partial.boxes((5,), 0) == [((3,), (2,))]
    assert Layout.from_placements(partial, partial.placements, 1).partial == {"tp": "prod"}
    ragged = Layout.from_placements(partial, [Replicate(), RaggedShard((0,), (1, 2))], 2)
    assert ragged.local_shape((3, 5), 2) == (10,)
    for layout in (partial, ragged):
        assert pickle.loads(pickle.dumps(layout)) == layout


@pytest.mark.parametrize("order", list(itertools.permutations("abc")))
def test_three_axes_in_any_order_are_cut_as_torch_cuts_them(order):
    mesh_shape = (2, 3, 2)
    layout = Layout(mesh_shape, ("a", "b", "c"), (order,))
    assert Layout.from_placements(layout, layout.placements, 1) == layout
    for rank, position in enumerate(itertools.product(*map(range, mesh_shape))):
        lengths, offsets = _compute_local_shape_and_global_offset(
            (24,), mesh_shape, list(position), layout.placements
        )
        assert layout.boxes((24,), rank) == [(offsets, lengths)]


def test_boxes_are_what_dtensor_gives_each_rank(mesh):
    choices = [Replicate(), Shard(0), Shard(1)]
    cases = list(itertools.product(choices, repeat=mesh.ndim))
    cases += [(_StridedShard(0, split_factor=2), Shard(0))] * (mesh.ndim == 2)
    for placements, rows in itertools.product(cases, (1, 5, 7, 10)):
        full = torch.randn(rows, 3)
        layout = Layout.from_placements(mesh, placements, 2)
        [((top, left), (height, width))] = layout.boxes(full.shape, dist.get_rank())
        expected = spread(full, mesh, placements).to_local()
        assert_same(full[top : top + height, left : left + width], expected)


def test_ragged_geometry():
    source, target = RaggedShard((0,), (1, 3, 0, 1)), RaggedShard((0, 1), (4, 1, 3, 2))
    assert ragged_slice((10, 3), source, 1) == (6, 24)
    assert ragged_splits(torch.Size([10, 3]), source) == [6, 18, 0, 6]
    assert ragged_all_to_all_splits((10, 3), source, target, 1) == ([6, 3, 9, 0], [0, 3, 0, 0])
    assert RaggedShard([0], [1, 2]) == RaggedShard((0,), (1, 2)) != RaggedShard((0,), (2, 4))


HALVES = RaggedShard((0,), (1, 1))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RaggedShard(0, (1,)), "dims: expected a tuple"),
        (lambda: RaggedShard((False,), (1,)), "dims: .* got False"),
        (lambda: RaggedShard((1,), (1,)), "leading dimensions"),
        (lambda: RaggedShard((0,), (1, -1)), "local_units: .* got -1"),
        (lambda: RaggedShard((0,), (1.0,)), "local_units: .* got 1.0"),
        (lambda: RaggedShard((0,), (2**64,)), "64-bit"),
        (lambda: RaggedShard((0,), (0, 0)), "positive"),
        (lambda: ragged_splits((True,), HALVES), "shape: .* got True"),
        (lambda: ragged_splits((3, 2), HALVES), "not divisible"),
        (lambda: ragged_splits((2**40, 2**40), HALVES), "overflows"),
        (lambda: ragged_slice((2,), HALVES, -1), "rank: .* got -1"),
        (lambda: ragged_slice((2,), HALVES, 2), "out of range"),
        (lambda: ragged_all_to_all_splits((2,), HALVES, Shard(0), 0), "target: expected a Ragged"),
        (lambda: on_2x2(("dp", "dp")), "used twice"),
        (lambda: on_2x2(("pp",)), 'no axis "pp"'),
        (lambda: on_2x2((True,)), "not a mesh axis"),
        (lambda: on_2x2("dp"), "one entry per dimension"),
        (lambda: on_2x2(("dp",), partial={"dp": "sum"}), "both split"),
        (lambda: Layout((2,), "a", ()), "axis_names"),
    ],
)
def test_bad_geometry_is_a_value_error(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_ragged_beside_a_shard_is_not_implemented():
    with pytest.raises(NotImplementedError, match=r"axis 0 is Shard\(1\)"):
        Layout.from_placements(on_2x2(()), [Shard(1), HALVES], 2)
