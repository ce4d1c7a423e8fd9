"""Large CPU outputs reuse the memory of freed ones, and are ordinary tensors all the same."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from processes import run_python

import ascend_ops

MIB = 1 << 20
KNOWN_TORCH = (2, 14) <= torch.__version__ < (2, 17)

PRELUDE = """
    import os
    def filled(value, mib):
        return ascend_ops.repeat_interleave(torch.full((1, 1 << 18), float(value)), mib, 0)
    def resident_mib():
        with open("/proc/self/statm") as statm:
            return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
    filled(0, 1)
"""


def filled(value, mib):
    return ascend_ops.repeat_interleave(torch.full((1, MIB // 4), float(value)), mib, 0)


@pytest.mark.parametrize("stable_only", [False, True])
def test_a_freed_output_is_kept_for_the_next_unless_that_is_switched_off(monkeypatch, stable_only):
    monkeypatch.setenv("ASCEND_OPS_STABLE_ONLY", str(int(stable_only)))
    source = """
    start = resident_mib()
    filled(1, 64)
    kept = resident_mib() - start
    second = filled(2, 60)
    print(kept > 48, resident_mib() - start < 80, second.untyped_storage().nbytes() >> 20)
    print(second.min().item(), second.max().item())
    """
    kept = str(KNOWN_TORCH and not stable_only)
    assert run_python(PRELUDE + source) == [kept, "True", "60", "2.0", "2.0"]


def test_at_most_256_mib_are_kept():
    source = """
    start = resident_mib()
    outputs = [filled(1, mib) for mib in (40, 50, 64, 80, 100, 128, 160, 300)]
    print(resident_mib() - start)
    del outputs
    print(resident_mib() - start)
    """
    held, kept = map(int, run_python(PRELUDE + source))
    assert held > 900
    assert kept < 256 + 16


def test_a_call_frees_what_is_kept_and_spares_live_outputs():
    source = """
    live = filled(1, 8)
    ascend_ops.empty_host_cache()
    start = resident_mib()
    filled(2, 64)
    print(ascend_ops.empty_host_cache() >> 20, resident_mib() - start < 16)
    print(ascend_ops.empty_host_cache(), live.unique().item())
    """
    assert run_python(PRELUDE + source) == ["64" if KNOWN_TORCH else "0", "True", "0", "1.0"]


def test_a_forked_child_frees_and_makes_outputs():
    source = """
    import ctypes, signal
    inherited, _ = filled(1, 8), filled(2, 8).shape
    if not os.fork():
        signal.alarm(120)
        del inherited
        own = ascend_ops.repeat_interleave(torch.ones(1), 1 << 21)
        os._exit(ctypes.c_float.from_address(own.data_ptr()).value != 1)
    print(os.wait()[1], inherited.max().item())
    """
    assert run_python(PRELUDE + source) == ["0", "1.0"]


def test_memory_that_anything_still_refers_to_is_not_reused():
    view, alias = filled(1, 1)[:, 5:], filled(2, 1).detach()
    storage, lazy = filled(3, 1).untyped_storage(), torch._lazy_clone(filled(4, 1))
    later = [filled(9, 1) for _ in range(6)]
    held = [view, alias, torch.empty(0).set_(storage), lazy, *later]
    assert [tensor.unique().item() for tensor in held] == [1, 2, 3, 4] + [9] * 6


def test_a_reused_output_can_be_resized_shared_and_saved():
    for value in (1, 2):
        grown, emptied, shared, saved = (filled(value, 1) for _ in range(4))
        assert grown.resize_(3, MIB // 4)[0].unique().item() == value
        assert emptied.untyped_storage().resize_(0).nbytes() == 0
        assert shared.share_memory_().unique().item() == value
        torch.save(saved, file := io.BytesIO())
        assert torch.load(io.BytesIO(file.getvalue())).equal(saved)
        del grown, emptied, shared, saved


def test_threads_never_get_the_same_block():
    def work(value):
        return {filled(value, 1).aminmax()[end].item() for end in (0, 1) for _ in range(50)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [{0}, {1}, {2}, {3}]
