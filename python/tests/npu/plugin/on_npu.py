"""Our ops on torch_npu's tensors. test_plugin.py runs this file on the emulator, in each mode."""

import ctypes
import threading
import time
from pathlib import Path

import pytest
import torch
import torch_npu
from releases import CASTS_TO_NZ, TOO_NEW
from task_queue import JOINS_QUEUE, QUEUE_IS_ON, QUEUE_MODE

import ascend_ops
from ascend_ops import testing

HAS_MHC = "npu_mhc_pre_sinkhorn" not in TOO_NEW
casts_to_nz = pytest.mark.skipif(
    not CASTS_TO_NZ, reason="this torch_npu casts through its legacy path, which is not emulated"
)


def mhc_inputs():
    torch.manual_seed(0)
    x, phi = torch.randn(3, 4, 4096).bfloat16(), torch.randn(24, 16384) / 128
    return [x, phi, torch.rand(3) + 0.5, torch.randn(24)]


def test_the_held_queue_can_be_overtaken(held_queue):
    """What a plugin that ignored the queue would see. It shows that the next tests can fail."""
    x, seen = torch.zeros(8, device="npu"), torch.full((8,), -1.0, device="npu")
    with held_queue(drained=not QUEUE_IS_ON):
        x.fill_(1)
        stream = torch_npu._C._npu_getCurrentRawStreamNoWait(0)
        words = map(ctypes.c_void_p, [seen.data_ptr(), 32, x.data_ptr(), 32, 3, stream])
        assert ctypes.CDLL("libascendcl.so").aclrtMemcpyAsync(*words) == 0
    assert seen.tolist() == [0 if QUEUE_IS_ON else 1] * 8


def test_a_launch_keeps_its_place_in_the_queue(held_queue):
    source = torch.randn(4, 16)
    on_device, x = source.npu(), torch.zeros(4, 16, device="npu")
    with held_queue():
        x.copy_(on_device)
        result = ascend_ops.npu_swiglu(x).clone()
        x.zero_()
    testing.assert_close("swiglu", result.cpu(), [source])


def test_a_size_is_read_after_queued_writes(held_queue):
    repeats = torch.ones(3, dtype=torch.long, device="npu")
    with held_queue(drained=True):
        indices = ascend_ops.repeat_interleave(repeats.fill_(2))
    assert indices.tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("counts", [[3, -1, 2], [-3, 1, 0]])
@pytest.mark.parametrize("dtype", [torch.int64, torch.int32])
def test_negative_repeats_are_refused_where_they_are_read(counts, dtype):
    x, repeats = torch.ones(3, device="npu"), torch.tensor(counts, dtype=dtype).npu()
    for arguments in [(repeats,), (x, repeats), (x, repeats, 0)]:
        with pytest.raises(RuntimeError, match=f"must not be negative, got {min(counts)}"):
            ascend_ops.repeat_interleave(*arguments)


def test_a_given_size_needs_no_wait(held_queue):
    repeats = torch.ones(3, dtype=torch.long, device="npu")
    with held_queue():
        indices = ascend_ops.repeat_interleave(repeats.fill_(2), output_size=6)
    assert indices.tolist() == [0, 0, 1, 1, 2, 2]


def test_zero_gradients_are_written_after_the_memorys_last_use(held_queue):
    x, gamma = torch.empty(0, 64, device="npu"), torch.ones(64, device="npu")
    with held_queue(drained=True):
        reused = torch.full((64,), 7.0, device="npu").data_ptr()
        _, dgamma = ascend_ops.npu_rms_norm_backward(x, x, gamma, x[:, :1])
    assert dgamma.data_ptr() == reused
    assert dgamma.tolist() == [0] * 64


def test_padded_slots_are_skipped_in_a_strided_cache(held_queue):
    whole = torch.full((4, 32), 9.0).npu()
    slots = torch.tensor([[2], [-1], [0], [-1]]).npu()
    rows = torch.arange(1.0, 5.0)[:, None].repeat(1, 16).npu()
    with held_queue():
        ascend_ops.npu_scatter_nd_update_(whole[:, :16], slots, rows)
    assert whole.cpu().tolist() == [[value] * 16 + [9] * 16 for value in (3, 9, 1, 9)]


def test_a_side_stream_is_followed():
    source = torch.randn(4, 16)
    on_device, x = source.npu(), torch.zeros(4, 16, device="npu")
    torch.npu.synchronize()
    # The emulator runs a stream only when it is waited for, and the default one never is.
    with torch.npu.stream(torch.npu.Stream()):
        x.copy_(on_device)
        result = ascend_ops.npu_swiglu(x).cpu()
    testing.assert_close("swiglu", result, [source])


def test_the_tensors_device_is_used_and_the_current_one_kept():
    source = torch.randn(4, 16)
    result = ascend_ops.npu_swiglu(source.to("npu:1"))
    assert (result.device.index, torch.npu.current_device()) == (1, 0)
    testing.assert_close("swiglu", result.cpu(), [source])


@pytest.mark.parametrize("elsewhere", ["cpu", "npu:1"])
def test_tensors_on_two_devices_are_refused(elsewhere):
    with pytest.raises(RuntimeError, match=f"`gamma`: it is on {elsewhere}, but .* on npu:0"):
        ascend_ops.npu_rms_norm(torch.ones(2, 8).npu(), torch.ones(8).to(elsewhere))


def test_threads_may_end_with_work_queued():
    source, results = torch.randn(4, 16), []
    x = source.npu()

    def work():
        results.extend(ascend_ops.npu_swiglu(x) for _ in range(20))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 80
    for result in results:
        testing.assert_close("swiglu", result.cpu(), [source])


@pytest.mark.skipif(QUEUE_MODE != 1 or not JOINS_QUEUE, reason="slow, and one mode shows it")
def test_a_thread_outlives_a_launch_that_is_held_up_for_long(held_queue):
    source, results = torch.randn(4, 16), []
    x = source.npu()
    thread = threading.Thread(target=lambda: results.append(ascend_ops.npu_swiglu(x)))
    with held_queue():
        thread.start()
        time.sleep(7)
        # `join` may return before the system's thread has ended.
        assert Path(f"/proc/self/task/{thread.native_id}").exists()
    thread.join()
    testing.assert_close("swiglu", results[0].cpu(), [source])


def test_a_tiled_tensor_is_refused():
    torch.npu.config.allow_internal_format = True
    tiled = torch_npu.empty_with_format([32, 32], dtype=torch.half, device="npu", acl_format=29)
    torch.npu.config.allow_internal_format = False
    with pytest.raises(RuntimeError, match="`self`: storage in format FRACTAL_NZ"):
        ascend_ops.npu_swiglu(tiled)


def in_nz(tensor, **options):
    torch.npu.config.allow_internal_format = True
    try:
        return torch_npu.npu_format_cast(tensor.npu(), 29, **options)
    finally:
        torch.npu.config.allow_internal_format = False


@casts_to_nz
def test_a_weight_that_is_reshaped_in_nz_is_refused():
    torch.manual_seed(0)
    x, weight = torch.randint(-3, 4, (4, 32)).half(), torch.randint(-3, 4, (2, 32, 64)).half()
    groups = {"group_list": torch.tensor([1, 4]).npu(), "group_type": 0, "split_item": 2}

    def product(tiled):
        return ascend_ops.npu_grouped_matmul([x.npu()], [tiled], **groups)[0].cpu()

    expected = torch.cat([x[:1] @ weight[0], x[1:] @ weight[1]])
    assert torch.equal(product(in_nz(weight)), expected)
    # Only the batch's axes change, and each matrix keeps its tiles.
    assert torch.equal(product(in_nz(weight[None]).view(2, 32, 64)), expected)
    says = r"`weight`: \[2, 32, 64\] .* tiles \[2, 4, 2, 16, 16\], but its storage has "
    with pytest.raises(RuntimeError, match=says + r"\[4, 4, 16, 16\]; reshape before the cast"):
        product(in_nz(weight.view(64, 64)).view(2, 32, 64))

    x, weight = torch.ones(4, 96, dtype=torch.int8), torch.ones(64, 96, dtype=torch.int8)
    with pytest.raises(RuntimeError, match=r"`x2`: .* its storage has \[3, 4, 16, 32\]"):
        ascend_ops.npu_quant_matmul(x.npu(), in_nz(weight).view(96, 64), torch.ones(64).npu())


@casts_to_nz
def test_packed_int4_in_nz_needs_tiles_of_32_bytes():
    torch.manual_seed(0)
    packed = torch.randint(2**31, (128, 16), dtype=torch.int32)
    x, scale = torch.randint(-3, 4, (4, 128)).half().npu(), torch.ones(2, 128).half().npu()

    def product(weight):
        return ascend_ops.npu_weight_quant_batchmatmul(x, weight, scale, antiquant_group_size=64)

    expected = product(packed.npu())
    assert torch.equal(product(in_nz(packed, customize_dtype=torch.int32)), expected)
    assert torch.equal(product(in_nz(packed.view(torch.int8)).view(torch.int32)), expected)
    with pytest.raises(RuntimeError, match=r"has \[1, 8, 16, 16\].*`customize_dtype`"):
        product(in_nz(packed))


def test_memory_is_torchs_and_comes_back():
    x = torch.ones(256, 512, device="npu")
    before = torch.npu.memory_allocated()
    y = ascend_ops.npu_swiglu(x)
    assert torch.npu.memory_allocated() - before in range(y.nbytes, y.nbytes + 1024)
    del y
    for _ in range(200):
        ascend_ops.npu_swiglu(x)
        with pytest.raises(RuntimeError, match="even size"):
            ascend_ops.npu_swiglu(x[:, :3])
    assert torch.npu.memory_allocated() == before


def test_running_out_of_memory_is_survived():
    x = torch.ones(1024, device="npu")
    for source in (x, x.clone().requires_grad_()):
        with pytest.raises(torch.OutOfMemoryError, match="out of memory"):
            ascend_ops.repeat_interleave(source, 2**26)
    assert ascend_ops.repeat_interleave(x, 2).sum().item() == 2048


def test_no_room_for_a_workspace_is_out_of_memory_too():
    cache, rows = torch.zeros(4, 16, device="npu"), torch.ones(1, 16, device="npu")
    slots = torch.tensor([[2]]).npu()
    torch.npu.synchronize()
    torch.npu.set_per_process_memory_fraction(0.0)
    try:
        # Nothing is cached for a new stream, and this op has no output to allocate.
        with torch.npu.stream(torch.npu.Stream()), pytest.raises(torch.OutOfMemoryError):
            ascend_ops.npu_scatter_nd_update_(cache, slots, rows)
    finally:
        torch.npu.set_per_process_memory_fraction(1.0)
    ascend_ops.npu_scatter_nd_update_(cache, slots, rows)
    assert cache.cpu()[:, 0].tolist() == [0, 0, 1, 0]


def test_a_limit_of_the_chip_is_reported_at_the_call():
    x = torch.ones(2, 8, device="npu")
    with pytest.raises(RuntimeError, match="aclnnAddRmsNormDynamicQuantV2 on the"):
        ascend_ops.npu_add_rms_norm_dynamic_quant(x, x, x[0])


@pytest.mark.skipif(not HAS_MHC, reason="composed there, as composed_on_npu.py tests")
@pytest.mark.parametrize("out_flag", [True, False])
def test_an_mhc_layer_trains(out_flag):
    def gradients(device):
        leaves = [tensor.to(device).requires_grad_() for tensor in mhc_inputs()]
        h_in, h_post, h_res, *_ = ascend_ops.npu_mhc_pre_sinkhorn(*leaves, out_flag=out_flag)
        y = ascend_ops.npu_mhc_post(leaves[0], h_res, h_in, h_post)
        return [grad.cpu() for grad in torch.autograd.grad(y, leaves, y.detach())]

    torch.testing.assert_close(gradients("npu"), gradients("cpu"))


@pytest.mark.parametrize("repeats", [2, torch.tensor([2, 0, 3])])
def test_repeat_interleave_has_a_gradient(repeats):
    x = torch.ones(3, 2, device="npu", requires_grad=True)
    counts = repeats if isinstance(repeats, int) else repeats.npu()
    y = ascend_ops.repeat_interleave(x, counts, 0)
    y.backward(torch.ones_like(y))
    assert x.grad[:, 0].tolist() == torch.as_tensor(repeats).expand(3).tolist()


def test_a_composed_operator_keeps_the_order_of_the_queue():
    x = torch.zeros(3, 4, 4, device="npu")
    x[:, 0, 0] = 5
    y = ascend_ops.npu_mhc_sinkhorn(x)[0]
    expected = ascend_ops.npu_mhc_sinkhorn(x.cpu())[0]
    torch.testing.assert_close((y * 2).cpu(), expected * 2)
