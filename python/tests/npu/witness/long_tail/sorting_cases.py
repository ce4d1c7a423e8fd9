import torch
from long_tail.evaluation import Case, each

CASES = [
    *each(["x(5, 7).round().unique(return_inverse=True, return_counts=True)"]),
    Case("i(4, 6, high=9).unique()"),
    Case("i(0, high=9).unique()"),
    Case("aten._unique(i(3, 4, high=5), True, True)"),
    Case("i(9, 2, high=2).unique(dim=0, return_inverse=True, return_counts=True)"),
    Case("x(2, 9).round().unique(dim=-1)"),
    Case("i(3, 4, high=2).unique_consecutive(return_inverse=True, return_counts=True)"),
    Case("i(2, 9, high=2).unique_consecutive(dim=1), i(0, high=2).unique_consecutive()"),
    Case("x(3, 4).median(), x(0).median(), x(3, 4).log().nanmedian()"),
    Case("x(4, 3).t().median(1)", torch.float16),
    Case("u(3, 5, low=-0.3).log().nanmedian(-1, True)"),
    Case("x(3, 1).median(1)", torch.bfloat16, says="must not have size 1"),
    Case("(*x(3, 5).kthvalue(2), *x().kthvalue(1))"),
    Case("torch.searchsorted(x(2, 5).sort().values, x(2, 3))"),
    Case(
        "torch.searchsorted((a := i(9, high=5)), i(2, 3, high=5), right=True, sorter=a.argsort(), out_int32=True)"
    ),
    Case("torch.searchsorted(x(9).sort().values, 0.2)"),
    Case(
        "torch.bucketize(i(2, 3, high=5), torch.arange(4.0, device=device), right=True)", soc="950"
    ),
    Case("torch.isin(2, i(9, high=4)), torch.isin(2.5, i(9, high=4), invert=True)"),
    Case("torch.isin(i(9, high=4), 2), torch.isin(x(9).round(), 1, invert=True)"),
]
