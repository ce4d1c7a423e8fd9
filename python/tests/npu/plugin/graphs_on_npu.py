"""Our ops in torch_npu's graphs. test_plugin.py runs this file on the emulator, in each mode."""

import pytest
import torch
import torch_npu
from task_queue import QUEUE_MODE

import ascend_ops
from ascend_ops import testing

pytestmark = pytest.mark.skipif(QUEUE_MODE == 2, reason="torch_npu captures nothing in this mode")

HEADS = {"num_heads": 2, "input_layout": "TND", "block_size": 16, "scale": 0.125}


def test_ops_on_two_streams_replay_with_new_values():
    x, gamma = torch.zeros(4, 32, device="npu"), torch.ones(32, device="npu")
    graph, side = torch.npu.NPUGraph(), torch.npu.Stream()
    with torch.npu.graph(graph):
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            normed = ascend_ops.npu_rms_norm(x, gamma)[0]
        gated = ascend_ops.npu_swiglu(x)
        torch.npu.current_stream().wait_stream(side)
        both = torch.cat([normed, gated], 1)
    for _ in range(2):
        values = torch.randn(4, 32)
        x.copy_(values)
        graph.replay()
        gate, up = values.chunk(2, 1)
        expected = [torch.rms_norm(values, [32], eps=1e-6), torch.nn.functional.silu(gate) * up]
        torch.testing.assert_close(both.cpu(), torch.cat(expected, 1))


def test_replays_draw_the_numbers_of_eager_calls():
    weights = torch.arange(1.0, 41.0).view(2, 20).npu()

    def draws():
        return [
            torch.empty(5, 7, dtype=torch.half, device="npu").normal_(3, 2),
            torch.empty(7, 5, device="npu").t().uniform_(-2, 5),
            torch.randint(-9, 99, [35], device="npu"),
            torch.multinomial(weights, 9),
        ]

    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        captured = draws()
    # A replay of torch_npu 2.10 does not wait for the capture's write to the generator's state.
    torch.npu.synchronize()
    torch.manual_seed(11)
    eager = [[drawn.tolist() for drawn in draws()] for _ in range(2)]
    assert all(first != second for first, second in zip(*eager, strict=True))
    torch.manual_seed(11)
    for expected in eager:
        graph.replay()
        assert [drawn.tolist() for drawn in captured] == expected


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gamma = torch.nn.Parameter(torch.linspace(0.5, 1.5, 32))

    def forward(self, x):
        return ascend_ops.npu_swiglu(ascend_ops.npu_rms_norm(x, self.gamma)[0])

    def formula(self, x):
        gate, up = torch.rms_norm(x, [32], self.gamma, 1e-6).chunk(2, 1)
        return torch.nn.functional.silu(gate) * up


@pytest.mark.filterwarnings("ignore:The AccumulateGrad node's stream")
def test_a_graphed_module_has_the_gradients_of_its_formula():
    sample = torch.zeros(4, 32, device="npu", requires_grad=True)
    graphed, plain = torch.npu.make_graphed_callables(Block().npu(), (sample,)), Block()
    for _ in range(2):
        x = torch.randn(4, 32, requires_grad=True)
        on_npu, weights = x.detach().npu().requires_grad_(), torch.randn(4, 16)
        found = torch.autograd.grad(graphed(on_npu), [on_npu, graphed.gamma], weights.npu())
        expected = torch.autograd.grad(plain.formula(x), [x, plain.gamma], weights)
        torch.testing.assert_close([gradient.cpu() for gradient in found], list(expected))


@pytest.fixture
def paged():
    """A query, a cache and a block table, and a check of attention over some of those keys."""
    query, keys, values = torch.randn(1, 2, 64).half(), *torch.randn(2, 2, 16, 128).half()
    table = torch.tensor([[1, 0]], dtype=torch.int32)

    def check(out, length):
        def seen(cache):
            return cache.flip(0).view(32, 2, 64)[:length].transpose(0, 1).double()

        attend = torch.nn.functional.scaled_dot_product_attention
        expected = attend(query.transpose(0, 1).double(), seen(keys), seen(values)).transpose(0, 1)
        torch.testing.assert_close(out.cpu(), expected.half())

    arguments = HEADS | {"block_table": table.npu(), "actual_seq_lengths": [1]}
    return [query.npu(), keys.npu(), values.npu()], arguments, check


def test_lengths_are_updated_while_the_replay_waits(paged):
    """vllm-ascend's order: the replay, and then each layer's update and event on another stream."""
    tensors, arguments, check = paged
    attend = torch_npu.npu_fused_infer_attention_score.out
    workspace = torch_npu._npu_fused_infer_attention_score_get_max_workspace(
        *tensors, **arguments, actual_seq_lengths_kv=[32]
    )
    graph, updater, layers = torch.npu.NPUGraph(), torch.npu.Stream(), []
    with torch.npu.graph(graph):
        stream = torch.npu.current_stream()
        for _ in range(2):
            event = torch.npu.ExternalEvent()
            event.wait(stream)
            event.reset(stream)
            out = [torch.empty_like(tensors[0]), torch.empty(0, device="npu")]
            torch.npu.graph_task_group_begin(stream)
            attend(*tensors, **arguments, actual_seq_lengths_kv=[1], workspace=workspace, out=out)
            layers.append((event, torch.npu.graph_task_group_end(stream), out))
    for lengths in [(5, 20), (32, 1)]:
        graph.replay()
        with torch.npu.stream(updater):
            for (event, group, out), length in zip(layers, lengths, strict=True):
                torch.npu.graph_task_update_begin(updater, group)
                changed = {"actual_seq_lengths_kv": [length], "workspace": workspace, "out": out}
                attend(*tensors, **arguments, **changed)
                torch.npu.graph_task_update_end(updater)
                event.record(updater)
        for (_, _, out), length in zip(layers, lengths, strict=True):
            check(out[0], length)


def test_torch_npu_updates_attention_by_itself_between_our_ops(paged):
    (query, *cache), arguments, check = paged
    attend = torch_npu.npu_fused_infer_attention_score
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph, auto_dispatch_capture=True):
        out, _ = attend(query, *cache, **arguments, actual_seq_lengths_kv=[1])
        gated = ascend_ops.npu_swiglu(out)
    for length in [7, 19]:
        graph.update([{"actual_seq_lengths_kv": [length]}])
        graph.replay()
        check(out, length)
        testing.assert_close("swiglu", gated.cpu(), [out.cpu()])


def test_our_attention_is_captured_with_its_lengths(paged):
    tensors, arguments, check = paged
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        attend = ascend_ops.npu_fused_infer_attention_score
        out, _ = attend(*tensors, **arguments, actual_seq_lengths_kv=[20])
    graph.replay()
    check(out, 20)
