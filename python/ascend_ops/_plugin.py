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
from ._autograd import AutogradKernel
from ._functional import register_functional
from ._operator import Operator
from ._protocol1 import Protocol1Adapter
from ._results import from_tuple
from ._support import gate_layout
from ._wrappers import call_wrapper

# The version of what a native plugin hands to `load`. Other wheels are built against it.
PROTOCOL = 2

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
    if not is_loaded(plugin.namespace):
        register(plugin)
        _host_cache.include(plugin)
    names = plugin.names
    attributes = vars(module)

    def make_function(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        wanted = (plugin.namespace, name)
        overloads = [each for each in OPERATORS.values() if (each.namespace, each.name) == wanted]
        return attributes.setdefault(name, _function(overloads, module.__name__))

    # A function's signature and documentation need its spec, so each is made when first wanted.
    attributes["__getattr__"] = make_function
    attributes["__dir__"] = lambda: sorted({*attributes, *names})
    attributes["__all__"] = list(names)


def is_loaded(namespace: str) -> bool:
    return namespace in _libraries


def register(plugin: Any) -> None:
    """Tells the dispatcher of every op now: TorchScript and compiled packages look only there."""
    library = torch.library.Library(plugin.namespace, "FRAGMENT")
    natives = plugin.operators()
    if plugin.protocol == 1:
        natives = map(Protocol1Adapter, natives)
    operators = [Operator(plugin.namespace, native) for native in natives]
    by_id = {operator.id: operator for operator in operators}
    layout = gate_layout()
    gate = layout is not None and plugin.find_gate(*layout)
    for operator in operators:
        _define(library, operator)
        register_autocast(library, operator)
        autograd = AutogradKernel(operator, by_id)
        if gate and operator.outline["twin"]:
            _register_gate(library, operator, autograd)
        else:
            library.impl(operator.outline["kernel"], autograd, "Autograd", with_keyset=True)
    OPERATORS.update(by_id)
    _libraries[plugin.namespace] = library
    for notify, operator in itertools.product(ON_LOAD, operators):
        notify(operator)


def _define(library: torch.library.Library, operator: Operator) -> None:
    outline = operator.outline
    tags = [torch.Tag.pt2_compliant_tag]
    library.define(outline["kernel"] + outline["kernel_signature"], tags=tags)
    operator.native.register_kernel()
    torch.library.register_fake(operator.op, operator.fake, lib=library)
    for wrapper in outline["wrappers"]:
        library.define(wrapper["name"] + wrapper["signature"], tags=tags)
        kernel = functools.partial(call_wrapper, operator, wrapper["results"])
        library.impl(wrapper["name"], kernel, "CompositeImplicitAutograd")
    if outline["functional_signature"]:
        register_functional(library, operator)


def _register_gate(
    library: torch.library.Library, operator: Operator, autograd: AutogradKernel
) -> None:
    outline = operator.outline
    placeholder = from_tuple([[] if is_list else None for is_list in outline["lists"]])
    twin = _native.plugin.twin(autograd, operator.native.keep_exception, placeholder)
    library.define(outline["twin"] + outline["kernel_signature"])
    library.impl(outline["twin"], twin, "Autograd", with_keyset=True)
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
        vars(function)["__signature__"] = inspect.signature(first.generated["stub"])
    return function
