"""Cases for the emulator's long tail: expressions that run on the NPU, and on the CPU in f32.

Each `<group>_cases.py` has a list `CASES`, for the specs in `crates/emulator/long_tail/<group>`.
Its other names are there for its expressions, beside those of `evaluate`.
"""

import importlib
import os
from ctypes import c_float
from pathlib import Path
from typing import NamedTuple

import torch
from long_tail.c_calls import Formatted, Scalar, aclnn

SPECS = Path(__file__).parents[5] / "crates/emulator/long_tail"
# With this set, only these groups are tested, and from their files, so that no build is needed.
CHOSEN = [name for name in os.environ.get("LONG_TAIL", "").split(",") if name]
GROUPS = CHOSEN or sorted(folder.name for folder in SPECS.iterdir())

FLOATS = [torch.float32, torch.float16, torch.bfloat16]


class Case(NamedTuple):
    text: str
    dtype: torch.dtype = torch.float32
    # What the CPU evaluates, if not `text`.
    expected: str | None = None
    # If the call must be refused: part of the message.
    says: str | None = None
    soc: str = "a2"

    def __str__(self):
        return f"{self.text}, {self.dtype}, {self.soc}"


def each(texts, dtypes=FLOATS, **details):
    return [Case(text, dtype, **details) for text in texts for dtype in dtypes]


def module(group):
    return importlib.import_module(f"long_tail.{group}_cases")


def evaluate(group, case, device):
    """The results as a flat list. On the CPU, 16-bit inputs are widened after they are rounded."""
    generator = torch.Generator().manual_seed(0)
    is_narrow = case.dtype in FLOATS[1:]
    dtype = torch.float32 if device == "cpu" and is_narrow else case.dtype

    def placed(values):
        return values.to(case.dtype).to(dtype).to(device)

    def x(*shape):
        """Normal values."""
        drawn = torch.complex128 if dtype.is_complex else torch.float64
        return placed(torch.randn(shape, generator=generator, dtype=drawn))

    def u(*shape, low=0.1, high=0.9):
        """Uniform values."""
        return placed(low + (high - low) * torch.rand(shape, generator=generator))

    def i(*shape, low=0, high):
        """Indices below `high`."""
        return torch.randint(low, high, shape, generator=generator).to(device)

    def grads(function, *inputs):
        """The result, and the gradient of each input for a random gradient of that."""
        inputs = [tensor.requires_grad_() for tensor in inputs]
        result = function(*inputs)
        return result, *torch.autograd.grad(result, inputs, x(*result.shape))

    names = {"torch": torch, "F": torch.nn.functional, "aten": torch.ops.aten}
    names |= {"x": x, "u": u, "i": i, "grads": grads, "device": device, "dtype": dtype}
    names |= {"aclnn": aclnn, "Formatted": Formatted, "Scalar": Scalar, "c_float": c_float}
    text = case.expected if device == "cpu" and case.expected else case.text
    results = eval(text, vars(module(group)) | names)
    return list(results) if isinstance(results, tuple | list) else [results]
