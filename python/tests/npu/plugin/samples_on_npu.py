"""Every sample case on torch_npu's tensors. test_plugin.py runs this file for each chip."""

import pytest
import torch
import torch_npu

import ascend_ops
from ascend_ops import testing

IS_950 = "950" in torch_npu.npu.get_device_name()
# Saved buffers belong to the device that made them, so gradients are tested through autograd.
FORWARDS = [name for name in testing.operators() if not name.endswith("_backward")]
LACKED = {"npu_mhc_pre_clamp_sinkhorn"} if IS_950 else {"npu_mhc_sinkhorn"}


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
        outputs = results if isinstance(results, tuple) else [results]
        assert all(output is None or output.is_npu for output in outputs)
        # Only the hardware standard knows which slices of an mHC output a chip leaves unwritten.
        standard = "hardware" if "pre" in name else "cpu"
        testing.assert_close(name, results, *case.arguments(), standard=standard)
        ran += 1
    assert [
        each for each in refusals if " on the " not in each and "does not have" not in each
    ] == []
    assert ran == 0 if name in LACKED else ran >= 3


def test_a_compiled_function_runs():
    compiled = torch.compile(ascend_ops.npu_swiglu, backend="aot_eager", fullgraph=True)
    x = torch.randn(4, 16)
    testing.assert_close("swiglu", compiled(x.npu()).cpu(), [x])
