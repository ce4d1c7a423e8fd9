from torch import Tensor

REDUCTIONS = {1: "sum", 2: "prod", 3: "amax", 4: "amin", 5: "mean"}


def reduced(
    x: Tensor, dim: int, index: Tensor, source: Tensor, reduction: int, include_self: bool
) -> Tensor:
    if reduction == 0:
        return x.scatter(dim, index, source)
    return x.scatter_reduce(dim, index, source, REDUCTIONS[reduction], include_self=include_self)
