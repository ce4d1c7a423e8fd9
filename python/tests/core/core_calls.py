"""Calls of the core operators: their samples, and edge cases that are made from those."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from ascend_ops import _native
from ascend_ops._described import from_native, with_data

SPECIAL = [math.nan, math.inf, 0.0, -math.inf, -0.0]
# How many samples, each of other ranks than those before, are also emptied and made 0-d.
SHRUNK = 2


class CoreOperator:
    def __init__(self, native):
        self.native = native
        self.name, self.overload = native.outline["name"], native.outline["overload"]
        self.id = f"{self.name}.{self.overload}".rstrip(".")
        self.mutated = native.outline["mutated"]
        self.new_outputs = len(native.outline["lists"])

    def samples(self) -> Iterator[tuple[str, dict]]:
        """The description and the arguments of each valid call that torch has the dtypes of."""
        names = self.native.description["parameters"]
        for index, (number, description, refusal, is_large) in enumerate(self.native.cases()):
            if refusal is None and not is_large and "int4" not in description:
                values = from_native(self.native.case_arguments(index, 0))
                yield f"case {number}: {description}", dict(zip(names, values, strict=True))

    def golden(self, arguments):
        """The reference's tensors, or None if the spec refuses the call."""
        try:
            return outputs(from_native(self.native.golden(with_data(list(arguments.values())))))
        except RuntimeError:
            return None

    def differences(self, arguments, results):
        return self.native.differences(
            with_data(list(arguments.values())), with_data(results), False
        )


OPERATORS = {op.id: op for op in map(CoreOperator, _native._core.operators())}


def tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, Tensor)]


def outputs(tree):
    """Its tensors, with None for each that is switched off."""
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, Tensor | None)]


def with_special_values(arguments):
    """NaN, infinities and zeros, placed so that two operands meet in each pair of them."""
    periods = iter([1, len(SPECIAL)] * len(tensors(arguments)))

    def plant(tensor):
        if not tensor.is_floating_point():
            return tensor
        values, period = tensor.double().flatten().clone(), next(periods)
        count = min(len(SPECIAL) ** 2, (values.numel() + 1) // 2)
        special = [SPECIAL[at // period % len(SPECIAL)] for at in range(count)]
        values[:count] = torch.tensor(special)
        return values.view(tensor.shape).to(tensor.dtype)

    return tree_map_only(Tensor, plant, arguments)


def emptied(arguments, size):
    """Every axis of this size has none."""

    def empty(tensor):
        return tensor[tuple(slice(0 if own == size else None) for own in tensor.shape)]

    return tree_map_only(Tensor, empty, arguments)


def without_axes(arguments):
    """Each tensor is one element, each index 0, and so is each axis."""

    def first(tensor):
        is_index = tensor.dtype in (torch.int32, torch.int64)
        return tensor.new_zeros(()) if is_index or not tensor.numel() else tensor.flatten()[0]

    axes = {
        name: [0] if isinstance(value, list) else 0
        for name, value in arguments.items()
        if name.startswith("dim") and value is not None
    }
    return tree_map_only(Tensor, first, arguments) | axes


def calls(operator, *, special):
    """Each call after its description, and whether it is a sample. The spec may refuse the rest."""
    ranks, dtypes = set(), set()
    for description, arguments in operator.samples():
        yield description, arguments, True
        given = tensors(arguments)
        if not given or not all(tensor.numel() for tensor in given):
            continue
        floats = tuple(tensor.dtype for tensor in given if tensor.is_floating_point())
        attributes = repr(tree_map_only(Tensor, lambda _: None, arguments))
        if special and floats and (floats, attributes) not in dtypes:
            dtypes.add((floats, attributes))
            yield f"{description}, with NaN and infinities", with_special_values(arguments), False
        own_ranks = tuple(tensor.ndim for tensor in given)
        if own_ranks not in ranks and len(ranks) < SHRUNK:
            ranks.add(own_ranks)
            yield f"{description}, made 0-d", without_axes(arguments), False
            for size in sorted({size for tensor in given for size in tensor.shape}):
                yield f"{description}, with 0 for {size}", emptied(arguments, size), False
