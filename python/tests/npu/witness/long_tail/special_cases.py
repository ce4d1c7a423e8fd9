import torch
from long_tail.evaluation import Case, each

CASES = [
    *each(
        [
            "torch.xlogy(x(4, 3).t().relu(), u(3, 1))",
            "torch.xlogy(2, u(3, 4))",
            "torch.xlogy(x(3, 4), 0.3)",
            "x(4, 3).t().xlogy_(u(4))",
            "x(3, 4).xlogy_(3)",
        ]
    ),
    Case(
        "aclnn('aclnnInplaceXLogYTensor', x(3, 4), u(4), gives=0)", expected="x(3, 4).xlogy(u(4))"
    ),
    Case("torch.xlogy(i(5, high=4), i(5, high=3))", torch.int64),
]
