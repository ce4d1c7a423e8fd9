"""Statistics and the gradients of weights are at least f32 on an NPU, but not on PyTorch's CPU."""

import torch


def double(tensor):
    return None if tensor is None else tensor.double()


def layer_norm(input, normalized_shape, weight, bias, eps):
    wide = torch.promote_types(input.dtype, torch.float32)
    out, mean, rstd = torch.native_layer_norm(
        input.double(), normalized_shape, double(weight), double(bias), eps
    )
    return out.to(input.dtype), mean.to(wide), rstd.to(wide)


def layer_norm_backward(grad_out, input, normalized_shape, mean, rstd, weight, bias, output_mask):
    wide = torch.promote_types(input.dtype, torch.float32)
    # PyTorch gives no gradient for an absent tensor.
    ones = torch.ones(normalized_shape)
    rest = [mean, rstd, ones if weight is None else weight, ones if bias is None else bias]
    grads = torch.ops.aten.native_layer_norm_backward(
        grad_out.double(), input.double(), normalized_shape, *map(double, rest), output_mask
    )
    dtypes = [input.dtype, wide, wide]
    wanted = zip(grads, dtypes, output_mask, strict=True)
    return [grad.to(dtype) if is_wanted else None for grad, dtype, is_wanted in wanted]


def in_own_dtype(operator):
    """PyTorch's gradients of softmax also take the dtype of the result."""
    return lambda grad_output, output, dim: operator(grad_output, output, dim, output.dtype)


FORMULAS = {
    "native_layer_norm": layer_norm,
    "native_layer_norm_backward": layer_norm_backward,
    "_softmax_backward_data": in_own_dtype(torch._softmax_backward_data),
    "_log_softmax_backward_data": in_own_dtype(torch._log_softmax_backward_data),
}
