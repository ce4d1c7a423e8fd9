"""An output with shorter rows than its values holds them in 4 bits each, from the lowest up."""

import torch
from torch import Tensor
from torch.nn.functional import pad, silu


def largest(values: Tensor, out: Tensor) -> int:
    return 7 if out.dtype == torch.int32 or out.shape[-1] != values.shape[-1] else 127


def rounded(values: Tensor, most: int) -> Tensor:
    return values.nan_to_num(0).round().clamp(-most - 1, most).to(torch.int8)


def stored(values: Tensor, out: Tensor) -> Tensor:
    most = largest(values, out)
    steps = rounded(values, most).contiguous()
    if most == 127:
        return steps
    low, high = steps.unflatten(-1, (-1, 2)).unbind(-1)
    pairs: Tensor = low & 15 | high << 4
    return pairs.view(out.dtype)


def affine(x: Tensor, scale: Tensor | int, offset: Tensor | None) -> Tensor:
    return x * scale if offset is None else x * scale + offset.flatten()


def antiquantize(x: Tensor, scale: Tensor, offset: Tensor | None) -> Tensor:
    if x.dtype == torch.int32:
        pairs = torch.atleast_1d(x).view(torch.int8)
        x = torch.stack([pairs << 4 >> 4, pairs >> 4], -1).flatten(-2)
    return ((x if offset is None else x + offset) * scale).view(x.shape)


def dequantize(x: Tensor, scale: Tensor, bias: Tensor | None) -> Tensor:
    if bias is not None and not bias.is_floating_point():
        return (x + bias) * scale
    return affine(x, scale, bias)


def by_row(table: Tensor, ends: Tensor | None, x: Tensor) -> Tensor:
    """For each row of `x`, its group's row of `table`. The last group takes any that remain."""
    if ends is None:
        return table[0] if table.dim() == 2 else table
    rows = torch.arange(x.shape[:-1].numel()).view(x.shape[:-1])
    return table.view(len(ends), -1)[torch.bucketize(rows, ends[:-1].long(), right=True)]


def smoothed(x: Tensor, smooth: Tensor | None, ends: Tensor | None = None) -> Tensor:
    return x if smooth is None else x * by_row(smooth, ends, x)


def scatter(self: Tensor, indices: Tensor, values: Tensor, axis: int) -> None:
    targets = self[: len(values)].movedim(axis, 1)
    updates = rounded(values, 127).movedim(axis, 1)
    for target, start, update in zip(targets, indices.tolist(), updates, strict=True):
        if not 0 <= start <= len(target) - len(update):
            raise IndexError(f"{len(update)} updates from {start} do not fit in {len(target)}")
        target[start : start + len(update)] = update


def dynamic(
    x: Tensor, axes: list[int], out: Tensor, scales: Tensor, symmetric: bool = True, clip: float = 1
) -> tuple[Tensor, Tensor, Tensor | None]:
    """The values, scales and offsets. Where there is nothing to tell apart, the scale is 1."""
    most = largest(x, out)
    if symmetric:
        scale = x.abs().amax(axes, keepdim=True) * clip / most
    else:
        scale = (x.amax(axes, keepdim=True) - x.amin(axes, keepdim=True)) / (2 * most + 1)
    scale = scale.masked_fill(scale == 0, 1)
    if symmetric:
        return stored(x / scale, out), scale.view(scales.shape), None
    offset = most - x.amax(axes, keepdim=True) / scale
    return stored(x / scale + offset, out), scale.view(scales.shape), offset.view(scales.shape)


def dynamic_by_mode(
    x: Tensor,
    smooth: Tensor | None,
    ends: Tensor | None,
    mode: str,
    out: Tensor,
    scales: Tensor,
    symmetric: bool,
) -> tuple[Tensor, Tensor, Tensor | None]:
    if mode == "perchannel":
        return dynamic(x if smooth is None else x * smooth[:, None], [-2], out, scales, symmetric)
    axes = [-1] if mode == "pertoken" else list(range(x.dim()))
    return dynamic(smoothed(x, smooth, ends), axes, out, scales, symmetric)


def by_blocks(
    x: Tensor, height: int, width: int, min_scale: float, out: Tensor
) -> tuple[Tensor, Tensor]:
    """`min_scale` bounds the reciprocal of the scale."""
    rows, columns = x.shape[-2:]
    blocks = pad(x, (0, -columns % width, 0, -rows % height))
    blocks = blocks.unflatten(-1, (-1, width)).unflatten(-3, (-1, height))
    scale = blocks.abs().amax((-3, -1), keepdim=True) / 127
    scale = scale.clamp(max=1 / min_scale if min_scale else torch.inf)
    values = (blocks / scale).flatten(-2).flatten(-3, -2)[..., :rows, :columns]
    return stored(values, out), scale.squeeze((-3, -1))


def swiglu(
    x: Tensor,
    smooth: Tensor | None,
    offsets: Tensor | None,
    ends: Tensor | None,
    activate_left: bool,
    mode: str,
    out: Tensor,
) -> tuple[Tensor, Tensor | None]:
    """Unlike the others, it gives the factor that it multiplied by."""
    left, right = x.tensor_split(2, -1)
    values = smoothed(silu(left) * right if activate_left else left * silu(right), smooth, ends)
    if mode == "static":
        return stored(values if offsets is None else values + by_row(offsets, ends, x), out), None
    factor = largest(values, out) / values.abs().amax(-1)
    return stored(values * factor[..., None], out), factor
