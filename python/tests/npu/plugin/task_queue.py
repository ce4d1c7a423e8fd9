"""Fixtures that control torch_npu's task queue. test_plugin.py loads this file as a plugin."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

import pytest
import torch
import torch_npu

QUEUE_MODE = int(os.environ["TASK_QUEUE_ENABLE"])
QUEUE_IS_ON = QUEUE_MODE != 0
JOINS_QUEUE = QUEUE_IS_ON and os.environ.get("ASCEND_OPS_STABLE_ONLY") != "1"


@pytest.fixture(scope="session")
def hold_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("hold") / "hold_queue.so"
    source = Path(__file__).with_name("hold_queue.cpp")
    vendor = Path(torch_npu.__file__).with_name("lib") / "libtorch_npu.so"
    subprocess.run(
        ["c++", "-std=c++17", "-shared", "-fPIC", source, vendor, "-o", library], check=True
    )
    loaded = ctypes.CDLL(library)
    loaded.release.restype = ctypes.c_bool
    return loaded


@pytest.fixture
def held_queue(hold_library):
    """Work that is given inside this context piles up in the queue."""

    @contextlib.contextmanager
    def held(drained=not JOINS_QUEUE):
        torch.npu.synchronize()
        hold_library.hold(200 if drained else 60_000)
        try:
            yield
        finally:
            still_held = hold_library.release()
        assert still_held != drained

    return held
