"""Serves the wheels that were built with version 1 of the plugin protocol."""

from types import EllipsisType
from typing import Any

from torch import Tensor


def split_shape(tensor: Tensor | None, *widths: int | EllipsisType | None) -> list[Any]:
    """Their generated code's `bind_dims`: a size for `None`, a group, or the rest for `...`."""
    if tensor is None:
        return [0 if width is None else [] for width in widths]
    sizes = list(tensor.shape)
    rest = len(sizes) - sum(1 if width is None else width for width in widths if width is not ...)
    pieces: list[Any] = []
    for width in widths:
        if width is None:
            pieces.append(sizes.pop(0))
        else:
            count = rest if width is ... else width
            pieces.append(sizes[:count])
            del sizes[:count]
    return pieces


class Protocol1Adapter:
    """The native half of one of their operators, in today's form."""

    def __init__(self, native: Any) -> None:
        self._native = native
        old = native.description
        source = f"from {__name__} import split_shape\n{old['source']}ints = lambda *_: []\n"
        self.description = {"dtype_groups": [], **old, "added": 0, "int_outputs": []}
        self.description["source"] = source
        # Only an operator that changes arguments has a wrapper, whose name the kernel's ends with.
        results = list(range(len(old["outputs"])))
        wrapper = {"name": old["kernel"][1:], "signature": old["signature"], "results": results}
        self.outline = old | {
            "lists": [False] * (len(old["outputs"]) - len(old["mutated"])),
            "wrappers": [wrapper] if old["mutated"] else [],
            "functional_signature": None,
        }

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)
