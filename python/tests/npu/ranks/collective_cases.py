"""Each collective of torch.distributed, against what one process works out on the CPU."""

import functools

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from rank_cases import Cases, same
from torch.distributed import ReduceOp

CASES = Cases()
REDUCED = [torch.float32, torch.float16, torch.bfloat16, torch.int8, torch.int32, torch.int64]
MOVED = [*REDUCED, torch.float64, torch.int16, torch.uint8, torch.bool]


def of(rank, *shape, dtype=torch.float32):
    """What a rank has: whole numbers so small that no reduction rounds."""
    generator = torch.Generator().manual_seed(rank)
    return torch.randint(0, 4, shape, generator=generator).to(dtype)


def total(size, *shape):
    return sum(of(rank, *shape) for rank in range(size))


def empty(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="npu")


@CASES.add
def all_reduce(rank, size, _):
    folds = {
        ReduceOp.SUM: torch.add,
        ReduceOp.PRODUCT: torch.mul,
        ReduceOp.MAX: torch.maximum,
        ReduceOp.MIN: torch.minimum,
    }
    for dtype in [*REDUCED, torch.uint8, torch.bool]:
        for op, fold in folds.items():
            if (op, dtype) != (ReduceOp.PRODUCT, torch.bfloat16):
                x = of(rank, 3, 7, dtype=dtype).npu()
                dist.all_reduce(x, op)
                same(x, functools.reduce(fold, [of(r, 3, 7, dtype=dtype) for r in range(size)]))
    x = of(rank, 5).npu()
    dist.all_reduce(x, ReduceOp.AVG)
    same(x, total(size, 5) / size)
    dist.all_reduce(empty(0))


@CASES.add
def all_reduce_while_the_host_blocks(rank, size, _):
    """The last rank's result comes before any other rank has waited for its device."""
    x, store = of(rank, 9).npu() * 2, dist.distributed_c10d._get_default_store()
    work = dist.all_reduce(x, async_op=True)
    if rank != size - 1:
        store.wait(["reduced"])
    work.wait()
    same(x, total(size, 9) * 2)
    store.set("reduced", "yes")


@CASES.add
def coalesced(rank, size, _):
    xs = [of(rank, 3).npu(), of(rank, 2, 4).npu()]
    with dist._coalescing_manager():
        for x in xs:
            dist.all_reduce(x)
    same(xs[0], total(size, 3))
    same(xs[1], total(size, 2, 4))


@CASES.add
def reduce(rank, size, _):
    x = of(rank, 6).npu()
    dist.reduce(x, dst=1)
    same(x, total(size, 6) if rank == 1 else of(rank, 6))


@CASES.add
def broadcast(rank, size, _):
    for dtype in MOVED:
        x = of(rank, 11, dtype=dtype).npu()
        dist.broadcast(x, src=size - 1)
        same(x, of(size - 1, 11, dtype=dtype))


@CASES.add
def all_gather(rank, size, _):
    for dtype in MOVED:
        out = empty(size * 2, 3, dtype=dtype)
        dist.all_gather_into_tensor(out, of(rank, 2, 3, dtype=dtype).npu())
        same(out, torch.cat([of(r, 2, 3, dtype=dtype) for r in range(size)]))
    for lengths in [[3] * size, range(1, size + 1), range(size)]:
        outs = [empty(length, 2) for length in lengths]
        dist.all_gather(outs, of(rank, lengths[rank], 2).npu())
        for r, out in enumerate(outs):
            same(out, of(r, lengths[r], 2))


@CASES.add
def reduce_scatter(rank, size, _):
    out = empty(2, 3)
    dist.reduce_scatter_tensor(out, of(rank, 2 * size, 3).npu())
    same(out, total(size, 2 * size, 3).chunk(size)[rank])
    for lengths in [[3] * size, list(range(1, size + 1))]:
        out = empty(lengths[rank])
        dist.reduce_scatter(out, [x.npu() for x in of(rank, sum(lengths)).split(lengths)])
        same(out, total(size, sum(lengths)).split(lengths)[rank])


@CASES.add
def uneven_forms_of_torch_npu(rank, size, _):
    from torch_npu import distributed

    lengths = list(range(1, size + 1))
    piece, whole = empty(lengths[rank], 2), empty(sum(lengths), 2)
    distributed.reduce_scatter_tensor_uneven(piece, of(rank, sum(lengths), 2).npu(), lengths)
    distributed.all_gather_into_tensor_uneven(whole, piece, lengths)
    same(whole, total(size, sum(lengths), 2))


@CASES.add
def scatter_and_gather(rank, size, _):
    x = empty(4)
    dist.scatter(x, [of(r, 4).npu() for r in range(size)] if rank == 1 else None, src=1)
    same(x, of(rank, 4))
    outs = [empty(4) for _ in range(size)] if rank == 0 else None
    dist.gather(x, outs, dst=0)
    for r, out in enumerate(outs or []):
        same(out, of(r, 4))


@CASES.add
def all_to_all(rank, size, _):
    out = empty(size, 3)
    dist.all_to_all_single(out, of(rank, size, 3).npu())
    same(out, torch.stack([of(r, size, 3)[rank] for r in range(size)]))

    # Rank 0 sends nothing.
    counts = [[(r * (to + 1)) % 3 for to in range(size)] for r in range(size)]
    pieces = [of(r, sum(counts[r]), 2).split(counts[r]) for r in range(size)]
    expected = [pieces[r][rank] for r in range(size)]
    received = [len(piece) for piece in expected]
    out = empty(sum(received), 2)
    dist.all_to_all_single(out, torch.cat(pieces[rank]).npu(), received, counts[rank])
    same(out, torch.cat(expected))

    outs = [empty(rank + 1) for _ in range(size)]
    dist.all_to_all(outs, [of(10 * rank + to, to + 1).npu() for to in range(size)])
    for r, out in enumerate(outs):
        same(out, of(10 * r + rank, rank + 1))


@CASES.add
def send_and_receive(rank, size, _):
    x, y, partner = of(rank, 5).npu(), empty(5), rank ^ 1
    if rank % 2:
        dist.recv(y, partner)
        dist.isend(x, partner).wait()
    else:
        dist.send(x, partner)
        dist.irecv(y, partner).wait()
    same(y, of(partner, 5))

    y, following, last = empty(5), (rank + 1) % size, (rank - 1) % size
    ring = [dist.P2POp(dist.isend, x, following), dist.P2POp(dist.irecv, y, last)]
    for work in dist.batch_isend_irecv(ring):
        work.wait()
    same(y, of(last, 5))


@CASES.add
def objects_and_barrier(rank, size, _):
    everyone, chosen, own = [None] * size, [{"from": rank}], [None]
    dist.all_gather_object(everyone, "r" * rank)
    dist.broadcast_object_list(chosen, src=1)
    dist.scatter_object_list(own, [[r] for r in range(size)], src=0)
    dist.barrier()
    assert (everyone, chosen, own) == (["r" * r for r in range(size)], [{"from": 1}], [[rank]])


@CASES.add
def functional_collectives(rank, size, _):
    x, world = of(rank, size, 2).npu(), dist.group.WORLD
    same(functional.all_reduce(x, "sum", world), total(size, size, 2))
    gathered = functional.all_gather_tensor(x, 1, world)
    same(gathered, torch.cat([of(r, size, 2) for r in range(size)], 1))
    scattered = functional.reduce_scatter_tensor(x, "sum", 0, world)
    same(scattered, total(size, size, 2)[rank : rank + 1])


@CASES.add
def subgroups(rank, size, _):
    members = [list(range(parity, size, 2)) for parity in range(2)]
    group, _ = dist.new_subgroups_by_enumeration(members)
    x = of(rank, 4).npu()
    dist.all_reduce(x, group=group)
    same(x, sum(of(r, 4) for r in members[rank % 2]))
    dist.destroy_process_group(group)
