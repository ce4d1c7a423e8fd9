"""The Python face of the geometry. The Rust tests hold it to brute force in depth."""

import itertools
import random

import pytest
import torch

from ascend_ops.checkpoint import Block, box_union_volume, local_block_box, tile_box


def elements(offsets, lengths):
    ranges = (range(at, at + n) for at, n in zip(offsets, lengths, strict=True))
    return list(itertools.product(*ranges))


def test_tiles_are_lazy_pairs_of_tuples():
    tiles = [((10, 20), (2, 3)), ((12, 20), (2, 3)), ((14, 20), (1, 3))]
    assert list(tile_box([10, 20], torch.Size([5, 3]), 7)) == tiles
    assert next(tile_box((0, 0), (2**40, 2**20), 3)) == ((0, 0), (1, 3))
    assert list(tile_box((), (), 1)) == [((), ())]


def test_tiles_and_unions_match_brute_force():
    draw = random.Random(0)
    for ndim in [0, 1, 2, 3] * 25:
        boxes = [[draw.choices(range(5), k=ndim) for _ in "ol"] for _ in range(draw.randrange(9))]
        covered = {index for box in boxes for index in elements(*box)}
        assert box_union_volume(iter(boxes)) == len(covered)
        for box in boxes:
            tiles = tile_box(*box, draw.randrange(1, 20))
            assert [index for tile in tiles for index in elements(*tile)] == elements(*box)


def test_a_block_is_clipped_in_reference_coordinates():
    expert = Block((0, 0), (3, 5), (1, 0, 3), ((0, 0, 1), (0, 1, 0)))
    assert local_block_box(expert, (0, 2, 4), (2, 3, 2)) == ((1, 2), (2, 3))
    assert local_block_box(expert, (2, 0, 0), (2, 5, 6)) is None
    assert local_block_box(Block((0,), (4,), (0,), ((2,),)), (3,), (4,)) == ((2,), (2,))
    stray_step = Block((0, 0), (1, 4), (4,), ((4,), (1,)))
    assert local_block_box(stray_step, (5,), (9,)) == ((0, 1), (1, 3))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (tile_box, ((0,), (0,), 0), "limit"),
        (tile_box, ((0,), (1,), -1), "limit"),
        (tile_box, ((0,), (1.0,), 1), "lengths"),
        (tile_box, ((True,), (1,), 1), "offsets"),
        (tile_box, ((0,), (2**64,), 1), "lengths"),
        (box_union_volume, ([((0,), (-2,))],), "lengths"),
        (box_union_volume, ([((0,), (2,)), ((0, 0), (2, 2))],), "dimensions"),
        (box_union_volume, ([((0,),)],), "pairs"),
        (local_block_box, (Block((0,), (2,), (0, 0), ((1, 1),)), (9, 9), (1, 1)), "rectangular"),
    ],
)
def test_bad_geometry_is_a_value_error(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_an_interrupt_in_an_argument_keeps_its_type(kind):
    class Interrupted:
        def __index__(self):
            raise kind

        __iter__ = __index__

    for call in [
        lambda: tile_box([Interrupted()], [1], 1),
        lambda: tile_box([0], Interrupted(), 1),
        lambda: tile_box([0], [1], Interrupted()),
        lambda: box_union_volume([Interrupted()]),
    ]:
        with pytest.raises(kind):
            call()
