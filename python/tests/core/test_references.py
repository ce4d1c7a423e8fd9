"""The reference of every core operator, against PyTorch's arithmetic on the CPU.

An operator is `torch.ops.aten.<id>`, called with the spec's argument names. A file
`<group>_formulas.py` beside this one may define exceptions:

    FORMULAS  {id: function}  Stands in for the torch op. It gets the arguments by name, changes
                              those that the operator does, and returns the new outputs.
    FINITE    {id}            CANN treats NaN or infinities otherwise, as the spec's doc says.
    RANDOM    {id}            Only dtypes and shapes are compared.
"""

import importlib
from pathlib import Path

import pytest
import torch
from core_calls import OPERATORS, calls, outputs
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

FORMULAS, FINITE, RANDOM = {}, set(), set()
for path in sorted(Path(__file__).parent.glob("*_formulas.py")):
    group = importlib.import_module(path.stem)
    FORMULAS |= getattr(group, "FORMULAS", {})
    FINITE |= set(getattr(group, "FINITE", ()))
    RANDOM |= set(getattr(group, "RANDOM", ()))

# PyTorch computes little in these.
RARE = {torch.uint16, torch.uint32, torch.uint64, torch.float8_e4m3fn, torch.float8_e5m2}


def witness_of(operator):
    if operator.id in FORMULAS:
        return FORMULAS[operator.id]
    try:
        return getattr(getattr(torch.ops.aten, operator.name), operator.overload or "default")
    except AttributeError:
        pytest.fail(f"PyTorch has no {operator.id}; give it a formula")


def run(operator, witness, arguments):
    """The tensors that the call changes, then those that it makes."""
    arguments = tree_map_only(Tensor, Tensor.clone, arguments)
    made = witness(**arguments)
    changed = [arguments[name] for name in operator.mutated]
    return outputs([changed, made if operator.new_outputs else []])


def widened(value):
    """In f64 or i64, so that PyTorch rounds only once, and has the operator."""
    dtype = value.dtype if isinstance(value, Tensor) else value
    if not isinstance(dtype, torch.dtype):
        return value
    if dtype.is_floating_point:
        dtype = torch.float64
    elif dtype in (torch.uint16, torch.uint32):
        dtype = torch.int64
    return value.to(dtype) if isinstance(value, Tensor) else dtype


def has_rare_dtype(arguments):
    leaves = tree_leaves(arguments)
    return any(getattr(leaf, "dtype", leaf) in RARE for leaf in leaves)


def kinds(results):
    return tree_map_only(Tensor, lambda result: (result.dtype, tuple(result.shape)), results)


def disagreements(operator, witness, arguments, golden):
    """None if PyTorch has no answer in these dtypes.

    Dtypes and shapes must be those of its plain call. Values may be either that call's, or those
    of the widened call, since PyTorch rounds the steps of some formulas to 16 bits.
    """
    found = None
    try:
        results = run(operator, witness, arguments)
    except RuntimeError as error:
        if not (has_rare_dtype(arguments) or "not implemented for" in str(error)):
            return [f"PyTorch refuses it: {error}"]
    else:
        if kinds(results) != kinds(golden):
            return [f"PyTorch gives {kinds(results)}, and the reference {kinds(golden)}"]
        found = [] if operator.id in RANDOM else operator.differences(arguments, results)
        if not found:
            return []
    try:
        wide = run(operator, witness, tree_map(widened, arguments))
    except RuntimeError:
        return found
    rounded = tree_map(
        lambda result, like: None if like is None else result.to(like.dtype), wide, golden
    )
    return [] if operator.id in RANDOM else operator.differences(arguments, rounded)


@pytest.mark.parametrize("name", OPERATORS)
def test_the_reference_agrees_with_pytorch(name):
    operator = OPERATORS[name]
    witness = witness_of(operator)
    failures, answered, unanswered = [], 0, 0
    for description, arguments, is_sample in calls(operator, special=name not in FINITE):
        golden = operator.golden(arguments)
        if golden is None:
            assert not is_sample, description
            continue
        found = disagreements(operator, witness, arguments, golden)
        answered += found is not None
        unanswered += found is None
        failures += [f"{description}\n  {message}" for message in found or []]
    assert not failures, f"{len(failures)} differ:\n" + "\n".join(failures[:5])
    assert answered > 2 * unanswered, "PyTorch computes too few of its samples"


def test_every_exception_is_for_an_operator():
    assert {*FORMULAS, *FINITE, *RANDOM} <= set(OPERATORS)


def test_a_wrong_formula_is_caught():
    operator = OPERATORS["add.Tensor"]
    _, arguments = next(operator.samples())
    golden = operator.golden(arguments)
    assert disagreements(operator, torch.ops.aten.add.Tensor, arguments, golden) == []
    assert disagreements(operator, torch.ops.aten.sub.Tensor, arguments, golden)
