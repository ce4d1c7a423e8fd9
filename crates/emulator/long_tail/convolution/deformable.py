"""The channels of `offset` are all moves to the right, then all moves down, then all weights."""

import torch
from torch import Tensor


def sample(
    x: Tensor,
    offset: Tensor,
    kernel: list[int],
    stride: list[int],
    padding: list[int],
    dilation: list[int],
) -> Tensor:
    """The value under each tap, with the windows side by side."""
    batch, channels, height, width = x.shape
    rows, columns = offset.shape[2:]
    # Each is [batch, group, row, row of the kernel, column, column of the kernel].
    moves = offset.view(batch, 3, -1, *kernel, rows, columns).permute(1, 0, 2, 5, 3, 6, 4)
    right, down, gain = moves

    def undeformed(count: int, axis: int) -> Tensor:
        starts = torch.arange(count)[:, None] * stride[2 + axis] - padding[2 * axis]
        return starts.add(torch.arange(kernel[axis]), alpha=dilation[2 + axis])

    vertical = (down + undeformed(rows, 0)[..., None, None]).flatten(2)[:, :, None]
    horizontal = (right + undeformed(columns, 1)).flatten(2)[:, :, None]
    planes = x.view(batch, gain.shape[1], -1, height * width)
    total = torch.zeros(())
    for row, row_share in neighbours(vertical, height):
        for column, column_share in neighbours(horizontal, width):
            values = planes.take_along_dim(row * width + column, -1)
            total = total + values * (row_share * column_share)
    total = total.mul(gain.flatten(2)[:, :, None])
    return total.view(batch, channels, rows * kernel[0], columns * kernel[1])


def neighbours(position: Tensor, size: int) -> list[tuple[Tensor, Tensor]]:
    """The index on each side and its share, which is 0 outside the image."""
    below = position.detach().floor()
    sides = [(below, 1 - (position - below)), (below + 1, position - below)]
    return [(at.long().clamp(0, size - 1), share * (at >= 0) * (at < size)) for at, share in sides]
