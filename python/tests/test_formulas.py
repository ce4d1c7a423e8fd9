"""Every operator against its formula in plain PyTorch."""

import pytest
import torch
from calls import FORWARDS, as_tuple, assert_matches, each_case, formula, results_of

import ascend_ops
from ascend_ops import testing


@each_case(FORWARDS, large=True)
def test_outputs_match_the_formula(case):
    args, kwargs = case.arguments()
    expected = formula(case.op, args, kwargs)
    actual = as_tuple(results_of(case.op, args, kwargs))
    assert any(output is not None for output in expected)
    for result, wanted in zip(actual, expected, strict=True):
        if wanted is not None:
            assert_matches(result, wanted)
        elif result is not None and case.op != "npu_mhc_sinkhorn":
            assert result.shape in [(), (0,)]
            assert not result.float().any()


def test_the_worked_example_of_a_masked_output():
    x1, x2 = torch.tensor([[[1, -1, 2, 1]], [[0, -2, -2, 3]]], dtype=torch.bfloat16)
    gamma = torch.ones(4, dtype=torch.bfloat16)
    y1, y2, x_out, scale1, scale2 = ascend_ops.npu_add_rms_norm_dynamic_quant(
        x1, x2, gamma, output_mask=[True, False]
    )
    assert (y1.tolist(), x_out.tolist()) == ([[32, -95, 0, 127]], [[1, -3, 0, 4]])
    assert scale1.tolist() == pytest.approx([0.0123538], rel=1e-5)
    assert (y2.shape, y2.dtype, scale2.shape, scale2.dtype) == ((), torch.int8, (), torch.float32)


def test_an_empty_mask_is_no_mask():
    x, gamma = torch.randn(2, 8), torch.ones(8)
    smooth = {"smooth_scale1": gamma, "smooth_scale2": gamma}
    y2 = ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, gamma, **smooth, output_mask=[])[1]
    assert y2.shape == (2, 8)


def test_torch_npus_numbers_name_dtypes():
    x, int4 = torch.randn(2, 16), 285
    expected = ascend_ops.npu_dynamic_quant(x, dst_type=torch.quint4x2)
    torch.testing.assert_close(ascend_ops.npu_dynamic_quant(x, dst_type=int4), expected)


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [
        ((torch.arange(6).view(2, 3), 2), {}),
        ((torch.arange(6).view(2, 3), torch.tensor(2)), {"dim": 1}),
        ((torch.arange(6).view(2, 3), torch.tensor([1, 2]), 0), {"output_size": 3}),
        ((torch.tensor([2, 0, 1]),), {}),
        ((), {"input": torch.arange(3), "repeats": 2}),
    ],
)
def test_repeat_interleave_picks_torchs_overload(args, kwargs):
    actual = ascend_ops.repeat_interleave(*args, **kwargs)
    assert torch.equal(actual, torch.repeat_interleave(*args, **kwargs))


def test_lazy_views_are_read_as_their_values():
    x = torch.randn(3, 8)
    assert torch.equal(ascend_ops.npu_swiglu(x._neg_view()), ascend_ops.npu_swiglu(-x))
    row = x[:1].expand(3, 8)
    assert torch.equal(ascend_ops.npu_swiglu(row), ascend_ops.npu_swiglu(row.contiguous()))


def test_padded_slots_are_skipped():
    cache, slots = torch.full((4, 16), 9.0), torch.tensor([[2], [-1], [0], [-1]])
    ascend_ops.npu_scatter_nd_update_(cache, slots, torch.arange(1.0, 5)[:, None].expand(4, 16))
    assert cache.tolist() == [[row] * 16 for row in (3, 9, 1, 9)]


def test_parts_of_one_projection_are_turned_where_they_lie():
    qkv, table = torch.randn(700, 8, 16), torch.randn(700, 1, 16)
    query, key, value = qkv.clone().split([4, 2, 2], 1)
    expected = formula("npu_rotary_mul", [qkv[:, :6], table, table], {})[0]
    ascend_ops.npu_apply_rotary_pos_emb(query, key, table, table, "TND")
    assert_matches(torch.cat([query, key], 1), expected)
    assert torch.equal(value, qkv[:, 6:])


@pytest.mark.parametrize("p", [0.0, 0.5, 1.0, torch.nan])
@pytest.mark.parametrize("k", [0, 1, 2, 3])
def test_logits_that_are_not_finite(p, k):
    inf, nan = torch.inf, torch.nan
    rows = [[-inf, 1, -inf, 2], [-inf] * 4, [1, inf, 2, inf], [nan, 1, 3, nan], [0, -0.0, 0, -0.0]]
    args = [torch.tensor(rows), torch.full((5,), p), torch.full((5,), k, dtype=torch.int32)]
    (expected,) = formula("npu_top_k_top_p", args, {})
    assert_matches(ascend_ops.npu_top_k_top_p(*args), expected)
    assert_matches(testing.golden("npu_top_k_top_p", *args).float(), expected)


def test_static_quantisation_rounds_ties_to_even_and_saturates():
    x = torch.tensor([[1, 3, 5, -1, -3, 999, -999, torch.inf, torch.nan]])
    for div_mode, scale in [(True, 2.0), (False, 0.5)]:
        y = ascend_ops.npu_quantize(x, torch.tensor([scale]), None, torch.qint8, -1, div_mode)
        assert (y.dtype, y.tolist()) == (torch.int8, [[0, 2, 2, 0, -2, 127, -128, 127, 0]])


def test_a_packed_scale_keeps_ten_bits():
    step, tiny = 2.0**-10, 1e-40
    scales = torch.tensor([1 + step / 2, 1 + 1.5 * step, 2 - step / 4, -tiny, torch.inf])
    packed = ascend_ops.npu_trans_quant_param(scales, round_mode=1)
    assert packed.view(torch.float32)[::2].tolist() == [1, 1 + 2 * step, 2, 0, torch.inf]
