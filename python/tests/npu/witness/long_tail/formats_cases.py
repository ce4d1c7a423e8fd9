import torch
from long_tail.evaluation import Case, each
from witness_call import in_format

ND, NC1HWC0, FRACTAL_Z, NZ, NDC1HWC0, FRACTAL_Z_3D = 2, 3, 4, 29, 32, 33


def cast(tensor, format):
    """On the CPU, the tensor as it is."""
    if tensor.is_cpu:
        return tensor
    result = in_format(tensor, format)
    assert torch.ops.npu.get_npu_format(result) == format
    return result


def int4_product(x, weight, scale):
    """torch_npu tiles packed int4 itself, on the host, so this holds our tiles against its own."""
    packed = torch.ops.npu.npu_convert_weight_to_int4pack(cast(weight.int(), NZ))
    return torch.ops.npu.npu_weight_quant_batchmatmul(x, packed.t(), scale)


def tiles(matrix):
    """A matrix of whole tiles of 16 by 16, in the order of NZ."""
    return matrix.unfold(0, 16, 16).unfold(1, 16, 16).transpose(0, 1).reshape(matrix.shape)


HALVES = [torch.float16, torch.bfloat16]
PRODUCTS = [
    "x(5, 20) @ cast(x(20, 37), NZ)",
    "F.linear(x(5, 20), cast(x(37, 20), NZ))",
    "F.linear(x(5, 20), cast(x(37, 20), NZ), x(37))",
]

CASES = [
    *each(["cast(cast(x(2, 18, 35), NZ), ND)"]),
    Case("cast(x(2, 3, 18, 5), NZ).cpu()", torch.float16),
    Case("cast(i(18, 35, high=99).to(torch.int8), NZ).cpu()"),
    Case("cast(x(2, 18, 2, 3), NC1HWC0).cpu(), cast(x(17, 18, 2, 3), FRACTAL_Z).cpu()"),
    Case("cast(x(2, 3, 2, 3, 4), NDC1HWC0).cpu(), cast(x(2, 3, 2, 3, 4), FRACTAL_Z_3D).cpu()"),
    # By default torch_npu asks for the plain format that goes with the tiled one.
    Case("torch.ops.npu.npu_format_cast(x(20, 37), NZ) * 2", expected="x(20, 37) * 2"),
    Case("torch.ops.npu.npu_format_cast(i(3, 5, high=9), NC1HWC0)", expected="i(3, 5, high=9)"),
    *each(PRODUCTS, HALVES),
    *each([*PRODUCTS, "torch.bmm(x(2, 5, 20), cast(x(2, 20, 37), NZ))"], HALVES[:1], soc="950"),
    Case(
        "int4_product(i(3, 128, high=3).half(), i(32, 128, low=-8, high=8), u(32))",
        torch.float16,
        expected="i(3, 128, high=3).float() @ i(32, 128, low=-8, high=8).float().t() * u(32)",
    ),
    Case("aclnn('aclnnTransMatmulWeight', x(32, 48))", torch.float16, expected="tiles(x(32, 48))"),
    Case("aclnn('aclnnTransMatmulWeight', x(32, 48))", says="must have dtype"),
]
