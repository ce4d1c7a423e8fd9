"""Fine-tuning under the unmodified torch_npu, against the same on the CPU."""

import math

import pytest
import torch
from emulated import record

IN_F32 = ["loop", "foreach", "fused", "trainer"]
AUTOCAST = ["bf16", "f16", "bf16-fused"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record("record_training.py", tmp_path_factory.mktemp("training"), [])


@pytest.mark.parametrize("way", IN_F32 + AUTOCAST)
def test_trains_as_the_cpu_does(recorded, way):
    cpu, npu = recorded[way]
    assert npu["losses"][-1] < npu["losses"][0]
    assert npu["scale"] == cpu["scale"]
    tolerance = 1e-4 if way in IN_F32 else 2**-6
    assert npu["losses"] == pytest.approx(cpu["losses"], rel=tolerance)
    assert npu["norms"][1:] == pytest.approx(cpu["norms"][1:], rel=tolerance)
    # Adam moves a weight by the sign of its gradient, which rounding flips where that is near zero.
    gap = (npu["change"] - cpu["change"]).norm() / cpu["change"].norm()
    assert gap < math.sqrt(tolerance)


def test_the_scaler_skips_a_step_that_overflows(recorded):
    _, npu = recorded["f16"]
    assert not math.isfinite(npu["norms"][0])
    assert npu["losses"][1] == npu["losses"][0]
    assert npu["scale"] == 2**10


def test_the_backward_of_attention_fits_its_dropout(recorded):
    share_kept, ours, formula = recorded["dropout"]
    assert share_kept == pytest.approx(0.75, abs=0.05)
    torch.testing.assert_close(ours, formula)
