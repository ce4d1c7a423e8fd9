from torch import Tensor


def write(entry: Tensor, axis: int, start: int, update: Tensor) -> None:
    """`axis` counts from the end."""
    if start < 0:
        raise IndexError(f"a start must not be negative, got {start}")
    run = entry.narrow(axis, start, update.size(axis))
    if run.shape != update.shape:
        raise ValueError(f"an update must have shape {list(run.shape)}, got {list(update.shape)}")
    run.copy_(update)


def from_the_end(axis: int, updates: Tensor) -> int:
    return axis if axis < 0 else axis - updates.dim()


def update_batch(batch: Tensor, indices: Tensor, updates: Tensor, axis: int) -> None:
    """An index is a start, or a pair of an entry and a start."""
    pairs = indices.tolist() if indices.dim() == 2 else enumerate(indices.flatten().tolist())
    for (entry, start), update in zip(pairs, updates, strict=True):
        write(batch[entry], from_the_end(axis, updates), start, update)


def update_list(
    entries: list[Tensor], indices: Tensor, updates: Tensor, mask: Tensor | None, axis: int
) -> None:
    """An index is a start, or a pair of a start and a length."""
    axis = from_the_end(axis, updates)
    for at, (entry, index, update) in enumerate(zip(entries, indices, updates, strict=True)):
        if mask is None or mask[at]:
            start, length = index.tolist() if index.dim() else (int(index), update.size(axis))
            write(entry, axis, start, update.narrow(axis, 0, min(length, update.size(axis))))
