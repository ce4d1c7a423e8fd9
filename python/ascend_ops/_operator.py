"""One operator of a plugin, as Python sees it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import torch

from ._builtins import NoShapeError
from ._described import UnknownSizeError, size_hint, without_data
from ._dtypes import DTYPES
from ._results import as_tuple, from_tuple, map_each, tensors_in
from ._shapes import ENVIRONMENT, OnlyInRustError, Output, size_within


class Operator:
    """The native half of an operator, and what has been generated from its spec.

    Every import makes one for each operator, so all that needs the spec waits for its first use.
    """

    def __init__(self, namespace: str, native: Any) -> None:
        self.native = native
        self.outline: dict[str, Any] = native.outline
        self.namespace = namespace
        self.name: str = self.outline["name"]
        self.overload: str = self.outline["overload"]
        self.id = f"{namespace}::{self.name}" + (f".{self.overload}" if self.overload else "")
        # Arguments changed in place. They are the first outputs, but `op` does not return them.
        self.mutated: list[str] = self.outline["mutated"]
        # The names of the torch ops that wrap `op`. Users call these, if there are any.
        self.wrappers: list[str] = [wrapper["name"] for wrapper in self.outline["wrappers"]]
        # Sees a call that needs gradients first, and declines it by returning `NotImplemented`.
        self.sharded: Callable[[dict[str, Any]], Any] | None = None

    @cached_property
    def spec(self) -> dict[str, Any]:
        return dict(self.native.description)

    @cached_property
    def generated(self) -> dict[str, Any]:
        """What the source in the description defines."""
        names: dict[str, Any] = dict(ENVIRONMENT)
        exec(compile(self.spec["source"], f"<{self.id}>", "exec"), names)
        return names

    @cached_property
    def parameters(self) -> list[str]:
        return list(self.spec["parameters"])

    @cached_property
    def outputs(self) -> list[str]:
        return list(self.spec["outputs"])

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return dict(self.generated["defaults"])

    @cached_property
    def op(self) -> Any:
        """The torch op that has the native kernel."""
        return self.torch_op(self.outline["kernel"])

    def torch_op(self, name: str) -> Any:
        """An op of its namespace, by `name` or `name.overload`."""
        packet, _, overload = name.partition(".")
        return getattr(getattr(getattr(torch.ops, self.namespace), packet), overload or "default")

    def __repr__(self) -> str:
        return self.id

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Every argument of a call by name, in the schema's order."""
        given = dict(zip(self.parameters, args, strict=False))
        unexpected = [name for name in kwargs if name in given or name not in self.parameters]
        if unexpected or len(args) > self.spec["positional"]:
            what = f"argument {unexpected[0]!r}" if unexpected else "positional argument"
            raise TypeError(f"{self.name}() got an unexpected or repeated {what}")
        arguments = {**self.defaults, **given, **kwargs}
        try:
            return {name: arguments[name] for name in self.parameters}
        except KeyError as name:
            raise TypeError(f"{self.name}() is missing the argument {name}") from None

    def unbind(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The reverse of `bind`."""
        positional = self.spec["positional"]
        first = self.parameters[:positional]
        rest = self.parameters[positional:]
        return [arguments[name] for name in first], {name: arguments[name] for name in rest}

    def unpack(self, results: Any) -> tuple[Any, ...]:
        """What `op` has returned, as one value for each new output."""
        return as_tuple(results, len(self.outline["lists"]))

    def describe(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
        """A call as the native half takes it, without the tensors' data."""
        return list(without_data(list(self.bind(args, kwargs).values())))

    def infer(self, arguments: Mapping[str, Any]) -> list[Any]:
        """An `Output`, a list of them or `None` for each new output of a valid call."""
        try:
            return self._evaluate("shapes", arguments)
        except OnlyInRustError:
            outputs = self.native.infer(self.describe((), arguments))[len(self.mutated) :]
            return list(map_each(lambda output: Output(DTYPES[output[0]], *output[1:]), outputs))

    def int_outputs(self, arguments: Mapping[str, Any]) -> list[int]:
        """The int results of a valid call."""
        try:
            return self._evaluate("ints", arguments)
        except OnlyInRustError:
            return list(self.native.int_outputs(self.describe((), arguments)))

    def _evaluate(self, function: str, arguments: Mapping[str, Any]) -> list[Any]:
        """Sizes may be symbolic, and stay so."""
        try:
            return list(self.generated[function](*(arguments[name] for name in self.parameters)))
        except NoShapeError as error:
            raise RuntimeError(f"{self.name}: {error}") from None

    def fake(self, /, *args: Any, **kwargs: Any) -> Any:
        """The kernel for fake and meta tensors."""
        arguments = self.bind(args, kwargs)
        try:
            examples = without_data(list(arguments.values()), size_hint)
        except UnknownSizeError:
            pass  # The real kernel checks this call when it runs.
        else:
            self.native.check(examples)
        device = self._device(arguments)

        def empty(output: Output) -> torch.Tensor:
            return torch.empty(output.shape, dtype=output.dtype, device=device)

        outputs = self.infer(arguments)
        if device.type != "meta":
            outputs = self._with_found_sizes(outputs)
        return from_tuple(map_each(empty, outputs))

    def _with_found_sizes(self, outputs: list[Any]) -> list[Any]:
        """Puts a size that depends on data in place of each bound."""
        named = dict(zip(self.outputs[len(self.mutated) :], outputs, strict=True))
        # A plugin from before there were such outputs does not list them.
        for name, like in self.spec.get("bounded", []):
            if (output := named[name]) and output.live:
                bound, *rest = output.shape
                size = size_within(bound) if like == name else named[like].shape[0]
                named[name] = output._replace(shape=[size, *rest])
        return list(named.values())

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
