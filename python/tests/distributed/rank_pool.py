"""Long-lived ranks that run the test functions sent to them.

They use gloo on loopback. With `RANKS_ON=npu` they use HCCL, and every new tensor is on an NPU.
"""

import contextlib
import functools
import importlib
import multiprocessing
import os
import time
import traceback
from datetime import timedelta
from multiprocessing.connection import wait

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh

DEVICE = os.environ.get("RANKS_ON", "cpu")
ON_NPU = DEVICE == "npu"
TIMEOUT = timedelta(minutes=3)


class RankPool:
    def __init__(self, size, rendezvous):
        # The ranks fork from one server, so torch is imported once.
        context = multiprocessing.get_context("forkserver")
        backend = ["torch_npu"] if ON_NPU else []
        context.set_forkserver_preload(
            [*backend, "ascend_ops.distributed", "torch._dynamo", "pytest"]
        )
        self.pipes, self.processes = [], []
        for rank in range(size):
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(rank, size, rendezvous, theirs))
            process.start()
            theirs.close()
            self.pipes.append(ours)
            self.processes.append(process)

    def run(self, function, mesh_shape, **arguments):
        """Calls `function(mesh=..., **arguments)` on every rank. Returns the first failure."""
        for pipe in self.pipes:
            pipe.send((function.__module__, function.__name__, mesh_shape, arguments))
        waiting, deadline = set(self.pipes), time.monotonic() + TIMEOUT.total_seconds()
        while waiting:
            ready = wait(waiting, deadline - time.monotonic())
            if not ready:
                return f"ranks {sorted(map(self.pipes.index, waiting))} hang"
            for pipe in ready:
                try:
                    failure = pipe.recv()
                except EOFError:
                    failure = "the process died"
                if failure:
                    return f"rank {self.pipes.index(pipe)}: {failure}"
                waiting.remove(pipe)
        return None

    def close(self):
        for process in self.processes:
            process.kill()
            process.join()


def serve(rank, size, rendezvous, pipe):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    backend = "gloo"
    if ON_NPU:
        importlib.import_module("torch_npu")
        torch.npu.set_device(rank)
        # An asynchronous checkpoint needs a backend for the CPU.
        backend = "cpu:gloo,npu:hccl"
    dist.init_process_group(
        backend, init_method=rendezvous.as_uri(), rank=rank, world_size=size, timeout=TIMEOUT
    )
    while True:
        module, name, mesh_shape, arguments = pipe.recv()
        try:
            torch.manual_seed(0)
            test, mesh = getattr(importlib.import_module(module), name), mesh_of(mesh_shape)
            with on_npu() if ON_NPU else contextlib.nullcontext():
                test(mesh=mesh, **arguments)
            pipe.send(None)
        except BaseException:
            pipe.send(traceback.format_exc())


@contextlib.contextmanager
def on_npu():
    with torch.device("npu"):
        yield
    torch.npu.synchronize()


@functools.cache
def mesh_of(shape):
    return init_device_mesh(DEVICE, shape, mesh_dim_names=("dp", "tp")[: len(shape)])
