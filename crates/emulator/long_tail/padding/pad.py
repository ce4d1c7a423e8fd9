"""PyTorch pads the positions along each axis, since it does not pad values of every dtype."""

import torch
from torch import Tensor


def sources(size: int, sides: list[int], mode: str) -> Tensor:
    return torch.nn.functional.pad(torch.arange(size).view(1, 1, -1), sides, mode).flatten()


def pad(self: Tensor, padding: list[int], mode: str) -> Tensor:
    for pair in range(len(padding) // 2):
        axis, sides = -1 - pair, padding[2 * pair : 2 * pair + 2]
        self = self.index_select(axis, sources(self.shape[axis], sides, mode))
    return self


def gradient(grad: Tensor, self: Tensor, padding: list[int], mode: str) -> Tensor:
    for pair in range(len(padding) // 2):
        axis, sides = -1 - pair, padding[2 * pair : 2 * pair + 2]
        shape = list(grad.shape)
        shape[axis] = self.shape[axis]
        grad = grad.new_zeros(shape).index_add_(axis, sources(shape[axis], sides, mode), grad)
    return grad
