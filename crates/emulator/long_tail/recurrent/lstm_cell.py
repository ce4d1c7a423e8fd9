"""PyTorch has these on GPUs alone."""

import torch
from torch import Tensor


def forward(sums: Tensor, cx: Tensor) -> tuple[Tensor, ...]:
    enter, forget, new, leave = sums.tensor_split(4, -1)
    enter, forget, new, leave = enter.sigmoid(), forget.sigmoid(), new.tanh(), leave.sigmoid()
    cy = forget * cx + enter * new
    return leave * cy.tanh(), cy, torch.cat([enter, forget, new, leave], -1)


def backward(
    grad_hy: Tensor | None, grad_cy: Tensor | None, cx: Tensor, cy: Tensor, gates: Tensor
) -> tuple[Tensor, ...]:
    enter, forget, new, leave = gates.tensor_split(4, -1)
    grad_hy = torch.zeros_like(cy) if grad_hy is None else grad_hy
    grad_cell = grad_hy * leave * (1 - cy.tanh() ** 2) + (0 if grad_cy is None else grad_cy)
    grads = [
        grad_cell * new * enter * (1 - enter),
        grad_cell * cx * forget * (1 - forget),
        grad_cell * enter * (1 - new**2),
        grad_hy * cy.tanh() * leave * (1 - leave),
    ]
    grad_gates = torch.cat(grads, -1)
    return grad_gates, grad_cell * forget, grad_gates.sum(0)
