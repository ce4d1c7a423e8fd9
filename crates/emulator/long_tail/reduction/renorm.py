import torch
from torch import Tensor


def limited(x: Tensor, p: float, dim: int, limit: float) -> Tensor:
    """As `torch.renorm`, which refuses a `p` of 0."""
    slices = x.movedim(dim, 0)
    if not x.numel():
        return x
    norms = torch.linalg.vector_norm(slices, p, list(range(1, x.dim())), keepdim=True)
    return torch.where(norms > limit, slices * (limit / (norms + 1e-7)), slices).movedim(0, dim)
