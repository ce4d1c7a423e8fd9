import torch
from torch import Tensor


def advance(
    sampled: Tensor, positions: Tensor, table: Tensor, drafts: Tensor, accepted: Tensor, size: int
) -> list[Tensor]:
    """The tokens, positions, lengths and slots. In `sampled`, -1 follows the last token."""
    counts = (sampled >= 0).cumprod(1).sum(1)
    last = sampled[torch.arange(len(sampled)), counts - 1]
    positions = positions.view_as(sampled) + accepted[:, None] + 1
    slots = table.gather(1, positions // size) * size + positions % size
    results = torch.column_stack([last, drafts]), positions, positions + 1, slots
    return [each.flatten() for each in results]
