"""Elementwise operators and optimisers that PyTorch names otherwise, or refuses in some dtypes."""

import math

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten


def by_position(op):
    """A family's forms share their arguments' names, and PyTorch's overloads do not."""
    count = len(op._schema.arguments)
    return lambda **arguments: op(*list(arguments.values())[:count])


def nan_as_infinity(op, name):
    """PyTorch's vector loop and its scalar tail put a NaN on different sides of a bound."""

    def formula(**arguments):
        x = arguments[name]
        return op(**arguments | {name: x.masked_fill(x.isnan(), math.inf)})

    return formula


def hardswish_backward(grad_output, self, closed):
    ends = grad_output * (self / 3 + 0.5)
    return ends.where(closed & (self.abs() == 3), aten.hardswish_backward(grad_output, self))


def promoted(op):
    def formula(grad_output, self, **keywords):
        dtype = torch.result_type(grad_output, self)
        return op(*torch.broadcast_tensors(grad_output.to(dtype), self.to(dtype)), **keywords)

    return formula


def subtract(self, other, alpha=1):
    """PyTorch refuses bools, which CANN takes as 0 and 1."""
    dtype = torch.result_type(self, other)
    operands = tree_map_only(
        Tensor, lambda x: x.long() if x.dtype == torch.bool else x, (self, other)
    )
    return aten.sub(*operands, alpha=alpha).to(dtype)


def subtract_lists(self, other, alpha):
    others = other if isinstance(other, list) else [other] * len(self)
    return [subtract(*pair, alpha) for pair in zip(self, others, strict=True)]


def addcdiv(self, tensor1, tensor2, value):
    """PyTorch refuses to divide integers here, and has no arithmetic in 8-bit floats."""
    if self.is_floating_point() and self.itemsize == 1:
        operands = [x.to(self.dtype).double() for x in (self, tensor1, tensor2)]
        return aten.addcdiv(*operands, value=value).to(self.dtype)
    if not (tensor1.is_floating_point() or tensor2.is_floating_point()):
        dtype = self.dtype if self.is_floating_point() else torch.float32
        tensor1, tensor2 = tensor1.to(dtype), tensor2.to(dtype)
    return aten.addcdiv(self, tensor1, tensor2, value=value)


def addcdiv_lists(self, tensor1, tensor2, value):
    return [addcdiv(*each, value) for each in zip(self, tensor1, tensor2, strict=True)]


def in_place(formula):
    return lambda self, **others: self.copy_(formula(self, **others))


def with_wrapped_divisor(op):
    """A negative divisor wraps for u16 and u32, which PyTorch cannot divide, as it does for u8."""

    def formula(self, other, **keywords):
        if self.dtype not in (torch.uint16, torch.uint32) or isinstance(other, float):
            return op(self, other, **keywords)
        if keywords.get("rounding_mode", "floor") is None:
            return self / other
        return op(self.long(), other % 2 ** (8 * self.itemsize), **keywords).to(self.dtype)

    return formula


def frac(self):
    return self.frac() if self.is_floating_point() else torch.zeros_like(self)


def adamw(self, exp_avg, exp_avg_sq, grad, step, maximize, max_exp_avg_sq=None, **numbers):
    """PyTorch's fused step wants one dtype, and counts the step that it takes."""
    peaks = [] if max_exp_avg_sq is None else [max_exp_avg_sq]
    state = [self, exp_avg, exp_avg_sq, *peaks]
    wide = [tensor.double().contiguous().clone() for tensor in state]
    torch._fused_adamw_(
        wide[:1],
        [grad.double().contiguous()],
        wide[1:2],
        wide[2:3],
        wide[3:],
        [step.float() + 1],
        amsgrad=bool(peaks),
        maximize=maximize,
        **{name: torch.tensor(number).item() for name, number in numbers.items()},
    )
    torch._foreach_copy_(state, wide)


FORMULAS = {
    **{
        f"_foreach_{name}.{overload}": by_position(
            getattr(getattr(aten, f"_foreach_{name}"), overload)
        )
        for name in ["add", "mul", "div", "maximum", "minimum"]
        for overload in ["Scalar", "ScalarList"]
    },
    "_foreach_lerp.List": by_position(aten._foreach_lerp.List),
    "_foreach_lerp.Scalar": by_position(aten._foreach_lerp.Scalar),
    "elu_backward": nan_as_infinity(aten.elu_backward, "self_or_result"),
    "hardswish_backward": nan_as_infinity(hardswish_backward, "self"),
    "hardtanh_backward": nan_as_infinity(aten.hardtanh_backward, "self"),
    "gelu_backward": promoted(aten.gelu_backward),
    "mish_backward": promoted(aten.mish_backward),
    "sub.Tensor": subtract,
    "sub.Scalar": subtract,
    "sub_.Tensor": in_place(subtract),
    "_foreach_sub.List": subtract_lists,
    "_foreach_sub.Scalar": subtract_lists,
    "_foreach_sub.ScalarList": subtract_lists,
    "add.ScalarAndTensor": lambda self, other, alpha: torch.add(self, other, alpha=alpha),
    "addcdiv": addcdiv,
    "addcdiv_": in_place(addcdiv),
    "_foreach_addcdiv.Scalar": addcdiv_lists,
    "div.Scalar_mode": with_wrapped_divisor(aten.div),
    "div_.Scalar_mode": in_place(with_wrapped_divisor(aten.div)),
    "floor_divide.Scalar": with_wrapped_divisor(aten.floor_divide),
    "floor_divide_.Scalar": in_place(with_wrapped_divisor(aten.floor_divide)),
    "remainder.Scalar": with_wrapped_divisor(aten.remainder),
    "remainder_.Scalar": in_place(with_wrapped_divisor(aten.remainder)),
    "frac": frac,
    "frac_": in_place(frac),
    "_foreach_frac": lambda self: [frac(tensor) for tensor in self],
    "equal": lambda self, other: torch.tensor([self.equal(other)]),
    "adamw_": adamw,
    "adamw_.amsgrad": adamw,
}
FINITE = {"adamw_", "adamw_.amsgrad"}
