"""Long-lived gloo ranks on loopback that run the test functions sent to them."""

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

PATIENCE = timedelta(minutes=3)


class RankPool:
    def __init__(self, size, rendezvous):
        # The ranks fork from one server, so torch is imported once.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["ascend_ops.distributed", "torch._dynamo", "pytest"])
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
        waiting, deadline = set(self.pipes), time.monotonic() + PATIENCE.total_seconds()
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
    dist.init_process_group(
        "gloo", init_method=rendezvous.as_uri(), rank=rank, world_size=size, timeout=PATIENCE
    )
    while True:
        module, name, mesh_shape, arguments = pipe.recv()
        try:
            torch.manual_seed(0)
            getattr(importlib.import_module(module), name)(mesh=mesh_of(mesh_shape), **arguments)
            pipe.send(None)
        except BaseException:
            pipe.send(traceback.format_exc())


@functools.cache
def mesh_of(shape):
    return init_device_mesh("cpu", shape, mesh_dim_names=("dp", "tp")[: len(shape)])
