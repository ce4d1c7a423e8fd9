"""Lets a spec's Python file import the modules that lie beside it, which no other file sees.

The worker has this file too, through a link in `crates/worker/python`. It may run where the
package is not installed, so only the standard library is imported here.
"""

import itertools
import os
import sys
from types import ModuleType


class Neighbours:
    """The modules of one folder. They are in `sys.modules` only within `with`.

    So two folders may each have a `helpers.py`, and the program a third.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self.modified_at: list[int | None] = []

    def have_changed(self) -> bool:
        """Whether one has been edited since it was imported."""
        return self.modified_at != [*map(_modified_at, self.modules.values())]

    def __enter__(self) -> None:
        self.others = len(sys.modules)
        sys.path.append(self.folder)
        sys.modules.update(self.modules)
        # Cached bytecode can miss an edit within the same second.
        self.wrote_no_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True

    def __exit__(self, *_: object) -> None:
        sys.dont_write_bytecode = self.wrote_no_bytecode
        if self.folder in sys.path:
            sys.path.remove(self.folder)
        if len(sys.modules) > self.others + len(self.modules):
            new = dict(itertools.islice(sys.modules.copy().items(), self.others, None))
            self.modules = {name: new[name] for name in new if self._holds(name, new)}
            self.modified_at = [*map(_modified_at, self.modules.values())]
        for name in self.modules:
            sys.modules.pop(name, None)

    def _holds(self, name: str, modules: dict[str, ModuleType]) -> bool:
        """Whether the module `name` is, or is part of, one of `modules` that lies in the folder."""
        top = name.partition(".")[0]
        spec = getattr(modules.get(top), "__spec__", None)
        places = [spec.origin or "", *(spec.submodule_search_locations or [])] if spec else []
        return any(os.path.dirname(place) == self.folder for place in places)


def _modified_at(module: ModuleType) -> int | None:
    try:
        return os.stat(module.__file__ or "").st_mtime_ns
    except (AttributeError, OSError, TypeError):
        return None
