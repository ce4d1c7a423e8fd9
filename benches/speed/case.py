"""What a case is: our operator, its inputs, its peers in PyTorch, and its target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

import ascend_ops  # noqa: F401  (registers the operators)

Function = Callable[..., Any]
ops = torch.ops.ascend_ops


@dataclass(frozen=True)
class Peer:
    name: str
    function: Function
    compiled: bool = False
    arrange: Callable[..., Sequence[Any]] = lambda *inputs: inputs
    """Turns our inputs into the peer's, as a program would when it loads. It is not timed."""


@dataclass(frozen=True)
class Case:
    operator: str
    shape: str
    target: float
    """The least speed-up over the fastest peer that we aim for."""
    inputs: Callable[[], Sequence[Any]]
    ours: Function
    peers: Sequence[Peer]
    backward: bool = False
    floor: float = 1e-5
    """What a peer may lose to rounding, as a share of the largest value."""

    @property
    def title(self) -> str:
        return f"{self.operator} {self.shape}"


def eager_and_compiled(formula: Function, name: str = "") -> list[Peer]:
    return [
        Peer(f"eager {name}".strip(), formula),
        Peer(f"compiled {name}".strip(), formula, compiled=True),
    ]


def bf16(*shapes: tuple[int, ...]) -> list[Tensor]:
    return [torch.randn(shape).bfloat16() for shape in shapes]
