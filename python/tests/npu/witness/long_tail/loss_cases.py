import torch
from long_tail.evaluation import Case, each

REDUCTIONS = ["none", "mean", "sum"]
# In each, `R` stands for the reduction.
LOSSES = [
    "grads(lambda *a: F.l1_loss(*a, reduction=R), x(3, 5), x(3, 5))",
    "grads(lambda *a: F.smooth_l1_loss(*a, reduction=R, beta=0.75), x(3, 5), x(3, 5))",
    "grads(lambda a: F.soft_margin_loss(a, x(3, 5).sign(), reduction=R), x(3, 5))",
    "grads(lambda *a: F.kl_div(*a, reduction=R), x(3, 5), u(3, 5))",
    "grads(lambda *a: F.kl_div(*a, reduction=R, log_target=True), x(3, 5), x(5))",
    "grads(lambda a: F.binary_cross_entropy(a, u(3, 5), u(5), reduction=R), u(3, 5))",
    "grads(lambda a: F.binary_cross_entropy_with_logits(a, u(3, 5), u(3, 1), reduction=R,"
    " pos_weight=u(5)), x(3, 5))",
    "grads(lambda a: F.nll_loss(a, i(2, 3, 2, high=4), u(4), ignore_index=1, reduction=R),"
    " x(2, 4, 3, 2))",
    "F.multilabel_margin_loss(x(3, 4), i(3, 4, low=-1, high=4), reduction=R)",
    "grads(lambda a: F.ctc_loss(a, i(2, 3, low=1, high=4), [6, 5], [3, 1], reduction=R),"
    " x(6, 2, 4))",
]


def fused_cross_entropy(logits, target, weight, reduction):
    options = {"reduction": reduction, "ignore_index": 2, "label_smoothing": 0.1}
    if logits.is_cpu:
        return torch.nn.functional.cross_entropy(logits, target, weight, **options).flatten()
    return torch.ops.npu.npu_cross_entropy_loss(logits, target, weight, **options)[0]


CASES = [
    *each(
        f"grads(lambda *a: F.mse_loss(*a, reduction='{reduction}'), x(3, 5), x(3, 5))"
        for reduction in REDUCTIONS
    ),
    *[Case(text.replace("=R", f"='{reduction}'")) for text in LOSSES for reduction in REDUCTIONS],
    *[
        Case(f"grads(lambda a: fused_cross_entropy(a, i(6, high=4), u(4), '{reduction}'), x(6, 4))")
        for reduction in REDUCTIONS
    ],
    Case("F.l1_loss(x(5, 3).t(), x(3, 5))", torch.bfloat16),
    Case("F.l1_loss(x(0, 3), x(0, 3))"),
    Case("grads(lambda a: F.binary_cross_entropy_with_logits(a, u()), x())"),
    Case("F.binary_cross_entropy(u(6).round(), u(6).round(), reduction='none')", torch.float16),
    Case("F.kl_div(x(3, 5), x(3, 5).relu(), reduction='batchmean')"),
    Case("F.ctc_loss(x(5, 4), i(2, low=1, high=4), [5], [2])", soc="950"),
    Case(
        "grads(lambda a: F.ctc_loss(a, i(5, low=1, high=4), [2, 4], [3, 2], zero_infinity=True),"
        " x(4, 2, 4))"
    ),
    Case(
        "aclnn('aclnnMseLossOut', x(3, 5), x(5), 1, x(5))",
        expected="(x(3, 5) - x(5)).square().mean(0)",
    ),
    Case(
        "aclnn('aclnnSoftmaxCrossEntropyWithLogits', x(3, 5), x(3, 5).softmax(1), x(3), x(3, 5),"
        " gives=[2, 3])",
        expected="[(loss := F.cross_entropy(a := x(3, 5).requires_grad_(), x(3, 5).softmax(1),"
        " reduction='none')), *torch.autograd.grad(loss.sum(), a)]",
    ),
    Case("aclnn('aclnnL1Loss', x(3), x(3), 0, x(4))", says="the result has shape [3]"),
]
