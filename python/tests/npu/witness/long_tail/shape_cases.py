import torch
from long_tail.evaluation import Case

CASES = [
    Case(
        "aclnn('aclnnExpand', x(3, 1), [2, 3, 4], x(2, 3, 4))", expected="x(3, 1).repeat(2, 1, 4)"
    ),
    Case("aclnn('aclnnFlatten', x(2, 3, 4), -1, x(6, 4))", expected="x(2, 3, 4).flatten(0, 1)"),
    Case("aclnn('aclnnDiag', x(3), 1, x(4, 4))", expected="x(3).diag_embed(1)"),
    Case("aclnn('aclnnDiag', x(3, 4), -1, x(2))", expected="x(3, 4).diagonal(-1)"),
    Case(
        "grads(lambda a: torch.ops.npu.npu_confusion_transpose(a, [2, 0, 1], [2, 3, 4], False), x(6, 4))",
        expected="grads(lambda a: a.view(2, 3, 4).movedim(2, 0), x(6, 4))",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_confusion_transpose(x(3, 4), [1, 0], [2, 6], True)",
        expected="x(3, 4).t().reshape(2, 6)",
        soc="950",
    ),
    Case(
        "aclnn('aclnnSplitWithSize', x(3, 5), [1, 0, 4], -1, [x(3, 1), x(3, 0), x(4, 3).t()])",
        expected="x(3, 5).tensor_split([1, 1], 1)",
    ),
    Case("aclnn('aclnnSplitTensor', x(5), 3, 0, [x(3), x(2)])", expected="x(5).chunk(2)"),
    Case("aclnn('aclnnSplitTensor', x(5), 3, 0, [x(3)])", says="`out` must have 2 tensors"),
    Case(
        "aclnn('aclnnSliceV2', x(4, 6), [1, -3], [99, -1], [-1, 0], [2, 1], x(2, 3))",
        expected="x(4, 6)[-3:-1, 1::2]",
    ),
    Case(
        "aclnn('aclnnStridedSlice', x(3, 2, 5), [1, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, -2], 8, 0, 2, 4, 1, x(2, 1, 2))",
        expected="x(3, 2, 5)[1, ..., None, [4, 2]]",
        soc="950",
    ),
    Case("grads(lambda a: a.unfold(1, 3, 2), x(2, 7))"),
    Case("grads(lambda a: a.unfold(0, 1, 1), x())", torch.float64),
    Case(
        "grads(lambda a: a.repeat_interleave(torch.tensor([2, 0, 3], device=device), 1), x(2, 3))"
    ),
    Case(
        "aclnn('aclnnRepeatInterleaveGrad', x(6), i(low=2, high=3), 0, x(3))",
        expected="x(3, 2).sum(1)",
    ),
]
