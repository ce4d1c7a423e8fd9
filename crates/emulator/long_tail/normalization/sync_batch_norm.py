"""PyTorch has these steps on GPUs alone. With the channels last, a statistic broadcasts."""

import torch
from torch import Tensor


def rows(tensor: Tensor) -> Tensor:
    return tensor.movedim(1, -1).flatten(0, -2)


def of_nothing(channels: int) -> tuple[Tensor, Tensor]:
    return torch.zeros(channels), torch.full([channels], torch.nan)


def statistics(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    if not input.numel():
        return of_nothing(input.shape[1])
    variance, mean = torch.var_mean(rows(input), 0, correction=0)
    return mean, (variance + eps).rsqrt()


def update(running: Tensor | None, new: Tensor, momentum: float) -> None:
    if running is not None:
        running.lerp_(new.to(running.dtype), momentum)


def gather_moments(
    means: Tensor,
    invstds: Tensor,
    counts: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Tensor]:
    if not means.numel():
        return of_nothing(means.shape[1])
    total = counts.sum()
    shares = counts / total
    mean = shares @ means
    variance = shares @ (invstds**-2 - eps + (means - mean) ** 2)
    update(running_mean, mean, momentum)
    update(running_var, variance * total / (total - 1), momentum)
    return mean, (variance + eps).rsqrt()


def gather_sums(
    sums: Tensor,
    squares: Tensor,
    counts: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Tensor]:
    total = counts.sum()
    mean = sums.sum(0) / total
    variance = squares.sum(0) / total - mean**2
    update(running_mean, mean, momentum)
    update(running_var, variance * total / (total - 1), momentum)
    return mean, (variance + eps).rsqrt()


def normalise(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, mean: Tensor, invstd: Tensor
) -> Tensor:
    out = (input.movedim(1, -1) - mean) * (invstd if weight is None else invstd * weight)
    return (out if bias is None else out + bias).movedim(-1, 1)


def gradient_sums(grad: Tensor, input: Tensor, mean: Tensor, invstd: Tensor) -> tuple[Tensor, ...]:
    if not input.numel():
        return (torch.zeros(input.shape[1]),) * 4
    plain = rows(grad).sum(0)
    centred = (rows(grad) * (rows(input) - mean.flatten())).sum(0)
    return plain, centred, centred * invstd.flatten(), plain


def input_gradient(
    grad: Tensor,
    input: Tensor,
    mean: Tensor,
    invstd: Tensor,
    weight: Tensor | None,
    mean_dy: Tensor,
    mean_dy_xmu: Tensor,
) -> Tensor:
    along_input = (input.movedim(1, -1) - mean) * invstd**2 * mean_dy_xmu
    gain = invstd if weight is None else invstd * weight
    return ((grad.movedim(1, -1) - mean_dy - along_input) * gain).movedim(-1, 1)
