"""Under autocast an op casts what it would refuse, and nothing else."""

import pytest
import torch
from calls import OPERATORS, first_case, torch_op, with_grad
from processes import run_python
from torch.utils._pytree import tree_map_only
from torch.utils.flop_counter import FlopCounterMode

import ascend_ops

F16, BF16, F32 = torch.float16, torch.bfloat16, torch.float32


def drawn(dtype, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype)


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


SHAPES = {
    "npu_add_rms_norm": [(3, 8), (3, 8), (8,)],
    "npu_add_rms_norm_dynamic_quant": [(3, 8), (3, 8), (8,)],
    "npu_rms_norm": [(3, 8), (8,)],
    "npu_mhc_post": [(3, 4, 8), (3, 4, 4), (3, 8), (3, 4)],
    "npu_mhc_pre_sinkhorn": [(3, 4, 8), (24, 32), (3,), (24,)],
    "npu_mhc_pre_clamp_sinkhorn": [(3, 4, 8), (24, 32), (3,), (24,)],
    "npu_mhc_sinkhorn": [(3, 4, 4)],
}


@pytest.mark.parametrize(
    ("name", "given", "cast"),
    [
        ("npu_add_rms_norm", [BF16, F32, F32], [F32, F32, F32]),
        ("npu_add_rms_norm", [BF16, BF16, F32], [F32, F32, F32]),
        ("npu_add_rms_norm", [BF16, F16, F16], [F32, F32, F32]),
        ("npu_add_rms_norm_dynamic_quant", [F32, BF16, F32], [F32, F32, F32]),
        ("npu_rms_norm", [F32, BF16], [F32, F32]),
        ("npu_rms_norm", [BF16, F16], [BF16, F32]),
        ("npu_mhc_post", [F32, F32, BF16, F32], [F32, F32, F32, F32]),
        ("npu_mhc_post", [BF16, BF16, BF16, BF16], [BF16, F32, BF16, F32]),
        ("npu_mhc_pre_sinkhorn", [BF16, BF16, F16, F32], [BF16, F32, F32, F32]),
        ("npu_mhc_pre_clamp_sinkhorn", [F32, BF16, F32, F32], [F32, F32, F32, F32]),
        ("npu_mhc_sinkhorn", [BF16], [F32]),
    ],
)
def test_mixed_dtypes_are_widened(name, given, cast):
    op = torch_op(name)
    args = [drawn(dtype, *shape) for dtype, shape in zip(given, SHAPES[name], strict=True)]
    expected = op(*(arg.to(dtype) for arg, dtype in zip(args, cast, strict=True)))
    with pytest.raises(RuntimeError, match="must have dtype"):
        op(*args)
    for mode in (torch.enable_grad, torch.inference_mode):
        with torch.autocast("cpu"), mode():
            assert_same(op(*args), expected)


def test_keyword_tensors_are_cast():
    x, smooth = drawn(BF16, 3, 8), drawn(F32, 8)
    ints, scale, tokens = torch.ones(8, 8, dtype=torch.int8), drawn(F16, 8), drawn(BF16, 8)
    with torch.autocast("cpu"):
        quantised = ascend_ops.npu_dynamic_quant(x, smooth_scales=smooth)
        product = ascend_ops.npu_quant_matmul(
            ints, ints, scale, pertoken_scale=tokens, output_dtype=F32
        )
    assert_same(quantised, ascend_ops.npu_dynamic_quant(x.float(), smooth_scales=smooth))
    torch.testing.assert_close(product, 8 * tokens.float()[:, None] * scale.float())


@pytest.mark.parametrize(("cached", "updated"), [(F32, BF16), (BF16, F32)])
def test_updates_take_the_dtype_of_the_tensor_that_they_change(cached, updated):
    cache, updates = torch.zeros(2, 8, dtype=cached), drawn(updated, 1, 8)
    with torch.autocast("cpu"):
        assert ascend_ops.npu_scatter_nd_update_(cache, torch.tensor([[1]]), updates) is cache
    assert_same(cache[1:], updates.to(cached))


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("traced", ["compiled", "exported", "counted"])
def test_updates_are_cast_under_a_dispatch_mode(traced, mode):
    class Writer(torch.nn.Module):
        def forward(self, cache, updates):
            with torch.autocast("cpu"):
                ascend_ops.npu_scatter_nd_update_(cache, torch.tensor([[1]]), updates)
            return cache.sum()

    with mode():
        cache, updates = torch.zeros(2, 8), drawn(BF16, 1, 8)
        if traced == "compiled":
            torch.compile(Writer(), backend="aot_eager", fullgraph=True)(cache, updates)
        elif traced == "exported":
            program = torch.export.export(Writer(), (cache.clone(), updates))
            program.run_decompositions().module()(cache, updates)
        else:
            with FlopCounterMode(display=False):
                Writer()(cache, updates)
    assert_same(cache[1:], updates.float())


@pytest.mark.parametrize("name", OPERATORS)
def test_a_valid_call_is_left_alone(name):
    call = first_case(name, lambda args, kwargs: True)
    args, kwargs = tree_map_only(torch.Tensor, torch.clone, call)
    with torch.autocast("cpu", dtype=F16):
        actual = torch_op(name)(*args, **kwargs)
    assert_same(actual, torch_op(name)(*call[0], **call[1]))


@pytest.mark.parametrize("dtype", [torch.float64, torch.int32, torch.float8_e5m2])
def test_other_dtypes_are_still_refused(dtype):
    x = drawn(F32, 3, 8)
    with torch.autocast("cpu"), pytest.raises(RuntimeError, match="`x2` must have dtype f32"):
        ascend_ops.npu_add_rms_norm(x, x.to(dtype), x[0])


def block(streams, weight, h_res, h_post, cast=lambda tensor: tensor):
    """An f32 residual, and a Linear whose output autocast makes bf16."""
    h_out = torch.nn.functional.linear(streams.sum(1), weight)
    mixed = ascend_ops.npu_mhc_post(streams, h_res, cast(h_out), h_post)
    with torch.no_grad():
        normed = ascend_ops.npu_add_rms_norm(cast(h_out), streams[:, 0], weight[0])[0]
    return mixed, normed


@pytest.mark.parametrize("compiled", [False, True])
def test_a_block_trains_as_with_casts_written_out(compiled):
    def run(function):
        args = with_grad([drawn(F32, *shape) for shape in [(3, 4, 8), (8, 8), (3, 4, 4), (3, 4)]])
        with torch.autocast("cpu"):
            outputs = function(*args)
        return outputs, torch.autograd.grad(outputs[0].square().sum(), args)

    function = torch.compile(block, backend="aot_eager", fullgraph=True) if compiled else block
    assert_same(run(function), run(lambda *args: block(*args, cast=torch.Tensor.float)))


def test_a_program_may_register_a_rule_of_its_own():
    assert run_python("""
        torch.library.register_autocast("ascend_ops::npu_add_rms_norm", "cpu", torch.bfloat16)
        x = torch.ones(8)
        with torch.autocast("cpu"):
            print(ascend_ops.npu_add_rms_norm(x, x, x)[0].dtype)
    """) == ["torch.bfloat16"]
