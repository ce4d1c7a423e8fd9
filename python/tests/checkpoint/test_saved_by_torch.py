"""The weight check on what torch.save and torch.distributed.checkpoint write."""

import argparse
import itertools
import re
from pathlib import Path

import pytest
import torch
import torch.distributed.checkpoint as dcp
from processes import run_command
from safetensors.torch import save_file

from ascend_ops.checkpoint import WeightCheckError, verify_weights

pytestmark = pytest.mark.filterwarnings("ignore:torch.distributed is disabled")


def check(model, reference, **options):
    return verify_weights(model, reference, verbose=False, raise_on_failure=False, **options)


def views():
    """Every order of three dimensions, with and without gaps."""
    storage = torch.arange(1.0, 1 + 6 * 8 * 10).view(6, 8, 10)
    for order, base in itertools.product(
        itertools.permutations(range(3)), [storage, storage[1:, ::3, 2:9:2], storage[:, 2:3]]
    ):
        yield base.permute(order)


def test_a_strided_reference_is_read_in_place(tmp_path):
    reference = {str(n): view for n, view in enumerate(views())}
    torch.save(reference | {"expanded": torch.arange(3.0).expand(4, 3)}, path := tmp_path / "r.pt")
    model = {name: view.flatten().clone() for name, view in reference.items()}
    model["expanded"] = torch.arange(3.0).repeat(4)
    conversions = {"rules": [{"from": "*", "steps": [{"reshape": [-1]}]}]}
    assert check(model, path, conversions=conversions)
    for tensor in model.values():
        tensor[11] = -1
    rows = {row.name: row for row in check(model, path, conversions=conversions).tensors}
    for name, view in reference.items():
        first = rows[name].first_difference
        assert rows[name].load_dtype_mismatches == 1 and first.model_index == (11,)
        assert first.reference_index == torch.unravel_index(torch.tensor(11), view.shape)


def test_a_strided_model_is_read_in_place_with_its_padding(tmp_path):
    w = torch.arange(1.0, 13.0).view(3, 4)
    save_file({"w": w}, reference := tmp_path / "r.safetensors")
    rules = tmp_path / "c.yaml"
    rules.write_text("rules: [{from: w, steps: [pad: {dim: 1, after: 2}]}]")
    padded = torch.cat([w.T, torch.zeros(2, 3)]).T
    torch.save({"w": padded}, model := tmp_path / "pytorch_model.bin")
    assert run_command("verify-weights", reference, model, "--conversions", rules).returncode == 0
    padded[2, 1] = padded[1, 4] = -1
    torch.save({"w": padded}, model)
    table = run_command("verify-weights", reference, model, "--conversions", rules).stdout
    assert re.findall(r"at w(\[.*\])", table) == ["[2, 1]", "[1, 4]"]


def test_a_pickled_object_must_be_ignored_by_name(tmp_path):
    w = torch.ones(2)
    torch.save({"w": w, "args": argparse.Namespace(w=w), "step": 1}, path := tmp_path / "r.pt")
    with pytest.raises(WeightCheckError, match=r"args is an object made by argparse\.Namespace"):
        check({"w": w}, path)
    assert check({"w": w}, path, conversions={"ignore": "args"})
    save_file({"w": w}, reference := tmp_path / "r.safetensors")
    assert run_command("verify-weights", reference, path).returncode == 2


def test_a_damaged_distributed_checkpoint_is_refused(tmp_path):
    state = {"w": torch.ones(100)}
    dcp.save(state, checkpoint_id=tmp_path)
    assert check(state, tmp_path)
    data, metadata = tmp_path / "__0_0.distcp", tmp_path / ".metadata"
    for damage, message in [
        (lambda: data.write_bytes(data.read_bytes()[:-50]), "__0_0.distcp: .*truncated"),
        (data.unlink, "__0_0.distcp: No such file"),
        (lambda: metadata.write_bytes(metadata.read_bytes()[:-50]), ".metadata: .*truncated"),
        (lambda: metadata.rename(data), "no .metadata"),
    ]:
        damage()
        with pytest.raises(WeightCheckError, match=message):
            check(state, tmp_path)


def test_a_save_without_collectives_is_read(tmp_path):
    state = {"w": torch.arange(6.0)}
    dcp.save(state, checkpoint_id=tmp_path, use_collectives=False)
    assert (tmp_path / "__0.metadata").exists()
    assert check(state, tmp_path)


def test_a_ragged_checkpoint_is_read_box_by_box():
    folder = Path(__file__).parents[3] / "tests/compatibility/releases/0.1.0/ragged_checkpoint"
    entries = dcp.FileSystemReader(folder).read_metadata().state_dict_metadata
    state = {name: torch.zeros(e.size, dtype=e.properties.dtype) for name, e in entries.items()}
    dcp.load(state, checkpoint_id=folder)
    assert check(state, folder).summary.exact_tensors == 3
