"""Trains an mHC layer with its tokens split, and its parameters and Adam's state ragged.

Stops on four ranks, resumes on two, and each time compares the result with one CPU process's:

    torchrun --standalone --nproc-per-node 4 examples/train_mhc_ragged.py --steps 5 --save state
    torchrun --standalone --nproc-per-node 2 examples/train_mhc_ragged.py --steps 10 --resume state

`--device npu` uses NPUs and HCCL. Without any, put `ascend-ops emulate --devices 4 --` first.
"""

import argparse
import importlib
import itertools
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.checkpoint.state_dict_loader import load
from torch.distributed.checkpoint.state_dict_saver import save
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor

import ascend_ops
from ascend_ops.distributed import RaggedShard, RaggedTensor, distribute_ragged

# Neither two nor four ranks divide the tokens evenly.
TOKENS, STREAMS, HIDDEN = 37, 4, 128
# Ranks add up a gradient in another order, and Adam magnifies the rounding of its small entries.
TOLERANCE = 1e-3


class Layer(nn.Module):
    """A hyper-connection around one dense block."""

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        gates = STREAMS * STREAMS + 2 * STREAMS
        self.phi = nn.Parameter(0.02 * torch.randn(gates, STREAMS * HIDDEN))
        self.alpha = nn.Parameter(torch.ones(3))
        self.bias = nn.Parameter(torch.randn(gates))
        self.dense = nn.Parameter(torch.randn(HIDDEN, HIDDEN) / HIDDEN**0.5)

    def forward(self, x: Tensor) -> Tensor:
        # Our operators gather ragged weights themselves; torch's own need a DTensor.
        dense: Tensor = self.dense
        if isinstance(dense, RaggedTensor):
            dense = dense.redistribute(Replicate())
        h_in, h_post, h_res, *_ = ascend_ops.npu_mhc_pre_sinkhorn(
            x, self.phi, self.alpha, self.bias
        )
        h_res = h_res.unflatten(-1, (STREAMS, STREAMS))
        return ascend_ops.npu_mhc_post(x, h_res, torch.tanh(h_in @ dense), h_post)


def cut_parameters(layer: Layer, mesh: DeviceMesh) -> None:
    """Lays the parameters end to end, and gives each rank an equal stretch of the whole."""
    total, start = sum(parameter.numel() for parameter in layer.parameters()), 0
    edges = [total * rank // mesh.size() for rank in range(mesh.size() + 1)]
    for name, parameter in list(layer.named_parameters()):
        within = [min(max(edge - start, 0), parameter.numel()) for edge in edges]
        units = [end - begin for begin, end in itertools.pairwise(within)]
        placement = RaggedShard(tuple(range(parameter.ndim)), units)
        setattr(layer, name, nn.Parameter(distribute_ragged(parameter.detach(), mesh, placement)))
        start += parameter.numel()
        report(f"{name:>5}: elements per rank {units}")


def train(
    layer: Layer, optimizer: torch.optim.Optimizer, steps: range, mesh: DeviceMesh | None
) -> list[float]:
    """Teaches the layer to swap its streams round. Returns each step's loss."""
    losses = []
    for step in steps:
        x = torch.randn(TOKENS, STREAMS, HIDDEN, generator=torch.Generator().manual_seed(step))
        x = x.to(layer.alpha.device)
        target = x.flip(1)
        if mesh is not None:
            x = distribute_tensor(x, mesh, [Shard(0)], src_data_rank=None)
            target = distribute_tensor(target, mesh, [Shard(0)], src_data_rank=None)
        loss = (layer(x) - target).square().sum() / x.numel()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(layer.parameters(), max_norm=0.5)
        optimizer.step()
        losses.append(whole(loss.detach()).item())
    return losses


def adam(layer: Layer) -> torch.optim.Optimizer:
    return torch.optim.Adam(layer.parameters(), lr=0.01, eps=1e-6)


def whole(tensor: Tensor) -> Tensor:
    return tensor.full_tensor() if isinstance(tensor, DTensor | RaggedTensor) else tensor


def snapshot(layer: Layer, optimizer: torch.optim.Optimizer) -> list[Tensor]:
    """Each parameter and its two moments."""
    states = [(p.detach(), optimizer.state[p]) for p in layer.parameters()]
    return [
        whole(t).cpu() for p, state in states for t in (p, state["exp_avg"], state["exp_avg_sq"])
    ]


def report(line: str) -> None:
    if dist.get_rank() == 0:
        print(line, flush=True)


def start_ranks(device: str) -> DeviceMesh:
    if device == "npu":
        # The fused mHC kernels take only 16-bit floats, and hidden sizes of 4096 and 7168.
        os.environ.setdefault("ASCEND_OPS_COMPOSE", "always")
        importlib.import_module("torch_npu").npu.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("hccl" if device == "npu" else "gloo")
    return init_device_mesh(device, (dist.get_world_size(),))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", choices=["cpu", "npu"], default="cpu")
    parser.add_argument("--steps", type=int, default=10, help="the step to stop at")
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument("--save", type=Path, help="where to write a checkpoint at the end")
    options = parser.parse_args()
    if not dist.is_torchelastic_launched():
        parser.error("start this with torchrun")
    if options.resume and not (options.resume / ".metadata").is_file():
        parser.error(f"{options.resume} holds no checkpoint")
    if options.save and (options.save / ".metadata").exists():
        parser.error(f"{options.save} already holds a checkpoint")

    mesh = start_ranks(options.device)
    layer = Layer()
    cut_parameters(layer, mesh)
    optimizer = adam(layer)

    done = torch.tensor(0)
    if options.resume:
        weights, moments = get_state_dict(layer, optimizer)
        load({"layer": weights, "adam": moments, "done": done}, checkpoint_id=options.resume)
        set_state_dict(layer, optimizer, model_state_dict=weights, optim_state_dict=moments)
    steps = range(int(done), options.steps)
    if not steps:
        parser.error(f"--steps must be above {steps.start}")
    losses = train(layer, optimizer, steps, mesh)
    if options.save:
        weights, moments = get_state_dict(layer, optimizer)
        done.fill_(steps.stop)
        save({"layer": weights, "adam": moments, "done": done}, checkpoint_id=options.save)

    single = Layer()
    single_optimizer = adam(single)
    expected = train(single, single_optimizer, range(steps.stop), None)
    for step, loss in zip(steps, losses, strict=True):
        report(f"step {step + 1}: loss {loss:.6f}, in a single process {expected[step]:.6f}")
    pairs = zip(snapshot(layer, optimizer), snapshot(single, single_optimizer), strict=True)
    error = torch.stack([(ours - one).abs().max() / one.abs().max() for ours, one in pairs]).max()
    matches = bool(error <= TOLERANCE)
    verdict = "match" if matches else "DIFFER FROM"
    report(f"parameters and moments {verdict} a single process's: relative error {error:.1e}")
    dist.destroy_process_group()
    return 0 if matches else 1


if __name__ == "__main__":
    sys.exit(main())
