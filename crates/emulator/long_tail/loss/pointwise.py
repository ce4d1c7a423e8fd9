"""CANN broadcasts the operands of most losses, where PyTorch's kernels want one shape."""

import torch
from torch import Tensor

MEAN, SUM, BATCH_MEAN = 1, 2, 3


def reduced(losses: Tensor, reduction: int, out: Tensor | None = None) -> Tensor:
    """With `out`, a single result takes that tensor's rank."""
    if not reduction:
        return losses
    total = losses.mean() if reduction == MEAN else losses.sum()
    return total.view(out.shape) if out is not None and out.numel() == 1 else total


def spread(gradients: Tensor, reduction: int) -> Tensor:
    return gradients / gradients.numel() if reduction == MEAN else gradients


def weighted(values: Tensor, weight: Tensor | None) -> Tensor:
    return values if weight is None else values * weight


def binary_cross_entropy(self: Tensor, target: Tensor) -> Tensor:
    """PyTorch's kernel would raise for a value outside 0 to 1, which an NPU cannot do."""
    return (target - 1) * (-self).log1p().clamp(min=-100) - target * self.log().clamp(min=-100)


def per_batch(values: Tensor, reduction: int) -> Tensor:
    return values / len(values) if reduction == BATCH_MEAN and values.dim() else values


def kl_div(self: Tensor, target: Tensor, reduction: int, log_target: bool, out: Tensor) -> Tensor:
    losses = torch.kl_div(self, target, 0, log_target=log_target)
    return reduced(per_batch(losses, reduction), reduction, out)


def kl_div_gradient(
    grad: Tensor, self: Tensor, target: Tensor, reduction: int, log_target: bool
) -> Tensor:
    slope = -(target.exp() if log_target else target)
    gradients, _ = torch.broadcast_tensors(grad * slope, self)
    return per_batch(spread(gradients, reduction), reduction).sum_to_size(self.shape)


def kl_div_target_gradient(
    grad: Tensor, self: Tensor, target: Tensor, reduction: int, log_target: bool
) -> Tensor:
    if log_target:
        slope = target.exp() * (target + 1 - self)
    else:
        slope = torch.where(target == 0, torch.nan, target.log() + 1 - self)
    return per_batch(spread(grad * slope, reduction), reduction).sum_to_size(target.shape)
