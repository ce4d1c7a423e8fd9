"""Every operator in plain PyTorch, written from its mathematics and sharing nothing with Rust.

Each formula takes the operator's arguments and returns its outputs in float64, unrounded, with
None for an output that holds no result. PyTorch's autograd gives the gradients.
"""

import itertools
from dataclasses import dataclass

import torch
from attention_formulas import *  # noqa: F403

LIMITS = {torch.int8: 127, torch.quint4x2: 7, torch.float8_e4m3fn: 448, torch.float8_e5m2: 57344}


@dataclass
class Quantised:
    """Values in units of their row's scale, before they are rounded to `dtype`."""

    steps: torch.Tensor
    dtype: torch.dtype


def quantise(values, dtype):
    dtype = dtype or torch.int8
    peak = values.abs().amax(-1) if values.shape[-1] else values.sum(-1)
    scale = torch.where(peak == 0, 1, peak / LIMITS[dtype])
    finite = values.isfinite().all(-1)
    steps = torch.where(finite[..., None], values / scale[..., None], 0)
    return Quantised(steps, dtype), torch.where(finite, scale, torch.nan)


def inverse_rms(x, axes, epsilon):
    return (x.square().mean(tuple(range(-axes, 0)), keepdim=True) + epsilon).rsqrt()


def npu_rms_norm(self, gamma, epsilon=1e-6):
    x = self.double()
    rstd = inverse_rms(x, gamma.ndim, epsilon)
    return x * rstd * gamma.double(), rstd


def npu_add_rms_norm(x1, x2, gamma, epsilon=1e-6):
    total = x1.double() + x2.double()
    return *npu_rms_norm(total, gamma, epsilon), total


def npu_add_rms_norm_dynamic_quant(
    x1,
    x2,
    gamma,
    smooth_scale1=None,
    smooth_scale2=None,
    beta=None,
    epsilon=1e-6,
    output_mask=None,
    y_dtype=None,
):
    normed, _, total = npu_add_rms_norm(x1, x2, gamma, epsilon)
    if beta is not None:
        normed = normed + beta.double()
    wanted = output_mask or [True, smooth_scale1 is not None and smooth_scale2 is not None]
    (y1, scale1), (y2, scale2) = (
        quantise(normed * (1 if smooth is None else smooth.double()), y_dtype)
        if live
        else (None, None)
        for live, smooth in zip(wanted, [smooth_scale1, smooth_scale2], strict=True)
    )
    return y1, y2, total, scale1, scale2


def npu_dynamic_quant(input, smooth_scales=None, group_index=None, dst_type=None):
    x = input.double()
    if group_index is not None:
        rows = torch.arange(x.shape[:-1].numel())
        groups = torch.searchsorted(group_index.long().contiguous(), rows, right=True)
        x = x * smooth_scales.double()[groups].reshape(x.shape)
    elif smooth_scales is not None:
        x = x * smooth_scales.double()
    return quantise(x, dst_type)


def npu_swiglu(self, dim=-1):
    gate, value = self.double().tensor_split(2, dim)
    return (torch.nn.functional.silu(gate) * value,)


def npu_quantize(input, scales, zero_points, dtype, axis=1, div_mode=True):
    x = input.double().movedim(axis if div_mode else -1, -1)
    steps = x / scales.double() if div_mode else x * scales.double()
    steps = steps if zero_points is None else steps + zero_points.double()
    steps = steps.nan_to_num(0).clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return (Quantised(steps.movedim(-1, axis if div_mode else -1), dtype),)


def npu_add_rms_norm_quant(
    x1, x2, gamma, scales1, zero_points1, beta=None, epsilon=1e-6, div_mode=True, **_
):
    normed, _, total = npu_add_rms_norm(x1, x2, gamma, epsilon)
    normed = normed if beta is None else normed + beta.double()
    (y1,) = npu_quantize(normed, scales1, zero_points1, torch.int8, -1, div_mode)
    return y1, torch.zeros(x1.shape, dtype=torch.int8), total


def npu_dequant_swiglu_quant(
    x,
    weight_scale=None,
    activation_scale=None,
    quant_scale=None,
    group_index=None,
    activate_left=False,
    **_,
):
    def by_row(scale):
        if scale is None or group_index is None:
            return 1 if scale is None else scale.double()
        # Rows after the last group get zeros.
        rows = scale.double().repeat_interleave(group_index, 0)
        return torch.nn.functional.pad(rows, (0, 0, 0, len(x) - len(rows)))

    wide = x.double() * by_row(weight_scale)
    if activation_scale is not None:
        wide = wide * activation_scale.double().reshape(*x.shape[:-1], 1)
    (gated,) = npu_swiglu(wide if activate_left else wide.roll(x.shape[-1] // 2, -1))
    y, scale = quantise(gated * by_row(quant_scale), torch.int8)
    if group_index is not None:
        y.steps[group_index.sum() :], scale[group_index.sum() :] = 0, 0
    return y, scale


def ten_bits(scale, rounding=torch.trunc):
    """With that much of a mantissa."""
    mantissa, exponent = scale.double().frexp()
    return torch.ldexp(rounding(mantissa * 2**11), exponent - 11)


def npu_trans_quant_param(scale, offset=None, round_mode=0):
    kept = ten_bits(scale, torch.round if round_mode else torch.trunc)
    packed = 2**46 + kept.float().view(torch.int32).long() % 2**32
    if offset is not None:
        packed = packed + offset.round().clamp(-256, 255).long() % 2**9 * 2**37
    return (packed,)


def npu_quant_matmul(x1, x2, scale, pertoken_scale=None, bias=None, output_dtype=None):
    total = x1.double() @ x2.double()
    if bias is not None and not bias.is_floating_point():
        total, bias = total + bias, None
    if output_dtype == torch.int32:
        return (total.int(),)
    if not scale.is_floating_point():
        scale = ten_bits(scale.view(torch.float32)[::2])
    elif pertoken_scale is None and output_dtype == torch.float16:
        scale = ten_bits(scale)
    total = total * scale.double()
    if pertoken_scale is not None:
        total = total * pertoken_scale.double()[:, None]
    return (total if bias is None else total + bias.double(),)


def npu_scatter_nd_update_(self, indices, updates):
    kept = indices[..., 0] != -1
    return (self.index_put(tuple(indices[kept].long().unbind(-1)), updates[kept]),)


def repeat_interleave(self=None, repeats=None, dim=None, output_size=None):
    if self is None:
        return (torch.repeat_interleave(repeats),)
    # torch 2.10 cannot index these, and a copy does not care about the sign.
    signed = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
    if self.dtype in signed:
        return (
            torch.repeat_interleave(self.view(signed[self.dtype]), repeats, dim).view(self.dtype),
        )
    return (torch.repeat_interleave(self, repeats, dim),)


def sinkhorn(logits, iterations, eps):
    """The sums and matrices of all steps, which normalise rows and columns in turn."""
    exponentials = (logits - logits.amax(-1, keepdim=True).detach()).exp()
    sums = [exponentials.sum(-1) + eps]
    matrices = [logits.softmax(-1) + eps]
    for step in range(1, 2 * iterations):
        axis = -2 if step % 2 else -1
        sums.append(matrices[-1].sum(axis) + eps)
        matrices.append(matrices[-1] / sums[-1].unsqueeze(axis))
    return torch.stack(sums), torch.stack(matrices)


def npu_mhc_sinkhorn(x, eps=1e-6, num_iters=20, out_flag=0):
    # The saved buffers are opaque: the gradient is what tests them.
    return sinkhorn(x.double(), num_iters, eps)[1][-1], None, None


def npu_mhc_pre_clamp_sinkhorn(
    x,
    phi,
    alpha,
    bias,
    hc_mult=4,
    num_iters=20,
    hc_eps=1e-6,
    norm_eps=1e-6,
    out_flag=True,
    clamp_min=0.0,
    clamp_max=0.0,
):
    x, alpha, n = x.double(), alpha.double(), hc_mult
    inv_rms = inverse_rms(x.flatten(-2), 1, norm_eps)
    projected = x.flatten(-2) @ phi.double().T
    gains = torch.cat([alpha[0].expand(n), alpha[1].expand(n), alpha[2].expand(n * n)])
    pre, post, mix = (gains * inv_rms * projected + bias.double()).split([n, n, n * n], -1)

    h_pre = pre.sigmoid() + hc_eps
    logits = mix.unflatten(-1, (n, n))
    clamped = logits.clamp(clamp_min, clamp_max) if clamp_min or clamp_max else logits
    sums, matrices = sinkhorn(clamped, num_iters, hc_eps)
    results = (h_pre[..., None] * x).sum(-2), 2 * post.sigmoid(), matrices[-1].flatten(-2)
    if not out_flag:
        return *results, *[None] * 6
    all_logits = torch.cat([logits[None], torch.zeros_like(matrices[1:])])
    return *results, h_pre, projected, inv_rms, sums, matrices, all_logits


def npu_mhc_pre_sinkhorn(*args, **kwargs):
    return npu_mhc_pre_clamp_sinkhorn(*args, **kwargs)[:8]


def npu_mhc_post(x, h_res, h_out, h_post):
    mixed, n = x.double(), x.shape[-2]
    if h_res is not None:
        mixed = h_res.double().reshape(*x.shape[:-1], n).mT @ mixed
    return (mixed + h_post.double()[..., None] * h_out.double()[..., None, :],)


def npu_rotary_mul(input, r1, r2, rotary_mode="half", rotate=None):
    x = input.double()
    if rotary_mode == "half":
        first, second = x.tensor_split(2, -1)
        rotated = torch.cat([-second, first], -1)
    else:
        rotated = torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2)
    return (x * r1.double() + rotated * r2.double(),)


def npu_mrope(positions, query, key, cos_sin_cache, head_size, rotary_mode="half", **_):
    angles = torch.complex(*cos_sin_cache.double()[positions, None].chunk(2, -1))
    width = cos_sin_cache.shape[1]

    def embed(x):
        heads = x.double().unflatten(1, (x.shape[1] // head_size, head_size))
        turning, rest = heads.tensor_split([width], -1)
        if rotary_mode == "half":
            turned = torch.complex(*turning.chunk(2, -1)) * angles
            return torch.cat([turned.real, turned.imag, rest], -1).flatten(1)
        turned = torch.complex(turning[..., ::2], turning[..., 1::2]) * angles
        return torch.cat([torch.view_as_real(turned).flatten(2), rest], -1).flatten(1)

    return embed(query), embed(key)


def npu_apply_rotary_pos_emb(query, key, cos, sin, layout="BSND", rotary_mode="half"):
    return tuple(npu_rotary_mul(x, cos, sin, rotary_mode)[0] for x in (query, key))


def npu_interleave_rope(x, cos, sin):
    return npu_rotary_mul(torch.cat([x[..., ::2], x[..., 1::2]], -1), cos, sin)


def npu_kv_rmsnorm_rope_cache(
    kv, gamma, cos, sin, index, k_cache, ckv_cache, epsilon=1e-5, is_output_kv=False, **_
):
    latent, rope = kv.tensor_split([len(gamma)], -1)
    parts = npu_interleave_rope(rope, cos, sin)[0], npu_rms_norm(latent, gamma, epsilon)[0]
    kept = index != -1

    def updated(cache, rows):
        slots = cache.double().flatten(0, 2)
        return slots.index_put((index[kept],), rows.flatten(0, 2)[kept]).view(cache.shape)

    return *map(updated, (k_cache, ckv_cache), parts), *(rows * is_output_kv for rows in parts)


def npu_transpose_batchmatmul(input, weight, perm_x1=None, perm_x2=None, **_):
    left = "mbk" if perm_x1 == [1, 0, 2] else "bmk"
    right = "bnk" if perm_x2 == [0, 2, 1] else "bkn"
    return (torch.einsum(f"{left},{right}->mbn", input.double(), weight.double()),)


def npu_top_k_top_p(logits, p=None, k=None):
    rising, order = logits.sort(stable=True)
    if k is not None:
        width = logits.shape[1]
        least = rising.gather(1, torch.where((k > 0) & (k < width), width - k, 0).long()[:, None])
        rising = rising.masked_fill(rising < least, -torch.inf)
    if p is not None:
        dropped = rising.double().softmax(1).cumsum(1) <= 1 - p.double()[:, None]
        dropped[:, -1] = False
        rising = rising.masked_fill(dropped, -torch.inf)
    return (rising.scatter(1, order, rising),)


def best(scores, count):
    return scores.argsort(dim=-1, descending=True, stable=True)[..., :count]


def npu_moe_gating_top_k(
    x,
    k,
    bias=None,
    k_group=1,
    group_count=1,
    group_select_mode=0,
    renorm=0,
    norm_type=0,
    out_flag=False,
    routed_scaling_factor=1.0,
    eps=1e-20,
):
    p = x.double().sigmoid() if norm_type else x.double().softmax(-1)
    groups = (p if bias is None else p + bias.double()).unflatten(-1, (group_count, -1))
    ranks = groups.topk(group_select_mode + 1).values.sum(-1)
    losers = torch.ones_like(ranks, dtype=torch.bool).scatter(-1, best(ranks, k_group), False)
    experts = best(groups.masked_fill(losers[..., None], -torch.inf).flatten(-2), k)
    y = p.gather(-1, experts)
    if norm_type or renorm:
        y = y / (y.sum(-1, keepdim=True) + eps)
    return y * routed_scaling_factor, experts.int(), p * out_flag


def npu_moe_gating_top_k_softmax(x, finished=None, k=1):
    p = x.double().softmax(-1)
    experts, tokens = best(p, k), x.shape[:-1].numel()
    rows = torch.arange(k * tokens).view(k, tokens).T.reshape(experts.shape)
    named = experts if finished is None else experts.masked_fill(finished[..., None], x.shape[-1])
    return p.gather(-1, experts), named.int(), rows.int()


def npu_moe_init_routing_v2(
    x,
    expert_idx,
    scale=None,
    expert_num=-1,
    expert_tokens_num_type=0,
    expert_tokens_num_flag=False,
    quant_mode=-1,
    active_expert_range=(),
    **_,
):
    first, end = active_expert_range or (0, expert_num)
    experts = expert_idx.flatten()
    local = (experts >= first) & (experts < end)
    order = experts.masked_fill(~local, end).argsort(stable=True)
    tokens, kept = order // expert_idx.shape[1], local[order]
    rows = torch.where(kept[:, None], x[tokens], 0)
    scales = torch.zeros(len(rows)) if scale is None else scale[tokens]
    if quant_mode == 1:
        rows, scales = quantise(rows.double(), torch.int8)
    counts = torch.bincount(experts[local] - first, minlength=end - first)
    counts = (counts if expert_tokens_num_type else counts.cumsum(0)) * expert_tokens_num_flag
    return rows, torch.where(local, order.argsort(), -1).int(), counts, torch.where(kept, scales, 0)


def npu_moe_token_permute(tokens, indices, num_out_tokens=None, padded_mode=False):
    order = indices.flatten().argsort(stable=True)
    copies = tokens.repeat_interleave(indices.shape[1:].numel(), 0)
    return copies[order[: num_out_tokens or None]], order.argsort().int()


def npu_moe_token_unpermute(permuted_tokens, sorted_indices, probs=None, **_):
    padded = torch.nn.functional.pad(permuted_tokens.double(), (0, 0, 0, 1))
    rows = padded[sorted_indices.clamp(max=len(permuted_tokens))]
    if probs is None:
        return (rows,)
    return (torch.einsum("tk,tkh->th", probs.double(), rows.unflatten(0, probs.shape)),)


def npu_moe_finalize_routing(
    expanded_permuted_rows,
    skip1,
    skip2,
    bias,
    scales,
    expanded_src_to_dst_row,
    export_for_source_row,
    drop_pad_mode=0,
    k=1,
):
    k, index = k if scales is None else scales.shape[1], expanded_src_to_dst_row
    index = index.reshape(-1, k) if drop_pad_mode == 2 else index.reshape(k, -1).T
    rows = expanded_permuted_rows.double()[index]
    if bias is not None:
        rows = rows + bias.double()[export_for_source_row]
    if scales is not None:
        rows = rows * scales.double()[..., None]
    return (rows.sum(1) + sum(skip.double() for skip in (skip1, skip2) if skip is not None),)


def unpack_int4(words):
    nibbles = (words[..., None] >> torch.arange(0, 32, 4)) & 15
    return torch.where(nibbles > 7, nibbles - 16, nibbles).flatten(-2)


def npu_convert_weight_to_int4pack(weight, inner_k_tiles=0):
    nibbles = (weight % 16).to(torch.uint8).contiguous()
    pairs = nibbles[..., ::2] + 16 * nibbles[..., 1::2]
    return (pairs.flatten().view(torch.int32).view(*weight.shape[:-1], weight.shape[-1] // 8),)


def dequantised(weight, scale, offset, group=0):
    def by_row(table):
        return table.double().repeat_interleave(group, 0)[: len(weight)] if group else table

    weight = weight.double() if offset is None else weight.double() + by_row(offset)
    return weight if scale is None else weight * by_row(scale)


def npu_weight_quant_batchmatmul(
    x, weight, antiquant_scale, antiquant_offset=None, bias=None, antiquant_group_size=0, **_
):
    if weight.dtype == torch.int32:
        weight = unpack_int4(weight) if len(weight) == x.shape[1] else unpack_int4(weight.T).T
    y = x.double() @ dequantised(weight, antiquant_scale, antiquant_offset, antiquant_group_size)
    return (y if bias is None else y + bias,)


def npu_grouped_matmul(
    x, weight, group_list=None, split_item=0, group_type=None, group_list_type=0, **options
):
    xs = [t.double() for t in x]
    if group_list is not None and len(group_list) and len(x) == 1:
        ends = group_list.cumsum(0) if group_list_type else group_list
        parts = [slice(*bounds) for bounds in itertools.pairwise([0, *ends])]
        if group_type == 2:
            return (torch.stack([xs[0][:, part] @ weight[0][part].double() for part in parts]),)
        xs = [xs[0][part] for part in parts]

    def of_each_group(tensors):
        return (tensors[0] if weight[0].ndim == 3 else tensors) if tensors else [None] * len(xs)

    tables = map(options.get, ["antiquant_scale", "antiquant_offset", "bias", "scale"])
    products = []
    for a, w, *own in zip(xs, *map(of_each_group, [weight, *tables]), strict=True):
        w = unpack_int4(w) if w.dtype == torch.int32 else w
        group = len(w) // len(own[0]) if own[0] is not None and own[0].ndim == 2 else 0
        bias, scale = (none if t is None else t for t, none in zip(own[2:], [0, 1], strict=True))
        products.append((a @ dequantised(w, *own[:2], group) + bias) * scale)
    if split_item >= 2:
        joined = torch.cat(products)
        products = [torch.nn.functional.pad(joined, (0, 0, 0, sum(map(len, x)) - len(joined)))]
    for scale in options.get("per_token_scale") or []:
        products[0] *= scale[:, None]
    return tuple(y.int() if options.get("output_dtype") == torch.int32 else y for y in products)
