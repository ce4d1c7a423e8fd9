"""`ascend_ops.testing`, as another project's suite would use it."""

import pytest
import torch
from calls import (
    FORWARDS,
    OPERATORS,
    as_tuple,
    assert_matches,
    each_case,
    formula,
    results_of,
)

import ascend_ops
from ascend_ops import testing


@each_case(OPERATORS)
def test_our_operators_pass(case):
    args, kwargs = case.arguments(seed=1)
    actual = results_of(case.op, args, kwargs)
    testing.assert_close(case.op, actual, *case.arguments(seed=1))


@pytest.mark.parametrize("name", FORWARDS)
def test_the_golden_is_the_formula(name):
    args, kwargs = testing.sample_cases(name)[0].arguments()
    goldens = as_tuple(testing.golden(name, *args, **kwargs))
    for golden, expected in zip(goldens, formula(name, args, kwargs), strict=True):
        if expected is not None:
            assert_matches(golden, expected)


def test_a_wrong_result_fails_and_names_the_output():
    args = torch.randn(4, 64).bfloat16(), torch.ones(64).bfloat16(), 0.5
    without_epsilon = ascend_ops.npu_rms_norm(*args[:2])
    with pytest.raises(AssertionError, match=r"(?s)`y`: .*`rstd`: "):
        testing.assert_close("rms_norm", without_epsilon, args)


def test_the_hardware_standard_is_wider():
    x = torch.randn(64, 64)
    nearly = ascend_ops.npu_swiglu(x) * (1 + 5e-5)
    testing.assert_close("swiglu", nearly, [x], standard="hardware")
    with pytest.raises(AssertionError, match="`out`"):
        testing.assert_close("swiglu", nearly, [x])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda y: y.half(), r"expected f32\[2, 4\], got f16\[2, 4\]"),
        (lambda y: y[0], r"got f32\[4\]"),
        (lambda y: (y, y), "1 outputs, got 2"),
        (lambda y: [None], "missing"),
    ],
)
def test_a_result_of_another_form_fails(spoil, message):
    x = torch.randn(2, 8)
    with pytest.raises(AssertionError, match=message):
        testing.assert_close("swiglu", spoil(ascend_ops.npu_swiglu(x)), [x])


def test_the_golden_leaves_its_arguments_alone():
    cache = torch.zeros(2, 2)
    updated = testing.golden("scatter_nd_update_", cache, torch.tensor([[1]]), torch.ones(1, 2))
    assert (updated.tolist(), cache.tolist()) == ([[0, 0], [1, 1]], [[0, 0], [0, 0]])


def test_overloads_are_told_apart():
    x = torch.tensor([2, 1])
    for args in [(x,), (x, 3), (x, x)]:
        golden = testing.golden("repeat_interleave", *args)
        assert torch.equal(golden, torch.repeat_interleave(*args))


def test_cases_are_seeded_and_include_views():
    cases = testing.sample_cases("ascend_ops::npu_swiglu")
    first, again, other = (cases[0].arguments(seed)[0][0] for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert not all(case.arguments()[0][0].is_contiguous() for case in cases)


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match=r"no operator 'swigl'.*npu_swiglu"):
        testing.sample_cases("swigl")
    with pytest.raises(TypeError, match="missing the argument 'gamma'"):
        testing.golden("rms_norm", torch.ones(2))
    with pytest.raises(RuntimeError, match="even size"):
        testing.golden("swiglu", torch.ones(3))
