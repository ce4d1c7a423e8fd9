"""The backward computes the forward again, since 16 bits are too few for `log_alpha`."""

import torch
from torch import Tensor

aten = torch.ops.aten


def labels(targets: Tensor, lengths: list[int], classes: int) -> Tensor:
    """End to end. PyTorch's kernel would read wherever one points."""
    if targets.dim() == 2:
        targets = targets[torch.arange(targets.shape[1]) < torch.tensor(lengths)[:, None]]
    if ((targets < 0) | (targets >= classes)).any():
        raise ValueError(f"each target must be one of the {classes} classes")
    return targets.long()


def forward(
    log_probs: Tensor, targets: Tensor, steps: list[int], lengths: list[int], blank: int, width: int
) -> tuple[Tensor, Tensor]:
    targets = labels(targets, lengths, log_probs.shape[-1])
    batch = log_probs if log_probs.dim() == 3 else log_probs.unsqueeze(1)
    loss, log_alpha = aten._ctc_loss(batch, targets, steps, lengths, blank)
    # PyTorch leaves the rest unwritten.
    padded = log_alpha.new_full([*log_alpha.shape[:2], width], -torch.inf)
    for index, (used, length) in enumerate(zip(steps, lengths, strict=True)):
        padded[index, :used, : 2 * length + 1] = log_alpha[index, :used, : 2 * length + 1]
    return loss.view(log_probs.shape[1:-1]), padded


def backward(
    grad: Tensor,
    log_probs: Tensor,
    targets: Tensor,
    steps: list[int],
    lengths: list[int],
    blank: int,
    zero_infinity: bool,
) -> Tensor:
    call = log_probs, labels(targets, lengths, log_probs.shape[-1]), steps, lengths
    saved = aten._ctc_loss(*call, blank)
    gradient: Tensor = aten._ctc_loss_backward(grad, *call, *saved, blank, zero_infinity)
    return gradient
