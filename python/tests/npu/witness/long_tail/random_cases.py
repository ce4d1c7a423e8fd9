import torch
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


CASES = [
    *each(["share(x(9000).bernoulli_(0.3))"], expected="0.3, True"),
    Case("seeded(x(99), [1, None, 2, 1])", expected="False, False, True"),
    Case(
        "share(aclnn('aclnnBernoulli', x(9000), Scalar(0.8), 5, 0, x(9000)))", expected="0.8, True"
    ),
]
