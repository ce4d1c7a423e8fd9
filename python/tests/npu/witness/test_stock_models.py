"""Stock models under the unmodified torch_npu, against their runs on the CPU."""

import pytest
import torch
from emulated import record
from tiny_models import TASK_OF

PRETRAINED = ["smollm2-eager", "smollm2-sdpa", "smollm2-sampled", "minilm", "resnet-50"]
MODELS = [*TASK_OF, *PRETRAINED, "whisper-tiny"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record("record_models.py", tmp_path_factory.mktemp("models"), [], *MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_equals_its_run_on_the_cpu(recorded, name):
    assert not isinstance(recorded[name], str), recorded[name]
    cpu, npu = recorded[name]
    assert cpu.keys() == npu.keys()
    for key, expected in cpu.items():
        bound = 1e-3 * expected.abs().max() if expected.is_floating_point() else 0
        torch.testing.assert_close(
            npu[key], expected, rtol=0, atol=bound, msg=f"{key}: {{}}".format
        )
