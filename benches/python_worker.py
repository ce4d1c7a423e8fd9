"""What the Python worker adds to a call: `ascend-ops emulate -- python benches/python_worker.py`.

It launches and waits for operators on a few values, in turns. Each pair has one that the emulator
computes itself, and one that PyTorch does.
"""

import ctypes as c
import itertools
import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "python/tests/worker"))
from client import CANN, DTYPES, Tensor, allocate, create, prepare

ROUNDS, CALLS = 15, 500
WORKSPACE = allocate(1 << 16)
a, b, out = (Tensor("f", range(16)) for _ in range(3))
numbers = itertools.count(1)


def new_scalar():
    return create("Scalar", c.byref(c.c_double(next(numbers))), DTYPES["d"])


def of_new_size():
    """More sizes come round than any cache holds."""
    return Tensor("f", [0] * (1 + next(numbers) % 2003))


PAIRS = {
    "the same call again": [
        lambda: ("aclnnMaximum", a, b, out),
        lambda: ("aclnnMseLoss", a, b, c.c_int64(0), out),
    ],
    "a new scalar each time": [
        lambda: ("aclnnMuls", a, new_scalar(), out),
        lambda: ("aclnnXLogYScalarOther", a, new_scalar(), out),
    ],
    "a new size each time": [
        lambda: ("aclnnMaximum", x := of_new_size(), x, x),
        lambda: ("aclnnMseLoss", x := of_new_size(), x, c.c_int64(0), x),
    ],
}


def microseconds(make_call):
    calls = [make_call() for _ in range(CALLS)]
    launch, start = getattr(CANN, calls[0][0]), time.perf_counter()
    for call in calls:
        status, size, executor = prepare(*call)
        status = status or launch(WORKSPACE, size, executor, None)
        if status or CANN.aclrtSynchronizeStream(None):
            sys.exit(CANN.aclGetRecentErrMsg().decode())
    return (time.perf_counter() - start) / CALLS * 1e6


for title, pair in PAIRS.items():
    rounds = [[*map(microseconds, pair)] for _ in range(1 + ROUNDS)][1:]
    own, python = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{title}: emulator {own:.0f} us, worker {python:.0f} us, {python - own:.0f} us more")
