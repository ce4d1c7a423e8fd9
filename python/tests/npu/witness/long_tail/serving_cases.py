import torch
from long_tail.evaluation import Case

npu = torch.ops.npu


def ints(values, dtype=torch.int32):
    return torch.tensor(values, dtype=dtype).npu()


def scattered(key, cache):
    if key.is_cpu:
        cache[1, 1], cache[0, 0] = key
    else:
        npu.npu_scatter_pa_cache(key, ints([5, 0]), key_cache=cache)
    return cache


def gathered(*caches):
    """Two sequences, of 3 and 2 tokens, in blocks of 2."""
    if caches[0].is_cpu:
        return [torch.cat([cache[2], cache[0, :1], cache[1]]) for cache in caches]
    outs = [cache.new_empty(5, *cache.shape[2:]) for cache in caches]
    npu.npu_gather_pa_kv_cache(*caches, ints([[2, 0], [1, -1]]), ints([3, 2]), *outs)
    return outs


def rotated_and_stored(x, cos, sin, scale):
    """One head of each kind, for two sequences of one token, which go to the places 2 and 0."""
    caches = [torch.zeros(2, 3, 1, 64, dtype=torch.int8).to(x.device) for _ in range(2)]
    if not x.is_cpu:
        scales = [scale.float()] * 2
        query, *_ = npu.npu_rope_quant_kvcache(
            x, cos, sin, *caches, ints([2, 0]), *scales, [64] * 3
        )
        return query, *caches
    query, key, value = x.view(2, 1, 3, 1, 64).unbind(2)
    signs = torch.tensor([-1, 1]).repeat_interleave(32)
    query, key = (each * cos + each.roll(32, -1) * signs * sin for each in (query, key))
    for cache, rows in zip(caches, [key, value], strict=True):
        cache[0, 2], cache[1, 0] = (rows[:, 0] / scale).round().char()
    return query, *caches


def advanced():
    """Two sequences with one draft each. The first had its last draft accepted."""
    given = [0] * 4, [[5, 6], [7, -1]], [2, 3, 0, 1], [0] * 4, [0] * 4, [[9, 4], [3, 8]]
    tokens, _, *state, _ = tensors = [ints(each, torch.int64) for each in given]
    drafts, accepted = ints([[1], [2]], torch.int64), ints([1, 0], torch.int64)
    npu.npu_advance_step_flashattn(*tensors, 2, 2, 4, spec_token=drafts, accepted_num=accepted)
    return tokens, *state


CASES = [
    Case("scattered(x(2, 2, 16), x(2, 4, 2, 16))", torch.float16, soc="950"),
    Case("gathered(x(3, 2, 2, 16), x(3, 2, 2, 32))", torch.float16),
    Case(
        "rotated_and_stored(x(2, 1, 192), u(2, 1, 1, 64), u(2, 1, 1, 64), u(64) / 2)",
        torch.float16,
    ),
    Case(
        "advanced()",
        expected="[*torch.tensor([[6, 1, 7, 2], [4, 5, 1, 2], [5, 6, 2, 3], [16, 17, 13, 14]])]",
    ),
]
