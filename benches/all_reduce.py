"""The emulator's all-reduce beside gloo's on CPU tensors. It needs torch_npu:

ascend-ops emulate --devices 2 -- torchrun --standalone --nproc-per-node 2 benches/all_reduce.py

The two take turns in the same processes. A time runs from the call until the result is there, on
the slowest rank.
"""

import os
import statistics
import time

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401

SIZES = {"64 MiB": (64 << 20, 15), "1 MiB": (1 << 20, 100), "4 KiB": (4 << 10, 300)}

os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
dist.init_process_group("hccl")
gloo, ranks = dist.new_group(backend="gloo"), dist.get_world_size()


def milliseconds(x, group):
    x.fill_(1)
    torch.npu.synchronize()
    dist.barrier(gloo)
    start = time.perf_counter()
    dist.all_reduce(x, group=group)
    if x.is_npu:
        torch.npu.synchronize()
    elapsed = torch.tensor(time.perf_counter() - start)
    dist.all_reduce(elapsed, dist.ReduceOp.MAX, gloo)
    return elapsed.item() * 1e3


for title, (size, turns) in SIZES.items():
    on_cpu, on_npu = (torch.empty(size // 4, device=device) for device in ("cpu", "npu"))
    times = [(milliseconds(on_npu, None), milliseconds(on_cpu, gloo)) for _ in range(1 + turns)]
    assert (on_npu.cpu() == ranks).all() and (on_cpu == ranks).all()
    ours, theirs = (statistics.median(each[1:]) for each in zip(*times, strict=True))
    if dist.get_rank() == 0:
        print(f"{title}: emulator {ours:.2f} ms, gloo {theirs:.2f} ms, ratio {theirs / ours:.2f}")
dist.destroy_process_group()
