from long_tail.evaluation import Case, each

SHAPES = {1: "2, 2, 5", 2: "2, 2, 5, 4", 3: "1, 2, 3, 4, 3"}
MODES = [
    *[(axes, f"mode='{mode}'") for axes in SHAPES for mode in ["nearest", "nearest-exact"]],
    (1, "mode='linear'"),
    (2, "mode='bilinear'"),
    (2, "mode='bilinear', align_corners=True"),
    (2, "mode='bilinear', antialias=True"),
    (2, "mode='bicubic'"),
    (2, "mode='bicubic', antialias=True"),
    (3, "mode='trilinear'"),
]

CASES = [
    *[
        Case(f"grads(lambda a: F.interpolate(a, {size}, {mode}), x({SHAPES[axes]}))")
        for axes, mode in MODES
        for size in [[7, 3, 4][:axes], f"scale_factor={[1.7, 0.8, 1.4][:axes]}"]
    ],
    *each(["F.interpolate(x(1, 2, 3, 4).mT, scale_factor=2, mode='bilinear')"]),
    Case("F.interpolate(i(1, 2, 3, 4, high=256).byte(), (5, 3))"),
    Case("F.interpolate(x(0, 2, 3, 4), 5, mode='bicubic')"),
    Case(
        "aclnn('aclnnUpsampleNearest1d', x(1, 2, 3), [5], x(1, 2, 5))",
        expected="F.interpolate(x(1, 2, 3), 5)",
    ),
    Case(
        "aclnn('aclnnUpsampleNearest2d', Formatted(x(1, 3, 4, 2), 'NHWC'), [5, 6], Formatted(x(1, 5, 6, 2), 'NHWC'))",
        expected="F.interpolate(x(1, 3, 4, 2).movedim(-1, 1), (5, 6)).movedim(1, -1)",
    ),
    Case(
        "aclnn('aclnnUpsampleBilinear2dBackward', (a := x(1, 2, 3, 4), x(1, 2, 5, 6))[1], [5, 6], [1, 2, 3, 4], False, 0.0, 0.0, a)",
        expected="grads(lambda a: F.interpolate(a, (5, 6), mode='bilinear'), x(1, 2, 3, 4))[1]",
    ),
    Case(
        "aclnn('aclnnUpsampleNearest1d', x(1, 2, 3), [4], x(1, 2, 5))", says="`output_size` must be"
    ),
    *[
        Case(f"grads(lambda *a: F.grid_sample(*a, {options}), x(2, 2, 4, 5), x(2, 3, 2, 2))")
        for options in [
            "'bilinear', 'zeros', False",
            "'nearest', 'border', True",
            "'bicubic', 'reflection', False",
        ]
    ],
    Case(
        "grads(lambda *a: F.grid_sample(*a, align_corners=True), x(1, 2, 3, 4, 3), u(1, 2, 3, 2, 3))"
    ),
    Case(
        "grads(lambda grid: F.grid_sample(x(1, 2, 3, 4), grid, align_corners=False), u(1, 2, 3, 2))"
    ),
    Case("F.affine_grid(x(2, 2, 3), [2, 1, 3, 4], False)"),
    Case("F.affine_grid(x(1, 3, 4), [1, 2, 2, 3, 4], True)"),
]
