from itertools import pairwise

import torch
from torch import Tensor


def merge(
    outs: list[Tensor],
    mosts: list[Tensor],
    totals: list[Tensor],
    bounds: Tensor,
    layout: str,
    statistics_layout: str,
) -> tuple[Tensor, Tensor, Tensor]:
    def by_token(values: Tensor) -> Tensor:
        if layout == "SBH":
            return values.permute(2, 0, 1)
        if statistics_layout == "TND":
            return values
        # Within a sequence the statistics lie head by head, whatever their shape says.
        ordered = torch.zeros_like(values)
        for start, end in pairwise([0, *bounds.tolist()]):
            ordered[start:end] = values[start:end].reshape(values.shape[1], end - start).T
        return ordered

    most = torch.maximum(*mosts)
    shares = [total * (own - most).exp() for own, total in zip(mosts, totals, strict=True)]
    total = shares[0] + shares[1]
    weights = [by_token((share / total)[..., 0]).unsqueeze(-1) for share in shares]
    first, second = (
        out.view(*weight.shape[:-1], -1) * weight for out, weight in zip(outs, weights, strict=True)
    )
    return (first + second).reshape(outs[0].shape), most, total
