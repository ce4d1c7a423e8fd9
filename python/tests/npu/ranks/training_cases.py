"""Each way of spreading a model over ranks, against the same training in one process on the CPU."""

import copy
import functools

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from rank_cases import Cases, close, same
from torch import nn
from torch.distributed._functional_collectives import all_to_all_single_autograd
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn.parallel import DistributedDataParallel

CASES = Cases()
# Four ranks do not divide the width.
BATCH, WIDTH, HIDDEN, STEPS = 8, 6, 16, 3


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)

    def forward(self, x):
        return x + self.down(nn.functional.silu(self.up(x)))


def models():
    """Two equal models, for the NPU and for the CPU."""
    model = nn.Sequential(Block(), Block())
    return copy.deepcopy(model).npu(), model


@functools.cache
def mesh(**sizes):
    return init_device_mesh("npu", tuple(sizes.values()), mesh_dim_names=tuple(sizes))


def sgd(model):
    return torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)


def train(model, optimizer, share=0, shares=1, steps=range(STEPS)):
    device = next(model.parameters()).device
    for step in steps:
        batch = torch.randn(2, BATCH, WIDTH, generator=torch.Generator().manual_seed(step))
        x, target = batch.chunk(shares, 1)[share].to(device)
        optimizer.zero_grad()
        (model(x) - target).square().mean().backward()
        optimizer.step()


def whole(tensor):
    return (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach()


def assert_trained_like(model, alone):
    train(alone, sgd(alone))
    for actual, expected in zip(model.parameters(), alone.parameters(), strict=True):
        close(whole(actual), expected.detach())


def shard(model, over):
    for part in [*model, model]:
        fully_shard(part, mesh=over)
    return model


def split_layers(model, over):
    for block in model:
        parallelize_module(block, over, {"up": ColwiseParallel(), "down": RowwiseParallel()})
    return model


@CASES.add
def ddp(rank, size, _):
    model, alone = models()
    with torch.no_grad():
        # DDP starts from the weights of rank 0.
        model[0].up.weight.add_(rank)
    # Buckets this small are reduced while the backward pass goes on.
    wrapped = DistributedDataParallel(model, device_ids=[rank], bucket_cap_mb=0.0002)
    train(wrapped, sgd(wrapped), rank, size)
    assert_trained_like(model, alone)


@CASES.add
def fsdp2(rank, size, _):
    model, alone = models()
    train(shard(model, mesh(dp=size)), sgd(model), rank, size)
    assert len(model[0].up.weight.to_local()) == HIDDEN // size
    assert_trained_like(model, alone)


@CASES.add
def tensor_parallel(rank, size, _):
    model, alone = models()
    train(split_layers(model, mesh(tp=size)), sgd(model))
    assert model[0].down.weight.to_local().shape == (WIDTH, HIDDEN // size)
    assert_trained_like(model, alone)


@CASES.add
def fsdp2_over_tensor_parallel(rank, size, _):
    (model, alone), grid = models(), mesh(dp=size // 2, tp=2)
    shard(split_layers(model, grid["tp"]), grid["dp"])
    train(model, sgd(model), rank // 2, size // 2)
    assert_trained_like(model, alone)


@CASES.add
def expert_parallel(rank, size, _):
    """Each rank has one expert, and tokens travel to theirs. In round two, all choose one."""
    experts = [Block() for _ in range(size)]
    tokens, weights = torch.randn(2, size, BATCH, WIDTH)
    for choices in [torch.randint(size, (size, BATCH)), torch.ones(size, BATCH, dtype=torch.long)]:
        own = copy.deepcopy(experts[rank]).npu()
        x, chosen = tokens[rank].npu().requires_grad_(), choices[rank].npu()
        order = chosen.float().argsort(stable=True)
        sent = (chosen[:, None] == torch.arange(size, device="npu")).sum(0)
        received = torch.empty_like(sent)
        dist.all_to_all_single(received, sent)
        sent, received, world = sent.tolist(), received.tolist(), dist.group.WORLD
        arrived = all_to_all_single_autograd(x[order], received, sent, world)
        returned = all_to_all_single_autograd(own(arrived), sent, received, world)
        y = returned[order.float().argsort()]
        (y * weights[rank].npu()).sum().backward()

        alone, every_x = copy.deepcopy(experts), tokens.clone().requires_grad_()
        every_y = sum((choices == at)[..., None] * each(every_x) for at, each in enumerate(alone))
        (every_y * weights).sum().backward()
        close(y.detach(), every_y[rank].detach())
        close(x.grad, every_x.grad[rank])
        for actual, expected in zip(own.parameters(), alone[rank].parameters(), strict=True):
            close(actual.grad, expected.grad)


@CASES.add
def checkpoint(rank, size, folder):
    """FSDP2 saves after one step. Tensor parallel resumes, and one process loads the same files."""

    def state(model, optimizer):
        return dict(zip(["model", "optimizer"], get_state_dict(model, optimizer), strict=True))

    model, alone = models()
    optimizer = sgd(shard(model, mesh(dp=size)))
    train(model, optimizer, rank, size, range(1))
    dcp.save(state(model, optimizer), checkpoint_id=folder / "checkpoint")

    resumed = split_layers(models()[0], mesh(tp=size))
    optimizer = sgd(resumed)
    loaded = state(resumed, optimizer)
    dcp.load(loaded, checkpoint_id=folder / "checkpoint")
    set_state_dict(
        resumed, optimizer, model_state_dict=loaded["model"], optim_state_dict=loaded["optimizer"]
    )
    train(resumed, optimizer, steps=range(1, STEPS))
    assert_trained_like(resumed, alone)

    on_cpu = {"model": models()[1].state_dict()}
    dcp.load(on_cpu, checkpoint_id=folder / "checkpoint", no_dist=True)
    for name, parameter in model.named_parameters():
        same(whole(parameter), on_cpu["model"][name])
