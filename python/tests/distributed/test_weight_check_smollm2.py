"""SmolLM2-135M-Instruct, fused and sharded over 4 ranks: clean, and with each planted fault."""

import functools
import json
import os
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import torch
from processes import TORCHRUN, run_command
from safetensors.torch import load_file

from ascend_ops.checkpoint import WeightMismatchError, verify_weights

EXAMPLE = Path(__file__).parents[3] / "examples" / "smollm2_weight_check.py"
PARAMETERS = 134_515_008
EMBEDDING = "model.embed_tokens.weight"
ATTENTION, MLP = "model.layers.17.self_attn", "model.layers.29.mlp"


@functools.cache
def example():
    return runpy.run_path(str(EXAMPLE))


@pytest.fixture(scope="module")
def reference():
    return example()["download"]()


@pytest.fixture
def mesh(on_ranks):
    return (4,)


@pytest.fixture
def scratch(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def shard_file(rank):
    return f"shard-{rank + 1:05}-model-00001-of-00001.safetensors"


def check_files(reference, scratch):
    options = ["--conversions", example()["CONVERSIONS"], "--out", scratch / "files"]
    finished = run_command("verify-weights", reference, scratch / "shards", *options)
    assert finished.returncode == 1, finished.stdout + finished.stderr
    return finished.stdout, json.loads((scratch / "files" / "report.json").read_text())


def check_live(model, reference, scratch):
    with pytest.raises(WeightMismatchError) as failure:
        verify_weights(model, reference, conversions=example()["CONVERSIONS"], out=scratch / "live")
    return failure.value.report


def first_index(mask):
    return mask.nonzero()[0].tolist()


# Each fault changes the whole converted weights. It returns, for each tensor that must fail: the
# number of wrong elements, the first one's index, its right and wrong values, and its rank.


def flipped_bit(weights, original):
    # Row 2000 of gate_up is row 464 of up, on the third of four ranks.
    fused = weights[f"{MLP}.gate_up_proj.weight"]
    fused.view(torch.int16)[2000, 77] ^= 1
    name = f"{MLP}.up_proj.weight"
    return {name: (1, [464, 77], original[name][464, 77], fused[2000, 77], 2)}


def nan(weights, original):
    name = f"{MLP}.down_proj.weight"
    weights[name] = weights[name].clone()
    weights[name][5, 400] = float("nan")
    return {name: (1, [5, 400], original[name][5, 400], float("nan"), 1)}


def differences(right, wrong, rank):
    differs = right.view(torch.int16) != wrong.contiguous().view(torch.int16)
    row, column = first_index(differs)
    return int(differs.sum()), [row, column], right[row, column], wrong[row, column], rank


def k_and_v_swapped(weights, original):
    names = [f"{ATTENTION}.{part}_proj.weight" for part in "qkv"]
    q, k, v = (original[name] for name in names)
    weights[f"{ATTENTION}.qkv_proj.weight"] = torch.cat([q, v, k])
    # Each rank has 240 rows. K starts at row 576, and V at row 768.
    return {names[1]: differences(k, v, 2), names[2]: differences(v, k, 3)}


def missed_transpose(weights, original):
    name = f"{ATTENTION}.o_proj.weight"
    weights[name] = original[name]
    return {name: differences(original[name], original[name].T, 0)}


def dirty_padding(weights, original):
    weights[EMBEDDING] = weights[EMBEDDING].clone()
    weights[EMBEDDING][49200, 3] = 2.0**-20
    return {EMBEDDING: (1, [49200, 3], 0.0, 2.0**-20, 3)}


@pytest.mark.parametrize(
    "fault", [flipped_bit, k_and_v_swapped, missed_transpose, nan, dirty_padding]
)
def test_a_fault_is_located_live_and_in_files(mesh, reference, scratch, fault):
    weights = example()["convert"](reference)
    expected = fault(weights, load_file(reference / "model.safetensors"))
    model = example()["shard"](weights, mesh)
    report = check_live(model, reference, scratch)
    assert [row.name for row in report.tensors if row.result != "EXACT"] == sorted(expected)
    example()["save"](model, scratch / "shards")
    if mesh.get_rank() != 0:
        return

    live = str(report), json.loads((scratch / "live" / "report.json").read_text())
    ways = [(live, "rank", int), (check_files(reference, scratch), "file", shard_file)]
    for (table, stored), holder, label in ways:
        failed = {row["name"]: row for row in stored["tensors"] if row["result"] != "EXACT"}
        assert failed.keys() == expected.keys()
        for name, (count, index, right, wrong, rank) in expected.items():
            row, first = failed[name], failed[name]["first_difference"]
            assert (row["result"], row["load_dtype_mismatches"]) == ("MISMATCH", count)
            assert first["model_index" if fault is dirty_padding else "reference_index"] == index
            values = [repr(float(first[key])) for key in ("reference", "actual")]
            assert values == [repr(float(right)), repr(float(wrong))]
            assert first["holder"] == {holder: label(rank)}
            assert name in table
            assert f"at {index}: expected {first['reference']}, found {first['actual']}" in table


def test_a_stale_replica_is_located(mesh, reference, scratch):
    model = example()["shard"](example()["convert"](reference), mesh)
    name = "model.layers.3.input_layernorm.weight"
    local = model[name].to_local()
    right = local[100].item()
    if mesh.get_rank() == 2:
        local[100:] *= 2
    report = check_live(model, reference, scratch)
    row, first = report.tensors[0], report.tensors[0].first_difference
    assert report.summary.mismatched_tensors == 1
    assert (row.name, row.mismatched_in, row.elements) == (name, (2,), 4 * 576)
    assert (first.reference_index, first.reference, first.actual) == ((100,), right, 2 * right)


def test_a_missing_shard_file_is_located(mesh, reference, scratch):
    example()["save"](example()["shard"](example()["convert"](reference), mesh), scratch / "shards")
    if mesh.get_rank() != 0:
        return
    (scratch / "shards" / shard_file(1)).unlink()
    table, stored = check_files(reference, scratch)
    assert "there is no file shard-00002-*, from rank 1" in table
    assert stored["summary"]["mismatched_tensors"] == 0
    rows = {row["name"]: row for row in stored["tensors"]}
    # Rank 1 had rows 240 to 479 of the fused QKV, which all belong to Q.
    lost = {"covered": 336 * 576, "total": 576 * 576, "first_missing": [240, 0]}
    assert rows[f"{ATTENTION}.q_proj.weight"]["coverage"] == lost
    results = [rows[f"{ATTENTION}.{part}_proj.weight"]["result"] for part in "qkv"]
    assert results == ["INCOMPLETE", "EXACT", "EXACT"]


def test_the_example_passes_both_ways(scratch):
    live = subprocess.run(
        [*TORCHRUN, "--nproc-per-node=4", EXAMPLE, "--save", scratch / "shards"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert live.returncode == 0, live.stdout + live.stderr
    files = run_command(*shlex.split(live.stdout.partition("To check the files: ascend-ops")[2]))
    assert files.returncode == 0, files.stdout + files.stderr
    for table in (live.stdout, files.stdout):
        assert f"PASS: covered {PARAMETERS} of the reference's {PARAMETERS} elements" in table
