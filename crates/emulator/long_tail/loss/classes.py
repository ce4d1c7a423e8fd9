from collections.abc import Sequence

import torch
from torch import Tensor


def shaped(results: Sequence[Tensor], *outputs: Tensor) -> list[Tensor]:
    """Callers differ in the rank that they give a loss."""
    return [result.reshape(out.shape) for result, out in zip(results, outputs, strict=True)]


def nll_gradient(
    grad: Tensor,
    self: Tensor,
    target: Tensor,
    weight: Tensor,
    reduction: int,
    ignore_index: int,
    total_weight: Tensor,
) -> Tensor:
    """PyTorch's own backward would write wherever a target points."""
    is_ignored = target == ignore_index
    target = target.masked_fill(is_ignored, 0)
    slopes = -grad * weight[target] / (total_weight.sum() if reduction == 1 else 1)
    slopes = slopes.masked_fill(is_ignored, 0)
    return torch.zeros_like(self).scatter_(1, target.unsqueeze(1), slopes.unsqueeze(1))


def cross_entropy(
    self: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: str,
    ignore_index: int,
    smoothing: float,
) -> Tensor:
    return torch.nn.functional.cross_entropy(
        self,
        target.long(),
        weight,
        ignore_index=ignore_index,
        reduction=reduction,
        label_smoothing=smoothing,
    )
