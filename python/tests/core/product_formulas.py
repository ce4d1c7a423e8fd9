"""The products have CANN's `cube_math_type`, and factors of two dtypes, which PyTorch lacks."""

import torch

USE_FP16 = 2


def factors(first, second, cube_math_type):
    """As the cube unit gets them, and then widened."""
    is_halved = cube_math_type == USE_FP16 and {first.dtype, second.dtype} != {torch.bfloat16}
    pair = [x.half() if is_halved and x.is_floating_point() else x for x in (first, second)]
    wide = torch.float64 if any(x.is_floating_point() for x in pair) else torch.int64
    return [x.to(wide) for x in pair]


def matmul(self, other, out_dtype, cube_math_type):
    dtype = out_dtype or torch.promote_types(self.dtype, other.dtype)
    return torch.matmul(*factors(self, other, cube_math_type)).to(dtype)


def mv(self, vec, cube_math_type):
    return torch.mv(*factors(self, vec, cube_math_type)).to(self.dtype)


def addmm(self, mat1, mat2, beta, alpha, out_dtype, cube_math_type):
    dtype = out_dtype or torch.promote_types(mat1.dtype, mat2.dtype)
    first, second = factors(mat1, mat2, cube_math_type)
    return torch.addmm(self.to(first.dtype), first, second, beta=beta, alpha=alpha).to(dtype)


def addmm_(self, **others):
    self.copy_(addmm(self, out_dtype=self.dtype, **others))


def baddbmm(self, batch1, batch2, beta, alpha, out_dtype, cube_math_type):
    dtype = out_dtype or torch.promote_types(batch1.dtype, batch2.dtype)
    first, second = factors(batch1, batch2, cube_math_type)
    second = second.expand(len(first), -1, -1)
    return torch.baddbmm(self.to(first.dtype), first, second, beta=beta, alpha=alpha).to(dtype)


FORMULAS = {"matmul": matmul, "mv": mv, "addmm": addmm, "addmm_": addmm_, "baddbmm": baddbmm}
