"""Runs our operators on DTensors and ragged tensors.

Inputs are redistributed as the operator's rule says, and the operator runs on the local tensors.
Each step is differentiable, so its own derivative sees plain tensors only.

`register_sharding` cannot serve: it never redistributes keyword tensors, its cache ignores flags
and masks, and it knows no ragged result.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, cast

import torch
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate

from .. import _plugin
from .._operator import Operator
from .._results import from_tuple, map_each, tensors_in
from ._collectives import coordinate
from ._layout import (
    AnyPlacement,
    Layout,
    axis_names,
    decode_placement,
    encode_placement,
    without_partial,
)
from ._ragged_ops import HANDLERS
from ._ragged_shard import RaggedShard
from ._ragged_spec import RaggedSpec, place, wrap_dtensor
from ._ragged_tensor import RaggedTensor, distribute_ragged, move, wrap_ragged
from ._redistribute import cann_would_refuse, redistribute
from ._rules import describe

Distributed = DTensor | RaggedTensor


def register_rules() -> None:
    """Serves the operators that are loaded, and those of wheels that are imported later."""
    for operator in _plugin.OPERATORS.values():
        _register(operator)
    _plugin.ON_LOAD.append(_register)


def _register(operator: Operator) -> None:
    def handle(op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return _run(operator, operator.bind(args, kwargs))

    handlers: dict[Any, Any] = DTensor._op_dispatcher._custom_op_handlers
    handlers[operator.op] = HANDLERS[operator.op] = handle
    for name in operator.wrappers:
        # Under inference mode, a wrapper arrives before torch has broken it down.
        handlers[operator.torch_op(name)] = lambda op, args, kwargs: op.decompose(*args, **kwargs)
    if not operator.mutated:
        # This goes before autograd, which must see a change in place on the tensor itself.
        operator.sharded = functools.partial(_run, operator)


def _run(operator: Operator, arguments: Mapping[str, Any]) -> Any:
    meshes = [t.device_mesh for t in tensors_in(arguments.values()) if isinstance(t, Distributed)]
    if not meshes:
        return NotImplemented
    mesh = meshes[0]
    if other := next((other for other in meshes if other != mesh), None):
        raise ValueError(f"{operator.name}: its tensors are on {mesh} and on {other}")

    arguments = dict(arguments)
    rule = operator.native.sharding_rule
    if isinstance(counts := arguments.get(rule.counts), Distributed):
        arguments[rule.counts] = counts.full_tensor()
    steps = _plan(operator, arguments, mesh)
    targets: dict[str, list[Any]] = {
        name: list(map(decode_placement, placements)) for name, placements in steps["targets"]
    }

    # The mesh axes along which ranks do different work.
    active = [
        any(not t[axis].is_replicate() for t in targets.values()) for axis in range(mesh.ndim)
    ]
    moved = {name: _as_dtensor(arguments[name], mesh, target) for name, target in targets.items()}
    local = arguments | {name: _unwrap(tensor, active) for name, tensor in moved.items()}
    whole = [Replicate()] * mesh.ndim
    moved_lists = {
        name: [_as_dtensor(item, mesh, whole) for item in value]
        for name, value in arguments.items()
        if isinstance(value, list | tuple) and any(isinstance(item, Tensor) for item in value)
    }
    local |= {name: [_unwrap(t, active) for t in tensors] for name, tensors in moved_lists.items()}
    for name, change in steps["changes"]:
        flat = local[name].flatten() if isinstance(local[name], Tensor) else local[name]
        local[name] = change if isinstance(change, int) else flat[slice(*change)]

    args, kwargs = operator.unbind(local)
    results = operator.unpack(operator.op(*args, **kwargs))
    for name in operator.mutated:
        changed = tensors_in([moved.get(name), moved_lists.get(name)])
        for original, copy in zip(tensors_in([arguments[name]]), changed, strict=True):
            _write_back(original, cast(DTensor, copy))

    def replicated(result: Tensor) -> Tensor:
        shape = list(result.shape)
        return _wrap(result, mesh, active, shape, shape, [None] * mesh.ndim)

    def wrap(result: Any, output: Any) -> Any:
        return _wrap(result, mesh, active, *output) if output else map_each(replicated, result)

    return from_tuple(list(map(wrap, results, steps["outputs"][len(operator.mutated) :])))


def _plan(operator: Operator, arguments: Mapping[str, Any], mesh: DeviceMesh) -> Any:
    """Checks the global call, so that a bad one raises on every rank."""
    given = [
        (name, tensor.ndim, [encode_placement(placement) for placement in _usable(tensor, mesh)])
        for name, tensor in arguments.items()
        if isinstance(tensor, Tensor)
    ]
    if not given:
        # It has only lists, which every rank gets whole.
        return {"targets": [], "changes": [], "outputs": [None] * len(operator.outputs)}
    rule = operator.native.sharding_rule
    position = 0
    for size, at in zip(mesh.shape, coordinate(mesh), strict=True):
        position = position * size + at
    return rule.plan(describe(arguments, rule), (mesh.shape, axis_names(mesh), given), position)


def _usable(tensor: Tensor, mesh: DeviceMesh) -> Sequence[AnyPlacement]:
    """The placements that a rule may keep."""
    if isinstance(tensor, DTensor):
        placements = without_partial(tensor.placements)
        try:
            Layout.from_placements(_grid(mesh), placements, tensor.ndim)
        except ValueError:
            pass  # Flattening a split inner dimension gives a strided split that no layout has.
        else:
            return placements
    return [Replicate()] * mesh.ndim


@functools.lru_cache(maxsize=64)
def _grid(mesh: DeviceMesh) -> Layout:
    """The mesh without its ranks, which are a tensor that torch.compile's tracing cannot read."""
    return Layout(mesh.shape, axis_names(mesh), ())


def _as_dtensor(tensor: Tensor, mesh: DeviceMesh, placements: Sequence[Placement]) -> DTensor:
    if not isinstance(tensor, Distributed):
        tensor = DTensor.from_local(tensor, mesh, [Replicate()] * mesh.ndim)
    # torch 2.10's own backward would label a Partial gradient as replicated, unreduced.
    if isinstance(tensor, DTensor) and (
        any(p.is_partial() for p in tensor.placements) or cann_would_refuse(tensor, placements)
    ):
        back = cast(list[Placement], without_partial(tensor.placements))
        tensor = move(
            tensor,
            lambda given: redistribute(given, placements),
            lambda grad: redistribute(grad, back),
        )
    # Even a redistribution that changes nothing would reduce a Partial gradient.
    elif tensor.placements != tuple(placements):
        tensor = tensor.redistribute(placements=placements)
    assert isinstance(tensor, DTensor)
    return tensor


def _unwrap(tensor: DTensor, active: Sequence[bool]) -> Tensor:
    """The local tensor. Ranks that work differently on copies each find a term of the gradient."""
    pairs = zip(tensor.placements, active, strict=True)
    gradient = [Partial() if is_active and p.is_replicate() else p for p, is_active in pairs]
    return tensor.to_local(grad_placements=gradient)


def _wrap(
    result: Tensor,
    mesh: DeviceMesh,
    active: Sequence[bool],
    shape: list[int],
    local_shape: list[int],
    encoded: Sequence[Any],
) -> Tensor:
    placements: list[Any] = [decode_placement(placement) for placement in encoded]
    if list(result.shape) != local_shape:
        result = result.view(local_shape)
    # Copies of a result each get its whole gradient, which must enter the sum of terms once.
    axes = zip(placements, active, coordinate(mesh), strict=True)
    if result.requires_grad and any(p == Replicate() and on and at for p, on, at in axes):
        result = result.view_as(result)
        result.register_hook(lambda grad: None if grad is None else torch.zeros_like(grad))
    if any(isinstance(placement, RaggedShard) for placement in placements):
        return wrap_ragged(result, RaggedSpec.checked(mesh, placements, shape))
    return wrap_dtensor(result, mesh, placements, shape)


def _write_back(original: Tensor, changed: DTensor) -> None:
    """Makes a change in place show in an argument that had to be redistributed for it."""
    if isinstance(original, RaggedTensor):
        original.copy_(distribute_ragged(changed, original.device_mesh, original.placements))
    elif not isinstance(original, DTensor):
        if original.device != changed.device:
            original.copy_(changed.to_local())
    elif changed is not original:
        original.to_local().copy_(place(changed, original.placements))
