"""CANN takes any statistic as absent, and an empty input."""

import torch

aten = torch.ops.aten


def per_channel(input, *given):
    """Each tensor, or one of its default. PyTorch's kernels trust these sizes."""
    for tensor, default in given:
        if tensor is not None and tensor.shape != (input.shape[1],):
            raise ValueError(
                f"a tensor of shape {list(tensor.shape)} has no value for each channel"
            )
        yield input.new_full([input.shape[1]], default) if tensor is None else tensor


def forward(input, weight, bias, mean, variance, training, momentum, eps):
    if not input.numel():
        return input, *per_channel(input, (None, 0), (None, torch.nan))
    given = per_channel(input, (weight, 1), (bias, 0), (mean, 0), (variance, 1))
    out, *saved = aten.native_batch_norm(input, *given, training, momentum, eps)
    return (out, *saved) if training else (out, None, None)


def backward(grad, input, weight, mean, variance, save_mean, save_invstd, training, eps, mask):
    if not training:
        save_mean = save_invstd = None
    statistics = [(mean, 0), (variance, 1), (save_mean, 0), (save_invstd, 1)]
    given = per_channel(input, (weight, 1), *statistics)
    return aten.native_batch_norm_backward(grad, input, *given, training, eps, mask)
