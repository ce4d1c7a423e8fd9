from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, relu, silu

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": relu,
    "silu": silu,
    "gelu": gelu,
    "fastgelu": lambda x: x * (1.702 * x).sigmoid(),
}
GATES: dict[str, Callable[[Tensor], Tensor]] = {
    "reglu": relu,
    "swiglu": silu,
    "geglu": lambda x: gelu(x, approximate="tanh"),
}


class Layer(NamedTuple):
    weight: Tensor
    bias: Tensor | None
    deq_scale: Tensor | None
    antiquant_scale: Tensor | None
    antiquant_offset: Tensor | None

    def of(self, expert: int) -> "Layer":
        weight, *rest = self
        assert weight is not None
        return Layer(weight[expert], *(None if each is None else each[expert] for each in rest))

    def applied(self, x: Tensor) -> Tensor:
        # Sums of int8 products can be too long for f32.
        weight = self.weight.to(torch.float32 if self.deq_scale is None else torch.float64)
        if self.antiquant_offset is not None:
            weight = weight + by_group(self.antiquant_offset, weight)
        if self.antiquant_scale is not None:
            weight = weight * by_group(self.antiquant_scale, weight)
        out = x.to(weight.dtype) @ weight + (0 if self.bias is None else self.bias)
        if self.deq_scale is None:
            return out
        if self.deq_scale.is_floating_point():
            return out * self.deq_scale
        # The low half of each integer is an f32.
        return out * self.deq_scale.view(torch.float32)[..., ::2]


def by_group(values: Tensor, weight: Tensor) -> Tensor:
    """Each row of `values` is for a run of the weight's rows."""
    values = torch.atleast_2d(values)
    return values.repeat_interleave(len(weight) // len(values), 0)


def feed_forward(
    x: Tensor,
    activation: str,
    counts: list[int] | None,
    are_ends: bool,
    scale: Tensor | None,
    offset: Tensor | None,
    first: Layer,
    second: Layer,
) -> Tensor:
    def through(rows: Tensor, expert: int | None) -> Tensor:
        hidden = (first if expert is None else first.of(expert)).applied(rows)
        if activation in GATES:
            left, right = hidden.tensor_split(2, -1)
            hidden = left * GATES[activation](right)
        else:
            hidden = ACTIVATIONS[activation](hidden)
        if scale is not None and offset is not None:
            own = ... if expert is None else expert
            hidden = (hidden * scale[own] + offset[own]).round().clamp(-128, 127)
        return (second if expert is None else second.of(expert)).applied(hidden)

    if not counts:
        return through(x, None)
    parts = x.flatten(0, -2).tensor_split((counts if are_ends else list(accumulate(counts)))[:-1])
    return torch.cat([through(rows, expert) for expert, rows in enumerate(parts)]).view(x.shape)


def products(x: Tensor, weight: Tensor, ends: Tensor) -> Tensor:
    bounds = [0, *ends.tolist()]
    if bounds != sorted(bounds) or bounds[-1] > len(x):
        raise ValueError(f"the ends of the groups must rise from 0 or more to at most {len(x)}")
    return torch.stack([x[part].T @ weight[part] for part in map(slice, bounds, bounds[1:])])
