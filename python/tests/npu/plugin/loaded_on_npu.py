"""An op from `ascend_ops.load`, on NPU tensors. test_plugin.py runs this file on the emulator."""

import os

import torch
import torch_npu  # noqa: F401

import ascend_ops


def test_it_is_launched_after_queued_writes_and_has_gradients(held_queue):
    softcap = ascend_ops.load(os.environ["SPEC"]).softcap
    x = torch.linspace(-9, 9, 12).view(3, 4).requires_grad_()
    expected = 2 * torch.tanh(x / 2)
    expected.sum().backward()
    source, stale = x.detach().npu(), torch.zeros(3, 4, device="npu")
    with held_queue():
        y = softcap(stale.copy_(source).requires_grad_(), 2.0)
    y.sum().backward()
    torch.testing.assert_close(y.cpu(), expected)
    torch.testing.assert_close(stale.grad.cpu(), x.grad)
