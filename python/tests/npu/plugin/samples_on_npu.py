"""Every sample case on torch_npu's tensors. test_plugin.py runs this file for each chip."""

import os
from pathlib import Path

import pytest
import torch
import torch_npu
import yaml
from calls import changed_arguments

import ascend_ops
from ascend_ops import testing

IS_950 = "950" in torch_npu.npu.get_device_name()
CHIP = "950" if IS_950 else "A2"
# Saved buffers belong to the device that made them, so gradients are tested through autograd.
FORWARDS = [name for name in testing.operators() if not name.endswith(("_backward", "_grad"))]
# Some calls need an entry point of the newest release.
CAUSES = [" on the "] + (["this CANN has no"] if os.environ["PLAYED_CANN"] < "9.2" else [])


def unwritten_slices():
    """By operator: each output's position, and slices of it that its spec says this chip skips."""
    found = {}
    for file in (Path(__file__).parents[4] / "op_specs").glob("*.yaml"):
        spec = yaml.load(file.read_text(), yaml.BaseLoader)
        name = ".".join(spec[key] for key in ("name", "overload") if key in spec)
        found[name] = [
            (position, slice(int(slices["from"]), None, int(slices.get("step", 1))))
            for position, output in enumerate(spec.get("outputs", {}).values())
            if isinstance(output, dict)
            for slices in output.get("unwritten", [])
            if CHIP in slices["on"]
        ]
    return found


UNWRITTEN = unwritten_slices()


def fill_unwritten(name, outputs, case):
    """Takes those slices from the golden, so that all else is held to the tight standard."""
    if not any(outputs[position].numel() for position, _ in UNWRITTEN[name]):
        return
    args, kwargs = case.arguments()
    golden = testing.golden(name, *args, **kwargs)
    for position, slices in UNWRITTEN[name]:
        outputs[position][slices] = golden[position][slices]


@pytest.mark.parametrize("name", FORWARDS)
def test_what_the_chip_takes_is_right(name):
    function, ran, refusals = getattr(ascend_ops, name.partition(".")[0]), 0, []
    for case in testing.sample_cases(name, large=True):
        args, kwargs = case.arguments(device="npu")
        try:
            results = function(*args, **kwargs)
        except RuntimeError as error:
            refusals.append(str(error))
            continue
        if results is None:
            results = changed_arguments(name, args, kwargs)
        outputs = results if isinstance(results, tuple | list) else [results]
        assert all(output.is_npu for output in outputs if torch.is_tensor(output))
        on_host = tuple(output.cpu() if torch.is_tensor(output) else output for output in outputs)
        fill_unwritten(name, on_host, case)
        actual = list(on_host) if isinstance(results, list) else on_host
        testing.assert_close(name, actual, *case.arguments(), standard="cpu")
        ran += 1
    assert [each for each in refusals if not any(cause in each for cause in CAUSES)] == []
    assert ran >= 3


def test_a_compiled_function_runs():
    compiled = torch.compile(ascend_ops.npu_swiglu, backend="aot_eager", fullgraph=True)
    x = torch.randn(4, 16)
    testing.assert_close("swiglu", compiled(x.npu()).cpu(), [x])
