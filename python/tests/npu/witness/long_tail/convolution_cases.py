import torch
from long_tail.evaluation import Case, each


def deformed(input, weight, offset, bias):
    """A kernel of 2 by 3 with strides 2 and 1, padded by one row above, a tap at a time."""
    right, down, gain = offset.unflatten(1, [3, 2, 3]).unbind(1)
    rows, columns = torch.meshgrid(torch.arange(3) * 2 - 1, torch.arange(3), indexing="ij")
    out = bias[:, None, None]
    for row in range(2):
        for column in range(3):
            at = [
                (columns + column + right[:, row, column]) / 4,
                (rows + row + down[:, row, column]) / 4,
            ]
            tap = torch.nn.functional.grid_sample(
                input, torch.stack(at, -1) * 2 - 1, align_corners=True
            )
            out = out + torch.einsum(
                "nchw,oc->nohw", tap * gain[:, row, column, None], weight[..., row, column]
            )
    return out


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
    Case(
        "aten._conv_depthwise2d(x(2, 3, 5, 6), x(6, 1, 2, 3), [2, 3], x(6), [2, 1], [1, 0], [1, 2])",
        expected="F.conv2d(x(2, 3, 5, 6), x(6, 1, 2, 3), x(6), (2, 1), (1, 0), (1, 2), 3)",
    ),
    Case("grads(lambda *a: torch.conv_tbc(*a, 1), x(5, 2, 3), x(2, 3, 4), x(4))"),
    *each(["grads(lambda a: F.unfold(a, (2, 3), (2, 1), 1, 2), x(2, 2, 5, 4))"]),
    Case("F.fold(x(8, 6), (3, 4), 2)"),
    Case(
        "F.unfold(i(2, 3, 3, high=99), 2, 1, 1)",
        expected="F.unfold(i(2, 3, 3, high=99).float(), 2, 1, 1).long()",
        soc="950",
    ),
    Case("F.channel_shuffle(x(2, 6, 3, 2).mT, 3)"),
    Case("F.channel_shuffle(i(1, 4, 2, high=9), 2)"),
    Case(
        "grads(lambda *a: torch.ops.npu.npu_deformable_conv2d(*a, [2, 3], [1, 1, 2, 1], [1, 0, 0, 0])[0],"
        " x(2, 2, 5, 5), x(3, 2, 2, 3), x(2, 18, 3, 3), x(3))",
        expected="grads(deformed, x(2, 2, 5, 5), x(3, 2, 2, 3), x(2, 18, 3, 3), x(3))",
        soc="950",
    ),
    Case(
        "aclnn('aclnnDeformableConv2d', x(1, 4, 5, 5), x(2, 2, 2, 2), (torch.arange(24) >= 16).float().view(1, 24, 1, 1).repeat(1, 1, 3, 3).to(device),"
        " None, [2, 2], [1] * 4, [0] * 4, [1, 1, 2, 2], 2, 2, True, x(1, 2, 3, 3), None, gives=11)",
        expected="F.conv2d(x(1, 4, 5, 5), x(2, 2, 2, 2), dilation=2, groups=2)",
    ),
    Case(
        "aclnn('aclnnQuantConvolution', i(1, 2, 3, 3, 3, low=-9, high=9).char(), i(3, 2, 2, 2, 2, low=-9, high=9).char(), x(3), u(3).float(), None,"
        " [1] * 3, [0] * 3, [1] * 3, False, None, 1, 0, None, x(1, 3, 2, 2, 2))",
        torch.float16,
        expected="(F.conv3d(i(1, 2, 3, 3, 3, low=-9, high=9).float(), i(3, 2, 2, 2, 2, low=-9, high=9).float()), b := x(3, 1, 1, 1))[0] * u(3, 1, 1, 1) + b",
    ),
    Case(
        "aclnn('aclnnQuantConvolution', i(1, 2, 3, 3, high=9).char(), i(2, 2, 2, 2, high=9).char(), None,"
        " torch.full([2], 0x3F000000).to(device), None, [1, 1], [1, 1], [1, 1], False, None, 1, 0, 'rint', x(1, 2, 4, 4))",
        torch.float16,
        expected="F.conv2d(i(1, 2, 3, 3, high=9).float(), i(2, 2, 2, 2, high=9).float(), padding=1) / 2",
        soc="950",
    ),
]
