"""Bilinear sampling is separable, so a box is a matrix on either side of its image."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

# The modes other than 0: the end is inclusive; pixels are centred; both centred and never tiny.
INCLUSIVE, CENTRED, CENTRED_WITH_FLOOR = 1, 2, 3


def shares(start: Tensor, length: Tensor, bins: int, samples: int, size: int) -> Tensor:
    """What each of `size` pixels gives to each bin."""
    count = samples if samples > 0 else max(math.ceil(length / bins), 0)
    points = start + (torch.arange(bins * count)[:, None] + 0.5) * length / (bins * count)
    tents = (1 - (points.clamp(0, size - 1) - torch.arange(size)).abs()).relu()
    tents *= (points >= -1) & (points <= size)
    return tents.view(bins, count, size).sum(1) / max(count, 1)


def matrices(
    boxes: Tensor, shape: Sequence[int], bins: Sequence[int], scale: float, samples: int, mode: int
) -> Iterator[tuple[int, Tensor, Tensor]]:
    """For each box: its image, the shares of the rows, and those of the columns."""
    starts = boxes[:, 1:3] * scale - (0.5 if mode in (CENTRED, CENTRED_WITH_FLOOR) else 0)
    lengths = (boxes[:, 3:] - boxes[:, 1:3] + (mode == INCLUSIVE)) * scale
    lengths = lengths if mode == CENTRED else lengths.clamp(min=1)
    for image, (left, top), (width, height) in zip(boxes[:, 0], starts, lengths, strict=True):
        if not 0 <= image < shape[0]:
            raise IndexError(f"a box names image {image:g}, but there are {shape[0]}")
        down = shares(top, height, bins[0], samples, shape[2])
        yield int(image), down, shares(left, width, bins[1], samples, shape[3])


def pool(
    self: Tensor, boxes: Tensor, rows: int, columns: int, scale: float, samples: int, mode: int
) -> Tensor:
    out = torch.empty(len(boxes), self.shape[1], rows, columns)
    found = matrices(boxes, self.shape, [rows, columns], scale, samples, mode)
    for at, (image, down, across) in enumerate(found):
        out[at] = down @ self[image] @ across.T
    return out


def gradient(
    grad: Tensor, boxes: Tensor, shape: list[int], scale: float, samples: int, mode: int
) -> Tensor:
    out = torch.zeros(shape)
    found = matrices(boxes, shape, grad.shape[2:], scale, samples, mode)
    for bins, (image, down, across) in zip(grad, found, strict=True):
        out[image] += down.T @ bins @ across
    return out
