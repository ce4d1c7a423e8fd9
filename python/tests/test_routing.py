"""What the samples of the routing operators cannot show."""

import pytest
import torch
from calls import assert_matches, formula

import ascend_ops
from ascend_ops import testing


def test_tokens_come_back_from_the_experts_of_one_rank():
    """As vllm-ascend does it: a choice of another rank's expert becomes row 1, with weight 0."""
    x, logits = torch.randn(9, 8), torch.randn(9, 6)
    logits[:, 4] = -9
    weights, experts, _ = ascend_ops.npu_moe_gating_top_k(logits, 2, renorm=1)
    for first, end in [(0, 3), (4, 5)]:
        rows, index, counts, _ = ascend_ops.npu_moe_init_routing_v2(
            x, experts, expert_num=6, expert_tokens_num_flag=True, active_expert_range=[first, end]
        )
        rows[counts[-1] :] = torch.nan
        local = weights * ((experts >= first) & (experts < end))
        out = ascend_ops.npu_moe_token_unpermute(rows, index.abs(), local)
        torch.testing.assert_close(out, x * local.sum(1, keepdim=True))


def test_a_row_that_is_named_twice_gets_both_gradients():
    rows, probs = torch.randn(4, 5, requires_grad=True), torch.rand(3, 2, requires_grad=True)
    args = [rows, torch.tensor([1, 3, 1, 1, 7, 0], dtype=torch.int32), probs]
    outs = ascend_ops.npu_moe_token_unpermute(*args), *formula("npu_moe_token_unpermute", args, {})
    gradients = [torch.autograd.grad(out.square().sum(), [rows, probs]) for out in outs]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_experts_may_have_any_number(dtype):
    info = torch.iinfo(dtype)
    numbers = torch.tensor([info.max, info.min, -1, 0, 1024, 1023, info.max - 1, 5 << 20])
    args = [torch.randn(50, 3), numbers[torch.randint(8, (50, 2))].to(dtype)]
    name = "npu_moe_token_permute"
    for results in ascend_ops.npu_moe_token_permute(*args), testing.golden(name, *args):
        torch.testing.assert_close(results, formula(name, args, {}), rtol=0, atol=0)


@pytest.mark.parametrize("norm_type", [0, 1])
def test_logits_that_are_not_finite_still_choose_distinct_experts(norm_type):
    inf, nan = torch.inf, torch.nan
    x = torch.tensor([[-inf, 1, -inf, -inf], [-inf] * 4, [1, inf, 2, inf], [0, 1, 3, nan]])
    options = {"norm_type": norm_type, "group_count": 2}
    y, experts, _ = formula("npu_moe_gating_top_k", [x, 2], options)
    golden = testing.golden("npu_moe_gating_top_k", x, 2, **options)
    for results in ascend_ops.npu_moe_gating_top_k(x, 2, **options), golden:
        assert_matches(results[0].float(), y)
        assert_matches(results[1], experts)


def test_a_bad_index_is_named():
    rows, index = torch.randn(2, 4), torch.tensor([0, -1], dtype=torch.int32)
    with pytest.raises(RuntimeError, match="`sorted_indices` must not be negative"):
        ascend_ops.npu_moe_token_unpermute(rows, index)
    with pytest.raises(RuntimeError, match="`expanded_src_to_dst_row` must be from 0 to below 2"):
        ascend_ops.npu_moe_finalize_routing(rows, None, None, None, None, index + 2, None)
    with pytest.raises(RuntimeError, match="`export_for_source_row` must be from 0 to below 2"):
        ascend_ops.npu_moe_finalize_routing(rows, None, None, rows, None, -index, index[:, None])
