"""The settings that CANN sees at our first phases and at torch_npu's, from the emulator's trace."""

import contextlib
import ctypes
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch_npu
from task_queue import JOINS_QUEUE, QUEUE_MODE

import ascend_ops

SETTINGS = ("deterministic", "strong_consistency", "cores")
ALL_CORES = {"cube": 20, "vector": 40}
CANN = ctypes.CDLL("libascendcl.so")


@pytest.fixture
def traced():
    """Gives the RMSNorm calls since the last time."""

    def calls():
        torch.npu.synchronize()
        return [json.loads(line) for line in trace.readlines() if "aclnnRmsNorm" in line]

    with open(os.environ["TRACE_FILE"]) as trace:
        torch.npu.synchronize()
        trace.seek(0, os.SEEK_END)
        yield calls


@pytest.fixture
def inputs():
    tensors = torch.ones(2, 64).npu(), torch.ones(64).npu()
    torch.npu.synchronize()
    return tensors


@pytest.fixture
def seen(traced, inputs):
    """Our call comes first, so that it cannot profit from what torch_npu's has set."""

    def settings():
        ascend_ops.npu_rms_norm(*inputs)
        torch_npu.npu_rms_norm(*inputs)
        ours, theirs = ({key: call[key] for key in SETTINGS} for call in traced())
        assert ours == theirs
        return ours

    return settings


@contextlib.contextmanager
def deterministic():
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def limited_stream(cube, vector):
    stream = torch.npu.Stream()
    torch.npu.set_stream_limit(stream, cube, vector)
    return stream


def test_deterministic_mode_is_followed(seen):
    assert seen()["deterministic"] == {"process": 0, "context": 0}
    with deterministic():
        assert seen()["deterministic"] == {"process": 1, "context": 1}
    assert seen()["deterministic"] == {"process": 0, "context": 0}


@pytest.mark.filterwarnings("ignore:.*deterministic")
def test_the_deterministic_level_is_followed(seen):
    torch.npu.set_deterministic_level(2)
    try:
        # Earlier releases pass a level on only as they initialise an NPU.
        expected = 2 if torch.__version__ >= "2.14" else 1
        assert seen()["deterministic"]["process"] == expected
    finally:
        torch.npu.set_deterministic_level(0)
    assert seen()["deterministic"]["process"] == 0


def test_the_mode_is_not_changed_under_queued_first_phases(traced, inputs, held_queue):
    with held_queue(drained=QUEUE_MODE == 2 or not JOINS_QUEUE):
        torch_npu.npu_rms_norm(*inputs)
        with deterministic():
            ascend_ops.npu_rms_norm(*inputs)
    assert [call["deterministic"]["process"] for call in traced()] == [0, 1]


def test_each_streams_core_limits_are_followed(seen):
    for cube, vector in [(4, 8), (6, 12)]:
        with torch.npu.stream(limited_stream(cube, vector)):
            assert seen()["cores"] == {"cube": cube, "vector": vector}
    assert seen()["cores"] == ALL_CORES


def test_a_new_thread_follows_both(seen):
    stream = limited_stream(2, 4)

    def work():
        with torch.npu.stream(stream):
            return seen()

    with deterministic(), ThreadPoolExecutor(1) as pool:
        settings = pool.submit(work).result()
    assert settings["deterministic"]["process"] == 1
    assert settings["cores"] == {"cube": 2, "vector": 4}


def test_the_second_phase_has_the_core_limits(inputs, hold_library):
    cube = ctypes.c_uint()
    with torch.npu.stream(limited_stream(3, 6)):
        ascend_ops.npu_rms_norm(*inputs)
        # A plugin that cannot join the queue runs both phases on this thread.
        if JOINS_QUEUE:
            hold_library.ask_for_cores(CANN.aclrtGetResInCurrentThread, 0, ctypes.byref(cube))
        else:
            assert CANN.aclrtGetResInCurrentThread(0, ctypes.byref(cube)) == 0
    torch.npu.synchronize()
    assert cube.value == 3


def test_a_cache_key_that_is_left_on_the_thread_is_not_ours(traced, inputs):
    # What torch_npu has done by the time that a first phase of its own fails.
    CANN.InitPTACacheThreadLocal()
    CANN.SetPTAHashKey(ctypes.c_uint64(7))
    ascend_ops.npu_rms_norm(*inputs)
    torch_npu.npu_rms_norm(*inputs)
    ours, theirs = traced()
    assert ours["cache_key"] is None
    assert theirs["cache_key"] is not None
