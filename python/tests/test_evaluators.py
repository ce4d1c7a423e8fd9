"""Generated Rust, the interpreter and Python read every spec alike."""

import collections
import random

import pytest
from perturbations import LARGEST, perturbed
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from ascend_ops import testing
from ascend_ops._builtins import BUILTINS
from ascend_ops._described import with_data, without_data
from ascend_ops._dtypes import name_of
from ascend_ops._plugin import OPERATORS
from ascend_ops._results import map_each

PERTURBATIONS = 400


def cases_of(operator, refused=False):
    """Those of this overload alone."""
    cases = testing.sample_cases(operator.id, refused=refused)
    return [case for case in cases if case.op == testing._name(operator)]


def calls_of(operator):
    """Its samples, those that are refused too, and then random changes to the valid ones."""

    def drawn(refused):
        cases = cases_of(operator, refused)
        calls = [list(operator.bind(*case.arguments()).values()) for case in cases]
        return tree_map_only(Tensor, lambda t: t.to("meta") if t.numel() > LARGEST else t, calls)

    valid, generator = drawn(False), random.Random(operator.id)
    yield from valid + drawn(True)
    for _ in range(PERTURBATIONS):
        yield perturbed(generator.choice(valid), generator.choice(valid), generator)


def plain(output):
    return name_of(output.dtype), list(output.shape), output.live


def in_rust(native, described):
    """The outputs and the ints, unless the call is refused."""
    try:
        return native.infer(described), native.int_outputs(described)
    except RuntimeError:
        return None


def compare_evaluators(test_ops, operator):
    # It panics where the interpreter gives other outputs than generated code, or another refusal.
    (rust,) = test_ops.cross_checked(operator.namespace, operator.id.partition("::")[2]).operators()
    outcomes = collections.Counter()
    for values in calls_of(operator):
        # Only a call without data keeps all its strides, and only one with data meets every rule.
        found = in_rust(rust, without_data(values))
        if not any(isinstance(leaf, Tensor) and leaf.is_meta for leaf in tree_leaves(values)):
            from_data = in_rust(rust, with_data(values))
            found = from_data and (found or from_data)
        if not found:
            outcomes["refused"] += 1
            continue
        outputs, ints = found
        outcomes["accepted"] += 1
        arguments, call = dict(zip(operator.parameters, values, strict=True)), without_data(values)
        assert map_each(plain, operator.infer(arguments)) == outputs[len(operator.mutated) :], call
        assert operator.int_outputs(arguments) == ints, call
    samples = len(cases_of(operator))
    assert outcomes["accepted"] >= samples + 20 and outcomes["refused"] >= 20, operator


@pytest.mark.parametrize("name", testing.operators())
def test_our_operators(test_ops, name):
    compare_evaluators(test_ops, OPERATORS[f"ascend_ops::{name}"])


def test_every_feature_and_builtin(test_ops, monkeypatch):
    results = {name: set() for name in BUILTINS}

    def recording(name, function):
        def call(*args):
            result = function(*args)
            results[name].add(repr(result))
            return result

        return call

    for name, function in BUILTINS.items():
        monkeypatch.setitem(BUILTINS, name, recording(name, function))
    for name in testing.operators("test_ops"):
        compare_evaluators(test_ops, OPERATORS[name])
    # A torch op takes a list of scalars as floats, so that one cannot vary.
    assert results.pop("dtype_of_scalars") == {"torch.float32"}
    # Python sees only fake tensors, which have no format.
    assert results.pop("tiled") == {"False"}
    unseen = [name for name, distinct in results.items() if len(distinct) < 2]
    assert not unseen, "use these in a spec of extension/op_specs, with samples that vary them"


def test_python_has_every_builtin(test_ops):
    assert set(BUILTINS) == set(test_ops.builtins())
