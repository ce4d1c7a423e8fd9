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
from case import Case, Function
from cases import all_cases
from torch import Tensor

LEAST_ROUNDS = 7
SAMPLE_SECONDS = 0.004
"""Short calls are repeated until a sample lasts about this long."""
HOPELESS = 3
"""A peer that takes this many times as long as another in the trial is not timed further."""
OURS = "ours"

Call = Callable[[], Any]


@dataclass(frozen=True)
class Measurement:
    operator: str
    shape: str
    target: float
    seconds: float
    """Our median time for a call."""
    peer: str
    """The name of the fastest one."""
    speedup: float
    """The median, over the rounds, of that peer's time over ours."""


def _with_gradients(function: Function, gradient: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
    output = function(*inputs)
    return (output.detach(), *torch.autograd.grad(output, inputs, gradient))


def contenders(case: Case) -> dict[str, Call]:
    torch.manual_seed(0)
    torch.compiler.reset()
    inputs = case.inputs()
    gradient = None
    if case.backward:
        gradient = torch.randn_like(inputs[0])
        inputs = [tensor.requires_grad_() for tensor in inputs]

    def bound(function: Function, *arguments: Any) -> Call:
        if gradient is None:
            return partial(function, *arguments)
        return partial(_with_gradients, function, gradient, *arguments)

    calls = {OURS: bound(case.ours, *inputs)}
    for peer in case.peers:
        function = torch.compile(peer.function, dynamic=False) if peer.compiled else peer.function
        calls[peer.name] = bound(function, *peer.arrange(*inputs))
    return calls


def check_agreement(case: Case, ours: Any, theirs: Any) -> None:
    """Allows for rounding: one int8 step, two bf16 places, and a floor scaled to the tensor."""
    results = [[result] if isinstance(result, Tensor) else result for result in (ours, theirs)]
    for actual, expected in zip(*results, strict=True):
        if not actual.is_floating_point():
            steps = int(actual.dtype == torch.int8)
            torch.testing.assert_close(actual, expected, rtol=0, atol=steps)
            continue
        rtol = 2**-6 if actual.dtype == torch.bfloat16 else 1e-4
        # Gradients pass through bf16 values that the contenders round at different points.
        floor = 2**-7 if case.backward else case.floor
        atol = floor * expected.abs().nan_to_num(posinf=0).max().item()
        torch.testing.assert_close(actual, expected, rtol=rtol, atol=atol)


def _seconds(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def _trial(call: Call) -> float:
    """The least time of a few calls, or of one that is long."""
    first = _seconds(call, 1)
    return first if first > 0.25 else min(_seconds(call, 1) for _ in range(3))


def take_turns(calls: dict[str, Call], seconds: float) -> dict[str, list[float]]:
    """Each contender's time for a call, in every round."""
    trials = {name: _trial(call) for name, call in calls.items()}
    best = min(trial for name, trial in trials.items() if name != OURS)
    names = [name for name in calls if name == OURS or trials[name] < HOPELESS * best]
    times: dict[str, list[float]] = {name: [] for name in names}
    order, end = random.Random(0), time.monotonic() + seconds
    while len(times[OURS]) < LEAST_ROUNDS or time.monotonic() < end:
        # What a call finds in the caches and the allocator depends on who ran before it.
        for name in order.sample(names, len(names)):
            times[name].append(_seconds(calls[name], math.ceil(SAMPLE_SECONDS / trials[name])))
    return times


def measure(case: Case, seconds: float) -> Measurement:
    with torch.set_grad_enabled(case.backward):
        calls = contenders(case)
        ours = calls[OURS]()
        for peer in case.peers:
            check_agreement(case, ours, calls[peer.name]())
        times = take_turns(calls, seconds)
    medians = {name: statistics.median(own) for name, own in times.items()}
    fastest = min(medians.keys() - {OURS}, key=medians.__getitem__)
    ratios = (theirs / own for theirs, own in zip(times[fastest], times[OURS], strict=True))
    speedup = statistics.median(ratios)
    details = ", ".join(f"{name} {median * 1e6:.0f} µs" for name, median in medians.items())
    print(f"{case.title}: {speedup:.2f}x ({details})", file=sys.stderr)
    return Measurement(case.operator, case.shape, case.target, medians[OURS], fastest, speedup)


def measure_all(words: list[str], seconds: float) -> list[Measurement]:
    """The cases whose title has one of `words`, or all."""
    chosen = [case for case in all_cases() if any(word in case.title for word in words or [""])]
    return [measure(case, seconds) for case in chosen]
