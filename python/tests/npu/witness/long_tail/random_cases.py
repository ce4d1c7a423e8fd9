import torch
from long_tail.c_calls import aclnn
from long_tail.evaluation import Case, each


def share(drawn):
    """That of the ones, to a tenth, and whether all the rest are zeros."""
    drawn = drawn.cpu().float()
    return round(drawn.mean().item(), 1), bool(((drawn == 0) | (drawn == 1)).all())


def seeded(like, seeds):
    """Whether each draw after the first equals the first. `None` goes on with the last seed."""
    draws = []
    for seed in seeds:
        if seed is not None:
            torch.manual_seed(seed)
        draws.append(like.clone().bernoulli_(0.5).cpu())
    return [draws[0].equal(other) for other in draws[1:]]


def moments(drawn):
    """The mean and the deviation, to a tenth."""
    drawn = drawn.cpu().double()
    return round(drawn.mean().item(), 1), round(drawn.std().item(), 1)


def distinct(drawn):
    return drawn.cpu().unique().tolist()


def captured(name, before, after=(), gives=0):
    """Calls a function that has its seed and the base of its offset on the device."""
    seed, base = torch.tensor([7]).npu(), torch.tensor([8]).npu()
    return aclnn(name, *before, seed, base, 4, *after, gives=gives)


def slopes(input, inplace):
    """Those of the negative elements. The gradient must have the same, and the others must be 1."""
    out = torch.nn.functional.rrelu(input.requires_grad_().clone(), 0.2, 0.8, True, inplace)
    out.sum().backward()
    torch.testing.assert_close(out.cpu(), input.cpu() * input.grad.cpu())
    assert (input.grad.cpu()[input.cpu() > 0] == 1).all()
    return input.grad.cpu()[input.cpu() < 0]


CASES = [
    *each(["share(x(9000).bernoulli_(0.3))"], expected="0.3, True"),
    Case("seeded(x(99), [1, None, 2, 1])", expected="False, False, True"),
    Case(
        "share(aclnn('aclnnBernoulli', x(9000), Scalar(0.8), 5, 0, x(9000)))", expected="0.8, True"
    ),
    Case("share(torch.bernoulli(u(9000, low=0.6, high=0.8)))", expected="0.7, True"),
    Case("x(3, 4).bernoulli_(i(4, high=2).float())"),
    Case(
        "aclnn('aclnnBernoulliTensor', x(9), u(9).round(), 5, 0, x(9))",
        expected="(x(9), u(9).round())[1]",
    ),
    *each(
        [
            "moments(torch.normal(x(9000) * 0 + 3, 0.5))",
            "moments(torch.normal(3, x(9000) * 0 + 0.5))",
            "moments(torch.normal(x(90, 1) * 0 + 3, x(100) * 0 + 0.5))",
            "moments(torch.normal(3, 0.5, [9000], device=device))",
            "moments(captured('aclnnInplaceNormalTensor', [x(9000), c_float(3), c_float(0.5)]))",
        ],
        [torch.float32],
        expected="3.0, 0.5",
    ),
    Case("moments(x(9000).exponential_(2))", expected="0.5, 0.5", soc="950"),
    Case(
        "moments(captured('aclnnInplaceUniformTensor', [x(9000), 1.0, 2.0]))", expected="1.5, 0.3"
    ),
    Case(
        "moments(captured('aclnnStatelessExponentialTensor', [x(9000)], [2.0]))",
        expected="0.5, 0.5",
        soc="950",
    ),
    Case("distinct(captured('aclnnInplaceRandomTensor', [x(99), -1, 2]))", expected="-1, 0, 1"),
    Case("distinct(x(9000).random_())", torch.bfloat16, expected="[*range(257)]", soc="950"),
    Case(
        "distinct(captured('aclnnInplaceRandomWithoutFromToTensor', [x(99) > 0]))",
        expected="False, True",
    ),
    Case(
        "distinct(captured('aclnnMultinomialTensor', [torch.tensor([0.0, 1, 0, 2]).npu(), 99, True],"
        " [i(99, high=1)], gives=-1))",
        expected="1, 3",
    ),
    *[
        Case(f"moments(slopes(x(9000), {inplace}))", expected="0.5, 0.2")
        for inplace in [False, True]
    ],
    Case("F.rrelu(x(3, 4), 0.2, 0.4)", torch.float16),
]
