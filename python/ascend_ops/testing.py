"""Golden outputs, sample cases and tolerances, for testing any implementation of an operator.

    @pytest.mark.parametrize("case", sample_cases("npu_swiglu"), ids=str)
    def test_my_swiglu(case):
        args, kwargs = case.arguments()
        assert_close("npu_swiglu", my_swiglu(*args, **kwargs), args, kwargs)

An operator is named as in `ascend_ops`, with or without `npu_`. `name.overload` picks one
overload, and `namespace::name` an operator of another wheel. One from `ascend_ops.load` may be
given as itself.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import torch

from ._described import from_native, with_data
from ._operator import Operator
from ._plugin import OPERATORS
from ._results import flattened, from_tuple, lengths_of, tensors_in

__all__ = ["Case", "assert_close", "golden", "operators", "sample_cases"]

# A name, or a torch op.
Op = str | Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """One sample call, as `ascend-ops check` makes it. It prints as a pytest id."""

    op: str
    """The operator, with its overload if it has several."""
    id: int
    """What `ascend-ops check --case` takes."""
    description: str
    refusal: str | None
    """For a call that must be refused, a part of the message."""
    large: bool
    """Whether it has the size of a real model."""
    _index: int = field(repr=False)

    def __str__(self) -> str:
        return f"{self.op}-{self.id}"

    def arguments(
        self, seed: int = 0, device: torch.device | str = "cpu"
    ) -> tuple[list[Any], dict[str, Any]]:
        """New `args` and `kwargs`. Keywords that keep their default are left out."""
        (operator,) = (each for each in _overloads(self.op) if _name(each) == self.op)
        drawn = operator.native.case_arguments(self._index, seed)
        values = [from_native(value, device) for value in drawn]
        args, kwargs = operator.unbind(dict(zip(operator.parameters, values, strict=True)))
        return args, {
            name: value
            for name, value in kwargs.items()
            if isinstance(value, torch.Tensor) or value != operator.defaults.get(name, ...)
        }


def operators(namespace: str = "ascend_ops") -> list[str]:
    """The name of every operator and overload in a namespace that has been imported."""
    return [_name(operator) for operator in OPERATORS.values() if operator.namespace == namespace]


def sample_cases(op: Op, *, large: bool = False, refused: bool = False) -> list[Case]:
    """Valid calls: each dtype, optional argument and mask, odd sizes, strided views and no rows.

    `large` adds the sizes of real models. `refused` gives the calls that must fail instead.
    """
    cases = [
        Case(_name(operator), number, description, refusal, is_large, index)
        for operator in _overloads(op)
        for index, (number, description, refusal, is_large) in enumerate(operator.native.cases())
    ]
    return [c for c in cases if (large or not c.large) and refused == (c.refusal is not None)]


def golden(op: Op, /, *args: Any, **kwargs: Any) -> Any:
    """What the operator returns, as CPU tensors from the float64 reference, each rounded once.

    The arguments may be on any device, and are never changed. One that the operator changes in
    place comes first, even if the op does not return it. Added outputs come last, if present.
    """
    operator, arguments = _call(op, args, kwargs)
    outputs = from_native(operator.native.golden(arguments))
    ints = operator.int_outputs(operator.bind(args, kwargs))
    released = len(outputs) - operator.spec["added"]
    added = outputs[released:]
    while added and added[-1] is None:
        added.pop()
    return from_tuple([*outputs[:released], *ints, *added])


def assert_close(
    op: Op,
    actual: Any,
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
    *,
    standard: Literal["cpu", "hardware"] | None = None,
) -> None:
    """Asserts that `actual`, the result of a call, is within the operator's tolerances.

    The standard is by default "cpu" for results on the CPU, and the wider "hardware" for others.
    Outputs that are masked or opaque are not compared. For an operator that works in place, pass
    the arguments as they were before the call, and begin `actual` with those that it changed.
    """
    __tracebackhide__ = True
    if standard not in ("cpu", "hardware", None):
        raise ValueError(f"`standard` must be 'cpu' or 'hardware', got {standard!r}")
    operator, arguments = _call(op, args, kwargs or {})
    lengths = lengths_of(operator.native.infer(arguments))
    outputs, ints = _split_results(operator, actual, lengths)
    on_device = any(not tensor.is_cpu for tensor in tensors_in(outputs))
    hardware = standard == "hardware" if standard else on_device
    differences = _mismatches(operator.outputs, _forms(lengths), _forms(lengths_of(outputs)))
    expected_ints = operator.int_outputs(operator.bind(args, kwargs or {}))
    differences += _mismatches(operator.spec["int_outputs"], expected_ints, ints)
    if not differences:
        flat = with_data(flattened(outputs))
        differences = operator.native.differences(arguments, flat, hardware)
    if differences:
        raise AssertionError("\n".join([f"{op} differs from its golden", *differences]))


def _split_results(
    operator: Operator, actual: Any, lengths: list[int | None]
) -> tuple[list[Any], list[Any]]:
    """A value for each output, and the ints, from results in the order that `golden` has."""
    count = len(operator.outputs)
    added = operator.spec["added"]
    released = count - added
    ints = len(operator.spec["int_outputs"])
    is_one_list = released + ints == 1 and lengths[0] is not None and isinstance(actual, list)
    results = list(actual) if isinstance(actual, tuple | list) and not is_one_list else [actual]
    if not released + ints <= len(results) <= count + ints:
        raise AssertionError(f"{operator.name} has {count + ints} outputs, got {len(results)}")
    results += [None] * (count + ints - len(results))
    outputs = results[:released] + results[released + ints :]
    return [list(o) if isinstance(o, tuple) else o for o in outputs], results[released:][:ints]


def _forms(lengths: list[int | None]) -> list[str]:
    return ["one tensor" if length is None else f"a list of {length}" for length in lengths]


def _mismatches(names: list[str], expected: list[Any], actual: list[Any]) -> list[str]:
    triples = zip(names, expected, actual, strict=True)
    return [
        f"`{name}`: expected {wanted}, got {got}" for name, wanted, got in triples if wanted != got
    ]


def _name(operator: Operator) -> str:
    return operator.id.removeprefix("ascend_ops::")


def _overloads(op: Op) -> list[Operator]:
    """Those of exactly one operator. Without a namespace, it is one of `ascend_ops`."""
    if not isinstance(op, str):
        op = str(op).replace(".", "::", 1).removesuffix(".default")
    namespace, _, name = op.rpartition("::")
    known = [each for each in OPERATORS.values() if each.namespace == (namespace or "ascend_ops")]
    for wanted in (name, f"npu_{name}"):
        if found := [each for each in known if wanted in (each.name, each.id.partition("::")[2])]:
            return found
    names = ", ".join(sorted({each.name for each in known})) or "none: import its package first"
    raise ValueError(f"there is no operator {op!r}; the operators are {names}")


def _call(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Operator, list[Any]]:
    """The first overload that takes such arguments, and those arguments with their data."""
    errors = []
    for operator in _overloads(op):
        try:
            operator.native.check(operator.describe(args, kwargs))
        except TypeError as error:
            errors.append(str(error))
        else:
            return operator, with_data(list(operator.bind(args, kwargs).values()))
    raise TypeError("; ".join(errors))
