"""A mask keeps an element if its bit is 1, counting from the lowest bit of each byte.

Fused attention reads masks in the same order.
"""

import torch
from torch import Tensor

BITS = 1 << torch.arange(8, dtype=torch.uint8, device="cpu")


def drawn(mask: Tensor, prob: float, generator: torch.Generator) -> Tensor:
    """As `aclnnBernoulli` draws, so that dropout in place keeps the same elements."""
    kept = torch.rand(*mask.shape, 8, generator=generator) < 1 - prob
    return (kept * BITS).sum(-1, dtype=torch.uint8)


def scaled(self: Tensor, mask: Tensor, scale: float) -> Tensor:
    kept = (mask.view(-1, 1) & BITS).bool().flatten()[: self.numel()]
    return torch.where(kept.view_as(self), self * scale, 0)


def dropped(self: Tensor, mask: Tensor, prob: float) -> Tensor:
    if prob in (0, 1):
        return torch.zeros_like(self) if prob else self
    return scaled(self, mask, 1 / (1 - prob))


def dropout(
    self: Tensor, mask: Tensor, prob: float, generator: torch.Generator
) -> tuple[Tensor, Tensor]:
    mask = drawn(mask, prob, generator)
    return dropped(self, mask, prob), mask
