"""Operator sharding rules, which the native half derives from each spec."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from torch import Tensor
from torch.distributed.tensor import DTensor

from .._described import with_data, without_data
from .._operator import Operator
from .._plugin import OPERATORS
from ._layout import Layout, decode_placement, encode_placement
from ._ragged_tensor import RaggedTensor


def infer_layouts(operator: Any, /, *args: Any, **kwargs: Any) -> tuple[Layout | None, ...]:
    """The layout of each output, if every rank ran `operator` on what it holds.

    If that would be wrong, a `ValueError` names the argument and the dimension. Nothing is
    communicated. `operator` is a name, a function of `ascend_ops` or a torch op, and the other
    arguments are its own. In place of a tensor, pass one of:

    - a `Layout`: no sizes are checked then;
    - a `Layout` and a tensor of the global shape, as a pair; the tensor may be on the meta device;
    - a DTensor or a `RaggedTensor`;
    - a plain tensor, which is taken to be replicated.

    An output that the call leaves out is `None`, and a placeholder is replicated. Lists stay
    whole: one in the arguments takes replicated tensors, and one among the outputs is `None`.
    """
    chosen, arguments = _resolve(operator, args, kwargs)
    layouts: dict[str, Layout] = {}
    for name, value in arguments.items():
        match value:
            case Layout():
                layouts[name], arguments[name] = value, None
            case (Layout(), Tensor()):
                layouts[name], arguments[name] = value
            case DTensor() | RaggedTensor():
                layouts[name] = Layout.from_placements(
                    value.device_mesh, value.placements, value.ndim
                )
            case [*items] if any(map(_is_split, items)):
                raise ValueError(f"{chosen.name}: the tensors of `{name}` must be replicated")
    if not layouts:
        raise ValueError(f"{chosen.name}: at least one tensor needs a layout")
    (first_name, first), *others = layouts.items()
    for name, layout in others:
        if _mesh_of(layout) != _mesh_of(first):
            raise ValueError(f"{chosen.name}: `{name}` and `{first_name}` are on different meshes")

    rule = chosen.native.sharding_rule
    # The rule refuses counts that are not replicated, before it needs their values.
    counts = arguments.get(rule.counts)
    if isinstance(counts, DTensor) and all(p.is_replicate() for p in counts.placements):
        arguments[rule.counts] = counts.to_local()
    given = [
        (name, len(layout.tensor_map), [encode_placement(p) for p in layout.placements])
        for name, layout in layouts.items()
    ]
    outputs = rule.infer(describe(arguments, rule), (first.mesh_shape, first.axis_names, given))
    return tuple(
        output and Layout.from_placements(first, list(map(decode_placement, output[1])), output[0])
        for output in outputs
    )


def describe(arguments: Mapping[str, Any], rule: Any) -> list[Any]:
    """A call as a native rule takes it, with the values of its repeat counts if they exist."""
    return [
        with_data(value)
        if name == rule.counts and type(value) is Tensor and not value.is_meta
        else without_data(value)
        for name, value in arguments.items()
    ]


def _is_split(value: Any) -> bool:
    is_distributed = isinstance(value, DTensor | RaggedTensor)
    return is_distributed and not all(placement.is_replicate() for placement in value.placements)


def _mesh_of(layout: Layout) -> tuple[object, ...]:
    return layout.mesh_shape, layout.axis_names, layout.rank_list


def _resolve(
    wanted: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[Operator, dict[str, Any]]:
    """The overload that takes these arguments, and each of them by name."""
    failures = []
    for operator in _candidates(wanted):
        own = "input" if "input" in operator.parameters else "self"
        try:
            named = {own if name == "input" else name: value for name, value in kwargs.items()}
            arguments = operator.bind(args, named)
            _check_kinds(operator, arguments)
        except TypeError as failure:
            failures.append(str(failure))
        else:
            return operator, arguments
    if failures:
        raise TypeError("; or ".join(dict.fromkeys(failures)))
    names = sorted({operator.name for operator in OPERATORS.values()})
    raise ValueError(f"there is no operator {wanted!r}; the operators are {', '.join(names)}")


def _candidates(wanted: Any) -> Iterator[Operator]:
    """Every overload of that name, in any letter case and, unless one is given, any namespace."""
    name = str(getattr(wanted, "__name__", wanted)).lower().removesuffix(".default")
    for operator in OPERATORS.values():
        spellings = (operator.id, f"{operator.namespace}::{operator.name}")
        short = [spelling.partition("::")[2] for spelling in spellings]
        bare = [spelling.removeprefix("npu_") for spelling in short]
        if name in map(str.lower, (*spellings, *short, *bare)):
            yield operator


def _check_kinds(operator: Operator, arguments: Mapping[str, Any]) -> None:
    for parameter in operator.op._schema.arguments:
        value = arguments[parameter.name]
        kind = str(parameter.type)
        is_pair = isinstance(value, tuple | list) and any(isinstance(v, Layout) for v in value)
        if is_pair and not (len(value) == 2 and isinstance(value[1], Tensor)):
            raise TypeError(f"{operator.name}(): `{parameter.name}` is no (Layout, tensor) pair")
        is_tensor = is_pair or isinstance(value, Layout | Tensor)
        if value is not None and is_tensor != (kind in ("Tensor", "Optional[Tensor]")):
            got = type(value).__name__
            raise TypeError(f"{operator.name}(): `{parameter.name}` must be {kind}, got {got}")
