import torch
from long_tail.evaluation import FLOATS, Case, each

F = torch.nn.functional
npu = torch.ops.npu


def rms(x, gamma):
    return F.rms_norm(x, gamma.shape, gamma, 1e-6)


def rstd(x):
    return (x.square().mean(-1, keepdim=True) + 1e-6) ** -0.5


def added(x1, x2, gamma):
    return rms(x1 + x2, gamma), rstd(x1 + x2), x1 + x2


def added_in_place(x1, x2, gamma):
    return x1, npu.npu_add_rms_norm_v2(x1, x2, gamma), x2


def clipped(gate, linear):
    gate = gate.clamp(max=0.5)
    return gate * torch.sigmoid(1.702 * gate) * (linear.clamp(-0.5, 0.5) + 1)


def split_vocabulary(x, weight, target, grad, keeps_softmax):
    """One device has all the words, but for the last target."""
    *found, is_elsewhere, local, logits = npu.npu_fused_linear_online_max_sum(
        x, weight, target, 2, 2 + len(weight), keeps_softmax
    )
    loss, softmax = npu.npu_fused_cross_entropy_loss_with_max_sum(
        *found, vocab_parallel_logits=logits
    )
    return loss[:-1], *npu.npu_fused_linear_cross_entropy_loss_with_max_sum_backward(
        grad, x, weight, is_elsewhere, local, 0.0, found[0], found[1], softmax
    )


def whole_vocabulary(x, weight, target, grad):
    logits = x.requires_grad_() @ weight.requires_grad_().T
    loss = F.cross_entropy(logits[:-1], target[:-1] - 2, reduction="none")
    total = loss @ grad[:-1] + logits[-1].logsumexp(0) * grad[-1]
    return loss, *torch.autograd.grad(total, [x, weight])


def lora(y, x, up, indices, down):
    y[:, 16:] += 0.5 * torch.einsum("bk,brk,bnr->bn", x, down[indices, 1], up[indices, 1])
    return y


# Whole numbers make logits that f16 holds exactly.
WORDS = (
    "x(9, 4).round(), x(5, 4).round(), torch.tensor([2, 3, 4, 5, 6, 2, 3, 4, 7], device=device),"
    " u(9).float()"
)
LORA = "x(3, 32), x(3, 16), x(2, 2, 16, 16), i(3, high=2).int(), x(2, 2, 16, 16)"

CASES = [
    Case(
        "grads(lambda *a: npu.npu_add_layer_norm(*a)[0], x(2, 3, 8), x(2, 3, 8), x(8), x(8))",
        expected="grads(lambda a, b, *c: F.layer_norm(a + b, [8], *c), x(2, 3, 8), x(2, 3, 8), x(8), x(8))",
    ),
    Case(
        "npu.npu_add_layer_norm(x(3, 8), x(3, 8), x(8), x(8), 1e-5, True)",
        torch.bfloat16,
        expected="[*torch.native_layer_norm(a := x(3, 8) + x(3, 8), [8], x(8), x(8), 1e-5), a]",
    ),
    Case(
        "grads(lambda *a: npu.npu_deep_norm(*a, 0.3, 1e-5)[2], x(3, 8), x(3, 8), x(8), x(8))",
        expected="grads(lambda a, b, beta, gamma: F.layer_norm(0.3 * a + b, [8], gamma, beta),"
        " x(3, 8), x(3, 8), x(8), x(8))",
    ),
    *each(
        ["npu.npu_gemma_rms_norm(x(3, 8), x(8))"], expected="rms(a := x(3, 8), 1 + x(8)), rstd(a)"
    ),
    Case("npu.npu_gemma_rms_norm(x(3, 8), x(4))", says="`gamma` must have the last sizes"),
    Case(
        "npu.npu_add_rms_norm_cast(x(3, 8), x(3, 8), x(8))",
        torch.float16,
        expected="[(a := added(x(3, 8), x(3, 8), x(8)))[0], *a]",
    ),
    Case("added_in_place(x(3, 8), x(3, 8), x(8))", expected="added(x(3, 8), x(3, 8), x(8))"),
    Case(
        "npu.npu_gelu_mul(x(3, 8), approximate='tanh')",
        expected="F.gelu((a := x(3, 8))[:, :4], approximate='tanh') * a[:, 4:]",
    ),
    Case(
        "npu.npu_clipped_swiglu(x(3, 8), limit=0.5)",
        expected="clipped(*x(3, 8).view(3, 4, 2).unbind(2))",
    ),
    Case(
        "npu.npu_clipped_swiglu(x(3, 4, 2), group_index=torch.tensor([1, 1]).npu(), dim=1, limit=0.5,"
        " interleaved=False)[:2]",
        expected="clipped(*x(3, 4, 2)[:2].chunk(2, 1))",
    ),
    Case(
        "grads(lambda a: npu.npu_scaled_masked_softmax(a, x(2, 1, 32, 32) > 0.5, 0.5), x(2, 2, 32, 32))",
        expected="grads(lambda a: (a / 2).masked_fill(x(2, 1, 32, 32) > 0.5, -torch.inf).softmax(3),"
        " x(2, 2, 32, 32))",
        soc="950",
    ),
    Case(
        "npu.npu_masked_softmax_with_rel_pos_bias(x(4, 3, 2, 5), x(2, 2, 5), x(3, 2, 5), 0.5)",
        expected="(x(4, 3, 2, 5) / 2 + x(2, 2, 5).repeat(2, 1, 1)[:, None] + x(3, 2, 5)).softmax(3)",
    ),
    Case("torch._transform_bias_rescale_qkv(x(2, 3, 24), x(24), 2)"),
    *[
        Case(f"split_vocabulary({WORDS}, {keeps})", FLOATS[1], f"whole_vocabulary({WORDS})")
        for keeps in [False, True]
    ],
    *[
        Case(f"npu.{name}({LORA}, 1, 0.5, 16, 16)", torch.float16, f"lora({LORA})")
        for name in ["npu_batch_gather_matmul", "npu_batch_gather_matmul_"]
    ],
]
