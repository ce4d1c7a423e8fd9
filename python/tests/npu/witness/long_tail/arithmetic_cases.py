import torch
from long_tail.evaluation import Case

CASES = [
    Case("x(3, 4).clamp(x(4), x(3, 1))"),
    Case("x(4, 3).t().clamp_(max=x(4))", torch.float16),
    Case("i(3, 4, high=9).clamp_min(u(4, high=9))"),
    Case("x(3, 4).clamp_min_(x(4))", torch.bfloat16),
    Case("x(3, 1).clamp_max(x(4))"),
    Case("i(5, high=9).clamp_max_(i(5, high=9))", torch.int64),
    Case("x(3, 1).fmod(x(4))"),
    Case("i(9, low=-9, high=9).fmod_(i(9, low=2, high=5))", torch.int64),
    Case("x(9).fmod(-0.5)", torch.float16),
    Case("x(4, 3).t().fmod_(1)"),
    Case("torch.remainder(-7, u(9, low=1, high=4))"),
    Case("torch.remainder(7, i(9, low=-5, high=-1))", torch.int64),
    Case("torch.gcd(i(3, 1, low=-40, high=40), i(4, high=40))", torch.int64),
    Case("(x(9) * 99).round(decimals=-1)"),
    Case("x(9).round_(decimals=2)", torch.float16),
    Case("(x(9).round() * 0).signbit()"),
    Case("(x(9).round() / 0).isposinf(), (x(9).round() / 0).isneginf(), i(2, high=2).isposinf()"),
    Case(
        "aclnn('aclnnHeaviside', x(9).round(), x(1), x(9))", expected="x(9).round().heaviside(x(1))"
    ),
    Case(
        "aclnn('aclnnSignBitsPack', torch.tensor([1.0, -1, 0, *[-1] * 5, -2, 3]).to(device), 2, i(2, 1, high=1).byte())",
        expected="torch.tensor([[5], [2]]).byte()",
    ),
    Case(
        "aclnn('aclnnSignBitsUnpack', torch.tensor([133]).byte().to(device), 2, dtype, x(2, 4))",
        expected="torch.tensor([[1.0, -1, 1, -1], [-1, -1, -1, 1]])",
    ),
    Case("aclnn('aclnnSum', [x(3, 1), x(4), x()], x(3, 4))", expected="x(3, 1) + x(4) + x()"),
    Case(
        "aclnn('aclnnAddN', [x(4), x(4), x(4)], x(4))",
        torch.bfloat16,
        expected="x(4) + x(4) + x(4)",
    ),
    Case(
        "aclnn('aclnnScale', x(2, 3, 4), x(3), x(3), 1, 1, True, x(2, 3, 4))",
        expected="x(2, 3, 4) * x(3, 1) + x(3, 1)",
    ),
    Case(
        "aclnn('aclnnScale', x(2, 3), x(1), None, -1, 0, False, x(2, 3))", expected="x(2, 3) * x(1)"
    ),
    Case("aclnn('aclnnScale', x(2, 3), x(3), None, 0, 1, True, x(2, 3))", says="`scale` must have"),
    Case(
        "aclnn('aclnnBitwiseAndTensorOut', i(9, high=99), i(1, high=99).int(), i(9, high=1))",
        expected="i(9, high=99) & i(1, high=99)",
    ),
    Case(
        "aclnn('aclnnInplaceBitwiseAndTensorOut', i(9, high=99), i(9, high=99), gives=0)",
        expected="i(9, high=99) & i(9, high=99)",
    ),
    Case("torch.range(1, -1, -0.5, device=device)", expected="torch.tensor([1, 0.5, 0, -0.5, -1])"),
    Case(
        "torch.range(2, 9, 3, dtype=dtype, device=device)",
        torch.int64,
        expected="torch.tensor([2, 5, 8])",
    ),
]
