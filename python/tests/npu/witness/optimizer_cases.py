"""Steps of training, which also run on the CPU."""

import torch

SHAPES = [(5, 7), (33,), (), (2, 3, 4)] * 8  # More than torch_npu puts in one call.


def drawn(seed, device):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(shape, generator=generator).to(device) for shape in SHAPES]


def with_gradients(params, seed):
    for param, grad in zip(params, drawn(seed, params[0].device), strict=True):
        param.grad = grad
    return params


def adamw(device, **options):
    params = drawn(0, device)
    optimizer = torch.optim.AdamW(params, lr=0.05, weight_decay=0.1, **options)
    for step in range(1, 4):
        with_gradients(params, step)
        optimizer.step()
    return params


def clipped(device, **options):
    params = with_gradients(drawn(0, device), 1)
    norm = torch.nn.utils.clip_grad_norm_(params, 1.5, **options)
    return [norm, *(param.grad for param in params)]


def unscaled(device, factor):
    grads = drawn(0, device)
    grads[1][7] *= factor
    found, inv_scale = torch.zeros(1).to(device), torch.tensor([0.25]).to(device)
    torch._amp_foreach_non_finite_check_and_unscale_(grads, found, inv_scale)
    return [found, *grads]


# Each has its function, its options, and a C function that it must reach.
TRAINING = {
    "foreach": (adamw, {"foreach": True}, "aclnnForeachLerpScalar"),
    "foreach amsgrad": (adamw, {"foreach": True, "amsgrad": True}, "aclnnForeachMaximumList"),
    "fused": (adamw, {"fused": True}, "aclnnApplyAdamWV2"),
    "fused amsgrad": (adamw, {"fused": True, "amsgrad": True}, "aclnnApplyAdamWV2"),
    "fused maximize": (adamw, {"fused": True, "maximize": True}, "aclnnApplyAdamWV2"),
    "clip": (clipped, {"foreach": True}, "aclnnForeachNorm"),
    "clip by sum": (clipped, {"foreach": True, "norm_type": 1}, "aclnnForeachNorm"),
    "unscale": (unscaled, {"factor": 1.0}, "aclnnForeachNonFiniteCheckAndUnscale"),
    "unscale overflow": (unscaled, {"factor": torch.inf}, "aclnnForeachNonFiniteCheckAndUnscale"),
}


def train(name, device):
    function, options, _ = TRAINING[name]
    return function(device, **options)
