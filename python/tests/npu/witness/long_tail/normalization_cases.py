from ctypes import c_float

import torch
from long_tail.evaluation import Case, each


def trained(input, weight, bias, mean, variance):
    out = torch.nn.functional.batch_norm(input, mean, variance, weight, bias, training=True)
    return out, mean, variance


def synchronised(input, weight, bias, mean, variance, grad):
    """The steps of `SyncBatchNorm`, with the batch in two unequal parts."""
    parts = input.split([1, len(input) - 1])
    counts = torch.tensor([part[:, 0].numel() for part in parts], device=input.device)
    moments = map(
        torch.stack, zip(*[torch.batch_norm_stats(part, 1e-5) for part in parts], strict=True)
    )
    saved = torch.batch_norm_gather_stats_with_counts(
        input, *moments, mean, variance, 0.1, 1e-5, counts.float()
    )
    out = torch.batch_norm_elemt(input, weight, bias, *saved, 1e-5)
    *sums, grad_weight, grad_bias = torch.batch_norm_backward_reduce(
        grad, input, *saved, weight, True, True, True
    )
    grad_input = torch.batch_norm_backward_elemt(grad, input, *saved, weight, *sums, counts.int())
    return out, mean, variance, grad_input, grad_weight, grad_bias


def whole(input, weight, bias, mean, variance, grad):
    leaves = [tensor.requires_grad_() for tensor in (input, weight, bias)]
    results = trained(*leaves, mean, variance)
    return *results, *torch.autograd.grad(results[0], leaves, grad)


def from_sums(aclnn, input, mean, variance):
    """The batch's mean and inverse deviation, and the running statistics, from sums over two parts."""
    sums = [
        aclnn("aclnnBatchNormReduce", part, mean.clone(), mean.clone(), gives=[1, 2])
        for part in input.chunk(2)
    ]
    counts = torch.full([2], input[:, 0].numel() // 2, dtype=torch.int32, device=input.device)
    inputs = (
        *map(torch.stack, zip(*sums, strict=True)),
        counts,
        mean,
        variance,
        c_float(0.1),
        c_float(1e-5),
    )
    return aclnn(
        "aclnnSyncBatchNormGatherStats", *inputs, mean.clone(), mean.clone(), gives=[7, 8, 3, 4]
    )


def swished(input, weight, bias, scale):
    out = torch.nn.functional.group_norm(input, 2, weight, bias)
    return out * torch.sigmoid(scale * out)


CASES = each(
    [
        "trained(x(4, 3, 5, 2), x(3), x(3), x(3), u(3))",
        "grads(lambda a, *b: F.batch_norm(a, None, None, *b, True), x(4, 3, 5, 2), x(3), x(3))",
        "grads(lambda a, *b: F.batch_norm(a, x(3), u(3), *b), x(4, 3, 5), x(3), x(3))",
        "grads(lambda a: F.batch_norm(a, None, None, training=True), x(6, 3))",
    ]
)
CASES += [
    *each(["F.group_norm(x(2, 4, 3, 2), 2, x(4), x(4))"]),
    Case("grads(lambda a, *b: F.group_norm(a, 2, *b), x(2, 4, 3, 2), x(4), x(4))"),
    Case("grads(lambda a: F.group_norm(a, 3), x(2, 6, 5))"),
    Case("F.group_norm(x(0, 4, 3), 2)"),
    Case(
        "torch.ops.npu.npu_group_norm_silu(x(2, 4, 5), x(4), x(4), 2)[0]",
        expected="swished(x(2, 4, 5), x(4), x(4), 1)",
    ),
    Case(
        "aclnn('aclnnGroupNormSiluV2', x(2, 4, 5), None, None, 2, 0.1, False, x(2, 4, 5), x(2, 2), x(2, 2), gives=[6, 7, 8])",
        expected="torch.native_group_norm(x(2, 4, 5), None, None, 2, 4, 5, 2, 0.1)",
    ),
    Case(
        "grads(lambda a, *b: torch.ops.npu.npu_group_norm_swish(a, 2, *b, 1e-5, 1.5)[0], x(2, 4, 5), x(4), x(4))",
        expected="grads(lambda *a: swished(*a, 1.5), x(2, 4, 5), x(4), x(4))",
    ),
    Case(
        "synchronised(x(4, 3, 5), x(3), x(3), x(3), u(3), x(4, 3, 5))",
        expected="whole(x(4, 3, 5), x(3), x(3), x(3), u(3), x(4, 3, 5))",
    ),
    Case(
        "from_sums(aclnn, x(4, 3, 2, 2), x(3), u(3))",
        expected="(*torch.native_batch_norm(x(4, 3, 2, 2), None, None, m := x(3), v := u(3), True, 0.1, 1e-5)[1:], m, v)",
    ),
    Case(
        "aclnn('aclnnFastBatchNormBackward', x(4, 3), x(4, 3), x(3), x(3), u(3), None, None, False, 0.1,"
        " [True, False, False], 0, x(4, 3), None, None, gives=11)",
        expected="(x(4, 3), x(4, 3))[0] * (x(3), x(3))[0] / (u(3) + 0.1).sqrt()",
    ),
    Case(
        "aclnn('aclnnFastLayerNorm', x(2, 3, 4), [4], x(4), x(4), 0.1, x(2, 3, 4), x(2, 3, 1), x(2, 3, 1), gives=[5, 6, 7])",
        expected="torch.native_layer_norm(x(2, 3, 4), [4], x(4), x(4), 0.1)",
    ),
    Case(
        "aclnn('aclnnLayerNormWithImplMode', x(2, 3, 4), [3, 4], None, None, 0.1, x(2, 3, 4), None, None, 1, gives=5)",
        expected="F.layer_norm(x(2, 3, 4), [3, 4], eps=0.1)",
    ),
]
