"""What the tests that run on ranks share."""

import torch
from rank_pool import ON_NPU
from torch.distributed.tensor import DTensor, Replicate, distribute_tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ascend_ops.distributed import RaggedShard, RaggedTensor
from ascend_ops.distributed._dispatch import _as_dtensor

# They cut 10 or 20 cells. One rank is left with nothing, in the second and third at least.
UNITS = {2: [(3, 7), (0, 5), (1, 0)], 4: [(4, 1, 3, 2), (1, 3, 0, 1), (0, 0, 1, 0)]}
# For the operators whose kernels on an NPU take no f32.
FLOAT = torch.float16 if ON_NPU else torch.float32


def on_axis(mesh, placement, axis=-1):
    placements = [Replicate()] * mesh.ndim
    placements[axis] = placement
    return placements


def ragged(mesh, choice=0, dims=(0,), axis=-1):
    return on_axis(mesh, RaggedShard(dims, UNITS[mesh.shape[axis]][choice]), axis)


def own_part(full, mesh, placements):
    """This rank's elements under a ragged placement, found without the package's geometry."""
    axis = next(i for i, p in enumerate(placements) if isinstance(p, RaggedShard))
    units = torch.tensor(placements[axis].local_units)
    owners = torch.repeat_interleave(units * (full.numel() // units.sum()))
    return full.flatten()[owners == mesh.get_coordinate()[axis]]


def spread(full, mesh, placements):
    return distribute_tensor(full.detach().clone(), mesh, placements, src_data_rank=None)


def whole(tensor):
    if ON_NPU and isinstance(tensor, DTensor):
        # There torch's own `full_tensor` fails for some empty pieces.
        return _as_dtensor(
            tensor, tensor.device_mesh, [Replicate()] * tensor.device_mesh.ndim
        ).to_local()
    return tensor.full_tensor() if isinstance(tensor, DTensor | RaggedTensor) else tensor


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


class Traffic(TorchDispatchMode):
    """Records the collectives that this rank starts, and the largest tensor that it makes."""

    def __init__(self):
        super().__init__()
        self.collectives, self.arguments, self.largest_bytes = [], [], 0

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        if any(kind.__name__ in ("DTensor", "RaggedTensor") for kind in types):
            return NotImplemented
        name = op.overloadpacket.__name__
        is_bookkeeping = name in ("wait_tensor", "_wrap_tensor_autograd")
        if ("c10d" in op.namespace or op.namespace == "_dtensor") and not is_bookkeeping:
            self.collectives.append(name)
            self.arguments.append(args)
        result = op(*args, **(kwargs or {}))
        for tensor in tree_leaves(result):
            if type(tensor) is torch.Tensor and not tensor.is_meta:
                self.largest_bytes = max(self.largest_bytes, tensor.untyped_storage().nbytes())
        return result
