"""The kernel on the `Autograd` key, which follows each spec's `backward` or `derivative`.

`torch.library.register_autograd` cannot serve: it refuses keyword-only tensors, and cannot turn on
the flag that makes a forward save.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._functions import function_at
from ._in_place import check_recordable
from ._operator import Operator
from ._results import flattened, from_tuple, lengths_of, map_each, regrouped, tensors_in

_library = torch.library.Library("ascend_ops", "FRAGMENT")
_library.define("_no_derivative(Tensor[] grads, SymInt[] size, ScalarType dtype, str of) -> Tensor")


# An op of its own, because torch.compile traces a backward that may never run.
def _no_derivative(grads: list[Tensor], size: list[int], dtype: torch.dtype, of: str) -> NoReturn:
    raise NotImplementedError(f"{of}: detach that argument, or call it under torch.no_grad()")


_library.impl("_no_derivative", _no_derivative, "CompositeExplicitAutograd")
torch.library.register_fake(
    "ascend_ops::_no_derivative",
    lambda grads, size, dtype, of: grads[0].new_empty(size, dtype=dtype),
    lib=_library,
)


@dataclass(frozen=True)
class Derivative:
    """How an operator's gradients are computed."""

    # For each parameter of `compute`: "value", "shape" or "gradient", and of which name.
    sources: dict[str, tuple[str, str]]
    # Gives gradients by the name of the forward argument, and a list of them for a list.
    compute: Callable[[dict[str, Any]], Mapping[str, Any]]
    # Arguments that are saved only if one of those that are listed with them needs its gradient.
    only_for: Sequence[tuple[str, Sequence[str]]] = ()

    def needs(self, kind: str) -> list[str]:
        return [name for source, name in self.sources.values() if source == kind]


def _from_operator(rule: Mapping[str, Any], backward: Operator) -> Derivative:
    def compute(arguments: dict[str, Any]) -> dict[str, Tensor]:
        if torch.is_grad_enabled():
            # The saved outputs carry no graph, so terms of a second derivative would be lost.
            raise NotImplementedError(f"{backward.name} has no derivative, as create_graph needs")
        args, kwargs = backward.unbind(backward.defaults | arguments)
        results = backward.unpack(backward.op(*args, **kwargs))
        outputs = [*(arguments[name] for name in backward.mutated), *results]
        return {name: outputs[position] for name, position in rule["gradients"]}

    named = zip(backward.parameters, rule["sources"], strict=True)
    sources = {name: source for name, source in named if source[0] != "default"}
    # A plugin from before there was such a key does not give it.
    return Derivative(sources, compute, rule.get("only_for", ()))


def _from_function(path: str, operator: Operator) -> Derivative:
    known = {f"grad_{name}": ("gradient", name) for name in operator.outputs}
    known |= {f"{name}_shape": ("shape", name) for name in operator.parameters}
    known |= {name: ("value", name) for name in operator.parameters + operator.outputs}
    wanted = inspect.signature(function_at(path)).parameters
    if unknown := [name for name in wanted if name not in known]:
        raise TypeError(f"{path} takes {unknown[0]!r}, but {operator.id} offers {sorted(known)}")

    def compute(given: dict[str, Any]) -> Mapping[str, Any]:
        gradients = function_at(path)(**given)
        if not isinstance(gradients, Mapping):
            kind = type(gradients).__name__
            raise TypeError(f"{path} must return a dict of gradients by argument, not a {kind}")
        return gradients

    return Derivative({name: known[name] for name in wanted}, compute)


def _derivative_of(operator: Operator, operators: Mapping[str, Operator]) -> Derivative | None:
    if rule := operator.spec["backward"]:
        return _from_operator(rule, operators[f"{operator.namespace}::{rule['op']}"])
    path = operator.spec["derivative"]
    return _from_function(path, operator) if path else None


def _below_autograd(op: Any, keyset: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        return op.redispatch(keyset & torch._C._after_autograd_keyset, *args, **kwargs)


def _has_tangent(tensors: Sequence[Tensor]) -> bool:
    outside_any_level = getattr(forward_ad, "_current_level", 0) < 0
    return not outside_any_level and any(
        forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors
    )


class AutogradKernel:
    """Records one operator's calls for autograd, and runs their backward."""

    def __init__(self, operator: Operator, siblings: Mapping[str, Operator]) -> None:
        self.operator = operator
        self.siblings = siblings

    @cached_property
    def derivative(self) -> Derivative | None:
        return _derivative_of(self.operator, self.siblings)

    @cached_property
    def function(self) -> Any:
        methods = {"forward": staticmethod(self.forward), "backward": staticmethod(self.backward)}
        return type(self.operator.name, (torch.autograd.Function,), methods)

    def __call__(self, keyset: Any, /, *args: Any, **kwargs: Any) -> Any:
        operator = self.operator
        tensors = list(tensors_in((*args, *kwargs.values())))
        if _has_tangent(tensors):
            raise NotImplementedError(f"{operator.name} has no forward-mode derivative")
        if not (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)):
            return _below_autograd(operator.op, keyset, args, kwargs)

        arguments = operator.bind(args, kwargs)
        if operator.sharded and (result := operator.sharded(arguments)) is not NotImplemented:
            return result
        inputs = arguments
        if operator.mutated:
            self._check_in_place(arguments)
            # For a change of a view, autograd takes the first input to be that view.
            inputs = {name: arguments[name] for name in operator.mutated} | arguments
        # Autograd sees only flat tensors, so `forward` notes here how to group them again.
        lengths: list[int | None] = []
        flat = self.function.apply(*tensors_in(inputs.values()), keyset, inputs, lengths)
        return from_tuple(regrouped(flat, lengths)[len(operator.mutated) :])

    def _check_in_place(self, arguments: Mapping[str, Any]) -> None:
        operator = self.operator
        for name in operator.mutated:
            check_recordable(operator, name, arguments[name])
        for name in self.derivative.needs("value") if self.derivative else []:
            if any(tensor.is_inference() for tensor in tensors_in([arguments.get(name)])):
                problem = "is an inference tensor, which cannot be saved for backward"
                raise RuntimeError(f"{operator.name}: `{name}` {problem}")

    def forward(self, ctx: Any, *inputs: Any) -> tuple[Tensor | None, ...]:
        operator = self.operator
        keyset, arguments, lengths = inputs[-3:]
        mutated = [arguments[name] for name in operator.mutated]
        flags = operator.generated["saving"]
        saving = arguments | flags
        made = operator.unpack(_below_autograd(operator.op, keyset, *operator.unbind(saving)))
        outputs = dict(zip(operator.outputs, [*mutated, *made], strict=True))
        if self.derivative:
            self._save(ctx, self.derivative, saving | outputs)
        if any(arguments[name] != value for name, value in flags.items()):
            outputs |= self._placeholders(arguments, like=inputs[0])

        differentiable = self.derivative.needs("gradient") if self.derivative else list(outputs)
        others = (output for name, output in outputs.items() if name not in differentiable)
        ctx.set_materialize_grads(False)
        ctx.mark_dirty(*tensors_in(mutated))
        ctx.mark_non_differentiable(*tensors_in(others))
        flat = flattened(outputs.values())
        lengths += lengths_of(outputs.values())
        ctx.lengths = lengths
        ctx.outputs = [None if output is None else (output.shape, output.dtype) for output in flat]
        ctx.inputs = [
            (name, index, tensor.shape, tensor.dtype)
            for name, value in arguments.items()
            for index, tensor in enumerate(tensors_in([value]))
        ]
        return tuple(flat)

    @staticmethod
    def _save(ctx: Any, derivative: Derivative, values: Mapping[str, Any]) -> None:
        needed = {name: values[name] for name in derivative.needs("value")}
        for name, served in derivative.only_for:
            if not any(tensor.requires_grad for tensor in tensors_in(map(values.get, served))):
                needed[name] = None
        ctx.saved_names = [name for name, value in needed.items() if list(tensors_in([value]))]
        saved = [needed.pop(name) for name in ctx.saved_names]
        ctx.saved_lengths = lengths_of(saved)
        ctx.save_for_backward(*flattened(saved))
        ctx.attributes = needed
        ctx.shapes = {
            name: map_each(lambda tensor: tensor.shape, values[name])
            for name in derivative.needs("shape")
        }

    def _placeholders(self, arguments: Mapping[str, Any], like: Tensor) -> dict[str, Any]:
        """What stands for the outputs that were made only for the backward."""
        names = self.operator.outputs[len(self.operator.mutated) :]
        return {
            name: output and like.new_zeros(output.shape, dtype=output.dtype)
            for name, output in zip(names, self.operator.infer(arguments), strict=True)
            if not (isinstance(output, list) or (output and output.live))
        }

    def backward(self, ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        given = list(tensors_in(grads))
        results = self._gradients(ctx, self.derivative, grads) if self.derivative and given else {}

        def gradient(name: str, index: int, shape: torch.Size, dtype: torch.dtype) -> Any:
            if name in results:
                result = results[name]
                result = result[index] if isinstance(result, list | tuple) else result
                # An argument may have several shapes, of which the backward operator gives one.
                # A needless view would keep autograd from adding gradients in place.
                return result if result.shape == shape else result.reshape(shape)
            of = f"{self.operator.name} has no derivative for `{name}`"
            return torch.ops.ascend_ops._no_derivative(given, shape, dtype, of)

        wanted = zip(ctx.inputs, ctx.needs_input_grad, strict=False)
        gradients = (gradient(*x) if needed and given else None for x, needed in wanted)
        return *gradients, None, None, None

    def _gradients(
        self, ctx: Any, derivative: Derivative, grads: Sequence[Tensor | None]
    ) -> Mapping[str, Any]:
        # Made from another gradient, the zeros are of its kind: a DTensor, say.
        like = next(tensors_in(grads))

        def or_zeros(pair: tuple[Tensor | None, Any]) -> Tensor | None:
            grad, output = pair
            return like.new_zeros(output[0], dtype=output[1]) if grad is None and output else grad

        pairs = regrouped(zip(grads, ctx.outputs, strict=True), ctx.lengths)
        named = dict(zip(self.operator.outputs, pairs, strict=True))
        saved = regrouped(ctx.saved_tensors, ctx.saved_lengths)
        available = {
            "gradient": {n: map_each(or_zeros, named[n]) for n in derivative.needs("gradient")},
            "shape": ctx.shapes,
            "value": ctx.attributes | dict(zip(ctx.saved_names, saved, strict=True)),
        }
        sources = derivative.sources.items()
        return derivative.compute({key: available[kind].get(name) for key, (kind, name) in sources})
