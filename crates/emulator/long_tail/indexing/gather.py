from torch import Tensor


def gathered(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """The axes of `index` take the place of `dim`."""
    slices = x.index_select(dim, index.flatten())
    if not x.dim():
        return slices
    dim %= x.dim()
    return slices.view((*x.shape[:dim], *index.shape, *x.shape[dim + 1 :]))
