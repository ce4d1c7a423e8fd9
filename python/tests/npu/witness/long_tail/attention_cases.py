import torch
from long_tail.dropout_cases import attention_fits  # noqa: F401
from long_tail.evaluation import Case

F = torch.nn.functional
npu = torch.ops.npu


def plain(query, key, value, bias=0, sink=None):
    """In the layout BNSD, with a scale of a half."""
    group = query.shape[1] // key.shape[1]
    scores = query @ key.repeat_interleave(group, 1).mT / 2 + bias
    if sink is not None:
        scores = torch.cat([scores, sink.view(-1, 1, 1).expand(*scores.shape[:3], 1)], 3)
    return scores.softmax(3)[..., : key.shape[2]] @ value.repeat_interleave(group, 1)


def hiding(hidden):
    return torch.zeros(hidden.shape).masked_fill(hidden, -torch.inf)


def causal(rows, columns):
    return hiding(torch.ones(rows, columns, dtype=torch.bool).triu(1 + columns - rows))


def template():
    return torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu()


def merged(tensor):
    return tensor.transpose(1, 2).flatten(2)


def biased(query, key, value, pse, mask):
    """In the layout BSH."""
    if query.is_cpu:
        return merged(plain(query, key, value, pse + hiding(mask)))
    options = {"pse": pse, "atten_mask": mask, "scale": 0.5, "pse_type": 0}
    return npu.npu_fusion_attention_v2(*map(merged, [query, key, value]), 4, "BSH", **options)[0]


def with_sink(query, key, value, sink):
    if query.is_cpu:
        return plain(query, key, value, sink=sink)
    return npu.npu_fusion_attention(query, key, value, 4, "BNSD", scale=0.5, sink=sink)[0]


def packed(query, key, value, query_rope=None, key_rope=None, sink=None):
    """Two causal sequences: of 2 queries and 3 keys, and of 3 and 4."""
    if not query.is_cpu:
        options = {"query_rope": query_rope, "key_rope": key_rope, "sink": sink, "sparse_mode": 3}
        options |= {"actual_seq_qlen": [2, 5], "actual_seq_kvlen": [3, 7], "atten_mask": template()}
        return npu.npu_fusion_attention_v2(query, key, value, 2, "TND", scale=0.5, **options)[0]
    if query_rope is not None:
        query, key = torch.cat([query, query_rope], 2), torch.cat([key, key_rope], 2)
    outs = []
    for parts in zip(query.split([2, 3]), key.split([3, 4]), value.split([3, 4]), strict=True):
        bias = causal(len(parts[0]), len(parts[1]))
        outs.append(plain(*(part.transpose(0, 1)[None] for part in parts), bias, sink)[0])
    return torch.cat(outs, 1).transpose(0, 1)


def ring(query, key, value, layout):
    """Attention over each half of the keys, merged."""
    if query.is_cpu:
        return plain(query, key, value)
    if layout == "SBH":
        operands, lists = [merged(each).transpose(0, 1) for each in (query, key, value)], {}
    else:
        operands = [each[0].transpose(0, 1) for each in (query, key, value)]
        lists = {"actual_seq_qlen": [3], "actual_seq_kvlen": [2]}
    halves = [
        npu.npu_fusion_attention(operands[0], *half, 2, layout, scale=0.5, **lists)[:3]
        for half in zip(operands[1].chunk(2), operands[2].chunk(2), strict=True)
    ]
    bounds = torch.tensor([0, 3]).npu() if lists else None
    out, *_ = npu.npu_ring_attention_update(
        *halves[0], *halves[1], actual_seq_qlen=bounds, input_layout=layout
    )
    return out.view(3, len(query), 2, -1).permute(1, 2, 0, 3)


def paged(query, key, value):
    """Two sequences of 5 and 2 tokens, in blocks of 4."""
    if query.is_cpu:
        return plain(
            query, key, value, hiding(torch.arange(8) >= torch.tensor([5, 2]).view(2, 1, 1, 1))
        )
    key, value = (merged(each).view(4, 4, -1).flip(0) for each in (key, value))
    options = {
        "block_table": torch.tensor([[3, 2], [1, -1]], dtype=torch.int32).npu(),
        "block_size": 4,
    }
    options |= {"actual_seq_lengths": [5, 2], "num_heads": 4, "num_key_value_heads": 2}
    return npu.npu_incre_flash_attention(
        query, key, value, scale_value=0.5, input_layout="BNSD", **options
    )


def sparse(query, key, value, grad, layout):
    """The result and the gradients, where the first two queries see only the first 128 keys."""
    blocks = torch.tensor([[1, 0], [1, 1]], dtype=torch.int8).expand(1, 2, 2, 2).contiguous()
    hidden = (torch.arange(3) < 2)[:, None] & (torch.arange(130) >= 128)
    if query.is_cpu:
        leaves = [each.requires_grad_() for each in (query, key, value)]
        out = plain(*leaves, hiding(hidden))
        # The backward reads `out` as it was rounded, which changes its rows' sums.
        error = (grad * (out.half().float() - out)).sum(3).detach()
        scores = query @ key.mT / 2 + hiding(hidden)
        objective = (out * grad).sum() - (error * scores.logsumexp(3)).sum()
        return out, *torch.autograd.grad(objective, leaves)
    operands = [
        each if layout == "BNSD" else each[0].transpose(0, 1) for each in (grad, query, key, value)
    ]
    options = {"q_input_layout": layout, "kv_input_layout": layout, "num_key_value_heads": 1}
    options |= {"scale_value": 0.5, "actual_seq_lengths": [3], "actual_seq_lengths_kv": [130]}
    pattern = blocks.npu(), [2, 128]
    out, lse = npu.npu_block_sparse_attention(
        *operands[1:], *pattern, softmax_lse_flag=1, **options
    )
    found = npu.npu_block_sparse_attention_backward(
        *operands, out, lse, pattern[0], block_shape=pattern[1], **options
    )
    return [each if layout == "BNSD" else each.transpose(0, 1)[None] for each in (out, *found)]


def delta_rule(query, key, value, beta, decay, states, recurrent):
    """One sequence, whose state is multiplied by a matrix in each step."""
    if not query.is_cpu:
        options = {"beta": beta, "g": decay.float(), "scale": 0.5}
        options["actual_seq_lengths"] = torch.tensor([3], dtype=torch.int32).npu()
        if not recurrent:
            return npu.npu_chunk_gated_delta_rule(
                query, key, value, initial_state=states[:1], **options
            )
        slots = torch.tensor([0, 2, 1], dtype=torch.int32).npu()
        out = npu.npu_recurrent_gated_delta_rule(
            query, key, value, states, ssm_state_indices=slots, **options
        )
        return out, states[1:2]
    state, outs = states[0], []
    for at in range(3):
        column, rate = key[at].T, beta[at].view(2, 1, 1)
        forgetting = decay[at].exp().view(2, 1, 1) * (torch.eye(4) - rate * column @ column.T)
        state = state @ forgetting + rate * value[at].unsqueeze(2) @ column.T
        outs.append(state @ query[at, 0] / 2)
    return torch.stack(outs), state[None]


def indexed(query, key, weights):
    """The best 4 of the first 5 keys, for the last 3 tokens. The cache has its blocks reversed."""
    if query.is_cpu:
        scores = (weights[..., None] * (query @ key[0, :5, 0].T).relu()).sum(2) + causal(3, 5)
        best = scores.topk(4)
        return best.indices.masked_fill(best.values.isinf(), -1).int().unsqueeze(2)
    lengths, table = torch.tensor([5]).int().npu(), torch.tensor([[1, 0]]).int().npu()
    options = {"actual_seq_lengths_key": lengths, "block_table": table, "layout_key": "PA_BSND"}
    cache = key.view(2, 4, 1, -1).flip(0)
    return npu.npu_lightning_indexer(query, cache, weights, sparse_count=4, **options)[0]


def selected(query, key, query_rope, key_rope, sinks=None):
    """In TND, with blocks of 2 keys. The second query may see all 5 keys, and the first 4."""
    if query.is_cpu:
        operands = torch.cat([query, query_rope], 2), torch.cat([key, key_rope], 2), key
        hidden = torch.tensor([[1, 1, 0, 0, 1], [0, 0, 1, 1, 0]]).bool()
        out = plain(*(each.transpose(0, 1)[None] for each in operands), hiding(hidden), sinks)
        return out[0].transpose(0, 1)
    indices = torch.tensor([[[2, 1, -1]], [[0, 2, -1]]]).int().npu()
    options = {"query_rope": query_rope, "key_rope": key_rope, "sparse_block_size": 2}
    options |= {"layout_query": "TND", "layout_kv": "TND", "attention_mode": 2}
    options["actual_seq_lengths_query"] = torch.tensor([2]).int().npu()
    options["actual_seq_lengths_kv"] = torch.tensor([5]).int().npu()
    options["sinks"] = None if sinks is None else sinks.float()
    return npu.npu_sparse_flash_attention(query, key, key, indices, 0.5, **options)[0]


def compressed(x, weight):
    """Sequences of 3 and 8 tokens, in windows of 4 that are 2 apart."""
    if x.is_cpu:
        return torch.einsum("wndk,kn->wnd", x[3:].unfold(0, 4, 2), weight)
    return npu.npu_nsa_compress(x, weight, 4, 2, actual_seq_len=[3, 11])


GROUPED = "x(2, 4, 3, 8), x(2, 2, 6, 8), x(2, 2, 6, 8)"
PACKED = "x(5, 2, 8), x(7, 1, 8), x(7, 1, 8)"
ROPES = "x(5, 2, 4), x(7, 1, 4)"
HEADS = "num_heads=4, num_key_value_heads=2, scale_value=0.5"

CASES = [
    Case(f"grads(lambda *a: biased(*a, x(1, 4, 3, 6), i(3, 6, high=4) == 0), {GROUPED})"),
    Case(
        "attention_fits(x(2, 2, 5, 8), x(2, 2, 7, 8), x(2, 2, 7, 8), grad=x(2, 2, 5, 8), version='_v2')",
        expected="True",
    ),
    Case(f"grads(with_sink, {GROUPED}, x(4))"),
    Case(f"grads(packed, {PACKED})"),
    Case(f"grads(packed, {PACKED}, {ROPES})"),
    Case(f"grads(packed, {PACKED}, {ROPES}, x(2))"),
    Case(f"npu.npu_fusion_attention_v2({GROUPED}, 4, 'BNSD', sparse_mode=5)", says="from 0 to 4"),
    Case("ring(x(2, 2, 3, 8), x(2, 2, 4, 8), x(2, 2, 4, 8), 'SBH')"),
    Case("ring(x(1, 2, 3, 8), x(1, 2, 4, 8), x(1, 2, 4, 8), 'TND')"),
    Case(
        f"npu.npu_prompt_flash_attention(*map(merged, [{GROUPED}]), pse_shift=x(1, 4, 3, 6),"
        f" atten_mask=template(), sparse_mode=3, {HEADS})",
        torch.float16,
        f"merged(plain({GROUPED}, x(1, 4, 3, 6) + causal(3, 6)))",
    ),
    Case(
        f"npu.npu_prompt_flash_attention({GROUPED}, atten_mask=i(2, 3, 6, high=4) == 0, next_tokens=9,"
        f" actual_seq_lengths_kv=[5], input_layout='BNSD_BSND', {HEADS})",
        torch.bfloat16,
        f"plain({GROUPED}, hiding((i(2, 1, 3, 6, high=4) == 0) | (torch.arange(6) == 5))).transpose(1, 2)",
    ),
    Case("paged(x(2, 4, 1, 16), x(2, 2, 8, 16), x(2, 2, 8, 16))", torch.float16),
    Case(
        "npu.npu_incre_flash_attention(x(1, 4, 1, 8), *i(2, 1, 2, 5, 8, high=5).char(),"
        f" antiquant_scale=u(2, 2, 1, 8), atten_mask=i(1, 5, high=3) == 0, input_layout='BNSD', {HEADS})",
        torch.float16,
        "plain(x(1, 4, 1, 8), *i(2, 1, 2, 5, 8, high=5) * u(2, 1, 2, 1, 8), hiding(i(1, 5, high=3) == 0))",
    ),
    Case("indexed(u(1, 3, 2, 8), u(1, 8, 1, 8), x(1, 3, 2))", torch.float16),
    *[
        Case(f"selected(x(2, 2, 8), x(5, 1, 8), x(2, 2, 4), x(5, 1, 4), {sinks})", torch.float16)
        for sinks in ["None", "x(2)"]
    ],
    Case("grads(compressed, x(11, 2, 16), x(4, 2))", torch.float16),
    *[
        Case(
            f"sparse(x(1, 2, 3, 8), x(1, 1, 130, 8), x(1, 1, 130, 8), x(1, 2, 3, 8), '{layout}')",
            torch.float16,
        )
        for layout in ["BNSD", "TND"]
    ],
    *[
        Case(
            f"delta_rule(x(3, 1, 4), x(3, 1, 4), x(3, 2, 8), u(3, 2), -u(3, 2), x(3, 2, 8, 4), {recurrent})",
            torch.bfloat16,
        )
        for recurrent in [False, True]
    ],
]
