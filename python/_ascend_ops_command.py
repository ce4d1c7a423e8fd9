"""The `ascend-ops` command.

It stands outside the package, whose import would import torch: that takes seconds, and beside
torch_npu it fails until `ascend-ops emulate` has supplied a CANN.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path


def main() -> int:
    package = Path(__file__).with_name("ascend_ops")
    spec = PathFinder.find_spec("ascend_ops._native", [str(package)])
    if spec is None or spec.loader is None:
        sys.exit(f"ascend-ops: its extension module is not in {package}; install the package again")
    native = module_from_spec(spec)
    spec.loader.exec_module(native)

    for library in package.glob("libascend_ops_cann*.so"):
        os.environ.setdefault("ASCEND_OPS_EMULATOR_LIBRARY", str(library))
    # Python's own handler would not run until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return int(native.run_command(["ascend-ops", *sys.argv[1:]]))


if __name__ == "__main__":
    sys.exit(main())
