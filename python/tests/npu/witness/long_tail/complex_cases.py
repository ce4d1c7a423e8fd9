import torch
from long_tail.evaluation import each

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
