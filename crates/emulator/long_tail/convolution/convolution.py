"""CANN's convolutions also take a padding for each side of each axis."""

import torch
from torch.nn.functional import pad

aten = torch.ops.aten


def sides(padding, sign=1):
    """As `pad` wants them, the last axis first."""
    pairs = zip(padding[-2::-2], padding[::-2], strict=True)
    return [sign * side for pair in pairs for side in pair]


def convolution(input, weight, bias, stride, padding, dilation, transposed, extra, groups):
    axes = len(stride)
    none = [0] * axes
    rest = (dilation, transposed, extra[:axes] if transposed else none, groups)
    if len(padding) == axes:
        return aten.convolution(input, weight, bias, stride, padding, *rest)
    if transposed:
        return pad(aten.convolution(input, weight, bias, stride, none, *rest), sides(padding, -1))
    return aten.convolution(pad(input, sides(padding)), weight, bias, stride, none, *rest)


def gradients(grad, input, weight, stride, padding, dilation, transposed, extra, groups, mask):
    axes = len(stride)
    if input.is_meta:
        # On meta tensors, the backward checks nothing.
        out = convolution(input, weight, None, stride, padding, dilation, transposed, extra, groups)
        if out.shape != grad.shape:
            raise ValueError(f"`grad` must have shape {list(out.shape)}")
    is_uneven = len(padding) != axes
    if is_uneven and transposed:
        grad = pad(grad, sides(padding))
    elif is_uneven:
        input = pad(input, sides(padding))
    even = [0] * axes if is_uneven else padding
    rest = (dilation, transposed, extra[:axes], groups, mask)
    found = aten.convolution_backward(grad, input, weight, [grad.shape[1]], stride, even, *rest)
    if mask[0] and is_uneven and not transposed:
        return pad(found[0], sides(padding, -1)), *found[1:]
    return found
