import torch
from long_tail.evaluation import Case, each

FUNCTIONS = "exp log log2 log10 sqrt rsqrt sin cos tan sinh cosh sigmoid neg reciprocal"

CASES = each(
    [
        "torch.add(x(3, 4).t(), x(3), alpha=2)",
        "x(3, 4).add_(x(4), alpha=1j)",
        "x(3, 4) + 1.5j",
        "x(3, 4).add_(2)",
        "torch.view_as_real(x(2, 3, 4)[:, 1:] * x(4)).flatten(1)",
        "torch.view_as_complex(torch.ones(4, 2, device=device)) * x(3, 1)",
        "x(4, 3).t().mul_(x(4))",
        "torch.ones(3, device=device) * (1 - 2j)",
        "x(3, 4).mul_(0.5)",
    ],
    [torch.complex64, torch.complex128],
)
CASES += [
    Case(f"x(4).{name}(), x(4, 3).t().{name}_()", torch.complex64) for name in FUNCTIONS.split()
]
CASES += [
    Case(
        "torch.sub(x(3, 1), x(4), alpha=2), x(4) - 1j, x(4).sub_(x(4)), x(4).sub_(2)",
        torch.complex64,
    ),
    Case("torch.rsub(x(4), x(4), alpha=2), 1j - x(4)", torch.complex64),
    Case("x(3, 1) / x(4), x(4) / 2j, x(4).div_(x(4)), x(4).div_(2)", torch.complex64),
    Case("x(4) ** x(4), x(4) ** 2.5, 2j ** x(4), x(4).pow_(x(4)), x(4).pow_(3)", torch.complex64),
    Case("aclnn('aclnnInplaceNeg', x(4))", torch.complex64, expected="-x(4)"),
    Case("x(4).sgn()", torch.complex64),
    Case("x(4, 3).t().abs(), x(4).angle()", torch.complex64),
    Case("grads(torch.sigmoid, x(4))", torch.complex64),
    Case("(a := x(4)) == a[0], a == 1j, a != a[0], a != 1j", torch.complex64),
    Case(
        "(a := x(4)).clone().eq_(a[0]), a.clone().eq_(1j), a.clone().ne_(a[0]), a.clone().ne_(1j)",
        torch.complex64,
    ),
    Case(
        "x(4).logical_and(i(4, high=2)), x(4).logical_or(i(4, high=2)), x(4).logical_xor(i(4, high=2))",
        torch.complex64,
    ),
    Case("x(4).logical_and_(i(4, high=2)), x(4).logical_or_(i(4, high=2))", torch.complex64),
    Case("torch.where(i(3, 1, high=2) > 0, x(4), x(3, 4))", torch.complex64),
    Case(
        "x(3, 4).sum(), x(3, 4).sum(0, True), x(3, 4).mean(1), x(3, 4).cumsum(1)", torch.complex64
    ),
    Case("x(3, 2).prod(), x(3, 2).prod(0)", torch.complex64),
    Case("x(3).scatter_add(0, i(5, high=3), x(5))", torch.complex64),
    Case("x(3).fill_(1 + 2j)", torch.complex64),
    Case("aclnn('aclnnReal', x(4), x(4).real.clone())", torch.complex64, expected="x(4).real"),
    Case("torch.complex(x(3, 1), x(4))"),
    Case("torch.polar(u(3, 1), x(4))"),
    Case("x(4).angle()"),
    Case("torch.add(2j, x(3), alpha=3)"),
]
CASES += [
    Case("torch.stft(x(2, 64), 16, 4, window=u(16), center=False, return_complex=True)"),
    Case("torch.stft(x(40), 10, center=False, normalized=True, return_complex=False)"),
]
