"""The public names of a Python package, their parameters, and torch schemas."""

import dataclasses
import functools
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch

Parameter = inspect.Parameter
# A name's `parameters` as `[name, kind]` or `[name, kind, default]`, and a class's `bases`.
Surface = dict[str, dict[str, Any]]

BY_POSITION = {"POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"}
BY_NAME = {"POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY"}
VARIADIC = {"VAR_POSITIONAL", "VAR_KEYWORD"}
PROTOCOLS = {"__bool__", "__eq__", "__getitem__", "__hash__", "__iter__", "__len__", "__str__"}


def surface(package: str) -> Surface:
    """What is in `__all__` of the package and its public modules, with the members of classes."""
    root = importlib.import_module(package)
    inner = [f"{package}.{module.name}" for module in pkgutil.iter_modules(root.__path__)]
    # The emulator's library lies in the package, and is no module.
    public = [name for name in inner if "._" not in name and ".lib" not in name]
    found: Surface = {}
    for module in [root, *map(importlib.import_module, public)]:
        found |= module_surface(module)
    return found


def module_surface(module: ModuleType) -> Surface:
    found: Surface = {}
    names = list(module.__all__)
    if "__version__" in vars(module):
        names.append("__version__")
    for name in names:
        path = f"{module.__name__}.{name}"
        value = getattr(module, name)
        found[path] = described(value)
        if inspect.isclass(value):
            for member in members(value):
                found[f"{path}.{member}"] = described(getattr(value, member, None))
    return found


def members(cls: type) -> list[str]:
    """Its fields, and the attributes that it does not merely inherit from another package."""
    package = cls.__module__.partition(".")[0]
    own = [base for base in cls.__mro__ if base.__module__.partition(".")[0] == package]
    names = {name for base in own for name, value in vars(base).items() if value is not None}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return sorted(name for name in names if name in PROTOCOLS or not name.startswith("_"))


def described(value: Any) -> dict[str, Any]:
    description: dict[str, Any] = {}
    if inspect.isclass(value):
        names = (base.__name__ for base in value.__mro__[1:-1])
        description["bases"] = [name for name in names if not name.startswith("_")]
    if inspect.isfunction(value) or inspect.ismethod(value) or has_constructor(value):
        description["parameters"] = [
            [p.name, p.kind.name, *([] if p.default is Parameter.empty else [repr(p.default)])]
            for p in inspect.signature(value).parameters.values()
            if not p.name.startswith("_")
        ]
    return description


def has_constructor(value: Any) -> bool:
    return inspect.isclass(value) and inspect.isfunction(value.__init__)


def breaks(released: Surface, current: Surface) -> Iterator[str]:
    for name, old in released.items():
        if name not in current:
            yield f"{name} is gone"
            continue
        new = current[name]
        for base in set(old.get("bases", [])) - set(new.get("bases", [])):
            yield f"{name} is no longer a {base}"
        if ("parameters" in old) != ("parameters" in new) and "bases" not in old:
            yield f"{name} changed between a value and a function"
        elif "parameters" in old:
            lost = parameter_breaks(old["parameters"], new.get("parameters", []))
            yield from (f"{name}: {what}" for what in lost)


def parameter_breaks(old: list[list[str]], new: list[list[str]]) -> Iterator[str]:
    by_position = [parameter for parameter in new if parameter[1] in BY_POSITION]
    by_name = {parameter[0]: parameter for parameter in new if parameter[1] in BY_NAME}
    served = []
    for position, (name, kind, *default) in enumerate(old):
        if kind in VARIADIC:
            if kind not in (parameter[1] for parameter in new):
                yield f"`{name}` is gone"
            continue
        ways = [by_name.get(name)] if kind in BY_NAME else []
        if kind in BY_POSITION:
            ways.append(by_position[position] if position < len(by_position) else None)
        now = ways[0]
        served.append(now)
        if now is None or now != ways[-1]:
            yield f"`{name}` cannot be passed as before"
        elif default and now[2:] != default:
            yield f"`{name}` no longer defaults to {default[0]}"
    for parameter in new:
        name, kind, *default = parameter
        if parameter not in served and not default and kind not in VARIADIC:
            yield f"`{name}` is new and required"


def schemas(namespace: str) -> list[str]:
    """Those of the public operators that are registered in a namespace of torch's."""
    every = map(str, torch._C._jit_get_all_schemas())
    ours = (schema for schema in every if schema.startswith(f"{namespace}::"))
    return sorted(schema for schema in ours if not schema.startswith(f"{namespace}::_"))


def schema_breaks(released: list[str], current: list[str]) -> Iterator[str]:
    """By torch's own rule for backward compatibility."""
    parse = functools.cache(torch._C.parse_schema)
    for old in released:
        if not any(parse(new).is_backward_compatible_with(parse(old)) for new in current):
            yield f"no operator serves {old}"
