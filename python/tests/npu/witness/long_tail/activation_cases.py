import torch
from long_tail.evaluation import Case


def gradient(function, grad, input):
    return torch.autograd.grad(function(input.requires_grad_()), input, grad)


CASES = [
    Case("grads(lambda a: F.hardshrink(a, 0.3), x(4, 3).t())"),
    Case("grads(lambda a: F.softshrink(a, 0.25), x(3, 4))", torch.float16),
    Case(
        "aclnn('aclnnShrink', x(9), Scalar(0.5), Scalar(0.2), x(9))",
        expected="(a := x(9)).sub(0.2) * (a > 0.5) + a.add(0.2) * (a < -0.5)",
    ),
    Case("aclnn('aclnnSoftshrink', x(3), Scalar(-1.0), x(3))", says="`lambd` must not be negative"),
    Case("torch._add_relu(x(3, 4), x(4), alpha=2)"),
    Case("torch._add_relu_(i(9, low=-5, high=5), i(9, low=-5, high=5))", torch.int32),
    Case("F.celu(x(9), 0.7)"),
    Case("F.celu_(x(4, 3).t(), 2)", torch.bfloat16),
    Case("aclnn('aclnnSelu', x(9), x(9))", expected="F.selu(x(9))"),
    Case("aclnn('aclnnInplaceSelu', x(9))", expected="F.selu(x(9))"),
    Case(
        "aclnn('aclnnSeluBackward', x(9), F.selu(x(9).cpu()).to(device), x(9))",
        expected="gradient(F.selu, x(9), x(9))",
    ),
    Case("grads(F.prelu, x(2, 3, 4), x(3))"),
    Case("grads(F.prelu, x(5), x(1))", torch.float16),
    Case("grads(F.prelu, x(), x())"),
    Case("grads(F.logsigmoid, x(4, 3).t() * 30)"),
    Case("aclnn('aclnnLogSigmoid', x(9), x(9))", torch.bfloat16, expected="F.logsigmoid(x(9))"),
    Case(
        "grads(torch.ops.npu.fast_gelu, x(9))",
        expected="grads(lambda a: a / (1 + torch.exp(-1.702 * a)), x(9))",
    ),
    Case("aclnn('aclnnSwish', x(9), None, x(9))", expected="F.silu(x(9))"),
    Case(
        "aclnn('aclnnSwishBackward', x(9), x(9), Scalar(2.0), x(9))",
        expected="gradient(lambda a: F.silu(2 * a) / 2, x(9), x(9))",
    ),
    Case("grads(lambda a: F.glu(a, 0), x(4, 3))"),
    Case("grads(F.glu, x(3, 6))", torch.float16),
    Case("aclnn('aclnnGlu', x(3), 0, x(1))", says="must be even"),
    Case(
        "grads(lambda a: torch.ops.npu.npu_geglu(a, 0, 1, True)[0], x(4, 3))",
        expected="grads(lambda a: F.gelu(a[:2], approximate='tanh') * a[2:], x(4, 3))",
    ),
    Case(
        "aclnn('aclnnGeGlu', x(6), -1, 0, x(3), x(3), gives=[3, 4])",
        expected="(a := x(6))[:3] * F.gelu(a[3:]), F.gelu(a[3:])",
    ),
    Case(
        "aclnn('aclnnGeGluBackward', x(3), (a := x(6)), F.gelu(a[3:].cpu()).to(device), 0, 0, x(6))",
        expected="gradient(lambda a: a[:3] * F.gelu(a[3:]), x(3), x(6))",
    ),
]
