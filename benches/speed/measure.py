"""Times one case: ours and every peer in turn, again and again, in this process."""

import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from cases import Case, Function, cases
from torch import Tensor

LEAST_ROUNDS = 7
SAMPLE_SECONDS = 0.004
"""Short calls are repeated until a sample lasts about this long."""

Call = Callable[[], Any]


@dataclass(frozen=True)
class Measurement:
    operator: str
    shape: str
    target: float
    ours: float
    """Median seconds for a call, as are `eager` and `compiled`."""
    eager: float
    compiled: float
    speedup: float
    """The median, over the rounds, of the fastest peer's time over ours."""


def _with_gradients(function: Function, gradient: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
    output = function(*inputs)
    return (output.detach(), *torch.autograd.grad(output, inputs, gradient))


def contenders(case: Case) -> dict[str, Call]:
    torch.manual_seed(0)
    torch.compiler.reset()
    inputs = case.inputs()
    functions = {"ours": case.ours}
    for index, formula in enumerate(case.formulas):
        functions[f"eager {index}"] = formula
        functions[f"compiled {index}"] = torch.compile(formula, dynamic=False)
    if case.backward:
        gradient = torch.randn_like(inputs[0])
        inputs = [tensor.requires_grad_() for tensor in inputs]
        functions = {name: partial(_with_gradients, f, gradient) for name, f in functions.items()}
    return {name: partial(function, *inputs) for name, function in functions.items()}


def check_agreement(case: Case, ours: Any, theirs: Any) -> None:
    """Allows for rounding: one int8 step, two bf16 places, and a floor scaled to the tensor."""
    results = [[result] if isinstance(result, Tensor) else result for result in (ours, theirs)]
    for actual, expected in zip(*results, strict=True):
        if actual.dtype == torch.int8:
            torch.testing.assert_close(actual, expected, rtol=0, atol=1)
            continue
        rtol = 2**-6 if actual.dtype == torch.bfloat16 else 1e-4
        # Gradients pass through bf16 values that the contenders round at different points.
        floor = 2**-7 if case.backward else case.floor
        atol = floor * expected.abs().max().item()
        torch.testing.assert_close(actual, expected, rtol=rtol, atol=atol)


def _seconds(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def measure(case: Case, seconds: float) -> Measurement:
    with torch.set_grad_enabled(case.backward):
        calls = contenders(case)
        for name in calls.keys() - {"ours"}:
            check_agreement(case, calls["ours"](), calls[name]())
        repeats = {
            name: math.ceil(SAMPLE_SECONDS / min(_seconds(call, 1), _seconds(call, 1)))
            for name, call in calls.items()
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        order, end = random.Random(0), time.monotonic() + seconds
        while len(times["ours"]) < LEAST_ROUNDS or time.monotonic() < end:
            # What a call finds in the caches and the allocator depends on who ran before it.
            for name in order.sample(list(calls), len(calls)):
                times[name].append(_seconds(calls[name], repeats[name]))

    def fastest(kind: str) -> list[float]:
        return min((times[name] for name in times if name.startswith(kind)), key=statistics.median)

    ours, eager, compiled = (fastest(kind) for kind in ("ours", "eager", "compiled"))
    peer = min(eager, compiled, key=statistics.median)
    return Measurement(
        case.operator,
        case.shape,
        case.target,
        statistics.median(ours),
        statistics.median(eager),
        statistics.median(compiled),
        statistics.median(theirs / mine for theirs, mine in zip(peer, ours, strict=True)),
    )


def measure_all(words: list[str], seconds: float) -> list[Measurement]:
    results = []
    for case in cases():
        title = f"{case.operator} {case.shape}"
        if not words or any(word in title for word in words):
            results.append(measure(case, seconds))
            print(f"{title}: {results[-1].speedup:.2f}x", file=sys.stderr)
    return results
