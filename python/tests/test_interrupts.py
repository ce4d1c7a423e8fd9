"""What a signal's handler raises keeps its type, wherever in a call it runs."""

import inspect
import itertools
import sys
from pathlib import Path

import pytest
import torch

import ascend_ops
from ascend_ops import testing
from ascend_ops.distributed import Layout

PACKAGE = str(Path(ascend_ops.__file__).parent)


def raise_on_entering(position, exception, call):
    """Python runs handlers whenever it enters a function. This raises in one of ours."""
    entered = itertools.count()

    def trace(frame, event, arg):
        # Python ignores what is raised while it closes a generator.
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
        ours = frame.f_code.co_filename.startswith(PACKAGE) and not is_generator
        if ours and next(entered) == position:
            raise exception

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(previous)
    assert next(entered) <= position, "the exception was swallowed"


def train():
    ascend_ops.npu_swiglu(torch.ones(2, 8, requires_grad=True)).sum().backward()


def train_under_autocast():
    x = torch.ones(2, 8, requires_grad=True)
    with torch.autocast("cpu"):
        ascend_ops.npu_rms_norm(x, torch.ones(8).bfloat16())[0].sum().backward()


def write_in_place():
    updates = torch.ones(1, 8, requires_grad=True)
    ascend_ops.npu_scatter_nd_update_(torch.ones(2, 8), torch.tensor([[1]]), updates)


def infer_shapes():
    ascend_ops.npu_swiglu(torch.ones(2, 8, device="meta", requires_grad=True))


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("call", [train, train_under_autocast, write_in_place, infer_shapes])
def test_at_every_function_of_a_call(call, kind):
    call()
    for position in itertools.count():
        exception = kind(3)
        try:
            raise_on_entering(position, exception, call)
        except kind as raised:
            assert raised is exception
        else:
            break
        assert torch.is_grad_enabled()
    assert position > 5


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit, TimeoutError])
def test_while_an_argument_is_converted(kind):
    class Interrupted:
        def __index__(self):
            raise kind

    with pytest.raises(kind):
        testing.golden("swiglu", torch.ones(2, 8), Interrupted())
    with pytest.raises(kind):
        Layout((Interrupted(),), ("tp",), ())
