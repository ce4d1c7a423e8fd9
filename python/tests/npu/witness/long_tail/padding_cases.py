import torch
from long_tail.evaluation import Case, each

PADDINGS = [("2, 3, 5", [3, 1]), ("2, 4, 5", [1, 2, 3, 0]), ("1, 2, 3, 4, 3", [1, 2, 0, 3, 2, 1])]

CASES = [
    *[
        Case(f"grads(lambda a: F.pad(a, {padding}, '{mode}'), x({shape}))")
        for mode in ["reflect", "replicate"]
        for shape, padding in PADDINGS
    ],
    *each(
        ["grads(lambda a: F.pad(a, [-1, 3], 'reflect'), x(2, 5))"],
        [torch.bfloat16, torch.complex64],
    ),
    Case("F.pad(i(2, 4, 3, high=9).mT, [2, -1, 1, 0], 'replicate')"),
    Case(
        "F.pad(i(2, 3, high=2).bool(), [2, 1], 'reflect')",
        expected="F.pad(i(2, 3, high=2), [2, 1], 'reflect').bool()",
    ),
    Case("F.pad(x(0, 2, 3), [1, 1], 'reflect')"),
    Case(
        "aclnn('aclnnReflectionPad1d', x(2, 3), [3, 0], x(2, 6))",
        says="Padding size should be less",
    ),
    Case(
        "grads(lambda a: F.pad(a, [8, 0, 1, 1], 'replicate'), x(1, 2, 2))",
        torch.bfloat16,
        says="each padding must be from 0 to 7",
    ),
]
for axes, shape, padding, padded in [
    (2, "2, 3, 4", [1, 2, 2, 0], "2, 5, 7"),
    (3, "1, 2, 3, 2", [1, 0, 0, 2, 1, 1], "1, 4, 5, 3"),
]:
    CASES += [
        Case(
            f"aclnn('aclnnCircularPad{axes}d', x({shape}), {padding}, x({padded}))",
            expected=f"F.pad(x({shape}), {padding}, 'circular')",
        ),
        Case(
            f"aclnn('aclnnCircularPad{axes}dBackward', *[x({shape}), x({padded})][::-1], {padding}, x({shape}))",
            expected=f"grads(lambda a: F.pad(a, {padding}, 'circular'), x({shape}))[1]",
        ),
    ]
