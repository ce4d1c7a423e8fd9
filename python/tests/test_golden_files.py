"""`run` and `compare`, on files that NumPy and PyTorch write and read."""

import json
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

COMMAND = [sys.executable, "-m", "_ascend_ops_command"]
EXAMPLE = Path(__file__).parents[2] / "examples" / "smollm2_residuals.py"


@pytest.fixture
def command(tmp_path):
    def run(arguments, status=0):
        ran = subprocess.run(
            [*COMMAND, *arguments.split()], cwd=tmp_path, capture_output=True, text=True
        )
        assert ran.returncode == status, ran.stdout + ran.stderr

    return run


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", ">i8", "<f2", ">f2", ">f4", ">f8", ">c8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_numpy_reads_back_what_it_wrote(command, tmp_path, dtype, order):
    values = np.random.default_rng(0).integers(0, 100, (3, 4, 5))
    array = np.array(values * (1 + 2j) if "c" in dtype else values, dtype=dtype, order=order)
    np.save(tmp_path / "x.npy", array)
    command("run repeat_interleave -i self=x.npy --set repeats=2 --set dim=1 -o y.npy")
    result = np.load(tmp_path / "y.npy")
    assert result.dtype == array.dtype.newbyteorder("=")
    np.testing.assert_array_equal(result, array.repeat(2, axis=1))


def test_the_three_formats_hold_the_same_bits(command, tmp_path):
    call = "run add_rms_norm_dynamic_quant --dim rows=3 --dim D=16 --dtype bf16"
    for output in ["all.safetensors", "npy --format npy", "bin --format bin"]:
        command(f"{call} --set y_dtype=f8e4m3 -o {output}")
    tensors = load_file(tmp_path / "all.safetensors")
    assert (tensors["y1"].dtype, tensors["x_out"].dtype) == (torch.float8_e4m3fn, torch.bfloat16)
    for name, tensor in tensors.items():
        array = np.load(tmp_path / "npy" / f"{name}.npy")
        bits = tensor.flatten().view(torch.uint8).numpy().tobytes()
        assert array.shape == tensor.shape
        assert array.tobytes() == bits == (tmp_path / "bin" / f"{name}.bin").read_bytes()


def test_the_reported_errors_are_the_vendors(command, tmp_path):
    random = np.random.default_rng(0)
    golden = random.uniform(0.1, 4, (300, 700))
    result = (golden * random.normal(1, 1e-3, golden.shape)).astype("f2")
    np.save(tmp_path / "golden.npy", golden)
    np.save(tmp_path / "result.npy", np.asfortranarray(result))
    command("compare golden.npy result.npy --json report.json")
    (report,) = json.loads((tmp_path / "report.json").read_text())["tensors"]
    error = abs(result - golden) / (abs(golden) + 1e-7)
    assert report["mean_error"] == pytest.approx(error.mean())
    assert report["largest_error"] == pytest.approx(error.max())
    assert tuple(report["worst"][0]["index"]) == np.unravel_index(error.argmax(), error.shape)


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_the_hardware_tolerance_covers_the_roundings_of_an_a2(command, tmp_path, dtype):
    command(f"run add_rms_norm --dim rows=64 --dim columns=576 --dtype {dtype} -o g.safetensors")
    inputs = load_file(tmp_path / "g.inputs.safetensors")
    total = inputs["x1"] + inputs["x2"]
    rstd = torch.rsqrt(total.float().square().mean(-1, keepdim=True) + 1e-6)
    y = (total * rstd).to(total.dtype) * inputs["gamma"]
    save_file({"y": y, "rstd": rstd, "x": total}, tmp_path / "a2.safetensors")
    command("compare g.safetensors a2.safetensors")
    save_file({"y": y * 1.02, "rstd": rstd, "x": total}, tmp_path / "wrong.safetensors")
    command("compare g.safetensors wrong.safetensors", status=1)


def test_junit_is_well_formed(command, tmp_path):
    command("check rms_norm --device cpu --case 1 --junit one.xml")
    (suite,) = ElementTree.parse(tmp_path / "one.xml").getroot()
    assert (suite.get("tests"), suite[0].get("classname")) == ("1", "npu_rms_norm on cpu")


def test_smollm2_residual_streams_agree_on_every_device(monkeypatch, capsys):
    example = runpy.run_path(str(EXAMPLE))
    monkeypatch.setattr(sys, "argv", ["example", "--command", shlex.join(COMMAND)])
    assert example["main"]() == 0
    assert capsys.readouterr().out.count("agrees") == 3

    # The same comparison notices a call that drops the model's epsilon.
    layers, epsilon = example["capture"](example["MODEL"])
    outputs = example["run"](COMMAND, layers[0], 0.0, "cpu")
    assert not example["errors"](layers[0], epsilon, outputs).acceptable()
