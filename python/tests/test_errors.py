"""Bad calls raise the Rust layer's message, and leave nothing behind."""

import ctypes
import gc
import re
import weakref

import pytest
import torch
from calls import OPERATORS, each_case, torch_op, with_grad

import ascend_ops
from ascend_ops import testing

X, GAMMA = torch.ones(2, 8), torch.ones(8)


@each_case(OPERATORS, refused=True)
def test_a_refused_case_raises_its_message(case):
    args, kwargs = case.arguments()
    for argument, value in zip(torch_op(case.op)._schema.arguments, args, strict=False):
        if value is None and isinstance(argument.type, torch.ListType):
            # It never reaches the kernel.
            with pytest.raises(RuntimeError, match=f"for argument '{argument.name}' but"):
                torch_op(case.op)(*args, **kwargs)
            return
    with pytest.raises(RuntimeError, match=re.escape(case.refusal)) as raised:
        torch_op(case.op)(*args, **kwargs)
    assert str(raised.value).startswith(case.op.partition(".")[0] + ": ")


def freed(tensor):
    tensor.untyped_storage().resize_(0)
    return tensor


@pytest.mark.parametrize("recording", [False, True])
@pytest.mark.parametrize(
    ("x", "gamma", "message"),
    [
        (X, None, "`gamma` is required"),
        (X.double(), GAMMA, "`self` must have dtype f16, bf16 or f32, got f64"),
        (
            X.to(torch.float8_e4m3fnuz),
            GAMMA,
            "`self`: torch.float8_e4m3fnuz is not a supported dtype",
        ),
        (X.view(2, *[1] * 7, 8), GAMMA, "`self`: rank 9 is above the limit of 8"),
        (X, freed(torch.ones(8)), "`gamma`: .* needs 32 bytes, but its storage has 0"),
        (X, GAMMA.to("meta"), "`gamma`: it is on meta, but the call is on cpu"),
        (X, GAMMA.to_sparse(), "`gamma`: torch could not describe a tensor"),
    ],
    ids=["none", "f64", "dtype", "rank", "freed", "device", "sparse"],
)
def test_a_bad_tensor_is_named(x, gamma, message, recording):
    with pytest.raises(RuntimeError, match=f"^npu_rms_norm: {message}"):
        ascend_ops.npu_rms_norm(x.detach().requires_grad_(recording), gamma)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quant_mode": "pertensor"}, "the option `quant_mode` is not supported"),
        ({"dst_type": 290}, "`dst_type`: CANN's hifloat8 is not a supported dtype"),
        ({"dst_type": -(2**63)}, "is not a supported dtype"),
    ],
)
def test_an_option_that_we_lack_says_so(options, message):
    with pytest.raises(RuntimeError, match=message):
        ascend_ops.npu_dynamic_quant(X, **options)


def test_every_dtype_that_we_lack_is_named():
    refused = set()
    for dtype in {value for value in vars(torch).values() if isinstance(value, torch.dtype)}:
        try:
            ascend_ops.npu_dynamic_quant(X, dst_type=dtype)
        except RuntimeError as error:
            if "not a supported dtype" in str(error):
                assert f"`dst_type`: {dtype} is" in str(error)
                refused.add(dtype)
    assert refused >= {torch.qint32, torch.complex32, torch.uint3, torch.float8_e8m0fnu}


def test_an_output_too_large_for_memory_is_an_exception():
    with pytest.raises(RuntimeError, match="could not allocate a tensor"):
        ascend_ops.repeat_interleave(X, 2**50)


class Mallinfo(ctypes.Structure):
    _fields_ = [(f"field{index}", ctypes.c_size_t) for index in range(10)]


def bytes_in_use():
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Mallinfo
    info = mallinfo()
    mapped, allocated = info.field4, info.field7
    return mapped + allocated


@pytest.mark.parametrize("recording", [False, True])
@pytest.mark.parametrize("refused", [False, True])
def test_no_call_leaks(refused, recording):
    names = ["npu_add_rms_norm_dynamic_quant", "npu_dynamic_quant", "npu_mhc_sinkhorn"]
    calls = [
        (torch_op(case.op), *case.arguments())
        for name in names
        for case in testing.sample_cases(name, refused=refused)[:2]
    ]
    calls[0][2].update(beta=calls[0][1][2], y_dtype=torch.int8)

    def run(rounds):
        for op, args, kwargs in calls * rounds:
            try:
                op(*(with_grad(args) if recording else args), **kwargs)
            except RuntimeError:
                assert refused
            else:
                assert not refused

    run(50)
    before = bytes_in_use()
    run(500)
    # The smallest allocation, lost by only one of the calls, would add 16,000 bytes.
    assert bytes_in_use() - before < 12_000


@pytest.mark.parametrize("recording", [False, True])
def test_a_refused_call_lets_go_of_its_tensors(recording):
    x = torch.ones(2, 7, requires_grad=recording)
    alive = weakref.ref(x)
    with pytest.raises(RuntimeError):
        ascend_ops.npu_swiglu(x)
    del x
    gc.collect()
    assert alive() is None
