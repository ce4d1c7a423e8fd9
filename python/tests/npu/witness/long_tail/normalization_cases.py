import torch
from long_tail.evaluation import each


def trained(input, weight, bias, mean, variance):
    out = torch.nn.functional.batch_norm(input, mean, variance, weight, bias, training=True)
    return out, mean, variance


CASES = each(
    [
        "trained(x(4, 3, 5, 2), x(3), x(3), x(3), u(3))",
        "grads(lambda a, *b: F.batch_norm(a, None, None, *b, True), x(4, 3, 5, 2), x(3), x(3))",
        "grads(lambda a, *b: F.batch_norm(a, x(3), u(3), *b), x(4, 3, 5), x(3), x(3))",
        "grads(lambda a: F.batch_norm(a, None, None, training=True), x(6, 3))",
    ]
)
