import torch
from torch import Tensor


def gather(
    caches: list[Tensor], outs: list[Tensor], table: Tensor, lengths: Tensor, starts: Tensor | None
) -> None:
    """A sequence starts with the block that its start is in. A block that is not there gives 0."""
    blocks, size = caches[0].shape[:2]
    owners = torch.repeat_interleave(lengths.long())[: len(outs[0])]
    places = torch.arange(len(owners)) - (lengths.cumsum(0) - lengths)[owners]
    columns = places // size + (0 if starts is None else starts[owners] // size)
    found = torch.nn.functional.pad(table, (0, 1), value=-1)[
        owners, columns.clamp(max=table.shape[1])
    ]
    is_there = (found >= 0) & (found < blocks)
    for cache, out in zip(caches, outs, strict=True):
        out[: len(owners)] = cache[found * is_there, places % size].where(
            is_there[:, None, None], 0
        )


def dequantized(
    x: Tensor, scale: Tensor, token_scale: Tensor | None, bias: Tensor | None
) -> Tensor:
    if token_scale is not None:
        scale = scale * token_scale.view(*x.shape[:-1], 1)
    if bias is None:
        return x * scale
    return x * scale + bias if bias.is_floating_point() else (x + bias) * scale


def rotate_and_store(
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
    splits: list[int],
    indices: Tensor,
    mode: str,
    caches: list[tuple[Tensor, Tensor, Tensor | None]],
) -> tuple[Tensor, Tensor, Tensor]:
    """Each cache comes with its scale and offset."""
    places, heads, width = caches[0][0].shape[1:]
    cos, sin = (each.view(*x.shape[:-1], 1, width) for each in (cos, sin))

    def rotated(rows: Tensor) -> Tensor:
        first, second = rows.chunk(2, -1)
        return rows * cos + torch.cat([-second, first], -1) * sin

    query, key, value = (part.unflatten(-1, (-1, width)) for part in x.split(splits, -1))
    query, key, slots = rotated(query), rotated(key), indices.long()
    if mode == "contiguous":
        slots = slots[:, None] + torch.arange(x.shape[1:-1].numel())
        if ((slots < 0) | (slots >= places)).any():
            raise IndexError(f"each sequence must fit in the {places} places of its cache")
        slots = (slots + places * torch.arange(len(x))[:, None]).flatten()
    for rows, (cache, scale, offset) in zip([key, value], caches, strict=True):
        steps = rows.reshape(-1, heads, width) / scale.view(-1, width)
        steps = steps if offset is None else steps + offset.view(-1, width)
        cache.flatten(0, 1).index_copy_(0, slots, steps.round().clamp(-128, 127).to(cache.dtype))
    return query, key, value
