"""Only the backward reads a mask, so its form is our own: the indices as i32, and then zeros.

The mask of a window of one value has no room for those, and needs none.
"""

import torch

aten = torch.ops.aten


def mask_shape(out, kernel):
    blocks = -(-out.shape[-2] * out.shape[-1] // 16) + 1
    return torch.Size([*out.shape[:-2], kernel[0] * kernel[-1], 32 * blocks])


def with_mask(self, kernel, *window):
    out, indices = aten.max_pool2d_with_indices(self, kernel, *window)
    mask = torch.zeros(mask_shape(out, kernel), dtype=torch.int8)
    if max(kernel) > 1:
        mask.view(-1).view(torch.int32)[: out.numel()] = indices.flatten()
    return out, mask


def gradient(grad, self, indices, *window):
    # PyTorch's own backward would write wherever an index points.
    pooled = aten.max_pool2d_with_indices(self.to("meta"), *window)[0]
    if not grad.shape == indices.shape == pooled.shape:
        raise ValueError(f"`grad` and `indices` must have shape {list(pooled.shape)}")
    planes = torch.zeros_like(self).flatten(-2)
    return planes.scatter_add_(-1, indices.flatten(-2).long(), grad.flatten(-2)).view_as(self)


def gradient_from_mask(grad, self, mask, kernel, *window):
    if mask.shape != mask_shape(grad, kernel):
        raise ValueError(f"`indices` must have shape {list(mask_shape(grad, kernel))}")
    if max(kernel) > 1:
        indices = mask.view(-1).view(torch.int32)[: grad.numel()].view(grad.shape)
    else:
        indices = aten.max_pool2d_with_indices(self, kernel, *window)[1]
    return gradient(grad, self, indices, kernel, *window)
