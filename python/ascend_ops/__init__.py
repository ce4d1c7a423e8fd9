"""Ascend NPU operators for PyTorch that also run on the CPU.

Each is `ascend_ops.<name>` and `torch.ops.ascend_ops.<name>`, with torch_npu's arguments.
`load` adds operators of your own, from their specs.
"""

import importlib.util
import sys
from typing import TYPE_CHECKING

from . import _native
from ._host_cache import empty_host_cache as empty_host_cache
from ._native import __version__ as __version__

if TYPE_CHECKING:
    from ._load import load as load
    from ._stubs import *  # noqa: F403
elif importlib.util.find_spec("torch"):
    from . import _support

    _support.require_supported_torch()

    from . import _plugin
    from ._load import load as load

    _plugin.load(_native.plugin, sys.modules[__name__])
else:

    def __getattr__(name: str) -> object:
        if name == "load" or name in _native.plugin.names:
            raise ImportError(f"ascend_ops.{name} needs PyTorch, which is not installed")
        raise AttributeError(f"module 'ascend_ops' has no attribute {name!r}")
