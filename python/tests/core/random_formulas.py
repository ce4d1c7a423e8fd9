"""The operators that draw numbers. PyTorch keeps the seed and the offset in a generator."""

import torch


def in_place(draw):
    """PyTorch draws some distributions only as floats."""

    def formula(self, *, seed, offset, **parameters):
        return self.copy_(draw(torch.empty_like(self, dtype=torch.float64), **parameters))

    return formula


FORMULAS = {
    "normal_": in_place(torch.ops.aten.normal_.default),
    "uniform_": in_place(torch.ops.aten.uniform_.default),
    "random_.from": in_place(getattr(torch.ops.aten.random_, "from")),
    "randperm": lambda n, dtype, seed, offset: torch.randperm(n, dtype=dtype),
}
RANDOM = set(FORMULAS)
