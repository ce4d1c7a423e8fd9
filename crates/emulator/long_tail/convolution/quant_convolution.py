import torch
from torch import Tensor


def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    scale: Tensor,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    groups: int,
) -> Tensor:
    if not scale.is_floating_point():
        # The low half of each integer has the bits of an f32.
        scale = scale.view(torch.float32)[::2]
    convolve = torch.conv2d if input.dim() == 4 else torch.conv3d
    # In f64 the sums are exact.
    sums = convolve(input.double(), weight.double(), None, stride, padding, dilation, groups)
    scaled = sums.movedim(1, -1) * scale
    return (scaled if bias is None else scaled + bias).movedim(-1, 1)
