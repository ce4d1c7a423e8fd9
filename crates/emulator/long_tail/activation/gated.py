import torch
from torch import Tensor

APPROXIMATIONS = ["none", "tanh"]


def gate_and_value(x: Tensor, dim: int, activate_left: bool) -> tuple[Tensor, Tensor]:
    if x.size(dim) % 2:
        raise ValueError(f"axis {dim} must have an even size, got {x.size(dim)}")
    left, right = x.tensor_split(2, dim)
    return (left, right) if activate_left else (right, left)


def geglu(x: Tensor, dim: int, approximate: int, activate_left: bool) -> tuple[Tensor, Tensor]:
    gate, value = gate_and_value(x, dim, activate_left)
    gelu = torch.nn.functional.gelu(gate, approximate=APPROXIMATIONS[approximate])
    return gelu * value, gelu


def geglu_gradient(
    grad: Tensor, x: Tensor, gelu: Tensor, dim: int, approximate: int, activate_left: bool
) -> Tensor:
    gate, value = gate_and_value(x, dim, activate_left)
    if grad.shape != gate.shape:
        raise ValueError(f"`grad` must have shape {list(gate.shape)}")
    form = APPROXIMATIONS[approximate]
    halves = [torch.ops.aten.gelu_backward(grad * value, gate, approximate=form), grad * gelu]
    return torch.cat(halves if activate_left else halves[::-1], dim)
