import torch
from torch import Tensor


def state(seed: Tensor, base: Tensor, offset: int) -> tuple[int, int]:
    """The seed and the offset. On a 950, `base` may start with a 0."""
    return int(seed.item()), sum(base.flatten().tolist(), offset)


def rrelu(
    self: Tensor, noise: Tensor, lower: float, upper: float, generator: torch.Generator
) -> Tensor:
    """The slopes go to the start of `noise`."""
    drawn = lower + (upper - lower) * torch.rand(self.shape, generator=generator)
    slopes = torch.where(self <= 0, drawn, 1)
    noise.view(-1)[: self.numel()] = slopes.flatten()
    return self * slopes
