import torch
from long_tail.evaluation import Case


def on(device, values):
    return torch.tensor(values, device=device)


def placed(batch, places, updates):
    """Each update starts at its pair of an entry and a position."""
    for (entry, start), update in zip(places, updates, strict=True):
        batch[entry, start : start + len(update)] = update
    return batch


CASES = [
    Case("x(4, 3).t().take(i(2, 3, low=-12, high=12)), x(3).take(i(high=3))"),
    Case(
        "torch.ops.npu.npu_gather_sparse_index(x(5, 3), i(2, 4, high=5))",
        expected="x(5, 3)[i(2, 4, high=5)]",
    ),
    Case(
        "aclnn('aclnnGatherNd', x(3, 3, 2), i(4, 2, low=-3, high=3), True, x(4, 2))",
        expected="x(3, 3, 2)[(at := i(4, 2, low=-3, high=3))[:, 0], at[:, 1]]",
    ),
    Case("F.one_hot(i(2, 3, high=4)), F.one_hot(i(high=4), 6)"),
    Case(
        "torch.ops.npu.npu_one_hot(i(3, high=4), 0, 4, 2.5, -1.0)",
        expected="F.one_hot(i(3, high=4), 4).t() * 3.5 - 1",
        soc="950",
    ),
    Case("x(4, 3).t().put_(i(2, 5, low=-12, high=12), x(10), True)"),
    Case("x(5).put_(i(1, high=5), x(1))", torch.bfloat16),
    Case("x(4, 3).t().masked_scatter_(x(4) > 0, x(2, 6))", torch.float16),
    Case("x(7, 3).fill_diagonal_(2, True), i(3, 3, 3, high=9).fill_diagonal_(-1)"),
    Case("x(3, 4).scatter_reduce(0, i(5, 4, high=3), x(5, 4), 'sum')"),
    Case("x(3, 4).scatter_reduce_(-1, i(2, 5, high=4), x(3, 5), 'sum')"),
    Case("torch.scatter_reduce(x(4), 0, i(5, high=3), x(5), 'mean', include_self=False, out=x(4))"),
    Case(
        "torch.ops.npu._npu_index_add(x(3, 4), i(5, high=3), x(5, 4), alpha=2)",
        expected="x(3, 4).index_add(0, i(5, high=3), x(5, 4), alpha=2)",
    ),
    Case(
        "aclnn('aclnnScatterNd', x(3, 4), i(1, 1, high=3), x(1, 4), x(3, 4))",
        expected="x(3, 4).index_copy(0, i(1, high=3), x(1, 4))",
    ),
    Case(
        "aclnn('aclnnTfScatterAdd', x(3, 4), i(5, high=3), x(5, 4), gives=0)",
        expected="x(3, 4).index_add(0, i(5, high=3), x(5, 4))",
    ),
    Case(
        "aclnn('aclnnTfScatterAdd', x(3, 3), i(5, 2, high=3), x(5), gives=0)",
        expected="x(3, 3).put_(i(5, 2, high=3) @ torch.tensor([3, 1]), x(5), True)",
    ),
    Case(
        "(s := torch.sparse_coo_tensor(i(2, 9, high=2), x(9, 3), (2, 2, 3), check_invariants=False).coalesce()).indices(), s.values()"
    ),
    Case(
        "torch.ops.npu.scatter_update(x(2, 5, 3), on(device, [3, 0]), x(2, 2, 3), -2)",
        expected="placed(x(2, 5, 3), [(0, 3), (1, 0)], x(2, 2, 3))",
    ),
    Case(
        "torch.ops.npu.scatter_update_(x(3, 5), on(device, [[2, 1], [0, 3]]), x(2, 2), 1)",
        torch.float16,
        expected="placed(x(3, 5), [(2, 1), (0, 3)], x(2, 2))",
    ),
    Case(
        "torch.ops.npu.npu_scatter_list(list(x(2, 5, 3)), on(device, [3, 1]), x(2, 2, 3), on(device, [1, 0]).byte())",
        expected="list(placed(x(2, 5, 3), [(0, 3)], x(2, 2, 3)[:1]))",
    ),
    Case(
        "torch.ops.npu.npu_scatter_list(list(x(2, 5, 3)), on(device, [[3, 1], [0, 1]]), x(2, 2, 3))",
        expected="list(placed(x(2, 5, 3), [(0, 3), (1, 0)], x(2, 2, 3)[:, :1]))",
    ),
]
