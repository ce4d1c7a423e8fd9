import torch
from torch import Tensor


def normalised_axes(x: Tensor, gamma: Tensor) -> list[int]:
    if not gamma.dim() or x.shape[-gamma.dim() :] != gamma.shape:
        raise ValueError(f"`gamma` must have the last sizes of {list(x.shape)}")
    return list(range(-gamma.dim(), 0))


def rms_norm(x: Tensor, gamma: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    rstd = (x.square().mean(normalised_axes(x, gamma), keepdim=True) + eps).rsqrt()
    return x * rstd * gamma, rstd


def add_layer_norm(
    x: Tensor, gamma: Tensor, beta: Tensor, eps: float, with_sum: bool, statistics: torch.Size
) -> tuple[Tensor | None, ...]:
    """torch_npu gives the statistics one last axis, however many `gamma` has."""
    y, mean, rstd = torch.native_layer_norm(x, gamma.shape, gamma, beta, eps)
    return y, mean.view(statistics), rstd.view(statistics), x if with_sum else None


def layer_norm_gradients(
    dy: Tensor, x: Tensor, gamma: Tensor, mean: Tensor, rstd: Tensor, dsum: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Those of `x`, `gamma` and `beta`."""
    axes = normalised_axes(x, gamma)
    rows = [*x.shape[: axes[0]], *[1] * len(axes)]
    # PyTorch's kernel trusts the sizes of the statistics, which `view` checks.
    dx, dgamma, dbeta = torch.ops.aten.native_layer_norm_backward(
        dy, x, gamma.shape, mean.view(rows), rstd.view(rows), gamma, gamma, [True] * 3
    )
    return dx if dsum is None else dx + dsum, dgamma, dbeta
