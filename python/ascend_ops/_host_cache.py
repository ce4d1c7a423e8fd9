"""The freed CPU memory that is kept for later outputs."""

from typing import Any

from . import _native

# By namespace. Each native module has a cache of its own.
_plugins: dict[str, Any] = {_native.plugin.namespace: _native.plugin}


def include(plugin: Any) -> None:
    """Has `empty_host_cache` reach a plugin, unless that was built before it could."""
    if hasattr(plugin, "empty_host_cache"):
        _plugins.setdefault(plugin.namespace, plugin)


def empty_host_cache() -> int:
    """Frees the CPU memory that is kept for later outputs, and returns how many bytes that was.

    Live tensors are not affected. It covers the operators of other wheels too.
    """
    return sum(plugin.empty_host_cache() for plugin in list(_plugins.values()))
