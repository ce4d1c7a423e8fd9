import torch
from torch import Tensor

aten = torch.ops.aten


def im2col(self: Tensor, *window: list[int]) -> Tensor:
    if self.is_floating_point():
        columns: Tensor = aten.im2col(self, *window)
        return columns
    # PyTorch's takes no integers, so it moves their positions. 0 is that of the padding.
    positions = torch.arange(1, self.numel() + 1, dtype=torch.float64).view(self.shape)
    return torch.cat([self.new_zeros(1), self.flatten()])[aten.im2col(positions, *window).long()]
