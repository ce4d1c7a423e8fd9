"""Derivatives that specs name, where there is no backward operator or it needs sizes."""

import torch
from torch import Tensor


def repeat_interleave(
    grad_out: Tensor, self_shape: torch.Size, repeats: Tensor | int, dim: int | None
) -> dict[str, Tensor]:
    """Each slice gets the sum of its copies' gradients."""
    shape = [self_shape.numel()] if dim is None else list(self_shape)
    axis = 0 if dim is None else dim % len(shape)
    if not isinstance(repeats, Tensor):
        total = grad_out.unflatten(axis, (shape[axis], repeats)).sum(axis + 1)
    else:
        counts = repeats.reshape(-1).expand(shape[axis])
        length = grad_out.shape[axis]
        sources = torch.ops.ascend_ops.repeat_interleave.Tensor(counts, output_size=length)
        # Adding many 16-bit values one by one would round after each.
        wide = grad_out.to(torch.promote_types(grad_out.dtype, torch.float32))
        total = wide.new_zeros(shape).index_add(axis, sources.long(), wide)
    return {"self": total.reshape(self_shape)}


def moe_token_permute(
    grad_permuted_tokens: Tensor, sorted_indices: Tensor, indices_shape: torch.Size
) -> dict[str, Tensor]:
    """Its backward operator takes sizes, so that the tokens need not be saved."""
    tokens = indices_shape[0]
    choices = indices_shape[1] if len(indices_shape) > 1 else 1
    grad = torch.ops.ascend_ops.npu_moe_token_permute_grad_v2(
        grad_permuted_tokens, sorted_indices, tokens, grad_permuted_tokens.dtype, choices
    )
    return {"tokens": grad}


def moe_token_unpermute(
    grad_out: Tensor, permuted_tokens: Tensor, sorted_indices: Tensor, probs: Tensor | None
) -> dict[str, Tensor]:
    """Its backward operator takes sizes too."""
    rows = permuted_tokens.shape[0]
    dtype = permuted_tokens.dtype
    grads = torch.ops.ascend_ops.npu_moe_token_unpermute_grad_v2(
        grad_out, sorted_indices, rows, dtype, probs, permuted_tokens=permuted_tokens
    )
    return dict(zip(["permuted_tokens", "probs"], grads, strict=True))
