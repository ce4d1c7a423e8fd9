import torch
from torch import Tensor


def sums_of_runs(x: Tensor, lengths: Tensor, axis: int) -> Tensor:
    """One length serves for every run."""
    x = torch.atleast_1d(x).movedim(axis, 0)
    if len(lengths) == 1:
        lengths = lengths.expand(len(x) // int(lengths))
    sums = x.new_zeros(len(lengths), *x.shape[1:])
    return sums.index_add(0, torch.repeat_interleave(lengths), x).movedim(0, axis)
