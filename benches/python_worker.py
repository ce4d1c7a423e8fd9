"""What the Python worker adds to a call: `ascend-ops emulate -- python benches/python_worker.py`.

It launches and waits for two operators on a few values, in turns: `aclnnMaximum`, which the
emulator computes itself, and `aclnnMseLoss`, which PyTorch does.
"""

import ctypes as c
import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "python/tests/worker"))
from client import CANN, Tensor, allocate, prepare

ROUNDS, CALLS = 15, 500
WORKSPACE = allocate(1 << 16)


def microseconds(name, *arguments):
    launch, start = getattr(CANN, name), time.perf_counter()
    for _ in range(CALLS):
        status, size, executor = prepare(name, *arguments)
        status = status or launch(WORKSPACE, size, executor, None)
        if status or CANN.aclrtSynchronizeStream(None):
            sys.exit(CANN.aclGetRecentErrMsg().decode())
    return (time.perf_counter() - start) / CALLS * 1e6


a, b, out = (Tensor("f", range(16)) for _ in range(3))
calls = [("aclnnMaximum", a, b, out), ("aclnnMseLoss", a, b, c.c_int64(0), out)]
rounds = [[microseconds(*call) for call in calls] for _ in range(1 + ROUNDS)][1:]
own, python = (statistics.median(times) for times in zip(*rounds, strict=True))
print(f"in the emulator {own:.0f} us, in the worker {python:.0f} us: {python - own:.0f} us more")
