"""Runs entries of PyTorch's OpInfo database on the CPU and on the NPU, and compares the results.

Each entry gets a fork of its own: torch_npu warns of a fallback only once in a process, and a
crash or a hang then costs one entry.
"""

import multiprocessing
import os
import pickle
import random
import sys
import tempfile
import warnings
from itertools import islice
from pathlib import Path

import torch
import torch_npu  # noqa: F401
from opinfo_outcomes import Outcome
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

SAMPLES = 3
SECONDS_FOR_AN_ENTRY = 120
# Relative, and also as a share of the largest expected element.
TOLERANCES = {torch.float32: 1e-4, torch.bfloat16: 2**-6}


def evaluate(entry, sample, device, backward):
    """The results of a sample, or the gradients of its inputs."""
    inputs = []

    def place(value):
        if isinstance(value, str | torch.device) and str(value) == "cpu":
            return device
        if not torch.is_tensor(value):
            return value
        copy = value.detach().to(device, copy=True)
        if value.requires_grad:
            inputs.append(copy.requires_grad_())
        return copy

    args, keywords = tree_map(place, ((sample.input, *sample.args), sample.kwargs))
    results = entry(*args, **keywords)
    if backward:
        results = tree_leaves(sample.output_process_fn_grad(results))
        results = [result for result in results if getattr(result, "requires_grad", False)]
        generator = torch.Generator().manual_seed(0)
        weights = [torch.randn(r.shape, generator=generator).to(r) for r in results]
        results = results and torch.autograd.grad(results, inputs, weights, allow_unused=True)
    return [r.detach().cpu() if torch.is_tensor(r) else r for r in tree_leaves(results)]


def assert_equal(actual, expected, tolerance):
    assert len(actual) == len(expected)
    for ours, theirs in zip(actual, expected, strict=True):
        if not torch.is_tensor(theirs) or not torch.is_tensor(ours):
            assert torch.is_tensor(ours) == torch.is_tensor(theirs), "only one is a tensor"
            assert ours == theirs, f"{ours} is not {theirs}"
            continue
        ours, theirs = ours.to_dense(), theirs.to_dense()
        if theirs.dtype == torch.float64:
            # torch_npu keeps no f64.
            ours = ours.double()
        bounds = {}
        if theirs.is_floating_point() or theirs.is_complex():
            largest = max(theirs.abs().nan_to_num(0, 0).flatten().tolist(), default=0)
            bounds = {"rtol": tolerance, "atol": tolerance * max(largest, 1e-2)}
        torch.testing.assert_close(ours, theirs, equal_nan=True, **bounds)


def is_random(entry):
    names = entry.op.__code__.co_names if hasattr(entry.op, "__code__") else ()
    return entry.has_nondeterministic_output or "wrapper_set_seed" in names


def compare(entry, dtype, backward):
    """An outcome, and what explains it."""
    has_gradient = entry.supports_autograd and dtype in entry.supported_backward_dtypes("cpu")
    if dtype not in entry.supported_dtypes("cpu") or (backward and not has_gradient):
        return Outcome.NOT_ON_THE_CPU, ""
    torch.manual_seed(0)
    samples = list(islice(entry.sample_inputs("cpu", dtype, backward), SAMPLES))
    if not samples:
        return Outcome.NOT_ON_THE_CPU, "no samples"
    for sample in samples:
        try:
            expected = evaluate(entry, sample, "cpu", backward)
        except Exception as error:
            return Outcome.NOT_ON_THE_CPU, repr(error)
        try:
            actual = evaluate(entry, sample, "npu", backward)
        except Exception as error:
            return Outcome.FAILS, f"{error}\n{sample.summary()}"
        try:
            assert_equal(actual, expected, TOLERANCES[dtype])
        except AssertionError as error:
            outcome = Outcome.RANDOM if is_random(entry) else Outcome.DIFFERS
            return outcome, f"{error}\n{sample.summary()}"
    return Outcome.EQUAL, ""


def run_modes(entry, connection):
    modes = {
        "f32": (torch.float32, False),
        "bf16": (torch.bfloat16, False),
        "backward": (torch.float32, True),
    }
    outcomes = {}
    with tempfile.TemporaryFile("w+") as log, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        os.dup2(log.fileno(), sys.stderr.fileno())
        for mode, arguments in modes.items():
            outcomes[mode] = compare(entry, *arguments)
            log.seek(0)
            said = log.read() + "".join(str(warning.message) for warning in caught)
            if "fall back to run on the CPU" in said and outcomes[mode][0] is Outcome.EQUAL:
                outcomes[mode] = Outcome.FELL_BACK, ""
    connection.send(outcomes)


def in_a_fork(entry):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run_modes, args=(entry, sender))
    child.start()
    sender.close()
    try:
        if receiver.poll(SECONDS_FOR_AN_ENTRY):
            return receiver.recv()
        return {"f32": (Outcome.HANGS, "")}
    except EOFError:
        return {"f32": (Outcome.CRASHES, "")}
    finally:
        child.kill()
        child.join()


# Otherwise torch_npu takes its legacy path for convolutions.
torch.npu.config.allow_internal_format = False
results, choice = sys.argv[1:]
entries = {entry.full_name: entry for entry in op_db}
if choice.isdigit():
    names = random.Random(0).sample(sorted(entries), int(choice))
else:
    names = sorted(entries) if choice == "all" else choice.split(",")
Path(results).write_bytes(pickle.dumps({name: in_a_fork(entries[name]) for name in names}))
