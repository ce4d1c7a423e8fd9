"""Planted faults on two ranks. Each must raise an error that names the ranks and their calls."""

import os
import time

import pytest
import torch
import torch.distributed as dist
from rank_cases import Cases

CASES = Cases()


def new_group():
    """One whose communicator exists. A fault ends it."""
    group = dist.new_group()
    dist.barrier(group)
    return group


@CASES.add
def mismatch(rank, *_):
    group, x = new_group(), torch.ones(4 + rank, device="npu")
    calls = r"rank 0 calls HcclAllReduce\(4 fp32, sum\), but rank 1 calls HcclAllReduce\(5 fp32"
    # A copy fails with the status alone.
    with pytest.raises(RuntimeError, match="107000"):
        dist.all_reduce(x, group=group)
        x.cpu()
    with pytest.raises(RuntimeError, match=calls):
        torch.npu.synchronize()


@CASES.add
def opposite_orders(rank, *_):
    groups, x = [new_group(), new_group()], torch.ones(4, device="npu")
    with pytest.raises(RuntimeError, match=r"wait for each other.*has queued HcclAllReduce"):
        for group in groups[:: 1 - 2 * rank]:
            dist.all_reduce(x, group=group)
        torch.npu.synchronize()


@CASES.add
def opposite_orders_with_a_wait_between(rank, *_):
    groups, x = [new_group(), new_group()], torch.ones(4, device="npu")
    with pytest.raises(RuntimeError, match=r"wait for each other.*its host waits"):
        dist.all_reduce(x, group=groups[rank])
        torch.npu.synchronize()


@CASES.add
def missing_wait(rank, *_):
    x = torch.ones(4, device="npu")
    dist.all_reduce(x, async_op=True)
    # By then it has long run, and torch_npu's watchdog has polled it twice.
    time.sleep(2.5)
    with pytest.raises(RuntimeError, match=rf"HcclAllReduce\(4 fp32, sum\) of rank {rank}"):
        x.add_(1)


@CASES.add
def death(rank, *_):
    x = torch.ones(4, device="npu")
    dist.barrier()
    if rank == 1:
        # With any other status, torchrun would end rank 0 too.
        os._exit(0)
    with pytest.raises(RuntimeError, match=r"rank 1 \(process \d+\) has died"):
        dist.all_reduce(x)
        torch.npu.synchronize()
