import torch
from long_tail.evaluation import Case

CASES = [
    Case("x(3, 4).aminmax()"),
    Case("x(4, 3).t().aminmax(dim=-1, keepdim=True)", torch.bfloat16),
    Case("x().aminmax()"),
    Case("aten._aminmax(i(3, 4, high=99))", torch.int64),
    Case("aten._aminmax(x(3, 4), 0)"),
    Case(
        "aclnn('aclnnMaxV2', x(2, 3, 4), [0, -1], False, True, x(3))",
        expected="x(2, 3, 4).amax([0, 2])",
    ),
    Case("aclnn('aclnnMaxV2', x(3), [], False, True, x(3))", expected="x(3)"),
    Case("x(5, 3).t().cummax(1)"),
    Case("x(5, 3).round().cummin(0)", torch.float16),
    Case("x(3, 4).cumprod(-1)"),
    Case("i(5, low=1, high=9).int().cumprod(0)", torch.int64),
    Case(
        "aclnn('aclnnCumsumV2', x(2, 3), 1, True, True, x(2, 3))",
        expected="x(2, 3) @ torch.ones(3, 3).tril(-1)",
    ),
    Case("aclnn('aclnnCumsumV2', x(2, 3), 0, False, False, x(2, 3))", expected="x(2, 3).cumsum(0)"),
    Case("(x(2, 3, 4) * 99).logsumexp([0, -1], True)"),
    Case("i(3, 4, high=9).logsumexp(0), x().logsumexp(0), x(0, 2).logsumexp(0)"),
    Case(
        "aclnn('aclnnReduceLogSum', u(3, 4), [1], False, False, x(3))",
        expected="u(3, 4).sum(1).log()",
    ),
    Case("x(3, 4).log().nansum(1), x(3, 4).log().nansum(), i(5, high=9).int().nansum()"),
    Case("x(3, 4).trace(), i(3, 3, high=9).int().trace()"),
    Case(
        "i(9, high=5).bincount(), i(9, high=3).bincount(x(9), 6), i(0, high=3).bincount(minlength=2)"
    ),
    Case("(*torch.var_mean(x(2, 3, 4), [0, 2], correction=2), *torch.var_mean(x(5)))"),
    Case("torch.std_mean(x(3, 4), 1, keepdim=True)", torch.bfloat16),
    Case(
        "aclnn('aclnnVar', x(3, 4), [0], False, False, x(4))",
        expected="x(3, 4).var(0, correction=0)",
    ),
    Case("x(3, 4, 2).renorm(2, 1, 2.5)"),
    Case("x(4, 3).t().renorm_(1, -1, 2)", torch.float16),
    Case("torch.cdist(x(2, 3, 4), x(5, 4)), torch.cdist(x(3, 4), x(2, 4), float('inf'))"),
    Case("grads(lambda a, b: torch.cdist(a, b, 3), x(2, 3, 4), x(5, 4))"),
    Case("grads(lambda a, b: torch.cdist(a, b, float('inf')), x(3, 4), x(5, 4))", soc="950"),
    Case("F.pdist(x(4, 3), 1.5), F.pdist(x(1, 3))"),
]
