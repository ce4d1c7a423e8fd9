"""The peers: each operator as one would write it in plain PyTorch, in f32 like ours."""

import torch
from torch import Tensor
from torch.nn import functional

EPS = 1e-6
ITERATIONS = 20


def _normalised(x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
    rstd = torch.rsqrt(x.square().mean(-1, keepdim=True) + EPS)
    return x * rstd * gamma.float(), rstd


def _quantised(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.abs().amax(-1, keepdim=True) / 127
    return (x / scale).round().to(torch.int8), scale.squeeze(-1)


def rms_norm(x: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    y, rstd = _normalised(x.float(), gamma)
    return y.to(x.dtype), rstd


def add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
    total = x1.float() + x2.float()
    y, rstd = _normalised(total, gamma)
    return y.to(x1.dtype), rstd, total.to(x1.dtype)


def dynamic_quant(x: Tensor) -> tuple[Tensor, ...]:
    return _quantised(x.float())


def add_rms_norm_dynamic_quant(
    x1: Tensor, x2: Tensor, gamma: Tensor, smooth: Tensor
) -> tuple[Tensor, ...]:
    total = x1.float() + x2.float()
    y, scale = _quantised(_normalised(total, gamma)[0] * smooth.float())
    return y, total.to(x1.dtype), scale


def swiglu(x: Tensor) -> Tensor:
    gate, value = x.float().chunk(2, -1)
    return (functional.silu(gate) * value).to(x.dtype)


def quant_matmul(x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor) -> Tensor:
    return (torch._int_mm(x, weight) * scale * token_scale[:, None]).bfloat16()


def unpacked(words: Tensor) -> Tensor:
    return (words[..., None] << torch.arange(28, -4, -4, dtype=torch.int32) >> 28).flatten(-2)


def packed_matmul(packed: tuple[Tensor, Tensor], x: Tensor, *_: Tensor) -> Tensor:
    """PyTorch's own kernels for int8 and int4 weights."""
    weight, scales = packed
    if scales.ndim == 1:
        return torch._weight_int8pack_mm(x, weight, scales)
    return torch._weight_int4pack_mm_for_cpu(x, weight, x.shape[1] // len(scales), scales)


def weight_only_matmul(
    x: Tensor, weight: Tensor, scale: Tensor | None = None, offset: Tensor | None = None
) -> Tensor:
    """In bf16, which is faster than f32. The inputs' weights are exact in it."""
    if scale is None:
        return x @ weight
    if offset is None:
        return x @ (weight.to(x.dtype) * scale)
    groups = unpacked(weight).to(x.dtype).view(len(scale), -1, scale.shape[1])
    return x @ ((groups + offset[:, None]) * scale[:, None]).flatten(0, 1)


def grouped_matmul(counts: list[int], x: Tensor, *weights: Tensor) -> Tensor:
    groups = zip(x.split(counts), *weights, strict=True)
    return torch.cat([weight_only_matmul(*group) for group in groups])


def grouped_w8a8(
    counts: list[int], x: Tensor, weight: Tensor, scale: Tensor, token_scale: Tensor
) -> Tensor:
    groups = zip(x.split(counts), weight, scale.float(), token_scale.split(counts), strict=True)
    return torch.cat([quant_matmul(*group) for group in groups])


def grouped_weight_gradient(counts: list[int], x: Tensor, grad: Tensor) -> Tensor:
    pairs = zip(x.split(counts, 1), grad.split(counts), strict=True)
    return torch.stack([left @ right for left, right in pairs])


def mhc_pre(
    x: Tensor, phi: Tensor, alpha: Tensor, bias: Tensor, bound: float | None = None
) -> tuple[Tensor, ...]:
    n, streams = x.shape[1], x.float()
    flat = streams.flatten(1)
    mixes = functional.linear(flat, phi) * torch.rsqrt(flat.square().mean(-1, keepdim=True) + EPS)
    h_pre = torch.sigmoid(alpha[0] * mixes[:, :n] + bias[:n]) + EPS
    h_post = 2 * torch.sigmoid(alpha[1] * mixes[:, n : 2 * n] + bias[n : 2 * n])
    logits = (alpha[2] * mixes[:, 2 * n :] + bias[2 * n :]).unflatten(1, (n, n))
    if bound is not None:
        logits = logits.clamp(-bound, bound)
    h_res = logits.softmax(-1) + EPS
    h_res = h_res / (h_res.sum(-2, keepdim=True) + EPS)
    for _ in range(ITERATIONS - 1):
        h_res = h_res / (h_res.sum(-1, keepdim=True) + EPS)
        h_res = h_res / (h_res.sum(-2, keepdim=True) + EPS)
    return (h_pre[..., None] * streams).sum(1).to(x.dtype), h_post, h_res.flatten(1)


def mhc_post(x: Tensor, h_res: Tensor, h_out: Tensor, h_post: Tensor) -> Tensor:
    mixed = h_res.mT @ x.float()
    return (mixed + h_post[..., None] * h_out.float()[:, None]).to(x.dtype)


def mhc_post_broadcast(x: Tensor, h_res: Tensor, h_out: Tensor, h_post: Tensor) -> Tensor:
    """Without a matrix product, so that the compiler can make one loop of it."""
    mixed = (h_res[..., None] * x.float()[:, :, None]).sum(1)
    return (mixed + h_post[..., None] * h_out.float()[:, None]).to(x.dtype)


def mhc_layer(x: Tensor, phi: Tensor, alpha: Tensor, bias: Tensor) -> Tensor:
    """A hyper-connection around a sublayer that returns its input."""
    h_in, h_post, h_res = mhc_pre(x, phi, alpha, bias)
    return mhc_post(x, h_res.unflatten(1, (x.shape[1], -1)), h_in, h_post)


def rotary_mul(x: Tensor, cos: Tensor, sin: Tensor, mode: str) -> Tensor:
    wide = x.float()
    if mode == "half":
        first, second = wide.chunk(2, -1)
        rotated = torch.cat([-second, first], -1)
    else:
        rotated = torch.stack([-wide[..., 1::2], wide[..., ::2]], -1).flatten(-2)
    return (wide * cos.float() + rotated * sin.float()).to(x.dtype)


def mrope(positions: Tensor, query: Tensor, key: Tensor, cache: Tensor, size: int) -> list[Tensor]:
    cos, sin = (half.repeat(1, 1, 2) for half in cache[positions, None].chunk(2, -1))
    heads = (x.unflatten(1, (-1, size)) for x in (query, key))
    return [rotary_mul(x, cos, sin, "half").flatten(1) for x in heads]


def attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(query, key, value, enable_gqa=True)


def causal_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(
        query, key, value, is_causal=True, enable_gqa=True
    )


def paged_attention(query: Tensor, key: Tensor, value: Tensor, table: Tensor) -> Tensor:
    def gathered(cache: Tensor) -> Tensor:
        return cache[table].flatten(1, 2).unflatten(2, (-1, query.shape[-1])).transpose(1, 2)

    return attention(query, gathered(key), gathered(value))
