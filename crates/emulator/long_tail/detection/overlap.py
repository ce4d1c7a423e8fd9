"""A box is a last axis: the x and y of its least corner, then those of its greatest."""

import torch
from torch import Tensor

# Keeps a box of no size from dividing by zero.
TINY = 1e-9


def sides(boxes: Tensor) -> Tensor:
    return boxes[..., 2:] - boxes[..., :2]


def shared_area(boxes: Tensor, truths: Tensor, eps: float) -> Tensor:
    common = boxes.minimum(truths)[..., 2:] - boxes.maximum(truths)[..., :2]
    return (common + eps).relu().prod(-1)


def overlap(boxes: Tensor, truths: Tensor, eps: float, mode: str) -> Tensor:
    """`eps` lengthens every side."""
    shared = shared_area(boxes, truths, eps)
    area, true_area = (sides(boxes) + eps).prod(-1), (sides(truths) + eps).prod(-1)
    return shared / (true_area if mode == "iof" else area + true_area - shared)


def corners(centred: Tensor) -> Tensor:
    centre, size = centred.chunk(2, -1)
    return torch.cat([centre - size / 2, centre + size / 2], -1)


def slant(boxes: Tensor) -> Tensor:
    width, height = sides(boxes).unbind(-1)
    return torch.atan(width / (height + TINY))


def complete_overlap(boxes: Tensor, truths: Tensor, centred: bool) -> tuple[Tensor, Tensor]:
    if centred:
        boxes, truths = corners(boxes), corners(truths)
    shared = shared_area(boxes, truths, 0)
    iou = shared / (sides(boxes).prod(-1) + sides(truths).prod(-1) - shared + TINY)
    hull = boxes.maximum(truths)[..., 2:] - boxes.minimum(truths)[..., :2]
    apart = ((boxes - truths)[..., :2] + (boxes - truths)[..., 2:]) / 2
    distance = apart.square().sum(-1) / (hull.square().sum(-1) + TINY)
    angles = slant(truths) - slant(boxes)
    aspect = (2 / torch.pi * angles).square()
    return iou - distance - aspect.square() / (1 - iou + aspect + TINY), angles
