import math

import torch
from long_tail.evaluation import Case

# An image and two corners. The last reaches past the right edge, by less than a pixel.
BOXES = [[1, 1.0, 2.0, 9.0, 7.0], [0, 3.0, 1.5, 3.5, 8.0], [1, 4.0, 0.0, 11.5, 5.0]]


def boxes(device):
    return torch.tensor(BOXES, device=device)


def sampled(images, shift=0.0, extra=0.0, least=1.0):
    """Bins of 2 by 3 at half scale, each the mean of 2 by 2 points."""
    results = []
    for image, *corners in BOXES:
        axes = []
        for start, end, points, size in [(*corners[::2], 6, 6), (*corners[1::2], 4, 5)]:
            length = max((end + extra - start) / 2, least)
            at = start / 2 - shift + (torch.arange(points) + 0.5) * length / points
            axes.append(2 * at / (size - 1) - 1)
        grid = torch.stack(torch.meshgrid(*axes, indexing="xy"), -1)[None]
        results.append(
            torch.nn.functional.grid_sample(images[image][None], grid, "bilinear", "border", True)
        )
    return torch.nn.functional.avg_pool2d(torch.cat(results), 2)


def two_pairs(device):
    """Squares of side 2 that share a unit square; and a 2 by 1 box in the corner of a 2 by 4 one."""
    first, second = [[0, 0, 2, 2], [0, 0, 2, 1]], [[1, 1, 3, 3], [0, 0, 2, 4]]
    return torch.tensor([first, second], dtype=torch.float32, device=device).unbind()


ANGLE = math.atan(2 / 4) - math.atan(2 / 1)
ASPECT = 4 / math.pi**2 * ANGLE**2
COMPLETE = [1 / 7 - 2 / 18, 1 / 4 - 1.5**2 / 20 - ASPECT**2 / (3 / 4 + ASPECT)]

CASES = [
    *[
        Case(
            f"torch.ops.npu.npu_roi_align(x(2, 2, 5, 6), boxes(device), 0.5, 2, 3, 2, {mode}),"
            f" torch.ops.npu.npu_roi_alignbk(x(3, 2, 2, 3), boxes(device), [2, 2, 5, 6], 3, 2, 0.5, 2, {mode})",
            expected=f"grads(lambda a: sampled(a, {options}), x(2, 2, 5, 6))",
        )
        for mode, options in enumerate(["", "extra=1", "0.5, least=0", "0.5"])
    ],
    Case(
        "aclnn('aclnnRoiAlignV2', x(2, 2, 5, 6), boxes(device), 2, 3, c_float(0.5), 2, True, x(3, 2, 2, 3))",
        expected="sampled(x(2, 2, 5, 6), 0.5, least=0)",
    ),
    Case(
        "aclnn('aclnnRoiAlignV2', x(1, 2, 4, 6), torch.tensor([[0.0, 0, 0, 6, 4]], device=device), 2, 2, c_float(1), 0, True, x(1, 2, 2, 2))",
        expected="F.avg_pool2d(x(1, 2, 4, 6), (2, 3))",
    ),
    Case(
        "aclnn('aclnnRoiAlignV2Backward', (a := x(2, 2, 5, 6), x(3, 2, 2, 3))[1], boxes(device), [2, 2, 5, 6], 2, 3, c_float(0.5), 2, False, a)",
        expected="grads(sampled, x(2, 2, 5, 6))[1]",
    ),
    Case(
        "aclnn('aclnnRoiAlignV2', x(1, 2, 5, 6), boxes(device), 2, 3, c_float(0.5), 2, True, x(3, 2, 2, 3))",
        says="a box names image 1",
    ),
    Case(
        "aclnn('aclnnIou', *two_pairs(device), 'iof', c_float(1), True, x(2, 1))",
        expected="torch.tensor([[4 / 9], [6 / 15]])",
    ),
    Case(
        "aclnn('aclnnIou', *two_pairs(device), 'iou', c_float(0), False, x(2, 2))",
        expected="torch.tensor([[1 / 7, 1 / 2], [0, 1 / 4]])",
    ),
    Case(
        "torch.ops.npu._npu_ciou(*[each.T.repeat(1, 512) for each in two_pairs(device)], False, False, 0, True)",
        expected="torch.tensor([COMPLETE * 512]), torch.tensor([[0, ANGLE] * 512])",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_ciou(*[torch.tensor(box, device=device)[:, None].repeat(1, 1024) for box in [[1.0, 0.5, 2, 1], [1.0, 2, 2, 4]]], True, False)",
        expected="torch.full([1, 1024], COMPLETE[1])",
        soc="950",
    ),
]
