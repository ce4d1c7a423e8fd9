"""Where the reductions take more than PyTorch's operators of their names."""

import math
import warnings

import torch

INFINITE_ORDER = 2**31 - 1


def mean(self, dim, keepdim, dtype):
    if (dtype or self.dtype).is_floating_point:
        return self.mean(dim, keepdim, dtype=dtype)
    return self.double().mean(dim, keepdim).nan_to_num(0).to(dtype or self.dtype)


def prod(self, dim, keepdim, dtype):
    return self.prod(dtype=dtype) if dim is None else self.prod(dim, keepdim, dtype=dtype)


def vector_norm(self, ord, dim, keepdim, dtype):
    dtype = dtype or (self.dtype if self.is_floating_point() else torch.float32)
    if abs(ord) >= INFINITE_ORDER:
        ord = math.copysign(math.inf, ord)
    # Of no elements, PyTorch has only some norms.
    ord = ord if self.numel() else 1
    return torch.linalg.vector_norm(self.double(), ord, dim, keepdim).to(dtype)


def without_warnings(operator):
    """PyTorch warns where no degree of freedom is left."""

    def call(**arguments):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            return operator(**arguments)

    return call


FORMULAS = {
    "mean.dim": mean,
    "prod.dim_int": prod,
    "linalg_vector_norm": vector_norm,
    "std.correction": without_warnings(torch.ops.aten.std.correction),
    "var.correction": without_warnings(torch.ops.aten.var.correction),
}
