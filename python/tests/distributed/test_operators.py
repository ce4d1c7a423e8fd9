"""Every operator on DTensors, against a single process."""

import itertools
import random

import pytest
import torch
from calls import changed_arguments
from operator_cases import (
    case,
    check_against_one_process,
    mhc_cases,
    other_cases,
    placed,
    token_cases,
)
from rank_helpers import Traffic, assert_same, on_axis, ragged, spread, whole
from rank_pool import ON_NPU
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import Partial, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

import ascend_ops
from ascend_ops import testing
from ascend_ops.distributed import distribute_ragged, infer_layouts
from ascend_ops.distributed._dispatch import _unwrap, _wrap

# What gloo can carry for DTensor.
CARRIED = {torch.float32, torch.float16, torch.bfloat16, torch.int8, torch.int32, torch.int64}


def is_taken(function, sample, mesh):
    """Whether one device takes the whole call. A chip has limits that the CPU lacks."""
    if ON_NPU:
        args, kwargs = sample.arguments(device=mesh.device_type)
        try:
            function(*args, **kwargs)
        except RuntimeError as refusal:
            if " on the " not in str(refusal):
                raise
            return False
    return True


@pytest.mark.parametrize("mesh", [(2, 2)], indirect=True)
@pytest.mark.parametrize("operator", testing.operators())
def test_each_spec_s_samples_with_any_dimension_split(mesh, operator):
    # Each rank rounds its term of a summed gradient, which in 16 bits moves the sum.
    summed = ("npu_rotary_mul_backward", "npu_moe_token_unpermute_grad_v2")
    dtypes = {torch.float32, torch.int32} if operator in summed else CARRIED
    function, draw = getattr(ascend_ops, operator.partition(".")[0]), random.Random(0)
    carried = []
    for sample in testing.sample_cases(operator):
        args, kwargs = sample.arguments()
        golden = testing.golden(operator, *args, **kwargs)
        leaves = tree_leaves((args, kwargs, golden))
        if all(leaf.dtype in dtypes for leaf in leaves if torch.is_tensor(leaf)) and is_taken(
            function, sample, mesh
        ):
            carried.append(((args, kwargs), golden))
    assert carried

    def split(tensor):
        choices = [Replicate(), *map(Shard, range(tensor.ndim))]
        return spread(tensor, mesh, draw.choices(choices, k=mesh.ndim))

    def unfold(ours, golden):
        return ours.flatten() if torch.is_tensor(golden) and golden.ndim == 1 else ours

    for call, golden in draw.choices(carried, k=8):
        args, kwargs = tree_map_only(torch.Tensor, split, call)
        results = function(*args, **kwargs)
        if results is None:
            results = changed_arguments(operator, args, kwargs)
        gathered = tree_map_only(torch.Tensor, whole, results)
        shaped = tree_map(unfold, gathered, golden)
        testing.assert_close(operator, shaped, *call)


def token_splits(mesh):
    """Uneven, with ranks left empty, with no tokens at all, and over two axes in either order."""
    if mesh.ndim == 1:
        return [((7,), [0]), ((2, 5), [1]), ((1,), [0]), ((0,), [0])]
    return [((3, 5), [0, 1]), ((7,), [0, 0]), ((8,), ["inner", 0]), ((2, 3), [None, 1])]


def split_tokens(call, mesh, dims):
    def placement(name, dim):
        if dim is None or name not in call.tokens:
            return Replicate()
        first = call.tokens[name]
        return _StridedShard(first, split_factor=2) if dim == "inner" else Shard(first + dim)

    tensors = call.tensors().items()
    return {name: spread(t, mesh, [placement(name, dim) for dim in dims]) for name, t in tensors}


@pytest.mark.parametrize("through_torch_ops", [False, True])
def test_a_token_split_needs_no_collective(mesh, through_torch_ops):
    namespace = torch.ops.ascend_ops if through_torch_ops else ascend_ops
    for tokens, dims in token_splits(mesh)[: 1 if through_torch_ops else None]:
        # Flags and masks alternate from each case to the next.
        for call in token_cases(tokens):
            tensors = split_tokens(call, mesh, dims)
            run = check_against_one_process(call, tensors, namespace)
            assert not run.collectives, call.name
            inferred = infer_layouts(call.name, **run.arguments)
            placements = [[x and x.placements for x in inferred]]
            placements.append([getattr(output, "placements", None) for output in run.outputs])
            assert placements[0] == placements[1]
            assert (
                run.outputs[0].placements != (Replicate(),) * mesh.ndim or not run.outputs[0].ndim
            )
            for name in set(call.differentiable) - set(call.tokens):
                expected = tuple(Replicate() if dim is None else Partial() for dim in dims)
                assert tensors[name].grad.placements == expected


def choices_for(tensor):
    terms = [Partial()] if tensor.is_floating_point() else []
    return [Replicate(), *map(Shard, range(tensor.ndim)), *terms]


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
def test_any_one_input_may_be_split_anywhere_or_partial(mesh):
    for call in token_cases((3,)) + other_cases():
        for odd, full in call.tensors().items():
            for placement in choices_for(full)[1:]:
                tensors = {
                    name: placed(tensor, mesh, [placement if name == odd else Replicate()])
                    for name, tensor in call.tensors().items()
                }
                run = check_against_one_process(call, tensors)
                assert run.arguments[odd].placements == (placement,)
                try:
                    infer_layouts(call.name, **run.arguments)
                except ValueError as refusal:
                    assert "dimension" in str(refusal) or "is Partial" in str(refusal)
                else:
                    assert not run.collectives and not placement.is_partial()


def test_inputs_placed_at_random(mesh):
    draw = random.Random(mesh.size() + mesh.ndim)
    for call in token_cases((3, 5)) + token_cases((5,)) + 3 * other_cases():
        tensors = {
            name: placed(tensor, mesh, draw.choices(choices_for(tensor), k=mesh.ndim))
            for name, tensor in call.tensors().items()
        }
        check_against_one_process(call, tensors, draw.choice([ascend_ops, torch.ops.ascend_ops]))


def test_unused_outputs_and_plain_or_ragged_weights(mesh):
    call = next(mhc_cases((5,)))
    x, phi, alpha, bias = call.tensors().values()
    for tokens in (spread(x, mesh, [Shard(0)] * mesh.ndim), x.clone()):
        tensors = {
            "x": tokens,
            "phi": distribute_ragged(phi, mesh, ragged(mesh, 2)),
            "alpha": alpha.clone(),
            "bias": spread(bias, mesh, on_axis(mesh, Shard(0))),
        }
        check_against_one_process(call, tensors, used=1)
        assert tensors["phi"].grad.placements == tensors["phi"].placements


def test_tensor_parallel_splits_need_no_collective(mesh):
    calls = {call.name: call for call in token_cases((3,)) + other_cases()}
    for name, dims in {
        "npu_mhc_post": {"x": 2, "h_out": 1},
        "npu_mhc_post_backward": {"grad_y": 2, "x": 2, "h_out": 1},
        "npu_moe_token_permute": {"tokens": 1},
        "npu_moe_token_unpermute": {"permuted_tokens": 1},
        "npu_quant_matmul": {"x2": 1, "scale": 0, "bias": 0},
        "npu_scatter_nd_update_": {"self": 1, "updates": 1},
    }.items():
        tensors = {
            key: spread(t, mesh, on_axis(mesh, Shard(dims[key]) if key in dims else Replicate()))
            for key, t in calls[name].tensors().items()
        }
        assert not check_against_one_process(calls[name], tensors).collectives


@pytest.mark.parametrize("mesh", [(2, 2)], indirect=True)
def test_pieces_that_are_empty_in_two_dimensions_are_gathered(mesh):
    for shape, dims in itertools.product([(1, 1), (3, 0), (1, 3)], [(0, 1), (1, 0), (0, 0)]):
        call = case("repeat_interleave", {}, True, self=torch.randn(shape), repeats=2)
        split = spread(call.arguments["self"], mesh, list(map(Shard, dims)))
        check_against_one_process(call, {"self": split})


def test_a_quantised_product_splits_its_batch_with_no_collective(mesh):
    def rand(*sizes):
        return torch.randint(-9, 9, sizes, dtype=torch.int8)

    # Four ranks leave one with no batch.
    for weight, split in [(rand(8, 5), ()), (rand(1, 8, 5), ()), (rand(3, 8, 5), ("x2",))]:
        floats = {"scale": torch.randn(5), "pertoken_scale": torch.rand(2)}
        operands = {"x1": rand(3, 2, 8), "x2": weight, "bias": rand(3, 1, 5).int()}
        call = case("npu_quant_matmul", {}, **operands, **floats, output_dtype=torch.bfloat16)
        tensors = {
            name: spread(
                t, mesh, [Shard(0) if name in ("x1", "bias", *split) else Replicate()] * mesh.ndim
            )
            for name, t in call.tensors().items()
        }
        run = check_against_one_process(call, tensors)
        assert not run.collectives and run.outputs[0].placements == (Shard(0),) * mesh.ndim


def test_a_change_in_place_reaches_any_kind_of_tensor(mesh):
    cache, indices, updates = torch.randn(10, 2), torch.tensor([[9], [1]]), torch.randn(2, 2)
    expected = cache.index_put((indices[:, 0],), updates)
    makers = [
        lambda: cache.clone(),
        lambda: spread(cache, mesh, [Shard(0)] * mesh.ndim),
        lambda: distribute_ragged(cache, mesh, ragged(mesh, 1)),
    ]
    for make, mode in itertools.product(makers, (torch.enable_grad, torch.inference_mode)):
        with mode():
            target, columns = make(), spread(updates, mesh, on_axis(mesh, Shard(1)))
            assert ascend_ops.npu_scatter_nd_update_(target, indices, columns) is target
            assert_same(whole(target), expected)


def test_the_sinkhorn_backward_follows_its_saved_buffers(mesh):
    x, grad = torch.randn(2, 3, 5, 4, 4)
    _, *saved = ascend_ops.npu_mhc_sinkhorn(x, out_flag=1)
    expected = ascend_ops.npu_mhc_sinkhorn_backward(grad, *saved)
    tokens = on_axis(mesh, Shard(1))
    _, *saved = ascend_ops.npu_mhc_sinkhorn(spread(x, mesh, tokens), out_flag=1)
    for placement in (Shard(1), Replicate(), Shard(0)):
        given = spread(grad, mesh, on_axis(mesh, placement))
        with Traffic() as traffic:
            actual = ascend_ops.npu_mhc_sinkhorn_backward(given, *saved)
        assert bool(traffic.collectives) == (placement == Shard(0))
        assert list(actual.placements) == tokens
        assert_same(actual.full_tensor(), expected)


def test_placements_that_no_layout_has_are_gathered(mesh):
    x = torch.randn(3, 4, 8)
    flattened = spread(x, mesh, on_axis(mesh, Shard(1))).view(12, 8)
    assert isinstance(flattened.placements[-1], _StridedShard)
    assert_same(
        ascend_ops.npu_swiglu(flattened).full_tensor(), ascend_ops.npu_swiglu(x.view(12, 8))
    )


def test_a_result_that_every_rank_repeats_has_its_gradient_counted_once(mesh):
    # No built-in operator has such an output, but a spec can.
    weight, active = spread(torch.ones(3), mesh, [Replicate()] * mesh.ndim), [True] * mesh.ndim
    local = 2 * _unwrap(weight.requires_grad_(), active)
    _wrap(local, mesh, active, [3], [3], [None] * mesh.ndim).sum().backward()
    assert_same(weight.grad.full_tensor(), torch.full((3,), 2.0))


def test_an_operator_with_no_derivative_says_so(mesh):
    x = spread(torch.randn(5, 8), mesh, on_axis(mesh, Shard(0))).requires_grad_()
    y, *_ = ascend_ops.npu_add_rms_norm(x, x, torch.ones(8))
    with pytest.raises(NotImplementedError, match="npu_add_rms_norm has no derivative"):
        y.sum().backward()


def test_a_bad_call_raises_on_every_rank_before_any_communication(mesh):
    x = spread(torch.randn(5, 8), mesh, on_axis(mesh, Shard(1)))
    other = DeviceMesh(mesh.device_type, mesh.mesh, mesh_dim_names=("p", "q")[: mesh.ndim])
    elsewhere = spread(torch.ones(8), other, [Replicate()] * mesh.ndim)
    with Traffic() as traffic:
        with pytest.raises(RuntimeError, match=r"`x2` must have shape .*\[5, 8\], got \[4, 8\]"):
            ascend_ops.npu_add_rms_norm(x, torch.ones(4, 8), torch.ones(8))
        with pytest.raises(ValueError, match="its tensors are on"):
            ascend_ops.npu_rms_norm(x, elsewhere)
    assert not traffic.collectives


@pytest.mark.parametrize("mesh", [(4,)], indirect=True)
def test_a_mesh_whose_ranks_are_out_of_order(mesh):
    mesh, counts = DeviceMesh(mesh.device_type, [2, 0, 3, 1]), torch.tensor([2, 0, 1, 0, 4, 1, 3])
    x = torch.randn(7, 2)
    result = ascend_ops.repeat_interleave(spread(x, mesh, [Shard(0)]), counts, 0)
    assert_same(result.full_tensor(), x.repeat_interleave(counts, 0))


@pytest.mark.parametrize("mesh", [(2,)], indirect=True)
def test_a_compiled_function(mesh):
    # Nothing about a new mesh has been cached by an eager call.
    mesh = DeviceMesh(mesh.device_type, mesh.mesh, mesh_dim_names=("compiled",))

    def norm(x, gamma):
        return ascend_ops.npu_swiglu(ascend_ops.npu_rms_norm(x, gamma)[0])

    compiled, gamma = torch.compile(norm, backend="aot_eager", fullgraph=True), torch.randn(8)
    for rows in (5, 7):
        x = torch.randn(rows, 8)
        weights = (
            spread(gamma, mesh, [Replicate()]).requires_grad_(),
            gamma.clone().requires_grad_(),
        )
        actual = compiled(spread(x, mesh, [Shard(0)]), weights[0]).full_tensor()
        expected = norm(x, weights[1])
        (actual.sum() + expected.sum()).backward()
        assert_same(actual, expected)
        assert_close(weights[0].grad.full_tensor(), weights[1].grad)
