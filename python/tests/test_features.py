"""Lists, strings, int results and added outputs, through the operators of `test_ops`."""

import inspect
import weakref

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.testing import assert_close
from torch.utils._pytree import tree_map_only

from ascend_ops import testing

pytestmark = pytest.mark.usefixtures("test_ops")
ops = torch.ops.test_ops


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    torch._dynamo.reset()


def matrices(*rows, **options):
    return [torch.randn(count, 4, **options) for count in rows]


def cloned(values):
    return tree_map_only(torch.Tensor, torch.clone, values)


@pytest.mark.parametrize(
    "schema",
    [
        "scale_each(Tensor[] xs, Tensor factor, *, Tensor[]? biases=None, str mode='plain') "
        "-> Tensor[]",
        "add_each_(Tensor(a0!)[] totals, Tensor[] parts) -> Tensor(a0!)[]",
        "store(Tensor(a0!) cache, Tensor x) -> ()",
        "exchange(Tensor(a0!)[] slots, float value) -> Tensor[]",
        "cut(Tensor x, SymInt[] lengths) -> Tensor[]",
        "row_sums(Tensor x, int powers=1) -> (Tensor, SymInt)",
        "row_sums.with_squares(Tensor x, int powers=1) -> (Tensor, SymInt, Tensor)",
        "row_sums.with_cubes(Tensor x, int powers=1) -> (Tensor, SymInt, Tensor, Tensor)",
    ],
)
def test_schemas(schema):
    expected = torch._C.parse_schema(f"test_ops::{schema}")
    packet = getattr(ops, expected.name.partition("::")[2])
    assert str(getattr(packet, expected.overload_name or "default")._schema) == str(expected)


def test_stubs_and_docstrings_have_the_results_of_the_op(test_ops):
    def results(function):
        return inspect.signature(function).return_annotation

    assert results(test_ops.scale_each) == list[torch.Tensor]
    assert results(test_ops.store) is None
    assert results(test_ops.row_sums) == tuple[torch.Tensor, int]
    assert test_ops.row_sums.__doc__.endswith("(f32[M])\n    count (int): The number of elements.")
    assert "Returns" not in test_ops.store.__doc__
    assert ") -> tuple[Tensor, int]:" in test_ops.plugin.stubs()


@pytest.mark.parametrize("recording", [False, True])
@pytest.mark.parametrize("rows", [(), (2,), (0, 0), (2, 0, 5), range(40)], ids=str)
def test_lists_and_strings(test_ops, rows, recording):
    # An empty list makes its dimensions 0.
    xs, factor = matrices(*rows), torch.randn(4 if rows else 0, requires_grad=recording)
    biases = [torch.randn(4) for _ in rows]
    assert_close(test_ops.scale_each(xs, factor), [x * factor for x in xs])
    actual = test_ops.scale_each(xs, factor, biases=biases, mode="negated")
    assert_close(actual, [bias - x * factor for x, bias in zip(xs, biases, strict=True)])


@pytest.mark.parametrize("recording", [False, True])
def test_refusals_name_the_list_or_the_string(recording):
    xs, factor = matrices(2, 3), torch.randn(4, requires_grad=recording)
    with pytest.raises(RuntimeError, match=r"^scale_each: there is no mode `halb\u00e9`"):
        ops.scale_each(xs, factor, mode="halb\u00e9")
    with pytest.raises(RuntimeError, match="`biases` must be a list of 2, got 1"):
        ops.scale_each(xs, factor, biases=[factor])
    with pytest.raises(RuntimeError, match="`xs` must have dtype"):
        ops.scale_each([xs[0], xs[1].half()], factor)


@pytest.mark.parametrize("recording", [False, True])
def test_a_call_keeps_no_tensor_of_a_list(recording):
    xs = matrices(2, 3)
    ys = ops.scale_each(xs, torch.randn(4, requires_grad=recording))
    storages = [weakref.ref(tensor.untyped_storage()) for tensor in xs + ys]
    del xs, ys
    assert [storage() for storage in storages] == [None] * 4


def test_a_list_that_is_changed_in_place_is_returned(test_ops):
    totals, parts = [torch.randn(4, 2).mT, torch.randn(3, 4)], matrices(2, 3)
    expected = [total + part for total, part in zip(totals, parts, strict=True)]
    results = test_ops.add_each_(totals, parts)
    assert list(map(id, results)) == list(map(id, totals))
    assert_close(totals, expected)
    assert [total._version for total in totals] == [1, 1]


def test_a_refused_list_is_left_as_it_was():
    plain, leaf = torch.zeros(2, 4), torch.zeros(2, 4, requires_grad=True)
    with pytest.raises(RuntimeError, match="`totals` is a leaf that requires grad"):
        ops.add_each_([plain, leaf], matrices(2, 2))
    with pytest.raises(RuntimeError, match="a view, in a recorded call with several outputs"):
        ops.add_each_([plain, (leaf * 1)[:]], matrices(2, 2))
    with pytest.raises(RuntimeError, match="overlaps"):
        ops.add_each_([plain, plain], matrices(2, 2))
    assert not plain.any() and plain._version == 0


def test_a_changed_argument_need_not_be_returned(test_ops):
    cache, x = matrices(2, 2)
    assert test_ops.store(cache, x) is None
    assert torch.equal(cache, x) and cache._version == 1
    slots = matrices(2, 3)
    before = cloned(slots)
    assert_close(test_ops.exchange(slots, 0.5), before)
    assert all((slot == 0.5).all() for slot in slots)


def test_ints_follow_the_tensors_and_added_outputs_need_their_overload(test_ops):
    (x,) = matrices(3)
    sums, squares, cubes = (x.pow(power).sum(1) for power in (1, 2, 3))
    for released in (test_ops.row_sums, ops.row_sums, ops.row_sums.default):
        assert_close(released(x, 3), (sums, 12))
    assert_close(ops.row_sums.with_squares(x, 3), (sums, 12, squares))
    assert_close(ops.row_sums.with_cubes(x, 3), (sums, 12, squares, cubes))
    assert_close(ops.row_sums.with_cubes(x), (sums, 12, None, None))


def test_a_named_function_gives_sizes_and_ints():
    assert_close(ops.pad(torch.ones(5)), (torch.tensor([1.0] * 5 + [0.0] * 3), 3))
    padded, zeros = ops.pad(torch.ones(9, device="meta"))
    assert (padded.shape, zeros) == ((16,), 7)


def test_gradients_of_lists():
    options = {"dtype": torch.float64, "requires_grad": True}

    def scale(first, second, factor, *biases):
        return tuple(ops.scale_each([first, second], factor, biases=biases, mode="negated"))

    vectors = [torch.randn(4, **options) for _ in range(3)]
    assert torch.autograd.gradcheck(scale, (*matrices(2, 3, **options), *vectors))


def test_gradients_through_a_list_that_is_changed_in_place():
    leaves = matrices(2, 3, 2, 3, requires_grad=True)
    totals = [leaves[0] * 2, leaves[1] * 3]
    ops.add_each_(totals, leaves[2:])
    (5 * totals[1].sum()).backward()
    assert [leaf.grad.unique().tolist() for leaf in leaves] == [[0], [15], [0], [5]]


def test_gradients_beside_ints_and_their_lack():
    (x,) = matrices(3, requires_grad=True)
    sums, count, squares = ops.row_sums.with_squares(x, 2)
    assert count == 12 and not squares.requires_grad
    assert_close(torch.autograd.grad(sums.sum(), x), (torch.ones(3, 4),))
    with pytest.raises(NotImplementedError, match="cut has no derivative for `x`"):
        ops.cut(x, [1, 2])[1].sum().backward()


def test_autocast_gives_the_tensors_of_lists_one_dtype():
    xs, factor = [torch.randn(2, 4), torch.randn(3, 4).bfloat16()], torch.randn(4).half()
    totals, parts = [torch.zeros(2, 4).bfloat16()], matrices(2)
    with torch.autocast("cpu"):
        mixed, alike = ops.scale_each(xs, factor), ops.scale_each(xs[1:], factor.bfloat16())
        ops.add_each_(totals, parts)
        sums, count, squares = ops.row_sums.with_squares(xs[1], 2)
    assert_close(mixed, [x.float() * factor.float() for x in xs])
    assert alike[0].dtype == torch.bfloat16
    assert_close(totals, [parts[0].bfloat16()])
    assert (sums.dtype, count, squares.dtype) == (torch.float32, 12, torch.float32)


CALLS = {
    "scale_each": lambda: (matrices(2, 3, requires_grad=True), torch.randn(4, requires_grad=True)),
    "_add_each_": lambda: (matrices(2, 3), matrices(2, 3)),
    "store": lambda: tuple(matrices(2, 2)),
    "exchange": lambda: (matrices(2, 3), 0.5),
    "row_sums": lambda: (*matrices(3, requires_grad=True), 2),
    "cut": lambda: (*matrices(5), [2, 3]),
    "merge_heads": lambda: (torch.randn(2, 3, 4), "TND"),
    "owners": lambda: (torch.tensor([2, 0, 3]),),
    "pad": lambda: (torch.randn(5),),
    "positives": lambda: (torch.tensor([2.0, -1.0, 3.0, 4.0]),),
}


@pytest.mark.parametrize("name", CALLS)
def test_opcheck(name):
    results = torch.library.opcheck(getattr(ops, name).default, CALLS[name]())
    assert set(results.values()) == {"SUCCESS"}


def every_feature(first, second, factor, cache):
    ys = ops.scale_each([first, second], factor, mode="negated")
    totals = ops.add_each_([y * 1 for y in ys], [first, second])
    sums, count, squares = ops.row_sums.with_squares(totals[1], 2)
    plain = second.detach()
    pieces = ops.cut(torch.cat([first.detach(), plain]), [plain.shape[0], first.shape[0]])
    (before,) = ops.exchange([cache], 1.5)
    ops.store(cache[:2], plain[:2])
    merged = ops.merge_heads(plain.unflatten(1, (2, 2)), "TND")
    return sums / count + totals[0].sum(), count, squares, pieces, before, merged


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_other_sizes_need_no_recompile(backend):
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(every_feature, backend=counter, fullgraph=True, dynamic=True)
    for rows in [(3, 5), (7, 6), (9, 12)]:
        leaves = [*matrices(*rows, requires_grad=True), torch.randn(4, requires_grad=True)]
        caches = [torch.full((11, 4), 7.0) for _ in range(2)]
        actual, expected = compiled(*leaves, caches[0]), every_feature(*leaves, caches[1])
        assert_close((actual, caches[0]), (expected, caches[1]))
        assert_close(*(torch.autograd.grad(y[0].sum(), leaves) for y in (actual, expected)))
    assert counter.frame_count == 1


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_runs_other_sizes(strict):
    class Module(torch.nn.Module):
        def forward(self, first, second, factor, cache):
            return every_feature(first, second, factor, cache)

    def inputs(*rows):
        return *matrices(*rows), torch.randn(4), torch.randn(11, 4)

    sizes = [{0: torch.export.Dim.DYNAMIC}] * 2 + [None] * 2
    program = torch.export.export(Module(), inputs(3, 5), dynamic_shapes=sizes, strict=strict)
    for runnable in (program, program.run_decompositions()):
        ours = inputs(8, 6)
        eager = cloned(ours)
        assert_close((runnable.module()(*ours), ours), (every_feature(*eager), eager))


def test_a_size_that_is_data_compiles():
    compiled = torch.compile(
        lambda counts: ops.owners(counts) + 1, backend="aot_eager", fullgraph=True
    )
    assert compiled(torch.tensor([2, 0, 1])).tolist() == [1, 1, 3]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_size_that_the_kernel_finds(compiled):
    def weighted(x):
        values, positions = ops.positives(x)
        return values, positions, values * positions[:, 0]

    function = torch.compile(weighted, backend="aot_eager", fullgraph=True, dynamic=True)
    for x in (torch.randn(9), -torch.ones(5), torch.ones(4), torch.empty(0)):
        values, positions = x[x > 0], (x > 0).nonzero()
        expected = values, positions, values * positions[:, 0]
        assert_close((function if compiled else weighted)(x), expected)


def test_a_found_size_is_data_for_fake_tensors_and_the_bound_for_meta_ones():
    with FakeTensorMode(shape_env=ShapeEnv()):
        values, positions = ops.positives(torch.empty(6))
        size = values.shape[0]
        assert isinstance(size, torch.SymInt) and size == positions.shape[0] and size <= 6
    assert [t.shape for t in ops.positives(torch.empty(6, device="meta"))] == [(6,), (6, 1)]


def test_fake_tensors_are_checked_with_their_strides():
    def strides(x):
        return ops.on_sizes(x, torch.empty(3))[1].shape

    with FakeTensorMode():
        assert strides(torch.empty(2, 3)) == (1, 0, 1)
        assert strides(torch.empty(3, 2).mT) == (0, 1, 0)


def test_a_shape_that_needs_a_test_of_values_cannot_be_traced():
    with FakeTensorMode(shape_env=ShapeEnv()):
        table, mask = torch.empty(2, 2, dtype=torch.int32), torch.empty(3, 3, dtype=torch.uint8)
        with pytest.raises(RuntimeError, match=r"^on_values: its outputs depend on a test of val"):
            ops.on_values(table, mask)


@pytest.mark.parametrize(
    "name", ["scale_each", "add_each_", "cut", "row_sums", "merge_heads", "pad"]
)
def test_samples_agree_with_their_goldens(test_ops, name):
    cases = testing.sample_cases(f"test_ops::{name}")
    assert cases
    for case in cases:
        args, kwargs = case.arguments()
        op = ops.row_sums.with_cubes if name == "row_sums" else getattr(test_ops, name)
        testing.assert_close(case.op, op(*args, **kwargs), *case.arguments())


def test_goldens_have_the_form_of_the_results():
    x, slots = torch.ones(2, 4), matrices(1, 2)
    fours = torch.full((2,), 4.0)
    assert_close(testing.golden("test_ops::row_sums", x), (fours, 8))
    assert_close(testing.golden("test_ops::row_sums", x, 2), (fours, 8, fours))
    assert_close(testing.golden("test_ops::cut", x, [2, 0]), [x, x[:0]])
    filled = [torch.zeros(1, 4), torch.zeros(2, 4)]
    assert_close(testing.golden("test_ops::exchange", slots, 0.0), (filled, slots))


def test_a_wrong_list_or_int_fails():
    x = torch.ones(2, 4)
    with pytest.raises(AssertionError, match="`pieces`: expected a list of 2, got a list of 1"):
        testing.assert_close("test_ops::cut", [x], [x, [1, 1]])
    with pytest.raises(AssertionError, match="`pieces"):
        testing.assert_close("test_ops::cut", [x[:1], 2 * x[:1]], [x, [1, 1]])
    with pytest.raises(AssertionError, match="`count`: expected 8, got 7"):
        testing.assert_close("test_ops::row_sums", (x.sum(1), 7), [x])
