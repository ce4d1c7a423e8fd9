from torch import Tensor


def running_sum(x: Tensor, dim: int, exclusive: bool, reverse: bool) -> Tensor:
    if reverse:
        return running_sum(x.flip(dim), dim, exclusive, False).flip(dim)
    sums = x.cumsum(dim)
    if not exclusive or not x.numel():
        return sums
    if not x.dim():
        return x.new_zeros(())
    sums = sums.roll(1, dim)
    sums.select(dim, 0).zero_()
    return sums
