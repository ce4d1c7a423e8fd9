import torch
from torch import Tensor


def split(x: Tensor, length: int, dim: int, count: int) -> list[Tensor]:
    parts = list(x.split(length, dim))
    if len(parts) != count:
        raise ValueError(f"`out` must have {len(parts)} tensors, got {count}")
    return parts


def sliced(
    x: Tensor, starts: list[int], ends: list[int], axes: list[int], steps: list[int]
) -> Tensor:
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        x = torch.ops.aten.slice(x, axis, start, end, step)
    return x


def indexed(
    x: Tensor,
    starts: list[int],
    ends: list[int],
    steps: list[int],
    no_start: int,
    no_end: int,
    ellipsis: int,
    new_axis: int,
    dropped: int,
) -> Tensor:
    """NumPy's basic indexing. Each mask has a bit for each entry of the lists."""
    if ellipsis.bit_count() > 1:
        raise ValueError("there may be only one ellipsis")
    axis = 0
    for at, (start, end, step) in enumerate(zip(starts, ends, steps, strict=True)):
        bit = 1 << at
        if ellipsis & bit:
            axis = x.dim() - sum(not new_axis >> later & 1 for later in range(at + 1, len(starts)))
        elif new_axis & bit:
            x, axis = x.unsqueeze(axis), axis + 1
        elif dropped & bit:
            x = x.select(axis, start)
        else:
            part = slice(None if no_start & bit else start, None if no_end & bit else end, step)
            positions = torch.tensor(range(x.size(axis))[part], dtype=torch.int64)
            x, axis = x.index_select(axis, positions), axis + 1
    return x
