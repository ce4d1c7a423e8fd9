"""A wheel that was built with the first release keeps working with this package.

The descriptions are what that release's native half gave for two of its operators.
"""

import json
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
import torch

from ascend_ops import _plugin

DESCRIPTIONS = json.loads(Path(__file__).with_name("protocol1_descriptions.json").read_text())


def test_its_operators_are_defined_and_infer_their_outputs(monkeypatch):
    # Only the kernels are missing, so it serves meta tensors.
    natives = [
        SimpleNamespace(description=each, register_kernel=lambda: None, check=lambda _: None)
        for each in DESCRIPTIONS
    ]
    plugin = SimpleNamespace(
        protocol=1,
        namespace="first_release",
        names=[each["name"] for each in DESCRIPTIONS],
        operators=lambda: natives,
        find_gate=lambda *_: False,
    )
    monkeypatch.setattr(_plugin, "OPERATORS", {})
    _plugin.load(plugin, module := ModuleType("first_release"))
    x = torch.empty(3, 8, 5, dtype=torch.bfloat16, device="meta")
    y = module.npu_swiglu(x, 1)
    assert (y.shape, y.dtype) == ((3, 4, 5), torch.bfloat16)
    assert module.npu_scatter_nd_update_(x, x.new_zeros(1, 1).long(), x[:1]) is x


def test_a_later_wheel_is_refused():
    with pytest.raises(ImportError, match="later was built for a later ascend-ops"):
        _plugin.load(SimpleNamespace(protocol=_plugin.PROTOCOL + 1), ModuleType("later"))
