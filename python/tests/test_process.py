"""Threads, forks and memory."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from processes import run_python

import ascend_ops


def quantise(x):
    return ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, torch.ones(x.shape[-1]))


def test_python_threads_get_their_own_results_and_errors():
    inputs = [torch.randn(64 + seed, 2048) for seed in range(6)]
    expected = [quantise(x) for x in inputs]

    def work(index):
        for _ in range(5):
            torch.testing.assert_close(quantise(inputs[index]), expected[index], rtol=0, atol=0)
            with pytest.raises(RuntimeError, match=f"got {2 * index + 1}$"):
                ascend_ops.npu_swiglu(torch.ones(2 * index + 1, requires_grad=True))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def test_kernels_run_on_torchs_pool():
    alone, with_us, with_torch, same = run_python("""
        import os
        def threads(): return len(os.listdir("/proc/self/task"))
        torch.set_num_threads(1)
        x, gamma = torch.randn(512, 4096), torch.ones(4096)
        first = threads()
        serial = ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, gamma)
        print(threads() - first)
        torch.set_num_threads(3)
        first = threads()
        parallel = ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, gamma)
        print(threads() - first)
        x.exp()
        print(threads() - first, all(map(torch.equal, serial, parallel)))
    """)
    assert (alone, with_us, with_torch, same) == ("0", "2", "2", "True")


def test_a_forked_child_runs_serially():
    assert run_python("""
        import ctypes, os, signal
        torch.set_num_threads(2)
        x, gamma = torch.randn(512, 4096), torch.ones(4096)
        def run():
            y = ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, gamma)[0]
            return ctypes.string_at(y.data_ptr(), y.nbytes)
        x.exp()
        expected = run()
        if not os.fork():
            signal.alarm(120)
            os._exit(run() != expected)
        print(os.wait()[1])
    """) == ["0"]


def test_contiguous_inputs_are_not_copied():
    (growth,) = run_python("""
        from resource import RUSAGE_SELF, getrusage
        ascend_ops.repeat_interleave(torch.ones(2, 2), torch.tensor([1, 0]), 0)
        x, repeats = torch.ones(1024, 65536), torch.zeros(1024, dtype=torch.long)
        repeats[0] = 1
        before = getrusage(RUSAGE_SELF).ru_maxrss
        assert ascend_ops.repeat_interleave(x, repeats, 0).shape == (1, 65536)
        print((getrusage(RUSAGE_SELF).ru_maxrss - before) * 1024 / x.nbytes)
    """)
    assert float(growth) < 0.1


def test_modes_and_the_profiler_see_the_public_op_once():
    from torch.utils._python_dispatch import TorchDispatchMode

    seen = []

    class Record(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(str(func))
            return func(*args, **(kwargs or {}))

    x = torch.ones(2, 8)
    with Record():
        ascend_ops.npu_swiglu(x)
    assert seen == ["ascend_ops.npu_swiglu.default"]
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        ascend_ops.npu_swiglu(x)
    assert [event.name for event in profile.events()].count("ascend_ops::npu_swiglu") == 1
