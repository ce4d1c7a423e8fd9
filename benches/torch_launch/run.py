"""The host cost of one launch from PyTorch: our op beside torch_npu's, and the bare C calls.

    pip install . torch-npu
    python benches/torch_launch/run.py

Each queue mode gets a process on the emulator, with kernels off. In it the contenders take turns,
in batches that end with a synchronise. Ratios are the median over those turns.
"""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CALLS = 200
MODES = {"0": "off", "1": "default"}
TARGETS = {"off": 1.3, "default": 1.0}
HEADER = """\
| Queue | Autograd | Ours, µs | torch_npu, µs | Bare C calls, µs | Ours / torch_npu |
|---|---|--:|--:|--:|--:|"""

Batch = Callable[[], None]


def repeated(op: Callable[..., Any], x1: Any, x2: Any, gamma: Any) -> Batch:
    def batch() -> None:
        for _ in range(CALLS):
            op(x1, x2, gamma)

    return batch


def bare_calls(tensors: list[Any], stream: int) -> Batch:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("bare.c"), Path(folder, "bare.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        ctypes.CDLL("libopapi.so", ctypes.RTLD_GLOBAL)
        launch = ctypes.CDLL(str(library)).launch

    def batch() -> None:
        data = (ctypes.c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))
        if status := launch(CALLS, data, ctypes.c_void_p(stream)):
            sys.exit(f"the bare C calls failed with status {status}")

    return batch


def take_turns(batches: list[Batch], finish: Batch, turns: int) -> list[list[float]]:
    """Each contender's µs per call, in every turn after the first."""
    times: list[list[float]] = [[] for _ in batches]
    for turn in range(turns + 1):
        order = list(zip(batches, times, strict=True))
        for batch, own in order if turn % 2 else reversed(order):
            start = time.perf_counter()
            batch()
            finish()
            own.append((time.perf_counter() - start) / CALLS * 1e6)
    return [own[1:] for own in times]


def measure(turns: int) -> None:
    import torch
    import torch_npu

    import ascend_ops

    inputs = [torch.ones(shape, dtype=torch.half).npu() for shape in [(4, 16), (4, 16), (16,)]]
    ops = [module.npu_add_rms_norm_dynamic_quant for module in (ascend_ops, torch_npu)]
    ours, theirs = ([(y.dtype, y.shape) for y in op(*inputs)] for op in ops)
    if ours != theirs:
        sys.exit(f"the outputs differ: {ours} and {theirs}")
    tensors = [*inputs, *ops[1](*inputs), torch.empty(1 << 20, dtype=torch.uint8, device="npu")]
    batches = [repeated(op, *inputs) for op in ops]
    batches.append(bare_calls(tensors, torch.npu.current_stream().npu_stream))

    for context, name in [(torch.inference_mode, "`inference_mode`"), (torch.enable_grad, "on")]:
        with context():
            times = take_turns(batches, torch.npu.synchronize, turns)
        ratio = statistics.median(a / b for a, b in zip(times[0], times[1], strict=True))
        medians = " | ".join(f"{statistics.median(own):.1f}" for own in times)
        mode = MODES[os.environ["TASK_QUEUE_ENABLE"]]
        missed = " (missed)" if ratio > TARGETS[mode] else ""
        print(f"| {mode} | {name} | {medians} | {ratio:.2f}{missed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a launch from PyTorch on the emulator.")
    parser.add_argument("--turns", type=int, default=200, help=f"batches of {CALLS} calls")
    parser.add_argument("--emulated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.emulated:
        return measure(options.turns)
    print(HEADER, flush=True)
    emulate = [sys.executable, "-m", "_ascend_ops_command", "emulate", "--no-compute", "--"]
    child = [sys.executable, __file__, "--emulated", f"--turns={options.turns}"]
    for mode in MODES:
        subprocess.run(emulate + child, env=os.environ | {"TASK_QUEUE_ENABLE": mode}, check=True)


if __name__ == "__main__":
    main()
