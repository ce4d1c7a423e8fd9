"""One operator of a plugin, as Python sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from ._described import UnknownSizeError, example, without_data
from ._dtypes import DTYPES
from ._shapes import ENVIRONMENT, OnlyInRustError, Output


def tensors_in(values: Any) -> Iterator[Tensor]:
    """The tensors among arguments, those in lists included."""
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(value)


def as_tuple(results: Any) -> tuple[Any, ...]:
    """The results of a torch op, which returns none as `None` and a single one bare."""
    if isinstance(results, tuple | list):
        return tuple(results)
    return () if results is None else (results,)


def from_tuple(results: Sequence[Any]) -> Any:
    """The reverse of `as_tuple`."""
    return tuple(results) if len(results) > 1 else results[0] if results else None


class Operator:
    """The native half of an operator, and what has been generated from its spec."""

    def __init__(self, namespace: str, native: Any) -> None:
        self.native = native
        self.spec: dict[str, Any] = native.description
        self.namespace = namespace
        self.name: str = self.spec["name"]
        self.overload: str = self.spec["overload"]
        self.id = f"{namespace}::{self.name}" + (f".{self.overload}" if self.overload else "")
        self.outputs: list[str] = self.spec["outputs"]
        # Arguments changed in place. They are the first outputs, but `op` does not return them.
        self.mutated: list[str] = self.spec["mutated"]

        generated: dict[str, Any] = dict(ENVIRONMENT)
        exec(compile(self.spec["source"], f"<{self.id}>", "exec"), generated)
        self._shapes = generated["shapes"]
        self.parameters: list[str] = self.spec["parameters"]
        self.positional: int = self.spec["positional"]
        self.defaults: dict[str, Any] = generated["defaults"]
        self.saving: dict[str, Any] = generated["saving"]
        self.stub = generated["stub"]
        # The torch op that has the native kernel, once it is defined.
        self.op: Any = None
        # The torch op that users call. It is another only if arguments are changed in place.
        self.public: Any = None
        # Sees a call that needs gradients first, and declines it by returning `NotImplemented`.
        self.sharded: Callable[[dict[str, Any]], Any] | None = None

    def __repr__(self) -> str:
        return self.id

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Every argument of a call by name, in the schema's order."""
        given = dict(zip(self.parameters, args, strict=False))
        strays = [name for name in kwargs if name in given or name not in self.parameters]
        if strays or len(args) > self.positional:
            what = f"argument {strays[0]!r}" if strays else "positional argument"
            raise TypeError(f"{self.name}() got an unexpected or repeated {what}")
        arguments = {**self.defaults, **given, **kwargs}
        try:
            return {name: arguments[name] for name in self.parameters}
        except KeyError as name:
            raise TypeError(f"{self.name}() is missing the argument {name}") from None

    def unbind(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The reverse of `bind`."""
        first, rest = self.parameters[: self.positional], self.parameters[self.positional :]
        return [arguments[name] for name in first], {name: arguments[name] for name in rest}

    def describe(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
        """A call as the native half takes it, without the tensors' data."""
        return list(without_data(list(self.bind(args, kwargs).values())))

    def infer(self, arguments: Mapping[str, Any]) -> list[Output | None]:
        """The new outputs of a valid call, whose sizes may be symbolic."""
        values = [arguments[name] for name in self.parameters]
        try:
            return list(self._shapes(*values))
        except OnlyInRustError:
            outputs = self.native.infer(without_data(values))[len(self.mutated) :]
            return [output and Output(DTYPES[output[0]], *output[1:]) for output in outputs]

    def fake(self, /, *args: Any, **kwargs: Any) -> Any:
        """The kernel for fake and meta tensors."""
        arguments = self.bind(args, kwargs)
        try:
            examples = without_data(list(arguments.values()), example)
        except UnknownSizeError:
            pass  # The real kernel checks this call when it runs.
        else:
            self.native.check(examples)
        device = self._device(arguments)
        return from_tuple(
            [
                output and torch.empty(output.shape, dtype=output.dtype, device=device)
                for output in self.infer(arguments)
            ]
        )

    def _device(self, arguments: Mapping[str, Any]) -> torch.device:
        """The device that every tensor is on."""
        placed = [
            (name, t.device) for name, value in arguments.items() for t in tensors_in([value])
        ]
        for name, device in placed:
            if device != placed[0][1]:
                where = f"it is on {device}, but the call is on {placed[0][1]}"
                raise RuntimeError(f"{self.name}: `{name}`: {where}")
        return placed[0][1]
