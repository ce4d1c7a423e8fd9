"""An output whose size the kernel finds. test_plugin.py runs this file on the emulator."""

import os

import pytest
import torch
import torch_npu  # noqa: F401
from extension_module import load


@pytest.mark.parametrize("flags", [[1, 0, 1, 0], [0, 0, 0, 0], [1, 1, 1, 1]])
def test_it_is_found_after_queued_writes(held_queue, flags):
    select = load(os.environ["EXTENSION_FILE"]).select
    x, mask = torch.arange(1.0, 5.0), torch.tensor(flags, dtype=torch.bool)
    source, on_device, stale = mask.npu(), x.npu(), (~mask).npu()
    with held_queue(drained=True):
        selected = select(on_device, stale.copy_(source))
    assert (selected + 1).tolist() == (x[mask] + 1).tolist()
