"""Fake tensors, opcheck, torch.compile and torch.export."""

import io

import pytest
import torch
from calls import (
    DIFFERENTIABLE,
    OPERATORS,
    as_tuple,
    by_name,
    each_case,
    is_float,
    torch_op,
    with_grad,
)
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_map_only

import ascend_ops
from ascend_ops import testing

SWITCHES = [
    *("output_mask", "out_flag", "dim", "output_size", "rotary_mode"),
    *("quant_mode", "num_out_tokens"),
    *("group_type", "group_list_type", "sparse_mode", "softmax_lse_flag"),
]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch._dynamo.reset()


def metadata(outputs):
    return tree_map_only(torch.Tensor, lambda y: (y.dtype, y.shape, y.stride()), as_tuple(outputs))


def one_of_each_form(name):
    """A case for each mask, flag and set of optional tensors. opcheck cannot compare fp8."""
    forms = {}
    for case in (case for case in testing.sample_cases(name) if case.op == name):
        args, kwargs = case.arguments()
        arguments = by_name(name, args, kwargs)
        tensors = [key for key, value in arguments.items() if isinstance(value, torch.Tensor)]
        lists = [len(value) for value in args if isinstance(value, list)]
        form = str([tensors, lists, [arguments.get(key) for key in SWITCHES]])
        if form in forms:
            continue
        outputs = as_tuple(torch_op(name)(*args, **kwargs))
        if not any(is_float(y) and y.itemsize == 1 for y in outputs):
            forms[form] = case
    assert forms, name
    return list(forms.values())


@each_case(OPERATORS)
def test_fake_outputs_are_like_real_ones(case):
    args, kwargs = case.arguments()
    real = torch_op(case.op)(*args, **kwargs)
    if case.op in ("repeat_interleave.Tensor", "repeat_interleave.self_Tensor"):
        dim = by_name(case.op, args, kwargs).get("dim")
        kwargs["output_size"] = real.shape[dim or 0]
    with FakeTensorMode() as mode:
        args, kwargs = tree_map_only(torch.Tensor, mode.from_tensor, (args, kwargs))
        assert metadata(torch_op(case.op)(*args, **kwargs)) == metadata(real)


@pytest.mark.parametrize("case", [c for op in OPERATORS for c in one_of_each_form(op)], ids=str)
def test_opcheck(case):
    args, kwargs = case.arguments()
    if case.op in DIFFERENTIABLE and not (case.op == "npu_mhc_sinkhorn" and args[0].shape[-1] > 8):
        # Only the queries, keys and values of attention have gradients.
        count = 3 if case.op == "npu_fusion_attention" else len(args)
        args = [*with_grad(args[:count]), *args[count:]]
    # That release cannot compile the backward without it, as the manual says.
    if case.op == "repeat_interleave.self_Tensor" and torch.__version__ < "2.11":
        dim = by_name(case.op, args, kwargs).get("dim")
        kwargs["output_size"] = torch_op(case.op)(*args, **kwargs).shape[dim or 0]
    results = torch.library.opcheck(torch_op(case.op), tuple(args), kwargs)
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize("mask", [None, [], [True, True], [True, False], [False, True]])
@pytest.mark.parametrize("smooth", [(), (1,), (2,), (1, 2)])
def test_opcheck_or_refusal_for_every_mask(mask, smooth):
    x, gamma = torch.randn(3, 16).half(), torch.ones(16).half()
    kwargs = {f"smooth_scale{branch}": gamma.clone() for branch in smooth} | {"output_mask": mask}
    op = torch_op("npu_add_rms_norm_dynamic_quant")
    if all(mask[branch - 1] for branch in smooth) if mask else smooth != (2,):
        results = torch.library.opcheck(op, (x, x.clone(), gamma), kwargs)
        assert set(results.values()) == {"SUCCESS"}
    else:
        with pytest.raises(RuntimeError, match="smooth_scale"):
            op(x, x, gamma, **kwargs)


def test_a_size_that_depends_on_data_is_symbolic():
    with FakeTensorMode(shape_env=ShapeEnv()):
        out = ascend_ops.repeat_interleave(torch.empty(3, 5), torch.empty(3, dtype=torch.long), 0)
    assert isinstance(out.shape[0], torch.SymInt)
    assert out.shape[1] == 5


class EveryOperator(torch.nn.Module):
    """Takes `[tokens, 4, 16]`."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.phi = torch.nn.Parameter(torch.randn(24, 64) / 8)
        self.alpha = torch.nn.Parameter(torch.ones(3))
        self.bias = torch.nn.Parameter(torch.randn(24))
        self.gamma = torch.nn.Parameter(torch.rand(16) + 0.5)
        self.weight = torch.nn.Buffer(torch.randint(-9, 9, (16, 6), dtype=torch.int8))
        self.scale = torch.nn.Buffer(torch.rand(6))

    def forward(self, x):
        ops, weights = ascend_ops, (self.phi, self.alpha, self.bias)
        h_in, h_post, h_res, *_ = ops.npu_mhc_pre_sinkhorn(x, *weights, out_flag=False)
        clamped = ops.npu_mhc_pre_clamp_sinkhorn(x, *weights, clamp_min=-1.0, clamp_max=1.0)
        mix = ops.npu_mhc_sinkhorn((h_res + clamped[2]).unflatten(-1, (4, 4)))[0]
        normed = ops.npu_rms_norm(h_in, self.gamma)[0]
        hidden = ops.npu_swiglu(ops.repeat_interleave(normed, 2, dim=1))
        trained = ops.npu_mhc_post(x, mix, hidden, h_post)

        rows, gamma = x.detach()[:, 0], self.gamma.detach()
        quantised, masked, total, scale, _ = ops.npu_add_rms_norm_dynamic_quant(
            rows, rows, gamma, smooth_scale1=gamma, output_mask=[True, False]
        )
        product = ops.npu_quant_matmul(
            quantised, self.weight, self.scale, pertoken_scale=scale, output_dtype=torch.bfloat16
        )
        packed = ops.npu_dynamic_quant(
            ops.npu_add_rms_norm(rows, total, gamma)[0], dst_type=torch.quint4x2
        )
        count = x.shape[0]
        twos = torch.full((count,), 2)
        doubled = ops.repeat_interleave(rows, twos, 0, output_size=2 * count)
        positions = ops.repeat_interleave(twos, output_size=2 * count)
        cache = torch.zeros(count + 1, 16)
        ops.npu_scatter_nd_update_(cache, torch.arange(count)[:, None], total)

        tables = x.detach()[:, :1]
        trained = trained + ops.npu_rotary_mul(x * self.gamma, tables.cos(), tables.sin())
        experts, ends = self.weight.float().expand(2, 16, 6), torch.arange(1, 3) * count // 2
        grouped = ops.npu_grouped_matmul(
            [rows], [experts], group_list=ends, split_item=2, group_type=0
        )
        blocks = x.detach().reshape(count, 2, 32)
        attended = ops.npu_fused_infer_attention_score(
            x.detach(),
            blocks,
            blocks,
            block_table=torch.arange(count, dtype=torch.int32).expand(2, count),
            actual_seq_lengths=[1, count],
            actual_seq_lengths_kv=[count, 2 * count - 1],
            num_heads=4,
            num_key_value_heads=2,
            input_layout="TND",
            block_size=2,
            softmax_lse_flag=True,
        )
        return trained, masked, product, packed, doubled, positions, cache, grouped, attended


@pytest.mark.parametrize("training", [False, True])
def test_other_batch_sizes_need_no_recompile(training):
    model, counter = EveryOperator(), CompileCounterWithBackend("inductor")
    compiled = torch.compile(model, backend=counter, fullgraph=True, dynamic=True)
    for tokens in (5, 2, 4, 16, 33):
        x = torch.randn(tokens, 4, 16)
        with torch.set_grad_enabled(training):
            actual, expected = compiled(x), model(x)
        torch.testing.assert_close(actual, expected)
        if training:
            ours, eager = (
                torch.autograd.grad(outputs[0].square().mean(), list(model.parameters()))
                for outputs in (actual, expected)
            )
            torch.testing.assert_close(ours, eager)
    assert counter.frame_count == 1


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_runs_other_batch_sizes(strict):
    model, tokens = EveryOperator(), torch.export.Dim("tokens", min=2, max=1000)
    program = torch.export.export(
        model, (torch.randn(5, 4, 16),), dynamic_shapes=[{0: tokens}], strict=strict
    )
    called = {str(node.target) for node in program.graph.nodes}
    assert "ascend_ops.npu_add_rms_norm_dynamic_quant.default" in called
    torch.export.save(program, file := io.BytesIO())
    file.seek(0)
    x = torch.randn(9, 4, 16)
    for runnable in (torch.export.load(file), program.run_decompositions()):
        torch.testing.assert_close(runnable.module()(x), model(x))


def test_repeats_that_are_data_compile_into_one_graph():
    def repeat(x, repeats):
        return ascend_ops.repeat_interleave(x, repeats, 0) + 1

    compiled = torch.compile(repeat, backend="aot_eager", fullgraph=True, dynamic=True)
    x, repeats = torch.randn(3, 5), torch.tensor([2, 0, 3])
    assert torch.equal(compiled(x, repeats), x.repeat_interleave(repeats, 0) + 1)


def test_a_missing_derivative_compiles_and_fails_only_in_backward():
    compiled = torch.compile(ascend_ops.npu_add_rms_norm, backend="aot_eager", fullgraph=True)
    x = torch.randn(2, 8, requires_grad=True)
    y = compiled(x, x, torch.ones(8))[0]
    with pytest.raises(NotImplementedError, match="npu_add_rms_norm has no derivative"):
        y.sum().backward()


def test_tracing_reports_a_bad_call_with_the_kernels_message():
    compiled = torch.compile(ascend_ops.npu_swiglu, backend="eager", fullgraph=True, dynamic=True)
    with pytest.raises(Exception, match="even size along `dim`, got 7"):
        compiled(torch.randn(2, 7))
