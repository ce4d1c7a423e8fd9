"""Mixed dtypes under autocast. test_autocast_on_npu.py runs this file on the emulator."""

import pytest
import torch
import torch_npu  # noqa: F401

import ascend_ops


def drawn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).npu()


def assert_same(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        torch.testing.assert_close(one.cpu(), other.cpu(), rtol=0, atol=0)


def test_an_operator_that_takes_f32_is_widened():
    residual, update, gamma = drawn(3, 32), drawn(3, 32).half(), drawn(32)
    with torch.autocast("npu"):
        actual = ascend_ops.npu_add_rms_norm(update, residual, gamma)
    assert_same(actual, ascend_ops.npu_add_rms_norm(update.float(), residual, gamma))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_one_that_does_not_gets_the_dtype_of_autocast(dtype):
    x, h_out = drawn(3, 4, 128), drawn(3, 128).to(dtype)
    h_res, h_post = drawn(3, 4, 4), drawn(3, 4)
    with torch.autocast("npu", dtype=dtype):
        mixed = ascend_ops.npu_mhc_post(x, h_res, h_out, h_post)
        quantised = ascend_ops.npu_dynamic_quant(x)
    assert_same([mixed], [ascend_ops.npu_mhc_post(x.to(dtype), h_res, h_out, h_post)])
    assert_same(quantised, ascend_ops.npu_dynamic_quant(x.to(dtype)))


def test_gradients_come_in_the_dtypes_of_the_arguments():
    x, gamma = drawn(3, 32).requires_grad_(), drawn(32).half().requires_grad_()
    with torch.autocast("npu"):
        y = ascend_ops.npu_rms_norm(x, gamma)[0]
    expected = ascend_ops.npu_rms_norm(x, gamma.float())[0]
    grad = drawn(3, 32) + 1
    assert_same(*(torch.autograd.grad(each, [x, gamma], grad) for each in (y, expected)))
