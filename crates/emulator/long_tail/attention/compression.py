from itertools import pairwise

import torch
from torch import Tensor


def compress(x: Tensor, weight: Tensor, ends: list[int], stride: int) -> Tensor:
    size = len(weight)
    starts = [
        at for start, end in pairwise([0, *ends]) for at in range(start, end - size + 1, stride)
    ]
    windows = x[torch.tensor(starts, dtype=torch.int64)[:, None] + torch.arange(size)]
    return (windows * weight[:, :, None]).sum(1)
