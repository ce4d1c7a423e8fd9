"""A hyper-connection with clamping. test_plugin.py runs this file on a CANN that has no mHC."""

import pytest
import torch
import torch_npu  # noqa: F401

import ascend_ops

TOKENS, STREAMS, WIDTH, BOUND = 6, 4, 40, 1.0


def with_our_operators(x, phi, alpha, bias):
    h_in, h_post, h_res, *_ = ascend_ops.npu_mhc_pre_clamp_sinkhorn(
        x, phi, alpha, bias, clamp_min=-BOUND, clamp_max=BOUND
    )
    return ascend_ops.npu_mhc_post(x, h_res, torch.tanh(h_in), h_post)


def with_plain_torch(x, phi, alpha, bias, eps=1e-6):
    streams = x.float()
    rows = streams.flatten(1)
    normed = rows @ phi.T * (rows.square().mean(1, keepdim=True) + eps).rsqrt()
    sizes = [STREAMS, STREAMS, STREAMS**2]
    pre, post, residual = (normed * alpha.repeat_interleave(torch.tensor(sizes)) + bias).split(
        sizes, 1
    )
    assert 0.1 < (residual.abs() > BOUND).float().mean() < 0.9
    mix = residual.clamp(-BOUND, BOUND).unflatten(1, (STREAMS, STREAMS)).softmax(2) + eps
    for step in range(1, 40):
        mix = mix / (mix.sum(2 - step % 2, keepdim=True) + eps)
    h_in = ((pre.sigmoid() + eps)[:, :, None] * streams).sum(1).to(x.dtype)
    y = mix.mT @ streams + 2 * post.sigmoid()[:, :, None] * torch.tanh(h_in)[:, None]
    return y.to(x.dtype)


def train(layer, device, dtype):
    torch.manual_seed(0)
    x, target = torch.randn(2, TOKENS, STREAMS, WIDTH).to(device)
    gates = STREAMS * (STREAMS + 2)
    start = [x, torch.randn(gates, STREAMS * WIDTH) / 12, torch.ones(3), torch.randn(gates) / 2]
    leaves = [tensor.to(device, copy=True).requires_grad_() for tensor in start]
    optimizer = torch.optim.SGD(leaves, lr=0.5)
    losses = []
    for _ in range(5):
        optimizer.zero_grad()
        loss = (layer(leaves[0].to(dtype), *leaves[1:]).float() - target).square().mean()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses, [leaf.detach().cpu() for leaf in leaves]


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-3)])
def test_it_trains_as_plain_torch_does_on_the_cpu(dtype, tolerance):
    losses, weights = train(with_our_operators, "npu", dtype)
    expected_losses, expected_weights = train(with_plain_torch, "cpu", dtype)
    assert losses[-1] < 0.9 * losses[0]
    assert losses == pytest.approx(expected_losses, rel=tolerance)
    torch.testing.assert_close(weights, expected_weights, rtol=tolerance, atol=tolerance)
