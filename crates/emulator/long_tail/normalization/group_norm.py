"""CANN takes an empty input, and tensors of any shape in the backward."""

import math

import torch
from torch import Tensor

aten = torch.ops.aten


def forward(
    self: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    groups: int,
    eps: float,
    swish_scale: float | None = None,
) -> tuple[Tensor, ...]:
    batch, channels, *rest = self.shape
    if not self.numel():
        return self, torch.zeros(batch, groups), torch.full([batch, groups], torch.nan)
    sizes = batch, channels, math.prod(rest)
    out, mean, rstd = aten.native_group_norm(self, weight, bias, *sizes, groups, eps)
    if swish_scale is not None:
        out = out * torch.sigmoid(swish_scale * out)
    return out, mean, rstd


def backward(
    grad: Tensor,
    self: Tensor,
    mean: Tensor,
    rstd: Tensor,
    weight: Tensor | None,
    sizes: list[int],
    groups: int,
) -> tuple[Tensor, ...]:
    weight = torch.ones(sizes[1]) if weight is None else weight
    if not self.numel():
        return self, torch.zeros_like(weight), torch.zeros_like(weight)
    saved = mean.view(-1, groups), rstd.view(-1, groups), weight.flatten()
    found = aten.native_group_norm_backward(
        grad.view(sizes), self.view(sizes), *saved, *sizes, groups, [True] * 3
    )
    return found[0].view_as(self), found[1].view_as(weight), found[2].view_as(weight)


def swish_backward(
    grad: Tensor,
    self: Tensor,
    mean: Tensor,
    rstd: Tensor,
    weight: Tensor,
    bias: Tensor,
    groups: int,
    scale: float,
) -> tuple[Tensor, ...]:
    sizes = [*self.shape[:2], math.prod(self.shape[2:])]
    normal = (self.view(mean.numel(), -1) - mean.view(-1, 1)) * rstd.view(-1, 1)
    before_swish = normal.view(sizes) * weight[:, None] + bias[:, None]
    grad = aten.silu_backward(grad.view(sizes), scale * before_swish)
    return backward(grad, self, mean, rstd, weight, sizes, groups)
