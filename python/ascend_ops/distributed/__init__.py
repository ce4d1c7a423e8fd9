"""Layouts, operator sharding rules and ragged shards on torch.distributed.

Importing this package lets every operator take DTensors and ragged tensors.
"""

from ._dispatch import register_rules as _register_rules
from ._layout import Layout
from ._ragged_shard import RaggedShard, ragged_all_to_all_splits, ragged_slice, ragged_splits
from ._ragged_tensor import RaggedTensor, distribute_ragged
from ._rules import infer_layouts
from ._safetensors import guard_writers as _guard_writers

__all__ = [
    "Layout",
    "RaggedShard",
    "RaggedTensor",
    "distribute_ragged",
    "infer_layouts",
    "ragged_all_to_all_splits",
    "ragged_slice",
    "ragged_splits",
]

_register_rules()
_guard_writers()
