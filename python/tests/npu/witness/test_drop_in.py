"""Unmodified torch_npu under `ascend-ops emulate`."""

import pytest
from emulated import emulate

TOUR = """
import torch, torch_npu

assert (torch.npu.device_count(), torch.npu.get_device_name()) == (2, "Ascend910_9391")
x = torch.arange(6.0).pin_memory().to("npu", non_blocking=True)

side, start, end = torch.npu.Stream(), torch.npu.Event(True), torch.npu.Event(True)
side.wait_stream(torch.npu.current_stream())
with torch.npu.stream(side):
    start.record()
    doubled = x * 2
    end.record()
while not end.query():
    pass
assert start.elapsed_time(end) >= 0
assert (doubled.to("npu:1") + 1).tolist() == [1, 3, 5, 7, 9, 11]

weight = x.clone().requires_grad_()
(weight * weight).sum().backward()
assert weight.grad.equal(doubled)

graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    x += 1
graph.replay()
graph.replay()
assert x.tolist() == [2, 3, 4, 5, 6, 7]

try:
    torch.empty(1 << 30, device="npu")
except torch.OutOfMemoryError:
    print("done")
"""

EXPANDABLE = """
import os
os.environ["PYTORCH_NPU_ALLOC_CONF"] = "expandable_segments:True"
import torch, torch_npu

MIB = 1 << 20
kept = torch.arange(6.0, device="npu")
# Each lies across pages of 20 MiB.
first, second = (torch.full((30 * MIB,), n, dtype=torch.uint8, device="npu") for n in (1, 2))
assert (first[::MIB] + second[::MIB]).tolist() == [3] * 30
assert all(segment["is_expandable"] for segment in torch.npu.memory_snapshot())
del first, second
torch.npu.empty_cache()
assert torch.npu.mem_get_info()[0] > 90 * MIB
assert torch.zeros(80 * MIB, dtype=torch.uint8, device="npu")[-1].item() == 0
assert kept.sum().item() == 15
try:
    torch.empty(200 * MIB, dtype=torch.uint8, device="npu")
except torch.OutOfMemoryError:
    print("done")
"""

RACE = """
import torch, torch_npu

x = torch.ones(4, device="npu")
try:
    with torch.npu.stream(torch.npu.Stream()):
        x + 1
except RuntimeError:
    pass
"""

ATTENTION = """
import torch, torch_npu
from torch.nn.functional import scaled_dot_product_attention as attention

torch.manual_seed(0)
inputs, grad = torch.randn(3, 2, 4, 16, 16).unbind(), torch.randn(2, 4, 16, 16)

def both_passes(device, **options):
    leaves = [x.to(device, copy=True).requires_grad_() for x in inputs]
    options = {name: x.to(device) if torch.is_tensor(x) else x for name, x in options.items()}
    out = attention(*leaves, **options)
    return [x.cpu() for x in (out, *torch.autograd.grad(out, leaves, grad.to(device)))]

for options in [{}, {"is_causal": True}, {"attn_mask": torch.rand(2, 1, 1, 16) < 0.7}]:
    torch.testing.assert_close(both_passes("npu", **options), both_passes("cpu", **options))

# This chip draws the mask inside the operator, here from the seed 0 and the offset 0.
if "950" in torch.npu.get_device_name():
    torch.manual_seed(0)
    inputs = *inputs[:2], torch.eye(16).repeat(2, 4, 1, 1)
    weights, _, _, of_values = both_passes("npu", dropout_p=0.5)
    assert 0.4 < (weights == 0).float().mean() < 0.6
    torch.testing.assert_close(of_values, weights.mT @ grad)
"""


@pytest.mark.parametrize("soc", ["a2", "950"])
def test_pytorchs_attention_trains_on_the_fused_operator(soc, tmp_path):
    run = emulate(["--soc", soc, "--trace", tmp_path / "trace"], "-c", ATTENTION)
    assert run.returncode == 0, run.stderr
    assert "aclnnFlashAttentionScoreGrad" in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("queue", ["0", "1"])
def test_devices_streams_autograd_graphs_and_finite_memory(queue):
    run = emulate(["--soc", "a3", "--devices", 2, "--memory", "1GiB"], "-c", TOUR, queue=queue)
    assert (run.returncode, run.stdout.split()[-1:]) == (0, ["done"]), run.stderr


def test_a_race_fails_the_run_even_if_the_program_swallows_the_error():
    run = emulate([], "-c", RACE, queue="0")
    assert run.returncode == 86
    assert "aclnnAdds: on stream" in run.stderr and "races with aclnnInplaceOne" in run.stderr


def test_a_dtype_that_the_chip_lacks_is_refused_with_those_that_it_takes():
    script = "import torch, torch_npu; torch.ones(4, dtype=torch.uint64).npu() + 1"
    run = emulate([], "-c", script, queue="0")
    assert run.returncode != 0
    assert "161002" in run.stderr
    assert "`self` must have dtype bool, u8, i8, i16, i32, i64, f16," in run.stderr
    assert "got u64" in run.stderr


def test_expandable_segments_map_and_unmap_pages():
    run = emulate(["--memory", "128MiB", "--strict"], "-c", EXPANDABLE)
    assert (run.returncode, run.stdout) == (0, "done\n"), run.stderr
