"""Registers a native plugin's operators with torch: ours, or those of another wheel."""

import functools
import inspect
import itertools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from . import _host_cache, _native
from ._autocast import register_autocast
from ._autograd import AutogradKernel, derivative_of
from ._in_place import call_in_place
from ._operator import Operator, from_tuple
from ._support import gate_layout

# The version of what a native plugin hands to `load`. Other wheels are built against it.
PROTOCOL = 1

# Every loaded operator, by `namespace::name` or `namespace::name.overload`.
OPERATORS: dict[str, Operator] = {}

# Each is called for every operator that is loaded from now on.
ON_LOAD: list[Callable[[Operator], None]] = []

# Registrations last as long as their library, which a second import must find again.
_libraries: dict[str, torch.library.Library] = {}


def load(plugin: Any, module: ModuleType) -> None:
    """Defines `torch.ops.<namespace>.<name>` and `module.<name>` for each operator."""
    if plugin.protocol > PROTOCOL:
        raise ImportError(f"{module.__name__} was built for a later ascend-ops: upgrade that")
    if plugin.namespace not in _libraries:
        _register(plugin)
        _host_cache.include(plugin)
    loaded = [operator for operator in OPERATORS.values() if operator.namespace == plugin.namespace]
    for name in plugin.names:
        overloads = [operator for operator in loaded if operator.name == name]
        setattr(module, name, _function(overloads, module.__name__))
    vars(module)["__all__"] = list(plugin.names)


def _register(plugin: Any) -> None:
    library = torch.library.Library(plugin.namespace, "FRAGMENT")
    operators = [Operator(plugin.namespace, native) for native in plugin.operators()]
    by_id = {operator.id: operator for operator in operators}
    layout = gate_layout()
    gate = layout is not None and plugin.find_gate(*layout)
    for operator in operators:
        _define(library, operator)
        register_autocast(library, operator)
        autograd = AutogradKernel(operator, derivative_of(operator, by_id))
        if gate and operator.spec["twin"]:
            _register_gate(library, operator, autograd)
        else:
            library.impl(operator.op, autograd, "Autograd", with_keyset=True)
    OPERATORS.update(by_id)
    _libraries[plugin.namespace] = library
    for notify, operator in itertools.product(ON_LOAD, operators):
        notify(operator)


def _define(library: torch.library.Library, operator: Operator) -> None:
    spec, tags = operator.spec, [torch.Tag.pt2_compliant_tag]
    library.define(spec["kernel"] + spec["kernel_signature"], tags=tags)
    operator.op = operator.public = _torch_op(library, spec["kernel"])
    operator.native.register_kernel()
    torch.library.register_fake(operator.op, operator.fake, lib=library)
    if operator.mutated:
        # torch.compile cannot handle an op that returns its argument, but it sees through this.
        public = operator.id.partition("::")[2]
        library.define(public + spec["signature"], tags=tags)
        kernel = functools.partial(call_in_place, operator)
        library.impl(public, kernel, "CompositeImplicitAutograd")
        operator.public = _torch_op(library, public)


def _torch_op(library: torch.library.Library, name: str) -> Any:
    packet, _, overload = name.partition(".")
    return getattr(getattr(getattr(torch.ops, library.ns), packet), overload or "default")


def _register_gate(
    library: torch.library.Library, operator: Operator, autograd: AutogradKernel
) -> None:
    placeholder = from_tuple([None] * len(operator.outputs))
    twin = _native.plugin.twin(autograd, operator.native.keep_exception, placeholder)
    library.define(operator.spec["twin"] + operator.spec["kernel_signature"])
    library.impl(operator.spec["twin"], twin, "Autograd", with_keyset=True)
    operator.native.register_gate()


def _function(overloads: list[Operator], module: str) -> Callable[..., Any]:
    first = overloads[0]
    packet = getattr(getattr(torch.ops, first.namespace), first.name)
    op = packet if len(overloads) > 1 else getattr(packet, first.overload or "default")
    # What calling `op` calls. It saves a Python frame, but torch.compile knows only `op`.
    direct = getattr(op, "_op", op)
    # torch's own functions call a schema's `self` `input`.
    renames = "self" in first.parameters and "input" not in first.parameters

    def function(*args: Any, **kwargs: Any) -> Any:
        if renames and "input" in kwargs and "self" not in kwargs:
            kwargs["self"] = kwargs.pop("input")
        return (op if is_dynamo_compiling() else direct)(*args, **kwargs)

    # torch.compile counts recompilations per code object, so each function gets its own.
    function.__code__ = function.__code__.replace(co_name=first.name)
    function.__name__ = function.__qualname__ = first.name
    function.__module__ = module
    function.__doc__ = "\n\n".join(operator.spec["doc"] for operator in overloads)
    if len(overloads) == 1:
        vars(function)["__signature__"] = inspect.signature(first.stub)
    return function
