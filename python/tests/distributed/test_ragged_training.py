"""Arithmetic, optimizers and checkpoints on ragged tensors."""

import copy
import math
import os
from pathlib import Path
from unittest import mock

import pytest
import torch
import torch.distributed.checkpoint as dcp
from rank_helpers import Traffic, assert_same, on_axis, own_part, ragged, spread
from torch.distributed.checkpoint.filesystem import SerializationFormat
from torch.distributed.checkpoint.format_utils import dcp_to_torch_save
from torch.distributed.tensor import Shard
from torch.nn import functional
from torch.testing import assert_close

from ascend_ops.distributed import RaggedTensor, distribute_ragged

RELEASES = Path(__file__).parents[3] / "tests/compatibility/releases"

FORMULAS = [
    lambda a, b: (a + b) * 2 - 1 / b,
    lambda a, b: 1 - a.abs().sqrt() ** 3 + 2**b,
    lambda a, b: functional.gelu(a) * functional.silu(b) + a.relu().sigmoid(),
    lambda a, b: a.sin().exp().log() - b.cos().square().add(1).rsqrt().neg().conj(),
    lambda a, b: torch.where(a.isnan() | b.isinf() | (a > b), a, b.double()),
    lambda a, b: a.clone().mul_(torch.tensor(3.0)).addcmul_(a, b).addcdiv_(a, b).lerp_(b, 0.3),
    lambda a, b: a / b.detach().norm(),
]


def test_elementwise_results_and_gradients(mesh):
    fulls, weight = [torch.randn(10, 3, requires_grad=True) for _ in "ab"], torch.randn(10, 3)
    for formula in FORMULAS:
        # The second is cut alike, under other dims.
        cuts = [ragged(mesh, 1), ragged(mesh, 1, dims=(0, 1))]
        operands = [
            distribute_ragged(full, mesh, cut) for full, cut in zip(fulls, cuts, strict=True)
        ]
        actual, expected = formula(*operands).full_tensor(), formula(*fulls)
        assert_close(actual, expected)
        gradients = [
            torch.autograd.grad((result * weight).sum(), fulls, allow_unused=True)
            for result in (actual, expected)
        ]
        assert_close(*gradients)
        with torch.inference_mode():
            operands = [distribute_ragged(full, mesh, cuts[0]) for full in fulls]
            assert_close(formula(*operands).full_tensor(), expected)


def test_operands_that_are_cut_differently_are_refused_on_every_rank(mesh):
    full = torch.ones(10, 3)
    tensor, other = (distribute_ragged(full, mesh, ragged(mesh, choice)) for choice in (0, 1))
    reshaped = distribute_ragged(full.view(30), mesh, ragged(mesh))
    with Traffic() as traffic:
        for error, cause, call in [
            (ValueError, "cut alike", lambda: tensor + other),
            (ValueError, "cut alike", lambda: tensor.mul_(reshaped)),
            (ValueError, "cut alike", lambda: torch._foreach_add_([tensor], [other])),
            (ValueError, "distribute_ragged", lambda: tensor + full),
            (ValueError, "cannot write", lambda: torch.tensor(1.0).add_(tensor)),
            (RuntimeError, "not aten.sum", tensor.sum),
            (RuntimeError, "not aten.select", lambda: tensor[0]),
            (RuntimeError, "not aten.equal", lambda: tensor.equal(tensor)),
            (RuntimeError, "all dimensions", lambda: tensor.norm(dim=1)),
        ]:
            with pytest.raises(error, match=cause):
                call()
    assert not traffic.collectives


def test_norms(mesh):
    full = torch.randn(10, 3)
    poisoned = full.clone().index_fill_(0, torch.tensor(9), math.nan)
    orders = (2, 1, 0, 3.5, math.inf, -math.inf)
    for values, choice in [(full, 0), (full, 1), (full.bfloat16(), 2), (poisoned, 1)]:
        tensor = distribute_ragged(values, mesh, ragged(mesh, choice))
        for order in orders:
            expected = torch.linalg.vector_norm(values, order)
            assert_close(torch.linalg.vector_norm(tensor, order), expected, equal_nan=True)
    tensor = distribute_ragged(full, mesh, ragged(mesh, 1)).requires_grad_()
    tensor.norm().backward()
    assert_close(tensor.grad.full_tensor(), full / full.norm())


@pytest.mark.parametrize(
    "options", [{"amsgrad": True, "weight_decay": 0.1}, {"foreach": True}, {"fused": True}], ids=str
)
def test_adam_with_clipping_matches_one_process(mesh, options):
    start, inputs = torch.randn(10, 3), torch.randn(4, 2, 5, 10)

    def train(weight, whole):
        weight, bias = torch.nn.Parameter(weight), torch.nn.Parameter(torch.zeros(3))
        optimizer = torch.optim.Adam([weight, bias], lr=0.1, **options)
        for batches in inputs:
            optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
            optimizer.zero_grad()
            for batch in batches:
                (batch @ whole(weight) + bias).square().sum().backward()
            norm = torch.nn.utils.clip_grad_norm_([weight, bias], 0.5, foreach="foreach" in options)
            optimizer.step()
        return whole(weight), whole(optimizer.state[weight]["exp_avg_sq"]), bias, norm

    actual = train(distribute_ragged(start, mesh, ragged(mesh, 1)), RaggedTensor.full_tensor)
    assert_close(actual, train(start.clone(), lambda tensor: tensor))


def checkpoint_values():
    return {
        "cells": torch.arange(60.0).view(5, 4, 3),
        "one_owner": torch.arange(20, dtype=torch.bfloat16).view(10, 2),
        "empty": torch.zeros(0, 10),
    }


def save_checkpoint(mesh, path, asynchronously):
    state = {
        name: distribute_ragged(full, mesh, ragged(mesh, 2 * (name == "one_owner"), (0, 1)))
        for name, full in checkpoint_values().items()
    }
    if asynchronously:
        dcp.async_save(state, checkpoint_id=path).result()
    else:
        dcp.save(state, checkpoint_id=path)


def load_checkpoint(mesh, path):
    values, cut = checkpoint_values(), ragged(mesh, 1, (0, 1))
    state = {name: distribute_ragged(full * 0 - 1, mesh, cut) for name, full in values.items()}
    columns = {"cells": spread(-values["cells"], mesh, on_axis(mesh, Shard(1)))}
    dcp.load(state, checkpoint_id=path)
    dcp.load(columns, checkpoint_id=path)
    assert_same(columns["cells"].full_tensor(), values["cells"])
    for name, full in values.items():
        assert_same(state[name].to_local(), own_part(full, mesh, cut))


@pytest.mark.parametrize(
    ("saver", "loader", "asynchronously"),
    [((4,), (2,), False), ((2,), (2, 2), False), ((2, 2), (4,), True)],
)
def test_checkpoints_load_on_another_mesh(on_ranks, tmp_path, saver, loader, asynchronously):
    on_ranks(save_checkpoint, saver, path=tmp_path / "state", asynchronously=asynchronously)
    on_ranks(load_checkpoint, loader, path=tmp_path / "state")
    dcp_to_torch_save(tmp_path / "state", tmp_path / "whole.pt")
    assert_same(torch.load(tmp_path / "whole.pt", map_location="cpu"), checkpoint_values())


@pytest.mark.parametrize("consolidate", [False, True])
def test_safetensors_take_cuts_between_rows(mesh, tmp_path, consolidate):
    full = torch.arange(60.0).view(10, 2, 3)
    state = {
        str(choice): distribute_ragged(full, mesh, ragged(mesh, choice)) for choice in range(3)
    }
    options = {"save_distributed": True, "enable_consolidation": consolidate}
    dcp.save(state, storage_writer=dcp.HuggingFaceStorageWriter(str(tmp_path), **options))
    loaded = {name: torch.full_like(full, -1) for name in state}
    dcp.load(loaded, storage_reader=dcp.HuggingFaceStorageReader(str(tmp_path)))
    assert_same(loaded, dict.fromkeys(state, full))


def test_a_save_that_would_lose_a_box_raises_on_every_rank(mesh, tmp_path):
    cells = distribute_ragged(torch.ones(5, 4, 3), mesh, ragged(mesh, dims=(0, 1)))
    rows, folder = distribute_ragged(torch.ones(10, 3), mesh, ragged(mesh)), str(tmp_path)
    plain = dcp.FileSystemWriter(folder, serialization_format=SerializationFormat.SAFETENSORS)
    for tensor, writer, cause in [
        (cells, dcp.HuggingFaceStorageWriter(folder, save_distributed=True), "boxes of .* w,"),
        (cells, plain, "boxes of .* w,"),
        (rows, dcp.HuggingFaceStorageWriter(folder), "pass save_distributed=True"),
    ]:
        with pytest.raises(dcp.CheckpointException, match=cause):
            dcp.save({"w": tensor}, storage_writer=writer)
    assert not os.listdir(folder)


@pytest.mark.parametrize("release", sorted({"0.1.0", *os.listdir(RELEASES)}))
def test_a_checkpoint_from_a_release_loads(mesh, release):
    load_checkpoint(mesh, RELEASES / release / "ragged_checkpoint")


def load_into_copies(mesh):
    """A planted break: each piece is read into a copy, and never reaches the tensor."""
    locate = RaggedTensor.__get_tensor_shard__
    caught = torch.tensor(0)
    with mock.patch.object(RaggedTensor, "__get_tensor_shard__", lambda *at: locate(*at).clone()):
        try:
            load_checkpoint(mesh, RELEASES / "0.1.0/ragged_checkpoint")
        except AssertionError:
            caught += 1
    # A rank that holds no element cannot tell.
    torch.distributed.all_reduce(caught)
    assert caught > 0


def test_a_loader_that_loses_a_released_checkpoint_is_caught(on_ranks):
    on_ranks(load_into_copies, (2,))
