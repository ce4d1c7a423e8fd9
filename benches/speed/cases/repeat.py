"""`repeat_interleave`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from case import Case, bf16, eager_and_compiled, ops


def _inputs(dim: int, kind: str) -> list[Any]:
    (x,) = bf16((4096, 1024))
    return [x, 3 if kind == "int" else torch.randint(0, 7, (x.shape[dim],)), dim]


def cases() -> Iterator[Case]:
    for dim in (0, 1):
        for kind in ("int", "tensor"):
            yield Case(
                "repeat_interleave",
                f"dim {dim}, {kind} repeats",
                1,
                partial(_inputs, dim, kind),
                ops.repeat_interleave,
                eager_and_compiled(torch.repeat_interleave),
            )
