"""Expressions that reach the core operators, and also run on the CPU."""

import torch

FLOATS = [torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.int64, torch.int32, torch.int8, torch.uint8]


def both_forms(templates):
    """`a.add{}(b)` stands for `a.add(b)` and `a.add_(b)`."""
    return [template.format(suffix) for template in templates for suffix in ["", "_"]]


def with_tensor_and_scalar(names, scalar):
    return both_forms(f"a.{name}{{}}({other})" for name in names for other in ["b", scalar])


# `a` is a strided [2, 3, 4] view, and `b` is [3, 1], positive, and broadcasts against it.
ON_NUMBERS = [
    *with_tensor_and_scalar(["mul", "floor_divide", "remainder"], "3"),
    *with_tensor_and_scalar(["eq", "ne", "lt", "le", "gt", "ge"], "2"),
    *both_forms(f"a.{name}{{}}({b}, alpha=2)" for name in ["add", "sub"] for b in ["b", "3"]),
    *both_forms(
        f"a.div{{}}({b}, rounding_mode='{m}')" for b in ["b", "3"] for m in ["floor", "trunc"]
    ),
    "torch.add(3.0, a, alpha=2)",
    *both_forms(["a.neg{}()", "a.relu{}()", "a.clamp_max{}(1)", "a.pow{}(2)"]),
    *both_forms(["a.logical_not{}()", "a.logical_and{}(b)", "a.logical_or{}(b - 1)"]),
    *[
        "a.logical_xor(b)",
        "torch.rsub(a, b, alpha=2)",
        "3 - a",
        "a / b",
        "a / 3",
        "a.abs()",
        "a.sign()",
    ],
    *["a.maximum(b)", "a.minimum(b)", "a.clamp(1, 2)", "a.clamp(min=1)", "a.clamp_min(1)"],
    *["torch.where(a > 1, a, b)", "a.masked_fill_(b > 1, 7)", "a[a > 1]", "a.nonzero()"],
    *["a.masked_select(b > 1)", "torch.equal(a, a + 0)", "torch.equal(a, a + 1)", "a == 0.1"],
    *["a.zero_()", "torch.ones_like(a)", "a.fill_(5)", "a.fill_(b[1, 0])", "a.copy_(b)"],
    *["a.contiguous()", "a.float()", "a.abs().int()", "a.bool()", "a.to(torch.bfloat16)"],
    *["torch.cat([a, a[:, :1], a[:, :0]], 1)", "torch.stack([a, a + 1], -2)", "b.repeat(2, 1, 3)"],
    *["a.flip(0, -1)", "a.index_select(2, index)", "a.gather(-1, index.expand(1, 2, 3))"],
    *["a.sum()", "a.sum((0, -1), keepdim=True)", "a[:0].sum(0)", "a.cumsum(1)", "b.prod()"],
    *["b.expand(3, 2).prod(1)", "a.max()", "a.min()", "a.amax((0, 2))", "a.amin(1, keepdim=True)"],
    *["a.long().max(1)", "a.argmax()", "a.argmin(0)", "a.all(1)", "a.any()"],
    *[
        "a[:, :, index]",
        "a[index % 2, :, index]",
        "a[:, index[:, None] % 3, -index]",
        "a[:, a[0] > 0]",
    ],
    *["a[index[:0]]", "a[a > 99]", "torch.ones(2, **like)"],
    *[
        "a.index_put_((a > 1,), b[2, 0])",
        "a.index_put_((index % 2, index % 3), b, accumulate=True)",
    ],
    "a.index_put_((index[:0],), b)",
    "(a.__setitem__((slice(None), slice(None), index[:2]), b), a)[1]",
    *both_forms(["a.index_add{}(-1, index, a[..., 1:] + 1, alpha=2)"]),
    *both_forms(["a.triu{}(1)", "a.tril{}(-1)", "a.index_copy{}(2, index[:2], a[..., 2:] + 1)"]),
    *both_forms(["a.scatter{}(2, picks, a + 1)", "a.scatter{}(2, picks, 7)"]),
    *both_forms(["a.scatter_add{}(2, index.expand(2, 3, 3), a + 1)"]),
    *["a.roll((1, -5), (0, 2))", "a.roll(5)", "torch.nn.functional.pad(a, (2, -1, 0, 1), value=7)"],
    *["torch.cat([a, a.float(), a.new_empty(0)], -1)", "torch.embedding(a[0].mT, index)"],
    *["(a > 2).any(-1)", "str(a).split(']]]')[0]", "a[1, 2, 3].item()"],
]
ON_FLOATS = [
    *with_tensor_and_scalar(["div"], "0.3"),
    *both_forms(f"a.{name}{{}}()" for name in ["ceil", "floor", "round", "trunc", "reciprocal"]),
    *both_forms(f"a.{name}{{}}()" for name in ["sqrt", "rsqrt", "exp", "log", "sin", "cos"]),
    *both_forms(["a.tanh{}()", "a.sigmoid{}()", "a.pow{}(b)"]),
    *[
        "2**a",
        "a * 0.1",
        "torch.nn.functional.silu(a)",
        "a.softmax(1)",
        "a.mean()",
        "a.mean((1, 2))",
    ],
    *[
        "torch.ops.aten.norm.ScalarOpt_dim(a, 3, [1])",
        "a.norm()",
        "torch.linalg.vector_norm(a, 1, dim=1)",
        "a.norm(float('inf'), dim=-1)",
    ],
    *[
        "a.log().isfinite()",
        "a.log().isnan()",
        "(1 / a).isinf()",
        "a.log().max()",
        "a.log().argmin(1)",
    ],
    *[
        "a.isclose(b, rtol=0.3, atol=0.15)",
        "torch.allclose(a, a + 0)",
        "torch.full_like(a, 0.1) == 0.1",
    ],
    *["a.mT @ b", "a[0].mm(a[1].mT)", "a.bmm(a.mT)", "a @ a[0, 0]", "b[:, 0] @ a"],
    *both_forms(["a.index_fill{}(-1, -index, 7)"]),
    *[
        f"torch.ops.aten.embedding_dense_backward(a[0], index, 5, {options})"
        for options in ["-1, False", "0, True"]
    ],
    "a.log().to(torch.float16)",
    *["torch.linspace(-1, 2, 7, **like)", "torch.arange(0, 2, 0.25, **like)"],
    "str(a.repeat(20, 1, 20)).split(']]]')[0]",
]
ON_INTEGERS = [
    *["a << b", "a << 5", "a >> b", "a >> 2"],
    *with_tensor_and_scalar(["bitwise_and", "bitwise_or", "bitwise_xor"], "6"),
    *[
        "~a",
        "~(a > 1)",
        "a * 100",
        "a + 0.5",
        "torch.eye(2, 3, **like)",
    ],
]
ALONG_AXES = [
    *["a.max(1)", "a.min(-1, keepdim=True)"],
    *["a.std()", "a.std(1, correction=0)", "a.var((0, 2), keepdim=True)"],
    *["a.sort(dim=1, stable=True)", "a.sort(descending=True, stable=True)", "a.topk(2).values"],
    *["b.topk(2, 0, largest=False)", "b.argsort(0, descending=True)", "a.cumsum_(1)"],
    *["a[0, 0].dot(a[1, 1])", "a[0].mv(a[1, 0])", "b.addmm(a[0], a[1].mT, beta=2, alpha=0.5)"],
    *[
        "a[0].addmm_(b, a[1, :1], beta=-1)",
        "b.baddbmm(a, a.mT, beta=0)",
        "(a + 0).baddbmm_(a @ a.mT, a)",
    ],
    *[
        "F.linear(a, a[0], b[:, 0])",
        "F.layer_norm(a, [4], a[0, 0], a[1, 1])",
        "F.layer_norm(a[:0], [3, 4])",
    ],
    *(f"F.nll_loss(a[0], index, a[1, 0].abs(), reduction='{r}')" for r in ["none", "mean", "sum"]),
    "F.nll_loss(a[0, 0], index[0])",
]
# In 16 bits, PyTorch's CPU rounds the steps of these, and CANN has no histogram of bf16.
ON_F32 = [
    *["a.log_softmax(-1)", "a.histc(5)", "a.histc(4, -1, 2)"],
    *["grads(lambda x: x.softmax(1), a)", "grads(lambda x: x.log_softmax(-1), a)"],
    "grads(lambda x, w, b: F.layer_norm(x, [4], w, b), a, a[0, 0], a[1, 1])",
    "grads(lambda x: F.layer_norm(x, [3, 4]), a)",
    "grads(lambda x: F.cross_entropy(x, index, ignore_index=0), a[0])",
    "grads(lambda x: F.nll_loss(x, index, reduction='none'), a[0])",
    "grads(F.linear, a, a[0], b[:, 0])",
]
ACTIVATIONS = [
    *(
        f"torch.ops.aten.{call}"
        for call in both_forms(
            [
                *["elu{}(a, 1.5, 0.75, 2)", "leaky_relu{}(a, 0.25)", "threshold{}(a, 0.5, 7)"],
                *["hardtanh{}(a, -1, 2)", "hardsigmoid{}(a)", "hardswish{}(a)", "mish{}(a)"],
            ]
        )
    ),
    *["torch.ops.aten.softplus(a, 2, 4)", "torch.ops.aten.gelu(a, approximate='tanh')"],
    *(
        f"torch.ops.aten.{name}_backward(a + 1, {rest})"
        for name, rest in {
            **dict.fromkeys(["silu", "mish", "sigmoid", "hardsigmoid", "hardswish"], "a"),
            "tanh": "a",
            "gelu": "a, approximate='tanh'",
            "elu": "1.5, 0.75, 2, False, a",
            "leaky_relu": "a, 0.25, False",
            "threshold": "a, 0.5",
            "hardtanh": "a, -1, 2",
            "softplus": "a, 2, 4",
        }.items()
    ),
]
FUNCTIONS = ["acos", "asin", "atan", "cosh", "sinh", "tan", "erf", "erfc", "expm1", "frac"]
FUNCTIONS += ["log2", "log10", "log1p"]
ON_FLOATS += [
    *ACTIVATIONS,
    *both_forms(f"a.{name}{{}}()" for name in FUNCTIONS),
    *both_forms(["a.addcmul{}(b, b, value=0.5)", "a.addcdiv{}(b, b + 1, value=2)"]),
    *both_forms(["a.lerp{}(b, 0.25)", "a.lerp{}(b, b / 4)", "a.log().nan_to_num{}(2.0)"]),
    "a.masked_fill_(b > 1, b[2, 0])",
]
# torch_npu calls a `Foreach` function only on dense tensors.
XS, YS = "[a.contiguous(), b + 0]", "[a.abs().contiguous() + 1, b * 2]"
ON_LISTS = [
    *(
        f"torch._foreach_{name}({XS})"
        for name in [
            *FUNCTIONS,
            *["abs", "neg", "sign", "reciprocal", "sqrt", "exp", "log", "sin", "cos", "tanh"],
            *["sigmoid", "ceil", "floor", "round", "trunc", "norm"],
        ]
    ),
    *(
        f"torch._foreach_{name}({XS}, {other})"
        for name in ["add", "sub", "mul", "div", "pow", "maximum", "minimum"]
        for other in [YS, "2", "2.0", "[0.5, 3.0]"]
    ),
    *(
        f"torch._foreach_{name}({XS}, {XS}, {YS}, {value})"
        for name in ["addcmul", "addcdiv"]
        for value in ["2", "torch.tensor([0.5, 2.0])"]
    ),
    *(f"torch._foreach_lerp({XS}, {YS}, {weight})" for weight in ["0.25", XS]),
    f"torch._foreach_pow(2.0, {XS})",
    *(
        f"(xs := {XS}, torch._foreach_{call})[0]"
        for call in ["zero_(xs)", f"copy_(xs, {YS})", f"add_(xs, {YS}, alpha=2)", "sqrt_(xs)"]
    ),
]
# The A2 lacks these dtypes.
REFUSED = {
    *(
        (text, dtype)
        for text in [*with_tensor_and_scalar(["remainder"], "3"), "a.sign()"]
        for dtype in [torch.int8, torch.uint8]
    ),
    *((text, torch.uint8) for text in ["a.neg()", "a.neg_()", "a.masked_fill_(b > 1, 7)"]),
}
CASES = [
    *((text, dtype) for text in ON_LISTS for dtype in [torch.float32, torch.bfloat16]),
    *((text, dtype) for text in ALONG_AXES for dtype in FLOATS),
    *((text, torch.float32) for text in ON_F32),
    *((text, dtype) for text in ON_NUMBERS + ON_FLOATS for dtype in FLOATS),
    *((text, dtype) for text in ON_NUMBERS + ON_INTEGERS for dtype in INTEGERS),
    *(("torch.arange(9, 1, -2, **like)", dtype) for dtype in [torch.int64, torch.int32]),
    # Past the 53 bits of a double.
    *((text, torch.int64) for text in ["a + 2**60", "(a + 2**60) > 2**60", "(a + 2**58).sum()"]),
]
CASES = [case for case in CASES if case not in REFUSED]
# Hardware draws other numbers than the CPU, and so does the emulator.
RANDOM = {
    "normal": "torch.empty(20000, **like).normal_(3, 2)",
    "uniform": "torch.empty(20000, **like).bfloat16().uniform_(1, 2)",
    "integers": "torch.randint(-2, 3, (20000,), device=a.device)",
    "permutation": "torch.randperm(100, device=a.device)",
    "drawn": "torch.tensor([1, 0, 3, 4], **like).multinomial(20000, replacement=True)",
    "drawn_once": "torch.tensor([1, 0, 3, 4], **like).repeat(20000, 1).multinomial(3)",
    "seeded": "[(torch.manual_seed(s), torch.randn(2, 9, **like) - 0)[1] for s in (1, 1, 2)]",
    "successive": "[torch.randn(9, **like) for _ in range(2)]",
}


def grads(function, *inputs):
    """The inputs' gradients, where that of the result varies from element to element."""
    inputs = [tensor.detach().requires_grad_() for tensor in inputs]
    result = function(*inputs)
    return torch.autograd.grad(result, inputs, result.detach() + 1)


def evaluate(text, dtype, device):
    generator = torch.Generator().manual_seed(0)
    stored = torch.randint(-12, 13, (3, 6, 3), generator=generator)
    stored = stored / 4 if dtype.is_floating_point else stored
    names = {
        "a": stored.to(dtype).to(device)[1:, 1:5].mT,
        "b": torch.tensor([[1], [2], [3]]).to(dtype).to(device),
        "index": torch.tensor([3, 0, 3]).to(device),
        "picks": torch.tensor([[[3, 0], [1, 2], [0, 1]]]).to(device),
        "like": {"dtype": dtype, "device": device},
    }
    result = eval(text, {"torch": torch, "F": torch.nn.functional, "grads": grads, **names})
    return tuple(result) if isinstance(result, tuple | list) else (result,)
