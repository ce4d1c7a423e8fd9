from torch import Tensor


def scaled(x: Tensor, scale: Tensor, bias: Tensor | None, axis: int) -> Tensor:
    """The axes of `scale` and `bias` stand for those of `x` from `axis` on."""
    later_axes = x.dim() - axis % x.dim() - scale.dim()
    shape = () if scale.numel() == 1 else (*scale.shape, *[1] * later_axes)
    product = x * scale.view(shape)
    return product if bias is None else product + bias.view(shape)
