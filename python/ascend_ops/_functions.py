"""Finds the Python functions that a spec names for this process to run."""

import functools
import os
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


@functools.cache
def function_at(path: str) -> Any:
    """`module:function`, or from a spec that was loaded at run time `/folder/file.py:function`."""
    file, _, name = path.rpartition(":")
    return getattr(_module_of(file), name) if os.path.isabs(file) else pkgutil.resolve_name(path)


def _module_of(file: str) -> ModuleType:
    """Runs it afresh, with the modules beside it, which stay out of the program's own imports."""
    module = sys.modules[file] = ModuleType(file)
    module.__file__ = file
    folder, known = os.path.dirname(file), set(sys.modules)
    sys.path.append(folder)
    # Cached bytecode can miss an edit within the same second.
    wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
        sys.path.remove(folder)
        for name in set(sys.modules) - known:
            own_place = Path(folder, name.partition(".")[0])
            source = getattr(sys.modules[name], "__file__", None)
            if source and Path(source).with_suffix("").is_relative_to(own_place):
                del sys.modules[name]
    return module
