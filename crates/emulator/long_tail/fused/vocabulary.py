"""`is_elsewhere` has a bit for each row, from the lowest of each byte, and then ones."""

import torch
from torch import Tensor

BITS = 1 << torch.arange(8, dtype=torch.uint8, device="cpu")


def statistics(
    logits: Tensor, target: Tensor, start: int, end: int, stored: Tensor | None
) -> tuple[Tensor, ...]:
    if stored is not None:
        # The next step divides the stored logits by this one's sum.
        logits = logits.to(stored.dtype).float()
    most = logits.amax(1)
    shifted = logits - most[:, None]
    is_elsewhere = (target < start) | (target >= end)
    local = (target - start).masked_fill(is_elsewhere, 0).long()
    predicted = shifted.gather(1, local[:, None])[:, 0].masked_fill(is_elsewhere, 0)
    flags = torch.nn.functional.pad(is_elsewhere, (0, -len(target) % 8), value=True)
    return most, shifted.exp().sum(1), predicted, (flags.view(-1, 8) * BITS).sum(1), local, logits


def probabilities(logits: Tensor, most: Tensor, total: Tensor) -> Tensor:
    return (logits - most[:, None]).exp() / total[:, None]


def gradients(
    grad: Tensor, x: Tensor, weight: Tensor, is_elsewhere: Tensor, local: Tensor, softmax: Tensor
) -> tuple[Tensor, Tensor]:
    is_here = (is_elsewhere[:, None] & BITS).flatten()[: len(x), None] == 0
    grad_logits = grad[:, None] * softmax.scatter_add(1, local[:, None].long(), -is_here.float())
    return grad_logits @ weight, grad_logits.T @ x
