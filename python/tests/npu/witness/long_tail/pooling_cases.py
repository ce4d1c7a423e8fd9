import torch
from long_tail.evaluation import Case, each


def places(pooled):
    """A pool's results, with indices of one dtype: those of a 3-d pool are i32 on an A2."""
    return pooled[0], pooled[1].cpu().long()


def spread(device, *shape):
    """Distinct indices for each channel, out of twice as many."""
    return (
        (2 * torch.arange(torch.Size(shape[1:]).numel())).view(shape[1:]).expand(shape).to(device)
    )


CASES = [
    *each(
        [
            "grads(lambda a: F.max_pool2d(a, 3, 2, 1), x(2, 3, 9, 8))",
            "grads(lambda a: F.max_pool2d(a, (1, 2), ceil_mode=True), x(3, 20, 19))",
            "grads(lambda a: F.max_pool2d(a, 1, 2), x(1, 2, 17, 18))",
        ]
    ),
    *each(["grads(lambda a: F.max_pool2d(a, 2, dilation=2), x(2, 3, 9, 8))"], soc="950"),
    Case(
        "aclnn('aclnnMaxPool2dWithIndices', Formatted(x(2, 4, 6, 3), 'NHWC'), [2], [], [0], [1], False,"
        " Formatted(x(2, 2, 3, 3), 'NHWC'), Formatted(i(2, 2, 3, 3, high=1), 'NHWC'), gives=[6, 7])",
        expected="[each.permute(0, 2, 3, 1) for each in"
        " F.max_pool2d(x(2, 4, 6, 3).permute(0, 3, 1, 2), 2, return_indices=True)]",
    ),
    Case("F.max_pool2d(x(1, 1, 8, 8), 2, dilation=2)", says="`dilation` must be 1"),
    *each(
        [
            "grads(lambda a: F.adaptive_avg_pool2d(a, (3, 2)), x(2, 3, 7, 5))",
            "grads(lambda a: F.avg_pool2d(a, 3, 2, 1, True, False), x(2, 3, 6, 5))",
        ]
    ),
    *map(
        Case,
        [
            "grads(lambda a: F.adaptive_avg_pool1d(a, 3), x(2, 3, 7))",
            "grads(lambda a: F.adaptive_avg_pool2d(a, 3), x(3, 2, 5))",
            "F.adaptive_avg_pool2d(x(0, 3, 4, 4), 2)",
            "grads(lambda a: F.adaptive_avg_pool3d(a, (2, 3, 2)), x(2, 2, 5, 4, 3))",
            "F.adaptive_max_pool2d(x(2, 3, 7, 5), (3, 2), True)",
            "grads(lambda a: F.adaptive_max_pool2d(a, (3, 2)), x(2, 3, 7, 5))",
            "places(F.adaptive_max_pool3d(x(2, 5, 4, 3), 2, True))",
            "grads(lambda a: F.adaptive_max_pool3d(a, 2), x(1, 2, 5, 4, 3))",
            "grads(lambda a: F.avg_pool1d(a, 2), x(2, 3, 7))",
            "grads(lambda a: F.avg_pool2d(a, (2, 3), divisor_override=5), x(3, 6, 7))",
            "grads(lambda a: F.avg_pool3d(a, 2, 1, 1, False, False), x(1, 2, 3, 4, 3))",
            "places(F.max_pool3d(x(2, 4, 5, 4), 2, 2, 1, return_indices=True))",
            "grads(lambda a: F.max_pool3d(a, (2, 3, 2), 1, ceil_mode=True), x(1, 2, 4, 5, 4))",
            "grads(lambda a: F.max_unpool2d(a, spread(device, 2, 2, 3), 2), x(2, 2, 3))",
            "F.max_unpool3d(x(2, 2, 1, 3), spread(device, 2, 2, 1, 3), 2)",
        ],
    ),
    Case(
        "aclnn('aclnnMaxUnpool2dBackward', x(2, 4, 3), x(2, 2, 3), spread(device, 2, 2, 3), [4, 3], x(2, 2, 3))",
        expected="x(2, 4, 3).flatten()[::2].view(2, 2, 3)",
    ),
    Case(
        "aclnn('aclnnMaxUnpool3dBackward', x(2, 2, 2, 3), x(2, 1, 2, 3), spread(device, 2, 1, 2, 3), [2, 2, 3],"
        " [1, 1, 1], [0, 0, 0], x(2, 1, 2, 3))",
        expected="x(2, 2, 2, 3).flatten()[::2].view(2, 1, 2, 3)",
    ),
    Case(
        "aclnn('aclnnMaxPool', x(1, 2, 6, 7), [3, 2], [2], 0, [1, 0], [], 1, x(1, 2, 4, 4))",
        expected="F.max_pool2d(x(1, 2, 6, 7), (3, 2), 2, (1, 0), ceil_mode=True)",
    ),
    Case(
        "aclnn('aclnnMaxPool', x(2, 4, 5), [3], [], 0, [2, 0, 0, 1], [1], 0, x(2, 4, 4))",
        expected="F.max_pool2d(F.pad(x(2, 4, 5), [0, 1, 2, 0], value=-torch.inf), 3, 1)",
    ),
    Case(
        "aclnn('aclnnGlobalAveragePool', x(2, 3, 4, 5), x(2, 3, 1, 1))",
        expected="F.avg_pool2d(x(2, 3, 4, 5), (4, 5))",
    ),
    Case(
        "aclnn('aclnnGlobalMaxPool', x(2, 3, 4, 5), x(2, 3, 1, 1))",
        expected="F.max_pool2d(x(2, 3, 4, 5), (4, 5))",
    ),
    Case(
        "aclnn('aclnnMaxUnpool2d', x(1, 2, 2), i(1, 2, 2, low=16, high=17), [4, 4], x(1, 4, 4))",
        says="out of bounds",
    ),
]
