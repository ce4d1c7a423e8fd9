"""Torch ops from specs that are read at run time."""

import os
import sys
import threading
from pathlib import Path
from types import ModuleType

import torch

from . import _native, _plugin
from ._functions import function_at

# By namespace: the fingerprint of the specs that it has, and their operators.
_loaded: dict[str, tuple[int, ModuleType]] = {}
_lock = threading.Lock()


def load(path: str | os.PathLike[str], *, namespace: str | None = None) -> ModuleType:
    """Registers the operators of a spec, or of a folder of specs, as torch ops.

    The result has each op as an attribute. On the CPU an op runs its reference, and on an NPU its
    C function. **The spec's Python runs with your rights**, so load only specs that you trust.

    The ops are also in `torch.ops.<namespace>`. By default the namespace follows from the files,
    so that loading them again after an edit gives new ops. One that you name cannot be reused so.

    A mistake in a spec is a `ValueError`, and a file that cannot be read an `OSError`.
    """
    specs = _native.LoadedSpecs([str(Path(path).absolute())], sys.executable or None)
    if namespace is None:
        namespace = f"ascend_ops_{specs.fingerprint:016x}"
    if not (namespace.isidentifier() and namespace.isascii()):
        raise ValueError(f"`namespace` must be an identifier, got {namespace!r}")
    # The fingerprint does not cover the modules that a derivative imports.
    function_at.cache_clear()
    with _lock:
        if not _plugin.is_loaded(namespace):
            _loaded[namespace] = specs.fingerprint, _register(specs, namespace)
        elif namespace not in _loaded or _loaded[namespace][0] != specs.fingerprint:
            raise ValueError(
                f"the namespace {namespace!r} has other or older operators, and torch cannot"
                " replace those: name another, or none"
            )
        return _loaded[namespace][1]


def _register(specs: "_native.LoadedSpecs", namespace: str) -> ModuleType:
    plugin = specs.plugin(namespace)
    module = ModuleType(namespace)
    _plugin.register(plugin)
    for name in plugin.names:
        setattr(module, name, getattr(getattr(torch.ops, namespace), name))
    return module
