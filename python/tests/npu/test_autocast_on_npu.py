"""Autocast on torch_npu's tensors, where some operators take no f32."""

from test_plugin import run_on_emulator


def test_autocast():
    run_on_emulator([], ["autocast_on_npu.py"])
