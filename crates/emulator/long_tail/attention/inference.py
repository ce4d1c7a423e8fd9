import torch
from torch import Tensor


def split(tensor: Tensor, layout: str, heads: int) -> Tensor:
    """With the axes BNSD."""
    if layout == "BSH":
        tensor = tensor.unflatten(2, (heads, -1))
    tensor = tensor if layout.startswith("BNSD") else tensor.transpose(1, 2)
    if tensor.dim() != 4 or tensor.shape[1] != heads:
        raise ValueError(f"each tensor must have the axes {layout}, and this one {heads} heads")
    return tensor


def lengths_of(given: list[int] | None, batch: int, most: int) -> list[int]:
    lengths = given or [most]
    lengths = lengths * batch if len(lengths) == 1 else lengths[:batch]
    if len(lengths) < batch or not all(0 <= length <= most for length in lengths):
        raise ValueError(f"each of {batch} sequences needs a length from 0 to {most}, got {given}")
    return lengths


def attention(
    layout: str,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    scale: float,
    pse: Tensor | None,
    mask: Tensor | None,
    query_lengths: list[int] | None,
    key_lengths: list[int] | None,
    window: tuple[int, int, int] = (0, 0, 0),
) -> Tensor:
    """A row that sees no key is 0, and so is one after the end of its sequence."""
    batch, (mode, before, after) = len(query), window
    if key.shape[:3] != value.shape[:3] or (len(key), key.shape[3]) != (batch, query.shape[3]):
        raise ValueError("the shapes of `query`, `key` and `value` do not agree")
    if mask is not None and mask.dim() == 3:
        mask = mask.unsqueeze(1)
    out = query.new_zeros(*query.shape[:3], value.shape[3])
    query_lengths = lengths_of(query_lengths, batch, query.shape[2])
    key_lengths = lengths_of(key_lengths, batch, key.shape[2])
    for at, (rows, columns) in enumerate(zip(query_lengths, key_lengths, strict=True)):
        bias = torch.zeros(rows, columns)
        if pse is not None:
            bias = bias + pse.expand(batch, -1, -1, -1)[at, :, :rows, :columns]
        if mode >= 2:
            ahead = torch.arange(columns) - torch.arange(rows)[:, None]
            ahead -= 0 if mode == 2 else columns - rows
            hidden = (ahead > after) | (ahead < -before) if mode == 4 else ahead > 0
            bias = bias.masked_fill(hidden, -torch.inf)
        elif mask is not None:
            hidden = mask.expand(batch, 1, *mask.shape[-2:])[at, 0, :rows, :columns].bool()
            bias = bias.masked_fill(hidden, -torch.inf)
        if rows and columns and not query.is_meta:
            own = slice(at, at + 1)
            out[own, :, :rows] = torch.nn.functional.scaled_dot_product_attention(
                query[own, :, :rows],
                key[own, :, :columns],
                value[own, :, :columns],
                bias if bias.dim() == 2 else bias[None],
                scale=scale,
                enable_gqa=True,
            )
    if layout == "BNSD":
        return out
    return out.transpose(1, 2).flatten(2) if layout == "BSH" else out.transpose(1, 2)


def decoding(
    layout: str,
    query: Tensor,
    caches: list[Tensor],
    heads: int,
    antiquant_scale: Tensor | None,
    antiquant_offset: Tensor | None,
    block_table: Tensor | None,
    block_size: int,
    scale: float,
    pse: Tensor | None,
    mask: Tensor | None,
    lengths: list[int] | None,
) -> Tensor:
    def restored(which: int) -> Tensor:
        cache = caches[which]
        if block_table is None:
            cache = split(cache, layout, heads)
        else:
            cache = paged(split(cache, "BSH" if cache.dim() == 3 else "BNSD", heads), block_table)
        if antiquant_offset is not None:
            cache = cache + by_channel(antiquant_offset[which])
        return cache if antiquant_scale is None else cache * by_channel(antiquant_scale[which])

    def paged(blocks: Tensor, table: Tensor) -> Tensor:
        if blocks.shape[2] != block_size:
            raise ValueError(f"a block of the cache must have {block_size} tokens")
        ends = torch.tensor(lengths_of(lengths, len(table), table.shape[1] * block_size))
        # The rest of a row may hold anything.
        used = table.masked_fill(torch.arange(table.shape[1]) * block_size >= ends[:, None], 0)
        found: Tensor = blocks.index_select(0, used.flatten()).unflatten(0, table.shape)
        return found.transpose(1, 2).flatten(2, 3)

    def by_channel(values: Tensor) -> Tensor:
        return values.view(heads, 1, -1) if values.numel() > 1 else values.flatten()

    if query.shape[2] != 1:
        raise ValueError(f"each sequence must have one query, got {query.shape[2]}")
    if mask is not None:
        mask = mask.view(len(mask), 1, mask.shape[-1])
    return attention(layout, query, restored(0), restored(1), scale, pse, mask, None, lengths)
