"""Finds the Python functions that a spec names for this process to run."""

import functools
import os
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ._neighbours import Neighbours


@functools.cache
def function_at(path: str) -> Any:
    """`module:function`, or from a spec that was loaded at run time `/folder/file.py:function`."""
    file, _, name = path.rpartition(":")
    return getattr(_module_of(file), name) if os.path.isabs(file) else pkgutil.resolve_name(path)


def _module_of(file: str) -> ModuleType:
    """Runs it afresh, with the modules beside it, which stay out of the program's own imports."""
    module = sys.modules[file] = ModuleType(file)
    module.__file__ = file
    with Neighbours(os.path.dirname(file)):
        exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return module
