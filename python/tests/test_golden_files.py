"""`run` and `compare`, on files that NumPy and PyTorch write and read."""

import json
import os
import runpy
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from processes import COMMAND, run_command
from safetensors.torch import load_file, save_file

EXAMPLE = Path(__file__).parents[2] / "examples" / "smollm2_residuals.py"


@pytest.fixture
def command(tmp_path):
    def run(arguments, status=0):
        ran = run_command(*arguments.split(), cwd=tmp_path)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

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


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_archive_is_read(command, tmp_path, save):
    x = np.random.default_rng(0).normal(size=(300, 70)).astype("f4")
    gamma = np.ones(70, "f4")
    save(tmp_path / "in.npz", **{"self": np.asfortranarray(x), "gamma": gamma.astype(">f4")})
    command("run rms_norm -i in.npz -o golden.safetensors")

    rstd = 1 / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)
    save(tmp_path / "named.npz", y=x * rstd, rstd=rstd, note="text")
    save(tmp_path / "unnamed.npz", x * rstd, rstd)
    save(tmp_path / "wrong.npz", y=x * rstd * 1.01, rstd=rstd, note="text")
    command("compare golden.safetensors named.npz")
    command("compare unnamed.npz golden.safetensors")
    command("compare golden.safetensors wrong.npz", status=1)
    assert "<U4[] and cannot be decoded" in command("compare named.npz wrong.npz", status=1)

    (tmp_path / "cut.npz").write_bytes((tmp_path / "named.npz").read_bytes()[:-100])
    assert "truncated" in command("compare golden.safetensors cut.npz", status=2)


def test_a_corrupt_member_of_an_npz_archive_is_an_error(command, tmp_path):
    x = np.random.default_rng(0).normal(size=50_000)
    np.save(tmp_path / "x.npy", x)
    np.savez_compressed(tmp_path / "x.npz", x=x)
    data = bytearray((tmp_path / "x.npz").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "x.npz").write_bytes(data)
    assert "x.npz" in command("compare x.npy x.npz", status=2)


@pytest.mark.parametrize("suffix", ["pt", "pth", "bin"])
def test_what_torch_saved_is_read_with_its_views(command, tmp_path, suffix):
    base = torch.randn(6, 40, 50, generator=torch.Generator().manual_seed(0))
    tensors = {
        "permuted": base.permute(2, 0, 1),
        "sliced": base[1:, 3:30:2, ::3],
        "expanded": base[2, :, :1].expand(3, 40, 5),
        "scalar": base[1, 2, 3],
        "parameter": torch.nn.Parameter(base[0].bfloat16()),
        "fp8": base[0].to(torch.float8_e4m3fn).T,
        "mask": base[0] > 0,
    }
    packed = {f"model.{name}": each.detach().contiguous().clone() for name, each in tensors.items()}
    save_file(packed, tmp_path / "golden.safetensors")
    torch.save({"model": tensors, "step": 3}, tmp_path / f"result.{suffix}")
    assert "all 7 tensors" in command(f"compare golden.safetensors result.{suffix} --tolerance 0")

    torch.save(base.mT, tmp_path / f"x.{suffix}")
    command(f"run repeat_interleave -i self=x.{suffix} --set repeats=2 --set dim=0 -o y.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), base.mT.repeat_interleave(2, 0))

    torch.save(base, tmp_path / f"old.{suffix}", _use_new_zipfile_serialization=False)
    assert "legacy format" in command(f"compare y.npy old.{suffix}", status=2)
    (tmp_path / f"cut.{suffix}").write_bytes((tmp_path / f"x.{suffix}").read_bytes()[:-100])
    assert "truncated" in command(f"compare y.npy cut.{suffix}", status=2)


def test_a_pickled_object_is_not_run_and_does_not_pass(command, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for name in ["golden.pt", "result.pt"]:
        torch.save({"x": torch.ones(2), "object": MakesFolder()}, tmp_path / name)
    assert "Incomplete" in command("compare golden.pt result.pt", status=2)
    command("compare x=golden.pt result.pt")
    assert not (tmp_path / "made").exists()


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
