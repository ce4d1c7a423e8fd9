from ctypes import c_float  # noqa: F401

from long_tail.evaluation import Case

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

CASES = [*FAKE]
