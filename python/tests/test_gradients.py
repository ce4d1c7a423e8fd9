"""Every gradient against PyTorch's autograd of the formula."""

import pytest
import torch
from calls import (
    BACKWARDS,
    DIFFERENTIABLE,
    OPERATORS,
    WITHOUT_DERIVATIVE,
    as_tuple,
    assert_matches,
    by_name,
    each_case,
    first_case,
    formula,
    is_float,
    results_of,
    torch_op,
    with_grad,
)
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.checkpoint import checkpoint

import ascend_ops
from ascend_ops import testing


def assert_gradients_match(name, args, kwargs, used=None):
    """Also asserts that recording changes no output."""
    ours = with_grad(args)
    exact = with_grad([arg.double() if is_float(arg) else arg for arg in args])
    outputs, expected = as_tuple(torch_op(name)(*ours, **kwargs)), formula(name, exact, kwargs)
    plain = as_tuple(torch_op(name)(*args, **kwargs))
    # A call that saves its last output fills it, where another leaves it unwritten.
    same = slice(-1 if name == "npu_moe_gating_top_k" else None)
    torch.testing.assert_close(outputs[same], plain[same], rtol=0, atol=0, equal_nan=True)
    recorded = [index for index, y in enumerate(outputs) if is_float(y) and y.requires_grad]
    assert recorded == DIFFERENTIABLE[name]
    used = used or recorded
    generator = torch.Generator().manual_seed(0)
    grads = [torch.randn(outputs[i].shape, generator=generator).to(outputs[i].dtype) for i in used]
    torch.autograd.backward([outputs[i] for i in used], grads)
    torch.autograd.backward([expected[i] for i in used], [grad.double() for grad in grads])
    for actual, wanted in zip(ours, exact, strict=True):
        if is_float(actual):
            gradient = torch.zeros_like(wanted) if wanted.grad is None else wanted.grad
            assert_matches(actual.grad, gradient, noise=2e-4)


@each_case(DIFFERENTIABLE)
def test_gradients_match_the_formula(case):
    args, kwargs = case.arguments()
    if not is_float(args[0]):
        args[0] = torch.randn(args[0].shape, generator=torch.Generator().manual_seed(case.id))
    if case.op == "npu_mhc_sinkhorn" and args[0].shape[-1] > 8:
        with pytest.raises(RuntimeError, match="at most 8 rows"):
            torch_op(case.op)(*with_grad(args), **kwargs)
        args[0] = args[0][..., :8, :8]
    if case.op == "npu_fusion_attention":
        # Our backward reads the rounded result, unlike the formula's. `pse` has no gradient.
        named = by_name(case.op, args, kwargs).items()
        kwargs = {name: value.float() if is_float(value) else value for name, value in named}
        args = [kwargs.pop(name) for name in ("query", "key", "value")]
    assert_gradients_match(case.op, args, kwargs)


@pytest.mark.parametrize("name", ["npu_mhc_pre_sinkhorn", "npu_mhc_pre_clamp_sinkhorn"])
@pytest.mark.parametrize("out_flag", [True, False])
@pytest.mark.parametrize("used", [[0], [1], [2], [0, 2]])
def test_unused_outputs_count_as_zero(name, out_flag, used):
    args, _ = first_case(name)
    assert_gradients_match(name, args[:4], {"out_flag": out_flag}, used)


def test_an_input_is_saved_only_for_the_gradients_that_need_it():
    x, table = torch.randn(2, 3, 8, requires_grad=True), torch.randn(2, 1, 8)
    y = ascend_ops.npu_rotary_mul(x, table, table)
    assert [tensor.shape for tensor in y.grad_fn.saved_tensors] == [table.shape] * 2
    (expected,) = formula("npu_rotary_mul", [x, table, table], {})
    gradients = [torch.autograd.grad(out.square().sum(), x) for out in (y, expected)]
    torch.testing.assert_close(*gradients)


def test_saved_outputs_do_not_pretend_to_be_differentiable():
    outputs = ascend_ops.npu_mhc_pre_sinkhorn(*with_grad(first_case("mhc_pre_sinkhorn")[0][:4]))
    assert [output.requires_grad for output in outputs] == [True] * 3 + [False] * 5


@pytest.mark.parametrize("name", WITHOUT_DERIVATIVE + BACKWARDS)
def test_a_missing_derivative_is_an_error_in_backward(name):
    args, kwargs = first_case(name, lambda args, _: any(map(is_float, tree_leaves(args))))
    args = tree_map(lambda arg: arg * 1 if is_float(arg) else arg, with_grad(args))
    outputs = as_tuple(results_of(name, args, kwargs))
    loss = sum(output.float().sum() for output in outputs if is_float(output))
    with pytest.raises(NotImplementedError, match=f"{name.split('.')[0]} has no derivative"):
        loss.backward()


def test_every_operator_is_tested_one_way_or_the_other():
    assert sorted(testing.operators()) == sorted(OPERATORS)


def test_a_keyword_tensor_that_requires_grad_is_noticed():
    smooth = torch.ones(8, requires_grad=True)
    _, scale = ascend_ops.npu_dynamic_quant(torch.randn(2, 8), smooth_scales=smooth)
    with pytest.raises(NotImplementedError, match="no derivative for `smooth_scales`"):
        scale.sum().backward()


def test_second_and_forward_derivatives_are_refused():
    x = torch.randn(2, 8, requires_grad=True)
    with pytest.raises(NotImplementedError, match="create_graph"):
        torch.autograd.grad(ascend_ops.npu_swiglu(x).sum(), x, create_graph=True)
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        ascend_ops.npu_swiglu(forward_ad.make_dual(x.detach(), torch.ones(2, 8)))


def test_function_transforms_never_give_a_silent_zero():
    x = torch.randn(3, 2, 8)
    assert torch.equal(torch.vmap(ascend_ops.npu_swiglu)(x), ascend_ops.npu_swiglu(x))
    with pytest.raises((RuntimeError, NotImplementedError), match=r"functorch|forward-mode"):
        torch.func.grad(lambda x: ascend_ops.npu_swiglu(x).sum())(x)
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(ascend_ops.npu_swiglu, (x,), (x,))


@pytest.mark.parametrize("reentrant", [False, True])
def test_activation_checkpointing(reentrant):
    def block(x, gamma):
        return ascend_ops.npu_swiglu(ascend_ops.npu_rms_norm(x, gamma)[0])

    inputs = [torch.randn(3, 8), torch.randn(8)]
    plain, recomputed = with_grad(inputs), with_grad(inputs)
    block(*plain).sum().backward()
    checkpoint(block, *recomputed, use_reentrant=reentrant).sum().backward()
    torch.testing.assert_close([x.grad for x in recomputed], [x.grad for x in plain])


def test_changing_a_saved_input_is_noticed():
    x = torch.randn(2, 8, requires_grad=True) * 1
    y = ascend_ops.npu_swiglu(x)
    with torch.no_grad():
        ascend_ops.npu_scatter_nd_update_(x, torch.tensor([[0]]), torch.ones(1, 8))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()
