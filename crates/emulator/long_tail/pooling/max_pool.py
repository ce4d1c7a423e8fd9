"""Unlike PyTorch's, this pool may pad the two sides of an axis differently."""

import torch
from torch import Tensor
from torch.nn.functional import pad


def max_pool(
    self: Tensor, kernel: list[int], strides: list[int], pads: list[int], rounds_up: bool
) -> Tensor:
    top, left, bottom, right = (pads * 4)[:4]
    lowest = -torch.inf if self.is_floating_point() else torch.iinfo(self.dtype).min
    # PyTorch has no maximum of u16.
    values = self.int() if self.dtype == torch.uint16 else self
    for window, step, before, after in [
        (kernel[0], strides[0], top, bottom),
        (kernel[-1], strides[-1], left, right),
    ]:
        if min(window, step) <= 0 or before + after > window:
            raise ValueError("windows and strides must be positive, and no pads exceed a window")
        values = values.mT
        size = values.shape[-1]
        count = (before + size + after - window + rounds_up * (step - 1)) // step + 1
        if rounds_up and (count - 1) * step >= before + size:
            count -= 1
        reach = (count - 1) * step + window
        padded = pad(values, [before, reach - before - size], value=lowest)
        values = padded.unfold(-1, window, step).amax(-1)
    return values
