"""Layouts, operator sharding rules and ragged shards on torch.distributed."""

from ._layout import Layout
from ._ragged_shard import RaggedShard, ragged_all_to_all_splits, ragged_slice, ragged_splits
from ._ragged_tensor import RaggedTensor, distribute_ragged

__all__ = [
    "Layout",
    "RaggedShard",
    "RaggedTensor",
    "distribute_ragged",
    "ragged_all_to_all_splits",
    "ragged_slice",
    "ragged_splits",
]
