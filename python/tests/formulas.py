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


def npu_grouped_matmul(
    x, weight, bias=None, group_list=None, group_type=None, group_list_type=0, **_
):
    xs, weights = [t.double() for t in x], [t.double() for t in weight]
    biases = [t.double() for t in bias or []]
    if group_type == 0 and len(weights) == 1:
        weights, biases = list(weights[0]), list(biases[0]) if biases else []
    biases = biases or [0] * len(weights)
    if group_list is not None:
        ends = (group_list.cumsum(0) if group_list_type else group_list).tolist()
        parts = [slice(*bounds) for bounds in itertools.pairwise([0, *ends])]
        if group_type == 2:
            return (torch.stack([xs[0][:, part] @ weights[0][part] for part in parts]),)
        xs = [xs[0][part] for part in parts]
    products = [a @ w + b for a, w, b in zip(xs, weights, biases, strict=True)]
    if group_type == -1:
        return tuple(products)
    joined = torch.cat(products)
    return (torch.nn.functional.pad(joined, (0, 0, 0, sum(map(len, x)) - len(joined))),)
