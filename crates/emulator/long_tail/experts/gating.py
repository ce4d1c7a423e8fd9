import torch
from torch import Tensor


def softmax_gating(
    x: Tensor, finished: Tensor | None, k: int, renorm: int, with_softmax: bool
) -> tuple[Tensor, Tensor, Tensor | None]:
    """A finished row gets the expert after the last."""
    scores = x if renorm else x.softmax(-1)
    weights, experts = (each[..., :k] for each in scores.sort(descending=True, stable=True))
    if finished is not None:
        experts = experts.masked_fill(finished[..., None], x.shape[-1])
    if renorm:
        return weights.softmax(-1), experts, None
    return weights, experts, scores if with_softmax else None


def hashed_gating(
    x: Tensor,
    experts: Tensor,
    norm_type: int,
    renorm: int,
    with_scores: bool,
    factor: float,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor | None]:
    if norm_type == 2:
        scores = torch.nn.functional.softplus(x).sqrt()
    else:
        scores = x.sigmoid() if norm_type else x.softmax(-1)
    weights = scores.gather(1, experts)
    if norm_type or renorm:
        weights = weights / (weights.sum(1, keepdim=True) + eps)
    return factor * weights, experts, scores if with_scores else None
