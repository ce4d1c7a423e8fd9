"""Core operators under torch_npu on the emulator, against PyTorch's own CPU kernels.

    pip install . torch-npu
    python benches/core_operators.py [WORD...]

Both sides run the same expression in one process, and take turns in batches that end with a
synchronise. Ratios are the median over those turns. Exit status: 0 if the results agree, whatever
the speed.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from speed.allocator import NO_FRESH_PAGES

SHAPE = (1024, 1024)
TARGET = 2.0
BATCH_SECONDS = 0.01
PAUSE_SECONDS = 0.03
"""After a batch, PyTorch's threads spin for a while on the cores that the emulator needs."""

HEADER = """\
| Expression | Dtype | Emulator, µs | PyTorch, µs | Emulator / PyTorch |
|---|---|--:|--:|--:|"""

Expression = Callable[[Any, Any], Any]


def expressions() -> dict[str, Expression]:
    import torch

    other = {torch.float32: torch.bfloat16, torch.bfloat16: torch.float32}
    has_bf16_product = torch.ops.mkldnn._is_mkldnn_bf16_supported()

    def product(x: Any, y: Any) -> Any:
        if x.is_cpu and x.dtype == torch.bfloat16 and not has_bf16_product:
            # PyTorch's plain loops for bf16 would be a peer that anything beats.
            return (x.float() @ y.float()).bfloat16()
        return x @ y

    return {
        "x @ y": product,
        "x @ y.T": lambda x, y: product(x, y.T),
        "x + y": lambda x, y: x + y,
        "x.softmax(-1)": lambda x, y: x.softmax(-1),
        "x.sum()": lambda x, y: x.sum(),
        "x.sum(-1)": lambda x, y: x.sum(-1),
        "x.to(other)": lambda x, y: x.to(other[x.dtype]),
    }


def seconds(expression: Expression, inputs: list[Any], calls: int) -> float:
    """The time of one call, with its share of the wait for the results."""
    import torch

    start = time.perf_counter()
    for _ in range(calls):
        expression(*inputs)
    if inputs[0].is_npu:
        torch.npu.synchronize()
    return (time.perf_counter() - start) / calls


def check_agreement(expression: Expression, ours: list[Any], theirs: list[Any]) -> None:
    """Allows for the order of a sum: two bf16 places, and a floor scaled to the tensor."""
    import torch

    actual, expected = expression(*ours).cpu(), expression(*theirs)
    rtol = 2**-6 if actual.dtype == torch.bfloat16 else 1e-4
    atol = 1e-5 * expected.abs().max().item()
    torch.testing.assert_close(actual, expected, rtol=rtol, atol=atol)


def take_turns(expression: Expression, sides: list[list[Any]], turns: int) -> list[list[float]]:
    """Each side's seconds per call, in every turn after the first."""
    calls = [math.ceil(BATCH_SECONDS / seconds(expression, inputs, 2)) for inputs in sides]
    times: list[list[float]] = [[] for _ in sides]
    for turn in range(turns + 1):
        order = list(zip(sides, calls, times, strict=True))
        for inputs, count, own in order if turn % 2 else reversed(order):
            time.sleep(PAUSE_SECONDS)
            seconds(expression, inputs, 1)
            own.append(seconds(expression, inputs, count))
    return [own[1:] for own in times]


def measure(words: list[str], turns: int) -> None:
    import torch
    import torch_npu  # noqa: F401

    chosen = {
        name: expression
        for name, expression in expressions().items()
        if not words or any(word in name for word in words)
    }
    if not chosen:
        sys.exit(f"no expression has any of {words}")
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {list(SHAPE)}\n")
    print(HEADER)
    torch.manual_seed(0)
    for name, expression in chosen.items():
        for label, dtype in [("f32", torch.float32), ("bf16", torch.bfloat16)]:
            on_cpu = [torch.randn(SHAPE, dtype=dtype) for _ in range(2)]
            on_npu = [tensor.npu() for tensor in on_cpu]
            check_agreement(expression, on_npu, on_cpu)
            times = take_turns(expression, [on_npu, on_cpu], turns)
            ratio = statistics.median(a / b for a, b in zip(*times, strict=True))
            medians = " | ".join(f"{statistics.median(own) * 1e6:.0f}" for own in times)
            missed = " (missed)" if ratio > TARGET else ""
            print(f"| `{name}` | {label} | {medians} | {ratio:.2f}{missed} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times core operators on the emulator.")
    parser.add_argument("words", nargs="*", help="keep the expressions that have one")
    parser.add_argument("--turns", type=int, default=15, help="batches of each side")
    parser.add_argument("--emulated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.emulated:
        return measure(options.words, options.turns)
    emulate = [sys.executable, "-m", "_ascend_ops_command", "emulate", "--"]
    child = [sys.executable, __file__, "--emulated", *sys.argv[1:]]
    sys.exit(subprocess.run(emulate + child, env=os.environ | NO_FRESH_PAGES).returncode)


if __name__ == "__main__":
    main()
