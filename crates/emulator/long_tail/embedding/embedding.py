import torch
from torch import Tensor

MAX = 2


def embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    mode: int,
    sample_weights: Tensor | None,
    has_last_offset: bool,
    padding_idx: int,
    bag_of_index: Tensor,
    bag_sizes: Tensor,
) -> tuple[Tensor | None, ...]:
    """PyTorch's kernel leaves out the bags and their sizes where its own backward needs none."""
    mode = mode if mode in (0, 1) else MAX
    factors = None if sample_weights is None else sample_weights.flatten()
    out, _, _, max_indices = torch.ops.aten._embedding_bag(
        weight, indices, offsets, False, mode, False, factors, has_last_offset, padding_idx
    )
    bags = torch.searchsorted(offsets[: len(out)], torch.arange(len(indices)), right=True) - 1
    sizes = torch.bincount(bags[indices != padding_idx], minlength=len(bag_sizes))
    return out, bags if bag_of_index.numel() else None, sizes, max_indices if mode == MAX else None
