"""PyTorch's own backward would write wherever an index points."""

from typing import Any

import torch
from torch import Tensor


def gradient(grad: Tensor, self: Tensor, indices: Tensor, *window: Any) -> Tensor:
    pooled = torch.ops.aten.max_pool3d_with_indices(self.to("meta"), *window)[0]
    if not grad.shape == indices.shape == pooled.shape:
        raise ValueError(f"`grad` and `indices` must have shape {list(pooled.shape)}")
    volumes = torch.zeros_like(self).flatten(-3)
    return volumes.scatter_add_(-1, indices.flatten(-3).long(), grad.flatten(-3)).view_as(self)
