"""Derivatives that specs name, for operators that have no backward operator."""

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
        counts, length = repeats.reshape(-1).expand(shape[axis]), grad_out.shape[axis]
        sources = torch.ops.ascend_ops.repeat_interleave.Tensor(counts, output_size=length)
        # Adding many 16-bit values one by one would round after each.
        wide = grad_out.to(torch.promote_types(grad_out.dtype, torch.float32))
        total = wide.new_zeros(shape).index_add(axis, sources.long(), wide)
    return {"self": total.reshape(self_shape)}
