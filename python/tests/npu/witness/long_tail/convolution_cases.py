from long_tail.evaluation import Case, each

CASES = [
    *each(
        [
            "grads(F.conv1d, x(2, 3, 9), x(4, 3, 2), x(4))",
            "grads(lambda *a: F.conv2d(*a, stride=2, padding=1), x(2, 3, 9, 8), x(4, 3, 3, 3), x(4))",
            "grads(lambda *a: F.conv2d(*a, groups=2, dilation=2), x(1, 4, 7, 7), x(6, 2, 2, 3))",
            "grads(F.conv3d, x(1, 2, 4, 5, 4), x(3, 2, 2, 3, 1), x(3))",
            "grads(lambda *a: F.conv_transpose2d(*a, 2, 1, 1), x(2, 3, 4, 5), x(3, 2, 3, 3), x(2))",
            "F.conv2d(x(2, 6, 5, 3).permute(0, 3, 1, 2), x(4, 3, 2, 2))",
            "F.conv2d(x(0, 3, 5, 5), x(4, 3, 2, 2))",
        ]
    ),
    Case(
        "aclnn('aclnnConvolution', x(1, 2, 4, 4), x(3, 2, 2, 2), None, [1, 1], [1, 0, 2, 3], [1, 1],"
        " False, None, 1, x(1, 3, 4, 8), 0, gives=9)",
        expected="F.conv2d(F.pad(x(1, 2, 4, 4), [2, 3, 1, 0]), x(3, 2, 2, 2))",
    ),
    Case(
        "aclnn('aclnnConvolutionBackward', x(1, 3, 4, 8), x(1, 2, 4, 4), x(3, 2, 2, 2), None, [1, 1],"
        " [1, 0, 2, 3], [1, 1], False, [0, 0], 1, [True, False, False], 0, x(1, 2, 4, 4), None, None,"
        " gives=12)",
        expected="F.conv_transpose2d((x(1, 3, 4, 8), x(1, 2, 4, 4))[0], x(3, 2, 2, 2))[..., 1:, 2:6]",
    ),
    Case(
        "aclnn('aclnnConvolution', x(1, 2, 4), x(3, 2, 2), None, [1], [0], [1], False, None, 1,"
        " x(1, 3, 4), 0)",
        says="161002: [emulator] aclnnConvolutionGetWorkspaceSize: the result has shape [1, 3, 3]",
    ),
    Case(
        "aclnn('aclnnConvolution', x(1, 5, 4), x(3, 2, 2), None, [1], [0], [1], False, None, 1,"
        " x(1, 3, 3), 0)",
        says="to have 2 channels, but got 5",
    ),
    Case(
        "aclnn('aclnnConvolution', Formatted(x(1, 2, 4), 'ND'), x(3, 2, 2), None, [1], [0], [1],"
        " False, None, 1, x(1, 3, 3), 0)",
        says="`input` must have the format NCL or",
    ),
]
