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
    Case("u(4, 3, low=1, high=9).t().acosh()"),
    Case("u(5, low=1, high=9).acosh_()", torch.float16),
    Case("i(5, low=1, high=9).acosh()", torch.int64),
    Case("x(5).asinh()", torch.complex64),
    Case("x(4, 3).t().asinh_()", torch.bfloat16),
    Case("u(5).atanh()"),
    Case("u().atanh_()"),
    Case("torch.atan2(x(3, 1), i(4, low=-2, high=3))"),
    Case("x(3, 4).atan2_(x(4))", torch.float16),
    Case("i(5, low=-3, high=9).exp2()"),
    Case("x(5).exp2_()", torch.bfloat16),
    Case("torch.logaddexp(x(3, 1) * 99, x(4))"),
    Case("torch.logaddexp2(x(3, 1), x(4))", torch.float16),
    Case("torch.logspace(-1, 2.5, 6, base=3, device=device)"),
    Case("u(5, low=-0.9).erfinv()"),
    Case("u(5).erfinv_()", torch.float16),
    Case("x(6).relu().sinc()"),
    Case("x(5).sinc_()", torch.float64),
    Case("aclnn('aclnnLgamma', u(5, high=9), x(5))", expected="u(5, high=9).lgamma()"),
    Case("aclnn('aclnnDigamma', u(5, high=9), x(5))", expected="u(5, high=9).digamma()"),
    Case("grads(torch.logit, u(4, 3).t())"),
    Case("grads(lambda p: p.logit(0.25), u(9))", torch.bfloat16),
    Case("grads(torch.logit, u(5))", torch.float64),
]
