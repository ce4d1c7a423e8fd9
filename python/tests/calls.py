"""Helpers for tests that go through every operator's sample cases."""

import formulas
import pytest
import torch
from torch.utils._pytree import tree_map

from ascend_ops import testing

# The operators are written out, so that one that goes missing or changes its kind fails a test.
# Each of these has gradients for the outputs at the given positions.
DIFFERENTIABLE = {
    "npu_fusion_attention": [0],
    "npu_mhc_post": [0],
    "npu_mhc_pre_clamp_sinkhorn": [0, 1, 2],
    "npu_mhc_pre_sinkhorn": [0, 1, 2],
    "npu_mhc_sinkhorn": [0],
    "npu_moe_gating_top_k": [0],
    "npu_moe_token_permute": [0],
    "npu_moe_token_unpermute": [0],
    "npu_rms_norm": [0],
    "npu_rotary_mul": [0],
    "npu_swiglu": [0],
    "repeat_interleave.self_Tensor": [0],
    "repeat_interleave.self_int": [0],
}
WITHOUT_DERIVATIVE = [
    "npu_add_rms_norm",
    "npu_add_rms_norm_dynamic_quant",
    "npu_add_rms_norm_quant",
    "npu_apply_rotary_pos_emb",
    "npu_attention_update",
    "npu_dequant_swiglu_quant",
    "npu_dynamic_quant",
    "npu_fused_infer_attention_score",
    "npu_fused_infer_attention_score_v2",
    "npu_grouped_matmul",
    "npu_grouped_matmul.List",
    "npu_interleave_rope",
    "npu_kv_rmsnorm_rope_cache",
    "npu_mrope",
    "npu_moe_finalize_routing",
    "npu_moe_gating_top_k_softmax",
    "npu_moe_init_routing_v2",
    "npu_quant_matmul",
    "npu_scatter_nd_update_",
    "npu_scatter_pa_kv_cache",
    "npu_top_k_top_p",
    "npu_transpose_batchmatmul",
    "npu_weight_quant_batchmatmul",
]
WITHOUT_FLOATS = [
    "npu_convert_weight_to_int4pack",
    "npu_quantize",
    "npu_trans_quant_param",
    "repeat_interleave.Tensor",
]
BACKWARDS = [
    "npu_fusion_attention_grad",
    "npu_mhc_post_backward",
    "npu_mhc_pre_clamp_sinkhorn_backward",
    "npu_mhc_pre_sinkhorn_backward",
    "npu_mhc_sinkhorn_backward",
    "npu_moe_gating_top_k_backward",
    "npu_moe_token_permute_grad_v2",
    "npu_moe_token_unpermute_grad_v2",
    "npu_rms_norm_backward",
    "npu_rotary_mul_backward",
    "npu_swiglu_backward",
]
FORWARDS = [*DIFFERENTIABLE, *WITHOUT_DERIVATIVE, *WITHOUT_FLOATS]
OPERATORS = [*FORWARDS, *BACKWARDS]


def each_case(names, **options):
    # The name of a default overload also stands for the others.
    cases = [c for name in names for c in testing.sample_cases(name, **options) if c.op == name]
    assert {case.op for case in cases} == set(names), "an operator has no such case"
    return pytest.mark.parametrize("case", cases, ids=str)


def first_case(name, wanted=lambda args, kwargs: is_float(args[0])):
    calls = (case.arguments() for case in testing.sample_cases(name))
    return next(call for call in calls if wanted(*call))


def torch_op(name):
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.ascend_ops, packet), overload or "default")


def by_name(name, args, kwargs):
    names = [argument.name for argument in torch_op(name)._schema.arguments]
    return dict(zip(names, args, strict=False)) | kwargs


def formula(name, args, kwargs):
    return getattr(formulas, name.partition(".")[0])(**by_name(name, args, kwargs))


def changed_arguments(name, args, kwargs):
    """Those that the op changes in place."""
    given = by_name(name, args, kwargs)
    return tuple(given[arg.name] for arg in torch_op(name)._schema.arguments if arg.is_write)


def results_of(name, args, kwargs):
    """What the torch op returns or, if that is nothing, the arguments that it changes."""
    results = torch_op(name)(*args, **kwargs)
    return changed_arguments(name, args, kwargs) if results is None else results


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def is_float(value):
    return isinstance(value, torch.Tensor) and value.is_floating_point() and value.itemsize > 1


def with_grad(args):
    return tree_map(lambda arg: arg.detach().requires_grad_() if is_float(arg) else arg, list(args))


def assert_quantised(actual, expected):
    """Each value is the nearest step, give or take a hundredth of a step."""
    packed = expected.dtype == torch.quint4x2
    assert actual.dtype == (torch.int32 if packed else expected.dtype)
    values = (formulas.unpack_int4(actual) if packed else actual).double()
    assert values.shape == expected.steps.shape
    step = 1.0
    if actual.is_floating_point():
        info = torch.finfo(actual.dtype)
        step = info.eps * expected.steps.abs().clamp(min=info.tiny).log2().floor().exp2()
    assert ((values - expected.steps).abs() <= 0.51 * step).all()


def assert_matches(actual, expected, noise=2e-5):
    """`actual` is the exact `expected`, but for one rounding and the noise of f32 arithmetic."""
    if isinstance(expected, formulas.Quantised):
        return assert_quantised(actual, expected)
    if isinstance(expected, int):
        assert actual == expected
        return None
    assert actual.shape == expected.shape
    if expected.dtype == actual.dtype != torch.float64 or not is_float(expected):
        assert actual.dtype == expected.dtype
        bits = [each.flatten().contiguous().view(torch.uint8) for each in (actual, expected)]
        assert torch.equal(*bits)
    elif expected.numel():
        info, size = torch.finfo(actual.dtype), expected.nan_to_num(0, 0, 0).abs().mean().item()
        # What overflows the dtype must come out infinite.
        expected = torch.where(expected.to(actual.dtype).isinf(), expected * torch.inf, expected)
        rtol, atol = info.eps + noise, noise * size + info.eps * info.tiny
        torch.testing.assert_close(actual.double(), expected, rtol=rtol, atol=atol, equal_nan=True)
