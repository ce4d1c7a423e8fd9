"""What the samples of attention for training cannot show."""

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

import ascend_ops

KEYS = 128


def drawn_mask(**generator):
    """Equal scores and a value for each key show which weights are kept."""
    value = torch.eye(KEYS).expand(2, 2, KEYS, KEYS)
    query = torch.zeros(2, 4, 90, KEYS)
    out, *_ = ascend_ops.npu_fusion_attention(
        query, value, value, 4, "BNSD", keep_prob=0.75, **generator
    )
    return out != 0


def test_dropout_keeps_its_share_and_each_draw_is_independent():
    kept = drawn_mask(seed=3).float()
    assert kept.mean() == pytest.approx(0.75, abs=0.01)
    others = [drawn_mask(seed=4), drawn_mask(seed=3, offset=1)]
    for other in [*others, *(kept.roll(1, axis) for axis in range(4))]:
        assert (kept * other).mean() == pytest.approx(0.75**2, abs=0.01)


def test_the_gradients_fit_the_mask_that_was_drawn():
    torch.manual_seed(0)
    shapes = [(2, 4, 90, KEYS), (2, 2, KEYS, KEYS), (2, 2, KEYS, KEYS)]
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    out, *_ = ascend_ops.npu_fusion_attention(*inputs, 4, "BNSD", scale=0.1, keep_prob=0.75, seed=3)
    query, key, value = inputs
    key, value = key.repeat_interleave(2, 1), value.repeat_interleave(2, 1)
    expected = ((0.1 * query @ key.mT).softmax(-1) * drawn_mask(seed=3) / 0.75) @ value
    grad = torch.randn_like(out)
    results = [(y, *torch.autograd.grad(y, inputs, grad)) for y in (out, expected)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-5)


def test_ring_attention_adds_up_to_the_gradients_over_all_keys():
    torch.manual_seed(0)
    query, key, value, grad = torch.randn(4, 1, 2, 10, 8).unbind()
    out, greatest, total, *_ = ascend_ops.npu_fusion_attention(query, key, value, 2, "BNSD")
    saved = {"softmax_max": greatest, "softmax_sum": total, "attention_in": out}
    parts = [
        ascend_ops.npu_fusion_attention_grad(query, *part, grad, 2, "BNSD", **saved)[:3]
        for part in zip(key.chunk(2, 2), value.chunk(2, 2), strict=True)
    ]
    dq, dk, dv = zip(*parts, strict=True)
    inputs = [x.clone().requires_grad_() for x in (query, key, value)]
    expected = torch.autograd.grad(scaled_dot_product_attention(*inputs, scale=1), inputs, grad)
    actual = sum(dq), torch.cat(dk, 2), torch.cat(dv, 2)
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-5)
