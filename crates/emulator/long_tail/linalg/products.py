import string

import torch
from torch import Tensor

EQUATIONS = ["abcd,abced->abce", "a,b->ab"]


def blend(beta: float, addend: Tensor, alpha: float, product: Tensor) -> Tensor:
    addend = addend.expand_as(product)
    return alpha * product if beta == 0 else beta * addend + alpha * product


def einsum(equation: str, tensors: list[Tensor]) -> Tensor:
    """CANN has two equations, in any letters."""
    letters = dict.fromkeys(filter(str.isalpha, equation))
    renamed = dict(zip(letters, string.ascii_letters, strict=False))
    if "".join(renamed.get(letter, letter) for letter in equation) not in EQUATIONS:
        raise ValueError(f"`equation` must be like {' or '.join(EQUATIONS)}, got {equation}")
    first, second = tensors
    if first.dim() == 4 and (first.shape[:3] != second.shape[:3] or not second.numel()):
        raise ValueError("the tensors must agree in three axes, and must not be empty")
    return torch.einsum(equation, [x if x.is_floating_point() else x.long() for x in tensors])


def fused(product: Tensor, x3: Tensor, epilogue: str) -> Tensor:
    match epilogue:
        case "add":
            return product + x3
        case "mul":
            return product * x3
        case "relu":
            return product.relu()
        case "gelu_erf":
            return torch.nn.functional.gelu(product)
        case "gelu_tanh":
            return torch.nn.functional.gelu(product, approximate="tanh")
    return product
