"""The formulas of attention. Each makes the whole matrix of scores, a sequence at a time."""

import itertools

import torch

EVERY_KEY = 2**31 - 1


def by_token(x, layout, heads):
    """As `[batch, token, head, column]`."""
    axes = layout.replace("H", "ND").replace("T", "S")
    x = x.double().unflatten(-1, (heads, x.shape[-1] // heads)) if "H" in layout else x.double()
    return (
        torch.einsum(f"{axes}->SND", x)[None] if "T" in layout else torch.einsum(f"{axes}->BSND", x)
    )


def in_layout(x, layout):
    axes = layout.replace("H", "ND").replace("T", "S")
    x = torch.einsum(f"SND->{axes}", x[0]) if "T" in layout else torch.einsum(f"BSND->{axes}", x)
    return x.flatten(-2) if "H" in layout else x


def packed(ends):
    """The batch and the tokens of each sequence, from where each ends."""
    return [(0, slice(start, max(start, end))) for start, end in itertools.pairwise([0, *ends])]


def padded(lengths, x):
    lengths = lengths or [x.shape[1]]
    return [(b, slice(0, lengths[b if len(lengths) > 1 else 0])) for b in range(len(x))]


def corner(table, batch, scores):
    """The part of a mask or a bias, `[batch, head, query, key]`, that goes with `scores`."""
    return table[batch if len(table) > 1 else 0, :, : scores.shape[1], : scores.shape[2]]


def hide(scores, sparse_mode, pre_tokens, next_tokens, mask):
    _, queries, keys = scores.shape
    everything = torch.ones(queries, keys, dtype=torch.bool)
    match sparse_mode:
        case 2:
            visible = everything.tril()
        case 3:
            visible = everything.tril(keys - queries)
        case 4:
            visible = everything.tril(keys - queries + next_tokens).triu(
                keys - queries - pre_tokens
            )
        case _:
            visible = everything if mask is None else mask == 0
    return scores.masked_fill(~visible, -torch.inf)


def for_each_head(x, heads):
    """From `[token, key head, column]` to `[head, token, column]`."""
    return x.repeat_interleave(heads // x.shape[1], 1).transpose(0, 1)


def npu_fused_infer_attention_score(
    query,
    key,
    value,
    pse_shift=None,
    atten_mask=None,
    actual_seq_lengths=None,
    actual_seq_lengths_kv=None,
    block_table=None,
    query_rope=None,
    key_rope=None,
    num_heads=1,
    scale=1.0,
    pre_tokens=EVERY_KEY,
    next_tokens=EVERY_KEY,
    input_layout="BSH",
    num_key_value_heads=0,
    sparse_mode=0,
    softmax_lse_flag=False,
    learnable_sink=None,
    **_,
):
    layout, out_layout = input_layout.split("_")[0], input_layout.split("_")[-1]

    def keys_of(x):
        heads = num_key_value_heads or num_heads
        if block_table is None:
            return by_token(x, layout, heads)
        blocks = by_token(x, "BSH" if x.ndim == 3 else "BNSD", heads)
        return blocks[block_table.clamp(0, len(blocks) - 1).long()].flatten(1, 2)

    q, k, v = by_token(query, layout, num_heads), keys_of(key), keys_of(value)
    if query_rope is not None:
        q = torch.cat([q, by_token(query_rope, layout, num_heads)], -1)
        k = torch.cat([k, keys_of(key_rope)], -1)
    queries = packed(actual_seq_lengths) if layout == "TND" else padded(actual_seq_lengths, q)
    is_packed = layout == "TND" and block_table is None
    keys = packed(actual_seq_lengths_kv) if is_packed else padded(actual_seq_lengths_kv, k)
    mask = atten_mask if sparse_mode < 2 else None
    if mask is not None and mask.ndim < 4:
        by_batch = mask.ndim == 2 and q.shape[1] == 1
        mask = mask[:, None, None] if by_batch else mask.reshape(-1, 1, *mask.shape[-2:])

    out = q.new_zeros(*q.shape[:-1], v.shape[-1])
    lse = q.new_full((*q.shape[:-1], 1), 0 if layout == "TND" else torch.inf)
    for rows, columns in zip(queries, keys, strict=True):
        scores = scale * q[rows].transpose(0, 1) @ for_each_head(k[columns], num_heads).mT
        if pse_shift is not None:
            scores = scores + corner(pse_shift, rows[0], scores)
        hidden = None if mask is None else corner(mask, rows[0], scores)
        scores = hide(scores, sparse_mode, pre_tokens, next_tokens, hidden)
        total = seen = scores.logsumexp(-1, keepdim=True)
        if learnable_sink is not None:
            total = total.logaddexp(learnable_sink.double()[:, None, None])
        total = torch.where(seen == -torch.inf, torch.inf, total)
        out[rows] = ((scores - total).exp() @ for_each_head(v[columns], num_heads)).transpose(0, 1)
        lse[rows] = total.transpose(0, 1)
    lse = in_layout(lse, "TND" if layout == "TND" else "BNSD")
    return in_layout(out, out_layout), lse if softmax_lse_flag else None


def npu_fused_infer_attention_score_v2(**arguments):
    names = {
        "actual_seq_qlen": "actual_seq_lengths",
        "actual_seq_kvlen": "actual_seq_lengths_kv",
        "num_query_heads": "num_heads",
        "softmax_scale": "scale",
        "return_softmax_lse": "softmax_lse_flag",
    }
    return npu_fused_infer_attention_score(**{names.get(n, n): v for n, v in arguments.items()})


def npu_fusion_attention(
    query,
    key,
    value,
    head_num,
    input_layout,
    pse=None,
    atten_mask=None,
    scale=1.0,
    keep_prob=1.0,
    pre_tockens=EVERY_KEY,
    next_tockens=EVERY_KEY,
    actual_seq_qlen=None,
    actual_seq_kvlen=None,
    sparse_mode=0,
    softmax_layout="",
    dropout_mask=None,
    seed=0,
    offset=0,
    **_,
):
    q = by_token(query, input_layout, head_num)
    k, v = (by_token(x, input_layout, key.shape[-1] // q.shape[-1]) for x in (key, value))
    is_packed = input_layout == "TND"
    queries = packed(actual_seq_qlen) if is_packed else padded(None, q)
    keys = packed(actual_seq_kvlen) if is_packed else padded(None, k)
    limit, count = torch.finfo(torch.float32).max, 0
    # Even with no sequence, it depends on every input.
    out = q.new_zeros(*q.shape[:-1], v.shape[-1]) + 0 * (q.sum() + k.sum() + v.sum())
    statistics = [q.new_zeros(2, 0)]
    for rows, columns in zip(queries, keys, strict=True):
        products = q[rows].transpose(0, 1) @ for_each_head(k[columns], head_num).mT
        scores = scale * (products if pse is None else products + corner(pse, rows[0], products))
        if atten_mask is not None:
            mask = corner(atten_mask[(None,) * (4 - atten_mask.ndim)], rows[0], scores)
            scores = hide(scores, sparse_mode, pre_tockens, next_tockens, mask)
        greatest = torch.nn.functional.pad(scores.detach(), (0, 1), value=-limit).amax(-1)
        weights = (scores - greatest[..., None]).exp()
        total = torch.where(greatest == -limit, limit, weights.sum(-1))
        weights = weights / total[..., None]
        if dropout_mask is not None:
            bits = torch.arange(count, count + scores.numel()).view(scores.shape)
            weights = weights * (dropout_mask[bits // 8] >> bits % 8 & 1) / keep_prob
        count += scores.numel()
        out[rows] = (weights @ for_each_head(v[columns], head_num)).transpose(0, 1)
        both = torch.stack([greatest, total.detach()])
        statistics.append((both.mT if softmax_layout == "TND" else both).flatten(1))
    flat = torch.cat(statistics, 1)
    flat = torch.nn.functional.pad(flat, (0, q.shape[:-1].numel() - flat.shape[1]))
    shape = (q.shape[1], head_num) if is_packed else (len(q), head_num, q.shape[1])
    greatest, total = flat.view(2, *shape, 1).expand(2, *shape, 8)
    return in_layout(out, input_layout), greatest, total, None, seed, offset, count


def npu_scatter_pa_kv_cache(key, value, key_cache, value_cache, slot_mapping, **_):
    kept = slot_mapping != -1
    slots = (slot_mapping[kept].long(),)
    return tuple(
        cache.flatten(0, 1).index_put(slots, tokens[kept]).view(cache.shape)
        for cache, tokens in [(key_cache, key), (value_cache, value)]
    )


def npu_attention_update(lse, local_out, update_type):
    lse, local_out = torch.stack(lse).double(), torch.stack(local_out).double()
    out = (lse.softmax(0)[..., None] * local_out).sum(0)
    return out, lse.logsumexp(0) if update_type else None
