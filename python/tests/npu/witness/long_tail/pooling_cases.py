from long_tail.evaluation import Case, each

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
]
