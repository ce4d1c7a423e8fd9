import torch
from long_tail.evaluation import Case

npu = torch.ops.npu
# How torch_npu's schemas spell int4.
INT4 = 16


def steps(values, most=127):
    return values.round().clamp(-most - 1, most).to(torch.int8)


def nibbles(packed):
    """Each integer's values of 4 bits."""
    shifts = range(0, 8 * packed.element_size(), 4)
    values = [((word >> at & 15) ^ 8) - 8 for word in packed.flatten().tolist() for at in shifts]
    return torch.tensor(values, dtype=torch.int8).view(*packed.shape[:-1], -1)


def unpacked(results):
    return nibbles(results[0]), *results[1:]


def symmetric(values, most=127):
    scale = values.abs().amax(-1) / most
    return steps(values / scale[..., None], most), scale


def asymmetric(values, most=127):
    least, greatest = values.aminmax(dim=-1, keepdim=True)
    scale = (greatest - least) / (2 * most + 1)
    offset = most - greatest / scale
    return steps(values / scale + offset, most), scale[..., 0], offset[..., 0]


def ints(*values):
    return torch.tensor(values, dtype=torch.int32).npu()


def gated(x):
    return x[:, :8] * torch.nn.functional.silu(x[:, 8:])


def scattered(cache, updates, scales):
    cache[0, 1:3], cache[1, 3:5] = steps(updates / scales)
    return cache


def normed(x, gamma):
    return torch.nn.functional.rms_norm(x, gamma.shape, gamma, 1e-6)


def half(text, expected, **details):
    return Case(text, torch.float16, expected, **details)


# torch_npu computes these two on the CPU.
FAKE = [
    Case(
        "aclnn('aclnnFakeQuantPerTensorAffineCachemask', x(4, 5), u(1), i(1, high=3).int(),"
        " c_float(1), -2, 3, x(4, 5), x(4, 5) > 0, gives=[6, 7])",
        expected="aten.fake_quantize_per_tensor_affine_cachemask(x(4, 5), u(1), i(1, high=3), -2, 3)",
    ),
    Case(
        "aclnn('aclnnFakeQuantPerChannelAffineCachemask', x(2, 3, 5), u(3), i(3, high=3).int(),"
        " 1, -2, 3, x(2, 3, 5), x(2, 3, 5) > 0, gives=[6, 7])",
        expected="aten.fake_quantize_per_channel_affine_cachemask(x(2, 3, 5), u(3),"
        " i(3, high=3).int(), 1, -2, 3)",
    ),
]

CACHE = "i(2, 5, 32, high=9).char()"
STATIC = [
    Case(
        "aclnn('aclnnAscendQuant', x(3, 8), 99 * u(8), x(8), False, 'floor', 2, x(3, 8).char())",
        expected="steps((x(3, 8) * (99 * u(8)) + x(8)).floor())",
    ),
    half(
        "npu.npu_anti_quant(i(3, 8, low=-99, high=99).char(), u(8).float(), offset=x(8).float())",
        "(lambda a, scale: (a + x(8)) * scale)(i(3, 8, low=-99, high=99), u(8))",
    ),
    half(
        "npu.npu_anti_quant(i(3, 2, low=-2**31, high=2**31).int(), u(1).float())",
        "nibbles(i(3, 2, low=-2**31, high=2**31).int()) * u(1)",
    ),
    Case(
        "npu.npu_group_quant(x(4, 8), 50 * u(3, 8), ints(1, 1, 4), offset=x(1))",
        expected="steps(x(4, 8) * (50 * u(3, 8))[[0, 2, 2, 2]] + x(1))",
    ),
    *[
        half(
            f"npu.npu_quant_scatter({CACHE}, ints(1, 3), x(2, 2, 32), u(1, 1, 32).float(), None, -2, -1)",
            f"scattered({CACHE}, x(2, 2, 32), u(1, 1, 32))",
            soc=soc,
        )
        for soc in ["a2", "950"]
    ],
    half(
        "npu.npu_dequant_bias(i(3, 8, high=99).int(), u(8).float(), u(3).float(), i(8, high=9).int())",
        "(lambda a, b, c: (a + i(8, high=9)) * b * c)(i(3, 8, high=99), u(8), u(3, 1))",
    ),
    half(
        "npu.npu_rms_norm_quant(x(3, 32), x(32), x(32), u(1), i(1, high=9).char())",
        "steps((normed(x(3, 32), x(32)) + x(32)) / u(1) + i(1, high=9))",
    ),
    Case(
        "aclnn('aclnnRmsNormQuantV3', x(3, 8), x(8), 32 * u(8), None, None, 1e-6, False, False,"
        " x(3, 8).char(), None, gives=-2)",
        expected="steps(normed(x(3, 8), x(8)) * 32 * u(8))",
        soc="950",
    ),
    Case(
        "npu.npu_swiglu_quant(x(3, 16), smooth_scales=32 * u(2, 8), offsets=x(2, 8),"
        " group_index=ints(1, 2), quant_mode=0, group_list_type=1)[0]",
        expected="steps(gated(x(3, 16)) * 32 * u(2, 8)[[0, 1, 1]] + x(2, 8)[[0, 1, 1]])",
    ),
]
DYNAMIC = [
    half(
        "aclnn('aclnnDynamicQuant', x(3, 8), u(8), x(3, 8).char(), x(3).float(), gives=[2, 3])",
        "symmetric(x(3, 8) * u(8))",
    ),
    half(
        "aclnn('aclnnDynamicQuantV3', x(2, 2, 8), u(2, 8), ints(1, 4), 2, False, 'pertoken',"
        " x(2, 2, 8).char(), x(2, 2).float(), x(2, 2).float(), gives=[6, 7, 8])",
        "asymmetric(x(2, 2, 8) * u(2, 8)[[0, 1, 1, 1]].view(2, 2, 8))",
        soc="950",
    ),
    half(
        "unpacked(npu.npu_dynamic_quant_asymmetric(x(1, 16), dst_type=INT4, quant_mode='pertensor'))",
        "asymmetric(x(1, 16), 7)",
        soc="950",
    ),
    half(
        "npu.npu_dynamic_quant(x(4, 8), smooth_scales=u(4), quant_mode='perchannel')",
        "(a := symmetric(x(4, 8).T * u(4)))[0].T, a[1]",
        soc="950",
    ),
    half(
        "npu.npu_dynamic_block_quant(x(2, 160))",
        "(lambda a, b: (torch.cat([a[0], b[0]], 1), torch.stack([a[1], b[1]], 1)))"
        "(*map(symmetric, x(2, 160).split(128, 1)))",
    ),
    half(
        "aclnn('aclnnDynamicBlockQuant', x(2, 128), 0.0, 'rint', 2, 1, 128, x(2, 128).char(),"
        " x(2, 1).float(), gives=[6, 7])",
        "(a := symmetric(x(2, 128)))[0], a[1][:, None]",
    ),
    half(
        "unpacked(npu.npu_kronecker_quant(x(2, 3, 8), x(3, 3), x(8, 8)))",
        "(a := symmetric(x(2, 3, 8).flatten(1) @ torch.kron(x(3, 3).T.contiguous(), x(8, 8)), 7))[0]"
        ".view(2, 3, 8), a[1]",
    ),
    half(
        "unpacked(aclnn('aclnnFlatQuant', x(2, 1, 8), u(1, 1), x(8, 8), 1.0, x(2, 1, 1).int(),"
        " x(2).float(), gives=[4, 5]))",
        "(a := symmetric(x(2, 1, 8) * u(1, 1) @ x(8, 8), 7))[0], a[1][:, 0]",
    ),
    Case(
        "unpacked(npu.npu_swiglu_quant(x(3, 16), smooth_scales=u(1, 8), quant_mode=1,"
        " dst_type=torch.quint4x2))",
        expected="(a := symmetric(gated(x(3, 16)) * u(1, 8), 7))[0], 1 / a[1]",
    ),
    Case(
        "npu.npu_gelu_quant(x(3, 8), input_scale=u(8), quant_mode='dynamic')",
        expected="symmetric(F.gelu(x(3, 8)) * u(8))",
        soc="950",
    ),
]

CASES = [*FAKE, *STATIC, *DYNAMIC]
