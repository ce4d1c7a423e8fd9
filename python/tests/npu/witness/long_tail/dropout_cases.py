import torch
from long_tail.c_calls import aclnn
from long_tail.evaluation import Case, each

F = torch.nn.functional


def bits(mask, *shape):
    """The first bits of a mask."""
    flags = [byte >> bit & 1 for byte in mask.tolist() for bit in range(8)]
    return torch.tensor(flags[: torch.Size(shape).numel()]).view(shape)


def no_mask(size):
    return torch.zeros(size, dtype=torch.uint8, device="npu")


def dropout_fits(input, grad, prob):
    """The share that is dropped. The result and the gradient must keep the same elements."""
    out = F.dropout(input.requires_grad_(), prob)
    out.backward(grad)
    factor = (out.cpu() != 0) / (1 - prob)
    for actual, source in [(out, input), (input.grad, grad)]:
        torch.testing.assert_close(actual.cpu(), (source.cpu() * factor).to(input.dtype))
    return round((factor == 0).float().mean().item(), 1)


def attention_fits(*operands, grad, version=""):
    """Fused attention and its gradients, against the formula with the mask of its seed."""
    leaves = [operand.requires_grad_() for operand in operands]
    out, *_, seed, offset, count = getattr(torch.ops.npu, f"npu_fusion_attention{version}")(
        *leaves, 2, "BNSD", keep_prob=0.75
    )
    mask = torch.ops.npu._npu_dropout_gen_mask(grad, [count], 0.25, seed, offset)
    query, key, value = copies = [leaf.detach().cpu().requires_grad_() for leaf in leaves]
    weights = (query @ key.mT).softmax(-1)
    kept = bits(mask, *weights.shape)
    expected = (weights * kept / 0.75) @ value
    torch.testing.assert_close(
        [each.cpu() for each in (out, *torch.autograd.grad(out, leaves, grad))],
        [expected, *torch.autograd.grad(expected, copies, grad.cpu())],
    )
    return bool(kept.any() and not kept.all())


def seeded(seeds):
    """Whether each mask after the first equals the first. `None` goes on with the last seed."""
    masks = []
    for seed in seeds:
        if seed is not None:
            torch.manual_seed(seed)
        masks.append(torch.ops.npu.npu_dropout_gen_mask([9, 11], 0.5, device="npu").cpu())
    return [masks[0].equal(other) for other in masks[1:]]


def in_place_or_not(input):
    outs = []
    for inplace in [False, True]:
        torch.manual_seed(3)
        outs.append(F.dropout(input.clone(), 0.75, inplace=inplace).cpu())
    return outs[0].equal(outs[1])


def offsets_add_up():
    seed, base = torch.tensor([7]).npu(), torch.tensor([8]).npu()
    late = aclnn("aclnnDropoutGenMaskV2Tensor", [99], 0.5, seed, base, 4, torch.half, no_mask(16))
    early = aclnn("aclnnDropoutGenMaskV2", [99], 0.5, 7, 12, torch.half, no_mask(16))
    return late.cpu().equal(early.cpu())


def in_one_call(input):
    """How far the result, and the backward of the input, are from what the mask says."""
    out, mask = aclnn(
        "aclnnDropout", input, 0.5, True, 1, 0, input.clone(), no_mask(16), gives=[5, 6]
    )
    back = aclnn("aclnnDropoutBackward", input, mask, 2.0, input.clone())
    return [each.cpu() - 2 * input.cpu() * bits(mask, *input.shape) for each in (out, back)]


def alternate():
    return torch.full([16], 0b01010101, dtype=torch.uint8).npu()


CASES = [
    *each(["dropout_fits(x(50, 70).t(), x(70, 50), 0.3)"], expected="0.3"),
    Case("dropout_fits(x(50, 70), x(50, 70), 0.6)", expected="0.6", soc="950"),
    Case(
        "attention_fits(x(2, 2, 5, 8), x(2, 2, 7, 8), x(2, 2, 7, 8), grad=x(2, 2, 5, 8))",
        expected="True",
    ),
    Case("seeded([1, None, 2, 1])", expected="False, False, True"),
    Case("in_place_or_not(x(7, 9))", expected="True"),
    Case("offsets_add_up()", expected="True"),
    Case("in_one_call(x(3, 7))", expected="[torch.zeros(3, 7)] * 2"),
    Case("torch.native_dropout(x(0, 3), 0.5, True)[0]"),
    Case(
        "aclnn('aclnnDropoutV3Grad', x(3, 2), alternate(), 1.5, x(3, 2))",
        expected="x(3, 2) * torch.tensor([1.5, 0])",
        soc="950",
    ),
    Case(
        "aclnn('aclnnMaskedScale', x(5), i(5, high=2).byte(), c_float(2), x(5))",
        expected="x(5) * i(5, high=2) * 2",
        soc="950",
    ),
    Case("aclnn('aclnnDropoutDoMask', x(129), no_mask(17), 0.5, x(129))", says="32 bytes or more"),
]
